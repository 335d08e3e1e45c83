"""The encoder's outputs, kept on disk: encoding takes longer than training a head on them."""

import hashlib

import numpy as np
from safetensors.numpy import load_file, save

from cuspid.bundle import shipped_encoder
from cuspid.bundle.runtime import ENCODER_SIZE, Arrays, encode
from cuspid.datasets.cache import cache_folder
from cuspid.files import write_atomically
from cuspid.photos import Pixels, resize


def cached_encoding(picture: Pixels) -> Arrays:
    """As `encode`, in half precision."""
    encoder, picture = shipped_encoder(), resize(picture, ENCODER_SIZE)
    key = hashlib.sha256(encoder.sha256.encode() + picture.tobytes()).hexdigest()
    path = cache_folder() / "tokens" / f"{key}.safetensors"
    if not path.is_file():
        outputs = encode(encoder, picture, ENCODER_SIZE)
        write_atomically(path, save({name: a.astype(np.float16) for name, a in outputs.items()}))
    return load_file(path)

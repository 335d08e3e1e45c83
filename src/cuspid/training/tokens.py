"""The encoder's tokens, kept on disk: encoding takes longer than training a head on them."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from cuspid.bundle import shipped_encoder
from cuspid.bundle.runtime import encode
from cuspid.datasets.cache import cache_folder
from cuspid.files import write_atomically
from cuspid.networks.layout import TOKEN_WIDTH
from cuspid.photos import Pixels


def cached_tokens(picture: Pixels) -> NDArray[np.float16]:
    """Of a picture that has the encoder's size already."""
    encoder = shipped_encoder()
    key = hashlib.sha256(f"{encoder.sha256}{picture.shape}".encode() + picture.tobytes())
    path = cache_folder() / "tokens" / key.hexdigest()
    if not path.is_file():
        tokens = encode(encoder, picture, (picture.shape[1], picture.shape[0]))["tokens"]
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, tokens.astype("<f2").tobytes())
    return np.fromfile(path, "<f2").reshape(-1, TOKEN_WIDTH)

"""Time and memory of the search for copies as a set grows: scale.py PHOTOS FILES

The fingerprints of PHOTOS are repeated up to FILES. Each repeat has its descriptors and sketches
scrambled in its own way, so that it holds the same copies again, of what seem other photos.
Reading, which is linear and keeps nothing else, is left out. Needs Linux or macOS.
"""

import argparse
import itertools
import resource
import sys
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from cuspid.datasets.audit.copies import find_copies
from cuspid.datasets.audit.fingerprint import Fingerprint, Keypoints, fingerprint
from cuspid.photos import find_photos, load_photo


def repeats(prints):
    for seed in itertools.count():
        rng = np.random.default_rng(seed)
        order = np.concatenate([rng.permutation(64), 64 + rng.permutation(64)])
        signs = rng.choice(np.float32([-1, 1]), prints[0].sketch.shape)
        for each in prints:
            points = each.keypoints
            points = Keypoints(points.places.copy(), points.frames, points.descriptors[:, order])
            jpeg = bytes(bytearray(each.jpeg))  # a copy, so that it takes memory
            yield Fingerprint(jpeg, points, each.sketch * signs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("files", type=int, nargs="+", help="In rising order.")
    arguments = parser.parse_args()
    prints = [fingerprint(load_photo(path, 320).pixels) for path in find_photos(arguments.photos)]
    for files in arguments.files:
        start = time.process_time()
        with threadpool_limits(1):
            found = find_copies(itertools.islice(repeats(prints), files), files)
        each = 1000 * (time.process_time() - start) / files
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        megabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
        photos = len({group for group, _ in found})
        print(
            f"{files} files, {photos} photos: {each:.1f} ms of CPU a file, {megabytes:.0f} MB",
            flush=True,
        )

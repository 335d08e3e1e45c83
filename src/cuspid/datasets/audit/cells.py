"""Near neighbours in n log n time: sort vectors into small cells, and compare only within one."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cuspid.datasets.audit.fingerprint import Floats, unit_length

Indices = NDArray[np.int32]

CELL_SIZE = 768
BRANCHES = 24
_CHUNK = 16_384


def cells(
    rows: NDArray[Any], key: Callable[[NDArray[Any]], Floats], seed: int
) -> Iterator[Indices]:
    """The leaves of a k-means tree over the unit vectors `key(rows)`. Each seed cuts elsewhere."""
    rng = np.random.default_rng(seed)
    pending = [np.arange(len(rows), dtype=np.int32)]
    while pending:
        members = pending.pop()
        if len(members) <= CELL_SIZE:
            yield members
            continue
        branches = min(BRANCHES, 2 * len(members) // CELL_SIZE + 1)
        centres = _centres(key(rows[rng.choice(members, 100 * branches)]), branches)
        chunks = np.array_split(members, len(members) // _CHUNK + 1)
        nearest = np.concatenate([(key(rows[c]) @ centres.T).argmax(axis=1) for c in chunks])
        children = [members[nearest == branch] for branch in np.unique(nearest)]
        # Identical rows cannot be told apart, so any cut will do.
        stuck = max(map(len, children)) > 0.95 * len(members)
        pending += np.array_split(rng.permutation(members), 2) if stuck else children


def _centres(sample: Floats, count: int) -> Floats:
    centres = sample[:count]
    for _ in range(5):
        nearest = (sample @ centres.T).argmax(axis=1)
        centres = unit_length(np.eye(count, dtype=np.float32)[nearest].T @ sample)
    return centres

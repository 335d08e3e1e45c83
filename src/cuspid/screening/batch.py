"""Many photos at once: each on a core of its own, from decoding to result."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from cuspid.screening.examine import OcclusalByArch, examine
from cuspid.screening.models import Models
from cuspid.screening.records import PhotoRecord

Item = TypeVar("Item")
Result = TypeVar("Result")

WORKERS = min(os.cpu_count() or 1, 8)


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map` on threads: in order, and only a few items ahead, so memory stays flat."""
    pool = ThreadPoolExecutor(WORKERS)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * WORKERS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def examine_all(
    paths: Iterable[Path], models: Models, occlusal: OcclusalByArch = None
) -> Iterator[PhotoRecord]:
    return side_by_side(lambda path: examine(path, models, occlusal), paths)

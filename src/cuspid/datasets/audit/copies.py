"""Grouping files into photos: propose pairs from different groups, confirm, join, and repeat.

A round looks only across groups, so a hundred near-identical files cannot crowd out the one
distant copy, and a group of n files costs about n confirmations instead of n squared.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from cuspid.datasets.audit.align import align_frames, align_keypoints
from cuspid.datasets.audit.candidates import Candidate, KeypointIndex, frame_candidates
from cuspid.datasets.audit.cells import Indices
from cuspid.datasets.audit.confirm import Agreement, Verdict, compare
from cuspid.datasets.audit.fingerprint import Fingerprint
from cuspid.datasets.groups import Partition
from cuspid.progress import track
from cuspid.screening.batch import side_by_side

ROUNDS = 3
TRIES_A_PAIR = 3
"""In one round, of files from the same two groups."""
MISSES_A_GROUP = 4
"""In one round, before the group's weak candidates are passed over."""
STRONG_VOTES = 3.0
BATCH = 128


def find_copies(prints: Sequence[Fingerprint]) -> list[tuple[int, int]]:
    """Each file's group, shared by the copies of a photo, and its scene.

    A scene also joins photos that agree in large part, as two shots of one mouth do.
    The result is the same for any number of threads.
    """
    search = _Search(prints)
    if len(prints) > 1:
        index = KeypointIndex([each.keypoints for each in prints])
        sketches = np.stack([each.sketch for each in prints])
        for seed in track(range(ROUNDS), "Finding copies"):
            search.settle(index.candidates(search.groups(), seed))
            search.settle(frame_candidates(sketches, search.groups(), seed))
    return list(zip(search.photos.numbers(), search.scenes.numbers(), strict=True))


class _Search:
    def __init__(self, prints: Sequence[Fingerprint]) -> None:
        self.prints = prints
        self.photos, self.scenes = Partition(len(prints)), Partition(len(prints))
        self._tried: set[tuple[int, ...]] = set()

    def groups(self) -> Indices:
        return np.array(self.photos.numbers(), np.int32)

    def settle(self, candidates: Iterable[Candidate]) -> None:
        """Check candidates, likeliest first, and join the groups of those that are copies."""
        misses: Counter[int] = Counter()
        for batch in self._batches(candidates, misses):
            for pair, agreement in zip(batch, side_by_side(self._check, batch), strict=True):
                if agreement.verdict >= Verdict.SAME_SCENE:
                    self.scenes.join(pair.first, pair.second)
                if agreement.verdict == Verdict.COPY:
                    self.photos.join(pair.first, pair.second)
                else:
                    misses[self.photos.find(pair.first)] += 1

    def _batches(
        self, candidates: Iterable[Candidate], misses: Counter[int]
    ) -> Iterator[list[Candidate]]:
        """The pairs still worth checking. A batch has at most one for any two groups."""
        tries: Counter[frozenset[int]] = Counter()
        waiting = sorted(candidates, key=lambda candidate: candidate.score)
        while waiting:
            batch: dict[frozenset[int], Candidate] = {}
            later = []
            while waiting and len(batch) < BATCH:
                pair = waiting.pop()
                own = self.photos.find(pair.first)
                groups = frozenset((own, self.photos.find(pair.second)))
                files = (*sorted((pair.first, pair.second)), pair.turn is None)
                if len(groups) == 1 or files in self._tried or tries[groups] >= TRIES_A_PAIR:
                    continue
                if groups in batch:
                    later.append(pair)
                elif misses[own] < MISSES_A_GROUP or pair.score > STRONG_VOTES:
                    batch[groups] = pair
                    tries[groups] += 1
                    self._tried.add(files)
            yield list(batch.values())
            waiting += reversed(later)

    def _check(self, pair: Candidate) -> Agreement:
        first, second = self.prints[pair.first], self.prints[pair.second]
        if pair.turn is not None:
            ours, theirs = first.thumbnail, second.thumbnail
            return compare(ours, theirs, align_frames(ours.shape, theirs.shape, pair.turn))
        best = Agreement()
        for matrix in align_keypoints(first.keypoints, second.keypoints):
            best = max(best, compare(first.thumbnail, second.thumbnail, matrix))
            if best.verdict == Verdict.COPY:
                break
        return best

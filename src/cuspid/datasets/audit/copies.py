"""Grouping files into photos: propose pairs from different groups, confirm, join, and repeat.

A round looks only across groups, so a hundred near-identical files cannot crowd out the one
distant copy, and a group of n files costs about n confirmations instead of n squared.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from cuspid.datasets.audit.align import align_frames, align_keypoints, coverage, inverse
from cuspid.datasets.audit.candidates import Candidate, KeypointIndex, frame_candidates
from cuspid.datasets.audit.cells import Indices
from cuspid.datasets.audit.confirm import Agreement, Verdict, compare
from cuspid.datasets.audit.fingerprint import Fingerprint, stretched_views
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
MIN_COVERAGE = 0.6
"""Of one file by the other. Crops of neighbouring teeth overlap, yet are not copies."""
MAX_SHARE_ALONE = 0.8
MAX_SECOND_LOOKS = 3000


def find_copies(prints: Iterable[Fingerprint], at_most: int) -> list[tuple[int, int]]:
    """Each file's group, shared by the copies of a photo, and its scene.

    A scene also joins photos that agree in large part, as two shots of one mouth do.
    The result is the same for any number of threads.
    """
    search = _Search(at_most + 4 * min(at_most, MAX_SECOND_LOOKS))
    for each in prints:
        search.add(each)
    files = len(search.prints)
    for seed in track(range(ROUNDS if files > 1 else 0), "Finding copies"):
        if seed == 1:
            _take_second_look(search)
        search.run_round(seed)
    return list(zip(search.photos.numbers(), search.scenes.numbers(), strict=True))[:files]


def _take_second_look(search: "_Search") -> None:
    """Where copies are common, a file still alone may well be a distorted one: add views of it."""
    groups = search.groups()
    alone = np.flatnonzero(np.bincount(groups)[groups] == 1).tolist()
    if len(alone) <= min(MAX_SHARE_ALONE * len(groups), MAX_SECOND_LOOKS):
        views = side_by_side(stretched_views, [search.prints[file] for file in alone])
        for file, own in zip(alone, views, strict=True):
            for view in own:
                search.add(view, of=file)


class _Search:
    def __init__(self, room: int) -> None:
        self.prints: list[Fingerprint] = []
        self.photos, self.scenes = Partition(room), Partition(room)
        self._index = KeypointIndex(room)
        self._tried: set[tuple[int, ...]] = set()

    def add(self, fingerprint: Fingerprint, of: int | None = None) -> None:
        """Add a file, or another view `of` one."""
        if of is not None:
            self.photos.join(of, len(self.prints))
            self.scenes.join(of, len(self.prints))
        self.prints.append(replace(fingerprint, keypoints=self._index.add(fingerprint.keypoints)))

    def groups(self) -> Indices:
        return np.array(self.photos.numbers()[: len(self.prints)], np.int32)

    def run_round(self, seed: int) -> None:
        self._settle(self._index.candidates(self.groups(), seed))
        sketches = np.stack([each.sketch for each in self.prints])
        self._settle(frame_candidates(sketches, self.groups(), seed))

    def _settle(self, candidates: Iterable[Candidate]) -> None:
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
        if pair.turn is None:
            return _compare_by_keypoints(first, second)
        ours, theirs = first.thumbnail, second.thumbnail
        agreement = compare(ours, theirs, align_frames(ours.shape, theirs.shape, pair.turn))
        # Photos framed alike are too common for a partial match to mean anything.
        return agreement if agreement.verdict == Verdict.COPY else Agreement()


def _compare_by_keypoints(first: Fingerprint, second: Fingerprint) -> Agreement:
    best = Agreement()
    for matrix in align_keypoints(first.keypoints, second.keypoints):
        ours, theirs = first.thumbnail, second.thumbnail
        agreement = compare(ours, theirs, matrix)
        if agreement.verdict == Verdict.COPY:
            covered = max(
                coverage(first.keypoints, matrix, theirs.shape),
                coverage(second.keypoints, inverse(matrix), ours.shape),
            )
            if covered >= MIN_COVERAGE:
                return agreement
            agreement = agreement._replace(verdict=Verdict.SAME_SCENE)
        best = max(best, agreement)
    return best

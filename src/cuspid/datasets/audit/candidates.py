"""Which files to compare: those whose keypoints, or whole frames, are nearest."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cuspid.datasets.audit.cells import Indices, cells
from cuspid.datasets.audit.fingerprint import (
    MAX_KEYPOINTS,
    Floats,
    Keypoints,
    likeness,
    unit_length,
)
from cuspid.screening.batch import side_by_side

NEIGHBOURS = 3
CHANCE_DISTANCE = 0.4
SECTORS = 12
MIN_VOTES = 1.0
GROUPS_A_FILE = 3
MIN_FRAME_LIKENESS = 0.6


class Candidate(NamedTuple):
    score: float
    first: int
    second: int
    turn: int | None = None
    """How the whole frames match, as `align_frames` takes it; None if it is keypoints that do."""


class KeypointIndex:
    """Every keypoint votes for the files of its nearest neighbours in other groups."""

    def __init__(self, files: int) -> None:
        """Room for at most this many files. Memory is only taken as they are added."""
        self._starts = [0]
        self._owners = np.empty(files * MAX_KEYPOINTS, np.int32)
        self._descriptors = np.empty((files * MAX_KEYPOINTS, 128), np.int8)
        self._frames = np.empty(files * MAX_KEYPOINTS, np.complex64)

    def add(self, keypoints: Keypoints) -> Keypoints:
        """Take in the next file's keypoints. Keep those returned: they share the index's memory."""
        own = slice(self._starts[-1], self._starts[-1] + len(keypoints.places))
        self._owners[own] = len(self._starts) - 1
        self._descriptors[own], self._frames[own] = keypoints.descriptors, keypoints.frames
        self._starts.append(own.stop)
        return Keypoints(keypoints.places, self._frames[own], self._descriptors[own])

    def candidates(self, groups: Indices, seed: int) -> Iterator[Candidate]:
        descriptors = self._descriptors[: self._starts[-1]]
        shape = (len(descriptors), NEIGHBOURS)
        ballots, weights = np.zeros(shape, np.int32), np.zeros(shape, np.float16)
        leaves = [cell for cell in cells(descriptors, _mirror_blind, seed) if len(cell)]
        votes = side_by_side(lambda cell: self._vote(cell, groups), leaves)
        for cell, vote in zip(leaves, votes, strict=True):
            ballots[cell], weights[cell] = vote
        for file in range(len(groups)):
            own = slice(self._starts[file], self._starts[file + 1])
            yield from _tally(file, ballots[own].ravel(), weights[own].ravel(), groups)

    def _vote(self, cell: Indices, groups: Indices) -> tuple[Indices, Floats]:
        """A ballot names a file, whether it is mirrored, and the sector that it is turned to."""
        descriptors = unit_length(self._descriptors[cell])
        alike, odd = likeness(descriptors, descriptors)
        alike += np.abs(odd)
        own = groups[self._owners[cell]]
        np.putmask(alike, own[:, None] == own, -1)
        others, cosines = _highest(alike, NEIGHBOURS + 1)
        others, distances = others[:, :-1], np.sqrt(np.maximum(1 - cosines, 0))
        # A neighbour counts for as much as it stands out from the next one, or from chance.
        chance = np.clip(distances[:, -1:], CHANCE_DISTANCE, 2 * CHANCE_DISTANCE)
        weights = np.maximum(1.05 - distances[:, :-1] / chance, 0)

        mirrored = np.take_along_axis(odd, others, axis=1) < 0
        frames = self._frames[cell]
        turns = frames[others] * np.where(mirrored, frames[:, None], frames[:, None].conj())
        sectors = np.floor(np.angle(turns) / (2 * np.pi) * SECTORS).astype(np.int32) % SECTORS
        return (self._owners[cell][others] * 2 + mirrored) * SECTORS + sectors, weights


def _highest(values: Floats, count: int) -> tuple[NDArray[np.intp], Floats]:
    """The columns and values of each row's highest, which are overwritten. Beats a sort."""
    rows = np.arange(len(values))
    columns, highest = [], []
    for _ in range(count):
        columns.append(values.argmax(axis=1))
        highest.append(values[rows, columns[-1]])
        values[rows, columns[-1]] = -1
    return np.stack(columns, axis=1), np.stack(highest, axis=1)


def _tally(file: int, ballots: Indices, weights: NDArray[Any], groups: Indices) -> list[Candidate]:
    """The best file of each of the best groups. Votes add up only if they agree on the turn."""
    next_sectors = ballots - ballots % SECTORS + (ballots + 1) % SECTORS
    choices, which = np.unique(np.concatenate([ballots, next_sectors]), return_inverse=True)
    scores = np.bincount(which, np.tile(weights, 2))
    best: dict[int, Candidate] = {}
    for choice in np.argsort(-scores, kind="stable"):
        if scores[choice] < MIN_VOTES or len(best) == GROUPS_A_FILE:
            break
        other = int(choices[choice]) // (2 * SECTORS)
        best.setdefault(groups[other], Candidate(float(scores[choice]), file, other))
    return list(best.values())


def _mirror_blind(descriptors: NDArray[Any]) -> Floats:
    return unit_length(descriptors[:, :64])


def frame_candidates(sketches: Floats, groups: Indices, seed: int) -> Iterator[Candidate]:
    """Each file's nearest whole frame in another group, under all flips and quarter turns.

    This finds what keypoints miss: copies that are stretched, tiny or nearly featureless.
    """
    signs = (-1.0) ** np.arange(sketches.shape[1], dtype=np.float32)
    for cell in cells(sketches, _turn_blind, seed):
        own = sketches[cell]
        turned = [
            (own.transpose(0, 2, 1) if turn & 4 else own)
            * (signs if turn & 1 else 1)
            * (signs[:, None] if turn & 2 else 1)
            for turn in range(8)
        ]
        rows = np.stack(turned, axis=1).reshape(8 * len(cell), -1)
        alike = (rows @ own.reshape(len(cell), -1).T).reshape(len(cell), 8, len(cell))
        alike *= (groups[cell][:, None] != groups[cell])[:, None]
        for file, scores in zip(cell.tolist(), alike, strict=True):
            turn, other = divmod(int(scores.argmax()), len(cell))
            if scores[turn, other] >= MIN_FRAME_LIKENESS:
                yield Candidate(float(scores[turn, other]), file, int(cell[other]), turn)


def _turn_blind(sketches: NDArray[Any]) -> Floats:
    sizes = (np.abs(sketches) + np.abs(sketches.transpose(0, 2, 1))).reshape(len(sketches), -1)
    return unit_length(sizes - sizes.mean(axis=1, keepdims=True))

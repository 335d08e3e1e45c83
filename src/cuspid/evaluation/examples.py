"""What a classifier sees: a whole picture with its class, or one tooth of it with its grade."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from cuspid.bundle import Preprocessing
from cuspid.datasets import Sample, Shape
from cuspid.datasets.grades import Box, grade_teeth, tooth_label
from cuspid.datasets.groups import independent_units, number_keys, photo_weights
from cuspid.evaluation.metrics import Array
from cuspid.photos import Pixels, crop, load_photo, resize
from cuspid.screening.examine import DETAIL


@dataclass(frozen=True)
class Example:
    sample: Sample
    label: str
    box: Box | None = None


def examples_of(samples: Sequence[Sample], teeth: bool) -> list[Example]:
    """With `teeth`, each graded tooth drawn on a photo; otherwise each label of each file."""
    examples = []
    for sample in samples:
        if teeth and sample.shapes:
            examples += [Example(sample, str(grade), box) for box, grade in grade_teeth(sample)]
        else:
            examples += [Example(sample, label) for label in sample.labels]
    return examples


def by_file(examples: Sequence[Example]) -> list[list[Example]]:
    """Runs of examples from one file, so that it is decoded once."""
    return [list(run) for _, run in groupby(examples, lambda example: example.sample.path)]


def pictures_of(examples: Sequence[Example], preprocessing: Preprocessing) -> Pixels:
    """The examples of one file, at the model's size."""
    side = DETAIL if examples[0].box else preprocessing.detail
    pixels = load_photo(examples[0].sample.path, side).pixels
    cut = [
        crop(pixels, each.box, preprocessing.margin) if each.box else pixels for each in examples
    ]
    return np.stack([resize(picture, preprocessing.size) for picture in cut])


def weights_and_units(examples: Sequence[Example]) -> tuple[Array, Array]:
    """Weights that count each photo, or each tooth, once however often it was copied; and units."""
    samples = list({example.sample.path: example.sample for example in examples}.values())
    files = np.array(number_keys(example.sample.path for example in examples))
    whole = np.array([example.box is None for example in examples])
    shares = np.where(whole, 1 / np.bincount(files)[files], 1)
    weights = np.array(photo_weights(samples))[files] * shares
    return weights, np.array(independent_units(samples))[files]


def balanced_choice(classes: Array, count: int, seed: int) -> Array:
    """`count` indices, as even over classes as they allow. A larger count adds to a smaller."""
    order = np.random.default_rng(seed).permutation(len(classes))
    turns = np.zeros(len(classes), int)
    for each in np.unique(classes):
        own = classes[order] == each
        turns[own] = np.arange(own.sum())
    return np.sort(order[np.argsort(turns, kind="stable")[:count]])


def thinned(samples: Sequence[Sample], teeth: bool, count: int, seed: int) -> list[Sample]:
    """The samples, left with a balanced choice of `count` examples."""
    examples = examples_of(samples, teeth)
    chosen = balanced_choice(np.array([example.label for example in examples]), count, seed)
    kept = []
    for run in by_file([examples[index] for index in chosen]):
        shapes = tuple(Shape(tooth_label(None, int(one.label)), one.box) for one in run if one.box)
        labels = tuple(one.label for one in run if not one.box)
        kept.append(replace(run[0].sample, labels=labels, shapes=shapes))
    return kept

"""Restored teeth, real and painted, as the grader's hard negatives."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from cuspid.datasets import Dataset, Sample
from cuspid.datasets.dataset import Shape
from cuspid.datasets.grades import labelled_teeth, tooth_label
from cuspid.training.fillings import can_be_filled, filled
from cuspid.training.registry import create_task, find_recipe
from cuspid.training.tooth_crops import ROOM, cut_teeth

BROWN = (110, 60, 20)


def disc(label, x, y, radius):
    turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    outline = tuple((x + radius * np.cos(t), y + radius * np.sin(t)) for t in turns)
    return Shape(label, (x - radius, y - radius, x + radius, y + radius), outline)


@pytest.fixture
def molar(tmp_path):
    """Gives a photo of one tooth with a brown spot, under a label and with that spot outlined."""

    def draw(label="tooth", spot=0.5, split="train"):
        photo = Image.new("RGB", (200, 200), (200, 90, 100))
        ImageDraw.Draw(photo).circle((100, 100), 60, (235, 225, 205))
        ImageDraw.Draw(photo).circle((200 * spot, 100), 10, BROWN)
        photo.save(path := tmp_path / f"{len(list(tmp_path.iterdir()))}.png")
        shapes = disc(label, 0.5, 0.5, 0.3), disc("caries", spot, 0.5, 0.05)
        return Sample(path, shapes=shapes, split=split)

    return draw


def cut(sample):
    (tooth,) = cut_teeth(sample, {}, 150, 0.1, ROOM)
    return tooth


def test_a_filling_covers_the_decay_and_spares_the_gum(molar):
    tooth = cut(molar())
    treated = filled(tooth, np.random.default_rng(0))
    brown = [(abs(one.pixels - np.array(BROWN)).sum(2) < 20).sum() for one in (tooth, treated)]
    assert brown[0] > 100 and brown[1] == 0
    assert (tooth.grade, treated.grade, treated.lesions) == (1, 0, ())
    assert abs(treated.pixels[:10].astype(int) - tooth.pixels[:10]).max() <= 1


def test_decay_at_the_edge_of_a_tooth_is_never_painted_over(molar):
    assert can_be_filled(cut(molar())) and not can_be_filled(cut(molar(spot=0.74)))


def test_a_tooth_graded_sound_and_restored_loses_the_lesion_drawn_on_it(molar):
    sample = molar(tooth_label(36, 0, restored=True))
    assert [(t.fdi, t.grade, t.restored) for t in labelled_teeth(sample)] == [(36, 0, True)]
    assert cut(sample).lesions == ()


def test_restored_teeth_are_drawn_more_than_other_sound_ones(molar, tmp_path):
    labels = ["tooth", "tooth", "grade 0 restored", *["grade 0"] * 20]
    samples = (*map(molar, labels), molar(split="valid"))
    task = create_task(find_recipe("grader"), Dataset(tmp_path, (), samples))
    task.prepare(None)
    random = np.random.default_rng(0)
    drawn = np.bincount(np.concatenate([task.plan(None, random) for _ in range(50)]))
    assert drawn[2] > 1.5 * drawn[3:23].mean()
    assert drawn[[2, 23, 24]].sum() < 0.6 * drawn[:2].sum()
    assert task.batch(np.array([0, 23, 24]), random)["grades"].tolist() == [1, 0, 0]

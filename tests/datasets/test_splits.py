from collections import Counter, defaultdict
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuspid import CuspidError
from cuspid.datasets import Dataset, Sample, Shape
from cuspid.datasets.groups import independent_units, merge_copy_labels, photo_weights
from cuspid.datasets.splits import k_fold, split_dataset


def dataset_of(rows):
    return Dataset(Path(), (), tuple(Sample(Path(f"{n}.jpg"), **row) for n, row in enumerate(rows)))


def copies(photos=40, each=3):
    return dataset_of(
        {"labels": ("rare" if photo % 4 == 0 else "common",), "group": photo}
        for photo in range(photos)
        for _ in range(each)
    )


def straddlers(dataset, field):
    parts = defaultdict(set)
    for sample in dataset.samples:
        parts[getattr(sample, field)].add(sample.split)
    return [key for key, own in parts.items() if key is not None and len(own) > 1]


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    st.lists(
        st.fixed_dictionaries(
            {
                "group": st.integers(0, 30),
                "scene": st.none() | st.integers(0, 10),
                "patient": st.none() | st.sampled_from("abcdefgh"),
                "split": st.sampled_from([None, "train", "valid", "test"]),
            }
        ),
        max_size=50,
    ),
    st.integers(0, 99),
)
def test_no_photo_scene_or_patient_is_on_two_sides(rows, seed):
    dataset = dataset_of([*rows, *({"group": 100 + n} for n in range(6))])
    for split in (split_dataset(dataset, seed=seed), *k_fold(dataset, 3, seed)):
        assert [s.path for s in split.samples] == [s.path for s in dataset.samples]
        assert {sample.split for sample in split.samples} == {"train", "valid", "test"}
        assert not any(straddlers(split, field) for field in ("group", "scene", "patient"))


def test_each_class_is_divided_as_asked():
    split = split_dataset(copies(), (0.6, 0.2, 0.2))
    files = Counter((sample.labels[0], sample.split) for sample in split.samples)
    assert [files["rare", part] for part in ("train", "valid", "test")] == [18, 6, 6]
    assert [files["common", part] for part in ("train", "valid", "test")] == [54, 18, 18]


def test_a_rare_shape_reaches_every_part():
    names = ["tooth"] * 57 + ["cavity"] * 3
    split = split_dataset(dataset_of({"shapes": (Shape(name, (0, 0, 1, 1)),)} for name in names))
    assert {sample.split for sample in split.samples[57:]} == {"train", "valid", "test"}


def test_the_seed_decides_the_split():
    assert split_dataset(copies(), seed=1) == split_dataset(copies(), seed=1)
    assert split_dataset(copies(), seed=1) != split_dataset(copies(), seed=2)


def test_a_random_split_leaks_and_says_so():
    split = split_dataset(copies(), method="random")
    assert straddlers(split, "group")
    assert split.notes[-1].startswith("Leaky")


def test_a_supplied_valid_part_becomes_the_test_part():
    split = split_dataset(dataset_of({"split": "valid" if n < 5 else "train"} for n in range(30)))
    assert split.part("test") == list(split.samples[:5])
    assert len(split.part("valid")) in (4, 5)


def test_a_leak_is_repaired_and_the_rest_stays():
    parts = ["train"] * 8 + ["valid"] * 2 + ["test"] * 3
    split = split_dataset(dataset_of({"split": p, "group": n % 12} for n, p in enumerate(parts)))
    assert not straddlers(split, "group")
    assert [sample.split for sample in split.samples[1:12]] == parts[1:12]
    assert "leaks: 1 of its 5" in split.notes[0]


def test_folds_test_each_file_once():
    tested = [s.path for fold in k_fold(copies(), 5) for s in fold.part("test")]
    assert sorted(tested) == sorted(sample.path for sample in copies().samples)


def test_too_few_photos_names_the_class():
    with pytest.raises(CuspidError, match=r"'rare' has too few photos: its 20 file.*show 2"):
        split_dataset(copies(photos=8, each=10))


def test_copies_share_a_weight_and_their_labels():
    rows = [{"group": 0, "labels": ("a",)}, {"group": 0, "labels": ("b",), "patient": "p"}]
    samples = dataset_of([*rows, {"group": 1, "patient": "p"}, {}]).samples
    assert photo_weights(samples) == [0.5, 0.5, 1, 1]
    assert independent_units(samples) == [0, 0, 0, 1]
    assert [s.labels for s in merge_copy_labels(samples)] == [("a", "b"), ("a", "b"), (), ()]

import csv

import numpy as np
import pytest
import timm
import torch
from drawn_classes import SMALL, draw_classes, groups_of

import cuspid
from cuspid.datasets import Dataset, Sample, Shape, read_dataset
from cuspid.datasets.splits import split_dataset
from cuspid.photos import load_photo
from cuspid.photos.phantom import Phantom
from cuspid.screening.models import Models
from cuspid.screening.teeth import grade_boxes
from cuspid.training.papers import bdd, dchp, features
from cuspid.training.papers.augment import augmented
from cuspid.training.papers.task import ClassifierTask
from cuspid.training.pipeline import train_run
from cuspid.training.registry import find_recipe


def train(data, recipe, out, epochs, **settings):
    settings = SMALL | settings
    return cuspid.train(
        data, recipe=recipe, out=out, epochs=epochs, groups=groups_of(data), settings=settings
    )


def prepared(dataset, **settings):
    task = ClassifierTask(find_recipe("densenet201-bdd").changed(SMALL | settings), dataset)
    torch.manual_seed(0)
    network = task.network()
    task.prepare(network)
    return task, network


def test_dchp_learns_and_predict_uses_it(dchp_run, colours):
    assert dchp_run.metrics.test["accuracy"].value == 1
    answers = cuspid.predict(
        [colours / "red/0.png", colours / "green/0.png"], model=dchp_run.folder
    )
    assert [answer.label for answer in answers] == ["red", "green"]


def test_a_classifier_of_grade_folders_learns_stops_early_and_grades_teeth(tmp_path):
    data = draw_classes(tmp_path / "d", ["white", "red"], names=["Grade 0", "grade_2"])
    run = train(data, "densenet201-bdd", tmp_path / "run", 60, patience=1)
    with (run.folder / "history.csv").open(encoding="utf-8") as file:
        assert len(list(csv.DictReader(file))) < 60
    assert run.metrics.test["kappa"].value == 1

    pixels = load_photo(data / "grade_2/0.png").pixels
    (tooth,) = grade_boxes(run.bundle, pixels, np.array([[0.08, 0.08, 0.92, 0.92]]))
    assert (tooth.grade, tooth.lesions) == (2, [])
    assert tooth.probabilities[1] == tooth.probabilities[3] == 0
    assert Models.load([run.folder]).grader.folder == run.bundle.folder


@pytest.mark.parametrize(
    ("recipe", "settings"),
    [
        ("dchp", {"prototypes": 0, "composition": False, "suppressed": 0}),
        ("dchp", {"prototypes": 64, "suppressed": 9}),
        ("baseline-resnet18", {}),
        ("densenet201-bdd", {"views": 0, "hidden": [8, 8, 8], "schedule": "plateau"}),
    ],
)
def test_variants_train_on_fewer_photos_than_a_batch(tmp_path, recipe, settings):
    data = draw_classes(tmp_path / "d", ["red", "blue"], photos=3)
    run = train(data, recipe, tmp_path / "run", 1, **settings)
    assert cuspid.predict(data / "red/0.png", model=run.folder)[0].label in ("red", "blue")


def test_teeth_drawn_on_photos_are_cropped_and_graded(tmp_path):
    samples = []
    for seed, part in enumerate(["train", "valid", "test"]):
        photo = Phantom(seed, decay={11: 2, 21: 2}).photo("front", size=(240, 180))
        shapes = tuple(
            Shape(f"grade {tooth.grade}", tuple(np.divide(tooth.box, (240, 180, 240, 180))))
            for tooth in photo.teeth
        )
        samples.append(Sample(photo.save(tmp_path / f"{seed}.png"), shapes=shapes, split=part))
    recipe = find_recipe("densenet201-bdd").changed(SMALL | {"epochs": 1, "train_examples": 4})
    dataset = recipe.interpret(Dataset(tmp_path, ("grade 0", "grade 2"), tuple(samples)))
    assert sorted(example.label for example in ClassifierTask(recipe, dataset).train) == [*"0022"]
    assert "caries_auroc" in train_run(recipe, dataset, tmp_path / "run").metrics.test


@pytest.mark.parametrize("views", [0, 2])
def test_classes_are_balanced_in_training_only(colours, views):
    dataset = read_dataset(colours, ["green=red"])
    task, network = prepared(dataset := split_dataset(dataset), views=views)
    blue, red = np.bincount(task.classes[task.plan(network, np.random.default_rng(0))])
    assert abs(blue - red) <= 6 < blue
    assert len(task.classes_valid) == len(dataset.part("valid"))


def test_cached_features_equal_the_networks_and_are_not_computed_twice(
    colours, monkeypatch, tmp_path
):
    monkeypatch.setenv("CUSPID_CACHE", str(tmp_path))
    dataset = split_dataset(read_dataset(colours))
    exact, _ = prepared(dataset, views=0)
    monkeypatch.setattr(features, "has_bfloat16", lambda: True)
    rough, _ = prepared(dataset)
    assert abs(rough.inputs_valid - exact.inputs_valid).max() < 0.03 * exact.inputs_valid.max()

    monkeypatch.setattr(features, "has_bfloat16", lambda: False)  # and those are not reused
    quick, _ = prepared(dataset)
    np.testing.assert_allclose(quick.inputs_valid, exact.inputs_valid, rtol=1e-3, atol=1e-4)

    monkeypatch.setattr(features, "_runner", lambda *_: lambda _: pytest.fail("not cached"))
    np.testing.assert_array_equal(
        prepared(dataset, dropout=0.5)[0].inputs_train, quick.inputs_train
    )


def test_one_class_is_refused(colours):
    dataset = read_dataset(colours, ["green=", "blue="])
    with pytest.raises(cuspid.CuspidError, match="at least two classes"):
        find_recipe("dchp").interpret(dataset)


def test_nearest_sampling_makes_no_new_colour_and_noise_has_its_strength():
    random = np.random.default_rng(0)
    pictures = random.choice(np.array([40, 200], np.uint8), (4, 32, 32, 3))
    moved = augmented(pictures, find_recipe("densenet201-bdd"), random)
    assert set(np.unique(moved)) == {40, 200}
    assert (moved != pictures).any()
    still = find_recipe("dchp").changed({"rotation": 0, "zoom": 0, "flip": False})
    noise = augmented(pictures, still, random).astype(int) - pictures
    assert noise.std() == pytest.approx(0.02 * 255, rel=0.05)


def test_every_architecture_of_both_papers_is_a_timm_name_with_weights():
    assert len(dchp.COMPARED) == 16
    for recipe in (*dchp.RECIPES, *bdd.RECIPES):
        assert timm.get_pretrained_cfg(recipe.backbone).has_weights

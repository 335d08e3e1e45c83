"""The grader's second look, whose large weights lie in the encoder's file."""

from types import SimpleNamespace

import numpy as np
import pytest
from drawn_classes import groups_of

import cuspid
from cuspid.bundle import Bundle, Graph, shipped_encoder
from cuspid.datasets import Dataset, read_dataset
from cuspid.datasets.splits import split_dataset
from cuspid.photos import crop
from cuspid.photos.phantom import Phantom
from cuspid.training import export
from cuspid.training.borrowing import borrowing
from cuspid.training.registry import create_task, find_recipe
from cuspid.training.task import infer


@pytest.fixture(scope="module")
def crops():
    photo = Phantom(2, decay={11: 2, 21: 1, 41: 2}).photo("front", size=(640, 480))
    cut = [crop(photo.pixels, np.divide(t.box, (640, 480) * 2), 0.1) for t in photo.teeth]
    return Bundle.shipped("grader").inputs(cut)["pixels"]


@pytest.fixture(scope="module")
def recovered(tmp_path_factory):
    recipe = find_recipe("grader").changed({"start_from": "shipped"})
    network = create_task(recipe, Dataset(tmp_path_factory.mktemp("none"), (), ())).network()
    export.load_weights(network, Bundle.shipped("grader").graph.path)
    return network


def shipped_answers(crops):
    return Bundle.shipped("grader").run(pixels=crops)["probabilities"]


def test_the_shipped_grader_is_recovered_exactly(recovered, crops, tmp_path):
    again = borrowing(export.to_onnx(recovered, {"pixels": crops[:1]}, {}))
    (tmp_path / "again.onnx").write_bytes(again.SerializeToString())
    answers = Graph(tmp_path / "again.onnx", lender=shipped_encoder()).run(pixels=crops)
    np.testing.assert_allclose(answers["probabilities"], shipped_answers(crops), atol=1e-4)


def test_integers_change_the_answers_little(recovered, crops):
    exact = infer(recovered, crops)["probabilities"]
    np.testing.assert_allclose(shipped_answers(crops), exact, atol=0.08)


def test_only_doubtful_teeth_get_it_and_there_may_be_none(recovered, crops, monkeypatch):
    monkeypatch.setattr(recovered, "second", None)
    first = infer(recovered, crops)["probabilities"]
    doubtful = 1 - first[:, 0] > recovered.second_from
    assert 0 < doubtful.sum() < len(crops)
    changed = abs(shipped_answers(crops) - first).max(1) > 1e-4
    assert changed.tolist() == doubtful.tolist()
    np.testing.assert_allclose(shipped_answers(crops[~doubtful]), first[~doubtful], atol=1e-4)


def test_a_fine_tuned_grader_is_small_and_outlives_the_shipped_encoder(
    teeth_data, crops, tmp_path, monkeypatch
):
    run = cuspid.train(
        teeth_data,
        recipe="grader",
        start_from="shipped",
        epochs=1,
        out=tmp_path / "run",
        groups=groups_of(teeth_data),
        settings={"teeth_per_epoch": 8, "fractions": (0.8, 0.1, 0.1)},
    )
    assert run.bundle.graph.path.stat().st_size < shipped_encoder().path.stat().st_size / 2
    before = run.bundle.run(pixels=crops)["probabilities"]
    later = SimpleNamespace(sha256="of a later release")
    monkeypatch.setattr("cuspid.bundle.runtime.shipped_encoder", lambda: later)
    np.testing.assert_array_equal(run.bundle.run(pixels=crops)["probabilities"], before)


def test_the_starting_weights_are_blended_back_in(teeth_data):
    recipe = find_recipe("grader").changed({"start_from": "shipped", "keep_start": 0.75})
    task = create_task(recipe, split_dataset(read_dataset(teeth_data), (0.8, 0.1, 0.1)))
    network = task.network()
    bias = network.classify.bias.data.fill_(1)
    task.prepare(network)
    bias.fill_(5)
    task.calibrate(network.eval())
    assert bias.tolist() == [2] * 4

"""The conditions model's adapters, on a branch that borrows the encoder's weights."""

import numpy as np
import onnx
import pytest
import torch
from drawn_classes import groups_of

import cuspid
from cuspid.bundle import Bundle, Graph, shipped_encoder
from cuspid.datasets import Dataset
from cuspid.networks.branch import Branch
from cuspid.photos.phantom import Phantom
from cuspid.training import export
from cuspid.training.borrowing import borrowing, encoder_weights
from cuspid.training.registry import create_task, find_recipe
from cuspid.training.task import infer

SMALL = {"views": 1, "patches": 32, "batch_size": 8, "fractions": (0.6, 0.2, 0.2)}


@pytest.fixture(scope="module")
def encoded():
    return Bundle.shipped("conditions").inputs([Phantom(2).photo("front").pixels])


def train(data, recipe, out, **options):
    return cuspid.train(
        data, recipe=recipe, out=out, groups=groups_of(data), settings=SMALL, **options
    )


def adapters_of(bundle):
    weights = onnx.load(bundle.graph.path, load_external_data=False).graph.initializer
    return [onnx.numpy_helper.to_array(each) for each in weights if ".adapter.1" in each.name]


def test_an_untrained_branch_gives_the_encoders_tokens(encoded):
    vit = Branch(6, encoder_weights()).vit
    tokens = vit.norm(vit.blocks(torch.tensor(encoded["middle"]))).detach().numpy()
    assert np.corrcoef(tokens.ravel(), encoded["tokens"].ravel())[0, 1] > 0.99


def test_the_shipped_model_is_recovered(encoded, tmp_path):
    bundle = Bundle.shipped("conditions")
    recipe = find_recipe("conditions").changed({"start_from": "shipped"})
    network = create_task(recipe, Dataset(tmp_path, (), ())).network()
    export.load_weights(network, bundle.graph.path)
    again = borrowing(export.to_onnx(network, encoded, {}))
    (tmp_path / "again.onnx").write_bytes(again.SerializeToString())
    shipped = bundle.run(**encoded)["context"]
    recovered = Graph(tmp_path / "again.onnx", lender=shipped_encoder()).run(**encoded)["context"]
    np.testing.assert_allclose(recovered, shipped, atol=1e-3)
    # Integer products change the logits little.
    np.testing.assert_allclose(infer(network, *encoded.values())["context"], shipped, atol=0.1)


def test_adapters_learn_and_the_frozen_recipe_keeps_them_as_they_are(conditions_data, tmp_path):
    first = train(conditions_data, "conditions-adapted", tmp_path / "first", epochs=6)
    assert first.metrics.test["macro_ap"].value == 1
    assert first.bundle.graph.path.stat().st_size < 4e6
    learned = adapters_of(first.bundle)
    assert len(learned) == 16 and all(each.any() for each in learned)
    tuned = train(conditions_data, "conditions", tmp_path / "tuned", start_from=first.folder)
    np.testing.assert_equal(adapters_of(tuned.bundle), learned)

import json
import os
import socket
import subprocess
import sys

import numpy as np
import pytest
import torch
from drawn_classes import groups_of

import cuspid
from cuspid.bundle import Bundle
from cuspid.bundle.runtime import SHIPPED
from cuspid.datasets import Dataset
from cuspid.files import LOCK_FILE
from cuspid.photos import load_photo
from cuspid.training import export
from cuspid.training.checkpoint import State
from cuspid.training.registry import create_task, find_recipe
from cuspid.training.task import draw

SMALL_HEAD = {"views": 1, "prototypes": 16, "patches": 192, "dropout": 0, "batch_size": 8}
FRACTIONS = {"fractions": (0.6, 0.2, 0.2)}


def train(data, recipe, out, epochs, **settings):
    return cuspid.train(
        data,
        recipe=recipe,
        out=out,
        epochs=epochs,
        groups=groups_of(data),
        settings=FRACTIONS | settings,
    )


def answers(run, data):
    pictures = [load_photo(path).pixels for path in sorted(data.glob("*/0.png"))]
    return Bundle.open(run).look(pictures)


@pytest.fixture(scope="module")
def conditions_run(conditions_data, tmp_path_factory):
    return train(conditions_data, "conditions", tmp_path_factory.mktemp("run"), 15, **SMALL_HEAD)


def test_a_run_holds_its_config_split_history_metrics_and_bundle(conditions_run):
    names = {path.name for path in conditions_run.folder.iterdir()}
    assert names - {LOCK_FILE} == {
        "config.json",
        "split.json",
        "history.csv",
        "metrics.json",
        "bundle",
    }
    assert conditions_run.config.recipe["prototypes"] == 16
    assert {entry.split for entry in conditions_run.split} == {"train", "valid", "test"}
    assert conditions_run.metrics.test["macro_ap"].value == 1
    manifest = conditions_run.bundle.manifest
    assert manifest.labels == ("caries", "ulcer")
    assert str(conditions_run.folder.parent) not in manifest.model_dump_json()


def test_evidence_sums_to_the_logit(conditions_run, conditions_data):
    outputs = answers(conditions_run.folder, conditions_data)
    logits = outputs["evidence"].sum((1, 2)) + outputs["context"]
    np.testing.assert_allclose(1 / (1 + np.exp(-logits)), outputs["probabilities"], atol=1e-4)


def test_an_earlier_run_or_other_files_are_never_overwritten(conditions_run, conditions_data):
    with pytest.raises(cuspid.CuspidError, match="other epochs"):
        train(conditions_data, "conditions", conditions_run.folder, 3, **SMALL_HEAD)
    with pytest.raises(cuspid.CuspidError, match="holds other files"):
        train(conditions_data, "conditions", conditions_data, 3, **SMALL_HEAD)


def test_a_run_that_could_not_start_does_not_block_its_folder(conditions_data, tmp_path):
    with pytest.raises(cuspid.CuspidError, match="another architecture"):
        train(conditions_data, "conditions", tmp_path, 1, start_from=str(SHIPPED / "layout"))
    assert train(conditions_data, "conditions", tmp_path, 1, **SMALL_HEAD).finished


def test_a_resumed_run_ends_as_an_unbroken_one(teeth_data, tmp_path, monkeypatch):
    settings = {"pretrained": False, "size": 32, "teeth_per_epoch": 32, "second_look": False}
    whole = train(teeth_data, "grader", tmp_path / "whole", 3, **settings)
    save = State.save

    def save_and_die(state, path):
        save(state, path)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(State, "save", save_and_die)
        train(teeth_data, "grader", tmp_path / "broken", 3, **settings)
    resumed = train(teeth_data, "grader", tmp_path / "broken", 3, **settings)
    assert resumed.bundle.manifest.sha256 == whole.bundle.manifest.sha256


def test_two_processes_train_as_one(conditions_run, conditions_data, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    command += ["--master-addr=127.0.0.1", f"--master-port={port}", "-m", "cuspid", "train"]
    command += [conditions_data, "--recipe=conditions", "--epochs=15", "--out", tmp_path / "run"]
    command += ["--groups", groups_of(conditions_data)]
    command += [f"--set={key}={json.dumps(v)}" for key, v in (SMALL_HEAD | FRACTIONS).items()]
    loopback = {"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {}
    done = subprocess.run(command, env=os.environ | loopback, capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr.decode()
    two, one = (answers(run, conditions_data) for run in (tmp_path / "run", conditions_run.folder))
    np.testing.assert_allclose(two["probabilities"], one["probabilities"], atol=2e-3)


@pytest.mark.parametrize("role", ["finder", "conditions"])
def test_exported_weights_are_recoverable(role, conditions_data, conditions_run):
    bundle = conditions_run.bundle if role == "conditions" else Bundle.shipped(role)
    trained = {**bundle.manifest.recipe, "start_from": str(bundle.folder)}
    recipe = find_recipe(role).changed(trained)
    network = create_task(recipe, Dataset(conditions_data, (), ())).network()
    inputs = bundle.inputs([load_photo(conditions_data / "caries" / "0.png").pixels])
    with pytest.raises(cuspid.CuspidError, match="disagrees"):
        export.check_parity(network, bundle, inputs)
    export.load_weights(network, bundle.graph.path)
    assert export.check_parity(network, bundle, inputs) < 1e-3


def test_a_fine_tuned_finder_finds_drawn_teeth(teeth_data, tmp_path):
    settings = {"start_from": "shipped", "batch_size": 3, "learning_rate": 2e-4}
    run = train(teeth_data, "finder", tmp_path / "run", 2, **settings)
    assert run.metrics.test["f1"].value > 0.7
    assert len(cuspid.predict(teeth_data / "images" / "0.png", model=run.folder)[0].teeth) > 10


def test_weights_of_another_architecture_are_refused():
    with pytest.raises(cuspid.CuspidError, match="another architecture"):
        export.load_weights(torch.nn.Linear(4, 4), Bundle.shipped("finder").graph.path)


@pytest.mark.parametrize(
    ("recipe", "settings", "message"),
    [
        ("dhcp", {}, "Did you mean 'dchp'"),
        ("conditions", {"veiws": 2}, "Did you mean 'views'"),
        ("conditions", {"batch_size": 0}, "batch_size cannot be 0"),
        ("finder", {}, "teeth outlined or boxed"),
        ("grader", {}, "crops named 0 to 3"),
    ],
)
def test_a_mistake_is_named_before_any_work(conditions_data, tmp_path, recipe, settings, message):
    with pytest.raises(cuspid.CuspidError, match=message):
        train(conditions_data, recipe, tmp_path / "run", 1, **settings)
    assert not (tmp_path / "run").exists()


def test_a_few_decayed_teeth_are_not_drawn_over_and_over(tmp_path):
    task = create_task(find_recipe("grader"), Dataset(tmp_path, (), ()))
    task.train, task.grades = [None] * 1000, (np.arange(1000) < 10).astype(int)
    task.weights, task.difficulty = np.ones(1000), torch.zeros(1000)
    task.restored, task.fillable = np.zeros_like(task.grades, bool), np.arange(0)
    assert np.bincount(task.plan(None, np.random.default_rng(0)))[:10].tolist() == [2] * 10


def test_drawing_follows_the_chances_exactly():
    drawn = draw(np.array([1.0, 0, 3, 4]), 16, np.random.default_rng(0))
    assert np.bincount(drawn).tolist() == [2, 0, 6, 8]

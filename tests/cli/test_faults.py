"""Every command, given what users get wrong: a short message, no traceback, and nothing touched."""

import errno
import json
import logging
import os
import shutil
import sys
import zipfile

import numpy as np
import pytest
from PIL import Image

from cuspid.bundle.runtime import SHIPPED
from cuspid.cli import main

COMMANDS = {
    "predict": "predict DATA --model MODEL",
    "screen": "screen DATA --out OUT --model MODEL",
    "crop": "crop DATA --sheet grades.csv --out OUT --model MODEL",
    "audit": "audit DATA --out OUT",
    "train": "train DATA --recipe grader --start-from MODEL --out OUT",
    "evaluate": "evaluate MODEL DATA --out OUT",
    "compare": "compare DATA --recipe dchp --recipe baseline-resnet18 --out OUT",
    "explain": "explain DATA --model MODEL --out OUT",
    "teach": "teach MODEL DATA --name new --out OUT",
    "demo": "demo --out OUT",
    "serve": "serve --no-browser --port 0 --data-dir OUT --model MODEL",
}


def taking(word):
    return [name for name, line in COMMANDS.items() if word in line]


@pytest.fixture
def refusal(tmp_path, monkeypatch):
    """Runs a command with one argument replaced, and gives its message."""
    monkeypatch.chdir(tmp_path)
    for grade in "01":
        (tmp_path / "photos" / grade).mkdir(parents=True)
        for number in range(6):
            noise = np.random.default_rng([int(grade), number]).integers(0, 255, (8, 8, 3), "u1")
            Image.fromarray(noise).resize((64, 64)).save(f"photos/{grade}/{number}.jpg")
    (tmp_path / "grades.csv").write_text("patient,11,21\n0,0,1\n1,0,0\n", encoding="utf-8")
    log = logging.getLogger("cuspid")
    for name in ("handlers", "propagate", "level"):
        monkeypatch.setattr(log, name, [] if name == "handlers" else getattr(log, name))

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def run(command, **changed):
        model = SHIPPED / ("conditions" if command == "explain" else "grader")
        words = {"DATA": "photos", "OUT": "out", "MODEL": str(model)} | changed
        line = [words.get(word, word) for word in COMMANDS[command].split()]
        monkeypatch.setattr(sys, "argv", ["cuspid", *line])
        before = files()
        with pytest.raises(SystemExit) as stop:
            main()
        assert files() == before
        message = stop.value.code
        assert isinstance(message, str) and message.startswith("Error: ") and len(message) < 400
        return message

    return run


@pytest.mark.parametrize("command", taking("DATA"))
def test_a_wrong_path(refusal, command):
    assert "nowhere does not exist" in refusal(command, DATA="nowhere")


@pytest.mark.parametrize("command", taking("DATA"))
@pytest.mark.parametrize("looping", [False, True])
def test_a_folder_with_no_photos(refusal, tmp_path, command, looping):
    (tmp_path / "empty").mkdir()
    if looping:
        (tmp_path / "empty/up").symlink_to(tmp_path / "empty")
        (tmp_path / "empty/self").symlink_to("self")
    assert "empty holds no " in refusal(command, DATA="empty")


@pytest.mark.parametrize("command", taking("DATA"))
def test_a_link_to_itself(refusal, tmp_path, command):
    (tmp_path / "knot").symlink_to("knot")
    assert "knot" in refusal(command, DATA="knot")


@pytest.mark.parametrize("command", ["audit", "train", "evaluate", "compare"])
def test_a_zip_that_leads_out_of_its_folder(refusal, tmp_path, command):
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.write("photos/0/0.jpg", "0/0.jpg")
        archive.writestr("../grades.csv", "overwritten")
    assert "../grades.csv" in refusal(command, DATA="data.zip")


@pytest.mark.parametrize("command", taking("OUT"))
@pytest.mark.parametrize("out", ["grades.csv", "grades.csv/out", "knot"])
def test_an_output_that_cannot_be_a_folder(refusal, tmp_path, command, out):
    (tmp_path / "knot").symlink_to("knot")
    assert out.partition("/")[0] in refusal(command, OUT=out)


@pytest.mark.parametrize("command", taking("OUT"))
def test_a_read_only_folder(refusal, tmp_path, monkeypatch, command):
    def refusing(call):  # permissions would not stop a test that runs as root
        def refuse(path, *others, **options):
            if "sealed" in os.fspath(path):
                raise OSError(errno.EROFS, os.strerror(errno.EROFS), path)
            return call(path, *others, **options)

        return refuse

    (tmp_path / "sealed").mkdir()
    for name in ("open", "mkdir"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    message = refusal(command, OUT="sealed/out")
    assert "sealed" in message and os.strerror(errno.EROFS) in message


@pytest.mark.parametrize("command", taking("MODEL"))
@pytest.mark.parametrize("fault", ["damaged", "newer Cuspid", "holds no model"])
def test_a_model_that_cannot_be_used(refusal, tmp_path, command, fault):
    model = shutil.copytree(SHIPPED / "layout", tmp_path / "model")
    if fault == "damaged":
        (model / "model.onnx").write_bytes((model / "model.onnx").read_bytes()[:999])
    elif fault == "newer Cuspid":
        (model / "bundle.json").write_text(json.dumps({"format_version": 99}), encoding="utf-8")
    else:
        (model / "bundle.json").unlink()
    assert fault in refusal(command, MODEL="model")

"""`evaluate`, `explain`, `teach` and open-set rejection, on the shared DCHP run."""

import csv
import json
import shutil

import numpy as np
import pytest
from drawn_classes import draw_classes, groups_of
from PIL import Image, ImageOps
from typer.testing import CliRunner

import cuspid
from cuspid import CuspidError
from cuspid.api.evaluate import _with_overlap
from cuspid.bundle import Bundle
from cuspid.bundle.runtime import file_sha256
from cuspid.cli import app
from cuspid.datasets import Dataset, Sample
from cuspid.evaluation.explanation import explain_photo
from cuspid.photos import load_photo
from cuspid.photos.phantom import Phantom
from cuspid.training.run import SplitEntry


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_evaluate_warns_of_overlap_and_reports_the_unseen_photos_apart(dchp_run, colours, tmp_path):
    result = cuspid.evaluate(dchp_run, colours, out=tmp_path, groups=groups_of(colours))
    learned = sum(entry.split != "test" for entry in dchp_run.split)
    page = result.report.read_text(encoding="utf-8")
    assert f"{learned} of its 60 files" in page
    assert "no class for blue" in page
    assert result.beside["unseen"]["accuracy"].value == dchp_run.metrics.test["accuracy"].value
    assert {"open_set_auroc", "unknown_rejected", "sensitivity/red"} <= set(result.figures)
    assert len(rows(tmp_path / "predictions.csv")) == 60
    assert {"confusion", "roc", "calibration"} <= {path.stem for path in tmp_path.glob("*.svg")}

    with pytest.raises(CuspidError, match="holds other files"):
        cuspid.evaluate(dchp_run, colours, out=tmp_path)


def test_unseen_leaves_out_what_the_run_learned_from(dchp_run, colours, tmp_path):
    command = ["evaluate", dchp_run.folder, colours, "--unseen", "--groups", groups_of(colours)]
    command += ["--against", dchp_run.folder]
    result = CliRunner().invoke(app, [*map(str, command), "--out", str(tmp_path)])
    assert "accuracy: 1.000 (1.000 to 1.000); other 1.000" in result.stdout
    scored = {colours / row["path"] for row in rows(tmp_path / "predictions.csv")}
    tested = {e.path for e in dchp_run.split if e.split == "test"}
    assert {str(path) for path in scored if path.parent.name != "blue"} == tested


def test_mistakes_are_pictured_and_names_stay_text(dchp_run, tmp_path):
    data = draw_classes(tmp_path / "d", ["green", "green"], photos=2, names=["RED", "green"])
    (data / "RED/0.png").rename(data / "RED/&amp.png")
    (data / "green/0.png").write_bytes(b"\x89PNG cut off")
    table = groups_of(data).read_text(encoding="utf-8").replace("RED/0", "RED/&amp")
    groups_of(data).write_text(table, encoding="utf-8")
    bundle = shutil.copytree(dchp_run.folder / "bundle", tmp_path / "alone")
    result = cuspid.evaluate(bundle, data, out=tmp_path / "out", groups=groups_of(data))
    page = result.report.read_text(encoding="utf-8")
    assert result.figures["accuracy"].value == pytest.approx(1 / 3, abs=1e-3)
    assert page.count("Labelled <b>red</b><br>Answered <b>green</b>") == 2
    assert "RED/&amp;amp.png" in page
    assert "0.png cannot be read" in page
    assert "overlap with its training is not checked" in page


def test_data_of_other_classes_is_refused(dchp_run, tmp_path):
    data = draw_classes(tmp_path / "d", ["pink", "black"], photos=1)
    with pytest.raises(CuspidError, match="it knows green, red"):
        cuspid.evaluate(dchp_run, data, out=tmp_path / "out", groups=groups_of(data))


def test_contributions_and_places_each_sum_to_the_logit(dchp_run, colours, tmp_path):
    photo, broken = colours / "red/0.png", tmp_path / "broken.jpg"
    broken.write_bytes(b"")
    result = cuspid.explain([photo, broken], model=dchp_run, out=tmp_path / "out")
    logit = dchp_run.bundle.look([load_photo(photo).pixels])["logits"][0].max()
    saved = json.loads((tmp_path / "out/explanation.json").read_bytes())["photos"]
    (why,) = saved[0]["explanations"]
    assert why["label"] == "red"
    assert sum(why["contributions"]) == pytest.approx(logit, abs=1e-3)
    assert np.sum(why["evidence"]) == pytest.approx(logit, abs=1e-3)
    assert "the file is empty" in saved[1]["caution"]
    assert "A training patch" in result.report.read_text(encoding="utf-8")


def test_the_shipped_conditions_model_is_explained(tmp_path):
    pixels = Phantom(0).photo("front", size=(240, 180)).pixels
    for why in explain_photo(Bundle.shipped("conditions"), pixels):
        assert 1 / (1 + np.exp(-why.logit)) == pytest.approx(why.probability, abs=1e-3)
        assert why.evidence.sum() + why.context == pytest.approx(why.logit, abs=1e-3)
    with pytest.raises(CuspidError, match="no prototypes"):
        cuspid.explain(tmp_path, model="finder", out=tmp_path)


def test_a_turned_photo_is_explained_as_predict_saw_it(tmp_path):
    pixels = np.rot90(Phantom(0).photo("front", size=(640, 480)).pixels)
    Image.fromarray(pixels).save(tmp_path / "turned.png")
    (record,) = cuspid.predict(tmp_path / "turned.png")
    (photo,) = cuspid.explain(tmp_path / "turned.png", label="caries", out=tmp_path / "why").photos
    assert record.turn
    assert photo.explanations[0].probability == pytest.approx(record.conditions["caries"], abs=1e-4)


def test_open_set_withholds_a_label_below_the_threshold_only(dchp_run, colours, tmp_path):
    Image.new("RGB", (64, 64), (125, 125, 125)).save(tmp_path / "no disc.png")
    photos = [tmp_path / "no disc.png", *sorted(colours.glob("red/*"))]
    closed, opened = (
        cuspid.predict(photos, model=dchp_run.folder, open_set=o) for o in (False, True)
    )
    assert all(answer.label for answer in closed)
    assert opened[0].label is None
    assert sum(answer.label == "red" for answer in opened) >= 12


def test_teach_adds_a_class_and_changes_no_other_logit(dchp_run, colours, tmp_path):
    blue = sorted(colours.glob("blue/*"))
    (tmp_path / ".DS_Store").touch()
    taught = cuspid.teach(dchp_run, blue[:3], name="blue", out=tmp_path)
    answers = cuspid.predict([*blue[3:], colours / "red"], model=taught.folder)
    truths = ["blue"] * 17 + ["red"] * 20
    assert sum(a.label == truth for a, truth in zip(answers, truths, strict=True)) >= 34

    pixels = [load_photo(blue[5]).pixels]
    before, after = (run.bundle.look(pixels)["logits"] for run in (dchp_run, taught))
    np.testing.assert_allclose(after[:, :2], before, atol=1e-4)
    assert taught.bundle.manifest.quality == {}
    assert len(taught.split) == len(dchp_run.split) + 3


def test_teach_refuses_what_it_cannot_do(dchp_run, colours, tmp_path):
    alone = shutil.copytree(dchp_run.folder / "bundle", tmp_path / "alone")
    for run, name, cause in ((dchp_run, "RED", "none of"), (alone, "blue", "cannot be found")):
        with pytest.raises(CuspidError, match=cause):
            cuspid.teach(run, colours / "blue", name=name, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_mirrored_copy_or_a_patient_of_the_training_is_an_overlap(tmp_path):
    def photo(name, seed, mirror=False):
        image = Image.fromarray(Phantom(seed).photo(("front", "upper", "left")[seed]).pixels)
        (ImageOps.mirror(image) if mirror else image).save(tmp_path / name)
        return tmp_path / name

    trained = photo("trained.png", 0)
    file = {"path": str(trained), "sha256": file_sha256(trained)}
    seen = [SplitEntry(**file, labels=(), patient="7", group=0, split="train")]
    samples = (
        Sample(photo("copy.jpg", 0, mirror=True)),
        Sample(photo("later.jpg", 1), patient="7"),
        Sample(photo("new.jpg", 2), patient="8"),
    )
    dataset, known = _with_overlap(Dataset(tmp_path, (), samples), seen, None)
    assert {path.name for path in known} == {"copy.jpg", "later.jpg"}
    assert len(dataset.samples) == 3

import numpy as np
import pytest
from drawn_classes import SMALL, groups_of

import cuspid
from cuspid import CuspidError
from cuspid.bundle import Figure
from cuspid.datasets import Dataset, Sample
from cuspid.evaluation.comparison import Result, Trial, compare_arms
from cuspid.reports.research.comparison import Row, comparison_files
from cuspid.training import trials
from cuspid.training.run import Run
from cuspid.training.study import Study

STUDY = """
figures = ["accuracy", "small_test_accuracy", "taught_recall"]
shots = 3
[settings]
epochs = 1
prototypes = 8
suppressed = 3
[[arms]]
name = "Few"
recipe = "dchp"
settings = { train_examples = 6 }
paper = { accuracy = 0.933 }
[[arms]]
name = "More"
recipe = "dchp"
settings = { train_examples = 12 }
small_test = 3
[[arms]]
name = "No blue"
recipe = "dchp"
leave_out = "blue"
"""


def test_a_study_resumes_where_it_stopped(colours, tmp_path, monkeypatch):
    (study := tmp_path / "study.toml").write_text(STUDY, encoding="utf-8")
    out, assessed, assess = tmp_path / "out", [], trials.assess

    def stop_at_the_second(bundle, samples):
        assessed.append(bundle.folder)
        if len(assessed) == 2:
            raise KeyboardInterrupt
        return assess(bundle, samples)

    def run():
        return cuspid.compare(
            colours, study=study, out=out, groups=groups_of(colours), settings=SMALL
        )

    monkeypatch.setattr(trials, "assess", stop_at_the_second)
    with pytest.raises(KeyboardInterrupt):
        run()
    few, more, no_blue = run().results.values()
    assert assessed.count(assessed[0]) == 1
    gap = more.figures["accuracy"].value - few.figures["accuracy"].value
    assert more.difference.value == pytest.approx(gap, abs=1e-3)
    assert "small_test_accuracy" in more.figures
    assert no_blue.p_value is None  # it has other test photos
    assert {"open_set_auroc", "taught_recall", "accuracy_after_teaching"} <= set(no_blue.figures)
    assert all("blue" not in e.labels for e in Run(out / "runs/no-blue/seed-0-fold-1").split)
    assert {"table.md", "table.csv", "table.tex", "learning-curve.svg"} <= {
        p.name for p in out.iterdir()
    }


def test_folds_test_each_photo_once(colours, tmp_path):
    result = cuspid.compare(
        colours,
        recipes=["baseline-resnet18"],
        folds=2,
        epochs=1,
        out=tmp_path,
        groups=groups_of(colours),
        settings=SMALL,
    )
    assert result.results["baseline-resnet18"].units == 60


def test_seeds_that_disagree_widen_the_interval():
    def arm(*values):
        return [[Trial({"x": np.full(2001, value)}, "same", 50)] for value in values]

    base, steady, lucky = compare_arms(
        [arm(0.5, 0.5, 0.5), arm(0.6, 0.6, 0.6), arm(0.4, 0.5, 0.9)], "x"
    )
    assert base.difference is None
    assert steady.difference.value == lucky.difference.value == 0.1
    assert steady.p_value < 0.01 < 0.3 < lucky.p_value


def test_a_left_out_class_takes_its_copies_with_it(tmp_path):
    labels = [("a", 0), ("b", 0), ("a", 1), ("b", 2)]
    samples = tuple(Sample(tmp_path / str(n), (c,), group=g) for n, (c, g) in enumerate(labels))
    rest, strangers = trials._without(Dataset(tmp_path, ("a", "b"), samples), "a")
    assert (rest.samples, strangers) == ((samples[3],), [samples[2]])


def test_names_stay_text_in_every_table():
    result = Result({"accuracy": Figure(value=0.5, low=0.4, high=0.6)}, 9)
    row = Row(r"=a|<b> \input{x} 5% $\frac$", result, {}, leaky=True)
    files = comparison_files("T", [row], ["accuracy"], "")
    assert r"=a\|\<b\>" in files["table.md"]
    assert r"\textbackslash{}input\{x\} 5\%" in files["table.tex"]
    assert "\n'=a" in files["table.csv"]
    assert all("(leaky)" in content for content in files.values())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("arms = [", "not a study file"),
        ("format_version = 2", "newer Cuspid"),
        ("arms = []", "mend arms"),
        ('seed = 3\narms = [{recipe = "dchp"}]', "mend seed"),
        ('arms = [{recipe = "dchp"}, {recipe = "x", name = "DCHP!"}]', "name of its own"),
        ('arms = [{recipe = "dchp", name = "../.."}]', "name of its own"),
        ('arms = [{recipe = "dhcp"}]', "Did you mean 'dchp'"),
        ('arms = [{recipe = "densenet201-bdd", leave_out = "red"}]', "needs the dchp recipe"),
    ],
)
def test_a_bad_study_is_refused_before_any_training(tmp_path, text, cause):
    (tmp_path / "study.toml").write_text(text, encoding="utf-8")
    with pytest.raises(CuspidError, match=cause):
        cuspid.compare(tmp_path, study=tmp_path / "study.toml", out=tmp_path / "out")


def test_the_committed_studies_are_valid(request):
    paths = sorted((request.config.rootpath / "studies").glob("*.toml"))
    assert paths
    for path in paths:
        assert trials.recipes_of(Study.read(path))

"""Every command that writes, stopped half way: the same command then finishes the job."""

import os
import shutil
from contextlib import contextmanager

import pytest
from drawn_classes import SMALL, draw_classes, groups_of

import cuspid
from cuspid.photos.phantom import Phantom

resource = pytest.importorskip("resource")

TINY = {**SMALL, "prototypes": 8, "suppressed": 3}


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    root = tmp_path_factory.mktemp("inputs")
    data = draw_classes(root / "data", ["red", "green"], 8)
    blue = draw_classes(root / "blue", ["blue"], 2)
    for patient in (1, 2):
        (root / f"photos/{patient}").mkdir(parents=True)
        Phantom(patient).photo("front", (480, 360)).save(root / f"photos/{patient}/a.jpg")
    (root / "grades.csv").write_text("patient,11,21\n1,0,1\n2,0,0\n", encoding="utf-8")
    short = {"epochs": 2, "groups": groups_of(data), "settings": TINY}
    run = cuspid.train(data, recipe="dchp", out=root / "run", **short)
    return {
        "demo": cuspid.demo,
        "screen": lambda out: cuspid.screen(root / "photos", out),
        "crop": lambda out: cuspid.crop(root / "photos", root / "grades.csv", out),
        "audit": lambda out: cuspid.audit(data, out),
        "train": lambda out: cuspid.train(data, recipe="dchp", out=out, **short),
        "evaluate": lambda out: cuspid.evaluate(run, data, out=out, groups=groups_of(data)),
        "compare": lambda out: cuspid.compare(data, recipes=["dchp"], out=out, **short),
        "explain": lambda out: cuspid.explain(data / "red/0.png", model=run, out=out),
        "teach": lambda out: cuspid.teach(run, blue, name="blue", out=out),
    }


def results(out):
    """The size of each file that a user would see. Earlier results are set aside, not results."""
    found = {path.relative_to(out): path for path in out.rglob("*") if path.is_file()}
    return {
        name: path.stat().st_size
        for name, path in found.items()
        if not any(part.startswith(".") or part == "earlier" for part in name.parts)
    }


def assert_whole(out, expected):
    made = results(out)
    assert made.keys() == expected.keys()
    assert made == pytest.approx(expected, rel=0.1)


@contextmanager
def files_limited_to(size):
    """The system refuses to write more, whichever library asks: as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize(
    "name", ["demo", "screen", "crop", "audit", "train", "evaluate", "compare", "explain", "teach"]
)
def test_a_kill_ctrl_c_and_a_full_disk(commands, name, tmp_path, monkeypatch):
    command, sync, killed = commands[name], os.fsync, []

    def keep_what_a_kill_would_leave(descriptor):
        if (tmp_path / "whole").exists():
            killed.append(shutil.copytree(tmp_path / "whole", tmp_path / f"killed-{len(killed)}"))
        sync(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", keep_what_a_kill_would_leave)
        command(tmp_path / "whole")
    expected = results(tmp_path / "whole")
    for out in {killed[len(killed) // 2], killed[-1]}:
        command(out)
        assert_whole(out, expected)

    out, syncs = tmp_path / "stopped", iter(range(len(killed) // 2))

    def press_ctrl_c(_):
        if out.exists() and next(syncs, None) is None:
            raise KeyboardInterrupt

    with files_limited_to(max(expected.values()) // 2):
        if name == "screen":
            assert "File too large" in command(out).problems[0].text
        else:  # the command line words these two kinds; any other would be a traceback
            with pytest.raises((OSError, cuspid.CuspidError), match="File too large"):
                command(out)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "fsync", press_ctrl_c)
        command(out)
    command(out)
    assert_whole(out, expected)

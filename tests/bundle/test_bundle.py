import json
import shutil

import pytest

from cuspid import CuspidError
from cuspid.bundle import Bundle, shipped_encoder
from cuspid.bundle.runtime import SHIPPED
from cuspid.screening.models import SCREENING_ROLES, Models


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(SHIPPED / "grader", tmp_path / "mine")


def rewrite(folder, **fields):
    path = folder / "bundle.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | fields), encoding="utf-8")


@pytest.mark.parametrize("role", SCREENING_ROLES)
def test_each_shipped_bundle_is_whole_and_measured(role):
    bundle = Bundle.shipped(role)
    assert bundle.manifest.role == role
    assert bundle.manifest.quality
    assert not bundle.manifest.leaky
    assert bundle.manifest.encoder_sha256 in (None, shipped_encoder().sha256)
    assert bundle.manifest.version in (bundle.folder / "CARD.md").read_text(encoding="utf-8")


def test_the_shipped_bundles_fit_in_45_megabytes():
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*")) <= 45_000_000


def test_a_bundle_replaces_only_its_own_role(copy):
    rewrite(copy, name="mine")
    models = Models.load([copy])
    assert models.grader.folder == copy
    assert models.finder is Bundle.shipped("finder")
    assert models.digest != Models.load().digest
    with pytest.raises(CuspidError, match="both a grader"):
        Models.load([copy, copy])


def test_a_newer_format_is_refused(copy):
    rewrite(copy, format_version=2, role="something new")
    with pytest.raises(CuspidError, match="newer Cuspid"):
        Bundle.open(copy)


@pytest.mark.parametrize("name", ["model.onnx", "bundle.json"])
def test_a_cut_off_file_is_named(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:200])
    with pytest.raises(CuspidError, match=f"{name} is .*damaged"):
        Bundle.open(copy)


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(CuspidError, match="holds no model"):
        Bundle.open(tmp_path)

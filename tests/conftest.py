from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared_data():
    """Real photos, which are not part of the project; tests that need them skip without."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("no real photos in ../shared/data")
    return folder


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUSPID_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield

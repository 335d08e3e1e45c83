from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared_data():
    """Real photos, which are not part of the project; tests that need them skip without."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("no real photos in ../shared/data")
    return folder

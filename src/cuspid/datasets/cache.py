"""Where unpacked zips and the audit's results are kept. All of it can be deleted at any time."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("CUSPID_CACHE") or platformdirs.user_cache_path("cuspid", False))

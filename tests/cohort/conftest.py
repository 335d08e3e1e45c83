from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from made_up_records import photo, tooth
from phantom_patient import MODELS
from PIL import Image

from cuspid.photos import UnreadablePhoto, load_photo
from cuspid.screening.examine import Examined
from cuspid.screening.models import Models
from cuspid.screening.records import PhotoRecord


@pytest.fixture
def add_photo(tmp_path):
    """Saves a blotchy picture, unlike any other, under `photos/`."""

    @cache
    def picture(seed):
        blotches = np.random.default_rng(seed).integers(0, 255, (12, 16, 3), np.uint8)
        return Image.fromarray(blotches).resize((160, 120), Image.Resampling.BICUBIC)

    seeds = iter(range(1000, 2000))

    def add(name, seed=None, **options):
        path = tmp_path / "photos" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        picture(next(seeds) if seed is None else seed).save(path, **options)
        return path

    return add


@pytest.fixture
def models(monkeypatch):
    """Stands in for the networks, and notes what they were asked to examine."""
    stand_in = SimpleNamespace(**vars(MODELS), digest="first", examined=[])

    def load_and_examine(source, models, occlusal, name):
        stand_in.examined.append((source.parent.name, occlusal))
        if name == "fault.jpg":
            raise MemoryError("out of memory")
        try:
            decoded = load_photo(source)
        except UnreadablePhoto as error:
            return Examined(PhotoRecord(path=name, status="unreadable", reason=error.reason))
        record = photo("front", tooth(11, 0.99, box=(40, 30, 80, 90)))
        return Examined(
            record.model_copy(update={"path": name, "width": 160, "height": 120}), decoded
        )

    monkeypatch.setattr(Models, "load", lambda runs: stand_in)
    monkeypatch.setattr("cuspid.api.cohort.job.load_and_examine", load_and_examine)
    return stand_in

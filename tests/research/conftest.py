"""Drawn data, a ResNet small enough to train in a second, and runs that the tests share."""

import pytest
from drawn_classes import SMALL, draw_classes, groups_of

import cuspid


@pytest.fixture(scope="session")
def colours(tmp_path_factory):
    return draw_classes(tmp_path_factory.mktemp("colours"), ["red", "green", "blue"])


@pytest.fixture(scope="session")
def dchp_run(colours, tmp_path_factory):
    """Knows red and green, and has never seen blue."""
    return cuspid.train(
        colours,
        recipe="dchp",
        out=tmp_path_factory.mktemp("dchp"),
        epochs=12,
        groups=groups_of(colours),
        class_map=["blue="],
        settings={**SMALL, "prototypes": 24, "suppressed": 3},
    )

"""Dental screening from phone photographs. Each command is a function of the same name."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cuspid.errors import CuspidError

if TYPE_CHECKING:
    from cuspid.api.crop import crop
    from cuspid.api.demo import demo
    from cuspid.api.predict import predict
    from cuspid.api.screen import screen
    from cuspid.api.train import train

__version__ = "0.1.0"
__all__ = [
    "CuspidError",
    "crop",
    "demo",
    "predict",
    "screen",
    "train",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that one command never pays for the libraries of another.
    if name in __all__:
        return getattr(import_module(f"cuspid.api.{name}"), name)
    raise AttributeError(f"module 'cuspid' has no attribute {name!r}")

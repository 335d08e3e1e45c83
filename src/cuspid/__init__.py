"""Dental screening from phone photographs. Each command is a function of the same name."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cuspid.errors import CuspidError

if TYPE_CHECKING:
    from cuspid.api.audit import audit
    from cuspid.api.compare import compare
    from cuspid.api.crop import crop
    from cuspid.api.demo import demo
    from cuspid.api.evaluate import evaluate
    from cuspid.api.explain import explain
    from cuspid.api.predict import predict
    from cuspid.api.screen import screen
    from cuspid.api.teach import teach
    from cuspid.api.train import train
    from cuspid.web.serve import serve

__version__ = "0.3.0"
__all__ = [
    "CuspidError",
    "audit",
    "compare",
    "crop",
    "demo",
    "evaluate",
    "explain",
    "predict",
    "screen",
    "serve",
    "teach",
    "train",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that one command never pays for the libraries of another.
    if name in __all__:
        package = "web" if name == "serve" else "api"  # the web app stands on the api
        return getattr(import_module(f"cuspid.{package}.{name}"), name)
    raise AttributeError(f"module 'cuspid' has no attribute {name!r}")

"""A saved model, and running it."""

from cuspid.bundle.manifest import Figure, Manifest, Preprocessing, Role
from cuspid.bundle.runtime import Bundle, Graph, shipped_encoder

__all__ = ["Bundle", "Figure", "Graph", "Manifest", "Preprocessing", "Role", "shipped_encoder"]

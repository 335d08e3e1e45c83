"""Opening a bundle and running its graphs."""

import hashlib
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from cuspid.bundle.manifest import FORMAT_VERSION, Manifest, Role
from cuspid.errors import CuspidError
from cuspid.files import read_versioned
from cuspid.photos import Pixels, resize

MANIFEST_FILE = "bundle.json"
GRAPH_FILE = "model.onnx"
ENCODER_FILE = "encoder.onnx"
ENCODER_SIZE = (224, 168)
ENCODER_PATCH = 14
ENCODER_GRID = (ENCODER_SIZE[1] // ENCODER_PATCH, ENCODER_SIZE[0] // ENCODER_PATCH)
"""Rows and columns of patches."""
ENCODER_WIDTH = 384
SHIPPED = Path(__file__).parent / "shipped"

Arrays = dict[str, NDArray[Any]]

onnxruntime.disable_telemetry_events()


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Graph:
    """An ONNX file, loaded on first use. Each call uses one core: run photos side by side."""

    def __init__(
        self, path: Path, sha256: str | None = None, lender: "Graph | None" = None
    ) -> None:
        """`lender` is an encoder in whose file some of this graph's weights lie."""
        self.path = path
        self.lender = lender
        self._expected_sha256 = sha256
        self._loading = threading.Lock()
        self._session: onnxruntime.InferenceSession | None = None

    @cached_property
    def sha256(self) -> str:
        return file_sha256(self.path)

    def check(self) -> None:
        if not self.path.is_file() or self._expected_sha256 not in (None, self.sha256):
            raise CuspidError(f"{self.path} is missing or damaged. Copy or export it again.")

    def session(self) -> onnxruntime.InferenceSession:
        with self._loading:
            if self._session is None:
                self.check()
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = 1
                options.log_severity_level = 3
                if self.lender:
                    self.lender.check()
                    lent = self.lender.path.read_bytes()
                    options.add_external_initializers_from_files_in_memory(
                        [ENCODER_FILE], [lent], [len(lent)]
                    )
                self._session = onnxruntime.InferenceSession(
                    self.path.read_bytes(), options, providers=["CPUExecutionProvider"]
                )
            return self._session

    @property
    def input_names(self) -> list[str]:
        return [wanted.name for wanted in self.session().get_inputs()]

    def run(self, **inputs: NDArray[Any]) -> Arrays:
        session = self.session()
        names = [output.name for output in session.get_outputs()]
        taken = {name: inputs[name] for name in self.input_names}
        return dict(zip(names, session.run(names, taken), strict=True))


@cache
def shipped_encoder() -> Graph:
    """Frozen DINOv2-small: `pixels`, of `ENCODER_SIZE`, to `tokens`, a `summary` and `middle`.

    The first token describes the whole photo; one for each patch follows, row by row.
    """
    return Graph(SHIPPED / ENCODER_FILE)


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest
    graph: Graph
    encoder: Graph | None = None
    """Of a head, which takes the encoder's outputs in place of pixels."""

    @classmethod
    def open(cls, path: Path | str) -> Self:
        """Open a bundle's folder, or the run that holds it."""
        path = Path(path)
        folder = path / "bundle" if (path / "bundle").is_dir() else path
        bundle = cls.draft(folder, _read_manifest(folder))
        bundle.graph.check()
        return bundle

    @classmethod
    def draft(cls, folder: Path, manifest: Manifest) -> Self:
        """A bundle whose files may not all be written yet."""
        encoder = _encoder(folder, manifest.encoder_sha256)
        lender = encoder if manifest.role in ("grader", "conditions") else None
        graph = Graph(folder / GRAPH_FILE, manifest.sha256, lender)
        return cls(folder, manifest, graph, None if manifest.role == "grader" else encoder)

    @staticmethod
    @cache
    def shipped(role: Role) -> "Bundle":
        return Bundle.open(SHIPPED / role)

    def run(self, **inputs: NDArray[Any]) -> Arrays:
        return self.graph.run(**inputs)

    def inputs(self, pictures: Sequence[Pixels]) -> Arrays:
        """Photos or crops of any size as the graph's `pixels`, or for a head as encoded."""
        size = self.manifest.preprocessing.size
        if self.encoder is None:
            return {"pixels": np.stack([resize(picture, size) for picture in pictures])}
        return joined([encode(self.encoder, picture, size) for picture in pictures])

    def look(self, pictures: Sequence[Pixels]) -> Arrays:
        """Run the model on photos or crops."""
        return self.run(**self.inputs(pictures))


def encode(encoder: Graph, picture: Pixels, size: tuple[int, int]) -> Arrays:
    """One picture as a batch of one. Never more: each call sets its own INT8 scales."""
    return encoder.run(pixels=resize(picture, size)[None])


def joined(batches: Sequence[Arrays]) -> Arrays:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def _encoder(folder: Path, sha256: str | None) -> Graph | None:
    """The shipped one if it is the same, so that it runs once a photo."""
    if sha256 is None:
        return None
    if sha256 == shipped_encoder().sha256:
        return shipped_encoder()
    return Graph(folder / ENCODER_FILE, sha256)


def _read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    if not path.is_file():
        raise CuspidError(
            f"{folder} holds no model. Give the folder of a finished `cuspid train` run, "
            f"or a folder with a {MANIFEST_FILE}."
        )
    damaged = CuspidError(f"{path} is damaged. Copy or export the model again.")
    return read_versioned(path, FORMAT_VERSION, Manifest.model_validate, damaged)

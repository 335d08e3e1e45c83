"""`bundle.json`: all that is needed to run a model and to judge it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, JsonValue

FORMAT_VERSION = 1

Role = Literal["finder", "grader", "conditions", "layout", "classifier"]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True)


class Preprocessing(_Section):
    size: tuple[int, int]
    """Width and height that the photo, or a tooth's crop, is stretched to."""
    margin: float = 0.0
    """For crops: the share of the tooth's box that is added on each side."""

    @property
    def detail(self) -> int:
        """The longer side at which a whole photo is decoded for this model."""
        return 2 * max(self.size)


class Figure(_Section):
    """A measured value, with its 95% interval."""

    value: float
    low: float | None = None
    high: float | None = None


class Manifest(_Section):
    format_version: int = FORMAT_VERSION
    name: str
    role: Role
    labels: tuple[str, ...]
    preprocessing: Preprocessing
    thresholds: dict[str, float] = {}
    sha256: str = ""
    """Of `model.onnx`."""
    encoder_sha256: str | None = None
    """Of `encoder.onnx`, when the model takes the encoder's tokens, or borrows its weights."""
    intended_use: str = "Screening and research. Not a diagnosis, and not a medical device."
    recipe: dict[str, JsonValue] = {}
    data: dict[str, JsonValue] = {}
    """What it was trained on: names and counts, never paths or patients."""
    quality: dict[str, Figure] = {}
    """Measured on the test part."""
    leaky: bool = False
    """The split ignored copies and patients, so `quality` overstates the model."""

    @property
    def version(self) -> str:
        return f"{self.name}@{self.sha256[:8]}"

"""The settings that every recipe has. Each kind of model adds its own in a subclass."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError

from cuspid.datasets import Dataset
from cuspid.errors import CuspidError, unknown_name


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: str
    backbone: str = "mobilenetv3_large_100.ra_in1k"
    """A timm name."""
    pretrained: bool = True
    weights: Path | None = None
    """A local safetensors file of the backbone's weights, in place of a download."""
    start_from: str | None = None
    """A run, a bundle or `shipped`: go on from its weights."""

    epochs: PositiveInt
    batch_size: int = Field(ge=2)
    optimiser: Literal["adamw", "adam", "sgd"] = "adamw"
    learning_rate: PositiveFloat = 1e-3
    weight_decay: float = Field(0.01, ge=0)
    schedule: Literal["one-cycle", "constant", "plateau"] = "one-cycle"
    peak_at: float = Field(0.1, gt=0, lt=1)
    """The share of a one-cycle schedule that is spent rising."""
    clip_norm: PositiveFloat | None = None
    cpu_bfloat16: bool = False
    """Mixed precision on a CPU that has the instructions. It slows depthwise convolutions."""
    keep: Literal["best", "last"] = "best"
    """Which epoch's weights are exported; the best is judged on the valid part."""
    patience: PositiveInt | None = None
    """Stop after this many epochs without a better validation score."""

    split: Literal["grouped", "random"] = "grouped"
    fractions: tuple[float, float, float] = (0.7, 0.15, 0.15)
    seed: int = Field(0, ge=0)

    def interpret(self, dataset: Dataset) -> Dataset:
        """The data as this kind of model needs it, before it is split; or a refusal."""
        return dataset

    def for_fine_tuning(self) -> Self:
        """Short and gentle: at a recipe's own rate, a few photos undo what a model has learned."""
        return self.changed({"epochs": 6, "learning_rate": 1e-4, "keep": "best"})

    def changed(self, settings: Mapping[str, Any]) -> Self:
        """A checked copy with other values."""
        for key in settings:
            if key not in type(self).model_fields:
                raise unknown_name(f"setting of {self.name}", key, type(self).model_fields)
        try:
            return self.model_validate({**self.model_dump(), **settings})
        except ValidationError as error:
            fault = error.errors()[0]
            name = fault["loc"][0] if fault["loc"] else self.name
            raise CuspidError(f"{name} cannot be {fault['input']!r}: {fault['msg']}.") from None

"""The folder of a training run. Reading one needs no PyTorch."""

import csv
import hashlib
import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, JsonValue, TypeAdapter

from cuspid.bundle import Bundle, Figure
from cuspid.bundle.runtime import MANIFEST_FILE, file_sha256
from cuspid.datasets import Dataset, Part
from cuspid.errors import CuspidError
from cuspid.files import read_versioned, write_atomically
from cuspid.photos import is_unused
from cuspid.training.recipe import Recipe

FORMAT_VERSION = 1


class SplitEntry(BaseModel):
    path: str
    sha256: str
    labels: tuple[str, ...]
    patient: str | None
    group: int | None
    original: bool = True
    split: Part | None


class Config(BaseModel):
    format_version: int = FORMAT_VERSION
    recipe: dict[str, JsonValue]
    data_digest: str
    """Of the photos, labels and split: a run resumes only on the same."""
    notes: tuple[str, ...]


class Metrics(BaseModel):
    leaky: bool
    parity_gap: float
    test: dict[str, Figure]


@dataclass(frozen=True)
class Run:
    folder: Path

    @classmethod
    def of(cls, bundle: Bundle) -> "Run":
        """The run that holds a bundle. For a bundle on its own, one with an empty split."""
        return cls(bundle.folder.parent if bundle.folder.name == "bundle" else bundle.folder)

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint.safetensors"

    @property
    def finished(self) -> bool:
        return (self.folder / "bundle" / MANIFEST_FILE).is_file()

    @property
    def bundle(self) -> Bundle:
        return Bundle.open(self.folder)

    @property
    def config(self) -> Config:
        path = self.folder / "config.json"
        damaged = CuspidError(f"{path} is damaged, or is no run's. Use another folder.")
        return read_versioned(path, FORMAT_VERSION, Config.model_validate, damaged)

    @property
    def split(self) -> list[SplitEntry]:
        """Each file and its part. Empty for a bundle without its run."""
        path = self.folder / "split.json"
        return (
            TypeAdapter(list[SplitEntry]).validate_json(path.read_bytes()) if path.exists() else []
        )

    @property
    def metrics(self) -> Metrics:
        return Metrics.model_validate_json((self.folder / "metrics.json").read_bytes())

    def check_place(self) -> None:
        if (self.folder / "config.json").exists():
            _ = self.config  # refuses another program's
        elif not is_unused(self.folder):
            raise CuspidError(f"{self.folder} holds other files. Give a new or empty --out.")

    def begin(self, recipe: Recipe, dataset: Dataset) -> None:
        """Take the folder for a new run, or make sure that it holds this same one."""
        entries = [
            SplitEntry(
                path=str(sample.path.absolute()),
                sha256=file_sha256(sample.path),
                labels=sample.labels,
                patient=sample.patient,
                group=sample.group,
                original=sample.original,
                split=sample.split,
            )
            for sample in dataset.samples
        ]
        content = [
            (entry.sha256, sample.labels, sample.shapes, sample.split)
            for entry, sample in zip(entries, dataset.samples, strict=True)
        ]
        config = Config(
            recipe=recipe.model_dump(mode="json"),
            data_digest=hashlib.sha256(ascii(content).encode()).hexdigest(),
            notes=dataset.notes,
        )
        # A run that failed before its first epoch ended has nothing to lose.
        if self.finished or self.checkpoint.exists():
            self._check_same(config)
        else:
            self._write("config.json", config.model_dump(mode="json"))
        self.write_split(entries)

    def write_split(self, entries: Sequence[SplitEntry]) -> None:
        self._write("split.json", [entry.model_dump() for entry in entries])

    def record(self, history: Sequence[dict[str, float]], metrics: Metrics) -> None:
        table = io.StringIO()
        writer = csv.DictWriter(table, history[0])
        writer.writeheader()
        writer.writerows(history)
        write_atomically(self.folder / "history.csv", table.getvalue())
        self._write("metrics.json", metrics.model_dump())

    def _check_same(self, config: Config) -> None:
        earlier = self.config
        changed = [key for key, value in earlier.recipe.items() if config.recipe.get(key) != value]
        if changed or earlier.data_digest != config.data_digest:
            raise CuspidError(
                f"{self.folder} holds a run with other {', '.join(changed) or 'data'}. "
                "Give a new --out, or the same data and settings to resume it."
            )

    def _write(self, name: str, content: object) -> None:
        write_atomically(self.folder / name, json.dumps(content, indent=1))

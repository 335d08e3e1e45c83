"""`cuspid.train`: audit, split, train, evaluate, export."""

import os
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from cuspid.api.outputs import check_writable
from cuspid.api.predict import Paths, as_paths
from cuspid.datasets import Dataset, read_dataset
from cuspid.datasets.classes import ClassMap, map_classes
from cuspid.datasets.reference_groups import groups_from_table
from cuspid.datasets.splits import Method, split_dataset
from cuspid.errors import CuspidError
from cuspid.training.run import Run


def train(
    data: Paths,
    *,
    recipe: str,
    out: Path | str,
    epochs: int | None = None,
    seed: int | None = None,
    split: Method | None = None,
    start_from: Path | str | None = None,
    groups: Path | str | None = None,
    class_map: ClassMap | None = None,
    settings: Mapping[str, object] | None = None,
) -> Run:
    """Train a recipe on one or several data sets, into the folder `out`.

    `settings` changes any value of the recipe. Called again, it resumes an unfinished run.
    """
    require_training()
    from cuspid.training.pipeline import train_run
    from cuspid.training.registry import find_recipe

    start = None if start_from is None else str(start_from)
    named = {"epochs": epochs, "seed": seed, "split": split, "start_from": start}
    given = {key: value for key, value in named.items() if value is not None}
    changes = {**(settings or {}), **given}
    chosen = find_recipe(recipe)
    if changes.get("start_from"):
        chosen = chosen.for_fine_tuning()
    chosen = chosen.changed(changes)
    check_writable(Path(out))
    Run(Path(out)).check_place()

    dataset = chosen.interpret(read_datasets(data, class_map))
    dataset = with_groups(dataset, groups)
    dataset = split_dataset(dataset, chosen.fractions, chosen.seed, chosen.split)
    return train_run(chosen, dataset, Path(out))


def require_training() -> None:
    if not all(map(find_spec, ("torch", "timm", "onnx", "accelerate"))):
        raise CuspidError(
            'Training needs PyTorch. In the folder of Cuspid\'s source, run: pip install ".[train]"'
        )


def read_datasets(data: Paths, class_map: ClassMap | None = None) -> Dataset:
    """Several data sets as one, their classes matched by name."""
    paths = as_paths(data)
    if len(paths) == 1:
        return read_dataset(paths[0], class_map)
    parts = [read_dataset(path.absolute()) for path in paths]
    joined = Dataset(
        root=Path(os.path.commonpath([part.root for part in parts])),
        classes=tuple(dict.fromkeys(name for part in parts for name in part.classes)),
        samples=tuple({s.path: s for part in parts for s in part.samples}.values()),
        notes=tuple(note for part in parts for note in part.notes),
    )
    return map_classes(joined, class_map)


def with_groups(dataset: Dataset, table: Path | str | None = None) -> Dataset:
    if table is not None:
        return groups_from_table(dataset, Path(table))
    from cuspid.datasets.audit import group_copies

    return group_copies(dataset)

"""`cuspid.compare`: several recipes, seeds or folds on one split, as one table."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cuspid.api.outputs import new_folder, write_files
from cuspid.api.predict import Paths
from cuspid.api.train import read_datasets, require_training, with_groups
from cuspid.datasets.classes import ClassMap
from cuspid.errors import CuspidError
from cuspid.evaluation.bootstrap import RESAMPLES
from cuspid.evaluation.comparison import Result, compare_arms
from cuspid.reports.research.comparison import Row, comparison_files
from cuspid.reports.research.names import HEADLINES
from cuspid.training.study import Study

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Comparison:
    results: dict[str, Result]
    """By the name of each arm."""
    table: str
    """In Markdown."""
    folder: Path


def compare(
    data: Paths,
    *,
    out: Path | str,
    recipes: Sequence[str] = (),
    study: Path | str | None = None,
    seeds: int | None = None,
    folds: int | None = None,
    epochs: int | None = None,
    settings: Mapping[str, object] | None = None,
    groups: Path | str | None = None,
    class_map: ClassMap | None = None,
) -> Comparison:
    """Train `recipes`, or the arms of a `study` file, and test each against the first.

    Called again with the same `out`, it goes on from where it stopped.
    """
    if bool(recipes) == (study is not None):
        raise CuspidError("Give either --recipe, once for each recipe, or --study FILE.")
    plan: dict[str, Any] = (
        Study.read(Path(study)).model_dump()
        if study
        else {"arms": [{"recipe": r} for r in recipes]}
    )
    plan |= {key: value for key, value in (("seeds", seeds), ("folds", folds)) if value is not None}
    forced = {**(settings or {}), **({} if epochs is None else {"epochs": epochs})}
    plan["arms"] = [arm | {"settings": arm.get("settings", {}) | forced} for arm in plan["arms"]]
    return _run(Study.checked(plan), data, Path(out), groups, class_map)


def _run(
    study: Study, data: Paths, out: Path, groups: Path | str | None, class_map: ClassMap | None
) -> Comparison:
    require_training()
    from cuspid.training.registry import create_task
    from cuspid.training.trials import recipes_of, run_study

    recipes = recipes_of(study)
    if not (out / "runs").is_dir():
        new_folder(out, "comparison")
    given = read_datasets(data, class_map)
    dataset = recipes[0].interpret(given)
    if any(recipe.interpret(given) != dataset for recipe in recipes[1:]):
        raise CuspidError("These recipes read the labels differently. Compare models of one kind.")
    trials = run_study(study, with_groups(dataset, groups), out)

    columns = study.figures or HEADLINES[create_task(recipes[0], dataset).role]
    results = compare_arms(trials, columns[0])
    if absent := [name for name in columns if not any(name in r.figures for r in results)]:
        log.warning(
            "No model has the figure %s. table.csv lists those there are.", ", ".join(absent)
        )
    rows = []
    for arm, recipe, result in zip(study.arms, recipes, results, strict=True):
        count = getattr(recipe, "train_examples", None)
        point = (arm.curve or arm.recipe, count) if count else None
        rows.append(Row(arm.title, result, arm.paper, recipe.split == "random", point))
    files = comparison_files(study.title, rows, columns, _method(study, rows))
    write_files(out, files)
    return Comparison({row.name: row.result for row in rows}, files["table.md"], out)


def _method(study: Study, rows: Sequence[Row]) -> str:
    units = sorted({row.result.units for row in rows})
    tested = f"{units[0]} to {units[-1]}" if len(units) > 1 else units[0]
    runs = f"{study.seeds} seed{'s' * (study.seeds > 1)}"
    runs += f" and {study.folds} folds" if study.folds else ""
    sentences = [
        f"Tested on {tested} patients or distinct photos, with {runs}.",
        f"Intervals are 95%, from {RESAMPLES:,} resamples of those"
        + (" and of the seeds." if study.seeds > 1 else ", and leave out the luck of the seed."),
    ]
    if any(row.result.difference for row in rows):
        sentences.append("Differences are from the first row, on the same resamples.")
    if any(row.leaky for row in rows):
        sentences.append("A leaky row was split by file, with copies of a photo on both sides.")
    return " ".join(sentences)

"""From a split data set to a finished run: train, calibrate, export, check and measure."""

import logging
import shutil
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from pydantic import JsonValue
from torch import nn

from cuspid.bundle import Bundle, Manifest, shipped_encoder
from cuspid.bundle.runtime import ENCODER_FILE, MANIFEST_FILE
from cuspid.datasets import Dataset
from cuspid.datasets.groups import independent_units, photo_numbers
from cuspid.errors import CuspidError
from cuspid.evaluation.bootstrap import FEW_UNITS
from cuspid.files import claimed, write_atomically
from cuspid.training import export
from cuspid.training.borrowing import borrowing
from cuspid.training.card import model_card
from cuspid.training.loop import create_accelerator, fit
from cuspid.training.recipe import Recipe
from cuspid.training.registry import create_task
from cuspid.training.run import Metrics, Run
from cuspid.training.task import Task

log = logging.getLogger(__name__)

_PARITY_PHOTOS = 8


def train_run(recipe: Recipe, dataset: Dataset, out: Path) -> Run:
    """Train on a data set that is split already. Resumes, and leaves a finished run as it is."""
    if not dataset.part("valid"):
        raise CuspidError("Training needs photos to validate on. Add photos, or raise their share.")
    run, task = Run(out), create_task(recipe, dataset)
    start, accelerator = task.start, create_accelerator()
    with ExitStack() as claim:
        with accelerator.main_process_first():
            if accelerator.is_main_process:
                run.check_place()
                claim.enter_context(claimed(out))
                run.begin(recipe, dataset)
        if run.finished:
            log.info("%s is finished already.", out)
        else:
            _train(task, start, run, accelerator)
    return run


def _train(task: Task[Any], start: Bundle | None, run: Run, accelerator: Accelerator) -> None:
    torch.manual_seed(task.recipe.seed)
    network = task.network()
    if start:
        export.load_weights(network, start.graph.path)
    history = fit(task, network, accelerator, run.checkpoint)
    if accelerator.is_main_process:
        draft = run.folder / ".bundle"
        run.record(history, write_bundle(task, network, draft))
        draft.rename(run.folder / "bundle")
        run.checkpoint.unlink()


def write_bundle(task: Task[Any], network: nn.Module, folder: Path) -> Metrics:
    recipe, dataset = task.recipe, task.dataset
    thresholds = task.calibrate(network.eval())
    export.round_to_half(network)
    manifest = Manifest(
        name=recipe.name,
        role=task.role,
        labels=task.labels,
        preprocessing=task.preprocessing,
        thresholds=thresholds,
        encoder_sha256=shipped_encoder().sha256 if task.uses_encoder else None,
        recipe=recipe.model_dump(mode="json", exclude={"weights", "start_from"}),
        data=_describe(dataset),
        leaky=recipe.split == "random",
    )
    network.cpu()
    folder.mkdir(exist_ok=True)
    if task.uses_encoder:
        shutil.copyfile(shipped_encoder().path, folder / ENCODER_FILE)

    photos = (dataset.part("valid") + dataset.part("train"))[:_PARITY_PHOTOS]
    inputs = task.inputs(Bundle.draft(folder, manifest), photos)
    # Traced on one example and checked on several, so that a fixed batch size would show.
    traced = export.to_onnx(network, {n: a[:1] for n, a in inputs.items()}, task.dynamic_axes)
    bundle = export.save_graph(export.stored_in_half(traced), folder, manifest)
    gap = export.check_parity(network, bundle, inputs)
    if bundle.graph.lender:
        bundle = export.save_graph(borrowing(traced), folder, manifest)

    quality = task.measure(bundle) if dataset.part("test") else {}
    if 0 < (units := len(set(independent_units(dataset.part("test"))))) < FEW_UNITS:
        log.warning("With only %d patients or photos to test on, trust no interval.", units)
    manifest = bundle.manifest.model_copy(update={"quality": quality})
    write_atomically(folder / "CARD.md", model_card(manifest))
    write_atomically(folder / MANIFEST_FILE, manifest.model_dump_json(indent=1) + "\n")
    return Metrics(leaky=manifest.leaky, parity_gap=gap, test=quality)


def _describe(dataset: Dataset) -> dict[str, JsonValue]:
    photos = zip(photo_numbers(dataset.samples), dataset.samples, strict=True)
    parts = Counter(part for _, part in {(photo, sample.split) for photo, sample in photos})
    return {
        "files": len(dataset.samples),
        "photos": {part: parts[part] for part in ("train", "valid", "test")},
    }

"""The one training loop: any device, any number of processes, resumable after any epoch."""

import logging
import math
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from numpy.typing import NDArray
from torch import nn, optim
from torch.optim import lr_scheduler

from cuspid.bundle.runtime import Arrays
from cuspid.errors import CuspidError
from cuspid.progress import track
from cuspid.training.checkpoint import State
from cuspid.training.recipe import Recipe
from cuspid.training.task import Task, has_bfloat16

log = logging.getLogger(__name__)


def create_accelerator() -> Accelerator:
    """CUDA or Apple's GPU in mixed precision if there is one; under torchrun, every process."""
    if torch.cuda.is_available():
        return Accelerator(mixed_precision="bf16" if torch.cuda.is_bf16_supported() else "fp16")
    if torch.backends.mps.is_available():
        return Accelerator(mixed_precision="fp16")
    return Accelerator(cpu=True)


def fit(
    task: Task[Any], network: nn.Module, accelerator: Accelerator, checkpoint: Path
) -> list[dict[str, float]]:
    """Train `network` in place, leave it with the weights to keep, and give the history.

    Every random choice follows from the seed, the epoch and the step, so a resumed run ends as an
    unbroken one does.
    """
    recipe: Recipe = task.recipe
    network.to(accelerator.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    task.prepare(network)
    steps = len(_batches(task, network, 0))
    optimiser = _optimiser(recipe, network)
    state = State(network, optimiser, _scheduler(recipe, optimiser, steps), task.remember())
    if checkpoint.exists():
        state.restore(checkpoint)
        log.info("Resuming after epoch %d.", len(state.history))
    wrapped, stepper = accelerator.prepare(network, optimiser)

    while not _finished(recipe, state.history):
        epoch, started = len(state.history) + 1, time.perf_counter()
        torch.manual_seed(hash((recipe.seed, epoch, accelerator.process_index)) % 2**63)
        wrapped.train()
        total = torch.zeros((), device=accelerator.device)
        batches = _loaded(task, _batches(task, network, epoch), epoch, accelerator)
        for batch in track(batches, f"Epoch {epoch}/{recipe.epochs}", steps):
            tensors = {
                name: torch.from_numpy(a).to(accelerator.device) for name, a in batch.items()
            }
            with _precision(recipe, accelerator):
                loss = task.loss(wrapped, tensors)
            accelerator.backward(loss)
            if recipe.clip_norm:
                accelerator.clip_grad_norm_(network.parameters(), recipe.clip_norm)
            stepper.step()
            stepper.zero_grad()
            if recipe.schedule == "one-cycle":
                state.scheduler.step()
            total += loss.detach()

        mean_loss = float(accelerator.reduce(total, "mean")) / steps
        if not math.isfinite(mean_loss):
            raise CuspidError("Training diverged. Try a lower --set learning_rate, in a new --out.")
        for tensor in (*state.memory.values(), *network.buffers()):
            if accelerator.num_processes > 1 and tensor.is_floating_point():
                tensor.copy_(accelerator.reduce(tensor.to(accelerator.device), "mean"))
        with _precision(recipe, accelerator):
            figures = {"loss": mean_loss, **task.validate(network.eval())}
        _end_epoch(recipe, state, figures, time.perf_counter() - started)
        if accelerator.is_main_process:
            state.save(checkpoint)
            shown = ", ".join(f"{name} {value:.3f}" for name, value in figures.items())
            log.info("Epoch %d/%d: %s", epoch, recipe.epochs, shown)

    accelerator.unwrap_model(network, keep_fp32_wrapper=False)
    network.load_state_dict(state.kept, strict=False)
    return state.history


def _precision(recipe: Recipe, accelerator: Accelerator) -> torch.autocast:
    """On a GPU, the accelerator sees to this itself."""
    able = accelerator.device.type == "cpu" and has_bfloat16()
    return torch.autocast("cpu", enabled=recipe.cpu_bfloat16 and able)


def _end_epoch(recipe: Recipe, state: State, figures: dict[str, float], seconds: float) -> None:
    state.history.append({"epoch": len(state.history) + 1, **figures, "seconds": seconds})
    if isinstance(state.scheduler, lr_scheduler.ReduceLROnPlateau):
        state.scheduler.step(figures["score"])
    if recipe.keep == "last" or _epochs_since_best(state.history) == 0:
        state.kept = {name: tensor.cpu().clone() for name, tensor in state.changing().items()}


def _epochs_since_best(history: list[dict[str, float]]) -> int:
    scores = np.nan_to_num([row["score"] for row in reversed(history)], nan=-np.inf)
    return int(scores.argmax())


def _finished(recipe: Recipe, history: list[dict[str, float]]) -> bool:
    if history and recipe.patience and _epochs_since_best(history) >= recipe.patience:
        return True
    return len(history) >= recipe.epochs


def _batches(task: Task[Any], network: nn.Module, epoch: int) -> list[NDArray[np.int64]]:
    """Full batches only: the last is filled from the first, so batch statistics stay sound."""
    plan = task.plan(network, np.random.default_rng([task.recipe.seed, epoch]))
    size = max(2, min(task.recipe.batch_size, len(plan)))
    return list(np.resize(plan, (math.ceil(len(plan) / size), size)))


def _loaded(
    task: Task[Any], batches: list[NDArray[np.int64]], epoch: int, accelerator: Accelerator
) -> Iterator[Arrays]:
    """This process's share of each batch, made one step ahead on a second thread."""

    def load(step: int) -> Arrays:
        rank, processes = accelerator.process_index, accelerator.num_processes
        share = max(2, math.ceil(len(batches[step]) / processes))
        examples = np.resize(batches[step], (processes, share))[rank]
        return task.batch(examples, np.random.default_rng([task.recipe.seed, epoch, step, rank]))

    with ThreadPoolExecutor(1) as pool:
        upcoming = pool.submit(load, 0)
        for step in range(1, len(batches) + 1):
            ready = upcoming.result()
            if step < len(batches):
                upcoming = pool.submit(load, step)
            yield ready


def _optimiser(recipe: Recipe, network: nn.Module) -> optim.Optimizer:
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    rate, decay = recipe.learning_rate, recipe.weight_decay
    if recipe.optimiser == "sgd":
        return optim.SGD(trained, rate, weight_decay=decay)
    kind = optim.AdamW if recipe.optimiser == "adamw" else optim.Adam
    return kind(trained, rate, weight_decay=decay, fused=True)


def _scheduler(recipe: Recipe, optimiser: optim.Optimizer, steps: int) -> lr_scheduler.LRScheduler:
    if recipe.schedule == "one-cycle":
        # The rise must take more than one step, however short the run.
        total = max(recipe.epochs * steps, math.ceil(2 / recipe.peak_at))
        return lr_scheduler.OneCycleLR(
            optimiser, recipe.learning_rate, total, pct_start=recipe.peak_at
        )
    if recipe.schedule == "plateau":
        return lr_scheduler.ReduceLROnPlateau(optimiser, "max", factor=0.5, patience=2)
    return lr_scheduler.ConstantLR(optimiser, factor=1)

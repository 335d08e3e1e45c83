"""Cuspid's training against a plain PyTorch loop of the same recipe, in one run.

    python benchmarks/training.py CLASS_FOLDERS

Each side is timed from the photo files, with nothing cached, to the end of its last epoch. The
audit, the export and the test are Cuspid's alone, and are left out.
"""

import argparse
import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import plain_training
import torch

from cuspid.datasets import read_dataset
from cuspid.datasets.splits import split_dataset
from cuspid.evaluation.examples import thinned
from cuspid.training.loop import create_accelerator, fit
from cuspid.training.papers.task import ClassifierTask
from cuspid.training.registry import find_recipe


def sample(dataset, train, valid):
    split = split_dataset(dataset, (0.75, 0.25, 0))
    parts = thinned(split.part("train"), False, train, 0) + thinned(
        split.part("valid"), False, valid, 0
    )
    return replace(split, samples=tuple(parts))


def time_plain(loop, dataset, epochs, clock):
    """The seconds since the start, the validation loss and the accuracy, after each epoch."""
    train, valid = (
        [(one.path, dataset.classes.index(one.labels[0])) for one in dataset.part(part)]
        for part in ("train", "valid")
    )
    torch.manual_seed(0)
    start = clock()
    return [
        (clock() - start, *scores) for scores in loop(train, valid, len(dataset.classes), epochs)
    ]


def time_cuspid(name, dataset, clock, **settings):
    """As `time_plain`; and when each epoch began, since a checkpoint is saved between them."""
    marks, beginnings = [], []

    class Timed(ClassifierTask):
        def plan(self, network, random):
            beginnings[len(marks) :] = [clock() - start]
            return super().plan(network, random)

        def validate(self, network):
            figures = super().validate(network)
            marks.append((clock() - start, figures["valid_loss"], figures["valid_accuracy"]))
            return figures

    with tempfile.TemporaryDirectory() as folder:
        os.environ["CUSPID_CACHE"] = folder
        torch.manual_seed(0)
        start = clock()
        task = Timed(find_recipe(name).changed(settings), dataset)
        fit(task, task.network(), create_accelerator(), Path(folder) / "checkpoint.safetensors")
    return marks, beginnings


def versus(slow, quick):
    return f"plain {slow:.1f} s, Cuspid {quick:.1f} s, {slow / quick:.2f}x"


def dchp(dataset, clock):
    data = sample(dataset, 256, 80)  # in the proportion of the paper's split
    first, second = time_plain(plain_training.dchp, data, 2, clock)
    print("dchp, 256 + 80 photos: the second epoch, with a fiftieth of Cuspid's preparation")
    for name, views in (("as published", 0), ("--set views=5", 5)):
        marks, beginnings = time_cuspid("dchp", data, clock, epochs=2, views=views)
        epoch = marks[1][0] - beginnings[1] + beginnings[0] / 50
        print(f"  {name}: {versus(second[0] - first[0], epoch)}")


def bdd(dataset, clock, photos, epochs):
    data = sample(dataset, photos, photos // 2)
    plain = time_plain(plain_training.bdd, data, epochs, clock)
    ours, _ = time_cuspid("densenet201-bdd", data, clock, epochs=epochs)
    print(f"densenet201-bdd, {photos} + {photos // 2} photos, at most {epochs} epochs:")
    for name, marks in (("plain", plain), ("Cuspid", ours)):
        _, loss, accuracy = min(marks, key=lambda mark: mark[1])
        print(
            f"  {name}: {marks[-1][0]:.1f} s, {len(marks)} epochs, "
            f"best validation loss {loss:.3f} at accuracy {accuracy:.3f}"
        )
    print(f"  whole run: {versus(plain[-1][0], ours[-1][0])}")
    target = max(min(loss for _, loss, _ in marks) for marks in (plain, ours))
    slow, quick = (next(at for at, loss, _ in marks if loss <= target) for marks in (plain, ours))
    print(f"  to the same loss, {target:.3f}: {versus(slow, quick)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["dchp", "bdd"])
    parser.add_argument("--photos", type=int, default=64, help="to train densenet201-bdd on")
    parser.add_argument("--epochs", type=int, default=25, help="of densenet201-bdd, at most")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    arguments = parser.parse_args()
    timer = time.process_time if arguments.cpu_time else time.perf_counter
    photos = read_dataset(arguments.data)
    print(f"{torch.get_num_threads()} thread(s), {'CPU' if arguments.cpu_time else 'wall'} time")
    if arguments.only != "bdd":
        dchp(photos, timer)
    if arguments.only != "dchp":
        bdd(photos, timer, arguments.photos, arguments.epochs)

"""Time `predict` beside the papers' pipeline and Ultralytics, on the same 12-megapixel JPEGs.

    python benchmarks/predict.py PHOTOS

The peers are given Cuspid's boxes for their crops, every core, and untrained weights.
Ultralytics is timed if it is installed; it is never a dependency of Cuspid.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import chdir
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from PIL import Image

import cuspid
from cuspid.photos import find_photos, load_photo

Teeth = dict[Path, list[Any]]
Pipeline = Callable[[], object]


def phone_photos(source: Path, folder: Path, count: int) -> list[Path]:
    """An even sample of the photos, enlarged to 12 megapixels with a sensor's grain."""
    photos = find_photos(source)
    grain = np.random.default_rng(0).normal(0, 2.5, (3024, 4032, 1)).round().astype(np.int16)
    paths = []
    for index in np.linspace(0, len(photos) - 1, count).astype(int):
        large = Image.fromarray(load_photo(photos[index]).pixels).resize((4032, 3024))
        paths.append(folder / f"{len(paths)}.jpg")
        Image.fromarray((large + grain).clip(0, 255).astype(np.uint8)).save(paths[-1], quality=92)
    return paths


def papers(teeth: Teeth) -> Pipeline:
    """DCHP on the photo, and DenseNet201 on each tooth, in plain PyTorch."""
    import timm
    import torch

    from cuspid.networks.prototypes import PrototypeHead

    dchp = torch.nn.Sequential(timm.create_model("resnet18", num_classes=0), PrototypeHead(512, 6))
    densenet = timm.create_model("densenet201", num_classes=4).eval()
    dchp.eval()

    def batch(pictures: Sequence[Image.Image], side: int) -> torch.Tensor:
        pixels = np.stack([p.resize((side, side), Image.Resampling.BILINEAR) for p in pictures])
        return torch.from_numpy(pixels).permute(0, 3, 1, 2).contiguous() / 255

    @torch.inference_mode()
    def run() -> None:
        for path, boxes in teeth.items():
            photo = Image.open(path).convert("RGB")
            dchp(batch([photo], 128))
            if boxes:
                densenet(batch([photo.crop(box) for box in boxes], 150))

    return run


def ultralytics(teeth: Teeth, folder: Path, onnx: bool) -> Pipeline:
    """YOLO11n on the photo, and YOLO11n-cls on the photo and on each tooth, at their defaults."""
    os.environ |= {"YOLO_OFFLINE": "1", "YOLO_VERBOSE": "0", "YOLO_AUTOINSTALL": "0"}
    os.environ["YOLO_CONFIG_DIR"] = str(folder)
    import cv2
    import torch
    from ultralytics import YOLO

    def model(name: str, task: str, size: int) -> Any:
        made = YOLO(f"{name}.yaml", task=task)
        if not onnx:
            return made
        with chdir(folder):  # it exports into the working folder
            exported = made.export(format="onnx", imgsz=size, dynamic=True, simplify=False)
        return YOLO(folder / exported, task=task)

    detect, classify = model("yolo11n", "detect", 640), model("yolo11n-cls", "classify", 224)

    def run() -> None:
        torch.set_num_threads(os.cpu_count() or 1)  # Ultralytics leaves one core idle
        for path, boxes in teeth.items():
            photo = cv2.imread(str(path))
            detect(photo, imgsz=640, verbose=False)
            crops = [photo[y0:y1, x0:x1] for x0, y0, x1, y1 in boxes]
            classify([photo, *crops], imgsz=224, verbose=False)

    return run


def other_files(paths: Sequence[Path]) -> dict[str, list[Path]]:
    """The first two photos again, as iPhones and 50-megapixel phones save them."""
    forms = {
        "HEIC": (".heic", (4032, 3024), 55),
        "50-megapixel JPEG": (".big.jpg", (8160, 6120), 92),
    }
    for suffix, size, quality in forms.values():
        for path in paths[:2]:
            picture = Image.open(path).resize(size)
            picture.save(
                path.with_suffix(suffix), quality=quality, enc_params={"preset": "ultrafast"}
            )
    return {name: [p.with_suffix(form[0]) for p in paths[:2]] for name, form in forms.items()}


def seconds(run: Pipeline) -> float:
    started = time.perf_counter()
    run()
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--count", type=int, default=16)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        paths = phone_photos(arguments.photos, Path(scratch), arguments.count)
        teeth = {Path(r.path): [tooth.box for tooth in r.teeth] for r in cuspid.predict(paths)}
        pipelines: dict[str, Pipeline] = {
            "Cuspid": lambda: cuspid.predict(paths),
            "Cuspid, one photo a call": lambda: [cuspid.predict(path) for path in paths],
            "The papers' networks, PyTorch": papers(teeth),
        }
        if find_spec("ultralytics"):
            pipelines["Ultralytics, PyTorch"] = ultralytics(teeth, Path(scratch), onnx=False)
            pipelines["Ultralytics, ONNX"] = ultralytics(teeth, Path(scratch), onnx=True)
        # In turns, so that a slow spell of the machine falls on all. The first round warms up.
        rounds = [list(map(seconds, pipelines.values())) for _ in range(1 + arguments.rounds)][1:]
        for name, files in other_files(paths).items():
            each_ms = 1000 * seconds(partial(cuspid.predict, files * 4)) / (4 * len(files))
            print(f"Cuspid, {name}: {each_ms:.0f} ms a photo")

    each = [1000 * median(times) / len(paths) for times in zip(*rounds, strict=True)]
    print(f"{len(paths)} photos, {sum(map(len, teeth.values())) / len(paths):.1f} teeth each")
    for name, milliseconds in zip(pipelines, each, strict=True):
        print(f"{name:32}{milliseconds:6.0f} ms a photo {milliseconds / each[0]:6.1f}x")


if __name__ == "__main__":
    main()

"""Pair precision and recall on a generated set: python benchmarks/copies/score.py SET [TOOL...]

The peers are not dependencies of Cuspid. Install them to run them.
"""

import argparse
import csv
import os
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def cuspid_pairs(folder):
    import cuspid

    with tempfile.TemporaryDirectory() as os.environ["CUSPID_CACHE"]:
        photos = cuspid.audit(folder).photos
    yield "", [(files[0].path.name, each.path.name) for files in photos for each in files]


def cleanvision_pairs(folder):
    from cleanvision import Imagelab

    lab = Imagelab(data_path=str(folder), verbose=False)
    kinds = ("exact_duplicates", "near_duplicates")
    lab.find_issues({kind: {} for kind in kinds}, n_jobs=1, verbose=False)
    sets = [[Path(path).name for path in each] for kind in kinds for each in lab.info[kind]["sets"]]
    yield "default", [(names[0], name) for names in sets for name in names]


def phash_pairs(folder):
    from imagededup.methods import PHash

    return imagededup_pairs(PHash(verbose=False), folder, "max_distance_threshold", (10, 6, 14))


def cnn_pairs(folder):
    """With MobileNetV3 weights from timm, in the place of torchvision's."""
    import timm
    import torch
    from imagededup.methods import CNN
    from imagededup.utils import CustomModel
    from imagededup.utils.models import MobilenetV3

    network = timm.create_model("mobilenetv3_large_100.ra_in1k", pretrained=True, num_classes=0)
    network.conv_head = network.act2 = torch.nn.Identity()  # pooled features, as imagededup takes
    model = CustomModel(name="mobilenet", model=network.eval(), transform=MobilenetV3.transform)
    finder = CNN(verbose=False, model_config=model)
    return imagededup_pairs(finder, folder, "min_similarity_threshold", (0.9, 0.85, 0.875, 0.925))


def imagededup_pairs(finder, folder, setting, values):
    """At the default threshold, which is the first, and at others."""
    encodings = finder.encode_images(folder)
    for value in values:
        found = finder.find_duplicates(encoding_map=encodings, **{setting: value})
        yield str(value), [(name, other) for name, others in found.items() for other in others]


TOOLS = {
    "cuspid": cuspid_pairs,
    "cleanvision": cleanvision_pairs,
    "phash": phash_pairs,
    "cnn": cnn_pairs,
}


def pairs_within(groups):
    return sum(size * (size - 1) // 2 for size in Counter(groups).values())


def score(truth, pairs):
    """Every tool's pairs are chained into groups, as a split would have to do."""
    index = {name: number for number, name in enumerate(truth)}
    ends = np.array([(index[first], index[second]) for first, second in pairs], int).reshape(-1, 2)
    links = coo_array((np.ones(len(ends)), tuple(ends.T)), shape=(len(truth), len(truth)))
    found = connected_components(links, directed=False)[1].tolist()
    right = pairs_within(zip(found, truth.values(), strict=True))
    return right / max(pairs_within(found), 1), right / pairs_within(truth.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="The folder that generate.py made.")
    parser.add_argument("tools", nargs="*", default=["cuspid"], help=", ".join(TOOLS))
    arguments = parser.parse_args()
    with (arguments.set / "truth.csv").open(encoding="utf-8", newline="") as file:
        truth = {row["path"]: row["group"] for row in csv.DictReader(file)}
    print(f"{len(truth)} files of {len(set(truth.values()))} photos")
    for tool in arguments.tools:
        for setting, pairs in TOOLS[tool](arguments.set / "photos"):
            precision, recall = score(truth, pairs)
            print(f"{tool} {setting}: precision {precision:.3f}, recall {recall:.3f}", flush=True)

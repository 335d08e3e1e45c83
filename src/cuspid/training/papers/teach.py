"""Adding a class to a trained DCHP: one new category prototype, and every other weight kept."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit, logsumexp
from torch import nn

from cuspid.bundle import Bundle
from cuspid.bundle.runtime import MANIFEST_FILE, Arrays, file_sha256
from cuspid.errors import CuspidError
from cuspid.evaluation.classes import UNKNOWN, label_index
from cuspid.evaluation.metrics import Array
from cuspid.files import filling, write_atomically
from cuspid.networks.backbones import create_backbone
from cuspid.networks.prototypes import PrototypeHead
from cuspid.photos import Pixels, load_photo, resize
from cuspid.training import export
from cuspid.training.card import model_card
from cuspid.training.papers.augment import augmented
from cuspid.training.papers.dchp import DchpRecipe
from cuspid.training.run import Run, SplitEntry
from cuspid.training.seen import training_photos
from cuspid.training.task import in_threads

MOST_PHOTOS = 500
_VIEWS = 8
_KNOWN_PHOTOS = 300
_RIDGE = 1e-3


def teach_class(run: Run, photos: Sequence[Path], name: str, out: Path) -> Run:
    """Write to `out` a copy of the run's model that also knows the class of `photos`."""
    bundle = run.bundle
    if "similarity" not in bundle.manifest.thresholds:
        raise CuspidError(
            f"{run.folder} has no category prototypes. Give a run of the dchp recipe."
        )
    if not name.strip() or label_index(bundle.manifest.labels, name) != UNKNOWN:
        raise CuspidError(f"Give a --name that is none of: {', '.join(bundle.manifest.labels)}.")
    if not 0 < len(photos) <= MOST_PHOTOS:
        raise CuspidError(f"Give from 1 to {MOST_PHOTOS} photos. With more, train a new model.")
    if not (known := training_photos(run, _KNOWN_PHOTOS)):
        raise CuspidError(
            f"Teaching sets the new class apart from the photos that {run.folder} was trained on, "
            "and they cannot be found. Give the whole run, with its photos where they were."
        )

    recipe = DchpRecipe.model_validate({**bundle.manifest.recipe, "prototype_steps": 0})
    shots, random = _pictures(bundle, photos), np.random.default_rng(recipe.seed)
    views = np.concatenate([shots, augmented(shots.repeat(_VIEWS - 1, 0), recipe, random)])
    old = _pictures(bundle, [Path(entry.path) for entry in known])

    backbone = create_backbone(recipe.backbone, pretrained=False)
    network = recipe.network(backbone, len(bundle.manifest.labels))
    export.load_weights(network, bundle.graph.path)
    head = next(part for part in network.modules() if isinstance(part, PrototypeHead))
    categories = head.categories.weight.detach()
    prototype = fit_prototype(
        categories.numpy() / recipe.temperature, _composed(bundle, views), _composed(bundle, old)
    )
    added = torch.tensor(prototype[None] * recipe.temperature, dtype=categories.dtype)
    head.categories.weight = nn.Parameter(torch.cat([categories, added]))

    entries = [
        SplitEntry(
            path=str(path.absolute()),
            sha256=file_sha256(path),
            labels=(name,),
            patient=None,
            group=None,
            split="train",
        )
        for path in photos
    ]
    with filling(out) as hidden:
        draft = Run(hidden)
        draft.write_split([*run.split, *entries])
        _write_bundle(network, bundle, name, len(photos), {"pixels": views[:4]}, draft)
    return Run(out)


def fit_prototype(categories: Array, new: Array, known: Array) -> Array:
    """The prototype that minimises equation 8 while the others stay fixed: a convex problem.

    `new` and `known` are compositions of photos, and count equally. A ridge holds the prototype
    near the mean of the others, where it would win no photo.
    """
    composed = np.concatenate([new, known]).astype(float)
    is_new = np.arange(len(composed)) < len(new)
    weights = np.where(is_new, 0.5 / len(new), 0.5 / len(known))
    neutral, scale = categories.mean(0), np.sqrt((composed**2).sum(1).mean()) or 1
    lead = composed @ neutral - logsumexp(composed @ categories.T, axis=1)

    def loss(step: Array) -> tuple[float, Array]:
        odds = lead + composed @ step / scale
        value = weights @ (np.logaddexp(0, odds) - is_new * odds) + _RIDGE * step @ step / 2
        return value, (weights * (expit(odds) - is_new)) @ composed / scale + _RIDGE * step

    return np.asarray(neutral + minimize(loss, 0 * neutral, jac=True, method="L-BFGS-B").x / scale)


def _pictures(bundle: Bundle, paths: Sequence[Path]) -> Pixels:
    form = bundle.manifest.preprocessing
    return np.stack(
        in_threads(
            lambda p: resize(load_photo(p, form.detail).pixels, form.size), paths, "Decoding"
        )
    )


def _composed(bundle: Bundle, pictures: Pixels) -> Array:
    return np.stack(
        in_threads(lambda one: bundle.look([one])["composed"][0], list(pictures), "Matching")
    )


def _write_bundle(
    network: nn.Module, earlier: Bundle, name: str, photos: int, inputs: Arrays, run: Run
) -> None:
    folder, manifest = run.folder / "bundle", earlier.manifest
    traced = export.to_onnx(network, {"pixels": inputs["pixels"][:1]}, {})
    changes = {
        "labels": (*manifest.labels, name),
        "data": {**manifest.data, f"photos taught as {name}": photos},
        "quality": {},  # the earlier figures no longer hold
    }
    taught = export.save_graph(
        export.stored_in_half(traced), folder, manifest.model_copy(update=changes)
    )
    export.check_parity(network, taught, inputs)
    manifest = taught.manifest
    write_atomically(folder / "CARD.md", model_card(manifest))
    write_atomically(folder / MANIFEST_FILE, manifest.model_dump_json(indent=1) + "\n")

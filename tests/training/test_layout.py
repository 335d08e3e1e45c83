import json
from dataclasses import replace

import numpy as np
import pytest
import torch

import cuspid
from cuspid.bundle import Bundle
from cuspid.datasets import Dataset, Sample
from cuspid.datasets.dataset import Shape
from cuspid.datasets.layouts import MIRRORED, layout_of
from cuspid.dental.notation import ALL_TEETH
from cuspid.errors import CuspidError
from cuspid.networks.layout import LayoutHead
from cuspid.photos.phantom import STANDARD_VIEWS, Phantom
from cuspid.screening.layout import turned_boxes
from cuspid.training.augment import placement
from cuspid.training.layout import RECIPES
from cuspid.training.poses import placed

SIZE = (160, 120)


def drawn(view, mirror=False, turn=0):
    photo = Phantom().photo(view, SIZE, mirror)
    boxes = turned_boxes(np.array([tooth.box for tooth in photo.teeth]) / (SIZE * 2), turn)
    shapes = [Shape(str(t.fdi), tuple(box)) for t, box in zip(photo.teeth, boxes, strict=True)]
    return Sample(None, labels=(view,), shapes=tuple(shapes))


def left_to_right(layout):
    order = np.argsort(turned_boxes(layout.boxes, layout.turn)[:, 0])
    return [ALL_TEETH[index] for index in layout.classes[order]]


@pytest.mark.parametrize("turn, view", list(enumerate(STANDARD_VIEWS)))
def test_numbers_tell_which_way_up_a_photo_is(turn, view):
    layout = layout_of(drawn(view, turn=turn))
    assert layout.turn == -turn % 4
    assert left_to_right(layout) == left_to_right(layout_of(drawn(view)))


@pytest.mark.parametrize("view, first, last", [("upper", 1, 2), ("lower", 4, 3)])
def test_a_mirror_shot_is_learned_as_it_looks(view, first, last):
    numbers = left_to_right(layout_of(drawn(view, mirror=True)))
    assert (numbers[0] // 10, numbers[-1] // 10) == (first, last)


def test_a_flipped_pose_changes_sides():
    flipped = placed(layout_of(drawn("left")), placement(np.diag([1, -1]), np.full(2, 0.5), 1))
    assert (flipped.view, flipped.turn) == ("right", 2)
    assert left_to_right(flipped)[0] // 10 in (1, 4)


def test_neither_padding_nor_the_order_of_boxes_changes_the_answer():
    torch.manual_seed(0)
    network, tokens = LayoutHead((16, 12), 12, 2, 0).eval(), torch.randn(1, 193, 384)
    boxes = torch.tensor(layout_of(drawn("front")).boxes[None, :5]).float()
    plain = network(tokens, boxes)
    padded = network(tokens, torch.cat([boxes.flip(1), torch.zeros(1, 3, 4)], 1))
    assert torch.allclose(plain["teeth"], padded["teeth"][:, :5].flip(1), atol=1e-5)
    assert torch.allclose(plain["view"], padded["view"], atol=1e-5)


@pytest.mark.parametrize(
    "change, cause",
    [({"shapes": ()}, "FDI numbers"), ({"labels": ()}, "have no view"), ({}, "not_a_mouth")],
)
def test_data_that_cannot_teach_a_layout_is_refused(tmp_path, change, cause):
    sample = replace(drawn("front"), path=tmp_path / "1.png", **change)
    with pytest.raises(CuspidError, match=cause):
        RECIPES[0].interpret(Dataset(tmp_path, (), (sample,)))


def test_numbered_boxes_train_a_model_that_screening_uses(tmp_path):
    data, groups = tmp_path / "data", ["path,group"]
    for seed, view in enumerate(STANDARD_VIEWS):
        photo = Phantom(seed).photo(view, SIZE)
        path = photo.save(data / f"{seed}.png")
        regions = [(view, (0, 0, 9, 9)), *((str(tooth.fdi), tooth.box) for tooth in photo.teeth)]
        shapes = [
            {"label": label, "points": [box[:2], box[2:]], "shape_type": "rectangle"}
            for label, box in regions
        ]
        labelme = {"imagePath": path.name, "imageWidth": 160, "imageHeight": 120, "shapes": shapes}
        path.with_suffix(".json").write_text(json.dumps(labelme), encoding="utf-8")
        groups.append(f"{path.name},{seed}")
    (tmp_path / "groups.csv").write_text("\n".join(groups), encoding="utf-8")

    run = cuspid.train(
        data,
        recipe="layout",
        out=tmp_path / "run",
        epochs=2,
        start_from="shipped",
        groups=tmp_path / "groups.csv",
        settings={"poses": 2, "fractions": (0.6, 0.2, 0.2), "learning_rate": 1e-4},
    )
    manifest = Bundle.open(run.folder).manifest
    assert manifest.role == "layout"
    assert manifest.sha256 != Bundle.shipped("layout").manifest.sha256
    assert {"view_right", "numbered_rightly", "numbered_wrongly"} <= set(manifest.quality)
    (record,) = cuspid.predict(data / "0.png", model=run.folder)
    assert record.width == 160


def test_mirrored_boxes_get_mirrored_numbers_when_the_teeth_look_alike():
    torch.manual_seed(0)
    network, tokens = LayoutHead((16, 12), 12, 2, 0).eval(), torch.randn(384).expand(1, 193, 384)
    boxes = torch.tensor(layout_of(drawn("left")).boxes[None]).float()
    flipped = boxes[..., [2, 1, 0, 3]] * torch.tensor([-1, 1, -1, 1]) + torch.tensor([1, 0, 1, 0])
    plain, mirror = (network(tokens, each)["teeth"][0] for each in (boxes, flipped))
    torch.testing.assert_close(mirror[:, MIRRORED[:-1]], plain)
    assert not torch.allclose(mirror, plain)

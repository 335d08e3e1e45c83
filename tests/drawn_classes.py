"""Class folders of coloured discs, and a ResNet small enough to learn them in a second."""

import numpy as np
from PIL import Image, ImageDraw
from timm.models import register_model
from timm.models.resnet import BasicBlock, ResNet

SMALL = {"backbone": "small_resnet", "pretrained": False, "size": 64}


@register_model
def small_resnet(pretrained=False, num_classes=0, **_):
    network = ResNet(BasicBlock, (1, 1, 1, 1), num_classes, channels=(8, 16, 16, 32))
    network.pretrained_cfg = {"mean": (0.5,) * 3, "std": (0.25,) * 3}
    return network


def draw_classes(root, colours, photos=20, names=None):
    """A folder of photos for each colour, and beside `root` a table that has each as a group."""
    random, rows = np.random.default_rng(0), ["path,group"]
    for colour, name in zip(colours, names or colours, strict=True):
        (root / name).mkdir(parents=True)
        for number in range(photos):
            image = Image.fromarray(random.integers(100, 150, (60, 80, 3), np.uint8))
            ImageDraw.Draw(image).circle(random.integers(25, 40, 2).tolist(), 22, colour)
            image.save(root / name / f"{number}.png")
            rows.append(f"{name}/{number}.png,{len(rows)}")
    groups_of(root).write_text("\n".join(rows), encoding="utf-8")
    return root


def groups_of(root):
    return root.with_name(f"{root.name}-groups.csv")

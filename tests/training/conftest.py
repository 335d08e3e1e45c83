import pytest
from drawn_classes import draw_classes

from cuspid.photos.phantom import Phantom


@pytest.fixture(scope="session")
def conditions_data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conditions") / "data"
    return draw_classes(folder, ["red", "black", "white"], 7, ["Mouth Ulcer", "caries", "healthy"])


@pytest.fixture(scope="session")
def teeth_data(tmp_path_factory):
    """Phantom photos as a YOLO set whose classes are grades."""
    root = tmp_path_factory.mktemp("teeth") / "data"
    for name in ("images", "labels"):
        (root / name).mkdir(parents=True)
    (root / "data.yaml").write_text("names: [grade 0, grade 1, grade 2]", encoding="utf-8")
    groups = ["path,group"]
    for seed in range(10):
        photo = Phantom(seed, decay={11: 2, 21: 1, 41: 2}).photo("front", size=(200, 150))
        photo.save(root / "images" / f"{seed}.png")
        rows = []
        for tooth in photo.teeth:
            x0, y0, x1, y1 = (at / side for at, side in zip(tooth.box, (200, 150) * 2, strict=True))
            rows.append(f"{tooth.grade} {(x0 + x1) / 2} {(y0 + y1) / 2} {x1 - x0} {y1 - y0}")
        (root / "labels" / f"{seed}.txt").write_text("\n".join(rows), encoding="utf-8")
        groups.append(f"images/{seed}.png,{seed}")
    root.with_name("data-groups.csv").write_text("\n".join(groups), encoding="utf-8")
    return root

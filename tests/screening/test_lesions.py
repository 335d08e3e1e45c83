import numpy as np
import pytest
from PIL import Image

import cuspid
from cuspid.photos.phantom import Phantom
from cuspid.screening.lesions import outline_lesions


def span(points):
    return np.concatenate([np.min(points, 0), np.max(points, 0)])


def test_each_region_of_a_map_is_placed_on_its_tooth():
    chances = np.zeros((12, 12), np.float32)
    chances[2:4, 6:10] = chances[8:11, 1:4] = 1
    chances[6, 10] = 0.3
    outlines = outline_lesions(chances, 0.5, (100, 300, 200, 500), margin=0.1)
    spans = sorted(span(each).tolist() for each in outlines)
    np.testing.assert_allclose(spans, [(100, 440, 130, 500), (150, 320, 190, 360)], atol=2)


@pytest.mark.parametrize("turn", [0, 1])
def test_only_the_cavity_is_outlined_however_the_photo_is_turned(turn, tmp_path):
    sound, decayed = (
        np.rot90(Phantom(2, decay=decay).photo("front", size=(640, 480)).pixels, turn)
        for decay in ({}, {11: 2})
    )
    Image.fromarray(decayed).save(tmp_path / "photo.png")
    (record,) = cuspid.predict(tmp_path / "photo.png")
    assert record.turn == -turn % 4
    assert not any(tooth.lesions for tooth in record.teeth if tooth.grade == 0)
    worst = max(record.teeth, key=lambda tooth: tooth.caries_probability)
    cavity = span(np.argwhere((sound.astype(int) - decayed).min(2) > 60)[:, ::-1])
    room = (span(np.concatenate(worst.lesions)) - cavity) * (-1, -1, 1, 1)
    assert room.min() >= 0 and room.max() < 25

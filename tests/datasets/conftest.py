import io

import pytest
from PIL import Image


@pytest.fixture
def lay_out(tmp_path):
    """Write files under a folder, which is returned: photos by name, and texts by a mapping."""
    photo = io.BytesIO()
    Image.new("RGB", (8, 6)).save(photo, "JPEG")

    def write(photos, texts=None):
        root = tmp_path / "data"
        contents = dict.fromkeys(photos, photo.getvalue())
        contents |= {name: text.encode() for name, text in (texts or {}).items()}
        for name, content in contents.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        return root

    return write

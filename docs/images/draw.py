"""Remake report.jpg: the first pages of the demo's real report. Needs Poppler's pdftoppm."""

import subprocess
import tempfile
from pathlib import Path

from PIL import Image

import cuspid
from cuspid.reports.palette import PALETTE

PAGE_HEIGHT, GAP = 820, 20


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        pdf = cuspid.demo(scratch).report.with_suffix(".pdf")
        prefix = Path(scratch, "page")
        subprocess.run(["pdftoppm", "-scale-to", str(2 * PAGE_HEIGHT), pdf, prefix], check=True)
        first, second, *_, last = sorted(Path(scratch).glob("page-*"))
        pages = [Image.open(path).reduce(2) for path in (first, second, last)]
    step = pages[0].width + GAP
    sheet = Image.new("RGB", (len(pages) * step + GAP, PAGE_HEIGHT + 2 * GAP), PALETTE["line"])
    for index, page in enumerate(pages):
        sheet.paste(page, (GAP + index * step, GAP))
    sheet.save(Path(__file__).with_name("report.jpg"), quality=80, subsampling=0, optimize=True)


if __name__ == "__main__":
    main()

"""The pictures of a report, each an SVG that holds a fresh JPEG and the marks drawn over it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cuspid.dental.notation import Notation, format_tooth
from cuspid.photos import Box, Photo, UnreadablePhoto, load_photo, resize
from cuspid.reports.marks import PARTLY_SEEN, SOUND, UNCERTAIN, Mark, decay_mark
from cuspid.reports.pages import render
from cuspid.reports.patient.frame import Frame
from cuspid.reports.pictures import inline_picture
from cuspid.screening.patient import PatientRecord
from cuspid.screening.records import PhotoRecord, ToothRecord

PhotoSource = Photo | Path | bytes | None

_DECODED_SIDE = 1400
_OVERVIEW_SIDE = 1100
_CONTEXT = 1.4  # a close-up's side, in lengths of its tooth
_LABEL_HALF_HEIGHT = 13


class _Outline(NamedTuple):
    box: list[int]
    mark: Mark
    label: str
    label_place: tuple[int, int, int]


class Evidence:
    def __init__(
        self, record: PatientRecord, photos: Sequence[PhotoSource], notation: Notation
    ) -> None:
        self._record = record
        self._notation = notation
        self._frames = [_frame(*pair) for pair in zip(record.photos, photos, strict=True)]

    def overview(self, index: int) -> str | None:
        """A whole photo, with each tooth outlined as the model read it there."""
        frame, record = self._frames[index], self._record.photos[index]
        if frame is None:
            return None
        size = _fitted(frame, _OVERVIEW_SIDE)
        # Marks are drawn in thousandths of the photo's longer side.
        unit = max(frame.width, frame.height) / 1000
        width, height = round(frame.width / unit), round(frame.height / unit)
        boxes = [
            [round(corner / unit) for corner in frame.place(tooth.box)] for tooth in record.teeth
        ]
        outlines = []
        for tooth, box in zip(record.teeth, boxes, strict=True):
            mark = self._reading(record, tooth)
            number = format_tooth(tooth.fdi, self._notation) if tooth.fdi else ""
            label = " · ".join(filter(None, [number, mark.symbol if mark.concern else ""]))
            place = _label_place(label, box, boxes, width, height)
            outlines.append(_Outline(box, mark, label, place))
        return render(
            "photo.svg",
            picture=inline_picture(resize(frame.pixels, size)),
            width=width,
            height=height,
            outlines=sorted(outlines, key=lambda outline: outline.mark.concern),
        )

    def aspect(self, index: int) -> float:
        """A photo's width over its height, as shown."""
        frame = self._frames[index]
        return frame.width / frame.height if frame else 1

    def close_up(
        self, index: int, box: Box, pixels: int, lesions: Sequence[Sequence[tuple[int, int]]] = ()
    ) -> str | None:
        """A square about `box`, with its corners marked, and a dotted line round each lesion."""
        frame = self._frames[index]
        if frame is None:
            return None
        x0, y0, x1, y1 = box = frame.place(box)
        side = min(round(_CONTEXT * max(x1 - x0, y1 - y0, 1)), frame.width, frame.height)
        left = min(max((x0 + x1 - side) // 2, 0), frame.width - side)
        top = min(max((y0 + y1 - side) // 2, 0), frame.height - side)
        square = frame.part((left, top, left + side, top + side))
        pixels = min(pixels, max(square.shape[:2]))

        def in_square(placed: Box) -> list[float]:
            corners = zip(placed, (left, top) * 2, strict=True)
            return [round(100 * (corner - start) / side, 1) for corner, start in corners]

        return render(
            "close_up.svg",
            picture=inline_picture(resize(square, (pixels, pixels))),
            box=[min(max(corner, 2), 98) for corner in in_square(box)],
            lesions=[
                [at for point in lesion for at in in_square(frame.place(point * 2))[:2]]
                for lesion in lesions
            ],
        )

    def _reading(self, photo: PhotoRecord, tooth: ToothRecord) -> Mark:
        if photo.status != "ok":
            return PARTLY_SEEN
        if tooth.grade is None:
            return UNCERTAIN
        return decay_mark(tooth.grade, self._record.top_grade) if tooth.grade else SOUND


def _frame(record: PhotoRecord, source: PhotoSource) -> Frame | None:
    # A picture that is not of a mouth may be private, so it stays out of the report.
    if source is None or record.status in ("not_a_mouth", "unreadable"):
        return None
    try:
        photo = source if isinstance(source, Photo) else load_photo(source, _DECODED_SIDE)
    except UnreadablePhoto:
        return None  # its caption says so
    return Frame(photo, record)


def _fitted(frame: Frame, longest_side: int) -> tuple[int, int]:
    height, width = frame.pixels.shape[:2]
    scale = min(1, longest_side / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def _label_place(
    label: str, box: list[int], boxes: list[list[int]], width: int, height: int
) -> tuple[int, int, int]:
    """A label's middle and half its width: on the side of its box where it hides least of teeth."""
    half_width, half_height = 7 + round(5.5 * len(label)), _LABEL_HALF_HEIGHT
    x0, y0, x1, y1 = box
    middle_x, middle_y = (x0 + x1) // 2, (y0 + y1) // 2
    beside = [
        (middle_x, y0 - half_height),
        (middle_x, y1 + half_height),
        (x0 - half_width, middle_y),
        (x1 + half_width, middle_y),
    ]
    places = [
        (
            min(max(x, half_width), width - half_width),
            min(max(y, half_height), height - half_height),
        )
        for x, y in beside
    ]

    def hidden(place: tuple[int, int]) -> int:
        x, y = place
        return sum(
            max(0, min(x + half_width, right) - max(x - half_width, left))
            * max(0, min(y + half_height, bottom) - max(y - half_height, top))
            for left, top, right, bottom in boxes
        )

    return *min(places, key=hidden), half_width

"""Finding and decoding photos: the one loader and preprocessing, for training and screening."""

from cuspid.photos.find import find_photos, is_litter, is_photo, is_unused, natural_order, walk
from cuspid.photos.load import Photo, UnreadablePhoto, load_photo
from cuspid.photos.prepare import Box, Pixels, crop, resize

__all__ = [
    "Box",
    "Photo",
    "Pixels",
    "UnreadablePhoto",
    "crop",
    "find_photos",
    "is_litter",
    "is_photo",
    "is_unused",
    "load_photo",
    "natural_order",
    "resize",
    "walk",
]

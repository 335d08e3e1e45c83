"""The augmentation of both papers: flip, rotation, shear, zoom and noise, by the recipe."""

import cv2
import numpy as np

from cuspid.photos import Pixels
from cuspid.training.papers.recipe import ClassifierRecipe


def augmented(pictures: Pixels, recipe: ClassifierRecipe, random: np.random.Generator) -> Pixels:
    """A batch of square pictures, each changed in its own way."""
    batch = np.stack([_moved(picture, recipe, random) for picture in pictures])
    if not recipe.noise:
        return batch
    noise = random.standard_normal(batch.shape, np.float32) * (255 * recipe.noise)
    return np.asarray((batch + noise).round().clip(0, 255), np.uint8)


def _moved(picture: Pixels, recipe: ClassifierRecipe, random: np.random.Generator) -> Pixels:
    turn, shear, zoom = random.uniform(-1, 1, 3) * (recipe.rotation, recipe.shear, recipe.zoom)
    mirror = -1 if recipe.flip and random.random() < 0.5 else 1
    linear = cv2.getRotationMatrix2D((0, 0), turn, 1 + zoom)[:, :2] @ [[mirror, shear], [0, 1]]
    centre = np.full(2, (len(picture) - 1) / 2)
    moved = cv2.warpAffine(
        picture,
        np.column_stack([linear, centre - linear @ centre]),
        picture.shape[:2],
        flags=cv2.INTER_NEAREST if recipe.nearest else cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE if recipe.nearest else cv2.BORDER_CONSTANT,
    )
    return np.asarray(moved, np.uint8)

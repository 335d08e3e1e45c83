"""How well the lesion outlines of `predict` agree with drawn ones.

    python benchmarks/lesions.py DATA [--part valid]

DATA has teeth and lesions outlined. Only teeth that are found, drawn as decayed and not called
sound are counted. To compare with, a disc of the outline's area is put in the middle of the tooth.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

import cuspid
from cuspid.datasets import read_dataset
from cuspid.datasets.grades import labelled_teeth
from cuspid.screening.boxes import match_boxes
from cuspid.training.augment import mask_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", default="valid", choices=["valid", "test"])
    arguments = parser.parse_args()
    samples = {str(one.path): one for one in read_dataset(arguments.data).part(arguments.part)}

    decayed, scores = 0, []
    for record in cuspid.predict(list(samples)):
        size, teeth = (record.width, record.height), labelled_teeth(samples[record.path])
        if not (teeth and record.teeth):
            continue
        found = np.array([tooth.box for tooth in record.teeth]) / (size * 2)
        matches = match_boxes(found, np.array([tooth.box for tooth in teeth]))
        for tooth, at in zip(record.teeth, matches, strict=True):
            if at < 0 or not teeth[at].lesions or tooth.grade == 0:
                continue
            decayed += 1
            if tooth.lesions:
                true = mask_of((outline * size for _, outline in teeth[at].lesions), size)
                said = mask_of(map(np.array, tooth.lesions), size)
                middle = np.reshape(tooth.box, (2, 2)).mean(0).astype(int).tolist()
                disc = cv2.circle(0 * said, middle, round((said.sum() / np.pi) ** 0.5), (1,), -1)
                common = np.array([(true & said).sum(), (true & disc).sum()])
                scores.append([common / true.sum(), 2 * common / (true.sum() + said.sum())])

    print(f"{len(scores)} of {decayed} decayed teeth get an outline")
    for name, (enclosed, dice) in zip(("Outline", "Disc"), np.transpose(scores), strict=True):
        print(f"{name}: encloses half the decay in {np.mean(enclosed >= 0.5):.0%}", end="; ")
        print(f"misses it in {np.mean(enclosed == 0):.0%}; mean Dice {dice.mean():.2f}")


if __name__ == "__main__":
    main()

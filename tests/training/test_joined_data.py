from collections import Counter
from pathlib import Path

from cuspid.datasets import Dataset, Sample
from cuspid.datasets.splits import split_dataset


def test_a_set_without_a_split_is_still_tested_when_joined_to_one_with():
    placed = [
        Sample(Path(f"{part}.jpg"), ("a",), split=part) for part in ("train", "valid", "test")
    ]
    loose = [Sample(Path(f"{number}.jpg"), ("b",)) for number in range(20)]
    split = split_dataset(Dataset(Path(), ("a", "b"), (*placed, *loose)), (0.6, 0.2, 0.2))
    assert split.samples[:3] == tuple(placed)
    assert Counter(s.split for s in split.samples[3:]) == {"train": 12, "valid": 4, "test": 4}

"""Labelled data as researchers have it: readers, the audit for copies, and honest splits."""

from cuspid.datasets.dataset import Dataset, Part, Sample, Shape
from cuspid.datasets.grade_sheet import GradeSheet, read_grade_sheet
from cuspid.datasets.readers import read_dataset

__all__ = ["Dataset", "GradeSheet", "Part", "Sample", "Shape", "read_dataset", "read_grade_sheet"]

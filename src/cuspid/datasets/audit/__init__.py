"""Finding the files that are copies of one photo, however they were turned, cut or exposed."""

from cuspid.datasets.audit.findings import Audit
from cuspid.datasets.audit.grouping import group_copies

__all__ = ["Audit", "group_copies"]

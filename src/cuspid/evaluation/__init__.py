"""Metrics, intervals, paired tests and plots."""

from cuspid.evaluation.assessment import Assessment
from cuspid.evaluation.roles import assess

__all__ = ["Assessment", "assess"]

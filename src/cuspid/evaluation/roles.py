"""The assessment that suits each role of model."""

from collections.abc import Callable, Sequence

from cuspid.bundle import Bundle, Role
from cuspid.datasets import Sample
from cuspid.errors import CuspidError
from cuspid.evaluation.assessment import Assessment
from cuspid.evaluation.classes import assess_classes
from cuspid.evaluation.conditions import assess_conditions
from cuspid.evaluation.detection import assess_finder
from cuspid.evaluation.layout import assess_layout

_ASSESSORS: dict[Role, Callable[[Bundle, Sequence[Sample]], Assessment]] = {
    "classifier": assess_classes,
    "conditions": assess_conditions,
    "finder": assess_finder,
    "grader": assess_classes,
    "layout": assess_layout,
}


def assess(bundle: Bundle, samples: Sequence[Sample]) -> Assessment:
    """Run the exported model on labelled photos, counting each real photo once."""
    role = bundle.manifest.role
    if role not in _ASSESSORS:
        raise CuspidError(f"A {role} model cannot be assessed, only: {', '.join(_ASSESSORS)}.")
    return _ASSESSORS[role](bundle, samples)

"""Photo records with just the teeth and probabilities that a test needs."""

from phantom_patient import MODELS

from cuspid.dental.notation import arch_teeth
from cuspid.dental.terms import CONDITIONS
from cuspid.screening.patient import Patient
from cuspid.screening.records import PhotoRecord, ToothRecord
from cuspid.screening.summary import summarise


def tooth(fdi, decay=0.01, deep=False, box=(100, 100, 200, 200)):
    worse = 0.9 if deep else 0.1
    return ToothRecord(
        box=box,
        score=0.9,
        fdi=fdi,
        grade=0 if decay < 0.3 else None if decay < 0.5 else 1 + deep,
        grade_probabilities=(1 - decay, decay * (1 - worse), decay * worse, 0),
    )


def photo(view, *teeth, status="ok", **conditions):
    return PhotoRecord(
        path=f"{view}.jpg",
        status=status,
        width=1000,
        height=750,
        view=view,
        conditions=dict.fromkeys(CONDITIONS, 0.02) | conditions,
        findings=[name for name, probability in conditions.items() if probability >= 0.5],
        teeth=list(teeth),
    )


def mouth(*decayed, primary=False, **conditions):
    """Front, upper and lower photos of sound teeth, with `decayed` in their arch's photo."""
    upper, lower = (arch_teeth(arch, primary) for arch in ("upper", "lower"))
    changed = {each.fdi: each for each in decayed}
    return [
        photo("front", *map(tooth, upper + lower), **conditions),
        photo("upper", *(changed.get(fdi, tooth(fdi)) for fdi in upper), **conditions),
        photo("lower", *(changed.get(fdi, tooth(fdi)) for fdi in lower), **conditions),
    ]


def record(photos, id="p", review=None, **patient):
    return summarise(Patient(id=id, **patient), photos, MODELS, review=review)

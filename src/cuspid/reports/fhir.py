"""A patient's record as a FHIR R4 bundle. What a model said is always `preliminary`."""

import uuid
from collections.abc import Iterator

from cuspid.dental.notation import is_primary, tooth_name
from cuspid.reports import wording
from cuspid.reports.marks import is_clinicians
from cuspid.screening.patient import ChartEntry, ConditionEntry, PatientRecord, Suspect

Element = dict[str, object]

_TERMINOLOGY = "http://terminology.hl7.org/CodeSystem"
# Discoloration has no general code, and so is given as text.
_SNOMED = {
    "calculus": "17552000",
    "caries": "80967001",
    "gingivitis": "66383009",
    "hypodontia": "234948008",
    "ulcer": "26284000",
}
_INTERPRETATIONS = {True: "POS", False: "NEG", None: "IND"}
# For each state of a tooth: what is observed, and whether it is there. None is unsure.
_TOOTH_FINDINGS = {
    "sound": ("caries", False),
    "decayed": ("caries", True),
    "uncertain": ("caries", None),
    "filled": ("Filled tooth", True),
    "missing": ("hypodontia", True),
    "absent": ("hypodontia", True),
}
_TOOTH_NOTES = {"missing": "Lost through caries", "absent": "Absent, not through caries"}


def fhir_bundle(record: PatientRecord) -> Element:
    """A collection, ready for `json.dumps`. A tooth that was not seen has no observation."""
    observations = dict(_observations(record))
    resources = {
        "patient": _patient(record),
        "device": _device(record),
        "report": _report(record, list(observations)),
        **observations,
    }
    test_data = {"security": [_coding("v3-ActReason", "HTEST")]} if record.synthetic else None
    return _element(
        resourceType="Bundle",
        meta=test_data,
        type="collection",
        timestamp=record.screened_at.isoformat(),
        entry=[
            {"fullUrl": _address(record, key), "resource": resource | _element(meta=test_data)}
            for key, resource in resources.items()
        ],
    )


def _element(**fields: object) -> Element:
    """FHIR forbids null, and empty texts and lists."""
    return {name: value for name, value in fields.items() if value not in (None, "", [])}


def _coding(system: str, code: str) -> Element:
    return {"system": f"{_TERMINOLOGY}/{system}", "code": code}


def _address(record: PatientRecord, key: str) -> str:
    """The same each time that one screening is exported."""
    name = f"cuspid/{record.patient.id}/{record.screened_at.isoformat()}/{key}"
    return uuid.uuid5(uuid.NAMESPACE_URL, name).urn


def _patient(record: PatientRecord) -> Element:
    return _element(
        resourceType="Patient",
        identifier=[{"value": record.patient.id}],
        name=[{"text": record.patient.name}] if record.patient.name else None,
    )


def _device(record: PatientRecord) -> Element:
    versions = {"software": record.cuspid_version, **record.models}
    return {
        "resourceType": "Device",
        "deviceName": [{"name": "Cuspid", "type": "model-name"}],
        "version": [{"type": {"text": part}, "value": value} for part, value in versions.items()],
    }


def _common(record: PatientRecord, by_clinician: bool) -> Element:
    signer = record.review.signed_by if by_clinician and record.review else None
    return _element(
        status="final" if signer else "preliminary",
        subject={"reference": _address(record, "patient")},
        effectiveDateTime=record.screened_at.isoformat(),
        performer=[{"display": signer}] if signer else None,
    )


def _report(record: PatientRecord, results: list[str]) -> Element:
    conclusion = [
        wording.sentence(wording.ADVICE_NAMES[record.referral.advice]),
        *(wording.reason_sentence(reason, "fdi") for reason in record.referral.reasons),
        "Tooth numbers are FDI. A tooth with no observation was not assessed.",
        *wording.cautions(record),
        wording.review_status(record.review),
        record.review.note if record.review else None,
        wording.NOT_A_DIAGNOSIS,
    ]
    return _element(
        resourceType="DiagnosticReport",
        **_common(record, by_clinician=True),
        code={"text": "Dental screening from photographs"},
        result=[{"reference": _address(record, key)} for key in results],
        conclusion=" ".join(filter(None, conclusion)),
    )


def _observations(record: PatientRecord) -> Iterator[tuple[str, Element]]:
    for fdi, entry in record.chart.items():
        if entry.state != "not_seen":
            yield f"tooth/{fdi}", _tooth(record, fdi, entry)
    for suspect in record.unnumbered:
        yield f"suspect/{suspect.photo}/{suspect.tooth}", _suspect(record, suspect)
    for name, condition in record.conditions.items():
        yield f"condition/{name}", _condition(record, name, condition)


def _observation(
    record: PatientRecord, finding: str, present: bool | None, by_clinician: bool, **more: object
) -> Element:
    snomed = _SNOMED.get(finding)
    coding = [{"system": "http://snomed.info/sct", "code": snomed}] if snomed else None
    unknown = {"coding": [_coding("data-absent-reason", "unknown")]}
    meaning = _coding("v3-ObservationInterpretation", _INTERPRETATIONS[present])
    return _element(
        resourceType="Observation",
        **_common(record, by_clinician),
        category=[{"coding": [_coding("observation-category", "exam")]}],
        code=_element(coding=coding, text=wording.condition_name(finding)),
        valueBoolean=present,
        dataAbsentReason=unknown if present is None else None,
        interpretation=[{"coding": [meaning]}],
        method={"text": f"{'Clinician' if by_clinician else 'Model'}'s reading of photographs"},
        device=None if by_clinician else {"reference": _address(record, "device")},
        **more,
    )


def _components(
    score: float | None, grade: int | None = None, top_grade: int = 3, surfaces: str = ""
) -> list[Element]:
    values = [
        ("Caries grade, 0 to 3", "valueString", grade and wording.grade_name(grade, top_grade)),
        (
            "Model's score, 0 to 1",
            "valueQuantity",
            score is not None and {"value": round(score, 4)},
        ),
        ("Surfaces seen", "valueString", surfaces),
    ]
    return [{"code": {"text": text}, kind: value} for text, kind, value in values if value]


def _tooth(record: PatientRecord, fdi: int, entry: ChartEntry) -> Element:
    # The code system holds permanent teeth only.
    coding = None if is_primary(fdi) else [_coding("ex-tooth", str(fdi))]
    note = wording.DOUBT_NAMES[entry.doubt] if entry.doubt else _TOOTH_NOTES.get(entry.state)
    top_grade = 3 if entry.confirmed else record.top_grade
    return _observation(
        record,
        *_TOOTH_FINDINGS[entry.state],
        entry.confirmed,
        bodySite=_element(coding=coding, text=f"FDI {fdi}, {tooth_name(fdi)}"),
        note=[{"text": note}] if note else None,
        component=_components(
            entry.decay_probability, entry.grade, top_grade, ", ".join(entry.surfaces)
        ),
    )


def _suspect(record: PatientRecord, suspect: Suspect) -> Element:
    by_clinician = is_clinicians(suspect, record)
    top_grade = 3 if by_clinician else record.top_grade
    return _observation(
        record,
        *_TOOTH_FINDINGS[suspect.state],
        by_clinician,
        bodySite={"text": f"A tooth without a number, in photo {suspect.photo + 1}"},
        note=[{"text": "Another observation may be of the same tooth."}],
        component=_components(suspect.decay_probability, suspect.grade, top_grade),
    )


def _condition(record: PatientRecord, name: str, entry: ConditionEntry) -> Element:
    return _observation(
        record,
        name,
        {"found": True, "not_found": False}.get(entry.state),
        entry.confirmed,
        bodySite={"text": "The mouth, as far as the photos show it"},
        component=_components(entry.probability),
    )

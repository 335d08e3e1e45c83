import json
import re

import pytest
from fhir.resources.R4B.bundle import Bundle as TypedBundle
from fhirclient.models.bundle import Bundle
from phantom_patient import phantom_photos, record_of

from cuspid.reports.fhir import fhir_bundle
from cuspid.screening.patient import Review, Verdict

VERDICTS = {
    36: Verdict(state="decayed", grade=2),
    46: Verdict(state="filled"),
    18: Verdict(state="absent"),
    26: Verdict(state="missing"),
}


def mixed_record(**options):
    photos, _ = phantom_photos("mixed", ((36, 2), (55, 1)), ["gingivitis"])
    loose = [tooth.model_copy(update={"fdi": None}) for tooth in photos[3].teeth]
    photos[3] = photos[3].model_copy(update={"teeth": loose})
    return record_of(photos, "王小明", **options)


def observations(record):
    resources = [entry["resource"] for entry in fhir_bundle(record)["entry"]]
    return [resource for resource in resources if resource["resourceType"] == "Observation"]


def by_tooth(record):
    sites = {each["bodySite"]["text"]: each for each in observations(record)}
    return {int(site[4:6]): each for site, each in sites.items() if site.startswith("FDI")}


@pytest.mark.parametrize(
    "record",
    [
        mixed_record,
        lambda: record_of([], synthetic=True),
        lambda: mixed_record(review=Review(teeth=VERDICTS, signed_by="Dr Example", note="Seen.")),
    ],
    ids=["model", "empty", "reviewed"],
)
def test_the_bundle_is_valid_and_its_references_resolve(record):
    text = json.dumps(fhir_bundle(record()))
    # fhirclient checks R4's structure; fhir.resources, at R4B, checks the values' formats too.
    addresses = [entry.fullUrl for entry in Bundle(json.loads(text), strict=True).entry]
    TypedBundle.model_validate_json(text)
    assert len(set(addresses)) == len(addresses)
    assert set(re.findall(r'"reference": "([^"]*)', text)) <= set(addresses)
    assert not re.search(r'null|\[\]|\{\}|""', text)


def test_model_output_is_preliminary_and_unseen_or_unsure_teeth_are_not_negative():
    record = mixed_record()
    teeth = by_tooth(record)
    assert {each["status"] for each in observations(record)} == {"preliminary"}
    assert teeth[36]["valueBoolean"] is True
    assert teeth[36]["component"][0]["valueString"] == "2 or worse"
    assert teeth[31]["valueBoolean"] is False
    assert record.chart[26].state == "uncertain"
    assert "valueBoolean" not in teeth[26]
    assert record.chart[17].state == "not_seen"
    assert 17 not in teeth


def test_only_permanent_teeth_are_coded():
    teeth = by_tooth(mixed_record())
    assert teeth[36]["bodySite"]["coding"][0]["code"] == "36"
    assert teeth[75]["bodySite"] == {"text": "FDI 75, lower left primary second molar"}


def test_a_suspect_without_a_number_is_exported():
    loose = [o for o in observations(mixed_record()) if "without a number" in o["bodySite"]["text"]]
    assert [each["valueBoolean"] for each in loose] == [True]


@pytest.mark.parametrize(("signer", "final"), [("Dr Example", set(VERDICTS)), (None, set())])
def test_only_a_clinicians_signed_entries_are_final(signer, final):
    teeth = by_tooth(mixed_record(review=Review(teeth=VERDICTS, signed_by=signer)))
    assert {fdi for fdi, each in teeth.items() if each["status"] == "final"} == final
    assert {fdi for fdi, each in teeth.items() if "device" not in each} == set(VERDICTS)
    assert teeth[36]["component"][0]["valueString"] == "2"

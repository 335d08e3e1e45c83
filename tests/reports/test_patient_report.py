import base64
import io
import logging
import re
from html import unescape

import made_up_records as made_up
import numpy as np
import pytest
import typst
from phantom_patient import phantom_photos, record_of
from PIL import ExifTags, Image
from pypdf import PdfReader

from cuspid.photos import Photo
from cuspid.reports import pdf
from cuspid.reports.html import patient_html
from cuspid.reports.patient import patient_report
from cuspid.reports.pdf import patient_pdf
from cuspid.screening.patient import Review, Verdict
from cuspid.screening.records import PhotoRecord

MARKUP = '<script>alert(1)</script> #read("x") *b* $x$ ]{{ 7*7 }} =1+1 \\'


def pdf_pages(report):
    pages = PdfReader(io.BytesIO(patient_pdf(report))).pages
    return [" ".join(page.extract_text().split()) for page in pages]


def html_text(page):
    body = re.sub(r"<style>.*</style>", "", page, flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", body)).split())


def printed(report):
    """The words of the patient's page and of the dentist's, in the HTML and in the PDF."""
    first, *rest = pdf_pages(report)
    return [html_text(patient_html(report)).split("For the dentist"), (first, " ".join(rest))]


def pictures(page):
    files = map(base64.b64decode, re.findall(r"data:image/jpeg;base64,([^\"]+)", page))
    return [Image.open(io.BytesIO(file)) for file in files]


def changed(photo, **fields):
    return photo.model_copy(update=fields)


def test_the_patient_gets_plain_words_and_the_dentist_numbers_and_versions():
    photos, pixels = phantom_photos(findings=["gingivitis"])
    for patient, dentist in printed(patient_report(record_of(photos), pixels)):
        assert "Please see a dentist soon" in patient
        assert "1 tooth may have a deep cavity The lower left first molar" in patient
        assert "inflamed gums" in patient
        assert "Braces, fillings and stains can be mistaken for decay" in patient
        assert "To show the dentist" in patient
        assert "Grade" not in patient
        assert "Deep decay: 36" in dentist
        assert "Grade 2 or worse" in dentist
        assert "grader-19c2" in dentist
        assert "primary teeth" not in dentist


def worst_case():
    photos, pixels = phantom_photos(
        "mixed", ((36, 2), (55, 1)), ["ulcer", "calculus", "hypodontia"]
    )
    poor = [
        PhotoRecord(path="x.jpg", status="retake", reason=f"blurred {n} " * 9) for n in range(30)
    ]
    return photos + poor, pixels + [None] * 30


@pytest.mark.parametrize(
    "case",
    [lambda: phantom_photos(decay=()), lambda: ([], []), worst_case],
    ids=["healthy", "no photos", "overflowing"],
)
def test_the_first_page_always_holds_the_warnings(case):
    photos, pixels = case()
    for patient, dentist in printed(patient_report(record_of(photos), pixels)):
        assert "Pain, swelling or fever needs care now" in patient
        assert "An ulcer lasting over two weeks needs examining" in patient
        assert "Photos miss decay between the teeth, and they do not screen for cancer" in patient
        assert f"{patient} {dentist}".count("not a diagnosis") == 1


def test_a_patient_with_no_usable_photo_is_not_called_clear():
    photos, pixels = phantom_photos(decay=())
    photos = [changed(photo, status="retake", reason="hold the phone still") for photo in photos]
    report = patient_report(record_of(photos), pixels)
    for patient, dentist in printed(report):
        assert "not an all-clear" in patient
        assert "Hold the phone still" in patient
        assert "showed no decay" not in patient
        assert "Not assessed" in dentist


def test_no_finding_with_doubtful_teeth_does_not_read_as_an_all_clear():
    photos, pixels = phantom_photos(decay=())
    assert patient_report(record_of(photos), pixels).letter.tone == "good"
    unsure = {"grade": None, "grade_probabilities": (0.5, 0.4, 0.1, 0)}
    first, *rest = photos[4].teeth
    photos[4] = changed(photos[4], teeth=[changed(first, **unsure), *rest])
    record = record_of(photos)
    report = patient_report(record, pixels)
    letter = report.letter
    assert report.clinical.reasons == [f"Uncertain, and not counted for referral: {first.fdi}."]
    assert record.referral.advice == "no_finding"
    assert letter.tone != "good"
    assert "some doubt" in letter.advice


def test_an_ulcer_that_one_photo_hints_at_is_told_to_the_patient():
    record = made_up.record([*made_up.mouth(), made_up.photo("other", ulcer=0.55)])
    letter = patient_report(record, [None] * 4).letter
    assert (record.referral.advice, record.conditions["ulcer"].state) == ("no_finding", "uncertain")
    assert letter.tone != "good"
    assert "A photo hints at a mouth ulcer" in [point.title for point in letter.points]


def test_a_child_is_told_that_accuracy_is_unmeasured_and_that_gaps_are_normal():
    photos, pixels = phantom_photos("primary", (), ["hypodontia"])
    for patient, dentist in printed(patient_report(record_of(photos), pixels)):
        assert "Gaps are normal" in patient
        assert "baby teeth has not been measured" in patient
        assert "accuracy on primary teeth is unmeasured" in dentist


@pytest.mark.parametrize(("notation", "number"), [("universal", "19"), ("palmer", "LL6")])
def test_every_tooth_number_is_in_the_chosen_notation(notation, number):
    photos, pixels = phantom_photos()
    for _, dentist in printed(patient_report(record_of(photos), pixels, notation)):
        assert f"Deep decay: {number}." in dentist
        assert not re.search(r"\b(36|46)\b", dentist)


def test_a_grader_that_knows_grade_three_says_grade_two():
    photos, pixels = phantom_photos()
    page = patient_html(patient_report(changed(record_of(photos), top_grade=3), pixels))
    assert "or worse" not in page
    assert "root stump" in page


def test_a_suspect_without_a_number_is_shown_to_both_readers():
    photos, pixels = phantom_photos()
    lower = changed(photos[4], teeth=[changed(tooth, fdi=None) for tooth in photos[4].teeth])
    report = patient_report(record_of([lower]), pixels[4:])
    assert [bool(tooth.crops[0].picture) for tooth in report.clinical.unnumbered] == [True]
    for patient, dentist in printed(report):
        assert "a deep cavity in teeth that could not be named" in patient
        assert "Suspect teeth without a number" in dentist


def test_the_dentist_is_told_what_left_and_right_rest_on():
    photos, pixels = phantom_photos()
    record = record_of([changed(photos[4], mirrored=True)])
    for _, dentist in printed(patient_report(record, pixels[4:])):
        assert "only if the occlusal photos are mirror images" in dentist
        assert "left and right are reversed" in dentist


def test_a_correction_is_shown_beside_what_the_model_said():
    photos, pixels = phantom_photos()
    teeth = {36: Verdict(state="filled"), 46: Verdict(state="decayed", grade=2)}
    review = Review(teeth=teeth, signed_by="Dr Example", signed_at="2026-03-04T10:00:00")
    for patient, dentist in printed(patient_report(record_of(photos, review=review), pixels)):
        assert "A clinician saw a deep cavity in 1 tooth" in patient
        assert "Reviewed by Dr Example on 2026-03-04" in patient
        assert "36, lower left first molar Filled Grade 2 or worse" in dentist
        assert "46, lower right first molar Grade 2 No decay seen" in dentist


def test_markup_in_a_users_text_stays_text():
    photos, pixels = phantom_photos()
    photos[0] = changed(photos[0], path="<img src=x>#x.jpg", reason=MARKUP)
    review = Review(signed_by=MARKUP, note=MARKUP)
    report = patient_report(record_of(photos, MARKUP, review=review, warnings=[MARKUP]), pixels)
    assert not re.search("<script|<img", patient_html(report))
    for patient, dentist in printed(report):
        assert patient.replace(" ", "").count(MARKUP.replace(" ", "")) >= 2
        assert dentist.replace(" ", "").count(MARKUP.replace(" ", "")) >= 4


@pytest.mark.parametrize(
    "name", ["Nguyễn Thị Ánh", "Дарья", "Ελένη", "a\0b\x1b\u202ec\n", "x" * 5000]
)
def test_any_name_gives_a_pdf_with_its_warnings_on_the_first_page(name):
    first, *_ = pdf_pages(patient_report(record_of([], name), []))
    assert "needs care now" in first
    assert "take" in first.lower()
    assert "boxes" not in first
    if name.isprintable():
        assert name[:20] in first


@pytest.mark.parametrize(
    ("name", "family"),
    [("王小明", "Noto Sans CJK SC"), ("محمد", "Noto Sans Arabic"), ("कमल", "Noto Sans Devanagari")],
)
def test_other_scripts_are_set_in_a_system_font(name, family):
    if family not in typst.Fonts().families():
        pytest.skip(f"{family} is not installed")
    first, *_ = pdf_pages(patient_report(record_of([], name), []))
    assert set(name) <= set(first)
    assert "boxes" not in first


def test_a_script_with_no_font_is_owned_up_to(monkeypatch, caplog):
    own_fonts = pdf._fonts(False)
    monkeypatch.setattr(pdf, "_fonts", lambda _: own_fonts)
    monkeypatch.setattr(logging.getLogger("cuspid"), "propagate", True)
    first, *_ = pdf_pages(patient_report(record_of([], "王小明"), []))
    assert "Letters shown as boxes" in first
    assert "Install a font" in caplog.text


def test_no_camera_metadata_folder_or_outside_address_reaches_a_report(tmp_path):
    photos, pixels = phantom_photos()
    exif = Image.Exif()
    exif[ExifTags.Base.Model] = "SecretPhone"
    path = tmp_path / "front.jpg"
    Image.fromarray(pixels[0].pixels).save(path, exif=exif, comment="SecretPhone")
    report = patient_report(record_of([changed(photos[0], path=str(path))]), [path])
    page = patient_html(report)
    assert len(pictures(page)) > 10
    assert not any(image.getexif() or "comment" in image.info for image in pictures(page))
    assert b"SecretPhone" not in patient_pdf(report)
    assert tmp_path.name not in page
    links = set(re.findall(r'(?:href|src)="(?!data:)([^"]*)', page))
    assert links <= {f"#{name}" for name in re.findall(r' id="([^"]*)', page)}


def test_of_the_rosters_columns_only_school_and_class_are_printed():
    record = record_of([])
    patient = changed(record.patient, groups={"school": "Hillside", "remarks": "often absent"})
    page = patient_html(patient_report(changed(record, patient=patient), []))
    assert "Hillside" in page
    assert "often absent" not in page


def test_a_picture_of_something_else_is_listed_but_not_shown():
    _, pixels = phantom_photos()
    other = PhotoRecord(path="id-card.jpg", status="not_a_mouth", width=240, height=180)
    page = patient_html(patient_report(record_of([other]), pixels[:1]))
    assert "id-card.jpg" in page
    assert not pictures(page)


def test_a_photo_that_has_since_gone_is_said_to_be_gone(tmp_path):
    photos, _ = phantom_photos()
    for _, dentist in printed(patient_report(record_of(photos[:1]), [tmp_path / "gone.jpg"])):
        assert "could not be opened" in dentist


@pytest.mark.parametrize("turn", range(4))
def test_a_turned_face_is_shown_as_an_upright_mouth_with_the_right_tooth_enlarged(turn):
    photos, pixels = phantom_photos(decay=((36, 2),))
    face = np.rot90(np.pad(pixels[4].pixels, ((300, 40), (20, 100), (0, 0))), -turn)

    def box_in_face(box):
        mask = np.zeros((700, 600), bool)
        mask[300 + box[1] : 300 + box[3], 20 + box[0] : 20 + box[2]] = True
        ys, xs = np.nonzero(np.rot90(mask, -turn))
        return int(xs.min()), int(ys.min()), int(xs.max()) + 1, int(ys.max()) + 1

    def point_in_face(x, y):
        """A pixel's top left corner, which a turn makes another of its corners."""
        x0, y0, x1, y1 = box_in_face((x, y, x + 1, y + 1))
        return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)][turn]

    teeth = [
        changed(
            tooth,
            box=box_in_face(tooth.box),
            lesions=[[point_in_face(*point) for point in lesion] for lesion in tooth.lesions],
        )
        for tooth in photos[4].teeth
    ]
    taken = changed(photos[4], turn=turn, mouth=box_in_face((0, 0, 480, 360)), teeth=teeth)
    height, width = face.shape[:2]
    record = record_of([changed(taken, width=width, height=height)])
    shown = patient_report(record, [Photo(face, width, height)]).clinical
    plain = patient_report(record_of(photos[4:]), pixels[4:]).clinical
    assert shown.photos == plain.photos
    assert shown.to_examine == plain.to_examine
    (close_up,) = pictures(shown.to_examine[0].crops[0].picture)
    assert max(close_up.getpixel((close_up.width // 2, close_up.height // 2))) < 80


def test_a_lesion_is_outlined_on_its_tooth_until_a_clinician_clears_it():
    photos, pixels = phantom_photos(decay=((36, 2),))
    (suspect,) = patient_report(record_of(photos[4:]), pixels[4:]).clinical.to_examine
    picture = suspect.crops[0].picture
    corner = np.array(re.search(r'd="M([\d.]+) ([\d.]+)m', picture).groups(), float)
    points = np.array(re.search(r'<polygon points="([^"]+)"', picture)[1].split(), float)
    assert all(points[:2] > corner) and all(points[:2] < corner + 10)

    record = record_of(photos[4:])
    filled = changed(record.chart[36], state="filled", grade=None, confirmed=True)
    others = patient_report(changed(record, chart={36: filled}), pixels[4:]).clinical.other_teeth
    assert ["<polygon" in tooth.crops[0].picture for tooth in others] == [False]


def test_the_dentists_summary_counts_uncertain_teeth_that_have_no_number():
    record = made_up.record([made_up.photo("lower", made_up.tooth(None, 0.7))])
    report = patient_report(record, [Photo(np.zeros((75, 100, 3), np.uint8), 1000, 750)])
    for _, dentist in printed(report):
        assert "not counted for referral: at least 1 tooth without a number." in dentist

import base64
import zipfile

import pytest
from drawn_clinic import SIZE, correct, photo_bytes, photographed
from playwright.sync_api import expect

from cuspid.store.edits import MarkTooth

BOTH_SIZES = pytest.mark.parametrize("device", ["phone", "desktop"])
NAME = "<img src=x onerror=alert(1)> Zoë"


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def tooth(page, fdi):
    return page.locator(f'.chart [data-fdi="{fdi}"]')


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def shoot(page, view, **options):
    file = {"name": "image.jpg", "mimeType": "image/jpeg", "buffer": photo_bytes(view, **options)}
    with page.expect_file_chooser() as chooser:
        page.locator(".shutter .primary").click()
    chooser.value.set_files(file)


def download(page, link, folder):
    with page.expect_download() as started:
        page.get_by_role("link", name=link).click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


@BOTH_SIZES
def test_capture(site, open_page, device):
    page = open_page(device, clinician=None)
    press(page, "New patient")
    page.get_by_label("Your name").fill("Sam")
    press(page, "Save")
    page.get_by_label("Name", exact=True).fill(NAME)
    press(page, "Add and take photos")
    expect(page.get_by_role("heading", level=1)).to_have_text(NAME)

    stage = page.locator(".stage")
    shoot(page, "front", dark=True)
    expect(stage).to_contain_text("Retake. It is too dark: turn on the flash.")
    for step, view in enumerate(["front", "front", "right", "left", "upper", "lower"], 1):
        expect(stage).to_contain_text(f"Photo {step} of 6")
        if view == "upper":
            press(page, "No, directly")
            expect(stage).to_contain_text("Taken without a mirror")
        assert fits_the_screen(page)
        shoot(page, view)
    expect(stage).to_contain_text("All six views are in")
    view = site.clinic.visit(1)
    assert [photo.added_by for photo in view.photos] == ["Sam"] * 7
    assert view.chart.record.chart[36].state == "decayed"

    press(page, "Next patient")  # and the mirror is not asked about again
    page.get_by_label("Name", exact=True).fill("Ben")
    press(page, "Add and take photos")
    expect(page.get_by_role("heading", level=1)).to_have_text("Ben")
    assert site.clinic.visit_details(2).technique.upper == "direct"


def test_dropped_photos_find_their_steps_and_a_failed_one_is_kept_for_another_try(site, open_page):
    photographed(site.clinic, views=[])
    page = open_page("desktop", "/visits/1/capture")
    expect(page.locator(".stage")).to_be_visible()
    heic = photo_bytes("upper", "HEIF", enc_params={"preset": "ultrafast"})
    files = {"a.HEIC": heic, "b.jpg": photo_bytes("left"), "notes.jpg": b"not a photo"}
    page.evaluate(
        """files => {
            const dataTransfer = new DataTransfer();
            for (const [name, text] of Object.entries(files))
                dataTransfer.items.add(new File([Uint8Array.from(atob(text), c => c.charCodeAt())], name));
            dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }""",  # noqa: E501
        {name: base64.b64encode(content).decode() for name, content in files.items()},
    )
    expect(page.get_by_label("Upper biting surfaces: good")).to_be_visible()
    expect(page.get_by_label("left side: good")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("notes.jpg was not saved")
    press(page, "Discard")

    site.stop()
    shoot(page, "front")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    site.start()
    press(page, "Try again")
    expect(page.get_by_label("Front, biting together: good")).to_be_visible()


@BOTH_SIZES
def test_review_correct_restart_and_export(site, open_page, device, tmp_path):
    photographed(site.clinic, NAME)
    page = open_page(device)
    page.get_by_role("link", name=NAME, exact=True).click()
    panel = page.locator(".tooth")

    def choose(key, label):
        page.keyboard.press(key) if device == "desktop" else press(page, label)

    expect(panel).to_contain_text("Tooth 36")  # the likeliest decay comes first
    expect(panel.locator(".crop image[href]")).to_have_count(
        len(site.clinic.visit(1).chart.record.chart[36].sightings)
    )
    expect(panel.locator(".crop polygon")).to_have_count(1)
    choose("c", "Confirm grade 2")
    expect(panel).to_contain_text("Tooth 16")
    choose("f", "F Filled")
    expect(tooth(page, 16)).to_have_attribute("data-state", "filled")
    tooth(page, 16).click()
    expect(panel).to_contain_text("Tooth 16")
    expect(panel.locator(".crop polygon")).to_have_count(0)
    tooth(page, 48).click()
    choose("m", "M Missing")
    expect(tooth(page, 48)).to_have_attribute("data-state", "missing")
    choose("Control+z", "Undo")
    expect(tooth(page, 48)).not_to_have_attribute("data-state", "missing")
    choose("r", "Redo")
    expect(tooth(page, 48)).to_have_attribute("data-state", "missing")

    gingivitis = page.get_by_role("listitem", name="Gingivitis")
    expect(gingivitis.get_by_role("img", name="The region that counted most")).to_be_visible()
    gingivitis.get_by_role("button", name="Absent").click()
    expect(gingivitis).to_contain_text("Dr Rao")
    assert fits_the_screen(page)

    press(page, "Sign off")
    page.get_by_role("dialog").get_by_role("button", name="Sign off").click()
    expect(page.get_by_text("Reviewed by Dr Rao")).to_be_visible()

    site.stop()
    site.start()
    page.reload()
    expect(tooth(page, 16)).to_have_attribute("data-state", "filled")
    page.locator("summary", has_text="Report").click()
    assert download(page, "PDF report", tmp_path).read_bytes().startswith(b"%PDF")

    page.get_by_role("link", name="Cohort").click()
    expect(page.locator(".stat", has_text="mean DMFT")).to_contain_text("3.00")
    assert fits_the_screen(page)
    assert zipfile.is_zipfile(download(page, "Download the sheet", tmp_path))
    page.get_by_role("link", name="Data").click()
    with zipfile.ZipFile(download(page, "Download the data set", tmp_path)) as archive:
        assert sum(name.endswith(".jpg") for name in archive.namelist()) == 5


@BOTH_SIZES
def test_numbers_and_boxes(site, open_page, device):
    photographed(site.clinic, views=["upper"])
    page = open_page(device, "/visits/1")
    photo, log = page.locator("svg.photo"), page.locator(".history")
    touch = page.context.new_cdp_session(page)

    def drag(start, end):
        """Between two pixels of the photo."""
        photo.evaluate("photo => photo.scrollIntoView({ block: 'center' })")
        a, d, e, f = photo.evaluate(
            "p => { const m = p.getScreenCTM(); return [m.a, m.d, m.e, m.f] }"
        )
        first, last = ({"x": a * x + e, "y": d * y + f} for x, y in (start, end))
        if device == "phone":
            for kind, points in ("Start", [first]), ("Move", [last]), ("End", []):
                touch.send(
                    "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points}
                )
        else:
            page.mouse.move(**first)
            page.mouse.down()
            page.mouse.move(**last)
            page.mouse.up()

    def teeth():
        return site.clinic.visit(1).chart.record.photos[0].teeth

    was_15 = next(one.box for one in teeth() if one.fdi == 15)
    photo.locator('[data-tooth="14"] rect').click()
    press(page, "Change number")
    page.get_by_role("dialog").get_by_role("button", name="15").click()
    expect(page.locator(".tooth")).to_contain_text("Tooth 15")
    assert next(one.fdi for one in teeth() if one.box == was_15) == 16

    press(page, "Add a box")
    x, y = SIZE[0] // 2 - 30, SIZE[1] // 2
    drag((x, y), (x + 60, y + 60))
    expect(page.locator(".tooth")).to_contain_text("Tooth with no number")
    drag((x + 30, y + 30), (x + 30, y + 60))
    expect(log).to_contain_text("Moved a box")
    drag((x + 60, y + 90), (x + 80, y + 110))
    expect(log.get_by_text("Moved a box")).to_have_count(2)
    assert teeth()[-1].box == pytest.approx((x, y + 30, x + 80, y + 110), abs=2)

    count = len(teeth())
    press(page, "Remove box")
    expect(photo.locator(".outline")).to_have_count(count - 1)


def test_two_people_on_one_tooth(site, open_page):
    visit = photographed(site.clinic, views=["lower"])
    page = open_page("desktop", "/")
    page.route("**/revision", lambda route: route.abort())  # so that it has not heard yet
    page.get_by_role("link", name="Ada", exact=True).click()
    expect(page.locator(".tooth")).to_contain_text("Tooth 36")

    correct(site.clinic, visit, MarkTooth(tooth=36, mark="filled"), author="Dr Lee")
    page.keyboard.press("3")

    expect(page.get_by_role("alert")).to_contain_text("Dr Lee has just changed this")
    expect(tooth(page, 36)).to_have_attribute("data-state", "filled")
    page.keyboard.press("3")
    expect(tooth(page, 36)).to_have_attribute("data-state", "decayed")

    page.unroute("**/revision")
    correct(site.clinic, visit, MarkTooth(tooth=37, mark="filled"), author="Dr Lee")
    expect(tooth(page, 37)).to_have_attribute("data-state", "filled")


def test_import_search_a_second_visit_and_delete(site, open_page, tmp_path):
    for name in ("Ada", "Ben"):
        (tmp_path / "class" / name).mkdir(parents=True)
        (tmp_path / "class" / name / "1.jpg").write_bytes(photo_bytes("front"))
    page = open_page("desktop", "/data")
    page.get_by_label("Folder").fill(str(tmp_path))
    press(page, "Browse")
    press(page, "class")
    expect(page.get_by_role("dialog")).to_contain_text("Ben")
    press(page, "Choose this folder")
    press(page, "Import")
    expect(page.get_by_role("status")).to_have_text("2 of 2 patients")

    page.get_by_role("link", name="Work list", exact=True).click()
    page.get_by_label("Search patients").fill("be")
    expect(page.locator(".row")).to_have_count(1)
    page.get_by_label("Visits of Ben").click()
    press(page, "New visit")
    press(page, "Start and take photos")
    shoot(page, "lower")
    press(page, "No, directly")
    expect(page.get_by_role("group", name="Mirror")).to_be_hidden()
    page.get_by_role("link", name="Ben").click()
    expect(page.locator(".changes")).to_contain_text("→ Grade 2")
    expect(page.locator(".changes")).not_to_contain_text("Gingivitis")  # the front was not retaken

    press(page, "Delete patient")
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Nobody matches")).to_be_visible()
    assert len(list(site.clinic.store.root.rglob("original"))) == 1

    page.get_by_role("link", name="API").click()
    expect(page.get_by_text("/api/visits/{visit}/corrections", exact=True)).to_be_visible()


def test_a_phone_signs_in_with_the_code(site, open_page):
    site.stop()
    site.port = 0
    site.start(lan=True, address="127.0.0.1")
    photographed(site.clinic, views=["front"])
    url = site.server.shared.phones.url
    page = open_page("phone", url=url.partition("#")[0])
    expect(page.locator("main")).to_contain_text("Sign in")

    page.goto(url)

    expect(page.get_by_role("link", name="Ada", exact=True)).to_be_visible()
    assert "sign-in" not in page.url
    expect(page.get_by_role("link", name="Data")).to_have_count(0)

"""The page in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import ulimi
from ulimi import text

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = "<script>alert(1)</script> <img src=x onerror=alert(1)>"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    """A phone's screen. Afterwards, nothing may have run, failed, overflowed or come from elsewhere."""
    page, faults = browser.new_page(viewport={"width": 340, "height": 700}), []
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("pageerror", faults.append)
    page.on(
        "request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url)
    )
    yield page
    assert not faults and page.locator("main script, main img, main b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.close()


def open_tab(page, address, name):
    page.goto(address)
    page.get_by_role("tab", name=name).click()
    return page.get_by_role("tabpanel").get_by_role("textbox")


def test_translating(page, address, folder):
    area, line = open_tab(page, address, "Translate"), f"child water\n{MARKUP}"
    area.fill(line)
    for name in ("strong", "weak"):
        page.get_by_role("combobox").select_option(name)
        expect(page.locator("output")).to_have_text(ulimi.load(folder / name).translate(line))
    area.fill("a" * 50_001)
    expect(page.get_by_role("alert")).to_contain_text("Send it in parts")


def test_writing_by_keyboard_alone(page, address):
    page.goto(address)
    page.get_by_role("tab", name="Translate").focus()
    for key in ("ArrowRight", "Tab", "Tab"):
        page.keyboard.press(key)
    page.keyboard.type("ọmọ ka ")
    expect(page.locator("#suggestions button").first).to_have_text("ìwé")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.keyboard.insert_text(MARKUP)
    expect(page.get_by_role("textbox")).to_have_value(f"ọmọ ka ìwé {MARKUP}")
    expect(page.locator("#surprises mark")).to_have_text(MARKUP.split())


def test_classifying(page, address):
    open_tab(page, address, "Classify").fill("ọmọ ìwé")
    expect(page.locator("#labels th")).to_have_text(["<b>Yorùbá</b>", "ئۇيغۇرچە"])


def test_segments_run_right_to_left_and_keep_their_marks(page, address):
    area, words = open_tab(page, address, "Segment"), page.locator("#segments bdi")
    area.fill("كىتاب بالا")
    expect(words).to_have_text(["كىتاب", "بالا"])
    assert words.first.bounding_box()["x"] > words.last.bounding_box()["x"]
    area.fill("Ẹ̀Ọ́ <b>")
    expect(words.first.locator("span")).to_have_text(["Ẹ̀", "Ọ́"])


def test_judging_blind(page, serving, differing, tmp_path):
    with serving("strong", "weak", "--judge", "test.eng", "--votes", tmp_path / "votes.csv") as address:
        page.goto(address)
        page.get_by_label("Your name").fill("=1+1 <b>")
        page.get_by_label("Your name").blur()
        page.wait_for_load_state("networkidle")
        shown = []
        for done, key in enumerate("3121212"[:differing]):
            expect(page.get_by_role("status")).to_contain_text(f"{done} of {differing}")
            shown.append(page.get_by_role("tabpanel").inner_text())
            page.keyboard.press(key)
        expect(page.get_by_role("status")).to_contain_text(f"All {differing}")
        assert "<script>" in "".join(shown) and "strong" not in "".join(shown)
        page.get_by_text("Results so far").click()
        expect(page.locator("#judge-results")).to_contain_text(
            f"of the {differing - 1} lines with a winner (95% interval"
        )
    votes = text.read_table(tmp_path / "votes.csv")
    assert votes.lines(votes.index("judge")) == ["'=1+1 <b>"] * differing

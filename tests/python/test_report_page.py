"""The HTML report in headless Chromium."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

from report_samples import (
    CONTROLS,
    CONTROLS_SHOWN,
    HOSTILE,
    audited,
    case,
    converted,
    hostile_report,
    report,
    spoiled,
)
from reporting import PROGRAM, ROOT

UNFOLD = "document.querySelectorAll('details').forEach(each => { each.open = true; })"
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="needs Playwright: ./dev test")
    program = shutil.which("chromium")
    if program is None:
        pytest.skip("needs Chromium: ./dev test")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a file. No page may log anything, or ask for anything but itself."""
    complaints = []
    pages = []

    def open_page(path, width=360, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, **options)
        pages.append(page)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("request", lambda each: each.url == path.as_uri() or complaints.append(each.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert complaints == []


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """The page of 3,003 cases, with every kind of picture among them."""
    folder = tmp_path_factory.mktemp("large")
    cases = [case(f"bitwise.good.n{n}", "pass") for n in range(2950)]
    cases += [case(f"bitwise.bad.n{n}", "fail", backend="cuda") for n in range(40)]
    cases += [case(f"conj.n{n}", "skipped", layer="conj") for n in range(4)]
    cases += spoiled(folder, 1 << 16, lambda i: i % 4 == 3)["cases"]
    cases += audited(folder, np.random.default_rng(1).normal(size=4096), "normal")["cases"]
    cases[0]["pictures"] = {"errors": {"axis": "operand", "largest": [[1, 128], [0.5, 128]]}}
    return converted(folder, report(cases), ".html")


def shown_cases(page):
    return page.eval_on_selector_all(
        ".case",
        "all => all.filter(each => each.checkVisibility())"
        ".map(each => each.querySelector('code').textContent)",
    )


def test_the_filter_finds_cases_by_any_of_their_words(visit, large):
    page = visit(large)
    at_first = shown_cases(page)
    assert at_first[0] == "bitwise.bad.n0"
    page.keyboard.press("/")
    page.keyboard.type("n2949")
    assert shown_cases(page) == ["bitwise.good.n2949"]
    assert page.inner_text("output") == "1 of 3,003 cases"
    for terms, ids in [
        ("CUDA wrong-block n39", ["bitwise.bad.n39"]),
        ("conj skipped", [f"conj.n{n}" for n in range(4)]),
        ("no such words", []),
        ("", at_first),
    ]:
        page.fill("#filter", terms)
        assert shown_cases(page) == ids


def test_the_matrix_leads_to_its_cases_by_keyboard(visit, large):
    page = visit(large)
    page.fill("#filter", "n2949")
    page.locator(".matrix tr:has-text('conj') a").press("Enter")
    assert "conj.n0" in shown_cases(page)
    assert page.evaluate(
        "[...document.querySelectorAll('[href^=\"#\"]')]"
        ".every(link => document.querySelector(link.getAttribute('href')))"
    )


def test_the_page_is_whole_without_javascript(visit, large):
    page = visit(large, java_script_enabled=False)
    assert page.inner_text("h1") == "41 of 2,999 cases failed"
    assert not page.is_visible("#filter")
    assert page.locator("figure svg:visible").count() >= 5


def test_the_top_says_what_a_failure_blocked(visit, tmp_path):
    blocked = {"particulars": {"failed_prerequisite": "umulhi"}}
    cases = [case("bitwise.umulhi", "fail"), case("bitwise.good", "pass"), case("x", "skipped")]
    cases += [case(f"bitwise.rand.n{n}", "skipped", **blocked) for n in range(7)]
    page = visit(converted(tmp_path, report(cases), ".html"))
    assert page.inner_text("h1") == "1 of 2 cases failed"
    assert "The failure of umulhi blocked 7 cases" in page.inner_text(".causes")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_fits_a_telephone_and_has_contrast(visit, large, scheme):
    def luminance(name):
        colour = page.evaluate(f"getComputedStyle(document.body).getPropertyValue('--{name}')")
        digits = colour[1:] if len(colour) == 7 else "".join(2 * each for each in colour[1:])
        parts = np.array(list(bytes.fromhex(digits))) / 255
        linear = np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    page = visit(large, color_scheme=scheme)
    page.evaluate(UNFOLD)
    assert page.evaluate(OVERFLOW) == 0
    assert (luminance("page") < 0.5) == (scheme == "dark")
    for ink in ["ink", "soft", "pass", "fail", "error", "waived", "data"]:
        for ground in ["page", "card", "well"]:
            darker, lighter = sorted([luminance(ink), luminance(ground)])
            assert lighter / darker >= 4.5, (ink, ground)  # WCAG's level AA.


def test_a_wide_table_of_mismatches_is_not_cut_off(visit, tmp_path):
    element = {"hex": "bfe6a09e667f3bcd", "decimal": "-7.0710678118654757e-101"}
    mismatch = {"index": "0", "operands": [element], "expected": element, "actual": element}
    failure = case("a", "fail", compared=1, mismatches=1, first_mismatches=[mismatch], digest="1")
    path = converted(tmp_path, report([failure]), ".html")
    hidden = "each => each.scrollWidth - each.clientWidth"
    assert visit(path, width=1100).eval_on_selector(".mismatches", hidden) == 0
    assert visit(path).evaluate(OVERFLOW) == 0


def test_hostile_text_stays_text(visit, tmp_path):
    def opened(text):
        page = visit(converted(tmp_path, hostile_report(text), ".html"))
        page.evaluate(UNFOLD)
        names = "all => all.map(each => [each.tagName, ...each.getAttributeNames()].join())"
        return page, page.eval_on_selector_all("*", names)

    plain = opened("plain")[1]
    page, elements = opened(HOSTILE + CONTROLS + "w" * 200)
    assert elements == plain
    assert page.evaluate("window.hacked") is None
    assert page.text_content("pre") == HOSTILE + CONTROLS_SHOWN + "w" * 200
    links = page.eval_on_selector_all("a:not([href^='#'])", "all => all.map(each => each.href)")
    assert links == ["https://example.org/?a&b"]
    assert "javascript:hacked=1" in page.inner_text("body")
    assert page.evaluate(OVERFLOW) == 0


def test_the_policy_stops_a_script_that_got_in(browser, tmp_path):
    path = converted(tmp_path, report([case("a", "pass")]), ".html")
    path.write_text(path.read_text().replace("<main>", "<main><script>window.hacked=1</script>"))
    page = browser.new_page(offline=True)
    page.goto(path.as_uri())
    assert page.evaluate("window.hacked") is None
    assert page.is_visible("#filter")


def test_the_first_screen_says_what_is_wrong_with_the_specimens(visit, tmp_path):
    path = tmp_path / "specimens.html"
    script = ROOT / "tools/make_specimen_report.py"
    subprocess.run([sys.executable, script, "--program", PROGRAM, "-o", path], check=True)
    page = visit(path, width=1280)
    assert page.locator(".causes a").all_inner_texts() == [
        "Successive calls return the same random numbers",
        "The values come in the order of another block size",
        "Elements are read or written at the wrong addresses",
    ]
    box = page.locator(".verdict").bounding_box()
    assert box["y"] + box["height"] < 600

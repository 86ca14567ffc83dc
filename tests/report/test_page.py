"""The pages in a real browser."""

import base64

import browser
import pytest
from verdicts import STORED, check, verdict

from council.jobs.table import analyse
from council.jobs.table_config import TableConfig
from council.report.publish import publish, publish_index
from council.report.verdict import Verdict

pytestmark = pytest.mark.skipif(not browser.CHROMIUM, reason="Chromium is not installed")

ODD = "<i>a&b #1 '\"" + "x" * 70
PAGES = ["full/report.html", f"{ODD}/report.html", "index.html"]
each_page = pytest.mark.parametrize("page", PAGES, ids=["full", "odd names", "index"])


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("the results")
    sizes = [check(f"n{n}", measured=size) for n, size in enumerate([20, 3e-5, None, -4, 1500])]
    odd = verdict(
        {"manufactured": sizes, ODD: [check(ODD, "fail", message=ODD, cause=ODD, replay=1)]},
        solver=ODD,
    )
    full = Verdict.read(STORED).model_copy(update={"solver": "full"})
    publish(full, folder / "full")
    publish(odd, folder / ODD, baseline=full)
    (folder / "grids.csv").write_text("h,value\n1,2\n2,5\n4,17\n")
    table = analyse(TableConfig(kind="convergence", file=str(folder / "grids.csv")))
    publish_index([full, odd], folder, {ODD: table})
    return folder


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with browser.tab(tmp_path_factory.mktemp("profile")) as opened:
        yield opened


@each_page
def test_a_page_is_one_quiet_offline_file(tab, results, page):
    tab.open(results / page)
    assert tab.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    assert tab.evaluate("document.querySelectorAll('i').length") == 0
    asked = [event["request"]["url"] for event in tab.heard("Network.requestWillBeSent")]
    assert [url for url in asked if not url.startswith("data:")] == [(results / page).as_uri()]
    assert not tab.heard("Log.entryAdded", "Runtime.exceptionThrown", "Runtime.consoleAPICalled")


@each_page
def test_no_outcome_stands_without_its_grade_and_no_link_is_dead(tab, results, page):
    tab.open(results / page)
    beside = "[...document.querySelectorAll('.outcome')].map((o) => o.nextElementSibling.className)"
    assert {name.split()[0] for name in tab.evaluate(beside)} == {"grade"}
    links = "[...document.links].map((a) => [a.pathname, a.hash.slice(1)].map(decodeURIComponent))"
    targets = {}
    for path, anchor in tab.evaluate(links):
        targets.setdefault(path, {""}).add(anchor)
    for path, anchors in targets.items():
        tab.open(results / path)
        ids = tab.evaluate("[...document.querySelectorAll('[id]')].map((part) => part.id)")
        assert anchors <= {"", *ids}


@each_page
def test_a_phone_needs_no_sideways_scrolling(tab, results, page):
    tab.open(results / page, width=360)
    tab.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_overview_fits_the_first_screen_in_its_order(tab, results):
    tab.open(results / PAGES[0])
    assert tab.evaluate("overview.getBoundingClientRect().bottom") <= 900
    text = tab.evaluate("overview.textContent").lower()
    parts = ["tested up to", "effective number", "findings", "blind spot", "what nobody checked"]
    assert sorted(parts, key=text.index) == parts


def test_a_phone_lists_the_seats_briefly_and_keeps_their_blind_spots(tab, results):
    tab.open(results / PAGES[0], width=390)
    assert tab.evaluate("overview.querySelector('table').getBoundingClientRect().height") < 300
    assert Verdict.read(STORED).seats.metamorphic.blind_spot in tab.evaluate(
        "document.body.innerText"
    )


def test_a_table_sorts_by_number_with_blanks_last(tab, results):
    tab.open(results / PAGES[1])
    click = """{
        const table = document.querySelector("#seat-manufactured table");
        [...table.querySelectorAll("button")].find((b) => b.textContent == "Measured").click();
        [...table.tBodies[0].rows].map((row) => row.cells[0].textContent).join(" ");
    }"""
    assert tab.evaluate(click) == "n3 n1 n0 n4 n2"
    assert tab.evaluate(click) == "n4 n0 n1 n3 n2"


def test_printing_unfolds_everything_and_cuts_no_table_off(tab, results):
    tab.open(results / PAGES[0], width=688)  # A4 less its margins
    folded = "document.querySelectorAll('details:not([open])').length"
    before = tab.evaluate(folded)
    assert base64.b64decode(tab.call("Page.printToPDF")["data"]).startswith(b"%PDF")
    assert tab.evaluate(folded) == before > 0
    tab.call("Emulation.setEmulatedMedia", media="print")
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    left, width = tab.evaluate(f"[{folded}, document.documentElement.scrollWidth]")
    tab.call("Emulation.setEmulatedMedia", media="")
    assert (left, width) == (0, 688)

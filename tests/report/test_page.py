"""The pages in a real browser."""

import base64
import json
import re
from functools import partial

import browser
import pytest
from verdicts import STORED, check, verdict

from council.audit.grade import MEANINGS
from council.contract.cases import Motion
from council.diagnosis.records import Case, Diagnosis, Suspect
from council.jobs.table import analyse
from council.jobs.table_config import TableConfig
from council.mutation.own_records import OwnTest, OwnTests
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
    full = Verdict.read(STORED).model_copy(update={"solver": "full"})
    faults = [full.power.survivors[0].model_copy(update={"error": n * 1e-9}) for n in range(1, 13)]
    tests = [OwnTest(id=f"{ODD}::test_{n}", caught=n, alone=0) for n in range(120)]
    frames = [[(0, 0), (1, 0)], [(0, 0), (2, 1)]]
    diagnosis = Diagnosis(
        lead=f"{ODD}/{ODD}",
        case=Case(scene=ODD, message=ODD, parameters={ODD: ODD}, run=1),
        motion=Motion(caption=ODD, solver=frames, reference=frames[:1] * 2, links=[(0, 1)]),
    )
    line = {"file": ODD, "code": ODD, "edit": f"-{ODD}\n+{ODD}y", "evidence": "all-checks"}
    odd = verdict(
        {"manufactured": sizes, ODD: [check(ODD, "fail", message=ODD, cause=ODD, replay=1)]},
        solver=ODD,
        selftest=[check("coast", "fail", replay=1, traceback=ODD)],
        diagnosis=diagnosis,
        suspects=[Suspect(line=number, **line) for number in (1, 2)],
        own_tests=OwnTests(faulty=140, caught=128, tests=tests, missed=faults),
    )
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
def test_every_link_leads_to_the_one_part_that_it_names(tab, results, page):
    tab.open(results / page)
    links = """[...document.links].map(
        (a) => [...[a.pathname, a.hash.slice(1)].map(decodeURIComponent), a.textContent])"""
    targets = {}
    for path, anchor, text in tab.evaluate(links):
        targets.setdefault(path, set()).add((anchor, text))
    assert targets
    for path, anchors in targets.items():
        tab.open(results / path)
        ids = tab.evaluate("[...document.querySelectorAll('[id]')].map((part) => part.id)")
        for anchor, text in anchors:
            if not anchor:
                continue
            assert ids.count(anchor) == 1
            is_in_view, heading = tab.evaluate(f"""{{
                location.hash = encodeURIComponent({json.dumps(anchor)});
                reveal();
                const part = document.getElementById({json.dumps(anchor)});
                const top = part.getBoundingClientRect().top;
                const menu = document.querySelector("nav").getBoundingClientRect();
                const shown = part.checkVisibility() && top >= menu.bottom && top < innerHeight;
                [shown && menu.top == 0, part.querySelector("h1, h2, h3").textContent];
            }}""")
            assert is_in_view, anchor
            if anchor.startswith("finding-"):
                assert text in heading


@each_page
def test_no_grade_is_named_until_it_is_asked_for(tab, results, page):
    tab.open(results / page)
    text = tab.evaluate("""{
        document.querySelector("#changes")?.remove();
        document.body.innerText;
    }""")
    assert not any(grade in text for grade in MEANINGS)


@each_page
def test_a_phone_needs_no_sideways_scrolling(tab, results, page):
    tab.open(results / page, width=360)
    tab.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_overview_fits_the_first_screen_in_its_order(tab, results):
    tab.open(results / PAGES[0])
    assert tab.evaluate("overview.getBoundingClientRect().bottom") <= 900
    text = tab.evaluate("overview.textContent").lower()
    parts = ["what is wrong", "what to do next", "how far to trust", "what was not checked"]
    assert sorted(parts, key=text.index) == parts
    assert tab.evaluate("document.documentElement.scrollHeight") < 6000


def test_the_counts_of_one_thing_agree_across_the_page(tab, results):
    tab.open(results / PAGES[0])
    stored = Verdict.read(STORED)
    faults, text = stored.faults, tab.evaluate("document.body.textContent")
    caught = re.findall(r"(?:checks|seats|they) caught ([\d,]+ of [\d,]+)", text)
    assert len(caught) >= 3 and set(caught) == {f"{faults.caught:,} of {faults.faulty:,}"}
    missed = re.findall(r"(\d+) planted faults? (?:got past|changed the answers)", text)
    missed += re.findall(r"misses to the (\d+) above", text)
    assert set(missed) == {str(len(stored.power.survivors))} and len(missed) >= 2
    failed = int(re.search(r"failed (\d+) of", text)[1])
    tallies = tab.evaluate("seats.textContent")
    assert sum(map(int, re.findall(r"(\d+) failed", tallies))) == failed


def test_a_phone_shows_every_cell_of_a_comparison_with_experiment(tab, results):
    tab.open(results / PAGES[0], width=360)
    edges = tab.evaluate("""{
        document.querySelectorAll("details").forEach((part) => (part.open = true));
        const cells = document.querySelectorAll("[data-label=Decision], [data-label=u_val]");
        [...cells].map((cell) => cell.getBoundingClientRect().right);
    }""")
    assert edges and max(edges) <= 360


def test_the_animation_moves_the_solver_apart_from_the_reference(tab, results):
    tab.open(results / PAGES[1])
    gaps = tab.evaluate("""[0, 4.9].map((time) => {
        const film = document.querySelector(".motion svg");
        film.pauseAnimations();
        film.setCurrentTime(time);
        const [, truth, , own] = film.querySelectorAll("circle");
        return Math.abs(own.cx.animVal.value - truth.cx.animVal.value);
    })""")
    assert gaps[0] == 0 and gaps[1] > 100


def sorted_column(tab, table, heading, column):
    """The cells that can be seen in a column, after a click on that heading."""
    return tab.evaluate(f"""{{
        document.querySelectorAll("details").forEach((part) => (part.open = true));
        const table = document.querySelector({json.dumps(table)});
        const buttons = [...table.querySelectorAll("[role=button]")];
        buttons.find((button) => button.textContent == {json.dumps(heading)}).click();
        const rows = [...table.tBodies[0].rows].filter((row) => row.checkVisibility());
        rows.map((row) => row.cells[{column}].textContent);
    }}""")


def test_a_table_sorts_by_number_with_blanks_last(tab, results):
    tab.open(results / PAGES[1])
    click = partial(sorted_column, tab, "#seat-manufactured table", "Measured", 0)
    assert click() == ["n3", "n1", "n0", "n4", "n2"]
    assert click() == ["n4", "n0", "n1", "n3", "n2"]


def test_hidden_rows_sort_with_the_rest(tab, results):
    tab.open(results / PAGES[1])
    click = partial(sorted_column, tab, "#own-tests table", "Faults caught", 1)
    assert click() == [str(n) for n in range(10)]
    assert click() == [str(n) for n in range(119, 109, -1)]
    tab.evaluate("document.querySelector('#own-tests .more').click()")
    assert len(click()) == 120


def test_the_index_says_which_solver_is_fine_and_sorts_figures_as_numbers(tab, results):
    sizes = [check(f"n{n}", measured=size) for n, size in enumerate([20, 3e-5, 1500, 4])]
    solvers = [verdict({"manufactured": sizes}), Verdict.read(STORED)]
    publish_index(solvers, results / "other")
    tab.open(results / "other/index.html")
    fine, faulty = tab.evaluate("[...solvers.querySelectorAll('tbody tr')].map((r) => r.innerText)")
    assert "passed 7 checks" in fine and "Nothing was found wrong" in fine and "failed" in faulty
    ids = sorted_column(tab, "#by-check table", "mine", 0)
    assert [id[-2:] for id in ids if "/n" in id] == ["n1", "n3", "n0", "n2"]


def test_a_printed_table_keeps_its_headings_and_its_exponents(tab, results):
    tab.open(results / PAGES[1], width=688)
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    tab.call("Emulation.setEmulatedMedia", media="print")
    rows, repeats, broken = tab.evaluate("""{
        const table = document.querySelector("#own-tests table");
        const head = getComputedStyle(table.tHead);
        const figures = [...document.querySelectorAll("td")].flatMap((cell) =>
            /\\de-\\d/.test(cell.textContent) ? [cell.querySelector(".whole")] : []);
        [
            [...table.tBodies[0].rows].filter((row) => row.checkVisibility()).length,
            [head.display, head.breakInside, table.tHead.querySelectorAll("button").length],
            figures.map((figure) => figure?.getClientRects().length),
        ];
    }""")
    tab.call("Emulation.setEmulatedMedia", media="")
    assert (rows, repeats) == (120, ["table-header-group", "avoid", 0])
    assert set(broken) == {1}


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

import io
import json

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pytest import approx
from rich.console import Console

from council.audit.table import TableResult
from council.errors import InputError
from council.jobs.table import analyse
from council.jobs.table_config import TableConfig
from council.report.plots.tables import plots
from council.report.table_summary import print_table

ODD = "[/b]$x^$"  # markup to a terminal, and broken mathtext to a plot
TABLES = {
    "agreement": f"subject,a,{ODD}\n1,1,1.5\n2,2,2.25\n3,3,3.75",
    "mandel": f"material,lab,r1,r2\nA,1,1,2\nA,2,3,3.5\nA,{ODD},4,6\nB,1,7,8\nB,2,9,",
    "youden": f"lab,x,y\n1,1,2\n2,2,2.5\n{ODD},4,6",
    "panel": f"item,gold,a,b,{ODD}\n"
    + "\n".join(f"{i},{i % 2},{i % 3 % 2},{i % 5 % 2},{i % 7 % 2}" for i in range(40)),
    "convergence": f"h,{ODD},apart,flat\n1,2,1.3,5\n2,5,1.1,5\n4,17,1.0,5",
}


@pytest.fixture
def run(tmp_path):
    def run(kind, text, **options):
        (tmp_path / "data.csv").write_text(text, encoding="utf-8")
        return analyse(TableConfig(kind=kind, file=str(tmp_path / "data.csv"), **options))

    return run


def printed(result):
    console = Console(file=io.StringIO(), width=200)
    print_table(result, console)
    return console.file.getvalue()


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.filterwarnings("error")
def test_each_kind_is_stored_printed_and_drawn_with_names_as_text(run, kind):
    result = run(kind, TABLES[kind])
    assert TableResult.model_validate_json(result.model_dump_json()) == result
    assert ODD in printed(result) or kind == "youden"
    drawn = plots(result)
    assert drawn and all(plot.png().startswith(b"\x89PNG") and plot.caption for plot in drawn)


@pytest.mark.parametrize(
    ("kind", "kept", "key", "value"),
    [
        ("agreement", ["subject"], "method", "value"),
        ("mandel", ["material", "lab"], "replicate", "value"),
        ("panel", ["item", "gold"], "rater", "label"),
        ("convergence", ["h"], "series", "value"),
    ],
)
def test_long_and_wide_agree_in_any_row_order(run, kind, kept, key, value):
    long = pd.read_csv(io.StringIO(TABLES[kind])).melt(kept, var_name=key, value_name=value)
    shuffled = long.sample(frac=1, random_state=0).to_csv(index=False)
    assert getattr(run(kind, shuffled), kind) == getattr(run(kind, TABLES[kind]), kind)


def test_each_series_is_classified_on_its_own(run):
    found = json.loads(run("convergence", TABLES["convergence"]).model_dump_json())["convergence"]
    assert {name: (study["kind"], study["order"]) for name, study in found.items()} == {
        ODD: ("monotone", approx(2)),
        "apart": ("diverging", approx(-1)),
        "flat": ("constant", None),
    }


def test_a_panel_without_gold_gives_agreement_only_and_says_why(run):
    result = run("panel", "item,a,b\n1,yes,Yes\n2,no,yes\n3,no,skip\n4,no,", abstain=["skip"])
    assert (result.panel.pooled, result.panel.fleiss.agreement) == (None, 0.5)
    assert (result.panel.missing, result.panel.abstentions) == (1, {"skip": 1})
    assert "right together or wrong together" in printed(result)


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("panel", "item,rater,label,gold\n1,a,x,x\n1,b,x,y", "row 2 gives item 1 a gold label"),
        ("panel", "item,rater,label\n1,a,x\n2,a,x", "two or more raters"),
        ("agreement", "subject,method,value\n1,a,1\n2,a,2", "two methods"),
        ("youden", "lab,x,y\n1,1,2\n2,2,\n3,1,1", "three or more.*row 3, column 'y'"),
        ("convergence", "h,value\n1,2\n0,1\n2,5", "row 3 has a step h of zero"),
        ("convergence", "h,a,b\n1,2,2\n2,5,\n4,17,3", "series 'b': .*three or more"),
    ],
)
def test_a_table_that_cannot_be_analysed_says_why(run, kind, text, message):
    with pytest.raises(InputError, match=rf"data\.csv: .*{message}"):
        run(kind, text)


def test_a_column_of_remarks_is_no_rater_but_a_steady_dissenter_is(run):
    result = run("panel", "item,a,b,c,text\n1,1,1.0,0,Is it red?\n2,1,1,0,Is it blue?")
    assert result.panel.raters == ["a", "b", "c"] and result.notes[0].endswith("others: text.")


def test_an_option_of_another_kind_is_refused():
    with pytest.raises(ValueError, match="`order` is an option of the kind `convergence`"):
        TableConfig(kind="panel", file="a.csv", order=2)


CELL = st.sampled_from(["0", "1", "1", "2", "0.1", "-3e60", "1e-300", ""])


@settings(
    derandomize=True, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
@given(st.sampled_from(list(TABLES)), st.lists(st.lists(CELL, min_size=4, max_size=4), max_size=8))
@pytest.mark.filterwarnings("error")
def test_degenerate_numbers_give_strict_json_or_a_clear_error(run, kind, cells):
    header = TABLES[kind].splitlines()[0].split(",")
    keys = ["A"] * (kind == "mandel")
    rows = [[*keys, str(i**2), *row][: len(header)] for i, row in enumerate(cells, 1)]
    try:
        result = run(kind, "\n".join(",".join(row) for row in [header, *rows]))
    except InputError as error:
        assert "data.csv: " in str(error)
    else:
        assert TableResult.model_validate_json(result.model_dump_json()) == result
        assert printed(result)

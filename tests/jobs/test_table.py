import io
import json

import numpy as np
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
    assert result.panel.raters == ["a", "b", "c"] and result.notes[0].endswith("figures: text.")


VOTES = ["item,gold,a,b", "1,yes,yes,no", "2,no,no,no", "3,yes,no,yes", "4,no,yes,NA"]


@pytest.mark.parametrize(
    "extra",
    [
        ["Remarks", "checked", "checked", "checked", "checked"],
        ["status", "done", "done", "done", "done"],
        ["status", "", "late", "", "NA"],
        ["status", "", "", "", ""],
        ["Comment", "no", "unclear", "", ""],
        ["opened,closed", "May,May", "May,June", "June,June", "June,July"],
    ],
)
def test_other_columns_beside_the_votes_are_no_raters(run, extra):
    text = "\n".join(f"{row},{cell}" for row, cell in zip(VOTES, extra, strict=True))
    assert run("panel", text).panel == run("panel", "\n".join(VOTES)).panel


def test_a_column_that_shares_one_word_with_the_votes_is_questioned(run):
    result = run("panel", "item,a,b,seconds\n1,1,0,1\n2,0,0,7\n3,1,1,9")
    assert any("Most votes of seconds" in note for note in result.notes)


@pytest.mark.parametrize(
    ("options", "abstentions"),
    [
        ({"abstain": ["unsure"]}, {"na": 1, "unsure": 1}),
        ({"abstain": ["unsure"], "vote": ["NA"]}, {"unsure": 1}),
        ({"abstain": []}, {}),
    ],
)
def test_naming_an_abstention_does_not_turn_na_into_a_vote(run, options, abstentions):
    result = run("panel", "\n".join([*VOTES, "5,yes,unsure,yes"]), **options)
    assert result.panel.abstentions == abstentions


def test_a_sparse_panel_is_printed_and_drawn_without_eigenvalues(run):
    random = np.random.default_rng(0)
    rows = [
        f"{item},{rater},{int(random.random() < 0.3)},0"
        for item in range(300)
        for rater in random.choice(12, 3, replace=False)
    ]
    result = run("panel", "\n".join(["item,rater,label,gold", *rows]))
    assert result.panel.pooled.dependence.n_eff_eigen is None
    assert "12 raters count as" in printed(result) and "that it judged" in printed(result)
    assert "effective-raters" in [plot.name for plot in plots(result)]


def test_a_level_of_a_thousand_is_its_own_material(run):
    rows = [f"{level},{lab},2" for level in ("1", '"1,000"', "100") for lab in "AB"]
    found = run("mandel", "\n".join(["material,lab,value", *rows])).mandel
    assert [material.name for material in found] == ["1", "100", "1,000"]


@pytest.mark.parametrize(
    "text",
    [
        "lab,value\nA,1\nA,2\nB,3\nB,5\nC,4\nC,7",
        "lab,replicate,value\nA,1,1\nA,2,2\nB,1,3\nB,2,5\nC,1,4\nC,2,7",
        "lab,rep 1,rep 2\nA,1,2\nB,3,5\nC,4,7",
        "lab,lead\nA,1\nA,2\nB,3\nB,5\nC,4\nC,7",
        "replicate,A,B,C\n1,1,3,4\n2,2,5,7",
        "material,A,B,C\nlead,1,3,4\nlead,2,5,7",
        "material,lab,r1\nlead,A,1\nlead,A,2\nlead,B,3\nlead,B,5\nlead,C,4\nlead,C,7",
    ],
)
def test_one_material_in_any_layout(run, text):
    (found,) = run("mandel", text).mandel
    assert (found.labs, found.counts, found.means) == (list("ABC"), [2] * 3, [1.5, 4, 5.5])


def test_an_empty_column_of_materials_beside_a_column_for_each_lab(run):
    (found,) = run("mandel", "material,A,B,C\n,1,2,3\n,3,4,4").mandel
    assert (found.labs, found.means) == (list("ABC"), [2, 3, 3.5])


def test_a_column_for_each_material_with_a_row_for_each_replicate(run):
    found = run("mandel", "lab,lead,zinc\nA,1,10\nA,2,20\nB,3,30\nB,5,50").mandel
    assert {m.name: m.means for m in found} == {"lead": [1.5, 4], "zinc": [15, 40]}


@pytest.mark.parametrize(
    ("kind", "header"),
    [("mandel", "lab,Level,value"), ("mandel", "lab,Level,r1"), ("agreement", "subject,Level,a")],
)
def test_a_key_under_another_name_is_not_pooled_in_silence(run, kind, header):
    with pytest.raises(InputError, match=r"'Level' has the same entries.*--column"):
        run(kind, f"{header}\nA,1,1.1\nA,2,20\nB,1,1.2\nB,2,21")


def test_readings_taken_together_give_narrow_limits_long_or_wide(run):
    random = np.random.default_rng(0)
    truth = random.normal(50, 5, 80)
    wide = pd.DataFrame({"subject": np.arange(80) // 4, "replicate": np.arange(80) % 4})
    wide["a"], wide["b"] = truth + random.normal(0, 0.1, (2, 80))
    long = wide.melt(["subject", "replicate"], var_name="method")
    for frame in (long, wide, wide.drop(columns="replicate")):
        result = run("agreement", frame.to_csv(index=False))
        assert result.agreement[0].limits == approx((-0.28, 0.28), abs=0.05)
        assert "The paired method" in printed(result)
    apart = run("agreement", long.to_csv(index=False), paired=False)
    assert apart.agreement[0].sd > 5 and "The unpaired method" in printed(apart)
    with pytest.raises(InputError, match="same `replicate`"):
        run("agreement", long.drop(columns="replicate").to_csv(index=False), paired=True)


def test_a_lab_that_swapped_its_samples_is_named_in_words_and_on_the_plot(run):
    text = "lab,x,y\nA,9,13.1\nB,10,13.9\nC,11,15.1\nD,12,16\nE,10.5,14.4\nOslo,14,10"
    result = run("youden", text)
    assert "Oslo, whose samples seem swapped" in printed(result)
    assert "systematic error is shown" in printed(result)
    assert "Oslo" in [label.get_text() for label in plots(result)[0].figure.axes[0].texts]


def test_an_option_of_another_kind_is_refused():
    with pytest.raises(ValueError, match="`order` is an option of the kind `convergence`"):
        TableConfig(kind="panel", file="a.csv", order=2)


CELL = st.sampled_from(["0", "1", "1", "2", "0.1", "-3e60", "1e-300", ""])


@settings(
    derandomize=True, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
@given(
    st.sampled_from(list(TABLES)),
    st.lists(st.lists(CELL, min_size=4, max_size=4), max_size=8),
    st.sampled_from([None, 0, 1]),
)
@pytest.mark.filterwarnings("error")
def test_degenerate_numbers_give_strict_json_or_a_clear_error(run, kind, cells, exact):
    options = {"exact": exact, "order": 2} if kind == "convergence" else {}
    header = TABLES[kind].splitlines()[0].split(",")
    keys = ["A"] * (kind == "mandel")
    rows = [[*keys, str(i**2), *row][: len(header)] for i, row in enumerate(cells, 1)]
    try:
        result = run(kind, "\n".join(",".join(row) for row in [header, *rows]), **options)
    except InputError as error:
        assert "data.csv: " in str(error)
    else:
        assert TableResult.model_validate_json(result.model_dump_json()) == result
        assert printed(result)


@pytest.mark.parametrize(
    ("kind", "plain", "header", "cells"),
    [
        ("agreement", "subject,a,b\n1,1,2\n2,5,3", "Difference (mm)", ["-1", "2"]),
        ("mandel", "lab,r1,r2\nA,1,2\nB,2,4", "Mean,SD", ["1.5,0.71", "3,1.41"]),
        ("convergence", "h,error\n4,16\n2,4\n1,1", "order", ["-", "2", "2"]),
    ],
)
def test_a_column_that_is_worked_out_from_the_values_is_left_out(run, kind, plain, header, cells):
    rows = zip(plain.splitlines(), [header, *cells], strict=True)
    found = run(kind, "\n".join(map(",".join, rows)))
    assert getattr(found, kind) == getattr(run(kind, plain), kind)
    assert "Left out" in found.notes[0]


@pytest.mark.parametrize("text", ["h,e\n1/8,1.5\n1/16,1\n1/32,1", "h;e\n1/8;1,5\n1/16;1\n1/32;1"])
def test_a_step_may_be_a_fraction(run, text):
    assert run("convergence", text).convergence["e"].h == [1 / 32, 1 / 16, 1 / 8]


def test_a_wide_table_with_none_of_our_names_is_told_the_one_option_that_it_needs(run):
    with pytest.raises(InputError, match="--column 'subject=Patient no'"):
        run("agreement", "Patient no,old,new\n1,1,2\n2,5,3")

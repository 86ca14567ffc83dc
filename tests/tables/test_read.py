import csv
import io
import math

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from council.errors import InputError
from council.tables import Column, Wide, grid, read_table

COLUMNS = [Column("subject", "label"), Column("method", "label"), Column("value", blanks=True)]
CLEAN = "subject,method,value\n1,a,1.5\n1,b,-2.25\n2,a,1000\n2,b,0.004\n"
ROWS = [("1", "a", 1.5), ("1", "b", -2.25), ("2", "a", 1000), ("2", "b", 0.004)]
FUZZ = settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        wide = Wide(("method",), "value")
        return read_table(path, COLUMNS, wide=wide, unique=("subject", "method"), **options)

    return read


def rows(table):
    return sorted(table.frame[["subject", "method", "value"]].itertuples(index=False, name=None))


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(write_only=True), io.BytesIO()
    for title, content in sheets.items():
        page = book.create_sheet(title)
        for row in content:
            page.append(row)
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        '"Trial of 3 May, by method\n\n' + CLEAN,
        "Subject,knees\n" + CLEAN,
        "# " + CLEAN,
        CLEAN.replace("\n", ",\n\n  \n,,,\n"),
        CLEAN.replace("subject,method,value", "SUBJECT , Method,Value (mm)"),
        CLEAN.replace("-", "−").replace("1,b", "1.0,b").replace("1000", "1E3"),
        CLEAN.replace("2,a", "subject,method,value\n2,a"),
        CLEAN.replace("1000", '"1,000.0"'),
        CLEAN.replace("1000", "1.000|0")
        .replace(",", ";")
        .replace("|", ",")
        .replace("1.5", "1,5")
        .replace("2.2", "2,2")
        .replace("0.0", "0,0"),
        CLEAN.replace("1000", "1\u00a0000"),
        CLEAN.replace("1,a", "1,A"),
        "subject,a,Remarks,b\n1,1.5,checked 2x,-2.25\n2,1000,,0.004",
        "b,subject,a\n-2.25,1,1.5\n0.004,2,1000",
        ",subject,a,b\n0,1,1.5,-2.25\n1,2,1000,0.004",
        CLEAN.encode("utf-16"),
        ("Größe – µ\n" + CLEAN).encode("cp1252"),
        CLEAN.replace(",", "   "),
        "# value by subject\n#  subject  a  b\n  1\t1.5 -2.25\n# again\n  2  1000\t\t0.004",
        "subject method value (mm)\n" + CLEAN.partition("\n")[2].replace(",", " "),
        '"subject" "a" "b"\n"1" 1 1.5 -2.25\n"2" 2 1000 0.004',
        "| subject | a | b |\n|---|--:|--:|\n| 1 | 1.5 | -2.25 |\n| 2 | 1000 | 0.004 |",
        CLEAN.replace("1000", "1.0D+03").replace("0.004", "0.4-002").replace("1.5", "15d-1"),
        CLEAN.replace("value\n", "value\n-,-,(mm)\n"),
        CLEAN.replace("2,a", "# second day\n2,a"),
        "subject,a,b,Notes\n1,1.5,-2.25,2 tries\n2,1000,0.004,",
        CLEAN + "Total,,999.254",
        CLEAN.replace("1,a", "1\0,\x1b[1;32ma\x1b[0m"),
        "subject;a;b\n1;1,5;-2,25\n2;1000;0,004\nMean;500,8;-1,12\nSD:;706;1,594",
    ],
)
def test_ordinary_variants_read_as_the_clean_file(read, text):
    assert rows(read(text)) == ROWS


@pytest.mark.parametrize("run", [1, 4, 7])
def test_units_and_totals_are_left_out_wherever_a_run_of_cells_ends(read, monkeypatch, run):
    monkeypatch.setattr(grid, "_RUN", run)
    table = read(CLEAN.replace("value\n", "value\n,,mm\n") + "Sum,,999\nMedian,,0.752")
    assert rows(table) == ROWS
    assert table.notes[0] == "Row 7 ('Sum') sums up the rows above, and was left out."


def test_labels_come_in_natural_order(read):
    names = ["2", "10", "999", "1,000", "Lab 2", "lab 007", "Lab 10"]
    lines = [f"{name};a;1" for name in reversed(names)]
    table = read("\n".join(["subject;method;value", *lines]))
    assert table.frame.subject.cat.categories.tolist() == names


def test_a_wide_table_in_two_units_is_not_read_in_silence(read):
    mixed, alike = (read(f"subject,a (mm),b ({unit})\n1,10,1\n2,20,2\n") for unit in ("cm", "mm"))
    assert (mixed.units, alike.units) == ({}, {"value": "mm"})
    assert "end in cm, mm" in mixed.notes[-1]
    assert alike.notes[1:] == []


@pytest.mark.parametrize("unit", ["mm", "[m/s2]", "(°C)", "1/s", "%"])
def test_a_row_of_units_gives_the_unit(read, unit):
    table = read(f"subject,a,b\n,{unit},{unit}\n1,1.5,-2.25\n2,1000,0.004")
    assert (rows(table), table.units) == (ROWS, {"value": unit.strip("[]()")})


@FUZZ
@given(st.text("aZéüßµ°€–±²", min_size=1), st.sampled_from(["utf-8", "utf-16", "cp1252"]))
def test_names_survive_each_encoding(read, name, encoding):
    name = "x".join(name)  # side by side, two letters of Windows-1252 can be one of UTF-8
    text = f"subject,method,value\n1,x{name}x,2\n"
    assert rows(read(text.encode(encoding))) == [("1", f"x{name}x", 2)]


@FUZZ
@given(st.integers(1, 999), st.sampled_from(",."))
def test_a_label_in_thousands_is_not_joined_with_its_first_digits(read, number, mark):
    table = read(f"subject;method;value\n{number};a;1\n{number}{mark}000;a;2")
    assert table.frame.subject.nunique() == 2


def test_renamed_columns_units_and_row_numbers(read):
    text = "Title\n\n" + CLEAN.replace("subject,method,value", "method,Device,flow [l/min]")
    table = read(text, rename={"subject": "method", "method": "device", "value": "flow"})
    assert (rows(table), table.units) == (ROWS, {"value": "l/min"})
    assert table.frame.index.tolist() == [4, 5, 6, 7]


def test_a_workbook_with_a_sheet_of_notes_and_a_title(read):
    data = [
        ["Results"],
        [],
        [None, "subject", "a", "b"],
        [None, 1, 1.5, -2.25],
        [None, 2.0, 1000, 0.004],
    ]
    content = workbook(Notes=[["About the study"]], Data=data)
    assert rows(read(content, "data.XLSX")) == rows(read(content, "data.xlsx", decimal=",")) == ROWS
    twice = workbook(May=data[:-1], June=data)
    assert rows(read(twice, "data.xlsx", sheet="June")) == ROWS
    with pytest.raises(InputError, match="May, June all fit"):
        read(twice, "data.xlsx")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("1000", "ca. 3"), r"row 4, column 'value': 'ca\. 3' is not a number"),
        (CLEAN.replace("1000", "1_000"), "row 4, column 'value'"),
        (CLEAN.replace("1000", "inf"), "row 4, column 'value'"),
        (CLEAN.replace("1000", '"1,000"'), "row 4, column 'value'.*`decimal`"),
        (CLEAN.replace("1000", "1,5"), "row 4 holds '5' beyond the 3 named columns"),
        (CLEAN.replace("1000", '"1000'), "row 4: .*quotation marks"),
        (CLEAN.replace("2,a", ",a"), "row 4, column 'subject' has no value"),
        (CLEAN.replace("2,b", "1,b"), "rows 3 and 5 both give subject 1, method b"),
        (CLEAN.replace("2,a", "#REF!,a"), "row 4, column 'subject': .*spreadsheet's error"),
        (CLEAN.replace("1,a,1.5", ",,ca. 3"), "row 2, column 'subject' has no value"),
        ("subject a b\n1 2 3\n2 4\n3 5 6", "row 3 has 2 of 3 cells"),
        ("1 2 3\n2 4 5", "starts with numbers"),
        ('"","id","tool","flow"\n"1",1,"a",2\n"2",1,"b",3', "header is 'id, tool, flow'"),
        ("id;tool;flow\n1;a;2,5\n1;b;3,5", "header is 'id, tool, flow'"),
        (CLEAN + "Total,all,999", "row 6 .* totals"),
        (CLEAN + "Total,,999.3\nSD,,7.5", "row 7 .* does not follow from the rows above"),
        (CLEAN.replace("-2.25", "(2.25)"), "row 3, column 'value'.* accountant's negative"),
        (CLEAN.replace("-2.25", "2.25-"), "row 3, column 'value'.* accountant's negative"),
        (CLEAN.replace("value", "flow"), "no column 'value'.*--column"),
        (CLEAN.replace("method,value", "device,flow"), "wide.*device.*--column"),
        ("subject,method,value,Value \n1,a,2,3".replace("value", "VALUE"), "2 columns are called"),
        ("subject,a,a\n1,2,3", "two columns are called 'a'"),
        ("subject,a,,b\n1,2,3,4", "column 3 holds values but has no name"),
        ("subject\ta\tb\n1\t1,234\t987", "decimals or thousands"),
        ("subject;a;b\n1;1.234;987", "decimals or thousands"),
        ("subject,method,value\n", "no rows"),
        ("\n\n", "is empty"),
        (b"\x81\x8d\xff", "not UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_file_and_place(read, text, message):
    with pytest.raises(InputError, match=rf"data\.csv: .*{message}"):
        read(text)


def test_labels_that_differ_in_case_stay_apart_where_each_has_its_own_rows(read):
    table = read(CLEAN.replace(",b,", ",A,"))
    assert set(table.frame.method) == {"a", "A"} and "count as different" in table.notes[0]


def test_a_stated_decimal_mark_settles_thousands(read):
    text = "subject\ta\tb\n1\t1,234\t987"
    assert [read(text, decimal=mark).frame.value.iloc[0] for mark in ".,"] == [1234, 1.234]


@pytest.mark.parametrize("blank", ["", "NA", "n/a", "NaN"])
def test_a_missing_value_is_named_in_a_note(read, blank):
    table = read(CLEAN.replace("1000", blank))
    assert math.isnan(table.frame.value[4]) and "row 4, column 'value'" in table.notes[0]


def test_damaged_absent_and_oversized_files_are_refused(read, monkeypatch, tmp_path):
    with pytest.raises(InputError, match="not a readable workbook"):
        read(CLEAN, "data.xlsx")
    with pytest.raises(InputError, match="cannot be opened"):
        read_table(tmp_path / "absent.csv", COLUMNS)
    monkeypatch.setattr(grid, "MAX_CELLS", 10)
    with pytest.raises(InputError, match="limit of 10 cells"):
        read(CLEAN)
    monkeypatch.setattr(grid, "MAX_BYTES", 100_000)
    with pytest.raises(InputError, match=r"limit of .* MB"):
        read(workbook(Data=[["x" * 30_000]] * 9 + [[str(i) * 30_000] for i in range(9)]), "a.xlsx")


@FUZZ
@given(
    st.dictionaries(
        st.text('ab;,"|é$=', min_size=1), st.floats(-1e60, 1e60), min_size=1, max_size=6
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from(".,"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_wrote_comes_back_exactly(read, values, separator, mark, quoting):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerow(["subject", "method", "value"])
    writer.writerows((name, "m", repr(value).replace(".", mark)) for name, value in values.items())
    try:
        assert rows(read(text.getvalue())) == sorted((n, "m", v) for n, v in values.items())
    except InputError as error:
        assert "decimals or thousands" in str(error)


@FUZZ
@given(st.lists(st.tuples(st.integers(0, len(CLEAN)), st.text(',;"\n\r\0 .(e-1#', max_size=3))))
def test_any_damage_gives_a_table_or_a_clear_error(read, edits):
    text = CLEAN
    for place, new in edits:
        text = text[:place] + new + text[place + 1 :]
    try:
        assert not read(text).frame[["subject", "method"]].isna().any(axis=None)
    except InputError as error:
        assert "data.csv: " in str(error)


def test_a_formula_with_no_saved_value_is_not_taken_as_missing(read):
    content = workbook(Data=[["subject", "method", "value"], [1, "a", 2], [2, "a", "=1+1"]])
    with pytest.raises(InputError, match=r"row 3.*=1\+1 \(a formula with no saved"):
        read(content, "data.xlsx")

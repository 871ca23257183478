import csv
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparta.errors import InputError
from sparta.formats import table_writers
from sparta.formats.table_writers import WRITERS, csv_cell

FORMULAS = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", " =1", "\t=1", "{=1}", "- a dash"]
OTHERS = ["007", "-5", "-33,92", "+1e5", "<r><t>x</t></r>", "http://a.example", "किसान\n\u2028😀"]


def write(path, rows, columns=("value",)):
    with WRITERS[path.suffix[1:]](path, columns) as add:
        for row in rows:
            add(row)
    return path


def test_csv_marks_formulas_but_not_numbers(tmp_path):
    path = write(tmp_path / "t.csv", [[v] for v in [*FORMULAS, *OTHERS, -2.5, [1]]], ["=head"])
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for (cell,) in csv.reader(file)]
    marked = [text if text == "{=1}" else f"'{text}" for text in FORMULAS]
    assert cells == ["'=head", *marked, *OTHERS, "-2.5", "[1]"]


@given(st.text(alphabet="=+-@ 1.e(A\t\r\n"))
def test_a_csv_cell_is_its_text_and_never_a_formula(text):
    cell = csv_cell(text)
    assert cell in (text, f"'{text}")
    if cell.lstrip()[:1] in set("=+-@"):
        assert set(cell.strip()) <= set("+-1.e")


def test_json_lines_hold_every_value(tmp_path):
    values = [*FORMULAS, *OTHERS, 10**20, None, {"a": [1]}, "\ud83d"]
    lines = write(tmp_path / "t.jsonl", [[v] for v in values]).read_text("utf-8").splitlines()
    assert [json.loads(line)["value"] for line in lines] == values


def test_a_workbook_holds_text_as_text(tmp_path):
    path = write(tmp_path / "t.xlsx", [[v] for v in [*FORMULAS, *OTHERS, 10**17 + 1, 0.5]])
    *texts, number = openpyxl.load_workbook(path).active["A"][1:]
    assert [cell.value for cell in texts] == [*FORMULAS, *OTHERS, str(10**17 + 1)]
    assert {cell.data_type for cell in texts} == {"s"}
    assert number.value == 0.5


def test_a_full_sheet_goes_on_in_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(table_writers, "EXCEL_ROWS", 3)
    book = openpyxl.load_workbook(write(tmp_path / "t.xlsx", [[1], [2], [3]]))
    assert [[cell.value for cell in sheet["A"]] for sheet in book] == [
        ["value", 1, 2],
        ["value", 3],
    ]


def test_a_cell_too_long_for_excel_is_refused_not_cut(tmp_path):
    with pytest.raises(InputError, match="'a'.*'note'.*--format csv"):
        write(tmp_path / "t.xlsx", [["a", "x" * 32_768]], ["id", "note"])

import csv
import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from workbench.errors import WorkbenchError
from workbench.io.formats import read_records
from workbench.io.formats.base import InputFile

WANTED = [["id"], ["text"]]
ROWS = [{"id": "1", "text": 'Oak, "old"; elm'}, {"id": "2", "text": "Ash"}]
CELLS = st.text('ab ä,;|\t"\n', min_size=1).map(lambda cell: f"x{cell}")


def rows_of(path):
    rows = read_records(InputFile(path, columns=WANTED))
    return [{name: row[name] for name in ("id", "text")} for row in rows]


def table(folder, content):
    (folder / "a.csv").write_bytes(content.encode())
    return folder / "a.csv"


def workbook(folder, **sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,"Oak, ""old""; elm"\n2,Ash',
        '\ufeffsep=;\r\nID;Text\r\n1;"Oak, ""old""; elm"\r\n;\r\n\r\n2;Ash\r\n',
        'Trees, 2024\nText\n\n Id \tTEXT\n1\tOak, "old"; elm\n2\tAsh\n',
        'id, text, note\r1, "Oak, ""old""; elm"\r2, Ash, x,,\r',
        ',text,id\n0,"Oak, ""old""; elm",1\n,text,id\n1,Ash,2\n',
    ],
)
def test_a_table_as_people_save_it(tmp_path, content):
    assert rows_of(table(tmp_path, content)) == ROWS


def test_tab_separated_text_needs_no_quoting(tmp_path):
    path = table(tmp_path, 'id\ttext\n1\t"Old" oak\n2\t"Elm\n3\tAsh\n')
    assert [row["text"] for row in rows_of(path)] == ['"Old" oak', '"Elm', "Ash"]


def test_a_lone_column_is_not_cut_at_its_commas(tmp_path):
    path = table(tmp_path, "text\nOak, elm; ash\n")
    assert list(read_records(InputFile(path, columns=[["text"]]))) == [{"text": "Oak, elm; ash"}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\n1,Oak, elm\n", "line 2 does not have the header's 2 cells, but 3"),
        ("id\ttext\n1\tOak\nand elm\n", "line 3 does not have the header's 2 cells, but 1"),
        ('id,text\n1,"a\nb"\n2,"Oak\n3,Elm\n', "line 4 has a cell whose quotes do not match"),
        ("id,text,Text\n1,a,b\n", "two columns named 'text'"),
        ("id;body\n1;Oak\n", "no header with 'text'. Row 1 has: 'id', 'body'"),
        ("\n\n", "is empty"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(WorkbenchError, match=message):
        rows_of(table(tmp_path, content))


def test_whatever_the_csv_module_writes_is_read_back(tmp_path):
    @given(st.lists(st.tuples(CELLS, CELLS)), st.sampled_from(",;\t|"), st.booleans())
    def check(rows, delimiter, quote_all):
        content = io.StringIO()
        quoting = csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
        csv.writer(content, delimiter=delimiter, quoting=quoting).writerows([("id", "text"), *rows])
        assert [tuple(row.values()) for row in rows_of(table(tmp_path, content.getvalue()))] == rows

    check()


def test_whatever_a_workbook_holds_is_read_back(tmp_path):
    @settings(max_examples=15)
    @given(st.lists(st.tuples(CELLS, CELLS)))
    def check(rows):
        path = workbook(tmp_path, data=[("id", "text"), *rows])
        assert [tuple(row.values()) for row in rows_of(path)] == rows

    check()


def test_a_workbook_with_notes_a_title_and_numbers(tmp_path):
    data = [["Trees"], [], [None, "ID", "Text"], [None, 1.0, ROWS[0]["text"]], [None, 2, "Ash"]]
    assert rows_of(workbook(tmp_path, notes=[["See the next sheet"]], data=data)) == ROWS


def test_a_second_sheet_of_documents_is_not_dropped_silently(tmp_path, caplog):
    rows_of(workbook(tmp_path, first=[["id", "text"]], second=[["id", "text"]]))
    assert "only the sheet 'first' is read, not second" in caplog.text


def test_entities_in_a_workbook_are_not_expanded(tmp_path):
    with zipfile.ZipFile(workbook(tmp_path, data=[["id", "text"], [77, "Oak"]])) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    sheet = "xl/worksheets/sheet2.xml"
    parts[sheet] = b'<!DOCTYPE a [<!ENTITY e "88">]>' + parts[sheet].replace(b">77<", b">&e;<")
    with zipfile.ZipFile(tmp_path / "b.xlsx", "w") as book:
        for name, content in parts.items():
            book.writestr(name, content)
    with pytest.raises(WorkbenchError, match="not a whole Excel workbook"):
        rows_of(tmp_path / "b.xlsx")

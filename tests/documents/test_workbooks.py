import re
import struct
import zipfile
from datetime import date, datetime, time, timedelta

import pandas as pd
import pytest

from documents import limits, load_table, load_text
from tests.documents.tables import described, plain, rendered, workbook, write

pytestmark = pytest.mark.usefixtures("folder")


def test_stored_values_come_back_exactly():
    rows = [
        ["weight", "id", "code", "day", "at", "ok", "clock", "spent"],
        [
            12.125,
            123456789012345,
            "007",
            date(2024, 2, 1),
            datetime.fromisoformat("2024-02-01 09:30"),
            True,
            time(9),
            timedelta(hours=30),
        ],
        [1e-7, 2, "012", date(2024, 3, 1), date(2024, 3, 1), False, time(10), timedelta(minutes=1)],
    ]
    day = pd.Timestamp
    assert plain(load_table(workbook("t.xlsx", {"S": rows})))[1:] == [
        [
            12.125,
            123456789012345,
            "007",
            day("2024-02-01"),
            day("2024-02-01 09:30"),
            True,
            "09:00:00",
            "30:00:00",
        ],
        [1e-7, 2, "012", day("2024-03-01"), day("2024-03-01"), False, "10:00:00", "0:01:00"],
    ]


def test_typed_numbers_mix_with_stored_ones_and_errors_are_null():
    workbook(
        "t.xlsx", {"S": [["k", "v", "w"], ["a", 1.125, 1.125], ["b", "1.234,5", "n/a"], ["c", "#DIV/0!", 2]]}
    )
    assert plain(load_table("t.xlsx"))[1:] == [["a", 1.125, 1.125], ["b", 1234.5, None], ["c", None, 2]]


def test_an_argument_settles_typed_numbers_and_leaves_stored_ones():
    workbook("t.xlsx", {"S": [["k", "v"], ["a", 1.125], ["b", "12.500"]]})
    assert load_table("t.xlsx", decimal=",").v.tolist() == [1.125, 12500]


def test_percents_and_padded_codes_are_read_as_the_sheet_shows_them():
    def formats(book):
        for row in (2, 3):
            book["S"].cell(row, 1).number_format = "00000"
            book["S"].cell(row, 2).number_format = "0.0%"

    workbook("t.xlsx", {"S": [["area", "share"], [1234, 0.07], [90210, 0.12345]]}, formats)
    assert plain(load_table("t.xlsx"))[1:] == [["01234", 7], ["90210", 12.345]]
    assert "7% → 7" in rendered("t.xlsx")


def test_merged_headers_and_labels_reach_every_column_and_row_they_span():
    def merge(book):
        for span in ("A1:E1", "A2:A3", "B2:C2", "D2:E2", "A4:A5", "E4:E5"):
            book["S"].merge_cells(span)

    rows = [
        ["Report"],
        ["area", 2023, None, 2024],
        [None, "in", "out", "in", "out"],
        ["N", 1, 2, 3, 4],
        [None, 5, 6, 7],
    ]
    assert plain(load_table(workbook("t.xlsx", {"S": rows}, merge))) == [
        ["area", "2023 in", "2023 out", "2024 in", "2024 out"],
        ["N", 1, 2, 3, 4],
        ["N", 5, 6, 7, None],
    ]


def test_sheets_are_chosen_by_name_or_position():
    one, two = [["a", "b"], ["x", 1]], [["c", "d"], ["y", 2]]
    workbook("t.xlsx", {"First": one, "Blank": [], "2024": [*two, [], ["More"], *one]})
    assert [table.selector for table in described("t.xlsx").tables] == ["First", "2024#1", "2024#2"]
    assert plain(load_table("t.xlsx", "2024#1")) == plain(load_table("t.xlsx", 1)) == two
    assert load_table("t.xlsx", "2024#2", part="raw").shape == (6, 2)
    with pytest.raises(ValueError, match=r"no table 'Third'.*'First' \(1 row\)"):
        load_table("t.xlsx", "Third")


def test_a_sheet_of_remarks_is_text_and_needs_no_choosing():
    workbook("t.xlsx", {"Read me": [["Amounts are in thousands."]], "Data": [["a", "b"], ["x", 1]]})
    assert plain(load_table("t.xlsx")) == [["a", "b"], ["x", 1]]
    assert "Amounts are in thousands." in load_text("t.xlsx")


def test_what_a_person_would_not_see_is_pointed_out():
    def hide(book):
        book["S"].row_dimensions[2].hidden = True
        book["T"].sheet_state = "hidden"

    workbook("t.xlsx", {"S": [["a", "b"], [1, "=A2*2"], [2, 4]], "T": [["c", "d"], [1, 2]]}, hide)
    for warning in ("1 formula with no saved result", "1 row hidden", "The sheet is hidden"):
        assert warning in rendered("t.xlsx")


def opendocument(*rows):
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    with zipfile.ZipFile("t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="S">'
            f"{''.join(rows)}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return "t.ods"


def ods_row(*cells, more=""):
    return f"<table:table-row {more}>{''.join(cells)}</table:table-row>"


def ods_cell(text, kind="string", value="", more=""):
    stored = f'office:value-type="{kind}"' + (value and f' office:value="{value}"')
    return f"<table:table-cell {stored} {more}><text:p>{text}</text:p></table:table-cell>"


def test_an_opendocument_spreadsheet_is_read_as_it_is_shown():
    def row(label, share, code, price, currency, more=""):
        shares = ods_cell("7%", "percentage", share, 'table:number-columns-repeated="2"')
        price = ods_cell(price, "currency", price, f'office:currency="{currency}"')
        mass = ods_cell("1.13", "float", "1.125")
        return ods_row(label, shares, ods_cell(code, "float", code.lstrip("0")), price, mass, more=more)

    opendocument(
        ods_row("<table:table-cell/>", more='table:number-rows-repeated="2"'),
        ods_row(*map(ods_cell, ["area", "low", "high", "office", "price", "mass"])),
        row(ods_cell("N", more='table:number-rows-spanned="2"'), "0.07125", "01234", "5", "USD"),
        row("<table:covered-table-cell/>", "0.07", "90210", "6.5", "EUR", 'table:visibility="filter"'),
    )
    assert plain(load_table("t.ods"))[1:] == [
        ["N", 7.125, 7.125, "01234", "$ 5", 1.125],
        ["N", 7, 7, "90210", "€ 6.5", 1.125],
    ]
    assert "1 row hidden" in rendered("t.ods")


def test_formats_are_read_from_a_sheet_whose_tags_have_a_prefix():
    def percent(book):
        book["S"]["B2"].number_format = "0%"

    workbook("plain.xlsx", {"S": [["k", "share"], ["a", 0.07]]}, percent)
    with zipfile.ZipFile("plain.xlsx") as source, zipfile.ZipFile("t.xlsx", "w") as archive:
        for name in source.namelist():
            xml = source.read(name).decode()
            prefixed = re.sub("(</?)", r"\1x:", xml).replace("xmlns=", "xmlns:x=")
            archive.writestr(name, prefixed if "worksheets/" in name else xml)
    assert load_table("t.xlsx").share.tolist() == [7]


def test_a_binary_workbook_gives_its_merged_cells_and_says_that_formats_are_lost():
    def record(kind, data=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(data)]) + data

    def text(word):
        return struct.pack("<I", len(word)) + word.encode("utf-16-le")

    cells = b"".join(
        record(0, struct.pack("<I21x", top))
        + b"".join(record(6, struct.pack("<I4x", left) + text(word)) for left, word in enumerate(row) if word)
        for top, row in enumerate([["area", "town"], ["N", "Oslo"], ["", "Bergen"]])
    )
    merge = record(177, struct.pack("<I", 1)) + record(176, struct.pack("<4I", 1, 2, 0, 0)) + record(178)
    sheet = (
        record(148, struct.pack("<4I", 0, 2, 0, 1)) + record(145) + cells + record(146) + merge + record(130)
    )
    link = '<Relationships><Relationship Id="a" Type="{}" Target="{}"/></Relationships>'.format
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
    with zipfile.ZipFile("t.xlsb", "w") as archive:
        archive.writestr("_rels/.rels", link(kinds + "officeDocument", "xl/workbook.bin"))
        archive.writestr(
            "xl/workbook.bin", record(156, bytes(8) + text("a") + text("S")) + record(144) + record(132)
        )
        archive.writestr("xl/_rels/workbook.bin.rels", link(kinds + "worksheet", "worksheets/sheet1.bin"))
        archive.writestr("xl/worksheets/sheet1.bin", sheet)
    assert load_table("t.xlsb").area.tolist() == ["N", "N"]
    assert "12.5% loads as 0.125" in rendered("t.xlsb")


@pytest.mark.parametrize("name", ["t.csv", "t.xls"])
def test_a_workbook_under_the_wrong_suffix_is_read(name):
    assert plain(load_table(workbook(name, {"S": [["a", "b"], ["x", 1]]}))) == [["a", "b"], ["x", 1]]


def test_a_value_in_a_far_corner_is_refused_before_it_exhausts_memory():
    workbook("t.xlsx", {"S": [["a"], [1]]}, lambda book: book["S"].cell(1_000_000, 16_000, "x"))
    assert "cells in a sheet's used range than the limit" in described("t.xlsx").error


def test_a_workbook_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
    assert "for an unpacked workbook" in described(workbook("t.xlsx", {"S": [["a"], [1]]})).error


def test_an_encrypted_workbook_is_called_so():
    write("t.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600) + "EncryptedPackage".encode("utf-16-le"))
    assert "encrypted" in described("t.xlsx").error

import csv
import io

import pytest

from stream_app.store import export
from tests.store.records import monitored, post, toward


def table(records, layout=export.POSTS):
    data = b"".join(export.as_csv(iter(records), layout))
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1+1"])
def test_a_formula_stays_text_in_every_column(text):
    (row,) = table([post(1, text, target=text, id=text, author=text, labels={})])
    assert {row[column] for column in ("text", "target", "id", "author")} == {f"'{text}"}


@pytest.mark.parametrize(
    ("name", "cell"), [("570306133677760513", "570306133677760513\t"), ("007", "007\t"), ("42", "42")]
)
def test_ids_that_a_spreadsheet_would_round_stay_text(name, cell):
    assert table([post(1, id=name, labels={})])[0]["id"] == cell


def test_a_row_for_each_target_with_the_text_unchanged():
    text = '电池, "差"\n第二行 😡'
    targets = [toward("Apple", text, "against"), toward("Pear", text, "favor")]
    rows = table([post(1, text, targets=targets, labels={"Pear": "none"})])
    assert [(row["text"], row["target"], row["stance_label"], row["label"]) for row in rows] == [
        (text, "Apple", "against", ""),
        (text, "Pear", "favor", "none"),
    ]


def test_a_cell_fits_in_excel():
    assert table([post(1, "😡" * 20_000, labels={})])[0]["text"] == "😡" * 16_000


def test_negative_numbers_stay_numbers():
    aggregates, _ = monitored([post(number, stance="against") for number in range(30)])
    assert float(table(aggregates, export.AGGREGATES)[-1]["stance_net"]) == aggregates[-1]["stance"]["net"] < 0

import csv
import gzip
import io
import json
import os
import subprocess
import sys
import threading
import tracemalloc
import zipfile
from contextlib import closing
from xml.sax.saxutils import escape

import pytest

from stream_app.cli import main
from stream_app.config.inputs import InputSettings
from stream_app.errors import StancewatchError
from stream_app.records import Post, Rejected
from stream_app.sources import read_input, read_rows
from tests.parse.payloads import utc, v1_tweet

HEADER = ["id", "created_at", "author", "text"]
ROWS = [
    ["570306133677760513", "2024-02-24T11:35:00Z", "mira", 'Awful, "truly"; [a] {b} \\'],
    ["570306133677760514", "2024-02-03T09:05:00Z", "小林", "电池\n太差了"],
    ["570306133677760515", "2024-03-01T23:15:00Z", "小明", "屏幕\t很好"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
JSON_LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def table(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(rows):
    def cell(value):
        is_text = isinstance(value, str)
        return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>' if is_text else f"<c><v>{value}</v></c>"

    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationships><Relationship Id="r" Type="{kind}/{{}}" Target="{{}}"/></Relationships>'
    sheet = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    parts = {
        "_rels/.rels": link.format("officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{kind}"><sheets><sheet name="a" r:id="r"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": link.format("worksheet", "worksheets/a.xml"),
        "xl/worksheets/a.xml": f"<worksheet><sheetData>{sheet}</sheetData></worksheet>",
    }
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(content, name="posts", **settings):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_input(name, InputSettings(**settings)))

    return read


def outline(items):
    return [item.text if isinstance(item, Post) else item.position for item in items]


SAVINGS = {
    "csv": table(),
    "excel": "\ufeff" + table([["Posts of March", "", "", ""], [], HEADER, *ROWS, ["", "", "", ""]], delimiter=";"),
    "sep-line": "sep=|\n" + table(delimiter="|"),
    "tsv": table(delimiter="\t", lineterminator="\n"),
    "cr-only": table(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "capitals": table([["ID", "Created At", " Author", "TEXT"], *ROWS]),
    "concatenated": table([HEADER, ROWS[0]]) + "\ufeff" + table([HEADER, *ROWS[1:]]),
    "us-dates": table().replace("2024-02-24T", "2/24/24 ").replace("2024-02-03T", "2/3/24 "),
    "json-lines": JSON_LINES,
    "json-lines-from-windows": "\ufeff\r\n" + JSON_LINES.replace("\n", "\r\n\r\n").rstrip(),
    "array": json.dumps(RECORDS),
    "indented-array": json.dumps(RECORDS, indent=2),
    "array-by-line": "[" + ",\n".join(map(json.dumps, RECORDS)) + "]\n",
    "indented-documents": "".join(json.dumps(record, indent=1) for record in RECORDS),
    "envelope": json.dumps({"posts": RECORDS}, indent=2),
    "gzip": gzip.compress(table().encode()),
    "xlsx": workbook([["Posts of March"], HEADER, *ROWS]),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_every_saving_gives_the_same_posts(read, saving):
    posts = read(SAVINGS[saving])
    assert [[post.id, f"{post.created_at:%FT%TZ}", post.author, post.text] for post in posts] == ROWS


@pytest.mark.parametrize("piece_chars", range(2, 9))
@pytest.mark.parametrize("saving", ["csv", "array", "json-lines"])
def test_lines_longer_than_one_read(read, monkeypatch, saving, piece_chars):
    monkeypatch.setattr("stream_app.sources.rows.PIECE_CHARS", piece_chars)
    assert outline(read(SAVINGS[saving])) == [row[3] for row in ROWS]


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("text", [table(), JSON_LINES], ids=["csv", "jsonl"])
def test_another_encoding_needs_its_flag(read, text, encoding):
    with pytest.raises(StancewatchError, match="--encoding"):
        read(text.encode(encoding))
    assert read(text.encode(encoding), encoding=encoding) == read(text)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('{"text": "a"}\n{"text": "cut\n\n{"text": "b"}\n', ["a", "posts:2", "b"]),
        ('{"text": "cut\n{"text": "a"}\n', ["posts:1", "a"]),
        ('[1, 2\n{"text": "a"}\n', ["posts:1", "a"]),
        (b'{"text": "a"}\n{"text": "\xff"}\n{"text": "b"}', ["a", "posts:2", "b"]),
        ('[{"text": "a"}, {"text": oops}, 5, {"text": "b"}]', ["a", "posts:1#2", "posts:1#3", "b"]),
        ('[\n {"text": "a"},\n {"text": "cut,\n {"text": "b"}\n]', ["a", "posts:3", "b"]),
        pytest.param("[" * 100_000 + '\n{"text": "a"}\n', ["posts:1", "a"], id="deep"),
        ('[{"text": "a"}, {"text": "cu', ["a", "posts:1#2"]),
        ('id,text\n1,"a\nb"\n2,"open\n3,c\n4,"d"\n', ["a\nb", "posts:4", "c", "d"]),
        ("id,text\n1,a,b\n2,\n3,c\n", ["posts:2", "posts:3", "c"]),
        ('id\ttext\n1\t"Hi" she said\n2\t"open\n3\tshut"\n', ['"Hi" she said', '"open', 'shut"']),
        ('text\nyes, and no\n"a, b"\n', ["yes, and no", "a, b"]),
    ],
)
def test_a_bad_record_is_rejected_alone(read, content, expected):
    assert outline(read(content)) == expected


def test_a_rejected_row_keeps_its_original(read):
    rejected, _ = read("id,date,text\r\n1,soon,a\r\n2,,b\r\n", "a.csv")
    assert (rejected.position, rejected.original) == ("a.csv:2", "1,soon,a")


def test_an_overlong_line_is_rejected_alone(read, monkeypatch):
    for module in ("sources.lines", "parse.dispatch"):
        monkeypatch.setattr(f"stream_app.{module}.MAX_RECORD_CHARS", 100)
    rejected, post = read('{"text": "' + "x" * 1_000_000 + '"}\n{"text": "a"}')
    assert ("limit" in rejected.reason, post.text) == (True, "a")


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        ("kind,words\npost,hello\npost,again\n", {}, "no text column.*--text-column.*'kind', 'words'"),
        ('{"words": "hello"}\n', {}, "posts:1.*--text-column"),
        ("id,text\n1,a\n", {"columns": {"author": "who"}}, "'who' .--author-column"),
        ("date,text\n01/02/2024,a\n03/02/2024,b\n", {}, "posts:2.*'01/02/2024'.*--date-order"),
        (gzip.compress(JSON_LINES.encode())[:-20], {}, "incomplete gzip"),
        (b"PK\x03\x04 and no more", {}, "not a readable workbook"),
    ],
)
def test_an_unusable_file_names_the_cause(read, content, settings, message):
    with pytest.raises(StancewatchError, match=message):
        read(content, **settings)


def test_exit_statuses(tmp_path, capsys):
    command = ["targets", "check", str(tmp_path / "absent.csv"), "--target", "a"]
    assert main(command) == 1
    assert main([*command, "--encoding", "klingon"]) == 2
    missing, unknown = capsys.readouterr().err.splitlines()
    assert "absent.csv: No such file" in missing
    assert "--encoding should be" in unknown


def test_made_ids_differ_by_row_and_by_file_and_repeat_on_a_second_reading(read):
    first, again, other = (read("text\nsame\nsame\n", name) for name in ("a.csv", "a.csv", "b.csv"))
    assert [post.id for post in first] == [post.id for post in again]
    assert len({post.id for post in first + other}) == 4
    assert first[0].created_at == first[1].created_at


def test_ids_that_a_spreadsheet_cut_stay_apart_and_true_repeats_do_not(read):
    a, b, a_again, b_again = read("id,text\n" + "570306133677760000,a\n570306133677760000,b\n" * 2)
    assert "570306133677760000" == a.id == a_again.id != b.id == b_again.id
    first, second, small = read(workbook([["id", "text"], [1.47e18, "a"], [1.47e18, "a"], [12, "b"]]))
    assert (first.id != second.id, small.id) == (True, "12")


def test_weibo_crawler_csv_counts_relative_times_from_when_it_was_written(tmp_path):
    path = tmp_path / "weibo.csv"
    header = ["id", "bid", "正文", "日期", "源用户昵称", "源微博正文"]
    path.write_text(table([header, ["41\t", "Ab", "转发微博", "5分钟前", "甲", "原\n文"]]), "utf-8-sig", newline="")
    os.utime(path, (0, utc(2020, 1, 1, 10).timestamp()))
    (post,) = read_input(str(path), InputSettings())
    assert (post.source, post.id, post.text, post.repost) == ("weibo", "41", "原\n文", True)
    assert post.created_at == utc(2020, 1, 1, 9, 55)


def test_rows_for_other_input_than_posts(tmp_path):
    path = tmp_path / "labels.jsonl"
    path.write_text('{"Tweet": "a", "Target": "b", "STANCE": "favor"}\n5\n')
    row, rejected = read_rows(str(path), InputSettings())
    assert [row.values[key] for key in ("text", "target", "stance")] == ["a", "b", "favor"]
    assert (row.position, type(rejected)) == (f"{path}:1", Rejected)


@pytest.mark.parametrize("save", [json.dumps, lambda records: "\n".join(map(json.dumps, records))])
def test_files_are_streamed_with_progress(tmp_path, save):
    path = tmp_path / "posts"
    path.write_text(save([{"text": "a", "padding": "x" * 10_000}] * 500))
    progress = []
    tracemalloc.start()
    count = sum(1 for _ in read_input(str(path), InputSettings(), progress=progress.append))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (count, progress[-1]) == (500, path.stat().st_size)
    assert peak < path.stat().st_size / 3


def test_follow_waits_for_whole_lines_and_survives_rotation(tmp_path):
    path = tmp_path / "posts.jsonl"
    path.write_text('{"text": "one"}\n{"text": "t')

    def finish_and_rotate():
        with path.open("a") as file:
            file.write('wo"}\n')
        path.rename(tmp_path / "old")
        path.write_text('{"text": "three"}\n')

    with closing(read_input(str(path), InputSettings(), follow=True)) as posts:
        assert next(posts).text == "one"
        threading.Timer(0.05, finish_and_rotate).start()
        assert [next(posts).text, next(posts).text] == ["two", "three"]


def test_stdin_gives_each_line_as_it_arrives():
    program = (
        "from stream_app.sources import InputSettings, read_input\n"
        "for post in read_input('-', InputSettings()): print(post.text, flush=True)"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for text in ("one", "two"):
            process.stdin.write(json.dumps(v1_tweet(text)).encode() + b"\n")
            process.stdin.flush()
            assert process.stdout.readline() == f"{text}\n".encode()
    assert process.returncode == 0

import doctest
from datetime import datetime
from pathlib import Path

import pytest

import stream_app
from stream_app.errors import UsageError
from tests.embedded.runs import read, stancewatch, storm, write

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(scope="module")
def scorer():
    return stream_app.Scorer("Norvik")


def test_the_documented_examples_run():
    outcome = doctest.testfile(str(DOCS / "python.md"), module_relative=False, encoding="utf-8")
    assert outcome.attempted and not outcome.failed


def test_a_monitor_agrees_with_the_command(scorer, tmp_path):
    rows, monitor = storm(0), stream_app.Monitor(scorer)
    assert stancewatch("run", write(tmp_path / "in.jsonl", rows), "--target", "Norvik", "--out", tmp_path) == 0
    monitor.add(scorer.score(reversed(rows)))
    aggregates, [alert] = monitor.finish()
    assert aggregates == read(tmp_path / "aggregates.jsonl")
    assert [alert] == read(tmp_path / "alerts.jsonl")

    monitor.forget("plain", alert["examples"][0]["id"])
    assert alert["examples"][0] not in monitor.finish().alerts[0]["examples"]


def test_the_same_text_in_two_calls_is_two_posts(scorer):
    assert scorer.score(["Norvik"])[0]["id"] != scorer.score(["Norvik"])[0]["id"]


def test_columns_stay_aligned_over_cells_that_cannot_be_scored(scorer):
    stances = scorer.columns([None, "Good phone", float("nan"), " ", "Это очень плохой телефон", "很好"], "Norvik")[
        "stance"
    ]
    assert [stance is not None for stance in stances] == [False, True, False, False, False, True]


def test_misuse_is_named(scorer):
    with pytest.raises(UsageError, match="a list of texts"):
        scorer.score("one text")
    with pytest.raises(UsageError, match="record 1 cannot be used"):
        scorer.score(["fine", None])
    with pytest.raises(UsageError, match="time zone"):
        stream_app.Monitor(scorer).advance(datetime.fromisoformat("2026-01-01T00:00"))

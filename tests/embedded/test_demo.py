import re
import subprocess
import sys
from datetime import datetime

from stream_app.demo import SHIFT_BEFORE_END, SHIFTED_TARGET, TARGETS, synthetic_rows
from stream_app.match import Matcher
from stream_app.records import Post
from tests.embedded.runs import read, started
from tests.services.process import http_get


def test_the_stream_is_seeded_varied_and_about_its_targets():
    rows, matcher = synthetic_rows(), Matcher(TARGETS)
    assert rows == synthetic_rows() != synthetic_rows(seed=1)
    assert len({row["text"] for row in rows}) > 0.8 * len(rows)
    assert {row["lang"] for row in rows} == {"en", "zh"}
    for row in rows:
        assert [match.target for match in matcher.match(Post(source="plain", **row))] == [row["about"]]


def test_the_demo_finds_its_one_shift_and_stays_up(tmp_path):
    with started("demo", "--port", 0, "--out", tmp_path) as process:
        shown = ""
        while "Ctrl-C" not in shown:
            line = process.stdout.readline()
            assert line, process.stderr.read()
            shown += line
        assert SHIFTED_TARGET in http_get(re.search(r"http://\S+", shown)[0] + "/api/alerts")
        process.terminate()
        assert process.wait(60) == 0
    assert "synthetic" in shown and "stance_shift" in shown

    alerts = read(tmp_path / "alerts.jsonl")
    assert {(alert["target"], alert["direction"]) for alert in alerts} == {(SHIFTED_TARGET, "down")}
    [shift] = [alert for alert in alerts if alert["kind"] == "stance_shift"]
    end = datetime.fromisoformat(read(tmp_path / "posts.jsonl")[-1]["created_at"])
    assert abs(end - SHIFT_BEFORE_END - datetime.fromisoformat(shift["started_at"])).total_seconds() < 1800
    assert shift["drivers"][0]["name"] in ("battery", "电池")


def test_help_imports_nothing_heavy():
    code = "import sys, stream_app.cli; print(*{'numpy', 'onnxruntime', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"

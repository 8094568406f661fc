import re

import orjson

from stream_app.aggregate.record import rfc3339
from stream_app.page.assets import static_files
from stream_app.page.report import write_report
from tests.store.records import T0, monitored, post, turning_stream


def figures(path):
    return orjson.loads(re.search(r'id="figures">(.*?)</script>', path.read_text(encoding="utf-8"))[1])


def test_a_long_run_gives_a_small_report_that_ends_on_its_last_window(tmp_path):
    record = monitored(turning_stream())[0][-1] | {"window": "5m"}
    ends = rfc3339(range(T0, T0 + 30 * 86400, 60))
    write_report(tmp_path / "report.html", (record | {"end": end} for end in ends), [])
    assert (tmp_path / "report.html").stat().st_size < 200_000
    assert figures(tmp_path / "report.html")["targets"][0]["points"][-1]["end"] == ends[-1]


def test_every_target_is_there_and_no_name_becomes_markup(tmp_path):
    names = ["</script><b>$style", *(f"target {number}" for number in range(30))]
    write_report(tmp_path / "report.html", *monitored([post(number, target=name) for number, name in enumerate(names)]))
    assert {line["target"] for line in figures(tmp_path / "report.html")["targets"]} == set(names)
    assert "<b>" not in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_both_languages_have_the_same_messages_with_the_same_blanks():
    def blanks(language):
        messages = re.findall(r'^  "?([\w.]+)"?:\s+(.*),$', static_files()[f"locales/{language}.js"].text, re.MULTILINE)
        return {key: set(re.findall(r"{\w+}", text)) for key, text in messages if not key.endswith(".one")}

    assert len(blanks("en")) > 100
    assert blanks("en") == blanks("zh")

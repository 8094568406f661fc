"""The page in real Chromium, on posts with chosen scores."""

import re

import pytest
from playwright.sync_api import expect

from stream_app.page.report import write_report
from tests.page.client import served
from tests.store.records import fill, monitored, post, turning_stream

pytestmark = pytest.mark.services

HOSTILE = '<img src=x onerror="alert(1)">' + "w" * 80


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    astral = post(9000, f"😡😡 𠮷 Apple 的电池 太差 {HOSTILE}", time=60, stance="against", aspects=["电池"])
    astral["aspects"][0]["evidence"] = [{"text": "太差", "start": 15, "end": 17, "score": -0.9, "weight": 0.8}]
    with served(
        tmp_path_factory.mktemp("page"), [*turning_stream(), *turning_stream(HOSTILE, first=2000), astral]
    ) as client:
        yield client


def test_marks_count_code_points_and_text_stays_text(client, tab):
    tab.goto(f"{client.url}/#/posts")
    tab.get_by_role("searchbox").fill("電池")
    tab.keyboard.press("Enter")
    expect(tab.locator(".post")).to_have_count(1)
    assert tab.locator(".post mark").all_inner_texts() == ["Apple", "电池", "太差"]
    expect(tab.locator(".post .words")).to_contain_text(HOSTILE)
    expect(tab.get_by_role("searchbox")).to_be_focused()


@pytest.mark.parametrize("by", ["keyboard", "mouse", "touch"])
def test_a_point_of_a_chart_leads_to_its_posts(client, tab, by):
    tab.goto(f"{client.url}/#/target?target=Apple&window=1h")
    chart = tab.locator(".chart").first
    show, pick = {
        "keyboard": (lambda: chart.press("ArrowLeft"), lambda: chart.press("Enter")),
        "mouse": (chart.hover, chart.click),
        "touch": (chart.tap, chart.tap),
    }[by]
    show()
    expect(chart.locator(".tip")).to_contain_text("Posts240")
    pick()
    expect(tab.locator(".heading")).to_contain_text("240 posts")


def test_dragging_zooms(client, tab):
    tab.goto(f"{client.url}/#/target?target=Apple")
    chart = tab.locator(".chart").first
    chart.drag_to(chart, source_position={"x": 300, "y": 100}, target_position={"x": 600, "y": 100})
    expect(tab.locator(".heading p")).to_contain_text(re.compile(r"2015 01:\d\d – 02:\d\d"))


def test_the_queue_takes_quick_keys_skips_and_undoes(client, tab):
    first, _, third, _ = (each["id"] for each in client.get("queue", target="Apple", limit=4)["posts"])
    tab.goto(f"{client.url}/#/label?target=Apple")
    tab.wait_for_selector(".stage")
    with tab.expect_response(lambda response: '"stance":null' in (response.request.post_data or "")):
        tab.keyboard.type("1s23u")
    rows = client.request("GET", "/api/export/labels.csv").body.decode().splitlines()[1:]
    assert [row.split(",")[-4:] for row in rows] == [
        ['"favor"', "True", '"plain"', f'"{first}"'],
        ['"against"', "True", '"plain"', f'"{third}"'],
    ]


def test_every_view_fits_a_phone_in_chinese(client, tab):
    tab.set_viewport_size({"width": 360, "height": 740})
    tab.goto(client.url)
    tab.get_by_role("button", name="中文").click()
    alert = client.get("alerts", target=HOSTILE)["alerts"][0]["id"]
    titles = {
        "alerts": "预警",
        "posts": "帖子",
        f"alert?id={alert}": "转差",
        f"label?target={HOSTILE}": "标注",
        "": "总览",
    }
    for view, title in (titles | {f"target?target={HOSTILE}": HOSTILE}).items():
        tab.goto(f"{client.url}/#/{view}")
        expect(tab.locator("h1")).to_contain_text(title)
        assert tab.evaluate("document.documentElement.scrollWidth") == 360, view
        assert tab.locator("img").count() == 0


def test_signing_in_waiting_filling_and_losing_the_server(tmp_path, tab):
    with served(tmp_path, token="sixteen characters") as client:
        tab.goto(client.url)
        for token, answer in (("wrong", "not accepted"), ("sixteen characters", "Waiting for posts")):
            tab.get_by_label("Token").fill(token)
            tab.keyboard.press("Enter")
            expect(tab.locator("main")).to_contain_text(answer)
        fill(client.store, turning_stream())
        expect(tab.locator(".card")).to_contain_text("1,200 posts", timeout=15_000)
    expect(tab.locator("#notice")).to_contain_text("not answering", timeout=15_000)


def test_the_report_draws_each_target_with_no_server(tmp_path, tab):
    write_report(tmp_path / "report.html", *monitored(turning_stream() + turning_stream(HOSTILE, first=2000)))
    tab.goto((tmp_path / "report.html").as_uri())
    expect(tab.locator(".card .chart:has(path.line):has(.flag)")).to_have_count(2)
    expect(tab.locator("details[open] blockquote").first).to_contain_text("battery drains")
    assert set(tab.locator(".card h2").all_inner_texts()) == {"Apple", HOSTILE}

    write_report(tmp_path / "report.html", [], [])
    tab.reload()
    expect(tab.locator("main")).to_contain_text("No post matched")

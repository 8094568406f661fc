"""The whole loop in real Chromium, on the demo and the shipped model."""

import csv
import re
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import expect

from stream_app.config import Settings
from stream_app.demo import SHIFTED_TARGET, synthetic_rows
from stream_app.enrich import Model
from tests.page.command import Serving
from tests.services.process import wait_until

pytestmark = pytest.mark.services

KEYS = {"favor": "1", "against": "2", "none": "3"}
LABELS = 40


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    with Serving(folder, "demo", "--out", folder / "out") as serving:
        wait_until((folder / "out" / "report.html").exists, "the end of the demo's stream")
        yield serving.client


def test_from_the_alert_to_its_posts_to_labels_to_a_model_to_an_export(demo, tab):
    tab.goto(demo.url)
    tab.locator(".alert-row", has_text=re.compile(f"toward {SHIFTED_TARGET} fell")).first.click()
    tab.locator(".rank", has_text=re.compile("batter|电池")).first.click()
    expect(tab.locator(".post").first).to_contain_text(re.compile("batter|电池", re.IGNORECASE))
    posts_address = tab.url

    corrected = tab.locator(".post").first
    corrected.get_by_role("button", name="Against").click()
    expect(corrected).to_contain_text("Your label")

    intended = {row["text"]: row["intended"] for row in synthetic_rows()}
    tab.get_by_role("link", name="Label").click()
    text = tab.locator(".stage .words")
    for _ in range(LABELS):
        shown = text.inner_text()
        tab.keyboard.press(KEYS[intended[shown]])
        expect(text).not_to_have_text(shown)
    expect(tab.locator(".tally b").first).to_have_text(str(LABELS))

    tab.get_by_role("button", name="Adapt the model").click()
    expect(tab.locator(".working")).to_be_visible()
    assert demo.get("status")["targets"]  # the server goes on answering
    expect(tab.locator(".report")).to_contain_text("Accuracy", timeout=120_000)
    folder = Path(tab.locator(".use pre").inner_text().removeprefix("--model ").strip('"'))
    assert SHIFTED_TARGET in Model.load(folder).error_rates["targets"]

    tab.goto(posts_address)
    tab.wait_for_selector(".post")
    tab.locator(".menu summary").click()
    with tab.expect_download() as download:
        tab.get_by_role("link", name="CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    expect(tab.locator(".heading p")).to_contain_text(f"{len(rows)} post")
    assert (rows[0]["text"], rows[0]["label"]) == (corrected.locator(".words").inner_text(), "against")


def test_suggestions_are_configuration(demo, tab):
    tab.goto(f"{demo.url}/#/target?target={SHIFTED_TARGET}")
    tab.get_by_role("button", name="Find suggestions").click()
    expect(tab.locator(".copyable pre")).to_be_visible(timeout=120_000)
    (target,) = Settings(**yaml.safe_load(tab.locator(".copyable pre").inner_text())).targets
    assert target.name == SHIFTED_TARGET
    assert "诺维克" in target.match

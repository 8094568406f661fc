import shutil

import pytest
from playwright.sync_api import sync_playwright

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need chromium on PATH"
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=FLAGS) as browser:
        yield browser


@pytest.fixture
def tab(browser):
    """Fails the test on a script error, a breach of the content policy, or a request to anywhere but loopback."""
    problems = []
    own = ("http://127.0.0.1:", "file:", "data:")
    with browser.new_context(locale="en-GB", timezone_id="UTC", has_touch=True) as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: problems.append(error.message))
        tab.on(
            "console",
            lambda line: line.type == "error" and "Failed to load" not in line.text and problems.append(line.text),
        )
        tab.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        yield tab
    assert problems == []

import json
import subprocess
import sys

import pytest

from tests.parse.payloads import bluesky_event
from tests.services.process import wait_until
from tests.sources.conftest import service  # noqa: F401
from tests.sources.test_live import SOON, frames
from tests.worker.deployment import Deployment

pytestmark = pytest.mark.services


@pytest.fixture
def deployment(tmp_path, bootstrap):
    with Deployment(tmp_path, bootstrap, "localhost:8001") as deployment:  # nothing here calls Triton
        yield deployment


def test_a_pipe_is_sent_and_an_input_with_nothing_usable_fails(deployment):
    assert "Sent 2 posts" in deployment.command("produce", "-", input='{"text": "a"}\n{"text": "b"}\n').stderr
    assert deployment.command("produce", "-", input='{"no": "text"}\n', check=False).returncode == 1
    assert len(deployment.values("rejected")) == 1


def test_a_live_source_stops_on_sigterm_and_resumes_from_its_cursor(deployment, service):  # noqa: F811
    name, cursors = f"bluesky:ws://{service.host}", deployment.folder / "cursors.json"
    command = [sys.executable, "-m", "stream_app", "produce", name, "--config", deployment.file, "--cursors", cursors]

    service.script["/subscribe"] = [frames(bluesky_event("hello", rkey="1", time_us=SOON))] * 1000
    for _ in range(2):
        service.requests.clear()
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                wait_until(lambda: len(service.requests) > 3 and cursors.exists(), "the cursor")
            finally:
                process.terminate()
            assert "Sent 1 posts" in process.stderr.read()
        assert process.returncode == 0
    assert json.loads(cursors.read_text()) == {name: str(SOON)}
    assert "cursor" in service.queries("/subscribe")[0]

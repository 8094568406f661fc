import pytest

from stream_app.config.page import PageSettings
from stream_app.errors import UsageError
from stream_app.page.guard import Guard
from tests.page.client import served
from tests.store.records import post

TOKEN = "correct horse battery"
LABEL = {"source": "plain", "id": "1", "target": "Apple", "stance": "none"}


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    with served(tmp_path_factory.mktemp("local"), [post(1)]) as client:
        yield client


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    with served(tmp_path_factory.mktemp("locked"), [post(1)], token=TOKEN) as client:
        yield client


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "page.example"])
def test_any_address_but_loopback_needs_a_token(host):
    with pytest.raises(UsageError, match="STANCEWATCH_PAGE__TOKEN"):
        Guard(PageSettings(host=host))


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("[::1]:1", 200), ("rebound.example", 403), ("127.0.0.1.example:1", 403), ("[", 403)],
)
def test_a_rebound_name_is_refused(local, host, status):
    assert local.request("GET", "/api/posts", headers={"Host": host}).status == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_can_neither_read_nor_write(local, headers):
    assert local.request("GET", "/api/export/posts.csv", headers=headers).status == 403
    assert local.request("PUT", "/api/label", LABEL, headers).status == 403
    assert local.request("POST", "/api/adapt", {}, headers).status == 403
    assert local.get("posts")["posts"][0]["labels"] == {}


def test_a_form_cannot_start_a_job(local):
    assert local.request("POST", "/api/adapt", {}, {"Content-Type": "text/plain"}).status == 415
    assert local.get("adapt") == {"state": "idle"}


def test_a_link_from_elsewhere_opens_the_page_under_its_policy(local):
    response = local.request("GET", "/", headers={"Sec-Fetch-Site": "cross-site"})
    policy = response.headers["Content-Security-Policy"]
    assert response.status == 200
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


@pytest.mark.parametrize("path", ["/api/status", "/api/export/labels.csv", "/api/adapt", "/metrics", "/%61pi/status"])
@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wröng"}, {"Cookie": "stancewatch_session=0"}])
def test_data_needs_the_token(locked, path, headers):
    assert locked.request("GET", path, headers=headers).status == 401


def test_the_token_opens_a_session_under_any_name(locked):
    assert locked.request("GET", "/healthz").status == 200
    assert locked.request("POST", "/api/session", {}).status == 401
    cookie = locked.request("POST", "/api/session", {}, {"Authorization": f"Bearer {TOKEN}"}).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie and "horse" not in cookie
    headers = {"Cookie": cookie.partition(";")[0], "Host": "page.example"}
    assert locked.request("PUT", "/api/label", LABEL, headers | {"Origin": "http://page.example"}).status == 200
    assert locked.request("PUT", "/api/label", LABEL, headers | {"Origin": "http://other.example"}).status == 403

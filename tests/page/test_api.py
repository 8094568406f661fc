import orjson
import pytest

from stream_app.config import Settings
from stream_app.errors import StancewatchError
from stream_app.metrics import Metrics
from tests.page.client import served
from tests.store.records import post, turning_stream

LABEL = {"source": "plain", "id": "7", "target": "Apple", "stance": "none"}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with served(tmp_path_factory.mktemp("page"), turning_stream() + turning_stream("梨", 60, 5000)) as client:
        yield client


def test_the_overview_opens_on_the_time_of_the_data(client):
    overview = client.get("overview", window="1h")
    assert (overview["since"], overview["until"]) == ("2015-02-17T00:00:00Z", "2015-02-17T05:00:00Z")
    assert [(line["target"], line["posts"]) for line in overview["targets"]] == [("Apple", 1200), ("梨", 60)]
    points = overview["targets"][0]["points"]
    assert points[0]["stance"]["net"] > 0.5 > -0.5 > points[-1]["stance"]["net"]
    assert [line["target"] for line in client.get("overview", q="app")["targets"]] == ["Apple"]


def test_a_point_leads_to_exactly_its_posts(client):
    for point in client.get("series", target="Apple", window="1h", points=8)["points"]:
        assert client.get("posts", target="Apple", since=point["start"], until=point["end"])["total"] == point["posts"]


def test_an_alert_leads_to_the_posts_of_its_driver(client):
    alert = client.get("alert", id=client.get("alerts", target="Apple")["alerts"][0]["id"])
    aspect = next(driver["name"] for driver in alert["drivers"] if driver["kind"] == "aspect")
    assert client.get("posts", target="Apple", aspect=aspect, since=alert["started_at"])["total"] >= 390


def test_alerts_are_filtered_by_kind_and_direction(client):
    assert [each["kind"] for each in client.get("alerts", target="Apple", kind="stance_shift")["alerts"]] == [
        "stance_shift"
    ]
    joint = client.get("alerts", target="Apple", kind="sentiment_shift")["alerts"]
    assert [(each["kind"], each["also"][0]["kind"]) for each in joint] == [("stance_shift", "sentiment_shift")]
    assert client.get("alerts", direction="down")["alerts"]
    assert client.get("alerts", direction="up")["alerts"] == []


def test_paging_gives_each_post_once(client):
    page = client.get("posts", target="梨", limit=25)
    seen = page["posts"]
    while page["cursor"]:
        page = client.get("posts", target="梨", limit=25, cursor=page["cursor"])
        seen += page["posts"]
        assert page["total"] == 60
    assert [int(each["id"]) for each in seen] == list(range(5059, 4999, -1))


def test_a_label_shows_on_its_post_and_in_exports_until_it_is_withdrawn(client):
    assert orjson.loads(client.request("PUT", "/api/label", LABEL).body)["labels"]["correction"] == 1
    assert client.get("posts", target="Apple", q="7")["posts"][0]["labels"] == {"Apple": "none"}
    assert client.get("export/labels.jsonl") == LABEL | {"text": "Apple has a fine screen 7", "sampled": False}
    client.request("PUT", "/api/label", LABEL | {"stance": None})
    assert client.get("posts", target="Apple", q="7")["posts"][0]["labels"] == {}


def test_an_export_holds_all_that_the_filter_finds(client):
    assert len(client.request("GET", "/api/export/posts.jsonl").body.splitlines()) == 1260
    assert len(client.request("GET", "/api/export/posts.csv?target=Apple&stance=against").body.splitlines()) == 401
    hour = "target=Apple&window=1h&since=2015-02-17T01:00:00Z&until=2015-02-17T02:00:00Z"
    assert len(client.request("GET", f"/api/export/aggregates.jsonl?{hour}").body.splitlines()) == 12


@pytest.mark.parametrize(
    ("path", "status", "named"),
    [
        ("posts?since=yesterday", 400, "since"),
        ("posts?since=2016-01-01T00:00:00Z&until=2015-01-01T00:00:00Z", 400, "before"),
        ("posts?stance=against", 400, "target"),
        ("posts?limit=1000000", 400, "limit"),
        (f"posts?cursor={10**30}", 400, "cursor"),
        ("posts?tagret=Apple", 400, "tagret"),
        ("series?target=Apple&window=soon", 400, "window"),
        ("export/posts.csv?until=x", 400, "until"),
        ("alert?id=nope", 404, "not in the store"),
        ("nothing", 404, "no such"),
        ("../../pyproject.toml", 404, "no such"),
    ],
)
def test_a_bad_request_says_what_is_wrong(client, path, status, named):
    response = client.request("GET", f"/api/{path}")
    assert response.status == status
    assert named in orjson.loads(response.body)["error"]


@pytest.mark.parametrize("name", ["series", "topics", "posts"])
def test_the_ends_of_time_are_no_trouble(client, name):
    assert client.get(name, target="Apple", since="0001-01-01T00:00:00Z", until="9999-12-31T23:59:59Z")
    assert client.get(name, target="Apple", since="9999-01-01T00:00:00Z")


def test_the_revision_moves_with_new_posts(tmp_path):
    with served(tmp_path) as client:
        empty = client.get("status")
        client.store.add_posts([post(1)])
        assert empty["targets"] == []
        assert client.get("status")["revision"] > empty["revision"]


def test_metrics_are_served_beside_the_page(tmp_path):
    with served(tmp_path, metrics=Metrics(Settings())) as client:
        assert b"stancewatch_" in client.request("GET", "/metrics").body


def test_a_port_in_use_is_a_clear_error(client, tmp_path):
    with pytest.raises(StancewatchError, match="--port"), served(tmp_path, port=int(client.url.rpartition(":")[2])):
        pass

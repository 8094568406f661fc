import pytest

from stream_app.parse import encode_notice, encode_post
from stream_app.records import Notice, Post, Rejected
from tests.parse.payloads import (
    ONE_OF_EACH,
    PLAIN,
    bluesky_event,
    bluesky_v2_event,
    mastodon_frame,
    mastodon_status,
    parse,
    post_of,
    utc,
    v1_tweet,
    v2_frame,
    weibo_status,
)


def test_v1_tweet_uses_the_string_id_and_is_unescaped_once():
    post = post_of(v1_tweet("R&amp;D &gt; &amp;gt; &copy"))
    assert (post.id, post.source, post.author) == ("9007199254740993", "twitter", "mira")
    assert (post.text, post.created_at) == ("R&D > &gt; &copy", utc(2016, 8, 1, 20, 31, 13))


def test_v1_long_text_is_preferred():
    assert post_of(v1_tweet("cut…", full_text="full")).text == "full"
    assert post_of(v1_tweet("cut…", full_text="full", extended_tweet={"full_text": "fuller"})).text == "fuller"


def test_v1_retweet_has_the_whole_original_and_its_own_id():
    original = v1_tweet("cut", id_str="2", extended_tweet={"full_text": "the whole of it"})
    post = post_of(v1_tweet("RT @ode: cu…", truncated=False, retweeted_status=original))
    assert (post.id, post.repost, post.text) == ("9007199254740993", True, "the whole of it")


@pytest.mark.parametrize(
    "record",
    [
        v1_tweet("mine", quoted_status=v1_tweet("theirs")),
        v2_frame("mine", [{"id": "2", "text": "theirs"}], referenced_tweets=[{"type": "quoted", "id": "2"}]),
        weibo_status("mine", retweeted_status=weibo_status("theirs")),
        mastodon_status(
            '<p class="quote-inline">RE: https://a.example/1</p><p>mine</p>',
            quote={"state": "accepted", "quoted_status": mastodon_status("<p>theirs</p>")},
        ),
    ],
)
def test_quoted_words_are_kept_apart_from_the_authors(record):
    post = post_of(record)
    assert (post.text, post.quoted, post.repost) == ("mine", "theirs", False)


@pytest.mark.parametrize("noun", ["tweet", "post"])
def test_v2_reads_both_spellings(noun):
    repost = {"id": "3", "text": "RT @ode: cu", f"referenced_{noun}s": [{"type": "retweeted", "id": "2"}]}
    edit = {"id": "5", "text": "edited", f"edit_history_{noun}_ids": ["4", "5"]}
    original = {"id": "2", "text": "cut", f"note_{noun}": {"text": "long"}}
    posts = parse({"data": [repost, edit], "includes": {f"{noun}s": [original]}})
    assert [(post.id, post.text, post.repost) for post in posts] == [("3", "long", True), ("4", "edited", False)]


def test_v2_repost_without_its_original():
    post = post_of(v2_frame("RT @ode: their words", referenced_tweets=[{"type": "retweeted", "id": "2"}]))
    assert (post.text, post.repost, post.author) == ("their words", True, "mira")


def test_an_edit_has_the_id_and_the_time_of_its_first_version():
    first_id, edit_id = "1576994746135764992", "1576994789110992896"
    first = post_of(v2_frame("helo", id=first_id, created_at="2022-10-03T17:57:01.000Z"))
    history = [first_id, edit_id]
    edit = post_of(v2_frame("hello", id=edit_id, created_at="2022-10-03T18:20:00.000Z", edit_history_tweet_ids=history))
    assert (edit.id, edit.created_at) == (first.id, first.created_at)


def test_v2_with_default_fields_takes_the_time_from_the_id():
    assert post_of({"data": {"id": "1576994746135764992", "text": "hi"}}).created_at == utc(2022, 10, 3, 17, 57, 1)


def test_a_bad_post_in_a_page_is_rejected_alone():
    page = {"data": [{"id": "1", "text": "one"}, {"id": "2"}, {"id": "3", "text": "three"}]}
    first, rejected, third = parse(page)
    assert (first.text, third.text, rejected.position) == ("one", "three", "topic:0:7#2")
    assert '"id": "2"' in rejected.original


def test_bluesky_uses_the_servers_time_and_deletes_by_the_same_id():
    post = post_of(bluesky_event("hello", langs=["en-US"]))
    assert (post.created_at, post.author, post.lang) == (utc(2026, 9, 21, 14, 13, 20, 1), "did:plc:mira", "en")
    assert parse(bluesky_event("", operation="delete")) == [Notice("delete", "bluesky", post.id)]
    v2 = post_of(bluesky_v2_event("hello"))
    assert (v2.id, v2.text, v2.created_at) == (post.id, "hello", utc(2026, 9, 1, 10))


def test_mastodon_html_becomes_text():
    content = '<p>It&#39;s <a href="https://a.example/tags/x">#<span>Norvik</span></a><br>&lt;3</p><p>Two</p>'
    for record in (status := mastodon_status(content), [status], mastodon_frame(status)):
        post = post_of(record)
        assert (post.text, post.author, post.id) == ("It's #Norvik\n<3\n\nTwo", "mira@example.social", "61")


def test_mastodon_boost():
    post = post_of(mastodon_status("", reblog=mastodon_status("<p>hola</p>", id="60", language="es")))
    assert (post.id, post.text, post.repost, post.lang) == ("61", "hola", True, "es")


@pytest.mark.parametrize(
    ("record", "notice"),
    [
        ({"delete": {"status": {"id": 3, "id_str": "3"}}}, Notice("delete", "twitter", "3")),
        ({"data": {"delete": {"tweet": {"id": "3"}}}}, Notice("delete", "twitter", "3")),
        ({"id": "3", "action": "delete", "reason": "protected"}, Notice("delete", "twitter", "3")),
        ({"limit": {"track": 5}}, Notice("limit", "twitter")),
        ({"errors": [{"title": "operational-disconnect"}]}, Notice("other", "twitter")),
        ({"meta": {"result_count": 0}}, Notice("other", "twitter")),
        (b"\r\n", Notice("keep_alive", "plain")),
        ({"event": "delete", "payload": "3"}, Notice("delete", "mastodon", "3")),
        ({"stream": ["user"], "event": "filters_changed"}, Notice("other", "mastodon")),
        ({"did": "did:plc:a", "time_us": 1, "kind": "identity"}, Notice("other", "bluesky")),
        (bluesky_event("edited", operation="update"), Notice("other", "bluesky")),
    ],
)
def test_notices(record, notice):
    assert parse(record) == [notice]
    assert parse(encode_notice(notice)) == [notice]


def test_formats_may_be_mixed_and_survive_the_wire():
    posts = [item for item in parse(ONE_OF_EACH) if isinstance(item, Post)]
    assert [post.source for post in posts] == ["plain", *["twitter"] * 3, *["weibo"] * 4, *["bluesky"] * 2, "mastodon"]
    assert [post_of(encode_post(post)) for post in posts] == posts


def test_a_newer_wire_form_is_refused():
    (rejected,) = parse(encode_post(post_of(PLAIN)).replace(b'"stancewatch":1', b'"stancewatch":2'))
    assert isinstance(rejected, Rejected)
    assert "upgrade" in rejected.reason

import pytest

from stream_app.parse.limits import MAX_RECORD_CHARS, MAX_TEXT_CHARS
from stream_app.records import Rejected, Span
from tests.parse.payloads import PLAIN, RECEIVED, parse, post_of, utc


@pytest.mark.parametrize("text", ["  a &amp; <b>b</b>\r\n\u200b", "好//@甲:不好", "😡😡", "null"])
def test_text_is_unchanged(text):
    assert post_of({"text": text}).text == text


def test_optional_fields():
    post = post_of({**PLAIN, "target": " Norvik ", "aspects": [{"start": 9, "end": 16}], "repost": True})
    assert (post.target, post.aspects, post.repost) == ("Norvik", [Span(start=9, end=16)], True)
    bare = post_of({"text": "hi", "id": None, "created_at": "", "author": float("nan")})
    assert (bare.created_at, bare.author, bare.repost, bare.source) == (RECEIVED, None, False, "plain")
    assert post_of({"text": "RT @ode: hi"}).repost


def test_usual_names_in_any_case():
    post = post_of({"Tweet ID": 7, "TWEET": "hi", "createdAt": "2027-01-01", "User": {"name": "mira"}})
    assert (post.id, post.text, post.created_at, post.author) == ("7", "hi", utc(2027, 1, 1), "mira")


def test_plain_posts_under_data_are_not_taken_for_tweets():
    post = post_of({"data": [{"id": "1", "text": "a &amp; b", "date": "2027-01-01"}]})
    assert (post.source, post.text, post.created_at) == ("plain", "a &amp; b", utc(2027, 1, 1))


def test_a_date_and_a_time_column_are_joined():
    assert post_of({"text": "hi", "date": "2027-01-01", "time": "10:30"}).created_at == utc(2027, 1, 1, 10, 30)


def test_chinese_headers_mean_beijing_time():
    assert post_of({"正文": "好", "日期": "2027-01-01 10:00"}).created_at == utc(2027, 1, 1, 2)


def test_named_columns():
    record = {"text": "a title", "words": "hi", "when": "2027-01-01"}
    post = post_of(record, columns={"text": "Words", "created_at": "when"})
    assert (post.text, post.created_at) == ("hi", utc(2027, 1, 1))
    assert "--time-column" in parse(record, columns={"created_at": "whenn"})[0].reason


@pytest.mark.parametrize(
    ("given", "read"), [(2**53 + 1, str(2**53 + 1)), (10**25, str(10**25)), (12.0, "12"), ("7\t", "7")]
)
def test_ids_are_exact_strings(given, read):
    assert post_of({"id": given, "text": "hi"}).id == read


@pytest.mark.parametrize("ruined", ["1.47E+18", "1,47E+18", "1E+18", 1.47e18, None])
def test_a_ruined_or_missing_id_never_makes_two_posts_one(ruined):
    record = {"id": ruined, "text": "same"}
    first, second = parse([record, record])
    assert first.id != second.id
    assert parse([record, record]) == [first, second]


def test_a_lone_surrogate_is_replaced_in_place():
    post = post_of(b'{"text": "a\\ud83d b", "author": "\\udc80"}')
    assert (post.text, post.author) == ("a\ufffd b", "\ufffd")


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (b'{"text": "cut', "not valid JSON"),
        (b"42", "should be an object"),
        ({"words": "hi"}, "--text-column"),
        ({"id": 1, "comments": []}, "--text-column"),
        ({"text": None, "comments": []}, "should be a string"),
        ({"text": " "}, "empty"),
        ({"text": 5}, "should be a string"),
        ({"text": "hi", "id": [1]}, "the id"),
        ({"text": "hi", "created_at": "soon"}, "'soon'"),
        ({"text": "hi", "aspects": [{"start": 0, "end": 3}]}, "aspects[0]"),
        ({"text": "hi", "target": "x" * 201}, "limit"),
        pytest.param({"text": "x" * (MAX_TEXT_CHARS + 1)}, "limit", id="long"),
        pytest.param(b"[" * 100_000, "nested", id="deep"),
        pytest.param(b'{"id": ' + b"1" * 5000 + b"}", "digits", id="huge-number"),
    ],
)
def test_a_bad_record_is_rejected_with_its_reason_and_original(record, reason):
    (rejected,) = parse(record)
    assert isinstance(rejected, Rejected)
    assert rejected.position == "topic:0:7"
    assert reason in rejected.reason
    assert parse(rejected.original.encode()) == [rejected]


def test_bytes_that_are_not_utf8_are_shown():
    assert parse(b'{"text": "caf\xe9"}') == [Rejected("topic:0:7", "the message is not UTF-8", '{"text": "caf\\xe9"}')]


def test_only_the_start_of_an_oversized_record_is_kept():
    (rejected,) = parse(b"x" * (MAX_RECORD_CHARS + 1))
    assert "limit" in rejected.reason
    assert len(rejected.original) == 10_000

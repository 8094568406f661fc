"""What must hold for any input at all. The property tests and the fuzzer both check these."""

import orjson

from stream_app.config.inputs import InputSettings
from stream_app.config.query import QueryError, parse_query
from stream_app.config.targets import Target
from stream_app.errors import StancewatchError
from stream_app.match import Matcher
from stream_app.parse import encode_post
from stream_app.records import Post, Rejected
from stream_app.sources import read_input
from tests.parse.payloads import parse, post_of


def check_items(items):
    for item in items:
        if isinstance(item, Post):
            assert post_of(encode_post(item)) == item
        else:
            orjson.dumps(item)  # refuses a lone surrogate
            assert not isinstance(item, Rejected) or (item.reason and item.position)


def check_record(data):
    check_items(parse(data))


def check_file(path, data):
    path.write_bytes(data)
    items, problem = [], None
    try:
        items.extend(read_input(str(path), InputSettings()))
    except StancewatchError as error:
        problem = str(error)
    assert problem is None or str(path) in problem
    check_items(items)


def check_query(query, text):
    try:
        parse_query(query)
    except QueryError:
        return
    post = post_of({"text": f"{text}.", "author": "mira"})
    for match in Matcher([Target(name="Norvik", query=query)]).match(post):
        edges = [edge for span in match.spans for edge in span]
        assert match.terms
        assert all(start < end for start, end in match.spans)
        assert [0, *edges, len(post.text)] == sorted([0, *edges, len(post.text)])


def places_in(value):
    """Each (container, key) of a JSON value."""
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [place for key, child in children for place in [(value, key), *places_in(child)]]


QUERY_WORDS = (
    *["AND", "OR", "NOT", "NEAR/2", "NEAR/0", "(", ")", '"', "-", "*", "lang:en", "from:mira", "source:x"],
    *["apple", "pie", "app*", "#tag", "@user", '"apple pie"', "苹果", "蘋果", "ß", "😡", "#NoApple", "Norvik"],
)

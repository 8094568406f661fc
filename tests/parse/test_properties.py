import copy
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.parse.payloads import NOTICES, ONE_OF_EACH, post_of
from tests.parse.properties import QUERY_WORDS, check_file, check_query, check_record, places_in

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
any_text = st.text(st.characters(exclude_categories=()), max_size=20)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | any_text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(any_text, inner, max_size=3),
    max_leaves=5,
)
phrases = st.lists(st.sampled_from(QUERY_WORDS) | any_text, max_size=7).map(" ".join)


@quick
@given(st.sampled_from(ONE_OF_EACH + NOTICES), st.integers(0, 1000), json_values)
def test_any_value_anywhere_in_a_payload_is_read_or_rejected(payload, place, value):
    payload = copy.deepcopy(payload)
    places = places_in(payload)
    container, key = places[place % len(places)]
    container[key] = value
    check_record(json.dumps(payload).encode())


@quick
@given(st.binary())
def test_any_bytes_are_read_or_rejected(data):
    check_record(data)


@quick
@given(st.sampled_from([b"", b"text,id\n", b"id\ttext\n", b"[\n", b"{\n"]), st.text('{}[]",:\\\t\n\r a1'))
def test_any_file_is_read_or_refused_by_name(tmp_path_factory, opening, rest):
    check_file(tmp_path_factory.getbasetemp() / "any-file", opening + rest.encode())


@quick
@given(st.text(min_size=1).filter(str.strip))
def test_plain_text_is_never_changed(text):
    assert post_of({"text": text}).text == text


@quick
@given(phrases, phrases)
def test_any_query_is_refused_or_gives_spans_inside_the_text(query, text):
    check_query(query, text)

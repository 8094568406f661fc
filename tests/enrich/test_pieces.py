import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream_app.enrich import Model
from stream_app.pieces import PASSAGE_PIECES, normalise
from stream_app.tokens import POS_TAGS, read_aspects, read_words

READER = Model.load().reader
POST_LIKE = st.lists(
    st.sampled_from(
        ["#NoHillary", "@JoeBiden", "http://t.co/x", "&amp;", "soooooo", "HATE", "臺灣", "😡", "\u200b", " "]
    )
    | st.text(max_size=6)
).map("".join)


@pytest.mark.parametrize(
    ("text", "view"),
    [
        ("#NoHillary #trump2028", "#No Hillary #trump 2028"),
        ("看http://t.cn/Ab9這個", "看http这个"),
        ("this &amp; that", "this & that"),
        ("I HATE it soooooo much!!!!!", "I Hate it sooo much!!!"),
        ("100000 people", "100000 people"),
    ],
)
def test_what_the_model_reads(text, view):
    assert normalise(text)[0] == view


@given(POST_LIKE)
def test_every_offset_leads_back_in_order(text):
    view, origin = normalise(text)
    assert len(origin) == len(view) + 1
    assert list(origin) == sorted(origin)
    assert origin[-1] == len(text)


@pytest.mark.parametrize(
    ("text", "name", "mentioned"),
    [
        ("😀 &amp; #NoHillary now", "Hillary Clinton", ["Hillary"]),
        ("Bill Clinton and Hillary Clinton", "Hillary Clinton", ["Hillary Clinton"]),
        ("a trumpet", "Trump", []),
        ("我支持臺灣", "台湾", ["臺灣"]),
        ("I write C++ daily", "c++", ["C++"]),
    ],
)
def test_mentions_are_found_from_the_name(text, name, mentioned):
    pieces = READER.read(text)
    assert [text[slice(*pieces.span(at.start, at.stop - 1))] for at in pieces.mentions(name)] == mentioned


def test_markers_in_a_post_are_text():
    assert not {0, 1, 2} & set(READER.read("<s> <pad> </s>").ids)


def test_a_long_text_is_cut_at_sentence_ends_and_loses_nothing():
    pieces = READER.read("This is one sentence of many. " * 200)
    passages = pieces.passages()
    assert [piece for passage in passages for piece in passage.ids] == pieces.ids
    assert max(len(passage.ids) for passage in passages) <= PASSAGE_PIECES
    assert len({passage.ids[-1] for passage in passages}) == 1


@given(POST_LIKE, st.integers(0, 1000))
def test_any_scores_give_ordered_words_and_a_forest(text, seed):
    pieces, rng = READER.read(text), np.random.default_rng(seed)
    length = len(pieces.ids) + 2
    scores = (rng.normal(size=shape) for shape in (length, (length, len(POS_TAGS)), (length, length)))
    words = read_words(text, pieces, *scores)
    edges = [edge for word in words for edge in (word.start, word.end)]
    assert edges == sorted(edges)
    for word in words:
        for _ in words:
            word = words[word.head - 1] if word.head else word
        assert word.head == 0


@pytest.mark.parametrize(("text", "term"), [("pureed basil,", "pureed basil"), ("屏幕的，", "屏幕"), ("C++;", "C++")])
def test_an_aspect_does_not_end_in_a_stop_or_a_particle(text, term):
    pieces = READER.read(text)
    spans = read_aspects(text, pieces, [0, *[1] * len(pieces.ids), 0])
    assert [text[start:end] for start, end in spans.values()] == [term]

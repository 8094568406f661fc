import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trainers.corpora.files import carve
from trainers.corpora.pooling import make_pool, merge
from trainers.corpora.text import detokenise, leak_key, move_span, tidy, unquote
from trainers.examples import CON, PRO, AspectLabel, Example, Label, TargetLabel

LONG = "The soup at the corner place was cold again today, and nobody there seemed to care at all"


def example(text, **labels):
    return Example(text, "en", "made-up", **labels)


def texts(examples):
    return [each.text for each in examples]


@pytest.mark.parametrize(
    ("held_out", "respelt"),
    [
        ("The soup (cold) wasn't good.", "the soup -LRB- cold -RRB- was n't good ."),
        ("@user soup is back, at last", r"@Chef_Ann's soup is back\u002c at last http://t.co/abc #SemST"),
        (LONG, f"As I said: {LONG}"),
        (LONG, f"{LONG[:-5]}…"),
        ("Fish & chips", "FISH &amp; CHIPS!!"),
        ("这个汤很难喝#晚饭#", "這個湯很難喝 {%#晚飯#%} {%网页链接%}"),
    ],
)
def test_a_held_out_text_is_dropped_under_any_spelling(held_out, respelt):
    others = [example(respelt), example("Another post")]
    for dev, test in (({"a": [example(held_out)]}, {}), ({}, {"a": [example(held_out)]})):
        pool = make_pool(others, dev, test, unlabelled=others)
        assert texts(pool.train) == texts(pool.unlabelled) == ["Another post"]


def test_dev_gives_way_to_test_and_test_stays_whole():
    test = {"b": [example("Shared"), example("Shared")]}
    dev = {"a": [example("shared!"), example("Reserved"), example("Dev only")]}
    pool = make_pool([example("reserved")], dev, test, [], reserved=["RESERVED"])
    assert texts(pool.dev["a"]) == ["Dev only"]
    assert texts(pool.test["b"]) == ["Shared", "Shared"]
    assert pool.train == []


def test_texts_without_letters_are_not_all_one_text():
    assert leak_key("😀") != leak_key("😡")


def test_carving_puts_a_sentence_on_one_side_under_any_spelling():
    lower, upper = ([example(spelling.format(n)) for n in range(1000)] for spelling in ("post {}", "POST {} !"))
    dev, train = carve(lower, "dev"), carve(upper, "train")
    assert 70 < len(dev) < 130
    assert len(dev) + len(train) == 1000
    assert not {leak_key(text) for text in texts(dev)} & {leak_key(text) for text in texts(train)}


def test_merging_keeps_every_label_of_a_text_and_averages_repeats():
    (merged,) = merge(
        [
            example("Tea is fine", targets=[TargetLabel("tea", stance=Label(PRO))], sentiment=Label(PRO)),
            example("Tea is fine", targets=[TargetLabel("Tea", stance=Label(CON)), TargetLabel("milk")]),
            example("Tea is fine", vad=(4.0, 3.0, None)),
        ]
    )
    assert merged.targets == [TargetLabel("tea", stance=Label((0.5, 0.5, 0.0))), TargetLabel("milk")]
    assert (merged.sentiment, merged.vad) == (Label(PRO), (4.0, 3.0, None))


def test_merging_keeps_the_weight_of_a_label():
    weak = Label(PRO, weight=0.7)
    post = example("Tea is fine", sentiment=weak, targets=[TargetLabel("tea", weak)], aspects=[AspectLabel(0, 3, weak)])
    assert merge([post]) == [post]


def test_a_complete_annotation_gains_opinions_but_no_spans():
    text = "Green tea is fine here"
    partial = example(text, aspects=[AspectLabel(6, 9, Label(CON), [(13, 17)]), AspectLabel(18, 22, Label(PRO))])
    (merged,) = merge([partial, example(text, aspects=[AspectLabel(0, 9, Label(PRO))], all_aspects=True)])
    assert merged.all_aspects
    assert merged.aspects == [AspectLabel(0, 9, Label(PRO), [(13, 17)])]


def test_texts_come_out_as_posted():
    tokens = "I do n't know -LRB- yet -RRB- , it ` s `` fine '' for $ 5 ."
    assert detokenise(tokens.split())[0] == """I don't know (yet), it's "fine" for $5."""
    assert unquote(r'"Why \""""this\""""\u002c  now \ud83d\ude00"') == 'Why "this", now 😀'
    assert tidy("開心{%#週末#%} \u200b") == "开心#周末#"


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.sampled_from(["tea", "Cup", "n't", ",", "(", ")", "'", '"', "s", "5"]), min_size=1))
def test_spans_follow_their_tokens_into_another_spelling(tokens):
    text, spans = detokenise(tokens)
    assert [text[start:end] for start, end in spans] == tokens
    other = " ".join(tokens).upper()
    for token, span in zip(tokens, spans, strict=True):
        if token.isalnum():
            assert other[slice(*move_span(span, text, other))] == token.upper()

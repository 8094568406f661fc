import re
from collections import Counter, defaultdict
from random import Random

import pytest

from trainers.examples import CON, NEITHER, PRO
from trainers.synthetic import generate
from trainers.synthetic.names import listed_names
from trainers.synthetic.wordings import expand, frames_for, load_wordings


@pytest.fixture(scope="module")
def posts():
    return generate(20_000, seed=1)


def test_a_seed_fixes_the_posts():
    assert generate(200, seed=3) == generate(200, seed=3) != generate(200, seed=4)


def test_posts_are_half_english_half_chinese_and_rarely_repeat(posts):
    assert Counter(post.lang for post in posts) == {"en": 10_000, "zh": 10_000}
    assert {post.corpus for post in posts} == {"synthetic"}
    assert len({post.text for post in posts}) > 0.97 * len(posts)


def test_no_notation_reaches_a_post(posts):
    assert [post.text for post in posts if re.search(r"[{}⟦⟧⟨⟩*|␣❨❩]|<~?[a-z_]+>", post.text)] == []


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_every_frame_expands_and_mentions_each_target_it_labels(lang):
    wordings, rng = load_wordings(lang), Random(0)
    for tags in {name.tags for names in listed_names(lang).values() for name in names}:
        for frame in {frame for stance in ("+", "-", "0", None) for frame in frames_for(wordings, tags, stance)}:
            slots = re.findall(r"\{#?([XYZ])\}", expand(frame.text, wordings, tags, frame.sign, rng))
            assert set(slots) == set("XYZ"[: len(frame.stances)]), frame.text


def test_a_target_without_a_mention_has_no_stance(posts):
    absent = [target for post in posts for target in post.targets if not target.spans]
    assert len(absent) > 2000
    assert {target.stance.shares for target in absent} == {NEITHER}


def test_spans_hold_the_mention(posts):
    mentions = {
        re.sub(r"\W", "", post.text[start:end].lower())
        for post in posts
        for target in post.targets
        if target.name == "Joe Biden" and post.lang == "en"
        for start, end in target.spans
    }
    assert mentions == {"joebiden", "biden", "presidentbiden"}


def test_aspects_are_distinct_and_polar_ones_have_an_opinion(posts):
    for post in posts:
        terms = [post.text[aspect.start : aspect.end] for aspect in post.aspects]
        assert len(set(terms)) == len(terms)
        assert all(term and term == term.strip() for term in terms)
        assert all(bool(aspect.opinions) == (aspect.sentiment.shares != NEITHER) for aspect in post.aspects)


def test_no_name_leans_to_a_side(posts):
    sides = defaultdict(list)
    for target in (target for post in posts for target in post.targets):
        if target.stance and target.stance.shares in (PRO, CON):
            sides[target.name].append(1 if target.stance.shares == PRO else -1)
    frequent = [signs for signs in sides.values() if len(signs) >= 40]
    assert len(frequent) > 30
    assert all(abs(sum(signs)) < 4 * len(signs) ** 0.5 for signs in frequent)

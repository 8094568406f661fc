from copy import deepcopy
from random import Random

import pytest

from trainers.examples import CON, PRO, AspectLabel, Example, Label, TargetLabel
from trainers.synthetic import swap_names


def about(name, text, lang="en"):
    return Example(text, lang, "real", targets=[TargetLabel(name, Label(CON))])


@pytest.mark.parametrize("seed", range(20))
def test_every_form_of_the_name_goes(seed):
    example = about("Hillary Clinton", "Hillary Clinton lies. @HillaryClinton, CLINTON! #stophillary2016 she won't win")
    swapped = swap_names(example, Random(seed))
    assert "hillary" not in swapped.text.lower()
    assert "clinton" not in swapped.text.lower()
    assert swapped.text.startswith(f"{swapped.targets[0].name} lies. @")
    assert swapped.text.endswith("2016 she won't win")
    assert len(swapped.targets[0].spans) == 4
    assert swapped.targets[0].stance == Label(CON)


@pytest.mark.parametrize("seed", range(20))
def test_other_spans_follow_their_words_and_the_original_is_untouched(seed):
    example = about("特朗普", "川普的演讲很差，拜登好", "zh")
    example.targets.append(TargetLabel("拜登", Label(PRO), spans=[(8, 10)]))
    example.aspects.append(AspectLabel(3, 5, Label(CON), [(6, 7)]))
    original = deepcopy(example)
    swapped = swap_names(example, Random(seed))
    aspect = swapped.aspects[0]
    assert swapped.text != example.text
    assert swapped.text[aspect.start : aspect.end] == "演讲"
    assert swapped.text[slice(*aspect.opinions[0])] == "差"
    assert swapped.text[swapped.targets[1].spans[0][1] :] == "好"
    assert example == original


def test_a_short_name_goes_from_a_hashtag_where_a_capital_sets_it_off():
    swapped = swap_names(about("Joe Biden", "#UnitedForJoe #joey"), Random(0))
    assert swapped.targets[0].spans == [(10, len(swapped.text) - 6)]
    assert swapped.text.endswith(" #joey")


@pytest.mark.parametrize(
    ("name", "text"),
    [("Donald Trump", "Build the wall"), ("Donald Trump", "I play the trumpet"), ("gun control", "gun control now")],
)
def test_nothing_is_swapped_without_a_mentioned_person_or_brand(name, text):
    assert swap_names(about(name, text), Random(0)) is None

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.trainers.tiny import TRAIN, tiny_recipe
from trainers.distil import Teacher
from trainers.examples import PRO, Example, Label, TargetLabel
from trainers.fit import on_device
from trainers.lessons import Lessons
from trainers.losses import losses
from trainers.remix import ask_more, remix
from trainers.train import new_network

posts = st.sampled_from(TRAIN)


def test_left_out_targets_are_in_no_lesson(tmp_path):
    recipe = tiny_recipe(tmp_path, left_out=("Ana Ruiz",))
    out = Example("secret", "en", "made", targets=[TargetLabel("Ana Ruiz", Label(PRO))])
    lessons = Lessons([*TRAIN, out], new_network(recipe, TRAIN)[1], recipe)
    assert out not in lessons.examples
    assert TRAIN[0] in lessons.examples


def test_filling_a_batch_changes_no_loss_and_leaves_one_shape_for_each_length(tmp_path):
    recipe = tiny_recipe(tmp_path, steps=30)
    network, collator = new_network(recipe, TRAIN)
    teacher = Teacher(new_network(recipe, TRAIN)[0], "en", 32)
    lessons = Lessons(TRAIN, collator, recipe, dict.fromkeys(("en", "zh"), collator.reader))
    shapes = set()
    for step in range(recipe.steps):
        terms = []
        for lessons.filled in (False, True):
            batch = on_device(lessons[step])
            outputs = network.eval()(batch)
            terms.append(
                {n: t.item() for n, t in (losses(outputs, batch, recipe.parts) | teacher(outputs, batch)).items()}
            )
        assert terms[1] == pytest.approx(terms[0], rel=1e-3, abs=1e-3)
        assert batch["pieces"].numel() <= recipe.batch_pieces
        shapes.add((lessons.batches[step].lang, *(tensor.shape for tensor in batch.values())))
    assert len(shapes) == len({(batch.lang, batch.length) for batch in lessons.batches[: recipe.steps]})


@given(posts, posts, posts, st.integers(0, 1000))
def test_a_remixed_post_keeps_its_questions_and_none_of_its_labels(post, kin, stranger, seed):
    rng = Random(seed)
    mixed = remix(post, kin, stranger, rng)
    assert [target.name for target in mixed.targets] == [target.name for target in post.targets]
    assert {mixed.text[a.start : a.end] for a in mixed.aspects} <= {post.text[a.start : a.end] for a in post.aspects}
    asked = ask_more(mixed, kin, rng)
    assert all(asked.text[slice(*span)].endswith(t.name) for t in asked.targets for span in t.spans)
    assert not any(t.stance or t.sentiment for t in asked.targets)
    assert not any(aspect.sentiment for aspect in asked.aspects)
    assert not (asked.sentiment or asked.vad or asked.all_aspects or asked.words)

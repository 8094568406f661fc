from dataclasses import replace

import numpy as np
import torch

from tests.trainers.tiny import BEGIN, INSIDE, OUTSIDE, TRAIN, tiny_recipe
from trainers.distil import Teacher, _aspect_tags, align
from trainers.examples import Example, TargetLabel
from trainers.fit import fit
from trainers.lessons import Lessons
from trainers.predict import classify
from trainers.train import new_network


def test_aspect_tags_cross_from_one_vocabulary_to_another():
    student = torch.tensor([[[0, 0], [0, 3], [3, 7], [7, 11], [11, 16]]])  # <s>, "the", " bat", "tery", " life"
    teacher = torch.tensor([[[0, 0], [0, 3], [4, 11], [12, 14], [14, 16]]])  # <s>, "the", "battery", "li", "fe"
    tags = _aspect_tags(torch.tensor([[OUTSIDE, OUTSIDE, BEGIN, INSIDE, INSIDE]]), *align(student, teacher))
    assert tags.tolist() == [[OUTSIDE, OUTSIDE, BEGIN, INSIDE, INSIDE]]
    back = _aspect_tags(tags, *align(teacher, student))
    assert back[0, [1, 3, 4]].tolist() == [OUTSIDE, INSIDE, INSIDE]


def test_a_student_with_another_vocabulary_learns_stance_from_its_teacher_alone(tmp_path):
    posts = [post for post in TRAIN if post.lang == "en" and len(post.text) < 70]
    quick = {"synthetic_posts": 0, "encoder_rate": 5e-3, "head_rate": 5e-3, "languages": ("en",), "quantised_share": 0}
    recipe = tiny_recipe(tmp_path / "teacher", steps=80, batch_pieces=1_500, **quick)
    teacher, teachers_collator = new_network(recipe, posts)
    fit(teacher, Lessons(posts, teachers_collator, recipe), recipe)

    recipe = replace(
        recipe, encoder=tiny_recipe(tmp_path / "student", pieces=1_200).encoder, repeats={"": 0.4}, steps=160
    )
    student, collator = new_network(recipe, posts)
    bare = [Example(p.text, p.lang, p.corpus, targets=[TargetLabel(t.name) for t in p.targets]) for p in posts]
    lessons = Lessons(bare, collator, recipe, {"en": teachers_collator.reader})
    fit(student, lessons, recipe, teachers={"en": Teacher(teacher, "en", 32)})

    taught, learnt = (
        np.array([np.argmax(t.stance.shares) for post in classify(*model, bare) for t in post.targets])
        for model in ((teacher, teachers_collator), (student, collator))
    )
    assert np.bincount(taught).max() < 0.6 * len(taught)
    assert np.mean(taught == learnt) > 0.75

from datetime import timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.records import Notice, Post, Rejected
from stream_app.spool import in_time_order
from tests.embedded.runs import START


def post(number, minutes=0, text="text"):
    return Post(id=str(number), source="plain", lang="en", created_at=START + timedelta(minutes=minutes), text=text)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(-3, 3), st.sampled_from("ab"))), st.randoms())
def test_any_order_comes_out_the_same_and_oldest_first(fields, rng):
    posts = [post(*each) for each in fields]
    ordered = list(in_time_order(posts))
    rng.shuffle(posts)
    assert list(in_time_order(posts)) == ordered
    assert [(each.created_at, int(each.id)) for each in ordered] == sorted(
        (START + timedelta(minutes=minutes), number) for number, minutes, _ in set(fields)
    )


def test_deletes_follow_the_posts_and_long_posts_all_arrive():
    delete, rejected = Notice("delete", "plain", "1"), Rejected("file:1", "broken", "{")
    posts = [post(n, n, "long " * 20_000) for n in range(12)]
    assert list(in_time_order([delete, *reversed(posts), rejected])) == [rejected, *posts, delete]

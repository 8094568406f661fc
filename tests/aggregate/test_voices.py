import pytest
from pydantic import ValidationError

from stream_app.aggregate.mention import Mention, fingerprint, mentions_of
from stream_app.config.monitoring import MonitorSettings, step_seconds
from tests.monitor.streams import AGAINST, FAVOR, T0, crowd, last, mention, monitor, run


def day(mentions, **settings):
    return last(run(mentions, 5000, monitor(windows=["24h"], **settings))[0], "24h")


@pytest.mark.parametrize(
    ("text", "copy"),
    [
        ("Boycott them now", "RT @a: boycott  them NOW!! https://t.co/abc"),
        ("Boycott them now", "@b Boycott them, now @c.bsky.social"),
        ("这个电池太差了", "@小明 這個電池，太差了！http://t.cn/abc"),
        ("说得对", "说得对//@小明:这个电池太差了"),
    ],
)
def test_near_copies_share_a_fingerprint(text, copy):
    assert fingerprint(text) == fingerprint(copy)


@pytest.mark.parametrize(
    ("text", "other"),
    [("Apple 😍", "Apple 😡"), ("flight 12", "flight 13"), ("@Apple很好", "@Apple很差"), ("a.co/x很好", "a.co/x很差")],
)
def test_other_words_are_another_text(text, other):
    assert fingerprint(text) != fingerprint(other)


def test_mentions_of_a_post_survive_the_wire():
    sentiment = {"positive": 0.1, "negative": 0.7, "neutral": 0.2}
    post = {
        **{"id": "1", "source": "plain", "lang": "en", "author": None, "repost": False, "supported": True},
        **{"created_at": "2026-01-01T00:00:01.5Z", "text": "The\nBattery", "model": "v1", "sentiment": sentiment},
        "vad": {"valence": 2.0, "arousal": 3.0, "dominance": 4.0},
        "aspects": [{"term": term, "sentiment": sentiment} for term in ("Battery", "a", "Handle")],
        "targets": [
            {"target": name, "matched": ["@handle"], "stance": {"favor": favor, "against": 0.2}, "sentiment": sentiment}
            for name, favor in [("A", 0.3), ("B", 0.4)]
        ],
    }
    first, second = mentions_of(post)
    assert (first.target, first.time, first.aspects) == ("A", T0 + 1.5, {"battery": -0.6})
    assert second.scores == [0.4, 0.2, 0.1, 0.7, 0.1, 0.7, 2.0, 3.0, 4.0]
    assert Mention.loads(first.dumps()) == first


def test_copies_and_a_loud_author_are_one_voice_each():
    copies = crowd(1500, 0, 1, gap=20, name="copy", text="the same words")
    loud = crowd(120, 0, 1, gap=200, name="loud", author="loud")
    record = day(crowd(98, 1, 0) + copies + loud)
    assert (record["posts"], record["voices"]) == (1718, 100)
    assert record["amplification"] == pytest.approx(1618 / 1718, abs=1e-4)
    assert record["stance"] == day(crowd(98, 1, 0) + crowd(2, 0, 1, name="q"))["stance"]


def test_an_authors_posts_share_their_voice_and_reposts_are_theirs():
    own = [mention(1, 0, FAVOR, author="a"), mention(2, 1, AGAINST, author="a")]
    reposts = [mention(f"r{i}", 2, FAVOR, text="post number 1", repost=True) for i in range(9)]
    record = day(own + reposts)
    assert (record["voices"], record["stance"]["net"], record["enough"]) == (1, 0, False)


def test_a_window_holding_only_later_copies_still_has_their_voice():
    record = last(run(crowd(100, 0, 1, text="the same words"))[0], "5m")
    assert (record["posts"], record["voices"]) == (25, 1)
    assert record["stance"]["against"] > 0.8


def test_unsupported_posts_are_counted_but_in_no_share():
    foreign = crowd(50, 0, 1, name="fr", lang="fr", supported=False)
    record = day(crowd(30, 1, 0) + foreign)
    assert (record["posts"], record["unsupported"], record["voices"], record["amplification"]) == (80, 50, 30, 0)
    assert record["stance"] == day(crowd(30, 1, 0))["stance"]
    assert day(foreign)["stance"] == {"favor": 0, "against": 0, "none": 1, "net": 0, "net_low": -1, "net_high": 1}


def test_split_by_platform_and_language():
    record = day(crowd(30, 1, 0) + crowd(20, 0, 1, name="w", source="weibo", lang="zh"))
    weibo = record["platforms"]["weibo"]
    assert weibo == record["languages"]["zh"]
    assert (weibo["posts"], weibo["voices"]) == (20, 20)
    assert weibo["stance_net"] < -0.8 < 0.8 < record["platforms"]["plain"]["stance_net"]
    assert record["vad"] == {"valence": 2.5, "arousal": 3.5, "dominance": 3.0}


def test_aspects_are_grouped_and_ranked_by_voices():
    mentions = [
        *crowd(3, 1, 0, aspects={"battery life": -1.0, "电池": -0.5, "screen": 0.5}),
        *crowd(2, 1, 0, name="q", aspects={"电池": 0.5}),
        *crowd(40, 1, 0, name="copy", text="the same words", aspects={"price": -1.0}),
    ]
    assert day(mentions, categories={"Power": ["Battery", "電池"]})["aspects"] == [
        {"name": "Power", "posts": 5, "net": -0.25},
        {"name": "screen", "posts": 3, "net": 0.5},
        {"name": "price", "posts": 40, "net": -1.0},
    ]


def test_a_busy_window_keeps_exact_posts_and_estimates_the_rest():
    mentions = [m._replace(aspects={"battery": -1.0, m.id: 0.0}) for m in crowd(15_000, 0.6, 0.2, gap=0.4)]
    record = day(mentions + crowd(3000, 0, 1, gap=2, name="copy", text="the same words"))
    assert record["posts"] == record["platforms"]["plain"]["posts"] == 18_000
    assert record["voices"] == pytest.approx(15_001, rel=0.04)
    assert record["aspects"][0] == {"name": "battery", "posts": pytest.approx(15_000, rel=0.04), "net": -1.0}
    assert record["stance"]["net"] == pytest.approx(0.4 * 0.85, abs=0.04)


def test_steps():
    steps = {"90s": 10, "5m": 60, "1h": 300, "6h": 900, "24h": 3600, "7d": 21600}
    assert {window: step_seconds(window) for window in steps} == steps


@pytest.mark.parametrize("window", ["5", "0m", "1.5h", "an hour", "99991s", "9999d"])
def test_a_bad_window_is_refused(window):
    with pytest.raises(ValidationError, match="such as"):
        MonitorSettings(windows=[window])

import numpy as np
import pytest

from stream_app.aggregate.aspects import Categories
from stream_app.detect.explain import explain
from stream_app.detect.phrases import OwnNames, phrases
from stream_app.detect.shift import UNIT, VOICE, ShiftDetector
from tests.monitor.streams import AGAINST, FAVOR, T0, crowd, epoch, mention, monitor, run

CALM = crowd(600, 0.5, 0.2)
DAY = 86400


def alerts_of(mentions, batch=500, **settings):
    return run(mentions, batch, monitor(windows=["24h"], **settings))[1]


def kinds(alerts):
    return [(alert["kind"], alert["direction"]) for alert in alerts]


def fall():
    """200 posts, and from 2,400 s on 200 more of which many complain about the battery."""
    after = [
        mention(f"c{i}", m.time - T0, AGAINST, text=f"the battery drains fast {i}", aspects={"battery": -0.9})
        if i % 2
        else m
        for i, m in enumerate(crowd(200, 0.5, 0.2, start=2400, seed=1, name="q", aspects={"screen": 0.2}))
    ]
    return crowd(200, 0.5, 0.2, aspects={"screen": 0.2}) + after


def test_a_shift_is_one_alert_that_says_when_how_far_and_why():
    (alert,) = alerts_of(fall(), categories={"power": ["battery"]})
    assert kinds([alert]) == [("stance_shift", "down")]
    assert abs(epoch(alert["started_at"]) - T0 - 2400) < 240
    assert epoch(alert["detected_at"]) - T0 < 2400 + 100 * 12
    assert alert["before"] > 0.1 > -0.1 > alert["after"]
    drivers = {(driver["kind"], driver["name"]) for driver in alert["drivers"] if driver["share"] > 0.7}
    assert drivers == {("aspect", "power"), ("phrase", "battery drains"), ("phrase", "drains fast")}
    assert len(alert["examples"]) == 5
    assert all("battery" in example["text"] for example in alert["examples"])


@pytest.mark.parametrize("batch", [1, 7, 333])
def test_alerts_do_not_depend_on_batching(batch):
    storm = crowd(100, 0, 1, start=500, gap=1, name="copy", text="the same words")
    spike = crowd(200, 0.25, 0.6, start=4500, gap=1, name="spike")
    expected = alerts_of(fall() + storm + spike, 10_000)
    assert [alert["kind"] for alert in expected] == ["amplification", "stance_shift", "volume_spike"]
    assert alerts_of(fall() + storm + spike, batch) == expected


def test_a_slide_is_one_episode_and_the_recovery_another():
    mixes = [(0.9, 0.0), (0.5, 0.4), (0.05, 0.9), (0.9, 0.0)]
    stream = [m for i, mix in enumerate(mixes) for m in crowd(200, *mix, start=i * 2400, seed=i, name=f"{i}-")]
    assert kinds(alerts_of(stream)) == [("stance_shift", "down"), ("stance_shift", "up")]
    assert len(alerts_of(stream, alerts={"episode": "0s"})) == 3


def test_sentiment_is_watched_apart_from_stance():
    stream = [m._replace(scores=[0.1, 0.1, *m.scores[:2], *m.scores[4:]]) for m in fall()]
    assert kinds(alerts_of(stream)) == [("sentiment_shift", "down")]


def with_sentiment(stream, sentiments):
    return [
        m._replace(scores=[*m.scores[:2], *s.scores[:2], *m.scores[4:]])
        for m, s in zip(stream, sentiments, strict=True)
    ]


def step(at, count=600, seed=0):
    return crowd(at, 0.7, 0.1, seed=seed) + crowd(count - at, 0.2, 0.6, start=at * 12, seed=seed + 1, name="q")


@pytest.mark.parametrize("seed", range(2, 12, 2))
def test_stance_and_sentiment_that_fall_together_are_one_alert(seed):
    stream = with_sentiment(step(300), step(300, seed=seed))  # either may be first to pass the bar
    (alert,) = alerts_of(stream)
    (sentiment,) = alert["also"]
    assert (alert["kind"], sentiment["kind"]) == ("stance_shift", "sentiment_shift")
    assert sentiment["after"] < sentiment["before"] - 0.3
    assert "stance fell" in alert["summary"] and "sentiment fell" in alert["summary"]
    assert alerts_of(stream, batch=7) == [alert]


def test_sentiment_that_follows_stance_is_the_same_episode_but_stance_is_never_hidden():
    (alert,) = alerts_of(with_sentiment(step(300), step(450, seed=2)))
    assert (alert["kind"], alert["also"]) == ("stance_shift", [])
    later_stance = with_sentiment(step(450, seed=2), step(300))
    assert kinds(alerts_of(later_stance)) == [("sentiment_shift", "down"), ("stance_shift", "down")]
    assert alerts_of(later_stance, batch=7) == alerts_of(later_stance)


def test_stance_and_sentiment_that_part_ways_are_two_alerts():
    rising = [m._replace(scores=m.scores[1::-1]) for m in step(300, seed=2)]
    found = kinds(alerts_of(with_sentiment(step(300), rising)))
    assert sorted(found) == [("sentiment_shift", "up"), ("stance_shift", "down")]


def test_near_copies_raise_amplification_and_nothing_else():
    copies = [
        mention(f"copy{i}", 3000 + i, AGAINST, text=f"@user{i} Boycott them NOW! https://t.co/{i}") for i in range(1500)
    ]
    (alert,) = alerts_of(CALM + copies)
    assert alert["kind"] == "amplification"
    assert epoch(alert["started_at"]) == T0 + 3000
    assert alert["after"] > 0.9
    assert "Boycott" in alert["examples"][0]["text"]


def test_a_text_that_is_merely_common_is_no_amplification():
    assert alerts_of(CALM + crowd(70, 1, 0, gap=100, name="thanks", text="thank you")) == []


@pytest.mark.parametrize(("start", "gap"), [(3000, 1), (3000, 30), (-1500, 12)])
def test_a_loud_author_raises_nothing(start, gap):
    assert alerts_of(CALM + crowd(120, 0, 1, start=start, gap=gap, name="loud", author="loud")) == []


def test_a_small_community_is_still_heard():
    stream = [m._replace(author=i % 10) for i, m in enumerate(fall())]
    assert kinds(alerts_of(stream)) == [("stance_shift", "down")]


def test_a_change_of_model_is_no_shift():
    harsher = crowd(600, 0.1, 0.7, start=3606, name="q", model="v2")  # both versions run for an hour
    assert alerts_of(CALM + harsher) == []
    assert ("stance_shift", "down") in kinds(alerts_of(CALM + [m._replace(model="v1") for m in harsher]))


def test_unsupported_posts_move_nothing():
    assert alerts_of(CALM + crowd(300, 0, 1, start=3600, name="fr", supported=False)) == []


def test_a_deleted_post_is_no_example():
    shown = {example["id"] for example in alerts_of(fall())[0]["examples"]}
    subject = monitor()
    for post_id in shown:
        subject.forget("plain", post_id)
    examples = run(fall(), subject=subject)[1][0]["examples"]
    assert examples
    assert not shown & {example["id"] for example in examples}


def test_a_stream_that_begins_after_a_stray_old_post_is_no_spike():
    assert alerts_of([mention("stray", -T0), *CALM]) == []


def test_a_daily_rush_is_a_spike_only_when_it_is_new():
    def rush(start):
        return crowd(300, 0.4, 0.3, start=start, gap=3, name=f"rush{start}-")

    hour = 3600
    days = crowd(4 * 720, 0.4, 0.3, gap=120) + [m for day in range(4) for m in rush(day * DAY + 9 * hour)]
    alerts = alerts_of(days + rush(3 * DAY + 15 * hour))
    assert [(a["kind"], epoch(a["started_at"]) - T0) for a in alerts] == [
        ("volume_spike", 9 * hour),
        ("volume_spike", 3 * DAY + 15 * hour),
    ]
    assert alerts[1]["after"] >= 3 * alerts[1]["before"]


@pytest.mark.parametrize("shares", [(0.4, 0.3, 0.3), (0.01, 0.04, 0.95)])
def test_false_alarms_stay_within_the_budget(shares):
    voices = np.zeros(1_000_000, VOICE)
    voices["time"] = np.arange(len(voices))
    labels = np.random.default_rng(0).choice(3, len(voices), p=shares)
    voices["probabilities"] = (np.array([FAVOR, AGAINST, (0, 0)]) * UNIT)[labels]
    detector = ShiftDetector(false_alarm_seconds=50_000, min_changes={"stance_shift": 0})
    assert 5 <= sum(len(detector.update({"stance_shift": part})) for part in np.split(voices, 100)) <= 20


def test_a_word_that_is_common_or_vague_drives_nothing():
    before = [mention(i, 0, (FAVOR, AGAINST)[i % 3 == 0], text="the flight") for i in range(200)]
    after = [mention(f"a{i}", 0, AGAINST, text="flight, lost luggage, people want more") for i in range(20)]
    drivers, _ = explain(before, after, lambda voice: voice.scores[1] - voice.scores[0], Categories({}))
    assert [driver["name"] for driver in drivers] == ["lost luggage"]


def test_the_targets_own_names_drive_nothing():
    (alert,) = alerts_of([m._replace(matched=["Drains"]) for m in fall()])
    assert not any("drains" in driver["name"] for driver in alert["drivers"])
    own_names = OwnNames(["Joe Biden", "@united", "诺维克"])
    topics = ["biden", "joebiden", "united flight", "@united", "维克", "flight", "电池"]
    assert [topic for topic in topics if topic not in own_names] == ["flight", "电池"]


def test_phrases_are_content_words_and_their_pairs():
    assert phrases("@united my Flight delayed, again http://t.co/x") == {"flight", "delayed", "flight delayed"}
    assert {"电池", "续航"} <= phrases("這個電池續航太差了")

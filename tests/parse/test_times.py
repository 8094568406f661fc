import pytest

from tests.parse.payloads import RECEIVED, parse, post_of, utc


def time_of(value, **settings):
    return post_of({"text": "hi", "created_at": value}, **settings).created_at


@pytest.mark.parametrize(
    "value",
    [
        "2015-02-24T19:35:00Z",
        "2015-02-24t19:35:00z",
        "2015-02-24 11:35:00 -0800",
        "2015-02-24 19:35:00 UTC",
        "2015-02-24 14:35 EST",
        "2015/2/24 19:35",
        "2/24/2015 7:35 PM",
        "24/02/15 19:35:00",
        "24.02.2015 19:35",
        "24-Feb-15 19:35",
        "Feb 24th, 2015 at 7:35pm",
        "7:35 PM · Feb 24, 2015",
        "Tuesday, 24 February 2015 19:35",
        "Tue Feb 24 19:35:00 +0000 2015",
        "Tue, 24 Feb 2015 20:35:00 +0100",
        "Tue Feb 24 2015 11:35:00 GMT-0800 (Pacific Standard Time)",
        "2015年02月25日 03:35",
        "2015年2月25日 上午3:35",
        "20150224193500",
        1424806500,
        "1424806500000",
        1424806500000000,
        42059.815972222,
    ],
)
def test_spellings_of_one_moment(value):
    assert time_of(value) == utc(2015, 2, 24, 19, 35)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("刚刚", RECEIVED),
        ("21秒前", utc(2027, 1, 10, 3, 59, 39)),
        ("3小时前", utc(2027, 1, 10, 1)),
        ("今天06:09", utc(2027, 1, 9, 22, 9)),
        ("昨天 12:30", utc(2027, 1, 9, 4, 30)),
        ("09-08", utc(2026, 9, 7, 16)),
        ("01-09 08:00", utc(2027, 1, 9)),
        ("1月9日 08:00", utc(2027, 1, 9)),
        ("2019年02月04日 10:48", utc(2019, 2, 4, 2, 48)),
    ],
)
def test_weibo_times_count_from_the_messages_time(value, expected):
    assert time_of(value) == expected


def test_an_ambiguous_date_is_not_guessed():
    assert "--date-order" in parse({"text": "hi", "date": "01/02/2024"})[0].reason
    assert time_of("01/02/2024", date_order="dmy") == time_of("01.02.2024") == utc(2024, 2, 1)
    assert time_of("01/02/2024", date_order="mdy") == utc(2024, 1, 2)


def test_the_zone_setting_applies_only_where_none_is_stated():
    assert time_of("2024-07-01 12:00", timezone="America/New_York") == utc(2024, 7, 1, 16)
    assert time_of("2024-07-01 12:00", timezone="+05:30") == utc(2024, 7, 1, 6, 30)
    assert time_of("2024-07-01 12:00Z", timezone="+05:30") == utc(2024, 7, 1, 12)


def test_a_future_date_is_kept():
    assert time_of("2099-01-01") == utc(2099, 1, 1)


@pytest.mark.parametrize(
    "value", ["10:30", "2024-02-30", "Feb 2024", "2024-01-05 10:00 CST", "0001-01-01", 12, True, 1e300]
)
def test_an_incomplete_or_impossible_time_is_rejected(value):
    assert "cannot read the time" in parse({"text": "hi", "created_at": value})[0].reason

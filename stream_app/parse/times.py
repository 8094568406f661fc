"""Times as platforms, crawlers and spreadsheets write them. Each value is read alone."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Any

from stream_app.config.inputs import DateOrder, zone_named
from stream_app.parse.fields import BadRecord, is_blank, shown
from stream_app.parse.origin import Origin

BEIJING = timezone(timedelta(hours=8))

_YEARS = range(1900, 9999)
_EXCEL_EPOCH = datetime.combine(date(1899, 12, 30), time())
_MONTHS = "january february march april may june july august september october november december"
_MONTH = {name[:length]: n for n, name in enumerate(_MONTHS.split(), 1) for length in (3, 4, len(name))}
_ZONE_HOURS = {
    "z": 0, "utc": 0, "gmt": 0, "est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
    "cet": 1, "cest": 2, "hkt": 8, "jst": 9,
}  # fmt: skip
_SECONDS = {"秒": 1, "分": 60, "分钟": 60, "分鐘": 60, "小时": 3600, "小時": 3600, "天": 86400}
_DAYS_AGO = {"今天": 0, "昨天": 1, "前天": 2}

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_AGO = re.compile(rf"(\d{{1,6}}) ?({'|'.join(_SECONDS)})前")
_CHINESE = re.compile(r"[年月天]|^\d\d?-\d\d?(?: |$)")
_CLOCK = re.compile(
    r"(?:(?<=\d)t|(?P<half>[上下]午) ?)?(?<!\d)(?P<hour>\d\d?)[:：](?P<minute>\d\d)"
    r"(?:[:：](?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)? ?(?:(?P<meridiem>[ap])\.?m\.?)?"
    rf" ?(?P<zone>{'|'.join(_ZONE_HOURS)})? ?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?![\d/.-]))?"
)
_FILLER = re.compile(r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|at|of)\b|(?<=\d)(?:st|nd|rd|th)\b|\([a-z ]+\)$")
_DATE_PART = re.compile(r"\d+|[^\W\d年月日]+")
_YEAR_LAST = re.compile(r"(?<![\d/-])(\d\d?)[/-](\d\d?)[/-]\d\d")


class _Ambiguous(Exception):
    pass


def parse_time(value: Any, origin: Origin, zone: tzinfo = UTC) -> datetime | None:
    """In UTC; None for an empty value. `zone` is for a time that states none, unless the settings name another."""
    if is_blank(value):
        return None
    try:
        moment = _read(value, origin, zone)
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=_zone(origin, zone))
        if moment.year in _YEARS:
            return moment.astimezone(UTC)
    except _Ambiguous:
        raise BadRecord(
            f"the date {shown(value)} is ambiguous: say which comes first with --date-order dmy or --date-order mdy"
        ) from None
    except (ValueError, OverflowError, OSError):
        pass
    raise BadRecord(f"cannot read the time {shown(value)}: write it like 2027-01-31T10:00:00Z, or see --time-column")


def date_order_shown_by(value: Any) -> DateOrder | None:
    """What a date such as 24/02/2015 says about the others of its file."""
    numbers = _YEAR_LAST.search(value) if isinstance(value, str) else None
    return _evident_order(int(numbers[1]), int(numbers[2])) if numbers else None


def _evident_order(first: int, second: int) -> DateOrder | None:
    return "dmy" if first > 12 >= second else "mdy" if second > 12 >= first else None


def _zone(origin: Origin, default: tzinfo) -> tzinfo | None:
    return zone_named(origin.settings.timezone) if origin.settings.timezone else default


def _read(value: Any, origin: Origin, zone: tzinfo) -> datetime:
    text = str(value).strip() if isinstance(value, str | int | float | date) else ""
    if len(text) > 100:
        raise ValueError
    if _NUMBER.fullmatch(text):
        return _from_number(text.replace(",", "."))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    now = origin.crawled_at or origin.received_at
    if text in ("刚刚", "剛剛"):
        return now
    if ago := _AGO.fullmatch(text):
        return now - timedelta(seconds=int(ago[1]) * _SECONDS[ago[2]])
    return _from_words(" ".join(text.lower().split()), origin, BEIJING if _CHINESE.search(text) else zone)


def _from_number(text: str) -> datetime:
    number = float(text)
    if len(text) in (8, 12, 14) and text.startswith(("19", "20")) and text.isdigit():
        return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
    if 20_000 < number < 80_000:  # a spreadsheet's count of days
        return _EXCEL_EPOCH + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 1e11:
            return datetime.fromtimestamp(number / per_second, UTC)
    raise ValueError


def _from_words(text: str, origin: Origin, zone: tzinfo) -> datetime:
    local = _zone(origin, zone)
    today = (origin.crawled_at or origin.received_at).astimezone(local).date()
    clock = _CLOCK.search(text)
    if clock is None:
        return datetime.combine(_day(text, today, origin), time(), local)
    day = _day(f"{text[: clock.start()]} {text[clock.end() :]}".strip(), today, origin)
    return datetime.combine(day, _time_of_day(clock), _stated_zone(clock) or local)


def _time_of_day(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if (half := clock["meridiem"] or clock["half"]) and hour <= 12:
        hour = hour % 12 + 12 * (half in ("p", "下午"))
    return time(hour, int(clock["minute"]), int(clock["second"] or 0), int((clock["fraction"] or "").ljust(6, "0")[:6]))


def _stated_zone(clock: re.Match[str]) -> tzinfo | None:
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        return timezone(-offset if clock["sign"] == "-" else offset)
    return timezone(timedelta(hours=_ZONE_HOURS[clock["zone"]])) if clock["zone"] else None


def _day(text: str, today: date, origin: Origin) -> date:
    if text in _DAYS_AGO:
        return today - timedelta(days=_DAYS_AGO[text])
    match _DATE_PART.findall(_FILLER.sub(" ", text)):
        case [month, day] if _CHINESE.search(text):
            past = (int(month), int(day)) <= (today.month, today.day)
            return date(today.year if past else today.year - 1, int(month), int(day))
        case [year, month, day] if (len(year) == 4 and year.isdigit()) or "年" in text:
            return date(_year(year), _MONTH.get(month) or int(month), int(day))
        case [month, day, year] if month in _MONTH:
            return date(_year(year), _MONTH[month], int(day))
        case [day, month, year] if month in _MONTH:
            return date(_year(year), _MONTH[month], int(day))
        case [first, second, year]:
            day_first = _is_day_first(int(first), int(second), "." in text, origin)
            return date(_year(year), int(second if day_first else first), int(first if day_first else second))
    raise ValueError


def _is_day_first(first: int, second: int, dotted: bool, origin: Origin) -> bool:
    order = origin.settings.date_order or _evident_order(first, second)
    if order is None and (dotted or first == second or first > 12):
        return True
    if order is None and (origin.find_date_order is None or (order := origin.find_date_order()) is None):
        raise _Ambiguous
    return order == "dmy"


def _year(text: str) -> int:
    year = int(text)
    return year + (2000 if year < 69 else 1900) if len(text) == 2 else year

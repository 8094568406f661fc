"""Files of labels, as people save them and as an adapted model keeps them."""

from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from stream_app.adapt.labels import LabelRow
from stream_app.config.inputs import InputSettings
from stream_app.match.fold import fold
from stream_app.parse.dispatch import reject
from stream_app.parse.fields import BadRecord, shown, whole_characters
from stream_app.parse.limits import MAX_TEXT_CHARS
from stream_app.parse.plain import target_of
from stream_app.records import Rejected
from stream_app.sources import read_rows

_STANCE_COLUMNS = ("stance", "label", "stancelabel", "立场", "立場", "标签", "態度", "态度")
_TARGET_COLUMNS = ("target", "topic", "目标", "目標", "对象", "话题")
# Numbers are left out: one data set's 0 is against, another's is none.
_SPELLINGS = {
    "favor": "favor favour infavor infavour for pro support supports supportive agree positive pos 支持 赞成 赞同 正面",
    "against": "against anti con oppose opposes opposed disagree negative neg 反对 负面",
    "none": "none neither neutral nostance unrelated 中立 中性 无 无关 无立场",
}
_STANCE_OF = {spelling: stance for stance, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_SAMPLED_OF = dict.fromkeys(("", "true", "yes", "y", "1", "是"), True) | dict.fromkeys(
    ("false", "no", "n", "0", "否"), False
)


def read_labels(name: str, settings: InputSettings, default_target: str | None = None) -> Iterator[LabelRow | Rejected]:
    for row in read_rows(name, settings):
        if isinstance(row, Rejected):
            yield row
            continue
        try:
            yield LabelRow(
                _text(row.values), _target(row.values, default_target), _stance(row.values), _sampled(row.values)
            )
        except BadRecord as error:
            yield reject(row.position, str(error), row.original)


def dump_labels(labels: Iterable[LabelRow]) -> bytes:
    """JSON Lines that `read_labels` reads back."""
    return b"".join(orjson.dumps(label._asdict(), option=orjson.OPT_APPEND_NEWLINE) for label in labels)


def _text(values: dict[str, Any]) -> str:
    text = values.get("text")
    if text is None:
        raise BadRecord("no text: name its column with --text-column")
    if not isinstance(text, str) or not text.strip() or len(text) > MAX_TEXT_CHARS:
        raise BadRecord(f"the text should be 1 to {MAX_TEXT_CHARS:,} characters, not {shown(text)}")
    return whole_characters(text)


def _target(values: dict[str, Any], default: str | None) -> str:
    if target := target_of({"target": _first(values, _TARGET_COLUMNS)}) or default:
        return target
    raise BadRecord("no target: add a target column, or name one with --target")


def _stance(values: dict[str, Any]) -> str:
    value = _first(values, _STANCE_COLUMNS)
    if value is None:
        raise BadRecord("no stance: write favor, against or none in a column named stance")
    if (spelling := fold(str(value))) not in _STANCE_OF:
        raise BadRecord(f"the stance should be favor, against or none, not {shown(value)}")
    return _STANCE_OF[spelling]


def _sampled(values: dict[str, Any]) -> bool:
    value = _first(values, ["sampled"])
    if (spelling := "" if value is None else fold(str(value))) not in _SAMPLED_OF:
        raise BadRecord(f"sampled should be true or false, not {shown(value)}")
    return _SAMPLED_OF[spelling]


def _first(values: dict[str, Any], columns: Iterable[str]) -> Any:
    return next((values[column] for column in columns if values.get(column) not in (None, "")), None)

"""How input is read, where the usual conventions do not fit."""

import io
import re
from datetime import datetime, tzinfo
from functools import cache
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import field_validator

from stream_app.config.section import Section

DateOrder = Literal["dmy", "mdy"]


class Columns(Section):
    """Names of the columns (or JSON keys) of plain input."""

    text: str | None = None
    id: str | None = None
    created_at: str | None = None
    author: str | None = None
    lang: str | None = None
    target: str | None = None


class InputSettings(Section):
    encoding: str = "utf-8"  # of files and stdin; Kafka messages are always UTF-8
    columns: Columns = Columns()
    timezone: str | None = None  # of times that state none; by default UTC, or +08:00 for Weibo
    date_order: DateOrder | None = None  # how to read 01/02/2024

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
        except LookupError:
            raise ValueError("should be a text encoding such as utf-8, gb18030, utf-16 or cp1252") from None
        return encoding

    @field_validator("timezone")
    @classmethod
    def _known_timezone(cls, timezone: str | None) -> str | None:
        try:
            if timezone is not None:
                zone_named(timezone)
        except (KeyError, ValueError, OSError):
            raise ValueError("should be a zone such as UTC, Asia/Shanghai or +08:00") from None
        return timezone


@cache
def zone_named(name: str) -> tzinfo | None:
    return datetime.strptime(name, "%z").tzinfo if re.match(r"[+-]\d", name) else ZoneInfo(name)

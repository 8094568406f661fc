"""JSON text to values, within the limits."""

import json
import re
from itertools import accumulate
from typing import Any

from stream_app.parse.fields import BadRecord
from stream_app.parse.limits import MAX_NESTING

# The standard decoder, since it keeps what real exports hold: lone surrogates, NaN, ids past 64 bits, raw tabs.
_DECODER = json.JSONDecoder(strict=False)
_ALL_BUT_BRACKETS = re.compile(r'(?:"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++)++', re.DOTALL)


def load_json(text: str) -> Any:
    if text.count("{") + text.count("[") > MAX_NESTING:
        depths = accumulate(1 if bracket in "[{" else -1 for bracket in _ALL_BUT_BRACKETS.sub("", text))
        if any(depth > MAX_NESTING for depth in depths):
            raise BadRecord(f"the record is nested over the limit of {MAX_NESTING} levels")
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise BadRecord(f"not valid JSON: {error.msg.removesuffix(' at')} at character {error.pos + 1}") from None
    except ValueError:
        raise BadRecord("not valid JSON: a number has thousands of digits") from None

"""An alert as a title and a body for people to read."""

import re
import unicodedata

from stream_app.detect import Alert

_MAX_NAME_CHARS = 80
_MAX_EXAMPLE_CHARS = 280
_MAX_EXAMPLES = 3

# Every service has its own markup and no common escape, so its characters become their full-width forms.
_FULL_WIDTH = {ord(character): ord(character) + 0xFEE0 for character in "<>@*_~`[]\\"}
_LINK_OR_ENCODED_WORD = re.compile(r"(?<=:)/(?=/)|(?<=\w)\.(?=[A-Za-z]{2})|=(?=\?)")


def title_of(alert: Alert) -> str:
    kind = alert["kind"].replace("_", " ")
    direction = f" {alert['direction']}" if alert["kind"].endswith("_shift") else ""
    return f"{inert(alert['target'], _MAX_NAME_CHARS)}: {kind}{direction} ({alert['severity']})"


def body_of(alert: Alert) -> str:
    lines = [alert["summary"], f"Began {alert['started_at']}, detected {alert['detected_at']}."]
    if drivers := [f"{inert(driver['name'], _MAX_NAME_CHARS)} ({driver['share']:.0%})" for driver in alert["drivers"]]:
        lines.append(f"Driven by {', '.join(drivers)}.")
    lines += [f"“{inert(example['text'], _MAX_EXAMPLE_CHARS)}”" for example in alert["examples"][:_MAX_EXAMPLES]]
    return "\n".join([*lines, f"Alert {alert['id']}"])


def inert(text: str, max_chars: int) -> str:
    """A stranger's text as one short line that no service reads as a mention, link, markup or header."""
    line = " ".join(text[:max_chars].split())
    line = "".join(character for character in line if unicodedata.category(character) not in ("Cc", "Cf"))
    line = _LINK_OR_ENCODED_WORD.sub(lambda found: chr(ord(found[0]) + 0xFEE0), line.translate(_FULL_WIDTH))
    return line + ("…" if len(text) > max_chars else "")

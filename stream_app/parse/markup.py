"""Markup inside a post's text: links, repost chains and HTML."""

import html
import re

# A link ends where ASCII ends: Chinese text follows one with no space between.
URL = re.compile(
    r"(?:(?i:https?://|(?<![a-z0-9])www\.)"
    r"|(?<![A-Za-z0-9.-])(?:[A-Za-z0-9-]{1,63}+\.){1,5}(?:com|org|net|gov|edu|info|app|news|social|[a-z]{2})/)"
    r"[!#-;=?-~]*"
)
# Weibo's `my words//@a:theirs`: what follows the first mark is someone else's.
CHAIN = re.compile(r"(?<!http:)(?<!https:)// ?@")
RETWEET = re.compile(r"^RT @\w+: ?")

_TAG = re.compile(r"</?([A-Za-z][A-Za-z0-9]*+)([^<>]*+)>")
_ALT = re.compile(r"""\balt=(?:"([^"]*)"|'([^']*)'|(\[[^\]\s]*\]|[^\s/]+))""")
_BREAKS = frozenset(("br", "p", "li", "blockquote", "div"))


def own_length(text: str) -> int:
    """How much of a text is the author's own words. Plain input keeps its repost chain in `text`."""
    chain = CHAIN.search(text) if "//" in text else None
    return chain.start() if chain else len(text)


def html_to_text(markup: str) -> str:
    """The words of the sanitised HTML that platforms serve, with emoticon images as their `alt` text."""
    # Entities are bounded, since int() refuses a number of thousands of digits.
    return re.sub(r"&#?\w{1,32};", lambda entity: html.unescape(entity[0]), _TAG.sub(_tag_text, markup)).strip()


def _tag_text(tag: re.Match[str]) -> str:
    name = tag[1].lower()
    alt = _ALT.search(tag[2]) if name == "img" else None
    return "".join(alt.groups("")) if alt else "\n" * (name in _BREAKS)

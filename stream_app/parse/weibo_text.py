"""Whose words are which in a Weibo post."""

import re
from typing import NamedTuple

from stream_app.parse.markup import CHAIN, own_length

_LINK = re.compile(rf"({CHAIN.pattern}[^\s:：/]{{0,40}} ?[:：]?)")
_DEFAULT_WORDS = re.compile(r"(?:转发微博|轉發微博|转发|轉發|快转微博|repost(?: weibo)?)?[。.]?", re.IGNORECASE)
_READ_MORE = re.compile(r"(?:\.\.\.|…) ?(?:全文(?:： ?http\S{1,200})?|展开(?:全文)?c?)$|(?<=[ \u200b])展开$")
_WITHDRAWN = re.compile(
    r"(?:抱歉[，,] ?(?:[此该](?:条)?(?:微博|内容)|由于|作者|根据|你暂时)|该(?:账号|微博)因)"
    r".{0,60}(?:删除|查看|可见|不适宜|不存在)"
)
_PADDING = " \t\r\n\u200b\u3000\xa0"


class Words(NamedTuple):
    text: str
    quoted: str | None
    repost: bool


def tidy(text: str) -> str:
    """Drop the padding, and the "read more" link of a body that was cut."""
    return _READ_MORE.sub("", text.strip(_PADDING)).strip(_PADDING)


def is_withdrawn(text: str | None) -> bool:
    """Whether this is Weibo's notice in place of a deleted or hidden post. Ask only about a post with no author."""
    return bool(text and _WITHDRAWN.match(text))


def split_words(body: str, original: str | None) -> Words:
    """Split `own//@a:theirs//@b:more`. A bare repost passes on the nearest words that anyone wrote."""
    body, original = tidy(body), tidy(original or "")
    end = own_length(body)
    own, chain = body[:end].strip(_PADDING), body[end:]
    if not _says_nothing(own) or not (chain or original or own.endswith("微博")):
        return Words(own, _joined(chain, original), repost=False)
    pieces = _LINK.split(chain)  # "", "//@a:", "theirs", "//@b:", "more"
    for index in range(2, len(pieces), 2):
        if not _says_nothing(words := pieces[index].strip(_PADDING)):
            return Words(words, _joined("".join(pieces[:index] + pieces[index + 1 :]), original), repost=True)
    return Words(original, chain or None, repost=True)


def _says_nothing(words: str) -> bool:
    return _DEFAULT_WORDS.fullmatch(words) is not None


def _joined(chain: str, original: str) -> str | None:
    return "\n".join(filter(None, (chain, original))) or None

"""Turning the data sets' spellings back into what people post, and recognising one text under all of them."""

import html
import re
import unicodedata
from collections.abc import Sequence

from stream_app.scripts import HAN, simplify

Span = tuple[int, int]

_END_LETTERS, _END_HAN = 50, 25  # about a dozen words
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_WEIBO_MARKUP = re.compile(r"\{%(.*?)%\}")
# A Latin mention runs to the next space, because TweetEval replaced all of that with "@user".
_VOLATILE = re.compile(r"https?://[!-~]*|\burl\d+|@[a-z0-9_][!-~’]*|@\w+|#semst|-[lr][rsc]b-|网页链接")
_NOT_LETTER = re.compile(r"[\W_]+")
_TREEBANK = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}
_TREEBANK |= {"``": '"', "''": '"', "`": "'"}
_TREEBANK_CODE = re.compile("|".join(_TREEBANK), re.IGNORECASE)
_JOINS_LEFT = re.compile(r"[.,!?;%)\]}]+|:|n't|'(s|m|d|re|ve|ll)|/", re.IGNORECASE)
_JOINS_RIGHT = {"(", "[", "{", "$", "#", "/"}
_CLITICS = {"s", "t", "m", "d", "re", "ve", "ll"}


def tidy(text: str) -> str:
    """Undo literal escapes and Weibo markup, convert to Simplified and collapse the spacing."""
    text = (
        _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
        .encode("utf-16", "surrogatepass")
        .decode("utf-16", "ignore")
    )
    text = _WEIBO_MARKUP.sub(r"\1", html.unescape(text))
    return " ".join(simplify(text).replace("\u200b", "").split())


def unquote(tweet: str) -> str:
    """Undo the layers of CSV and JSON quoting that the SemEval-2017 tweets went through."""
    tweet = tweet.strip()
    if tweet.startswith('"') and tweet.endswith('"'):
        tweet = tweet[1:-1]
    return tidy(re.sub(r'\\?"+', '"', tweet))


def leak_key(text: str) -> str:
    """What is left of a text without case, spacing, punctuation, mentions, links, escapes and script."""
    plain = unicodedata.normalize("NFKC", tidy(text)).casefold()
    return _NOT_LETTER.sub("", _VOLATILE.sub("", plain)) or plain


def leak_keys(text: str) -> set[str]:
    """Both ends of the key, so that a long text is still known after a cut, an addition or an edit at the other end."""
    key = leak_key(text)
    length = _END_HAN if HAN.search(key) else _END_LETTERS
    return {key[:length], key[-length:]}


def detokenise(tokens: Sequence[str]) -> tuple[str, list[Span]]:
    """Join Penn Treebank tokens as a person would type them. Returns the text and each token's span."""
    tokens = [_TREEBANK_CODE.sub(lambda found: _TREEBANK[found[0].lower()], token) for token in tokens]
    text, spans, joined = "", [], True
    open_quotes: set[str] = set()
    for token, following in zip(tokens, [*tokens[1:], ""], strict=True):
        if token == "'" and following.lower() in _CLITICS:
            left = right = True
        elif token in ('"', "'"):
            left, right = token in open_quotes, token not in open_quotes
            open_quotes ^= {token}
        else:
            left, right = bool(_JOINS_LEFT.fullmatch(token)), token in _JOINS_RIGHT
        text += token if left or joined else f" {token}"
        spans.append((len(text) - len(token), len(text)))
        joined = right
    return text, spans


def letters(text: str) -> str:
    return "".join(char.lower()[0] for char in text if char.isalnum())


def move_span(span: Span, source: str, destination: str) -> Span:
    """Find a span of `source` in another spelling of it: one with the same `letters`."""
    places = [index for index, char in enumerate(destination) if char.isalnum()]
    return places[len(letters(source[: span[0]]))], places[len(letters(source[: span[1]])) - 1] + 1

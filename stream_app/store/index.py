"""The search index: what a post is filed under, and the FTS5 expressions that find it again.

One inverted index answers every filter. Beside a post's words it holds *facets*, made-up words such as "about Apple
and against". Its row ids are in time order, so a period is a range of ids and "newest first" needs no sort.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from stream_app.aggregate.aspects import aspect_term
from stream_app.aggregate.mention import digest
from stream_app.enriched import SENTIMENTS, EnrichedPost
from stream_app.scripts import HAN, simplify

TIERS = 32
_COPY = "copy"  # in place of an aspect's sentiment, which is counted once for each text
_SERIAL_BITS = 25  # room for 33 million posts in one second, and for times up to the year 9999

_OWN_WORD = re.compile(rf"({HAN.pattern}|[\u2600-\u27bf\u3040-\u30ff\U0001f000-\U0001faff])")  # with kana and emoji
_QUERY_PART = re.compile(r'["“]([^"”]+)["”]|(\S+)')


def first_key(time: int) -> int:
    """The lowest key that a post of this second can have."""
    return time << _SERIAL_BITS


@lru_cache(maxsize=1 << 14)
def facet(*parts: str) -> str:
    return f"f{digest(*parts):x}0"  # the stemmer leaves alone what ends in a digit


def entry(post: EnrichedPost, fingerprint: int, first_copy: bool) -> str:
    """Everything that the post is filed under."""
    terms = [_words(post["text"]), facet("post"), facet("lang", post["lang"]), facet("source", post["source"])]
    terms.append(facet("text", str(fingerprint)))
    if first_copy:
        terms.append(facet("distinct"))
    aspects = {(aspect_term(aspect["term"]), aspect["sentiment"]["label"]) for aspect in post["aspects"]}
    for score in post["targets"]:
        target = score["target"]
        terms.append(facet("target", target))
        if not post["supported"]:
            continue
        terms.append(facet("stance", target, score["stance"]["label"]))
        terms.append(facet("sentiment", target, score["sentiment"]["label"]))
        if first_copy:
            terms.append(facet("tier", target, str(_tier(fingerprint))))
        for term, label in aspects:
            label = label if first_copy else _COPY
            terms.append(facet("aspect", target, term, label))
            if " " in term:
                terms += [facet("aspect word", target, word, label) for word in term.split()]
    return " ".join(terms)


def _tier(fingerprint: int) -> int:
    """Half of all texts are in tier 0, a quarter in tier 1, and so on: the top tiers are a random sample."""
    return TIERS - (fingerprint % (1 << TIERS)).bit_length()


def aspect_expression(target: str, name: str, members: Iterable[str] | None, label: str | None = None) -> str:
    """Posts that name an aspect or, with `members`, a category. With `label`, distinct texts of that sentiment."""
    kinds = ("aspect",) if members is None else ("aspect", "aspect word")  # "battery" takes in "battery life"
    terms = {aspect_term(term) for term in (name, *(members or ()))}
    labels = (label,) if label else (*SENTIMENTS, _COPY)
    return f"({' OR '.join(facet(kind, target, term, each) for kind in kinds for term in terms for each in labels)})"


def search_expression(query: str) -> str:
    """Posts with all the words and "quoted phrases" of a query. Nothing in it is read as FTS5 syntax."""
    parts = (_words(phrase or word).replace('"', " ") for phrase, word in _QUERY_PART.findall(query))
    return "(" + " ".join(f'"{part}"' for part in parts) + ")"


def _words(text: str) -> str:
    """Chinese has no spaces, so each character is a word, and a search for several is a phrase."""
    if not text.isascii():
        text = " ".join(_OWN_WORD.split(simplify(unicodedata.normalize("NFKC", text))))
    return text.replace("\0", " ")

"""The words and word pairs of a post that could name what it is about."""

import re
from collections.abc import Iterable
from itertools import pairwise

from stream_app.aggregate.aspects import aspect_term
from stream_app.aggregate.mention import wording
from stream_app.scripts import HAN, simplify

_WORD = re.compile(r"\w+(?:['’-]\w+)*|[^\w\s]")
_FUNCTION_WORDS = """
a about after again all also am amp an and any are as at back be because been before being but by can can't cant could
did didn't do does doesn't don't dont even ever for from get gets getting go going got had has have he her here him his
how i i'd i'll i'm i've if im in into is isn't it it's its just let like me more most much my no not now of off on one
only or our out over really rt said say says she should since so some still such than that that's the their them then
there these they they're this those to too u up ur us very via was we we're were what when where which while who why
will with won't would you you're your
一个 一些 一样 一直 不会 不是 不过 为了 为什么 也是 什么 他们 但是 你们 其实 只是 可以 可能 因为
大家 她们 如果 就是 已经 应该 怎么 我们 所以 所有 时候 没有 然后 现在 真是 真的 而且 自己 虽然 觉得
还是 还有 这个 这么 这些 这样 这是 这种 那个 那么 那些 都是 非常
"""
_STOP = frozenset(_FUNCTION_WORDS.split())
# These name no subject alone, but may in a pair: "wait time", "last flight".
_VAGUE_WORDS = """
absolutely actually against already always another anyone anything around away bad best better come coming day days
dear didnt doesnt doing done down each else enough every everyone everything feel few find first give gonna good great
guess guy guys he's hes hey keep know last little lol look looking looks lot made make makes making many matter maybe
mean might must need needs never new next nothing oh ok okay other others own people please pretty put real right same
saying see seems she's someone something stop sure take tell thank thanks there's thing things think thought through
time times today told tomorrow tonight true try trying two use used want wanted wants way week well went what's without
wow yeah year years yes yesterday yet
一下 一定 一次 一点 一种 一起 不能 不要 东西 事情 今天 今年 以为 以后 其他 出来 只有 只能 哈哈 哈哈哈 多少 尤其
希望 开始 很多 感觉 明天 昨天 是不是 最后 最近 有些 有人 有点 根本 比较 然而 特别 看到 看看 知道 确实 终于 结果
而是 认为 起来 还要 那样 问题 除了 需要
"""
_VAGUE = frozenset(_VAGUE_WORDS.split())


def content_words(text: str) -> list[str]:
    """The words in lower case and Simplified, with "" where a function word, link or punctuation stands."""
    return [word if _is_content(word) else "" for word in _words(simplify(wording(text)).lower())]


def phrases(text: str) -> set[str]:
    """Content words, and pairs of them that stand side by side, but for those that are wholly vague."""
    words = content_words(text)
    telling = {word for word in words if word and word.replace("’", "'") not in _VAGUE}
    pairs = ((a, b) for a, b in pairwise(words) if a and b and (a in telling or b in telling))
    return telling | {a + ("" if HAN.match(a) and HAN.match(b) else " ") + b for a, b in pairs}


class OwnNames:
    """Holds the aspects and phrases that only name the target, given its name and match terms."""

    def __init__(self, names: Iterable[str]) -> None:
        terms = {aspect_term(name).lstrip("@#") for name in names}
        self._words = {word for term in terms for word in (term, term.replace(" ", ""), *content_words(term)) if word}

    def __contains__(self, topic: str) -> bool:
        if HAN.search(topic):  # an unknown Chinese name is cut into pieces
            return any(topic in word or word in topic for word in self._words)
        return not self._words.isdisjoint(word.lstrip("@#") for word in (topic, *topic.split()))


def _words(text: str) -> list[str]:
    if not HAN.search(text):
        return _WORD.findall(text)
    import rjieba  # loads its dictionary

    return [word for word in rjieba.cut(text) if not word.isspace()]


def _is_content(word: str) -> bool:
    return 1 < len(word) <= 30 and word[0].isalpha() and word.replace("’", "'") not in _STOP

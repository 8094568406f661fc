"""The syntax of target queries. From the tightest binding to the loosest: NEAR/n, NOT, AND (or nothing), OR."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, NoReturn

MAX_QUERY_CHARS = 20_000
MAX_TERM_CHARS = 200
MAX_QUERY_DEPTH = 32

FIELDS = ("lang", "source", "from")


class Term(NamedTuple):
    """A word, phrase, #tag or @user. `text` is as typed, without quotes or the `*` of a prefix."""

    text: str
    prefix: bool = False

    def __str__(self) -> str:
        return self.text + "*" * self.prefix


@dataclass(frozen=True, slots=True)
class Filter:
    field: str
    value: str

    def __str__(self) -> str:
        return f"{self.field}:{self.value}"


@dataclass(frozen=True, slots=True)
class Not:
    part: "Query"


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple["Query", ...]


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple["Query", ...]


@dataclass(frozen=True, slots=True)
class Near:
    parts: tuple["Query", "Query"]
    words: int


Query = Term | Filter | Not | And | Or | Near


class QueryError(ValueError):
    """A query or a term that cannot be used."""


def parse_term(typed: str) -> Term:
    """Read a name or an entry of a `match` list: a literal phrase, or a prefix if it ends in `*`."""
    text = typed.strip()
    term = Term(text.removesuffix("*"), prefix=text.endswith("*"))
    if not any(unicodedata.category(char)[0] in "LNS" for char in term.text):
        raise QueryError("should hold a letter, a digit or a symbol")
    if len(text) > MAX_TERM_CHARS:
        raise QueryError(f"should have at most {MAX_TERM_CHARS} characters")
    return term


def parse_query(query: str) -> Query:
    if len(query) > MAX_QUERY_CHARS:
        raise QueryError(f"should have at most {MAX_QUERY_CHARS:,} characters")
    tree = _Parser(query).parse()
    if not is_anchored(tree) and not all(map(is_restriction, conjuncts(tree))):
        raise QueryError("would match posts that hold none of its terms: join NOT, lang: and source: with AND, not OR")
    return tree


def leaves(query: Query, wanted: bool = True) -> Iterator[tuple[Term | Filter, bool]]:
    """Each term and filter, and whether it is wanted (true) or excluded."""
    if isinstance(query, Term | Filter):
        yield query, wanted
    elif isinstance(query, Not):
        yield from leaves(query.part, not wanted)
    else:
        for part in query.parts:
            yield from leaves(part, wanted)


def conjuncts(query: Query) -> list[Query]:
    return [each for part in query.parts for each in conjuncts(part)] if isinstance(query, And) else [query]


def is_restriction(query: Query) -> bool:
    """Whether it only rules posts out, and asks for no words."""
    return not any(wanted and isinstance(leaf, Term) for leaf, wanted in leaves(query))


def is_anchored(query: Query) -> bool:
    """Whether it can hold only for a post with one of its terms or authors."""
    match query:
        case Filter():
            return query.field == "from"
        case Not():
            return False
        case And():
            return any(map(is_anchored, query.parts))
        case Or():
            return all(map(is_anchored, query.parts))
    return True


def _has_place(query: Query) -> bool:
    return isinstance(query, Term) or (isinstance(query, Or) and all(map(_has_place, query.parts)))


_TOKEN = re.compile(r'[()（）]|-(?=[^\s\d])|["“”][^"“”]*(?:["“”]\*?)?|[^\s()（）"“”]+')
_OPEN, _CLOSE, _QUOTES = ("(", "（"), (")", "）"), '"“”'


class _Parser:
    def __init__(self, query: str) -> None:
        self._query = query
        self._tokens = [(token.group(), token.start()) for token in _TOKEN.finditer(query)] + [("", len(query))]
        self._at = 0

    def parse(self) -> Query:
        tree = self._any_of(0)
        if self._next:
            self._fail("this bracket closes nothing")
        return tree

    @property
    def _next(self) -> str:
        return self._tokens[self._at][0]

    def _take(self, *tokens: str) -> bool:
        taken = self._next in tokens
        self._at += taken
        return taken

    def _any_of(self, depth: int) -> Query:
        parts = [self._all_of(depth)]
        while self._take("OR"):
            parts.append(self._all_of(depth))
        return Or(tuple(parts)) if len(parts) > 1 else parts[0]

    def _all_of(self, depth: int) -> Query:
        parts = [self._negation(depth)]
        while self._take("AND") or self._next not in ("", "OR", *_CLOSE):
            parts.append(self._negation(depth))
        return And(tuple(parts)) if len(parts) > 1 else parts[0]

    def _negation(self, depth: int) -> Query:
        if not self._take("NOT", "-"):
            return self._nearness(depth)
        part = self._negation(self._deeper(depth))
        return part.part if isinstance(part, Not) else Not(part)

    def _nearness(self, depth: int) -> Query:
        left = self._operand(depth)
        while self._next.partition("/")[0] == "NEAR":
            operator, distance = self._at, re.fullmatch(r"NEAR/([0-9]{1,3})", self._next)
            if not distance:
                self._fail("NEAR needs a distance from 0 to 999 words, as in NEAR/5")
            self._at += 1
            left = Near((left, self._operand(depth)), int(distance[1]))
            if not all(map(_has_place, left.parts)):
                self._fail("NEAR joins two terms, or two groups of terms joined by OR", operator)
        return left

    def _operand(self, depth: int) -> Query:
        start = self._at
        if self._take(*_OPEN):
            inner = self._any_of(self._deeper(depth))
            if not self._take(*_CLOSE):
                self._fail("this bracket is never closed", start)
            return inner
        leaf = self._leaf(self._next)
        self._at += 1
        return leaf

    def _leaf(self, token: str) -> Term | Filter:
        if token in ("", "AND", "OR", "NOT", "-", *_CLOSE) or token.partition("/")[0] == "NEAR":
            self._fail("a term is missing")
        if token[0] in _QUOTES:
            phrase = token.removesuffix("*")
            if len(phrase) < 2 or phrase[-1] not in _QUOTES:
                self._fail("this quote is never closed")
            return self._term(phrase[1:-1] + token[len(phrase) :])
        if re.fullmatch(r"and|or|not|near/\d+", token, re.IGNORECASE):
            self._fail(f'write {token.upper()} in capitals, or "{token}" in quotes for the word')
        if field := re.fullmatch(r"([A-Za-z_]+):(.*)", token):
            if field[1].lower() not in FIELDS or not field[2]:
                self._fail("a filter is lang:CODE, source:NAME or from:AUTHOR; put other text with a colon in quotes")
            return Filter(field[1].lower(), field[2])
        if "*" in token[:-1]:
            self._fail("* may only end a term")
        return self._term(token)

    def _term(self, typed: str) -> Term:
        try:
            return parse_term(typed)
        except QueryError as error:
            self._fail(f"a term {error}")

    def _deeper(self, depth: int) -> int:
        if depth == MAX_QUERY_DEPTH:
            self._fail(f"nested more than {MAX_QUERY_DEPTH} deep")
        return depth + 1

    def _fail(self, problem: str, token: int | None = None) -> NoReturn:
        place = self._tokens[self._at if token is None else token][1]
        before, after = self._query[max(place - 40, 0) : place], self._query[place : place + 30]
        excerpt = "".join(char if char.isprintable() else " " for char in before + after)
        indent = sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in before)
        raise QueryError(f"at character {place + 1}, {problem}\n    {excerpt}\n    {' ' * indent}^") from None

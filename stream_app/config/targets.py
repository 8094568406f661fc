"""What stance is taken toward, and which posts are about it."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from stream_app.config.query import parse_query, parse_term
from stream_app.config.section import Section

MAX_TARGETS = 10_000
MAX_MATCH_TERMS = 10_000


def _usable_term(text: str) -> str:
    return str(parse_term(text))


def _usable_query(text: str) -> str:
    parse_query(text)
    return text


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


TermText = Annotated[str, AfterValidator(_usable_term)]


class Target(Section):
    name: TermText
    match: Annotated[tuple[TermText, ...], Field(max_length=MAX_MATCH_TERMS), BeforeValidator(_listed)] = ()
    query: Annotated[str, AfterValidator(_usable_query)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_bare_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str | int) else value


def _distinct(targets: tuple[Target, ...]) -> tuple[Target, ...]:
    first: dict[str, int] = {}
    for index, target in enumerate(targets):
        earlier = first.setdefault(target.name.casefold(), index)
        if earlier != index:
            raise ValueError(f"targets[{index}].name {target.name!r} is a duplicate of targets[{earlier}].name")
    return targets


Targets = Annotated[tuple[Target, ...], Field(max_length=MAX_TARGETS), AfterValidator(_distinct)]

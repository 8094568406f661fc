"""The way the tests match a text."""

from stream_app.config.targets import Target
from stream_app.match import Matcher
from stream_app.records import Post
from tests.parse.payloads import RECEIVED


def matches(text, *targets, **fields):
    post = Post(**{"id": "1", "source": "plain", "lang": "en", "created_at": RECEIVED, "text": text, **fields})
    return Matcher([Target.model_validate(target) for target in targets]).match(post)


def found(text, target, /, **fields):
    """The parts of the text that the target's spans cover, or None if it does not match."""
    return next(([text[start:end] for start, end in match.spans] for match in matches(text, target, **fields)), None)

"""From matched posts to enriched posts. Both runtimes run these same steps; only the backend differs."""

from collections.abc import Generator, Iterable, Sequence
from datetime import UTC
from typing import Any, NamedTuple, TypeVar

import numpy as np
import orjson
import xxhash

from stream_app.enrich import batching, scores
from stream_app.enrich.backend import AsyncBackend, Backend, Tensors
from stream_app.enrich.batching import Passage
from stream_app.enrich.cache import Cache
from stream_app.enrich.graphs import FEATURE_OUTPUTS, SCORE_OUTPUTS, TOKEN_OUTPUTS
from stream_app.enrich.model import Model
from stream_app.enrich.scores import Row
from stream_app.enriched import STANCES, EnrichedPost
from stream_app.parse.markup import own_length
from stream_app.pieces import TARGET_PIECES, phrases_of
from stream_app.records import Match, Post

LANGUAGES = ("en", "zh", "und")
_SCORE_CACHE_BYTES = 48 << 20
_VECTOR_CACHE_BYTES = 24 << 20

Item = tuple[Post, Sequence[Match]]
Spans = tuple[tuple[int, int], ...]
Result = TypeVar("Result")
Steps = Generator[tuple[list[Tensors], Sequence[str]], list[Tensors], Result]  # yields work, is sent its outputs


class Question(NamedTuple):
    """All that a post's scores depend on."""

    text: str
    targets: tuple[tuple[str, Spans], ...]
    aspects: Spans | None

    @classmethod
    def about(cls, post: Post, matches: Sequence[Match]) -> "Question":
        targets = tuple((match.target, match.spans) for match in matches)
        if post.aspects is not None:
            return cls(post.text, targets, tuple((span.start, span.end) for span in post.aspects))
        own_words = post.text[: own_length(post.text)]
        return cls(own_words if own_words.strip() else post.text, targets, None)


class Enricher:
    """Holds the caches. Calls may overlap, from threads or tasks."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.cache_hits = 0
        self._scores, self._vectors = Cache(_SCORE_CACHE_BYTES), Cache(_VECTOR_CACHE_BYTES)
        self._adapters = model.adapters.targets if model.adapters else {}
        self._vector_shape = (model.card["phrase_count"], model.card["width"])

    def enrich(self, items: Sequence[Item], backend: Backend, *, tokens: bool = False) -> list[EnrichedPost]:
        return _drive(self._enrich(items, tokens), backend)

    async def enrich_async(
        self, items: Sequence[Item], backend: AsyncBackend, *, tokens: bool = False
    ) -> list[EnrichedPost]:
        steps = self._enrich(items, tokens)
        try:
            work = next(steps)
            while True:
                work = steps.send(await backend.infer(*work))
        except StopIteration as done:
            return done.value

    def features(self, items: Sequence[Item], backend: Backend) -> np.ndarray:
        """What `adapt` learns from: a row for each post and match."""
        questions = [Question.about(*item) for item in items]
        answers = _drive(self._ask(questions, SCORE_OUTPUTS + FEATURE_OUTPUTS), backend)
        return np.array(
            [scores.features(rows, slot) for rows in answers for slot in range(len(rows[0].passage.targets))]
        )

    def name_vectors(self, names: Sequence[str], backend: Backend) -> np.ndarray:
        """[name, width]: each as the encoder reads it alone."""
        vectors = _drive(self._target_vectors(set(names)), backend)
        return np.array([vectors[name][0] for name in names])

    def _enrich(self, items: Sequence[Item], tokens: bool) -> Steps[list[EnrichedPost]]:
        keys, known, new = [], dict[bytes, bytes](), dict[bytes, Question]()
        for post, matches in items:
            question, supported = Question.about(post, matches), post.lang in LANGUAGES
            keys.append(key := xxhash.xxh3_128_digest(orjson.dumps((*question, supported, tokens))))
            if not supported:
                known[key] = orjson.dumps(scores.unsupported(len(matches), tokens))
            elif cached := self._scores.get(key):
                known[key] = cached
            else:
                new[key] = question
        self.cache_hits += sum(post.lang in LANGUAGES for post, _ in items) - len(new)

        adapted = any(name in self._adapters for question in new.values() for name, _ in question.targets)
        answers = yield from self._ask(new.values(), SCORE_OUTPUTS + TOKEN_OUTPUTS * tokens + FEATURE_OUTPUTS * adapted)
        results = [
            scores.scores(q.text, rows, q.aspects, tokens) for q, rows in zip(new.values(), answers, strict=True)
        ]
        if adapted:
            self._adapt(list(new.values()), answers, results)
        for key, result in zip(new, results, strict=True):
            known[key] = orjson.dumps(result)
            self._scores.put(key, known[key])
        return [self._record(*item, orjson.loads(known[key])) for item, key in zip(items, keys, strict=True)]

    def _ask(self, questions: Iterable[Question], outputs: Sequence[str]) -> Steps[list[list[Row]]]:
        """For each question, the calibrated outputs of its passages."""
        posts = [self._passages(question) for question in questions]
        passages = [passage for post in posts for passage in post]
        vectors = yield from self._target_vectors({name for passage in passages for name in passage.targets})
        rows = yield from self._infer(passages, vectors, outputs)
        return [[rows[id(passage)] for passage in post] for post in posts]

    def _passages(self, question: Question) -> list[Passage]:
        names = [name for name, _ in question.targets]
        return [
            Passage(
                pieces,
                names,
                [pieces.mentions(*target) for target in question.targets],
                [pieces.within(*span) for span in question.aspects or ()],
            )
            for pieces in self.model.reader.read(question.text).passages()
        ]

    def _target_vectors(self, names: set[str]) -> Steps[dict[str, np.ndarray]]:
        """A target is encoded once, apart from any post."""
        count, width = self._vector_shape
        phrases = {name: phrases_of(name, self.model.card["phrases"], count) for name in names}
        vectors = {phrase: self._vectors.get(phrase) for group in phrases.values() for phrase in group}
        read = self.model.reader.read
        new = {phrase: Passage(read(phrase).passages(TARGET_PIECES)[0]) for phrase, hit in vectors.items() if not hit}
        rows = yield from self._infer(list(new.values()), {}, (*SCORE_OUTPUTS, "summary"))
        for phrase, passage in new.items():
            vectors[phrase] = vector = rows[id(passage)]["summary"].tobytes()
            self._vectors.put(phrase, vector)
        return {
            name: np.frombuffer(b"".join(vectors[phrase] or b"" for phrase in group), np.float32).reshape(count, width)
            for name, group in phrases.items()
        }

    def _infer(
        self, passages: list[Passage], vectors: dict[str, np.ndarray], outputs: Sequence[str]
    ) -> Steps[dict[int, Row]]:
        """Each passage's row, by the passage's `id`."""
        groups = list(batching.group(passages))
        batches = [batching.tensors(group, self.model.reader, vectors, self._vector_shape) for group in groups]
        results = (yield batches, outputs) if batches else []
        rows: dict[int, Row] = {}
        for group, batch, result in zip(groups, batches, results, strict=True):
            tensors = batch | scores.calibrate(result, self.model.card["temperatures"])
            rows |= {id(passage): Row(passage, tensors, index) for index, passage in enumerate(group)}
        return rows

    def _adapt(self, questions: list[Question], answers: list[list[Row]], results: list[scores.Scores]) -> None:
        places: dict[str, list[tuple[int, int]]] = {}
        for index, question in enumerate(questions):
            for slot, (name, _) in enumerate(question.targets):
                places.setdefault(name, []).append((index, slot))
        for name in filter(self._adapters.__contains__, places):
            stances = self._adapters[name].apply(
                np.array([scores.features(answers[index], slot) for index, slot in places[name]]),
                np.array([scores.of_target(answers[index], "stance", slot) for index, slot in places[name]]),
                [questions[index].text for index, _ in places[name]],
            )
            for (index, slot), stance in zip(places[name], stances.tolist(), strict=True):
                results[index]["targets"][slot]["stance"] = scores.labelled(stance, STANCES)

    def _record(self, post: Post, matches: Sequence[Match], result: scores.Scores) -> EnrichedPost:
        result["targets"] = [
            {
                "target": match.target,
                "matched": list(match.terms),
                "matched_in": match.where,
                "spans": list(match.spans),
            }
            | score
            for match, score in zip(matches, result["targets"], strict=True)
        ]
        record: Any = {
            "id": post.id,
            "source": post.source,
            "lang": post.lang,
            "created_at": post.created_at.astimezone(UTC).isoformat().replace("+00:00", "Z"),
            "author": post.author,
            "repost": post.repost,
            "text": post.text,
            "model": self.model.version,
            "supported": post.lang in LANGUAGES,
        }
        return record | result


def _drive(steps: Steps[Result], backend: Backend) -> Result:
    try:
        work = next(steps)
        while True:
            work = steps.send(backend.infer(*work))
    except StopIteration as done:
        return done.value

"""Which terms may name an aspect: those that the model's tagger takes for nouns or aspects."""

from collections import Counter
from collections.abc import Sequence, Set
from itertools import groupby

from stream_app.detect.phrases import content_words
from stream_app.discover.phrases import MAX_WORDS, MIN_COUNT, Gram, grams, join_words
from stream_app.enrich import Enricher
from stream_app.enrich.backend import Backend
from stream_app.enriched import EnrichedPost
from stream_app.records import Post

TAGGED = 2000
COMPOUND_SHARE = 0.2  # of the uses of its rarest word, for a run of words to count as one term


def read_terms(posts: Sequence[Post], enricher: Enricher, backend: Backend) -> tuple[list[list[str]], set[str]]:
    """Each post as a list of terms, and the terms that may name an aspect. The model reads only the first posts."""
    candidates = candidate_terms(enricher.enrich([(post, ()) for post in posts[:TAGGED]], backend, tokens=True))
    return [as_terms(post.text, candidates) for post in posts], set(map(join_words, candidates))


def candidate_terms(tagged: Sequence[EnrichedPost]) -> set[Gram]:
    """Words that are nouns or aspects in most of their posts, and fixed runs of them, such as "customer service"."""
    used = Counter(gram for post in tagged for gram in grams(content_words(post["text"])))
    marked = Counter(gram for post in tagged for gram in _marked(post))

    def is_term(gram: Gram) -> bool:
        fixed = marked[gram] >= max(MIN_COUNT, COMPOUND_SHARE * min(used[word,] for word in gram))
        return 2 * marked[gram] > used[gram] and (len(gram) == 1 or fixed)

    return set(filter(is_term, marked))


def _marked(post: EnrichedPost) -> set[Gram]:
    runs = (list(run) for is_noun, run in groupby(post["tokens"], lambda token: token["pos"] == "NOUN") if is_noun)
    spans = [(run[0]["start"], run[-1]["end"]) for run in runs]
    spans += [(aspect["start"], aspect["end"]) for aspect in post["aspects"]]
    return {gram for start, end in spans for gram in grams(content_words(post["text"][start:end]))}


def as_terms(text: str, candidates: Set[Gram]) -> list[str]:
    """The content words of a text, with each run of them that is a candidate joined into one."""
    words, terms, at = content_words(text), [], 0
    while at < len(words):
        runs = (tuple(words[at : at + size]) for size in range(MAX_WORDS, 1, -1))
        gram = next((run for run in runs if run in candidates), (words[at],))
        terms.append(join_words(gram))
        at += len(gram)
    return list(filter(None, terms))

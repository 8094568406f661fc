"""From posts to suggestions: match terms for each target, and aspect categories."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from threadpoolctl import threadpool_limits

from stream_app.aggregate.aspects import aspect_term
from stream_app.config import Settings
from stream_app.config.targets import Target
from stream_app.discover.phrases import MIN_COUNT, topic_phrases
from stream_app.discover.sample import Sample
from stream_app.discover.terms import read_terms
from stream_app.discover.wesm import Meanings, wesm
from stream_app.enrich import Enricher, Model
from stream_app.enrich.local import LocalBackend
from stream_app.errors import StancewatchError
from stream_app.match import Matcher
from stream_app.records import Post

SAMPLE = 20_000
SAMPLE_PER_TARGET = 3000
MAX_TARGETS = 100
MAX_CHARACTERS = 600
SUGGESTIONS = 10
OWN_SHARE = 2 / 3  # of the posts with a suggested term must be about the target already
LANGUAGES = ("en", "zh")

_HASHTAG = re.compile(r"(?<![\w#&])#[A-Za-z][A-Za-z0-9_]{1,40}(?![\w#])")
_WEIBO_TOPIC = re.compile(r"#([^\W_]{2,30})#")


@dataclass(frozen=True)
class Discovery:
    phrases: dict[str, list[str]]  # by target with posts: topic phrases and hashtags that it could also be matched by
    topics: list[str]  # if there is no target: the topic phrases of all posts
    categories: dict[str, list[str]]  # beside the configured ones


def discover(posts: Iterable[Post], settings: Settings) -> Discovery:
    """Read the posts once, in bounded memory. With targets configured, categories come from their posts alone."""
    model = Model.unadapted(settings.model)
    matcher = Matcher(settings.targets)
    everything, matched = Sample(SAMPLE), Sample(SAMPLE)
    by_target: dict[str, Sample] = defaultdict(lambda: Sample(SAMPLE_PER_TARGET))
    spellings: dict[str, str] = {}  # a configuration takes each name in one case only
    for post in posts:
        kept = post.model_copy(update={"text": post.text[:MAX_CHARACTERS], "quoted": None, "aspects": None})
        everything.add(kept)
        for match in matcher.match(post):
            matched.add(kept)
            by_target[spellings.setdefault(match.target.casefold(), match.target)].add(kept)
        if len(by_target) > MAX_TARGETS:
            raise StancewatchError(f"the posts are about more than {MAX_TARGETS} targets: discover fewer at a time")
    relevant = (matched if settings.targets else everything).posts()
    if not relevant:
        raise StancewatchError("no post matches a target" if everything.posts() else "the input holds no posts")

    known = {target.name: [target.name, *target.match] for target in settings.targets}
    phrases = {name: _match_terms(known.get(name, [name]), sample, everything) for name, sample in by_target.items()}
    topics = [] if by_target else topic_phrases((post.text for post in relevant[:SAMPLE_PER_TARGET]), SUGGESTIONS)
    taken = [term for name, terms in settings.categories.items() for term in (name, *terms)]
    taken += [term for terms in known.values() for term in terms]
    return Discovery(phrases, topics, _categories(relevant, model, taken))


def _match_terms(known: Sequence[str], about: Sample, everything: Sample) -> list[str]:
    """Phrases and hashtags of the posts about a target, but not those that other posts use as well."""
    texts = [post.text for post in about.posts()]
    tags = Counter(
        tag.lower() for text in texts for tag in dict.fromkeys(_HASHTAG.findall(text) + _WEIBO_TOPIC.findall(text))
    )
    found = topic_phrases(texts, 3 * SUGGESTIONS, known)
    found += [tag for tag, seen in tags.most_common(SUGGESTIONS) if seen >= MIN_COUNT]
    new = [term for term in dict.fromkeys(found) if term not in map(str.lower, known)]
    matcher = Matcher([Target(name=term) for term in new])
    inside, anywhere = (_estimated_posts(matcher, sample) for sample in (about, everything))
    own = [term for term in new if inside[term] > OWN_SHARE * anywhere[term]]
    return sorted(own, key=lambda term: -inside[term])[:SUGGESTIONS]


def _estimated_posts(matcher: Matcher, sample: Sample) -> dict[str, float]:
    hits = Counter(match.target for post in sample.posts() for match in matcher.match(post) if match.terms)
    return defaultdict(float, {term: count * sample.scale() for term, count in hits.items()})


def _categories(posts: Sequence[Post], model: Model, taken: Iterable[str]) -> dict[str, list[str]]:
    """Each language is grouped on its own. A category is named after its first term."""
    enricher, backend = Enricher(model), LocalBackend(model)
    used = set(map(aspect_term, taken))
    categories: dict[str, list[str]] = {}
    for lang in LANGUAGES:
        documents, candidates = read_terms([post for post in posts if post.lang == lang], enricher, backend)
        groups = _groups(documents, candidates - used, partial(enricher.name_vectors, backend=backend))
        categories |= {terms[0]: terms for terms in groups}
        used.update(term for terms in groups for term in terms)
    return categories


def _groups(documents: list[list[str]], candidates: set[str], meanings: Meanings) -> list[list[str]]:
    """A plural is grouped as its singular, and listed after it."""
    singular = {f"{term}s": term for term in candidates if f"{term}s" in candidates and not term.endswith("s")}
    with threadpool_limits(1):  # the matrices are small, and on a busy machine threads mostly wait for each other
        groups = wesm([[singular.get(term, term) for term in terms] for terms in documents], candidates, meanings)
    plural = {term: [form] for form, term in singular.items()}
    return [[form for term in group for form in (term, *plural.get(term, ()))] for group in groups]

"""Real labelled posts, scored by a model, as mentions."""

from collections import defaultdict

import numpy as np
import orjson

from stream_app.enrich import Enricher
from stream_app.enrich.local import LocalBackend
from stream_app.match import Matcher
from stream_app.monitor import Mention, mentions_of
from stream_app.records import Post
from trainers.corpora import BENCHMARKS

HELD_OUT = ("Atheism", "Feminist Movement", "Bernie Sanders", "深圳禁摩限电", "春节放鞭炮")
MOST_PER_TARGET = 900


def stance_rows(data, splits, *, unseen):
    """Rows of text, language, target and class. NLPCC task B is unseen by every model, and only a test set."""
    return [
        (example.text, example.lang, target.name, int(np.argmax(target.stance.shares)))
        for name in ("semeval2016_a", "pstance", "nlpcc_a", "nlpcc_b")
        for split in splits
        for example in BENCHMARKS[name](data, split)
        for target in example.targets
        if (target.name in HELD_OUT or name == "nlpcc_b") == unseen
    ]


def scored(rows, model, cache):
    """For each target, its distinct mentions and their true classes. Scores are kept in the file `cache`."""
    if not cache.exists():
        by_target = defaultdict(list)
        for row in rows:
            by_target[row[2]].append(row)
        rows = [row for group in by_target.values() for row in group[:MOST_PER_TARGET]]
        posts = [
            Post(id=str(i), source="plain", lang=lang, created_at="2026-01-01T00:00:00Z", text=text, target=target)
            for i, (text, lang, target, _) in enumerate(rows)
        ]
        matcher = Matcher(())
        enriched = Enricher(model).enrich([(post, matcher.match(post)) for post in posts], LocalBackend(model, 1))
        pairs = [(tuple(mentions_of(post)[0]), row[3]) for post, row in zip(enriched, rows, strict=True)]
        cache.write_bytes(orjson.dumps(pairs))
    distinct = defaultdict(dict)
    for fields, label in orjson.loads(cache.read_bytes()):
        mention = Mention(*fields)
        distinct[mention.target].setdefault(mention.fingerprint, (mention, label))
    return {
        target: ([mention for mention, _ in pairs.values()], np.array([label for _, label in pairs.values()]))
        for target, pairs in distinct.items()
    }

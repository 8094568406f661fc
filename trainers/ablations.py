"""Each paper's own ablation, on dev data: python -m trainers.ablations DATA

A run varies the stance, aspect and VAD heads at once, since each has data sets of its own.
"""

import sys
from dataclasses import replace
from pathlib import Path

from trainers.corpora import load_pool
from trainers.fit import fit
from trainers.lessons import Lessons
from trainers.predict import measure
from trainers.recipe import Parts, Recipe
from trainers.train import new_network

_ASGCN = Parts(absa_gcn=True, absa_word_scores=False)
_WHOLE_ABSA = Parts(absa_gcn=True, absa_pos="self_attention")
VARIANTS = {
    "gated attention | word scores alone | mean pooling": Parts(),
    "no sentiment task | BiLSTM and GCN | LSTM": replace(_ASGCN, auxiliary_sentiment=False, vad_lstm=True),
    "CNN, dot | + POS | LSTM, V-A critic": replace(
        _ASGCN, condition="dot", absa_pos="embedding", vad_lstm=True, vad_critic="VA"
    ),
    "CNN, cosine | + self-attention | LSTM, V-D critic": replace(
        _ASGCN, condition="cosine", absa_pos="self_attention", vad_lstm=True, vad_critic="VD"
    ),
    "CNN, Euclidean | + word scores | LSTM, A-D critic": replace(
        _WHOLE_ABSA, condition="euclidean", vad_lstm=True, vad_critic="AD"
    ),
    "CNN, concatenation | + word scores | LSTM, three-way critic": replace(
        _WHOLE_ABSA, condition="concatenation", vad_lstm=True, vad_critic="VAD"
    ),
}
BENCHMARKS = ("semeval2016_a", "nlpcc_a", "twitter", "lap14", "rest14", "mams", "emobank", "cvat")
_CORPORA = ("semeval2016", "nlpcc", "twitter", "lap14", "rest14", "mams", "emobank", "cvat", "tweebank")


def ablation_recipe(parts: Parts, seed: int) -> Recipe:
    """A short fine-tuning of the whole network, on people's labels only."""
    return Recipe(
        teachers={},
        parts=parts,
        seed=seed,
        steps=600,
        batch_pieces=6_000,
        encoder_rate=1.5e-4,
        quantised_share=0,
        synthetic_posts=0,
    )


def main(data: Path) -> None:
    pool = load_pool(data)
    examples = [example for example in pool.train if example.corpus in _CORPORA]
    for name, parts in VARIANTS.items():
        for seed in (1, 2):
            recipe = ablation_recipe(parts, seed)
            network, collator = new_network(recipe, [*pool.train, *pool.unlabelled])
            fit(network, Lessons(examples, collator, recipe), recipe)
            print(name, seed, measure(network, collator, {name: pool.dev[name] for name in BENCHMARKS}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

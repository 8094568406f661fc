"""Do a post's labels depend on its neighbours, or on the GPU's precision? python -m tests.benchmarks.agreement DATA"""

import random
import sys
from pathlib import Path
from shutil import copy
from tempfile import TemporaryDirectory

from stream_app import Scorer
from stream_app.enrich.graphs import SHIPPED
from tests.benchmarks.posts import LANGUAGES
from tests.embedded.runs import stancewatch

POSTS = 500


def report(name, posts, others):
    pairs = [
        (post["targets"][0]["stance"], other["targets"][0]["stance"]) for post, other in zip(posts, others, strict=True)
    ]
    same = sum(a["label"] == b["label"] for a, b in pairs) / len(pairs)
    gap = max(abs(a["favor"] - b["favor"]) for a, b in pairs)
    print(f"  {name}: the same stance for {same:.1%}; P(favor) differs by at most {gap:.4f}")


def main(data):
    with TemporaryDirectory() as name:
        gpu = Path(name, "gpu")
        stancewatch("triton-repo", gpu, "--gpu")
        for file in ("model.json", "tokenizer.json"):
            copy(SHIPPED / file, gpu)
        for language, (load, target, _) in LANGUAGES.items():
            texts = [f"{target} {text}" for text in random.Random(1).sample(sorted(set(load(data))), POSTS)]
            together, alone = Scorer([target]).score(texts), Scorer([target])
            print(language)
            report("one at a time", together, [alone.score([text])[0] for text in texts])
            report("fp16 graphs, on the CPU", together, Scorer([target], model=gpu).score(texts))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

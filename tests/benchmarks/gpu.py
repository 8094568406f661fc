"""The network on a GPU beside the usual stack, both in PyTorch: python -m tests.benchmarks.gpu

Only the networks are timed, on batches that are already on the device. Weights are random, since cost does not depend
on them.
"""

import json
import time

import torch
from transformers import BertConfig, BertModel

from stream_app.enrich.graphs import SHIPPED
from trainers.networks.absa import AbsaHead
from trainers.networks.stance import StanceHead
from trainers.networks.tagger import Tagger
from trainers.networks.vad import VadHead
from trainers.recipe import Parts

POSTS, PIECES = 2048, 32
PASSES = 4  # emotion, extraction, one target, one aspect


def posts_per_second(run):
    for _ in range(3):
        run()
    torch.cuda.synchronize()
    started = time.perf_counter()
    for _ in range(8):
        run()
    torch.cuda.synchronize()
    return 8 * POSTS / (time.perf_counter() - started)


def ours(pieces, mask):
    card = json.loads((SHIPPED / "model.json").read_text())
    config, parts, width = BertConfig(**card["encoder"]), Parts(**card["parts"]), card["width"]
    heads = Tagger(width), StanceHead(width, torch.zeros(config.vocab_size), parts), VadHead(width, parts.vad_lstm)
    encoder, tagger, stance, vad, absa = (
        part.cuda().eval() for part in (BertModel(config).half(), *heads, AbsaHead(width, parts))
    )
    vectors = torch.randn(POSTS, 1, card["phrase_count"], width).cuda()
    mentions, aspects = torch.zeros(POSTS, 1, PIECES).cuda(), torch.zeros(POSTS, PIECES // 3 + 2, PIECES).cuda()

    def run():  # as in the GPU repository: the encoder in fp16, the heads in fp32
        states = encoder(pieces, mask).last_hidden_state.float()
        tags = tagger(states, mask)
        stance(states, mask, pieces, vectors, mentions)
        vad(states, mask)
        absa(states, mask, tags.pos, tags.arcs, aspects)

    return run


@torch.inference_mode()
def main():
    pieces, mask = torch.randint(5, 20_000, (POSTS, PIECES)).cuda(), torch.ones(POSTS, PIECES).cuda()
    base = BertModel(BertConfig()).cuda().eval()
    own = posts_per_second(ours(pieces, mask))
    print(f"{torch.cuda.get_device_name()}: ours {own:,.0f} posts/s")
    for precision in (torch.float32, torch.float16):
        base.to(precision)
        usual = posts_per_second(lambda: base(pieces, mask)) / PASSES
        print(f"stack A in {precision}: {usual:,.0f} posts/s; ours is {own / usual:.1f} times that")


if __name__ == "__main__":
    main()

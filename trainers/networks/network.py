"""One encoder pass, and every head on its states."""

from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from trainers.encoder_graph import is_bert_shaped
from trainers.networks.absa import AbsaHead
from trainers.networks.layers import mean_state
from trainers.networks.packed import encode_packed
from trainers.networks.stance import StanceHead
from trainers.networks.tagger import Tagger
from trainers.networks.vad import VadHead
from trainers.quantise import QuantisedLinear
from trainers.recipe import Parts

_CLAUSE_ENDS = frozenset(",.!?;，。！？；、…")
Tensors = dict[str, Tensor]


class Network(nn.Module):
    def __init__(self, encoder: Any, tokenizer: Tokenizer, parts: Parts) -> None:
        super().__init__()
        encoder.pooler = None
        QuantisedLinear.convert(encoder)
        self.encoder, self.parts = encoder, parts
        pieces = tokenizer.decode_batch([[piece] for piece in range(tokenizer.get_vocab_size())])
        clause_ends = torch.tensor([piece[-1:] in _CLAUSE_ENDS for piece in pieces])
        width = encoder.config.hidden_size
        self.tagger = Tagger(width)
        self.stance = StanceHead(width, clause_ends, parts)
        self.vad = VadHead(width, parts.vad_lstm)
        self.absa = AbsaHead(width, parts)

    def encode(self, pieces: Tensor, mask: Tensor) -> Tensor:
        return self.encoder(input_ids=pieces, attention_mask=mask).last_hidden_state

    def forward(self, batch: Tensors) -> Tensors:
        pieces, mask = batch["pieces"], batch["mask"]
        texts = [(pieces, mask), (batch["phrase_pieces"], batch["phrase_mask"])]
        packs = pieces.is_cpu and is_bert_shaped(self.encoder)
        states, phrase_states = encode_packed(self.encoder, texts) if packs else [self.encode(*each) for each in texts]
        states = nn.functional.dropout(states, 0.1, self.encoder.training)
        phrases = mean_state(phrase_states, batch["phrase_mask"])
        target_vectors = nn.functional.embedding(batch["target_phrases"], phrases)
        tags = self.tagger(states, mask)
        return (
            {"states": states, "phrases": phrases}
            | tags._asdict()
            | self.stance(states, mask, pieces, target_vectors, batch["mentions"])._asdict()
            | self.vad(states, mask)._asdict()
            | self.absa(states, mask, tags.pos, tags.arcs, batch["aspects"])._asdict()
        )

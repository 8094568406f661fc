"""The network that training starts from."""

from collections.abc import Sequence
from typing import Any

import torch
from tokenizers import models
from transformers import AutoConfig, AutoModel, AutoTokenizer

from stream_app.pieces import Reader
from trainers import vocabulary
from trainers.examples import Example
from trainers.recipe import Recipe


def load_encoder(recipe: Recipe, examples: Sequence[Example]) -> tuple[Any, Reader]:
    """A Hugging Face encoder, cut to the recipe's depth and to the vocabulary that the examples call for."""
    config = AutoConfig.from_pretrained(recipe.encoder)
    config.num_hidden_layers = min(config.num_hidden_layers, recipe.layers or config.num_hidden_layers)
    encoder = AutoModel.from_pretrained(recipe.encoder, config=config, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(recipe.encoder)
    reader = Reader(tokenizer.backend_tokenizer, tokenizer.pad_token_id)
    large = isinstance(reader.tokenizer.model, models.Unigram) and reader.tokenizer.get_vocab_size() > vocabulary.SIZE
    if large and examples:
        pruned, sources = vocabulary.prune(reader, examples)
        table = encoder.get_input_embeddings().weight.detach()
        rows = torch.stack([table[old].mean(0) for old in sources])
        encoder.resize_token_embeddings(len(rows)).weight.data.copy_(rows)
        reader = Reader(pruned, reader.padding_id)
    return encoder, reader

"""An encoder and a training set small enough for a test."""

from dataclasses import replace

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

from trainers.recipe import Recipe
from trainers.synthetic import generate

TRAIN = [replace(example, corpus="made") for example in generate(150, seed=1)]
OUTSIDE, BEGIN, INSIDE = [1.0, 0, 0], [0, 1.0, 0], [0, 0, 1.0]  # shares of the aspect tags


def tiny_recipe(folder, kind="bert", pieces=1500, **settings):
    tokenizer = Tokenizer(models.BPE(unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    learner = trainers.BpeTrainer(vocab_size=pieces, special_tokens=["[PAD]", "[UNK]", "[CLS]", "[SEP]"])
    tokenizer.train_from_iterator([example.text for example in TRAIN], learner)
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]").save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    torch.manual_seed(0)
    AutoModel.from_config(AutoConfig.for_model(kind, vocab_size=1500, pad_token_id=0, **sizes)).save_pretrained(folder)
    usual = {"teachers": {}, "steps": 8, "batch_pieces": 300, "synthetic_posts": 50, "quantised_share": 0.25}
    return Recipe(encoder=str(folder), **usual | settings)

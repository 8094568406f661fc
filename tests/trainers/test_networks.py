import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoConfig, AutoModel

from tests.trainers.tiny import BEGIN, INSIDE, OUTSIDE
from trainers.networks.packed import encode_packed
from trainers.networks.tagger import number_aspects


def numbered(*shares, padding=8):
    """The markers and the padding are tagged as aspects, which must not count."""
    tags = torch.tensor([[INSIDE, *shares] + [INSIDE] * (1 + padding)]).log()
    mask = (torch.arange(tags.shape[1]) < len(shares) + 2).float()[None]
    first, *rest = number_aspects(tags, mask)[0].tolist()
    assert not any([first, *rest[len(shares) :]])
    return rest[: len(shares)]


def test_aspects_are_numbered_in_order_and_may_touch():
    assert numbered(BEGIN, INSIDE, BEGIN, OUTSIDE, INSIDE) == [1, 1, 2, 0, 3]


def test_an_aspect_whose_edges_are_in_doubt_is_left_out():
    unsure = [[0.4, 0.6, 0], [0.55, 0, 0.45]]
    assert numbered(*unsure, OUTSIDE, BEGIN) == [0, 0, 0, 1]
    assert numbered(unsure[0], OUTSIDE, OUTSIDE, BEGIN) == [1, 0, 0, 2]


@pytest.mark.parametrize("kind", ["bert", "roberta"])
@settings(derandomize=True, max_examples=5, deadline=None)
@given(st.lists(st.lists(st.integers(2, 20), min_size=1, max_size=5), min_size=1, max_size=2))
def test_packing_changes_neither_states_nor_gradients(kind, lengths):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    config = AutoConfig.for_model(kind, vocab_size=50, pad_token_id=0, initializer_range=0.3, **sizes)
    encoder = AutoModel.from_config(config, add_pooling_layer=False).eval()
    masks = [(torch.arange(max(each)) < torch.tensor(each)[:, None]).float() for each in lengths]
    batches = [(torch.randint(1, 50, mask.shape) * mask.long(), mask) for mask in masks]

    def states_and_gradients(states):
        real = torch.cat([each[mask > 0] for each, mask in zip(states, masks, strict=True)])
        return real, torch.autograd.grad(real.sin().mean(), list(encoder.parameters()))

    padded = [encoder(input_ids=pieces, attention_mask=mask).last_hidden_state for pieces, mask in batches]
    torch.testing.assert_close(states_and_gradients(encode_packed(encoder, batches)), states_and_gradients(padded))

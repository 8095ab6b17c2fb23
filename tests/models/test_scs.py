"""SCS's attention against its masked form, and its full preset."""

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from rea.geometry.box import Box
from rea_worker.models.interfaces import Found
from rea_worker.models.scs.attention import dilated
from rea_worker.models.scs.design import FULL, SMALL
from rea_worker.models.scs.full import Frame, FullNetwork
from rea_worker.models.scs.network import Questions
from rea_worker.models.scs.proposals import Proposals
from rea_worker.models.scs.small import SmallNetwork
from rea_worker.pipeline.windows import Lens
from rea_worker.training.lessons import swap_sides


def masked(queries, keys, values, is_valid, dilation):
    """As the paper writes it."""
    apart = torch.arange(queries.shape[2])[:, None] - torch.arange(keys.shape[2])
    is_allowed = (apart % dilation == 0) & is_valid[:, None, None]
    logits = (queries @ keys.mT / queries.shape[-1] ** 0.5).masked_fill(~is_allowed, -1e30)
    return (logits.softmax(dim=-1) * is_allowed) @ values


@given(st.integers(1, 20), st.integers(1, 20), st.integers(1, 6), st.integers(0, 999))
def test_residue_classes_give_the_masked_forms_outputs_and_gradients(queries, keys, dilation, seed):
    torch.manual_seed(seed)
    inputs = [torch.randn(2, 3, n, 4, dtype=torch.float64, requires_grad=True) for n in (queries, keys, keys)]
    is_valid = torch.rand(2, keys) < 0.7
    ours, theirs = (attend(*inputs, is_valid, dilation) for attend in (dilated, masked))
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(one.sin().sum(), inputs) for one in (ours, theirs)))


@pytest.mark.parametrize(
    ("is_valid", "expected"),
    [
        ([1, 1, 1, 1, 1, 1, 1], [(3.986253, 0.614819), (4.071516, -0.49208), (4.995129, 0.018348)]),
        ([1, 1, 1, 0, 1, 1, 0], [(2.443152, 1.082564), (3.167729, -0.397564), (3.108153, 0.230099)]),
    ],
)
def test_the_mixture_has_its_known_values(is_valid, expected):
    q, k, v = torch.tensor(
        [
            [(1, 0), (0, 1), (1, 1), (-1, 0), (0, -1), (2, -1), (1, 2)],
            [(0, 1), (1, 0), (1, -1), (2, 1), (-1, 1), (0, 2), (1, 1)],
            [(1, 1), (2, -2), (3, 3), (4, -1), (5, 2), (6, -3), (7, 1)],
        ]
    )[:, None, None].double()
    mask = torch.tensor([is_valid]).bool()
    mixed = sum(share * dilated(q, k, v, mask, d) for d, share in enumerate((0.4, 0.3, 0.2, 0.1), 1))
    assert mixed[0, 0, ::3].numpy() == pytest.approx(np.array(expected), abs=1e-5)


def questions_of(*sentences, images):
    width = max(map(len, sentences))
    ids = torch.tensor([[*words, *[0] * (width - len(words))] for words in sentences])
    return Questions(torch.tensor(images), ids, ids > 0)


def test_an_answer_does_not_depend_on_what_else_is_asked():
    torch.manual_seed(0)
    network, pixels = (
        SmallNetwork(SMALL, torch.randn(20, 16), categories=1).eval(),
        np.zeros((99, 400, 3), np.uint8),
    )
    few, many = (
        Proposals.of(pixels, [Found(7, Box(20 + 12 * n, 50, 10, 20), 0.5) for n in range(count)], [7])
        for count in (5, 30)
    )
    alone = network.answer(network.see([few]), questions_of([3, 4], images=[0]))
    among = network.answer(network.see([many, few]), questions_of([3, 4], [5, 6, 7, 8, 9], images=[1, 0]))
    torch.testing.assert_close(among.chances[0, :5], alone.chances[0, :5])
    assert alone.chances[0, :5].sum().item() == pytest.approx(1)


def test_the_full_preset_takes_a_training_step_on_encoders_of_any_size():
    torch.manual_seed(0)
    resnet = transformers.ResNetConfig(
        embedding_size=8, hidden_sizes=[8] * 4, depths=[1] * 4, out_features=["stage4"]
    )
    detr = transformers.DetrConfig(
        backbone_config=resnet, encoder_layers=1, decoder_layers=1, encoder_ffn_dim=32
    )
    bert = transformers.BertConfig(vocab_size=20, hidden_size=24, num_hidden_layers=1, intermediate_size=32)
    network = FullNetwork(FULL, transformers.DetrModel(detr), transformers.BertModel(bert)).eval()
    frame = Frame.of(np.random.default_rng(0).integers(0, 255, (540, 960, 3), dtype=np.uint8))
    questions, target = questions_of([3, 4, 5], images=[0]), torch.tensor([[0.3, 0.2, 0.05, 0.04]])

    def loss():
        return network.loss(
            network.see([frame.through(Lens((0, 0, 960, 540), (1,)))]), questions, target, target
        )

    (before := loss()).backward()
    untaught = [
        name
        for name, parameter in network.named_parameters()
        if parameter.requires_grad and parameter.grad is None
    ]
    assert untaught == ["bert.pooler.dense.weight", "bert.pooler.dense.bias"]
    torch.optim.SGD(network.parameters(), lr=1e-5).step()
    with torch.no_grad():
        assert loss() < before


def test_a_mirrored_sentence_swaps_whole_words_only():
    text = "the bright car left of the rightmost van, by the upright Left-hand leftovers"
    assert swap_sides(text) == "the bright car right of the leftmost van, by the upright right-hand leftovers"

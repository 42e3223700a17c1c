import pytest
import torch
from torch import nn

from udpipe_swap.training.layers.muon import Muon
from udpipe_swap.training.layers.optimiser import Optimiser, Rates, RowAdam


@pytest.mark.parametrize("shape", [(16, 48), (48, 16)])
def test_muon_evens_out_each_steps_own_directions_and_keeps_them(shape):
    torch.manual_seed(0)
    weight = nn.Parameter(torch.zeros(shape))
    muon = Muon([weight], {"lr": 1, "weight_decay": 0})
    for _ in range(40):
        left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
        weight.grad = -left * torch.logspace(0, -1.7, 16) @ right
        muon.step()
        sizes = left.T @ weight.detach() @ right.T
        # The gradient's differed fiftyfold.
        assert sizes.diagonal().min() > 0.5 * sizes.diagonal().max() > 0
        assert (sizes * (1 - torch.eye(16))).abs().max() < 0.01 * sizes.max()
        weight.data.zero_()
        muon.state[weight]["momentum"].zero_()


def test_muon_leaves_a_weight_without_a_gradient_as_it_is():
    weight = nn.Parameter(torch.ones(128, 16))
    weight.grad = torch.zeros_like(weight)
    Muon([weight], {"lr": 1, "weight_decay": 0}).step()
    assert (weight == 1).all()


@pytest.mark.parametrize(
    ("rates", "moved"),
    [
        (Rates(0, 1, 0, 0), {"hidden.weight"}),
        (Rates(0, 1e-30, 1, 0), {"words.weight", "letters.weight"}),
        (Rates(1, 1e-30, 0, 0), {"hidden.bias", "output.weight", "output.bias"}),
        (Rates(1, 0, 0, 0), {"hidden.weight", "hidden.bias", "output.weight", "output.bias"}),
    ],
)
def test_each_rate_moves_its_own_weights(rates, moved):
    model = nn.ModuleDict(
        {
            "words": nn.Embedding(4, 16, sparse=True),
            "letters": nn.Embedding(4, 16),
            "hidden": nn.Linear(16, 16),
            "output": nn.Linear(16, 16),
        }
    )
    before = {name: weight.clone() for name, weight in model.named_parameters()}
    optimiser, rows = Optimiser(model, rates), torch.arange(4)
    model.output(model.hidden(model.words(rows) + model.letters(rows))).square().sum().backward()
    optimiser.step(0.5)
    assert {name for name, now in model.named_parameters() if (now != before[name]).any()} == moved


def test_rows_move_as_under_torchs_sparse_adam():
    tables = [
        torch.nn.Embedding.from_pretrained(torch.eye(5), False, sparse=True) for _ in range(2)
    ]
    for table, kind in zip(tables, (RowAdam, torch.optim.SparseAdam), strict=True):
        optimiser = kind(table.parameters(), 0.1)
        for rows in ([0, 3, 0], [3, 1], [0]):
            optimiser.zero_grad()
            (table(torch.tensor(rows)) - 2).square().sum().backward()
            optimiser.step()
    torch.testing.assert_close(tables[0].weight, tables[1].weight)

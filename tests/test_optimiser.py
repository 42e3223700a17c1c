import pytest
import torch
from torch import nn

from udpipe_swap.training.layers.muon import orthogonalised
from udpipe_swap.training.layers.optimiser import Optimiser, Rates


@pytest.mark.parametrize("shape", [(3, 16, 48), (1, 48, 16)])
def test_muon_evens_out_directions_and_keeps_them(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    uneven = left * torch.logspace(0, -1.3, 16) @ right
    sizes = left.mT @ orthogonalised(uneven).float() @ right.mT
    assert ((sizes.diagonal(0, 1, 2) - 1).abs() < 0.35).all()
    assert (sizes * (1 - torch.eye(16))).abs().max() < 0.1
    assert not orthogonalised(torch.zeros(shape)).any()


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

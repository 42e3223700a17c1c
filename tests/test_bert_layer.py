"""The compiled BERT layer, against the one in Hugging Face's library."""

from copy import deepcopy

import peft
import pytest
import torch
import transformers

from udpipe_swap.backends.transformer import rounding
from udpipe_swap.kernels.arrays import offsets_of

LENGTHS = torch.tensor([70, 3, 16, 33, 70])
IS_REAL = torch.arange(70) < LENGTHS[:, None]


@pytest.fixture
def models(monkeypatch):
    """As in a trained one, a column is huge, and the adapters and norms are not as they began."""
    torch.manual_seed(0)
    config = transformers.XLMRobertaConfig(
        vocab_size=50,
        hidden_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=160,
        initializer_range=0.15,
        attention_probs_dropout_prob=0.0,
    )
    exact = transformers.XLMRobertaModel(config, add_pooling_layer=False).requires_grad_(False)
    lora = peft.LoraConfig(r=5, lora_alpha=10, target_modules=["query", "key", "value", "dense"])
    peft.inject_adapter_in_model(lora, exact)
    for name, weight in exact.named_parameters():
        weight.data += 0.1 * torch.randn_like(weight) * ("lora_B" in name or "Norm" in name)
    exact.embeddings.LayerNorm.bias[5] = 20
    exact.encoder.layer[0].attention.self.query.weight[:, 5] /= 20
    exact.encoder.layer[0].attention.self.key.weight[:, 5] /= 20
    quick, ids = deepcopy(exact.eval()), torch.randint(3, 50, IS_REAL.shape)
    monkeypatch.setattr(rounding, "_prefers_bytes", lambda device: True)
    quick.compiled = rounding.fix_layers(quick, lambda: quick(ids), "cpu")
    assert len(quick.compiled) == 2
    return quick, exact, ids


def states(model, ids, is_real=IS_REAL):
    if not hasattr(model, "compiled"):
        return model(ids, attention_mask=is_real.long()).last_hidden_state[is_real]
    found = model.embeddings(ids)[is_real]
    for layer in model.compiled:
        found = layer(found, offsets_of(is_real.sum(1).tolist()))
    return found


def gradients(model, ids):
    torch.manual_seed(1)
    found = states(model, ids)
    adapters = [weight for weight in model.parameters() if weight.requires_grad]
    return torch.autograd.grad(found, adapters, torch.randn_like(found))


@pytest.mark.parametrize("threads", [1, 3])
def test_it_has_nearly_the_librarys_outputs_and_gradients(
    instructions, models, threads, monkeypatch
):
    quick, exact, ids = models
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads)
    wanted = states(exact, ids)
    assert (states(quick, ids) - wanted).norm() < 0.05 * (wanted - wanted.mean(0)).norm()
    pairs = list(zip(gradients(quick, ids), gradients(exact, ids), strict=True))
    assert len(pairs) == 24
    assert max((found - own).norm() / own.norm() for found, own in pairs) < 0.1


def test_the_gradient_knows_what_was_dropped(models):
    quick, _, ids = models
    quick.encoder.train()
    for layer in quick.encoder.layer:
        layer.output.dropout.p = 0.5
    adapters, slopes = [w for w in quick.parameters() if w.requires_grad], gradients(quick, ids)
    step, losses = 0.1 / sum(slope.square().sum() for slope in slopes) ** 0.5, []
    for change in (step, -2 * step):
        for weight, slope in zip(adapters, slopes, strict=True):
            weight.data += change * slope
        torch.manual_seed(1)
        found = states(quick, ids).detach()
        losses.append((found * torch.randn_like(found)).sum())
    assert float(losses[0] - losses[1]) == pytest.approx(0.02 / float(step), rel=0.1)


def test_a_sequence_is_the_same_in_any_batch_on_any_threads(models, monkeypatch):
    quick, _, ids = models
    alone = states(quick, ids[3:4], IS_REAL[3:4])
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    assert torch.equal(states(quick, ids)[89:122], alone)

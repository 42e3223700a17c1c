"""The compiled layers against torch."""

from collections import Counter

import numpy as np
import pytest
import torch
from torch.nn.utils.rnn import pack_sequence

from udpipe_swap.backends import quick_torch
from udpipe_swap.backends.quick_torch import Packing, QuickDropout, QuickLinear, QuickLstm, quicken
from udpipe_swap.kernels import features, int8
from udpipe_swap.kernels.arrays import offsets_of
from udpipe_swap.kernels.runs import windows_over
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.shape import Shape
from udpipe_swap.model.spelling import Speller
from udpipe_swap.training.layers.cross_entropy import cross_entropy, in_torch
from udpipe_swap.training.layers.speller import SpellingKeys, TrainableSpeller
from udpipe_swap.training.layers.weights import export


def as_floats(activations):
    return (activations.astype(np.float32) - int8.ZERO) / 127


def random_activations(*shape):
    return int8.activations(np.random.default_rng(0).uniform(-1, 1, shape))


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("rows", [1, 7, 101])
def test_dense_is_close_to_exact(instructions, rows):
    weight, bias = np.random.default_rng(1).normal(0, 0.1, (70, 48)), np.linspace(-1, 1, 70)
    first, second = random_activations(rows, 32), random_activations(rows, 16)
    exact = as_floats(np.hstack([first, second])) @ weight.T + bias
    layer = int8.Dense(weight, bias, 32)
    assert np.abs(layer.scores(first, second) - exact).max() < 0.02
    assert np.abs(as_floats(layer.tanh(first, second)) - np.tanh(exact)).max() < 0.02


def lstm_outputs(lengths):
    torch.manual_seed(0)
    network = torch.nn.ModuleDict(
        {"lstms": torch.nn.ModuleList([torch.nn.LSTM(16, 32, bidirectional=True)])}
    )
    words, offsets = random_activations(sum(lengths), 16), offsets_of(lengths)
    exact = Packing(offsets).run(network["lstms"][0], torch.from_numpy(as_floats(words)))
    return Layers(export(network)).lstm("lstms.0")(words, offsets), exact.detach().numpy()


def test_lstm_is_close_to_torch(instructions):
    found, exact = lstm_outputs([3, 1, 40, *range(1, 60)])
    assert np.abs(as_floats(found) - exact).max() < 0.012


@pytest.mark.parametrize("type_width", [16, 32])
def test_inputs_by_type_and_fixed_ones_give_what_passing_them_does(instructions, type_width):
    torch.manual_seed(0)
    lstms = torch.nn.ModuleList([torch.nn.LSTM(48, 32, bidirectional=True)])
    layers, offsets = Layers(export(torch.nn.ModuleDict({"a": lstms}))), offsets_of([40, 1, 59])
    vectors, types = random_activations(900, type_width), np.arange(100) % 7 * 128
    rest, fixed = random_activations(100, 32 - type_width), np.linspace(-1, 1, 16)
    words = np.hstack([vectors[types], rest, np.tile(int8.activations(fixed), (100, 1))])
    lstm = layers.lstm("a.0", fixed=dict(enumerate(fixed, 32)), type_width=type_width)
    found = lstm(rest, offsets, vectors, types)
    assert np.abs(as_floats(found) - as_floats(layers.lstm("a.0")(words, offsets))).max() < 0.02
    assert np.array_equal(lstm(rest[41:], offsets_of([59]), vectors, types[41:]), found[41:])


def test_instruction_sets_and_batches_give_the_same_bits(instructions, monkeypatch):
    alone = lstm_outputs([9])[0]
    monkeypatch.setenv("UDPIPE_SWAP_INSTRUCTIONS", "portable")
    assert np.array_equal(lstm_outputs([9, 30, 2])[0][:9], alone)


def test_layers_refuse_input_that_does_not_fit():
    layer = int8.Dense(np.ones((3, 16)), np.zeros(3))
    with pytest.raises(ValueError, match="does not fit"):
        layer.scores(random_activations(2, 32))


def use_products(monkeypatch, kind):
    monkeypatch.setattr(quick_torch, "has_bfloat16", lambda device: kind == "bfloat16")


def test_quick_lstm_has_torchs_outputs_and_gradients(instructions, monkeypatch):
    use_products(monkeypatch, "floats")
    plain, quick = torch.nn.LSTM(8, 48, bidirectional=True), QuickLstm(8, 48, bidirectional=True)
    quick.load_state_dict(plain.state_dict())
    words = [torch.randn(size, 8, requires_grad=True) for size in (9, 7, 7, 5, 3, 2, 1, 1)]
    start = tuple(torch.randn(2, 8, 48, requires_grad=True) for _ in range(2))
    results = []
    for lstm in (plain, quick):
        states, (state, cell) = lstm(pack_sequence(words), start)
        loss = states.data.square().sum() + state.sum() + cell.square().sum()
        results.append(
            [
                states.data,
                state,
                cell,
                *torch.autograd.grad(loss, [*lstm.parameters(), *words, *start]),
            ]
        )
    torch.testing.assert_close(*results, atol=1e-3, rtol=1e-3)


def test_products_in_16_bits_have_nearly_torchs_gradients(monkeypatch):
    use_products(monkeypatch, "bfloat16")
    torch.manual_seed(0)
    layer, inputs = QuickLinear(128, 64), torch.randn(3, 11, 128, requires_grad=True)
    results = [
        [outputs, *torch.autograd.grad(outputs.square().mean(), [inputs, layer.weight, layer.bias])]
        for outputs in (layer(inputs), torch.nn.Linear.forward(layer, inputs))
    ]
    for quick, exact in zip(*results, strict=True):
        assert 0 < (quick - exact).norm() < 0.01 * exact.norm()


def test_a_quickened_model_keeps_its_parameters_and_outputs():
    model = torch.nn.Sequential(torch.nn.LSTM(8, 16, bidirectional=True), torch.nn.Dropout()).eval()
    words, parameters = pack_sequence([torch.randn(5, 8)]), list(map(id, model.parameters()))
    exact = model[0](words)[0].data
    quicken(model)
    assert [type(layer) for layer in model] == [QuickLstm, QuickDropout]
    assert list(map(id, model.parameters())) == parameters
    torch.testing.assert_close(model[1](model[0](words)[0].data), exact, atol=1e-3, rtol=1e-3)


def test_quick_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = QuickDropout(0.25)(torch.ones(200, 500))
    assert (dropped == 0).float().mean() == pytest.approx(0.25, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.02)


def test_speller_parses_as_it_trains_in_any_script():
    torch.manual_seed(0)
    seen = Counter(["hund", "hundar", "hunden", "Ω", "中文", "갔다"] * 3)
    trainable = TrainableSpeller(SpellingKeys.count(seen, 100, 1000), 16, 16, 16, 16).eval()
    forms = Counter([*seen, "hundarnas", "🦆", "x" * 500, "\x00"])
    exact = trainable(trainable.spell(forms), None, 0).detach().numpy()
    found = Speller(
        Layers(export(torch.nn.ModuleDict({"speller": trainable}))), Shape(16, 16, 16, 16)
    )(list(forms))[0]
    assert np.abs(as_floats(found) - exact).max() < 0.02


def test_typography_and_normal_form_do_not_change_a_words_keys():
    for pair in (
        ["don’t", "don't"],
        ["”", '"'],
        ["1987", "2024"],
        ["a\u030ar", "år"],
        ["hus\xadbåt", "husbåt"],
    ):
        assert all(np.array_equal(*keys) for keys in features.spell(pair))


def test_windows_read_each_place_once_and_with_context():
    windows = windows_over(np.array([0, 3, 100]), 20, 4)
    assert [place for _, first, last, _ in windows for place in range(first, last)] == list(
        range(100)
    )
    for start, first, last, end in windows:
        assert (
            end - start <= 20
            and (first - start == 4 or first in (0, 3))
            and (end - last == 4 or last in (3, 100))
        )


@pytest.mark.parametrize("width", [3, 50])
def test_the_compiled_cross_entropy_is_torchs(instructions, width):
    scores = (8 * torch.randn(20, width)).requires_grad_()
    scores.data[:, 0] = -1e4 * (width == 3)
    classes, shares = np.tile([1, 2, 1], (20, 1)), np.float32([[0.5, 0.3, 0.1], [0, 0, 0]] * 10)
    losses = [
        3 * loss(scores, classes, shares, 0.1 * (width > 3)) for loss in (cross_entropy, in_torch)
    ]
    torch.testing.assert_close(*losses, rtol=1e-4, atol=0)
    torch.testing.assert_close(
        *(torch.autograd.grad(own, scores) for own in losses), rtol=0, atol=1e-3
    )


@pytest.mark.parametrize("outputs", [1, 17, 200])
def test_the_best_output_is_the_first_of_the_greatest(instructions, outputs):
    weight = np.random.default_rng(2).normal(0, 0.1, (outputs, 32))
    weight[outputs // 2 :] = weight[: outputs - outputs // 2]
    layer, rows = int8.Dense(weight, np.zeros(outputs)), random_activations(101, 32)
    assert np.array_equal(layer.best(rows), layer.scores(rows).argmax(axis=1))


def test_a_convolution_is_the_greatest_of_its_windows(instructions):
    layer = int8.Dense(np.random.default_rng(3).normal(0, 0.2, (80, 48)), np.zeros(80))
    vectors, rows = random_activations(30, 16), np.zeros((3, 22), np.int32)
    for row, size in zip(rows, (3, 10, 22), strict=True):
        row[:size] = np.arange(size) + size // 3
    for row, found in zip(rows, layer.convolve(vectors, rows), strict=True):
        windows = np.lib.stride_tricks.sliding_window_view(row[row > 0], 3)
        assert np.array_equal(found, layer.tanh(vectors[windows].reshape(-1, 48)).max(axis=0))

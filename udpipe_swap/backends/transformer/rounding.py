"""Layers whose weights no longer change, in the fewest bits that the device gains by."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from udpipe_swap.backends.quick_torch import QuickLinear, has_bfloat16
from udpipe_swap.backends.transformer.bert_layer import LINEAR_LAYERS, BertLayer, is_bert_layer
from udpipe_swap.kernels import int8


def _prefers_bytes(device: str) -> bool:
    """The portable kernels are slower than floats, and AMX's bfloat16 is quicker than any."""
    has_kernels = len(int8.INSTRUCTION_SETS) > 1
    return device == "cpu" and has_kernels and not torch.cpu._is_amx_tile_supported()


def fix_layers(model: Any, run_sample: Callable[[], object], device: str) -> list[BertLayer]:
    """Compiled layers to run in place of all the model's, or else none.

    `run_sample` runs the model on typical input.
    """
    layers: list[Any] = [own for own in model.modules() if is_bert_layer(own, model.config)]
    learns = any(layer.output.LayerNorm.weight.requires_grad for layer in layers)
    if learns or not (layers and _prefers_bytes(device)):
        for layer in model.modules() if has_bfloat16(device) else ():
            if type(layer) is QuickLinear and not layer.weight.requires_grad:
                layer.weight.data = layer.weight.data.bfloat16()
        return []

    samples: dict[nn.Module, Tensor] = {}
    linear = {layer: [*map(layer.get_submodule, LINEAR_LAYERS)] for layer in layers}
    hooks = [
        module.register_forward_pre_hook(lambda module, inputs: samples.update({module: inputs[0]}))
        for own in linear.values()
        for module in own
    ]
    with torch.no_grad():
        model.eval()
        run_sample()
    for hook in hooks:
        hook.remove()
    return [BertLayer(layer, [*map(samples.pop, own)]) for layer, own in linear.items()]

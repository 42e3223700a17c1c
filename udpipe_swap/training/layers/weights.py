"""A network's weights, under the names that packs and checkpoints store them by."""

import re

import numpy as np
import torch
from torch import nn

from udpipe_swap.kernels.arrays import Tensors
from udpipe_swap.training.layers.speller import KeyedEmbedding

_OWNER = re.compile(r"^(encoder|heads\.\w+)(\.|$)")


def stored_name(path: str) -> str:
    """A name does not tell which encoder or head holds the weight."""
    return _OWNER.sub("", path)


def small_weights(*shape: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(shape) * 0.05)


def export(network: nn.Module, skip: tuple[str, ...] = ()) -> Tensors:
    """Tables in 8 bits, and the rest in 16."""
    tensors: Tensors = {}
    for path, module in network.named_modules():
        if (name := stored_name(path)).startswith(skip):
            continue
        if isinstance(module, KeyedEmbedding):
            tensors |= {f"{name}.{part}": value for part, value in module.export().items()}
        else:
            for own, parameter in module.named_parameters(prefix=name, recurse=False):
                tensors[own] = parameter.detach().half().cpu().numpy()
    return tensors


def restore(network: nn.Module, tensors: Tensors) -> None:
    """Start from exported weights. A layer that has grown keeps its new rows as they are."""
    for path, module in network.named_modules():
        if isinstance(module, KeyedEmbedding):
            module.restore(tensors, stored_name(path))
            continue
        for name, parameter in module.named_parameters(prefix=stored_name(path), recurse=False):
            if name in tensors:
                known = tuple(slice(size) for size in tensors[name].shape)
                parameter.data[known] = torch.from_numpy(tensors[name].astype(np.float32))

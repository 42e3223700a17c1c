"""One optimiser for any of the networks: each kind of weight by the method that suits it."""

import re
from dataclasses import dataclass
from typing import Any

import torch
from torch import nn

from udpipe_swap.training.layers.muon import Muon
from udpipe_swap.training.layers.weights import stored_name

_WARM_UP, _LAST_SHARE = 0.04, 0.01
_BETAS = (0.9, 0.98)
# By our names and Stanza's. Each row of such a layer is a class, and Muon would mix them up.
_OUTPUT_LAYER = re.compile(r"output$|features$|clf|2vocab$")
_NARROWEST_HIDDEN = 16


@dataclass(frozen=True)
class Rates:
    """Learning rates at their peak. With no `hidden`, those weights count as `dense`."""

    dense: float
    hidden: float
    tables: float
    decay: float
    # For the weights under `transformer.`
    pretrained: float = 0.0


def _kind(name: str, module: nn.Module, weight: nn.Parameter, rates: Rates) -> str:
    if name.startswith("transformer"):
        return "pretrained"
    if isinstance(module, nn.Embedding):
        return "sparse" if module.sparse else "tables"
    is_hidden = (
        isinstance(module, nn.Linear | nn.RNNBase | nn.RNNCellBase)
        and weight.dim() == 2
        and min(weight.shape) >= _NARROWEST_HIDDEN
        and not _OUTPUT_LAYER.search(name)
    )
    return "hidden" if is_hidden and rates.hidden else "dense"


class RowAdam(torch.optim.SparseAdam):
    """The same steps, by picking rows and not by sparse arithmetic."""

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        first, second = group["betas"]
        for weight in (weight for weight in group["params"] if weight.grad is not None):
            if not (state := self.state[weight]):
                state.update(step=0, exp_avg=0 * weight, exp_avg_sq=0 * weight)
            gradient, step = weight.grad.coalesce(), state["step"] + 1
            rows, values, state["step"] = gradient.indices()[0], gradient.values(), step
            means = state["exp_avg"].index_select(0, rows).lerp_(values, 1 - first)
            squares = state["exp_avg_sq"].index_select(0, rows).lerp_(values.square(), 1 - second)
            state["exp_avg"].index_copy_(0, rows, means)
            state["exp_avg_sq"].index_copy_(0, rows, squares)
            size = group["lr"] * (1 - second**step) ** 0.5 / (1 - first**step)
            weight.index_add_(0, rows, means.div_(squares.sqrt_().add_(group["eps"])), alpha=-size)


class Optimiser:
    """The rates warm up, and then fall in a straight line."""

    def __init__(self, model: nn.Module, rates: Rates) -> None:
        kinds = {
            weight: _kind(stored_name(name), module, weight, rates)
            for name, module in model.named_modules()
            for weight in module.parameters(recurse=False)
            if weight.requires_grad
        }

        def group(kind: str, rate: float, decay: float) -> dict[str, Any]:
            weights = [weight for weight in kinds if kinds[weight] == kind]
            return {"params": weights, "peak": rate, "weight_decay": decay}

        dense = [
            group("dense", rates.dense, rates.decay),
            group("tables", rates.tables, rates.decay / 4),
            group("pretrained", rates.pretrained, 0.01),
        ]
        self.parts: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(dense, betas=_BETAS, fused=True),
            Muon([group("hidden", rates.hidden, rates.decay)], {}),
            RowAdam([group("sparse", rates.tables, 0)], betas=_BETAS),
        ]
        self.dense_weights = [weight for weight in kinds if kinds[weight] != "sparse"]

    def step(self, progress: float) -> None:
        share = min(progress / _WARM_UP, max(1 - progress, 0) + _LAST_SHARE)
        for part in self.parts:
            for group in part.param_groups:
                group["lr"] = group["peak"] * share
            part.step()

    def zero_grad(self) -> None:
        for part in self.parts:
            part.zero_grad()

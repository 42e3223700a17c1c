"""The optimisation loop: seeded by epoch and checkpointed, so a resumed run ends the same."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from udpipe_swap.errors import UdpipeSwapError
from udpipe_swap.kernels.arrays import Array, batches_by_length
from udpipe_swap.model.renamed import with_current_names
from udpipe_swap.system.files import atomic_file
from udpipe_swap.training.layers.optimiser import Optimiser
from udpipe_swap.training.layers.weights import stored_name
from udpipe_swap.training.settings import Schedule

log = logging.getLogger(__name__)

CHECKPOINT, CHECKPOINT_SECONDS = "checkpoint.pt", 20
Loss = Callable[[Any, np.random.Generator, float], torch.Tensor]
Batches = Callable[[int, np.random.Generator, float], list[Any]]


@dataclass
class Run:
    """`name` labels the progress lines. `report` scores the model as it stands on dev data."""

    name: str
    schedule: Schedule
    epochs: int
    seed: int
    device: str
    checkpoint: Path
    report: Callable[[], str]
    # The learning rate of the parameters under `transformer.`
    transformer_rate: float = 0.0
    reports: int = 4


def shuffled_batches(
    lengths: Array, size: int, random: np.random.Generator, blur: float = 0.3
) -> list[Array]:
    """Like lengths go together, give or take `blur`, so that the LSTM's steps are wide."""
    # A small treebank needs small batches to get enough updates.
    size = min(size, max(int(lengths.sum()) // 30, 30))
    batches = list(
        batches_by_length(lengths * random.uniform(1 - blur, 1 + blur, len(lengths)), size)
    )
    return [batches[index] for index in random.permutation(len(batches))]


def _resume(learnt: dict[str, torch.Tensor], run: Run) -> dict[str, Any]:
    """The checkpoint, once its weights are in `learnt`, which it puts in its own order."""
    saved: dict[str, Any] = torch.load(run.checkpoint, map_location=run.device, weights_only=True)
    weights = with_current_names(saved["weights"])
    # The first release had the parser's own weights under this prefix.
    weights = {name.removeprefix("network."): values for name, values in weights.items()}
    if any(name not in learnt or learnt[name].shape != v.shape for name, v in weights.items()):
        log.warning("%s: the checkpoint is of another network, so it starts again", run.name)
        return {}
    for name, values in weights.items():
        learnt[name] = learnt.pop(name)
        learnt[name].data.copy_(values)
    log.info("%s: going on after epoch %d", run.name, saved["epoch"])
    return saved


def fit(network: nn.Module, loss_of: Loss, batches: Batches, run: Run) -> None:
    """Minimise `loss_of(batch, random, progress)` over `batches(epoch, random, progress)`."""
    network.to(run.device)
    learnt: dict[str, torch.Tensor] = {
        stored_name(name): value
        for name, value in (*network.named_parameters(), *network.named_buffers())
        if value.requires_grad or stored_name(name) == "remembered"
    }
    saved = _resume(learnt, run) if run.checkpoint.exists() else {}
    order = [value for value in learnt.values() if isinstance(value, nn.Parameter)]
    optimiser = Optimiser(network, run.schedule.rates(run.transformer_rate), order)
    for part, state in zip(optimiser.parts, saved.get("optimizers", ()), strict=False):
        part.load_state_dict(state)

    saved_at, seconds = time.monotonic(), 60 * run.schedule.minutes or np.inf
    started, progress = saved_at - saved.get("seconds", 0), saved.get("epoch", 0) / run.epochs
    quiet = None if log.isEnabledFor(logging.INFO) else True
    for epoch in range(saved.get("epoch", 0), run.epochs):
        random = np.random.default_rng([run.seed, epoch])
        torch.manual_seed(random.integers(2**62))
        network.train()
        steps = batches(epoch, random, max(epoch / run.epochs, progress))
        for step, batch in enumerate(tqdm(steps, run.name, leave=False, delay=5, disable=quiet)):
            progress = (epoch + (step + 0.5) / len(steps)) / run.epochs
            progress = max(progress, (time.monotonic() - started) / seconds)
            if progress >= 1:
                log.info("%s: out of time after %.1f epochs", run.name, epoch + step / len(steps))
                network.eval()
                return
            loss = loss_of(batch, random, progress)
            loss.backward()
            nn.utils.clip_grad_norm_(optimiser.dense_weights, 2.0, foreach=True)
            optimiser.step(progress)
            optimiser.zero_grad()
            if not loss.isfinite():
                raise UdpipeSwapError(f"{run.name}: training diverged: lower the learning rates")
        network.eval()
        if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
            state = {"epoch": epoch + 1, "seconds": time.monotonic() - started, "weights": learnt}
            with atomic_file(run.checkpoint) as file:
                torch.save(state | {"optimizers": [p.state_dict() for p in optimiser.parts]}, file)
            saved_at = time.monotonic()
        is_due = (run.epochs - epoch - 1) % max(run.epochs // run.reports, 1) == 0
        if is_due and not run.schedule.minutes:
            log.info("%s: epoch %d of %d, dev %s", run.name, epoch + 1, run.epochs, run.report())
    network.eval()

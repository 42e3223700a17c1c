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
from udpipe_swap.system.files import atomic_file
from udpipe_swap.training.layers.optimiser import Optimiser
from udpipe_swap.training.settings import Schedule

log = logging.getLogger(__name__)

CHECKPOINT, CHECKPOINT_SECONDS = "checkpoint.pt", 20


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


def fit(
    objective: nn.Module, batches: Callable[[int, np.random.Generator], list[Any]], run: Run
) -> None:
    """Minimise `objective(batch, random, progress)` over `batches(epoch, random)`."""
    objective.to(run.device)
    optimiser = Optimiser(objective, run.schedule.rates(run.transformer_rate))
    learnt: dict[str, torch.Tensor] = {
        name: value for name, value in objective.named_parameters() if value.requires_grad
    }
    learnt |= objective.named_buffers(recurse=False)
    first_epoch = 0
    if run.checkpoint.exists():
        saved = torch.load(run.checkpoint, map_location=run.device, weights_only=True)
        objective.load_state_dict(saved["weights"], strict=False)
        for part, state in zip(optimiser.parts, saved["optimizers"], strict=True):
            part.load_state_dict(state)
        first_epoch = saved["epoch"]
        log.info("%s: going on after epoch %d", run.name, first_epoch)

    saved_at = time.monotonic()
    for epoch in range(first_epoch, run.epochs):
        random = np.random.default_rng([run.seed, epoch])
        torch.manual_seed(random.integers(2**62))
        objective.train()
        steps = batches(epoch, random)
        quiet = None if log.isEnabledFor(logging.INFO) else True
        for step, batch in enumerate(tqdm(steps, run.name, leave=False, delay=5, disable=quiet)):
            progress = (epoch + (step + 0.5) / len(steps)) / run.epochs
            loss = objective(batch, random, progress)
            if not loss.isfinite():
                raise UdpipeSwapError(f"{run.name}: training diverged: lower the learning rates")
            loss.backward()
            nn.utils.clip_grad_norm_(optimiser.dense_weights, 2.0, foreach=True)
            optimiser.step(progress)
            optimiser.zero_grad()
        objective.eval()
        if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
            states = [part.state_dict() for part in optimiser.parts]
            with atomic_file(run.checkpoint) as file:
                torch.save({"epoch": epoch + 1, "weights": learnt, "optimizers": states}, file)
            saved_at = time.monotonic()
        if (run.epochs - epoch - 1) % max(run.epochs // run.reports, 1) == 0:
            log.info("%s: epoch %d of %d, dev %s", run.name, epoch + 1, run.epochs, run.report())
    objective.eval()

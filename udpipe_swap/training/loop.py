"""The optimisation loop: seeded by step and checkpointed, so a resumed run ends the same."""

import logging
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from udpipe_swap.errors import UdpipeSwapError
from udpipe_swap.kernels.arrays import Array, batches_by_length
from udpipe_swap.packs import migration
from udpipe_swap.system.files import atomic_file
from udpipe_swap.training.layers.optimiser import Optimiser
from udpipe_swap.training.layers.weights import stored_name
from udpipe_swap.training.settings import Schedule

log = logging.getLogger(__name__)

CHECKPOINT, CHECKPOINT_SECONDS = "checkpoint.pt", 20
# A large checkpoint is saved so seldom that it takes this share of the time.
_SAVING_SHARE = 0.01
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
    # The dev score that `schedule.patience` watches.
    score: Callable[[], float] | None = None
    # Tensors that the steps keep for later ones, and that a checkpoint must therefore hold.
    memory: list[Any] = field(default_factory=list)


@dataclass
class Course:
    """Where a run stands. Once dev is level, the rates fall faster from `turn` on."""

    end: int
    epoch: int = 0
    step: int = 0
    turn: int = 0
    progress_at_turn: float = 0.0
    scores: list[float] = field(default_factory=list)

    def progress(self, share_of_epoch: float = 0.0) -> float:
        share = (self.epoch + share_of_epoch - self.turn) / (self.end - self.turn)
        return self.progress_at_turn + (1 - self.progress_at_turn) * share

    def note(self, score: float, patience: int) -> None:
        """Dev is level when the last so many epochs did no better than as many before them."""
        self.scores.append(score)
        recent, before = self.scores[-patience:], self.scores[-2 * patience : -patience]
        is_level = len(before) == patience and sum(recent) <= sum(before)
        if is_level and self.epoch + patience < self.end:
            self.progress_at_turn = self.progress()
            self.turn, self.end = self.epoch, self.epoch + patience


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


class _Checkpoint:
    def __init__(self, network: nn.Module, optimiser: Optimiser, run: Run) -> None:
        self.weights = {stored_name(n): w for n, w in network.named_parameters() if w.requires_grad}
        self.optimiser, self.run = optimiser, run
        self.due = time.monotonic() + CHECKPOINT_SECONDS

    def resume(self) -> Course:
        run = self.run
        if not run.checkpoint.exists():
            return Course(run.epochs)
        saved = migration.checkpoint(torch.load(run.checkpoint, run.device, weights_only=True))
        shapes = {name: weight.shape for name, weight in self.weights.items()}
        if any(shapes.get(name) != values.shape for name, values in saved["weights"].items()):
            log.warning("%s: the checkpoint is of another network, so it starts again", run.name)
            return Course(run.epochs)
        for name, values in saved["weights"].items():
            self.weights[name].data.copy_(values)
        for part, state in zip(self.optimiser.parts, saved["optimisers"], strict=False):
            part.load_state_dict(state)
        run.memory[:], course = saved["memory"], Course(**{"end": run.epochs} | saved["course"])
        log.info("%s: going on after epoch %d and %d steps", run.name, course.epoch, course.step)
        return course

    def save_if_due(self, course: Course) -> None:
        if (started := time.monotonic()) < self.due:
            return
        state = {"course": asdict(course), "weights": self.weights, "memory": self.run.memory}
        with atomic_file(self.run.checkpoint) as file:
            torch.save(state | {"optimisers": [p.state_dict() for p in self.optimiser.parts]}, file)
        took = time.monotonic() - started
        self.due = started + (CHECKPOINT_SECONDS and max(CHECKPOINT_SECONDS, took / _SAVING_SHARE))


def fit(network: nn.Module, loss_of: Loss, batches: Batches, run: Run) -> None:
    """Minimise `loss_of(batch, random, progress)` over `batches(epoch, random, progress)`."""
    optimiser = Optimiser(network.to(run.device), run.schedule.rates(run.transformer_rate))
    checkpoint = _Checkpoint(network, optimiser, run)
    course, quiet = checkpoint.resume(), None if log.isEnabledFor(logging.INFO) else True
    while course.epoch < course.end:
        network.train()
        steps = batches(
            course.epoch, np.random.default_rng([run.seed, course.epoch]), course.progress()
        )
        for batch in tqdm(steps[course.step :], run.name, leave=False, delay=5, disable=quiet):
            random = np.random.default_rng([run.seed, course.epoch, course.step + 1])
            torch.manual_seed(random.integers(2**62))
            progress = course.progress((course.step + 0.5) / len(steps))
            loss = loss_of(batch, random, progress)
            if not loss.isfinite():
                raise UdpipeSwapError(f"{run.name}: training diverged: lower the learning rates")
            loss.backward()
            nn.utils.clip_grad_norm_(optimiser.dense_weights, 2.0, foreach=True)
            optimiser.step(progress)
            optimiser.zero_grad()
            course.step += 1
            checkpoint.save_if_due(course)
        network.eval()
        course.epoch, course.step = course.epoch + 1, 0
        if run.schedule.patience and run.score:
            course.note(run.score(), run.schedule.patience)
        if (course.end - course.epoch) % max(run.epochs // run.reports, 1) == 0:
            log.info("%s: epoch %d of %d, dev %s", run.name, course.epoch, course.end, run.report())
    network.eval()

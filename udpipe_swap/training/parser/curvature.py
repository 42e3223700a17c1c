"""How much a trained XLM-R parser's loss depends on each direction of its matrices."""

import numpy as np
import torch

from udpipe_swap.packs.rounded_change import Curvature
from udpipe_swap.training.job import Job
from udpipe_swap.training.layers.weights import stored_name
from udpipe_swap.training.loop import shuffled_batches
from udpipe_swap.training.parser.epochs import Epochs, Step
from udpipe_swap.training.stages.parser import ParserTraining

# An adapter's gradient shows only as many directions as its rank, so it takes many small batches.
_BATCHES, _BATCH_WORDS = 200, 120


def curvatures(job: Job) -> dict[str, Curvature]:
    """Of the pack that `job` starts from, on the job's gold, by each matrix's stored name."""
    training, random = ParserTraining.of(job), np.random.default_rng(job.recipe.seed)
    network, transformer = training.network.to(job.device).train(), training.transformer
    assert transformer is not None
    epochs = Epochs(job, training.trees, network, transformer)
    transformer.round_fixed_weights(job.device)
    gradients: dict[str, list[torch.Tensor]] = {}
    for sentences in shuffled_batches(epochs.lengths, _BATCH_WORDS, random)[:_BATCHES]:
        network.zero_grad()
        epochs.loss(Step(sentences), random, 1.0).backward()
        for name, weight in network.named_parameters():
            if weight.ndim == 2 and weight.grad is not None and not weight.grad.is_sparse:
                gradients.setdefault(stored_name(name), []).append(weight.grad.bfloat16())
    return {name: _grams(own) for name, own in gradients.items()}


def _grams(gradients: list[torch.Tensor]) -> Curvature:
    beside, above = torch.cat(gradients, 1).float(), torch.cat(gradients).float()
    return Curvature((beside @ beside.T).cpu().numpy(), (above.T @ above).cpu().numpy())

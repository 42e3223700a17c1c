"""How much a trained XLM-R parser's loss depends on each direction of its matrices."""

import numpy as np
import torch
from torch import nn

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
    matrices = {
        stored_name(name): weight
        for path, module in network.named_modules()
        for name, weight in module.named_parameters(path, recurse=False)
        if weight.ndim == 2 and weight.requires_grad and not isinstance(module, nn.Embedding)
    }
    # The loss never reads some, whose changes then need not be kept at all.
    gradients = {name: [torch.zeros_like(own).bfloat16()] for name, own in matrices.items()}
    for sentences in shuffled_batches(epochs.lengths, _BATCH_WORDS, random)[:_BATCHES]:
        network.zero_grad()
        epochs.loss(Step(sentences), random, 1.0).backward()
        for name, weight in matrices.items():
            if weight.grad is not None:
                gradients[name].append(weight.grad.bfloat16())
    return {name: _grams(own) for name, own in gradients.items()}


def _grams(gradients: list[torch.Tensor]) -> Curvature:
    beside, above = torch.cat(gradients, 1).float(), torch.cat(gradients).float()
    return Curvature((beside @ beside.T).cpu().numpy(), (above.T @ above).cpu().numpy())

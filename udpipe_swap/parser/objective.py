"""The parser's training loss: one pass of the network over a batch."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from udpipe_swap.neural.arrays import Array
from udpipe_swap.neural.quick_torch import Packing, QuickDropout, keep_mask, quick_linear
from udpipe_swap.neural.trainable import SpeltTypes
from udpipe_swap.parser.examples import NOT_GIVEN, Batch, Targets
from udpipe_swap.parser.network import Network
from udpipe_swap.parser.shape import MAX_DISTANCE
from udpipe_swap.transitions import greedy
from udpipe_swap.transitions.system import System

_IMPOSSIBLE = -1e4


@dataclass(frozen=True)
class Noise:
    """What keeps the network from learning its treebank by heart."""

    dropout: float = 0.3
    input_dropout: float = 0.2
    # A word seen n times is read as unknown with chance forget / (forget + n).
    forget: float = 3.0
    # The chance of following the model's own move, right or wrong.
    exploration: float = 0.9
    # The share of sentences that are given tags, as the `tags` encoder is.
    tagged_share: float = 0.12
    label_smoothing: float = 0.06


class Objective(nn.Module):
    def __init__(
        self,
        network: Network,
        system: System,
        types: SpeltTypes,
        noise: Noise,
        transformer: nn.Module | None = None,
    ) -> None:
        super().__init__()
        self.network, self.system, self.types, self.noise = network, system, types, noise
        self.transformer = transformer
        self.dropout = QuickDropout(noise.dropout)
        self.light_dropout = QuickDropout(noise.dropout / 2)

    def forward(self, batch: Batch, random: np.random.Generator, progress: float) -> Tensor:
        network, lengths = self.network, np.diff(batch.offsets)
        types, type_of_word = np.unique(batch.types, return_inverse=True)
        spelt = self.types[types]
        type_vectors = network.speller(spelt, random, self.noise.forget)
        spellings = self._drop_blocks(type_vectors.index_select(0, self._tensor(type_of_word)))
        sentence_of_word = self._tensor(np.repeat(np.arange(len(lengths)), lengths))
        treebanks = network.treebank_vectors[self._tensor(batch.treebanks)].tanh()
        context = []
        if self.transformer is not None:
            words = [sentence.forms for sentence in batch.sentences]
            context = [network.context(self.transformer(words, batch.treebanks)).tanh()]
        states = torch.cat([spellings, *context, treebanks[sentence_of_word]], 1)

        packing = Packing(batch.offsets)
        loss = states.new_zeros(())
        untagged = np.ones(len(states), np.float32)
        for depth, lstm in enumerate(network.lstms):
            if self.training:
                rate = self.noise.dropout if depth else self.noise.input_dropout
                states = (
                    states
                    * keep_mask((len(lengths), states.shape[1]), rate, states)[sentence_of_word]
                )
            if depth and depth == len(network.lstms) - 1:
                early = network.early_traits(states) @ network.tag_traits.T
                loss = loss + 0.5 * self._soft_loss(early, batch.tags)
                tagged = np.repeat(random.random(len(lengths)) < self.noise.tagged_share, lengths)
                untagged = untagged - tagged
                given = self._noisy_tags(early.detach(), batch.tags, tagged, random)
                states = torch.cat([states, given.to(states)], 1)
            states = packing.run(lstm, states)
        states = self.dropout(torch.cat([states, *context], 1))

        hidden = network.tag_hidden(torch.cat([spellings, states], 1)).tanh()
        tag_scores = quick_linear(
            self.light_dropout(hidden), network.tag_weights(), network.tag_output.bias
        )
        tags = Targets(batch.tags.classes, batch.tags.shares * untagged[:, None])
        loss = loss + 1.5 * self._soft_loss(tag_scores, tags, self.noise.label_smoothing)
        loss = loss + self._lemma_loss(batch, type_vectors, spelt, type_of_word)
        exploration = self.noise.exploration if progress > 0.03 else 0.0
        loss = loss + self._move_loss(batch, states, exploration, int(random.integers(2**63)))
        loss = loss + self._relation_loss(batch, states) + self._arc_loss(batch, states)
        return loss / len(states)

    def _tensor(self, values: Array) -> Tensor:
        return torch.as_tensor(values, device=self.network.placeholders.device)

    def _drop_blocks(self, spellings: Tensor) -> Tensor:
        """Hide a word's own vector, its pieces or its characters, so that each can stand alone."""
        if not self.training:
            return spellings
        widths = self.network.speller.widths
        mask = keep_mask((len(spellings), len(widths)), self.noise.input_dropout, spellings)
        return spellings * mask[:, self._tensor(np.repeat(np.arange(len(widths)), widths))]

    def _noisy_tags(
        self, scores: Tensor, gold: Targets, tagged: Array, random: np.random.Generator
    ) -> Tensor:
        """Tags with a tagger's kind of errors: half are drawn from the lower layer's guesses."""
        words = np.flatnonzero(tagged)
        guesses = scores[self._tensor(words)].cpu().numpy()
        drawn = (guesses / 1.2 + random.gumbel(size=guesses.shape)).argmax(axis=1)
        is_gold = (random.random(len(words)) < 0.5) & (gold.shares[words, 0] > 0)
        tags = np.zeros(len(tagged), np.int64)
        tags[words] = np.where(is_gold, gold.classes[words, 0], drawn)
        vectors = (self.network.tag_traits @ self.network.trait_vectors).tanh()
        return vectors[self._tensor(tags)] * self._tensor(tagged[:, None])

    def _soft_loss(self, scores: Tensor, targets: Targets, smoothing: float = 0.0) -> Tensor:
        logs, shares = scores.log_softmax(1), self._tensor(targets.shares)
        loss = -(logs.gather(1, self._tensor(targets.classes)) * shares).sum()
        return loss - smoothing * logs.mean(1) @ shares.sum(1) if smoothing else loss

    def _lemma_loss(self, batch: Batch, vectors: Tensor, spelt: SpeltTypes, types: Array) -> Tensor:
        """Scripts matter for the words that the dictionary lacks, so learn from the rarer ones."""
        network = self.network
        known = batch.scripts != NOT_GIVEN
        rare = (
            (spelt.counts[types] < 30)
            | (spelt.words[types] == 1)
            | (np.arange(len(types)) % 8 == 0)
        )
        words = np.flatnonzero(known & rare)
        if not len(words):
            return vectors.new_zeros(())
        traits = network.tag_traits[self._tensor(batch.tags.classes[words, 0])]
        inputs = torch.cat(
            [
                vectors[self._tensor(types[words]), network.shape.word_width :],
                network.speller.edges(spelt[types[words]]),
                (traits @ network.lemma_traits).tanh(),
            ],
            1,
        )
        hidden = network.lemma_hidden(self.light_dropout(inputs)).tanh()
        scores = network.lemma_output(self.light_dropout(hidden))
        return functional.cross_entropy(scores, self._tensor(batch.scripts[words]), reduction="sum")

    def _move_loss(self, batch: Batch, states: Tensor, exploration: float, seed: int) -> Tensor:
        """Roll out on detached scores, then raise the cheapest moves of each step."""
        network = self.network
        words, output = network.slots(states), network.move_output
        parts = (words, network.placeholders, output.weight, output.bias)
        scorer = greedy.MoveScorer(*(part.detach().cpu().numpy() for part in parts))
        rows, legal, cheapest = greedy.roll_out(
            self.system, scorer, batch.offsets, batch.heads, batch.order, exploration, seed
        )
        open_steps = (legal != cheapest).any(axis=1)
        slots = rows[open_steps].astype(np.int64) * rows.shape[1] + np.arange(rows.shape[1])
        table = torch.cat([words, network.placeholders]).view(-1, network.shape.move_hidden)
        picked = table.index_select(0, self._tensor(slots.ravel()))
        hidden = picked.view(*slots.shape, table.shape[1]).sum(1).relu()
        scores = output(self.light_dropout(hidden))
        any_move, right_move = (
            scores.masked_fill(self._tensor(~allowed[open_steps]), _IMPOSSIBLE).logsumexp(1)
            for allowed in (legal, cheapest)
        )
        return (any_move - right_move).sum()

    def _relation_loss(self, batch: Batch, states: Tensor) -> Tensor:
        starts = np.repeat(batch.offsets[:-1], np.diff(batch.offsets))
        heads = states.index_select(0, self._tensor(starts + (batch.heads - 1).clip(0)))
        hidden = self.network.relation_hidden(torch.cat([states, heads], 1)).tanh()
        scores = self.network.relation_output(self.light_dropout(hidden))
        return self._soft_loss(scores, batch.relations, self.noise.label_smoothing)

    def _arc_loss(self, batch: Batch, states: Tensor) -> Tensor:
        network, lengths = self.network, np.diff(batch.offsets)
        places = np.arange(lengths.max())
        real = places < lengths[:, None]
        rows = batch.offsets[:-1, None] + np.minimum(places, lengths[:, None] - 1)
        ends = network.arc_ends(states).index_select(0, self._tensor(rows.ravel()))
        dependents, heads = ends.view(*rows.shape, -1).chunk(2, dim=2)
        distances = (places - places[:, None]).clip(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE
        scale = network.shape.arc_width**-0.5
        arcs = (dependents @ heads.mT) * scale + network.arc_distances[self._tensor(distances)]
        arcs = arcs.masked_fill(
            self._tensor(~real[:, None] | np.eye(len(places), dtype=bool)), _IMPOSSIBLE
        )
        roots = dependents @ network.arc_root
        scores = torch.cat([roots[..., None], arcs], 2).flatten(0, 1)
        return self._soft_loss(
            scores.index_select(0, self._tensor(np.flatnonzero(real))), batch.arcs
        )

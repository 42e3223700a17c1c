"""The parser's training loss: one pass of the network over a batch."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from udpipe_swap.backends.quick_torch import Packing, QuickDropout, keep_mask, quick_linear
from udpipe_swap.kernels.arrays import Array, Tensors
from udpipe_swap.model.heads.relations import distance_columns, head_rows
from udpipe_swap.model.method import Method
from udpipe_swap.model.shape import MAX_DISTANCE
from udpipe_swap.training.examples import NOT_GIVEN, Batch, Targets
from udpipe_swap.training.layers.speller import SpeltTypes
from udpipe_swap.training.networks.graph import by_sentence, by_word
from udpipe_swap.training.networks.moves import MoveLoss
from udpipe_swap.training.networks.parser import Network
from udpipe_swap.transitions import SYSTEMS

# How much faster than the other weights a treebank's habits are learnt.
_HABIT_PACE = 4.0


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


@dataclass(frozen=True)
class Losses:
    moves: str = "likelihood"
    # Whether the tag, lemma and head-choosing heads also teach the encoder, or only read it.
    shared: bool = True


class Objective(nn.Module):
    remembered: Tensor | None

    def __init__(
        self,
        network: Network,
        method: Method,
        types: SpeltTypes,
        noise: Noise,
        losses: Losses,
        transformer: nn.Module | None = None,
    ) -> None:
        super().__init__()
        self.network, self.types, self.noise, self.losses = network, types, noise, losses
        self.transformer = transformer
        self.register_buffer("remembered", None)
        self.dropout = QuickDropout(noise.dropout)
        self.light_dropout = QuickDropout(noise.dropout / 2)
        # A treebank's vector fades on its way up the LSTMs, so its own labels get a direct lift.
        count = len(network.treebank_vectors)
        self.habits = nn.ParameterDict(
            {
                name: torch.zeros(count, getattr(network, name).out_features)
                for name in ("tag_output", "relation_output")
                if count > 1 and hasattr(network, name)
            }
        )
        self.move_loss = None
        if method.system in SYSTEMS:
            system = SYSTEMS[method.system](method.oracle)
            self.move_loss = MoveLoss(
                network, system, losses.moves, method.beam, self.light_dropout
            )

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
            context = [network.context(self._transformer_vectors(batch)).tanh()]
        states = torch.cat([spellings, *context, treebanks[sentence_of_word]], 1)

        if unread := network.shape.unread_columns:
            states = states.index_fill(1, self._tensor(np.array(unread)), 0)

        packing, loss = Packing(batch.offsets), states.new_zeros(())
        tagged = np.zeros(len(states), bool)
        for layer in range(len(network.lstms) + 1):
            if self.training and layer < len(network.lstms):
                rate = self.noise.dropout if layer else self.noise.input_dropout
                mask = keep_mask((len(lengths), states.shape[1]), rate, states)
                states = states * mask[sentence_of_word]
            if layer == network.shape.tag_layer:
                below = states if layer else self._aside(states)
                early = network.early_traits(below) @ network.tag_traits.T
                loss = loss + 0.5 * self._soft_loss(early, batch.tags)
                tagged = np.repeat(random.random(len(lengths)) < self.noise.tagged_share, lengths)
                given = self._noisy_tags(early.detach(), batch.tags, tagged, random)
                states = torch.cat([states, given.to(states)], 1)
            if layer < len(network.lstms):
                states = packing.run(network.lstms[layer], states)
        states = self.dropout(torch.cat([states, *context], 1))

        hidden = network.tag_hidden(self._aside(torch.cat([spellings, states], 1))).tanh()
        tag_scores = quick_linear(
            self.light_dropout(hidden), network.tag_weights(), network.tag_output.bias
        )
        tag_scores = self._with_habits("tag_output", tag_scores, batch)
        tags = Targets(batch.tags.classes, batch.tags.shares * ~tagged[:, None])
        loss = loss + 1.5 * self._soft_loss(tag_scores, tags, self.noise.label_smoothing)
        loss = loss + self._lemma_loss(batch, self._aside(type_vectors), spelt, type_of_word)
        if self.move_loss is None:
            loss = loss + network.graph(states, batch.offsets, batch.heads, self.light_dropout)
        else:
            exploration = self.noise.exploration if progress > 0.03 else 0.0
            loss = loss + self.move_loss(batch, states, exploration, int(random.integers(2**63)))
        loss = loss + self._relation_loss(batch, states)
        return (loss + self._arc_loss(batch, self._aside(states))) / len(states)

    def remember(self, words: int) -> None:
        """Keep the transformer's vectors of so many words, for replays."""
        self.remembered = torch.zeros(words, self.network.context.in_features, dtype=torch.half)

    def _transformer_vectors(self, batch: Batch) -> Tensor:
        assert self.transformer is not None
        rows = self._tensor(batch.rows)
        if batch.is_replay and self.remembered is not None:
            return self.remembered[rows].float()
        vectors: Tensor = self.transformer([s.forms for s in batch.sentences], batch.treebanks)
        if self.remembered is not None:
            self.remembered[rows] = vectors.detach().half()
        return vectors

    def _with_habits(self, name: str, scores: Tensor, batch: Batch) -> Tensor:
        if name not in self.habits:
            return scores
        treebanks = self._tensor(np.repeat(batch.treebanks, np.diff(batch.offsets)))
        return scores + _HABIT_PACE * torch.index_select(self.habits[name], 0, treebanks)

    def export(self, treebank: int) -> Tensors:
        """The network's weights, with one treebank's habits in its biases."""
        tensors = self.network.export()
        for name, habits in self.habits.items():
            bias, own = tensors[f"{name}.bias"], habits[treebank].detach().cpu().numpy()
            tensors[f"{name}.bias"] = (bias + _HABIT_PACE * own).astype(bias.dtype)
        return tensors

    def _aside(self, vectors: Tensor) -> Tensor:
        return vectors if self.losses.shared else vectors.detach()

    def _tensor(self, values: Array) -> Tensor:
        return torch.as_tensor(values, device=self.network.arc_root.device)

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
        """Tags with a tagger's kind of errors: some are drawn from the lower layer's guesses."""
        words = np.flatnonzero(tagged)
        guesses = scores[self._tensor(words)].cpu().numpy()
        drawn = (guesses / 1.2 + random.gumbel(size=guesses.shape)).argmax(axis=1)
        # Guesses with no LSTM under them are much worse than a tagger's.
        share = 0.5 if self.network.shape.tag_layer else 0.75
        is_gold = (random.random(len(words)) < share) & (gold.shares[words, 0] > 0)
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

    def _relation_loss(self, batch: Batch, states: Tensor) -> Tensor:
        network, rows = self.network, head_rows(batch.offsets, batch.heads)
        ends = [states, states.index_select(0, self._tensor(rows))]
        if network.biaffine_labels is not None:
            scores = network.biaffine_labels(*ends, self.light_dropout)
        else:
            if not network.shape.layers:
                ends.append(self._tensor(distance_columns(rows)))
            hidden = network.relation_hidden(torch.cat(ends, 1)).tanh()
            scores = network.relation_output(self.light_dropout(hidden))
            scores = self._with_habits("relation_output", scores, batch)
        return self._soft_loss(scores, batch.relations, self.noise.label_smoothing)

    def _arc_loss(self, batch: Batch, states: Tensor) -> Tensor:
        network = self.network
        ends, real = by_sentence(network.arc_ends(states), batch.offsets)
        dependents, heads = ends.chunk(2, dim=2)
        places, scale = np.arange(real.shape[1]), network.shape.arc_width**-0.5
        distances = (places - places[:, None]).clip(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE
        arcs = (dependents @ heads.mT) * scale + network.arc_distances[self._tensor(distances)]
        roots = dependents @ network.arc_root
        return self._soft_loss(by_word(torch.cat([roots[..., None], arcs], 2), real), batch.arcs)

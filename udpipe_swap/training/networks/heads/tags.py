"""The taggers in torch."""

import numpy as np
import torch
from torch import Tensor, nn

from udpipe_swap.backends.quick_torch import QuickLinear, sent_to
from udpipe_swap.corpus.sentence import BLANK
from udpipe_swap.kernels.arrays import Tensors
from udpipe_swap.model.design import Design
from udpipe_swap.training.layers.cross_entropy import cross_entropy
from udpipe_swap.training.layers.weights import small_weights
from udpipe_swap.training.networks.heads.head import Head
from udpipe_swap.training.networks.step import Encoded, Teaching
from udpipe_swap.training.parser.examples import Targets

_WEIGHT, _EARLY_WEIGHT = 1.5, 0.5


def _numbered(values: list[str], first: dict[str, int]) -> Tensor:
    return torch.tensor([first.setdefault(value, len(first)) for value in values])


class TagHead(Head):
    tag_features: Tensor

    def __init__(self, design: Design, teaching: Teaching) -> None:
        super().__init__(design, teaching)
        shape, features = design.shape, torch.from_numpy(design.vocabulary.tag_features())
        self.tag_hidden = QuickLinear(shape.spelling_width + shape.output_width, shape.tag_hidden)
        self.register_buffer("tag_features", features, persistent=False)

    def hidden(self, encoded: Encoded) -> Tensor:
        inputs = self.teaching.auxiliary(torch.cat([encoded.spellings, encoded.states], 1))
        hidden: Tensor = self.dropout(self.tag_hidden(inputs).tanh())
        return hidden

    def loss(self, scores: Tensor, encoded: Encoded, progress: float) -> Tensor:
        tags = encoded.batch.tags
        hidden = Targets(tags.classes, tags.shares * ~encoded.is_tagged[:, None])
        loss = _WEIGHT * self.tag_loss(scores, hidden, encoded)
        if encoded.early_tags is None:
            return loss
        return loss + _EARLY_WEIGHT * cross_entropy(encoded.early_tags, tags.classes, tags.shares)

    def tag_loss(self, scores: Tensor, targets: Targets, encoded: Encoded) -> Tensor:
        raise NotImplementedError


class JointTagHead(TagHead):
    """A tag's weights are its own plus those of its parts, so rare tags learn from common ones."""

    xpos_of_tags: Tensor
    # Tags that differ only in XPOS share a number.
    universal_of_tags: Tensor

    def __init__(self, design: Design, teaching: Teaching) -> None:
        super().__init__(design, teaching)
        tags, width = design.vocabulary.tags, design.shape.tag_hidden
        xpos = _numbered([xpos for _, xpos, _ in tags], {BLANK: 0})
        universal = _numbered([f"{upos} {feats}" for upos, _, feats in tags], {})
        self.register_buffer("xpos_of_tags", xpos, persistent=False)
        self.register_buffer("universal_of_tags", universal, persistent=False)
        self.tag_output = QuickLinear(width, len(tags))
        nn.init.zeros_(self.tag_output.weight)
        self.feature_weights = small_weights(self.tag_features.shape[1], width)
        self.xpos_weights = small_weights(int(xpos.max()) + 1, width)
        self.add_treebank_biases("tag_output")

    def _shared_weights(self) -> Tensor:
        by_xpos = self.xpos_weights.index_select(0, self.xpos_of_tags)
        return self.tag_features @ self.feature_weights + by_xpos

    def _weights(self) -> Tensor:
        """Less what all tags share: that changes no choice, so it drifts, and swamps the rest."""
        weights = self.tag_output.weight + self._shared_weights()
        return weights - weights.mean(0)

    def forward(self, encoded: Encoded) -> Tensor:
        hidden = self.hidden(encoded)
        return self.scores_of("tag_output", hidden, encoded.treebanks, self._weights())

    def tag_loss(self, scores: Tensor, targets: Targets, encoded: Encoded) -> Tensor:
        """Where a teacher gave no XPOS, any will do."""
        is_open, smoothing = encoded.batch.lacks_xpos, self.teaching.noise.label_smoothing
        loss = cross_entropy(scores, targets.classes, targets.shares * ~is_open[:, None], smoothing)
        if not len(rows := np.flatnonzero(is_open)):
            return loss
        own, targets = scores.index_select(0, sent_to(scores, rows)).softmax(1), targets[rows]
        chances = torch.zeros_like(own).index_add(1, self.universal_of_tags, own)
        chances = chances.gather(1, self.universal_of_tags[sent_to(own, targets.classes)])
        return loss - ((chances + 1e-12).log() * sent_to(own, targets.shares)).sum()

    def finish_export(self, tensors: Tensors) -> None:
        super().finish_export(tensors)
        tensors["tag_weights"] = self._weights().detach().half().cpu().numpy()
        for name in ("tag_output.weight", "feature_weights", "xpos_weights"):
            del tensors[name]

    def finish_restore(self, tensors: Tensors) -> None:
        super().finish_restore(tensors)
        known = torch.from_numpy(tensors["tag_weights"].astype(np.float32))
        self.tag_output.weight.data[: len(known)] = known - self._shared_weights()[: len(known)]


class FactoredTagHead(TagHead):
    """A softmax over the UPOS, and one over each feature's values, where its absence scores 0."""

    membership: Tensor

    def __init__(self, design: Design, teaching: Teaching) -> None:
        super().__init__(design, teaching)
        names = [feature.rpartition("=")[0] for feature in design.vocabulary.features]
        membership = nn.functional.one_hot(_numbered(names or [""], {})).float()
        self.register_buffer("membership", membership, persistent=False)
        self.feature_output = QuickLinear(design.shape.tag_hidden, len(membership))
        nn.init.constant_(self.feature_output.bias, -4)
        self.add_treebank_biases("feature_output")

    def forward(self, encoded: Encoded) -> Tensor:
        return self.scores_of("feature_output", self.hidden(encoded), encoded.treebanks)

    def tag_loss(self, scores: Tensor, targets: Targets, encoded: Encoded) -> Tensor:
        shares, scores = sent_to(scores, targets.shares), scores.clamp(max=40)
        wanted = (self.tag_features[sent_to(scores, targets.classes)] * shares[..., None]).sum(1)
        totals = (scores.exp() @ self.membership).log1p().sum(1)
        return (totals * shares.sum(1) - (wanted * scores).sum(1)).sum()

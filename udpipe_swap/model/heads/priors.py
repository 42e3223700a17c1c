"""What is known of a word's tag before the network is asked."""

from collections.abc import Sequence

import numpy as np

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.sentence_table import Selection
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.encoders.encoder import Encoded
from udpipe_swap.model.language_facts import fact
from udpipe_swap.model.spelling import TypeCache

_HOST = 2
# What other tags lose. A network that has learnt an older language can still prefer its own host.
_NO_SYMBOL, _NO_HOST = 500.0, 12.0


class TagPriors:
    """An emoji is a symbol, and only some forms of a verb have pronouns written onto them."""

    def __init__(self, columns: list[Array], types: TypeCache, language: str) -> None:
        self.types = types
        self.pronouns = frozenset(fact("pronouns after a host", language))
        self.not_hosts = frozenset(fact("not hosts", language))
        upos, _, feats = columns
        losses = [np.zeros(len(upos)), _NO_SYMBOL * (upos != "SYM")]
        if self.pronouns:
            features = frozenset(fact("host features", language))
            may_host = np.isin(upos, ("VERB", "AUX"))
            may_host &= [not features.isdisjoint(own.split("|")) for own in feats]
            losses.append(_NO_HOST * ~may_host)
        self.losses = np.array(losses, np.float32)

    def kinds(self, sentences: Sequence[Sentence], batch: Encoded) -> Array:
        """Each word's row of `losses`, which is 0 where nothing is known."""
        kinds = self.types.is_emoji.take(batch.types).view(np.uint8)
        if self.pronouns:
            kinds[self._hosts(sentences, batch)] = _HOST
        return kinds

    def _hosts(self, sentences: Sequence[Sentence], batch: Encoded) -> list[int]:
        if isinstance(sentences, Selection):
            multiwords = sentences.multiwords()
        else:
            multiwords = [sentence.multiwords for sentence in sentences]
        starts = zip(batch.offsets.tolist(), multiwords, strict=False)
        rows = [
            start + token.first - 1
            for start, tokens in starts
            for token in tokens
            if token.last > token.first
        ]
        forms, types = self.types.forms, batch.types.tolist()
        return [
            row
            for row in rows
            if forms[types[row]].lower() not in self.not_hosts
            and forms[types[row + 1]].lower() in self.pronouns
        ]

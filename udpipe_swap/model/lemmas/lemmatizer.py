"""A treebank's lemmas: as it had them, or else guessed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

from udpipe_swap.model.language_facts import replacements
from udpipe_swap.model.lemmas.seen import look_up
from udpipe_swap.model.lemmas.table import Table
from udpipe_swap.model.orthography import Orthography, all_respelt, lower, plain
from udpipe_swap.model.vocabulary import Tag

Guesser = Callable[[list[str], list[Tag]], list[str]]
PARTICLE = "compound:prt"


@dataclass
class Lemmatizer:
    language: str
    guesser: Guesser
    # By "form<tab>UPOS"; and with "<tab>FEATS", or XPOS for lack of any, where the lemma differs.
    seen: dict[str, str]
    # Of the nouns that have only one, in a line's last cell.
    genders: Table = field(default_factory=lambda: Table(""))
    # What joins a separable verb's lemma to its particle, in a treebank that joins them.
    particle_mark: str | None = None

    def __call__(self, forms: list[str], tags: list[Tag]) -> list[str]:
        """The forms are in standard spelling."""
        merged = Orthography.of(self.language).merged
        keys = all_respelt(forms, lambda text: merged(text).replace("’", "'"))
        to_lower = partial(lower, language=self.language)
        lemmas = look_up(self.seen, forms, keys, tags, to_lower, self.guesser)
        for place, key in enumerate(keys if self._imperatives else ()):
            if "Mood=Imp" in tags[place][2]:
                lemmas[place] = self._imperatives.get(key.lower(), lemmas[place])
        return lemmas

    @cached_property
    def _imperatives(self) -> dict[str, str]:
        return replacements("irregular imperatives", self.language)


def seen_form(form: str, language: str) -> str:
    return plain(form, language).replace("’", "'")

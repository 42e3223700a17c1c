"""What is known of a language's words beside its treebank: their lemmas, and which are common."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from udpipe_swap.corpus.tables import read_table
from udpipe_swap.model.orthography import standard
from udpipe_swap.packs.licences import LEXICON, Credit, allows_commercial_use

# simplemma does not record which source gave which entry, so all that cover a language count.
_TERMS = Path(__file__).with_name("lexicon_terms.tsv")
_IN_SIMPLEMMA = {"hr": "hbs", "sr": "hbs"}
_IN_WORDFREQ = {"hr": "sh", "sr": "sh", "tl": "fil"}
_WORDFREQ = {
    "kind": LEXICON,
    "name": "wordfreq",
    "licence": "CC BY-SA 4.0",
    "address": "https://github.com/rspeer/wordfreq",
    "credit": "Robyn Speer, from Wikipedia, Google Books Ngrams, OpenSubtitles, ParaCrawl, the "
    "Leeds Internet Corpus, and the freely available SUBTLEX lists of Marc Brysbaert and others",
}
_COMMON_WORDS = 400_000


@dataclass(frozen=True)
class ReferenceLexicon:
    """simplemma's and wordfreq's lists, where they have the language and their terms allow it."""

    language: str = ""
    is_wanted: bool = True
    is_non_commercial: bool = False

    @cached_property
    def _lemma_sources(self) -> list[Credit]:
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

        code = _IN_SIMPLEMMA.get(self.language, self.language)
        rows = (row for _, row in read_table(_TERMS, ["name", "licence", "languages"]))
        own = [{"kind": LEXICON} | r for r in rows if {"all", code} & {*r.pop("languages").split()}]
        is_allowed = self.is_non_commercial or all(allows_commercial_use(s["licence"]) for s in own)
        return own if self.is_wanted and code in SUPPORTED_LANGUAGES and is_allowed else []

    @cached_property
    def _wordfreq_code(self) -> str:
        from wordfreq import available_languages

        code = _IN_WORDFREQ.get(self.language, self.language)
        return code if self.is_wanted and code in available_languages() else ""

    @property
    def sources(self) -> list[Credit]:
        return self._lemma_sources + [_WORDFREQ] * bool(self._wordfreq_code)

    @cached_property
    def lemmas(self) -> Mapping[str, str]:
        """By form. A form has only one, and no tag."""
        from simplemma.strategies.dictionaries.dictionary_factory import DefaultDictionaryFactory

        code = _IN_SIMPLEMMA.get(self.language, self.language)
        listed = DefaultDictionaryFactory().get_dictionary(code) if self._lemma_sources else {}
        if self.language != "hr":
            return listed
        # The list is Serbian's too: half of it is in Cyrillic, as are some Latin forms' lemmas.
        latin = (form for form in listed if standard(form, "sr") == form)
        return {form: standard(listed[form], "sr") for form in latin}

    @cached_property
    def common_words(self) -> list[str]:
        """Case-folded, the commonest first."""
        from wordfreq import top_n_list

        return top_n_list(self._wordfreq_code, _COMMON_WORDS) if self._wordfreq_code else []

"""A pack's dictionary: simplemma's lemmas of common forms, and the treebanks' genders."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import islice

import wordfreq
from simplemma.strategies.dictionaries import DefaultDictionaryFactory

from resources.packing.table import Row, Work
from udpipe_swap.corpus.decoding import read_blocks
from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.model.dictionary import Dictionary, word_class
from udpipe_swap.model.orthography import lower, plain
from udpipe_swap.model.vocabulary import Tag

SOURCES = [
    {
        "kind": "lexicon",
        "name": "simplemma",
        "licence": "MIT; ODbL 1.0; CC BY-SA 4.0",
        "credit": "Adrien Barbaresi, from Michal Měchura's lemmatization lists, Wiktionary "
        "(through Kaikki), FreeLing, spaCy's lookups, UniMorph and Wikinflection",
    },
    {"kind": "word list", "name": "wordfreq", "licence": "CC BY-SA 4.0", "credit": "Robyn Speer"},
]
_FORMS = {"long": 90_000, "medium": 90_000, "first": 50_000, "small": 20_000}
_WORDFREQ_CODES = {"hbs": "sh", "tl": "fil"}
_OPEN_CLASSES = ("NOUN", "VERB", "ADJ", "AUX", "ADV")
# The share of a class's listed words whose lemma must be the treebank's too.
_AGREEMENT, _LEAST_WORDS = 0.75, 8


def _by_frequency(work: Work, row: Row) -> list[str]:
    text = "".join(b for path in work.text(row.language).glob("*.xz") for b in read_blocks(path))
    own = Counter(re.findall(r"[^\W\d_]+", lower(text, row.language)))
    code = _WORDFREQ_CODES.get(row.lexicon, row.lexicon)
    listed = wordfreq.top_n_list(code, 200_000) if code in wordfreq.available_languages() else []
    words = [*listed[:15_000], *(word for word, _ in own.most_common()), *listed]
    return list(dict.fromkeys(words))


def _classes(lemmas: Mapping[str, str], gold: list[Sentence], tags: list[Tag]) -> set[str]:
    hits: dict[str, list[bool]] = defaultdict(list)
    words = {w for s in gold for w in zip(s.forms, s.lemmas, s.upos, s.feats, strict=True)}
    for form, lemma, upos, feats in words:
        if listed := lemmas.get(form) or lemmas.get(form.lower()):
            for key in (word_class(upos, feats), f"any {upos}"):
                hits[key].append(listed.lower() == lemma.lower())

    def agrees(upos: str, feats: str) -> bool:
        own = hits[word_class(upos, feats)]
        own = own if len(own) >= _LEAST_WORDS else hits[f"any {upos}"]
        return upos in _OPEN_CLASSES and sum(own) > _AGREEMENT * len(own)

    return {word_class(upos, feats) for upos, _, feats in tags if agrees(upos, feats)}


def _genders(
    gold: list[Sentence], labelled: list[Sentence], lemmas: Mapping[str, str]
) -> dict[str, str]:
    """Of the nouns that have only one. It takes several of the teacher's words to say so."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for weight, sentences in (4, gold), (1, labelled):
        for word in (word for sentence in sentences for word in sentence if word.upos == "NOUN"):
            # A lemma that the teacher made up would count as a known word once it had a line.
            is_known = sentences is gold or word.lemma in lemmas
            lemma = word.lemma if is_known else lemmas.get(word.form.lower())
            if lemma and (gender := word.features.get("Gender", "")).isalpha():
                counts[lemma][gender] += weight
    best = ((lemma, *own.most_common(1)[0], own.total()) for lemma, own in counts.items())
    return {lemma: gender for lemma, gender, count, total in best if count >= max(4, 0.9 * total)}


def build_dictionary(work: Work, row: Row, gold: list[Sentence], tags: list[Tag]) -> Dictionary:
    known = DefaultDictionaryFactory().get_dictionary(row.lexicon)
    spellings = (form for word in _by_frequency(work, row) for form in (word, word.capitalize()))
    pairs = ((form, lemma) for form in spellings if (lemma := known.get(form)))
    lemmas = {
        plain(form, row.language): plain(lemma, row.language)
        for form, lemma in islice(pairs, _FORMS[row.recipe])
        if re.fullmatch(r"\S+", lemma)
    }
    lemmas = {lemma: lemma for lemma in lemmas.values()} | lemmas
    silver = work.folder / "trained" / f"{row.language}.training/silver/result/silver.conllu"
    labelled = read_conllu_file(silver) if silver.exists() else []
    return Dictionary.of(lemmas, _genders(gold, labelled, lemmas), _classes(lemmas, gold, tags))

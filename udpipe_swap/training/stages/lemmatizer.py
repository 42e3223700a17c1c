"""Training the lemmatizer."""

from collections import Counter
from itertools import islice
from pathlib import Path

import regex

from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.model.lemmas.guesser import Tables
from udpipe_swap.model.lemmas.stored import StoredLemmatizer
from udpipe_swap.model.orthography import lower
from udpipe_swap.model.vocabulary import ANY_TREEBANK
from udpipe_swap.packs.pack import language_of
from udpipe_swap.packs.parts.lemmatizer import save_lemmatizer
from udpipe_swap.packs.parts.parser import load_parser
from udpipe_swap.training.job import Job
from udpipe_swap.training.lemmas.auxiliaries import remember_auxiliaries
from udpipe_swap.training.lemmas.conjugation import unseen_pronouns, unseen_verb_forms
from udpipe_swap.training.lemmas.conventions import Conventions, GoldWord, gold_words
from udpipe_swap.training.lemmas.learning import COMMON_WORD, learn_genders, learn_guesser, remember
from udpipe_swap.training.lemmas.paradigms import lexicon_tables
from udpipe_swap.training.lemmas.particles import particle_mark, without_particles
from udpipe_swap.training.silver import Silver

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_COUNTED_LINES, _COMMONEST = 300_000, 15_000
# With fewer words than this, a multilingual pack's lemmatizer is better than a new one.
_ENOUGH_WORDS = 1000
_UNCHANGED_WORDS = 40


def train_lemmatizer(job: Job, folder: Path, scratch: Path) -> None:
    if job.data.is_multilingual:
        _train_for_each_treebank(job, folder)
        return
    treebanks, start = list(job.data.treebanks.values()), job.start
    stored = load_parser(start, job.recipe.encoder)[1] if start else None
    if start and start.is_multilingual and _has_enough_words(treebanks):
        stored = None
    mark = stored.about.get("particle_mark") if stored else particle_mark(treebanks[0])
    words = _bare_words(treebanks, mark, job.language)
    if stored:
        remember(stored.lemmatizer(), words)
    else:
        most, common = job.recipe.lemmatizer.lemmas, _common_words(job)
        kept = Conventions(words, job.language).kept_variants
        lexicon = lexicon_tables(job.lexicon.lemmas, common, job.language, most, kept)
        verbs = unseen_verb_forms(words, common, job.language)
        words.update(dict.fromkeys(verbs + unseen_pronouns(words, job.language), COMMON_WORD))
        silver = Silver.load(job.silver_folder) if job.teacher else None
        stored = _learnt(words, lexicon, job.language, job.recipe.seed, silver)
        stored.about["particle_mark"] = mark
    save_lemmatizer(folder, stored)


def _has_enough_words(treebanks: list[list[Sentence]]) -> bool:
    pairs = (pair for own in treebanks for s in own for pair in zip(s.forms, s.lemmas, strict=True))
    return len({form for form, lemma in pairs if lemma != BLANK}) >= _ENOUGH_WORDS


def _bare_words(
    treebanks: list[list[Sentence]], mark: str | None, language: str
) -> Counter[GoldWord]:
    return gold_words([without_particles(own, mark) for own in treebanks], language)


def _train_for_each_treebank(job: Job, folder: Path) -> None:
    """For any other, one that has learnt only when to keep a word's capitals."""
    unchanged = Counter[GoldWord]()
    for name in job.data.devs:
        language = language_of(name)
        mark = particle_mark(job.data.treebanks[name])
        if words := _bare_words([job.data.treebanks[name]], mark, language):
            stored = _learnt(words, Tables(), language, job.recipe.seed)
            stored.about["particle_mark"] = mark
            save_lemmatizer(folder, stored, name)
            own = (word for word in words if word.form.lower() == word.lemma.lower())
            unchanged.update(islice(own, _UNCHANGED_WORDS))
    if unchanged:
        guesser = learn_guesser(unchanged, Tables(), "", job.recipe.seed)
        save_lemmatizer(folder, StoredLemmatizer.of(guesser), ANY_TREEBANK)


def _learnt(
    words: Counter[GoldWord],
    lexicon: Tables,
    language: str,
    seed: int,
    silver: Silver | None = None,
) -> StoredLemmatizer:
    stored = StoredLemmatizer.of(learn_guesser(words, lexicon, language, seed))
    remember(lemmatizer := stored.lemmatizer(), words)
    if silver:
        remember_auxiliaries(lemmatizer, words, silver)
    stored.tables["genders"] = learn_genders(
        lemmatizer, words, silver.sentences if silver else []
    ).text
    return stored


def _common_words(job: Job) -> list[str]:
    """The text's words come after the language's commonest: they are of the pack's own kind."""
    lines = islice(job.text_lines(), _COUNTED_LINES)
    own = Counter(word for line in lines for word in _WORD.findall(lower(line, job.language)))
    listed = job.lexicon.common_words
    return list(dict.fromkeys([*listed[:_COMMONEST], *dict(own.most_common()), *listed]))

"""Putting a lemmatizer together."""

from collections import Counter, defaultdict
from dataclasses import replace
from zlib import crc32

import numpy as np

from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.model.lemmas.cache import GENDER
from udpipe_swap.model.lemmas.candidates import LONGEST_FORM
from udpipe_swap.model.lemmas.choosing import Case, Chooser
from udpipe_swap.model.lemmas.guesser import (
    EditGuesser,
    Tables,
    compiled_tag,
    in_case,
    key_of,
    letter_of,
)
from udpipe_swap.model.lemmas.lemmatizer import Lemmatizer, seen_form
from udpipe_swap.model.lemmas.seen import inflects
from udpipe_swap.model.lemmas.table import Table
from udpipe_swap.model.orthography import as_standard, lower
from udpipe_swap.training.lemmas.contests import Contests
from udpipe_swap.training.lemmas.conventions import Conventions, GoldWord
from udpipe_swap.training.lemmas.edits import edit_tables, suffixing_classes

_FOLDS, _GOLD_EDITS, _MOST_WEIGHTS = 5, 12_000, 1 << 18
# A word that gold has so often is remembered even if it is guessed right, for another tag's sake.
COMMON_WORD = 4
# Weights are stored as whole numbers of this.
_WEIGHT_STEP = 1 / 20


def learn_guesser(
    words: Counter[GoldWord], lexicon: Tables, language: str, seed: int
) -> EditGuesser:
    """Each word is a lesson in which the tables are made of other words, as an unseen one's are."""
    conventions = Conventions(words, language)
    keys = {word: conventions.unmarked(word)[0] for word in words if inflects(word.form)}
    forms = {word: key_of(word.form, language) for word in keys}
    marks = conventions.marks(keys)
    if not lexicon.lexicon_endings.text:
        classes = suffixing_classes((letter_of(w.tag[0]), forms[w], keys[w]) for w in keys)
        lexicon = replace(lexicon, suffixing=classes)

    def tables_of(known: list[GoldWord]) -> Tables:
        pairs = dict.fromkeys((letter_of(w.tag[0]), forms[w], keys[w]) for w in known)
        starts, endings = edit_tables(pairs, _GOLD_EDITS)
        attested = conventions.attested({word: keys[word] for word in known})
        return replace(lexicon, attested=attested, gold_starts=starts, gold_endings=endings)

    size, contests = min(32 << len(keys).bit_length(), _MOST_WEIGHTS), Contests()
    folds = {word: crc32(forms[word].encode()) % _FOLDS for word in keys}
    for fold in range(_FOLDS):
        tables = tables_of([word for word in keys if folds[word] != fold])
        chooser = Chooser(tables, np.zeros(size, np.int8), notes=True)
        for word, key in keys.items():
            if folds[word] != fold or max(len(forms[word]), len(key)) > LONGEST_FORM:
                continue
            tag, small = compiled_tag(word.tag), lower(word.lemma, language)
            chooser.letters(forms[word], word.form, tag)
            contests.add(each == key for each in chooser.options())
            chooser.case(key, word.form, tag)
            contests.add(in_case(small, case, word.form, language) == word.lemma for case in Case)
            if marks and tables.attested.get(key) is None:
                chooser.marks(key, tag, len(marks))
                for mark in conventions.unmarked(word)[1]:
                    contests.add(each == mark for each in ("", *marks))
        contests.take_notes(chooser)
    levels = np.rint(contests.fit(size, np.random.default_rng(seed)) / _WEIGHT_STEP)
    weights = levels.clip(-127, 127).astype(np.int8)
    return EditGuesser(language, tables_of([*keys]), weights, marks, conventions.kept_variants)


def remember(lemmatizer: Lemmatizer, words: Counter[GoldWord]) -> None:
    """Have it give each of the words its commonest lemma, with as few entries as that takes."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    keys = {}
    for word, count in words.items():
        upos, xpos, feats = word.tag
        key = f"{seen_form(word.form, lemmatizer.language)}\t{upos}"
        keys[word] = key, f"{key}\t{xpos if feats == BLANK else feats}"
        for key in keys[word]:
            counts[key][word.lemma] += count
    best = {key: lemmas.most_common(1)[0][0] for key, lemmas in counts.items()}
    seen, forms, tags = lemmatizer.seen, [w.form for w in words], [w.tag for w in words]
    seen |= {key: best[key] for key, _ in keys.values() if counts[key].total() >= COMMON_WORD}
    # An entry in lower case may overrule a right guess for the same form with a capital.
    for _ in range(2):
        for (key, exact), lemma in zip(keys.values(), lemmatizer(forms, tags), strict=True):
            if lemma != best[exact]:
                seen[key] = best[key]
                if best[exact] != best[key] or exact in seen:
                    seen[exact] = best[exact]


def learn_genders(
    lemmatizer: Lemmatizer, words: Counter[GoldWord], labelled: list[Sentence]
) -> Table:
    """Of the nouns that have only one. It takes several of a teacher's words to say so."""
    tagged = Counter(
        (form, (upos, "_", feats))
        for sentence in labelled
        for form, upos, feats in zip(sentence.forms, sentence.upos, sentence.feats, strict=True)
        if upos == "NOUN"
    )
    forms = as_standard([form for form, _ in tagged], lemmatizer.language)
    lemmas = lemmatizer(forms, [tag for _, tag in tagged])
    votes = [(word.lemma, word.tag, 4 * count) for word, count in words.items()]
    votes += [(lemma, tag, n) for lemma, ((_, tag), n) in zip(lemmas, tagged.items(), strict=True)]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for lemma, (upos, _, feats), count in votes:
        if upos == "NOUN" and (gender := GENDER.search(feats)):
            counts[lemma][gender[1]] += count
    best = ((lemma, *own.most_common(1)[0], own.total()) for lemma, own in counts.items())
    return Table.of({lemma: gender for lemma, gender, n, total in best if n >= max(4, 0.9 * total)})

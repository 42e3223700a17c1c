"""Bringing gold to what UD's validator allows today, by rule, so that a pack learns no fault."""

from functools import cache

from udpipe_swap.corpus.sentence import BLANK, Sentence, column_of, sorted_feats
from udpipe_swap.model.constraints.guidelines import UPOS, Guidelines, universal
from udpipe_swap.model.constraints.repair import Rule
from udpipe_swap.training.lexicon import ReferenceLexicon
from udpipe_swap.training.parser.guidelines import faults_of, validators_guidelines

# The part of speech that a relation calls for.
_USUAL_UPOS = {
    "advmod": "ADV",
    "aux": "AUX",
    "case": "ADP",
    "cc": "CCONJ",
    "cop": "AUX",
    "det": "DET",
    "expl": "PRON",
    "mark": "SCONJ",
    "nummod": "NUM",
    "punct": "PUNCT",
}
# What a content word is instead, where its relation is that of a function word.
_AS_CONTENT_WORD = {
    "advmod": {"NOUN": "obl", "PROPN": "obl", "PRON": "obl", "NUM": "obl", "VERB": "advcl"},
    "det": {"NOUN": "nmod", "PROPN": "nmod", "ADJ": "amod", "NUM": "nummod", "ADV": "advmod"},
    "nummod": {"ADJ": "amod", "DET": "det", "PRON": "det", "PROPN": "nmod", "ADV": "advmod"},
}


def with_allowed_labels(
    sentences: list[Sentence], language: str, renamed: dict[str, str]
) -> list[Sentence]:
    """Old labels get today's names, and a sentence with one that has none is left out."""
    rules = validators_guidelines(language)
    # Of a language that the validator does not know, all features would be lost.
    permitted = cache(rules.permitted_feats) if rules.features else lambda upos, feats: feats
    for own in sentences:
        own.upos = [renamed.get(upos, upos) for upos in own.upos]
        own.deprels = [rules.permitted_relation(renamed.get(name, name)) for name in own.deprels]
        own.feats = list(map(permitted, own.upos, own.feats))
    return [s for s in sentences if {*s.upos} <= {*UPOS} and BLANK not in map(universal, s.deprels)]


def blank_doubtful_lemmas(sentences: list[Sentence], language: str) -> None:
    """A tagger's leavings: alternatives, and a plural as its own lemma against the lexicon."""
    listed = ReferenceLexicon(language).lemmas
    for word in (word for sentence in sentences for word in sentence):
        is_plural = word.upos == "NOUN" and "Number=Plur" in (word.feats or "")
        is_left = is_plural and word.lemma == word.form != listed.get(word.form, word.form)
        if is_left or "|" in (word.lemma or "").strip("|"):
            word.lemma = None


def analyse_like(sentences: list[Sentence], twins: dict[str, str]) -> None:
    """Where one of these forms is X, it takes the lemma and tags that its twin has elsewhere."""
    words = [word for own in sentences for word in own] if twins else []
    analysed = {word.form: word for word in words if word.upos != "X"}
    for word in words:
        if word.upos == "X" and (twin := analysed.get(twins.get(word.form, ""))):
            word.lemma, word.upos = twin.lemma, twin.upos
            word.xpos, word.feats = twin.xpos, twin.feats


def mend(sentences: list[Sentence], language: str, unmended: list[str]) -> None:
    """What no rule here mends is left to the parser, which is held to the guidelines."""
    rules, left = validators_guidelines(language), sum(Rule[name.upper()] for name in unmended)
    words = [(sentence, word) for sentence in sentences for word in range(len(sentence))]
    # One mend may call for another: an adverbial noun becomes `obl`, and under a noun `nmod`.
    for _ in range(2 * bool(words)):
        relations = column_of(sentences, "deprels")
        found = zip(words, faults_of(rules, sentences), relations, strict=True)
        for (sentence, word), faults, relation in found:
            # An earlier word's mend may have taken the relation that was at fault.
            if sentence.deprels[word] != relation:
                faults &= ~Rule.PART_OF_SPEECH
            if faults & ~left:
                _mend_word(sentence, word, faults & ~left, rules)
                sentence.deps = [BLANK] * len(sentence)
                sentence.empty_nodes = []


def with_features(feats: str, more: str) -> str:
    return sorted_feats(f"{feats}|{more}".removeprefix(f"{BLANK}|"))


def _is_copula(sentence: Sentence, word: int, rules: Guidelines) -> bool:
    return sentence.upos[word] == "AUX" and sentence.lemmas[word] in rules.copulas


def _mend_word(sentence: Sentence, word: int, faults: int, rules: Guidelines) -> None:
    head = sentence.heads[word] - 1
    is_copula = _is_copula(sentence, word, rules)
    if faults & Rule.UNLISTED and is_copula and sentence.lemmas[word] not in rules.auxiliaries:
        sentence.upos[word] = "PRON"
        sentence.feats[word] = rules.permitted_feats("PRON", sentence.feats[word])
    elif faults & Rule.PART_OF_SPEECH:
        _mend_part_of_speech(sentence, word, rules)
    elif faults & Rule.NOMINAL_OBLIQUE:
        sentence.deprels[word] = "nmod"
    elif faults & Rule.SINGLE:
        _mend_second_argument(sentence, word, rules)
    elif faults & Rule.DIRECTION and word < head:
        heads, names = sentence.heads, sentence.deprels
        heads[word], heads[head] = heads[head], word + 1
        names[word], names[head] = names[head], names[word]
    elif faults & Rule.FIXED_NAME:
        sentence.deprels[word] = "flat"
    elif faults & Rule.LEAF and sentence.heads[head]:
        sentence.heads[word] = sentence.heads[head]


def _mend_part_of_speech(sentence: Sentence, word: int, rules: Guidelines) -> None:
    if sentence.deprels[word] == "advmod" and _is_copula(sentence, word, rules):
        sentence.deprels[word] = "cop"
    elif sentence.upos[word] == "PUNCT":
        sentence.deprels[word] = "punct"
    else:
        _mend_function_word(sentence, word, rules)


def _mend_function_word(sentence: Sentence, word: int, rules: Guidelines) -> None:
    relation, upos = universal(sentence.deprels[word]), sentence.upos[word]
    usual, as_content_word = _USUAL_UPOS[relation], _AS_CONTENT_WORD.get(relation, {}).get(upos)
    feats = with_features(sentence.feats[word], f"ExtPos={usual}")
    heads_phrase = (word + 1, "fixed") in zip(sentence.heads, sentence.deprels, strict=True)
    may_act_so = rules.permitted_feats(upos, feats) == feats and feats.count("ExtPos") == 1
    if as_content_word and not (heads_phrase and may_act_so):
        sentence.deprels[word] = as_content_word
    elif may_act_so:
        sentence.feats[word] = feats
    else:
        sentence.upos[word] = usual
        sentence.feats[word] = rules.permitted_feats(usual, sentence.feats[word])


def _mend_second_argument(sentence: Sentence, word: int, rules: Guidelines) -> None:
    """Of two subjects the first is the outer. Of two objects, one with a case marker gives way."""
    relation, arcs = (
        universal(sentence.deprels[word]),
        [*zip(sentence.heads, sentence.deprels, strict=True)],
    )
    kinds = ("obj",) if relation == "obj" else ("nsubj", "csubj")
    rivals = [
        other
        for other, (head, name) in enumerate(arcs)
        if head == sentence.heads[word] and universal(name) in kinds and not name.endswith(":outer")
    ]
    if len(rivals) < 2:
        return
    if relation != "obj":
        outer = f"{universal(sentence.deprels[rivals[0]])}:outer"
        sentence.deprels[rivals[0]] = outer if outer in rules.relations else "dislocated"
    elif marked := [other for other in rivals if (other + 1, "case") in arcs]:
        sentence.deprels[marked[-1]] = "obl"
    else:
        sentence.deprels[rivals[0]] = "iobj"

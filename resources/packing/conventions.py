"""Bringing the files of an older release to the conventions that their treebank has today."""

from collections import Counter, defaultdict

from resources.packing.mending import with_features
from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.model.constraints.guidelines import universal
from udpipe_swap.model.vocabulary import Tag, tags_of
from udpipe_swap.training.parser.guidelines import validators_guidelines

_OF_CLAUSE = "advcl aux cc csubj discourse iobj mark nsubj obl parataxis punct vocative"


def follow_lemmas(sentences: list[Sentence], newer: list[Sentence]) -> None:
    """A word takes the lemma that the newer trees always give it, if the others never do."""

    def lemmas_in(trees: list[Sentence]) -> dict[tuple[str, Tag], list[str]]:
        lemmas: dict[tuple[str, Tag], list[str]] = defaultdict(list)
        for tree in trees:
            for form, tag, lemma in zip(tree.forms, tags_of(tree), tree.lemmas, strict=True):
                lemmas[form, tag] += [lemma] * (lemma != BLANK)
        return lemmas

    former = lemmas_in(sentences)
    changed = {
        word: own[0]
        for word, own in lemmas_in(newer).items()
        if len(own) > 1 == len(set(own)) and own[0] not in former[word]
    }
    for tree in sentences:
        words = zip(tree.forms, tags_of(tree), strict=True)
        tree.lemmas = list(map(changed.get, words, tree.lemmas))


def stems_to_infinitives(sentences: list[Sentence], ending: str, language: str) -> None:
    """But for the auxiliaries that have none, which the validator lists as they are."""
    kept = {*validators_guidelines(language).auxiliaries, BLANK}
    for tree in sentences:
        tree.lemmas = [
            lemma + ending * (upos in ("VERB", "AUX") and lemma not in kept)
            for lemma, upos in zip(tree.lemmas, tree.upos, strict=True)
        ]


def raise_modals(sentences: list[Sentence], feature: str, newer: list[Sentence]) -> None:
    """An auxiliary with that feature heads its clause, tagged as the newer trees tag such heads."""
    tags: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for tree in newer:
        for head, relation in zip(tree.heads, tree.deprels, strict=True):
            if relation in ("xcomp", "csubj", "ccomp"):
                tags[tree.forms[head - 1]][tree.upos[head - 1], tree.feats[head - 1]] += 1
    for tree, word in ((own, word) for own in sentences for word in range(len(own))):
        features = tree.feats[word].split("|")
        if tree.upos[word] != "AUX" or feature not in features:
            continue
        others = [own for own in features if own != feature]
        by_features = "VERB" if "VerbForm=Part" in others else "ADJ" if others else "ADV"
        known = tags[tree.forms[word]]
        upos, feats = max(known, key=known.__getitem__, default=(by_features, "|".join(others)))
        tree.xpos[word] = upos if tree.xpos[word] == "AUX" else tree.xpos[word]
        tree.upos[word], tree.feats[word] = upos, feats or BLANK
        if tree.deprels[word] == "aux":
            _raise(tree, word)


def _raise(tree: Sentence, word: int) -> None:
    """It takes the place of its head, which becomes its `xcomp`."""
    head = tree.heads[word] - 1
    tree.heads[word], tree.deprels[word] = tree.heads[head], tree.deprels[head]
    tree.heads[head], tree.deprels[head] = word + 1, "xcomp"


def raise_copulas(sentences: list[Sentence], lemmas: list[str]) -> None:
    """Such a verb heads its clause, and the predicate is its `xcomp`."""
    for tree, word in ((own, word) for own in sentences for word in range(len(own))):
        if tree.deprels[word] != "cop" or tree.lemmas[word] not in lemmas:
            continue
        predicate = tree.heads[word] - 1
        for other, head in enumerate(tree.heads):
            relation = universal(tree.deprels[other])
            is_verb = relation == "conj" and tree.upos[other] == "VERB"
            is_before = relation == "advmod" and other < word < predicate
            if head == predicate + 1 and (relation in _OF_CLAUSE.split() or is_verb or is_before):
                tree.heads[other] = word + 1
        tree.upos[word] = "VERB"
        _raise(tree, word)


def divide_at_spaces(sentences: list[Sentence], continuation: list[str]) -> None:
    """A word's later parts hang on its first. `continuation` is their UPOS, FEATS and relation."""
    for tree in sentences if continuation else ():
        for word in reversed(range(len(tree))):
            forms, lemmas = tree.forms[word].split(), tree.lemmas[word].split()
            if len(forms) == 1 or any(map(str.isdigit, tree.forms[word])):
                continue
            more, (upos, feats, relation) = len(forms) - 1, continuation
            tree.heads = [head + more * (head > word + 1) for head in tree.heads]
            tree.forms[word : word + 1] = forms
            tree.lemmas[word : word + 1] = lemmas if len(lemmas) == len(forms) else forms
            tree.feats[word] = with_features(tree.feats[word], feats)
            tree.misc[word:word] = [BLANK] * more
            added = {"upos": upos, "xpos": BLANK, "feats": feats, "heads": word + 1}
            for column, value in (added | {"deprels": relation}).items():
                getattr(tree, column)[word + 1 : word + 1] = [value] * more
            tree.deps, tree.empty_nodes = [BLANK] * len(tree), []
            for token in tree.multiwords:
                shift = more * (token.first > word + 1)
                token.first, token.last = token.first + shift, token.last + shift

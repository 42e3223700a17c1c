"""Bringing a train file of UD 1 to UD 2, where that takes more than a label's new name."""

from resources.packing.mending import with_features
from udpipe_swap.corpus.sentence import Sentence, sorted_feats

_FEATURES = {"Negative=Neg": "Polarity=Neg", "Negative=Pos": "Polarity=Pos"}
_FEATURES |= {"Aspect=Pro": "Aspect=Prosp"}
_FEATURES |= {f"Polite{own}=Inf": f"Polite{own}=Infm" for own in ("", "[abs]", "[dat]", "[erg]")}
_PREDICATES = ("VERB", "AUX", "ADJ", "ADV")


def to_ud2(sentences: list[Sentence]) -> None:
    for tree in sentences:
        for word in range(len(tree)):
            _retag(tree, word)
        for word in range(len(tree)):
            _reattach(tree, word)


def _retag(tree: Sentence, word: int) -> None:
    # A star marked a lemma that is reconstructed.
    tree.lemmas[word] = tree.lemmas[word].removeprefix("*") or "*"
    feats = sorted_feats("|".join(_FEATURES.get(own, own) for own in tree.feats[word].split("|")))
    if "Mood=" in feats and "VerbForm=" not in feats:
        feats = with_features(feats, "VerbForm=Fin")
    if tree.upos[word] == "NUM" and "NumType=" not in feats:
        feats = with_features(feats, "NumType=Card")
    tree.feats[word] = feats
    if "NumType=Ord" in feats:
        tree.upos[word] = "ADJ"
    elif tree.upos[word] == "VERB" and tree.deprels[word] in ("cop", "aux"):
        tree.upos[word] = "AUX"


def _reattach(tree: Sentence, word: int) -> None:
    head, relation = tree.heads[word], tree.deprels[word]
    if relation == "nmod" and tree.upos[head - 1] in _PREDICATES:
        tree.deprels[word] = "obl"
    elif relation in ("cc", "punct") and head <= word:
        # UD 1 hung these on the first conjunct, and UD 2 hangs them on the next.
        later = range(word + 1, len(tree))
        conjuncts = (n for n in later if (tree.heads[n], tree.deprels[n]) == (head, "conj"))
        tree.heads[word] = next(conjuncts, head - 1) + 1

"""Where a parse departs from the gold file, word by word."""

from pathlib import Path

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.drawing.diagram import Correction
from udpipe_swap.evaluation.alignment import align
from udpipe_swap.evaluation.faults import require_trees
from udpipe_swap.evaluation.scorer import load_pair


def corrections(
    gold: list[Sentence], system: list[Sentence], names: tuple[str, str]
) -> list[dict[int, Correction]]:
    """For each system sentence, what gold has instead, by word id. Words align as in scoring."""
    require_trees({Path(names[0]): gold, Path(names[1]): system})
    gold_file, system_file = load_pair(gold, system, "2018", names)
    partners = align(gold_file, system_file)
    answers = dict(zip(gold_file.words, (w for s in gold for w in s.words), strict=True))
    words = ((number, word) for number, sentence in enumerate(system) for word in sentence.words)
    places = dict(zip(system_file.words, words, strict=True))
    aligned = {found: wanted for wanted, found in partners.items()}
    fixes: list[dict[int, Correction]] = [{} for _ in system]
    for found, (number, word) in places.items():
        if found not in aligned:
            fixes[number][word.id] = Correction(is_word=False)
            continue
        answer, parent = answers[aligned[found]], aligned[found].parent
        head: int | None = 0 if parent is None else None
        if parent in partners and places[partners[parent]][0] == number:
            head = places[partners[parent]][1].id
        is_attached = (head, answer.deprel) == (word.head, word.deprel)
        upos = answer.upos if answer.upos != word.upos else None
        if upos or not is_attached:
            deprel = None if is_attached else answer.deprel or "_"
            fixes[number][word.id] = Correction(True, upos, deprel, head)
    return fixes

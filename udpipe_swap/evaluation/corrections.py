"""Where a parse departs from the gold file, word by word."""

from collections.abc import Iterable, Iterator

from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.drawing.diagram import Correction, Diagram
from udpipe_swap.evaluation.alignment import ROOT, UNALIGNED, stretches


def corrected(
    gold: Iterable[Sentence], system: Iterable[Sentence], names: tuple[str, str]
) -> Iterator[Diagram]:
    """Each system sentence, with what gold has instead. Words align as in scoring."""
    for stretch in stretches(gold, system, names):
        tags, relations = stretch.gold.column("upos"), stretch.gold.column("deprels")
        for sentence, words in zip(stretch.system.sentences, stretch.system.ranges(), strict=True):
            answers = stretch.gold_words[words.start : words.stop]
            ids = {answer: word_id for word_id, answer in enumerate(answers, 1)} | {ROOT: 0}
            fixes = {}
            for word, answer in zip(sentence, answers, strict=True):
                if answer == UNALIGNED:
                    fixes[word.id] = Correction(is_word=False)
                    continue
                head, relation = ids.get(stretch.gold.parents[answer]), relations[answer]
                is_attached = (head, relation) == (word.head, word.deprel or BLANK)
                upos = None if tags[answer] in (word.upos, BLANK) else tags[answer]
                if upos or not is_attached:
                    fixes[word.id] = Correction(True, upos, None if is_attached else relation, head)
            yield Diagram(sentence, fixes)

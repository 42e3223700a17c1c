"""What the page's own routes compute."""

from collections.abc import Iterable
from dataclasses import asdict
from itertools import islice, repeat

from udpipe_swap.corpus.formats.conllu import read_conllu
from udpipe_swap.corpus.formats.detection import choose_format
from udpipe_swap.corpus.formats.records import Reading
from udpipe_swap.corpus.sentence import BLANK, NO_HEAD, Sentence
from udpipe_swap.drawing.diagram import Diagram
from udpipe_swap.drawing.svg import svg_element
from udpipe_swap.errors import InputError, UsageError, require_choice
from udpipe_swap.pipeline import tracing
from udpipe_swap.server.answers import Answer, Question
from udpipe_swap.server.messages import for_page
from udpipe_swap.syntax.search import Request
from udpipe_swap.transitions.steps import KEEP, MEND, heads_after

DRAWN_SENTENCES, TRACED_WORDS = 200, 300
# A longer file would make the text box slow.
_ECHOED_CHARACTERS = 200_000
_FORMATS = ("text", "lines", "horizontal", "vertical", "conllu", "xml", "vrt")
_REPLACED = "the {} that you gave were replaced by the model's: --keep leaves them alone"


def _drawn(diagram: Diagram) -> Answer:
    picture = {"rtl": diagram.is_right_to_left, "svg": svg_element(diagram)}
    return {"text": diagram.title, **picture, "conllu": diagram.sentence.to_conllu()}


def _annotation_of(sentence: Sentence) -> set[str]:
    columns = {
        "heads": set(sentence.heads) - {NO_HEAD},
        "relations": set(sentence.deprels) - {BLANK},
        "tags": {*sentence.upos, *sentence.xpos, *sentence.feats} - {BLANK},
        "lemmas": set(sentence.lemmas) - {BLANK},
    }
    return {name for name, values in columns.items() if values}


def trees(question: Question) -> Answer:
    """The whole CoNLL-U, and the first sentences drawn, with what was `given` if it is kept."""
    data, chosen = question.parameters["data"], question.parameters.get("input") or None
    require_choice("input format", chosen or "text", _FORMATS)
    input_format, _ = choose_format([data], "data", chosen, Reading())
    originals: Iterable[Sentence | None] = repeat(None)
    if input_format == "conllu":
        originals = read_conllu([data], "data")
    parts, shown, replaced, keeps = [], list[Answer](), set[str](), question.has("keep")
    for (sentence, model), given in zip(
        question.sentences(chosen, confidence=True), originals, strict=False
    ):
        parts.append(sentence.to_conllu())
        if given and not keeps:
            replaced |= _annotation_of(given)
        if len(shown) < DRAWN_SENTENCES:
            kept = given.to_conllu() if given and keeps else None
            shown.append(_drawn(Diagram(sentence)) | {"given": kept, "model": model.name})
    if replaced:
        question.warnings.insert(0, _REPLACED.format(", ".join(sorted(replaced))))
    return {
        "model": ", ".join(question.used),
        "input": input_format,
        "warnings": list(map(for_page, question.warnings)),
        "text": data if question.has("echo") and len(data) <= _ECHOED_CHARACTERS else "",
        "conllu": "".join(parts),
        "count": len(parts),
        "sentences": shown,
    }


def search(question: Question) -> Answer:
    """How many matches a request has in some CoNLL-U, and the first of them drawn."""
    request = Request(question.parameters.get("request", ""))
    count, shown = 0, list[Answer]()
    for found in request.find(list(read_conllu([question.parameters["data"]], "data"))):
        if question.is_abandoned.is_set():
            break
        count += len(found.numbers())
        for match in islice(found.matches(), DRAWN_SENTENCES - len(shown)):
            shown.append(_drawn(Diagram(match.sentence, lit=match.ids)))
    return {"count": count, "matches": shown}


def moves(question: Question) -> Answer:
    """How the model parses one sentence of CoNLL-U, with a picture of its tree before mending."""
    sentences = list(read_conllu([question.parameters["data"]], "data"))
    if len(sentences) != 1:
        raise UsageError("the data must be one sentence of CoNLL-U")
    if len(sentences[0]) > TRACED_WORDS:
        raise InputError(f"moves are shown for sentences of up to {TRACED_WORDS} words")
    with question.models.find_pack(question.model.name).lanes[0].in_use() as make_analyser:
        analyser = make_analyser(keep=question.has("keep"), confidence=True).of("")
        parsed, steps = tracing.by_model(analyser, sentences[0], "data")
    made = [step for step in steps if step.move not in (MEND, KEEP)]
    for word, head in heads_after(made).items():
        if parsed.heads[word - 1] != head:
            parsed.heads[word - 1], parsed.deprels[word - 1] = head, "?"
    unmended = Diagram(parsed, shows_enhanced=False)
    return {
        "forms": parsed.forms,
        "steps": [asdict(step) for step in steps],
        "moves": len(made),
        "unmended": svg_element(unmended) if len(made) < len(steps) else None,
    }

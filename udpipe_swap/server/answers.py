"""What each route computes. These run in a worker thread, never on the event loop."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from threading import Event
from typing import Any

from udpipe_swap.corpus.formats.conllu import read_conllu
from udpipe_swap.corpus.formats.detection import choose_format
from udpipe_swap.corpus.formats.records import Reading
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import normalize_spaces
from udpipe_swap.drawing.diagram import Diagram
from udpipe_swap.drawing.svg import svg_element
from udpipe_swap.errors import InputError, UsageError, require_choice
from udpipe_swap.pipeline import tracing
from udpipe_swap.pipeline.analyser import PackAnalyser
from udpipe_swap.pipeline.pieces import batched
from udpipe_swap.pipeline.reading import read_pieces
from udpipe_swap.pipeline.results import Sequence, process
from udpipe_swap.server import udpipe_formats
from udpipe_swap.server.messages import for_people
from udpipe_swap.server.models import Model

Answer = dict[str, Any]

DRAWN_SENTENCES, TRACED_WORDS = 200, 300
# A request of up to this size does not wait for larger ones.
SMALL_CHARACTERS = 4000
_PAGE_FORMATS = ("text", "lines", "horizontal", "vertical", "conllu", "xml", "vrt")


@dataclass
class Question:
    """`is_abandoned` is set when its client hangs up."""

    model: Model
    parameters: dict[str, str]
    is_abandoned: Event
    warnings: list[str] = field(default_factory=list)

    def has(self, switch: str) -> bool:
        return self.parameters.get(switch, "none") not in ("none", "false", "0")

    def sentences(self, input_format: str | None, **switches: bool) -> Iterator[Sentence]:
        """Others may use the model between its batches."""
        data, sequence = self.parameters["data"], Sequence(warn=self._warn)
        lane = self.model.lanes[len(data) > SMALL_CHARACTERS]
        with lane.in_use() as models:
            analyser = PackAnalyser(models, keep=self.has("keep"), **switches)
        batches = batched(read_pieces([data], "data", input_format, analyser))
        while True:
            with lane.in_use():
                if self.is_abandoned.is_set() or (batch := next(batches, None)) is None:
                    return
                results = process(analyser, batch)
            for result in results:
                yield from sequence.sentences(result)

    def _warn(self, message: str) -> None:
        self.warnings.append(for_people(message))


def udpipe_process(question: Question) -> Answer:
    parameters, model = question.parameters, question.model
    write = udpipe_formats.writer(parameters.get("output") or "conllu")
    input_format, options = udpipe_formats.reader(parameters)
    tags, parses = (parameters.get(stage, "none") != "none" for stage in ("tagger", "parser"))
    parts: list[str] = []
    for sentence in question.sentences(
        input_format, ranges="ranges" in options, tags=tags, parses=parses
    ):
        if "normalized_spaces" in options:
            normalize_spaces(sentence)
        parts.append(write(sentence, not parts))
    answer = {
        "model": model.name,
        "acknowledgements": model.acknowledgements,
        "result": "".join(parts),
    }
    return answer | ({"warnings": question.warnings} if question.warnings else {})


def trees(question: Question) -> Answer:
    """For the page: the whole CoNLL-U, and the first sentences drawn."""
    chosen = question.parameters.get("input") or None
    require_choice("input format", chosen or "text", _PAGE_FORMATS)
    input_format, _ = choose_format([question.parameters["data"]], "data", chosen, Reading())
    parts, shown = [], list[Answer]()
    for diagram in map(Diagram, question.sentences(chosen, confidence=True)):
        parts.append(diagram.sentence.to_conllu())
        if len(shown) < DRAWN_SENTENCES:
            picture = {"rtl": diagram.is_right_to_left, "svg": svg_element(diagram)}
            shown.append({"text": diagram.title, **picture, "conllu": parts[-1]})
    about = {"model": question.model.name, "input": input_format, "warnings": question.warnings}
    return about | {"conllu": "".join(parts), "count": len(parts), "sentences": shown}


def moves(question: Question) -> Answer:
    """For the page: how the model parses one sentence of CoNLL-U."""
    sentences = list(read_conllu([question.parameters["data"]], "data"))
    if len(sentences) != 1:
        raise UsageError("the data must be one sentence of CoNLL-U")
    if len(sentences[0]) > TRACED_WORDS:
        raise InputError(f"moves are shown for sentences of up to {TRACED_WORDS} words")
    with question.model.lanes[0].in_use() as models:
        steps = tracing.by_model(models, sentences[0])
    return {"forms": sentences[0].forms, "steps": [asdict(step) for step in steps]}

"""What each route computes. These run in a worker thread, never on the event loop."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from udpipe_swap.corpus.conllu_format import read_conllu
from udpipe_swap.corpus.formats import WRITERS
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import normalize_spaces
from udpipe_swap.drawing.diagram import Diagram
from udpipe_swap.drawing.svg import svg_element
from udpipe_swap.errors import InputError, UsageError, require_choice
from udpipe_swap.pipeline import tracing
from udpipe_swap.pipeline.analyser import Analyser
from udpipe_swap.pipeline.reading import read_pieces
from udpipe_swap.pipeline.results import Sequence, process
from udpipe_swap.server.models import Model

Parameters = dict[str, str]
Answer = dict[str, Any]

DRAWN_SENTENCES, TRACED_WORDS = 200, 300
_ACKNOWLEDGEMENTS = ["https://universaldependencies.org/", "https://stanfordnlp.github.io/stanza/"]
_INPUTS = ("conllu", "horizontal", "vertical", "generic_tokenizer")
_OUTPUTS = {
    "conllu": WRITERS["conllu"],
    "horizontal": WRITERS["horizontal"],
    "vertical": WRITERS["vertical"],
    "plaintext": WRITERS["text"],
}
_TOKENIZER_OPTIONS = ("presegmented", "ranges", "normalized_spaces")


def _options(text: str) -> set[str]:
    """Options are joined by semicolons, and each may have a value."""
    return {option.partition("=")[0].strip() for option in text.split(";")} - {""}


def _sentences(analyser: Analyser, data: str, input_format: str | None) -> list[Sentence]:
    sequence, pieces = Sequence(warns=False), read_pieces([data], "data", input_format, analyser)
    return [s for piece in pieces for s in sequence.sentences(process(analyser, piece, None))]


def _writer(output: str) -> Callable[[Sentence], str]:
    name, _, options = output.partition("=")
    require_choice("output format", name, list(_OUTPUTS))
    if name == "plaintext" and "normalized_spaces" in _options(options):
        return lambda sentence: sentence.text + "\n"
    return _OUTPUTS[name]


def udpipe_process(model: Model, parameters: Parameters) -> Answer:
    write = _writer(parameters.get("output") or "conllu")
    input_format, _, written = (parameters.get("input") or "conllu").partition("=")
    if "tokenizer" in parameters:
        input_format, written = "generic_tokenizer", parameters["tokenizer"]
    require_choice("input format", input_format, _INPUTS)
    options = _options(written) if input_format == "generic_tokenizer" else set()
    for option in options:
        require_choice("tokenizer option", option, _TOKENIZER_OPTIONS)
    if input_format == "generic_tokenizer":
        input_format = "lines" if "presegmented" in options else "text"
    tags, parses = (parameters.get(stage, "none") != "none" for stage in ("tagger", "parser"))
    with model.in_use() as analyser:
        variant = analyser.variant(ranges="ranges" in options, tags=tags, parses=parses)
        sentences = _sentences(variant, parameters["data"], input_format)
    if "normalized_spaces" in options:
        for sentence in sentences:
            normalize_spaces(sentence)
    result = "".join(map(write, sentences))
    return {"model": model.name, "acknowledgements": _ACKNOWLEDGEMENTS, "result": result}


def trees(model: Model, parameters: Parameters) -> Answer:
    """For the page: the whole CoNLL-U, and the first sentences drawn."""
    with model.in_use() as analyser:
        sentences = _sentences(analyser.variant(confidence=True), parameters["data"], None)
    shown = [
        {
            "text": diagram.title,
            "rtl": diagram.is_right_to_left,
            "svg": svg_element(diagram),
            "conllu": diagram.sentence.to_conllu(),
        }
        for diagram in map(Diagram, sentences[:DRAWN_SENTENCES])
    ]
    conllu = "".join(sentence.to_conllu() for sentence in sentences)
    return {"model": model.name, "conllu": conllu, "count": len(sentences), "sentences": shown}


def moves(model: Model, parameters: Parameters) -> Answer:
    """For the page: how the model parses one sentence of CoNLL-U."""
    sentences = list(read_conllu([parameters["data"]], "data"))
    if len(sentences) != 1:
        raise UsageError("the data must be one sentence of CoNLL-U")
    if len(sentences[0]) > TRACED_WORDS:
        raise InputError(f"moves are shown for sentences of up to {TRACED_WORDS} words")
    with model.in_use() as analyser:
        steps = tracing.by_model(analyser, sentences[0])
    return {"forms": sentences[0].forms, "steps": [asdict(step) for step in steps]}

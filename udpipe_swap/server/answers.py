"""A request, and UDPipe's answer to it. These run in a worker thread, never on the event loop."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from threading import Event
from typing import Any

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import normalize_spaces
from udpipe_swap.pipeline.analyser import PackAnalyser
from udpipe_swap.pipeline.pieces import batched
from udpipe_swap.pipeline.reading import read_pieces
from udpipe_swap.pipeline.results import Sequence, process
from udpipe_swap.server import udpipe_formats
from udpipe_swap.server.messages import for_programs
from udpipe_swap.server.models import Model

Answer = dict[str, Any]

# A request of up to this size does not wait for larger ones.
SMALL_CHARACTERS = 4000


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
        data, sequence = self.parameters["data"], Sequence(warn=self.warnings.append)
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
    warnings = list(map(for_programs, question.warnings))
    answer = {
        "model": model.name,
        "acknowledgements": model.acknowledgements,
        "result": "".join(parts),
    }
    return answer | ({"warnings": warnings} if warnings else {})

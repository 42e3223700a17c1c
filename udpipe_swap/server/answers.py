"""A request, and UDPipe's answer to it. These run in a worker thread, never on the event loop."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from threading import Event
from typing import Any

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import normalize_spaces
from udpipe_swap.errors import UsageError
from udpipe_swap.pipeline.languages_of_input import Tally
from udpipe_swap.pipeline.pieces import batched
from udpipe_swap.pipeline.reading import read_pieces
from udpipe_swap.pipeline.results import Sequence, process
from udpipe_swap.server import udpipe_formats
from udpipe_swap.server.lanes import Model, PackModel
from udpipe_swap.server.messages import for_programs
from udpipe_swap.server.models import Models

Answer = dict[str, Any]

# A request of up to this size does not wait for larger ones.
SMALL_CHARACTERS = 4000


@dataclass
class Question:
    """`is_abandoned` is set when its client hangs up."""

    models: Models
    model: Model
    parameters: dict[str, str]
    is_abandoned: Event
    warnings: list[str] = field(default_factory=list)
    # Those that have parsed something, by name.
    used: dict[str, PackModel] = field(default_factory=dict)

    @property
    def model_name(self) -> str:
        """With auto, that of the pack which it chose, if it chose one."""
        return next(iter(self.used)) if len(self.used) == 1 else self.model.name

    def has(self, switch: str) -> bool:
        return self.parameters.get(switch, "none") not in ("none", "false", "0")

    def sentences(
        self, input_format: str | None, **switches: Any
    ) -> Iterator[tuple[Sentence, PackModel]]:
        """Each with the model that parsed it. Others may use the model between its batches."""
        data, sequence = self.parameters["data"], Sequence(warn=self.warnings.append)
        lane = self.model.lanes[len(data) > SMALL_CHARACTERS]
        switches |= {name: self.has(name) for name in ("keep", "enhanced")}
        if languages := self.parameters.get("languages"):
            if self.model is not self.models.auto:
                raise UsageError("--languages goes with the model auto")
            switches["languages"] = languages
        tally, find_pack = Tally(), cache(self.models.find_pack)
        with lane.in_use() as make_analyser:
            analyser = make_analyser(**switches)
            batches = batched(tally.counted(read_pieces([data], "data", input_format, analyser)))
        while not self.is_abandoned.is_set():
            with lane.in_use():
                if (batch := next(batches, None)) is None:
                    break
                results = process(analyser, batch)
            for result in results:
                for sentence in sequence.sentences(result):
                    model = self.model
                    if not isinstance(model, PackModel):
                        model = find_pack(result.piece.verdict.language)
                    self.used[model.name] = model
                    yield sentence, model
        tally.report(self.warnings.append)


def udpipe_process(question: Question) -> Answer:
    parameters = question.parameters
    write = udpipe_formats.writer(parameters.get("output") or "conllu")
    input_format, options = udpipe_formats.reader(parameters)
    tags, parses = (parameters.get(stage, "none") != "none" for stage in ("tagger", "parser"))
    parts: list[str] = []
    for sentence, _ in question.sentences(
        input_format, ranges="ranges" in options, tags=tags, parses=parses
    ):
        if "normalized_spaces" in options:
            normalize_spaces(sentence)
        parts.append(write(sentence, not parts))
    warnings = list(map(for_programs, question.warnings))
    credited = [m for m in (question.model, *question.used.values()) if isinstance(m, PackModel)]
    answer = {
        "model": question.model_name,
        "acknowledgements": list(dict.fromkeys(a for m in credited for a in m.acknowledgements)),
        "result": "".join(parts),
    }
    return answer | ({"warnings": warnings} if warnings else {})

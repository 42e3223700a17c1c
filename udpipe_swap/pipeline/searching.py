"""Searching files and folders: CoNLL-U as it is, and anything else once it is parsed."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, groupby
from typing import Any, NoReturn

from udpipe_swap.corpus.decoding import suffix_of
from udpipe_swap.corpus.fields import SOURCE_FILE, Fields
from udpipe_swap.corpus.formats.conllu_stretches import Stretch, add_documents, stretches
from udpipe_swap.corpus.formats.detection import choose_format
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import InputError, UdpipeSwapError, UsageError
from udpipe_swap.pipeline.analyser import Analyser
from udpipe_swap.pipeline.inputs import Inputs
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.outputs import writing
from udpipe_swap.pipeline.pieces import Piece
from udpipe_swap.pipeline.plan import STDIO, FileJob, plan_jobs, protect_inputs
from udpipe_swap.pipeline.reading import Input
from udpipe_swap.pipeline.results import Result, Sequence, process
from udpipe_swap.pipeline.search_reports import Report
from udpipe_swap.pipeline.steps import Analysis
from udpipe_swap.pipeline.workers import Cores

log = logging.getLogger(__name__)

# A worker's answer is held whole. Past this, the process that writes makes the parts one by one.
_MOST_HELD_MATCHES = 100_000
_CHARACTERS_A_ROW = 60
_SUFFIXES = (".conll", ".conllu", ".conllup", ".cupt")
_NO_DEPS = "this has no DEPS, which the request needs: add them with parse --keep --enhanced"
# CoNLL-U gets no new ids, and no comment ends in this.
_NO_MARK = "\n"


class NoModels(Analyser):
    """For a search that was given no language."""

    def __init__(self, options: Options) -> None:
        if options.text_column or options.input_format not in (None, "conllu"):
            raise UsageError("only CoNLL-U is searched as it is: give --lang, to parse this first")
        self.options = Options(fast=True, input_format=options.input_format).checked()

    def __call__(self, pieces: list[Piece]) -> list[Analysis]:
        return [Analysis(piece, []) for piece in pieces]

    def load(self) -> None:
        pass

    def of(self, language: str) -> NoReturn:
        raise NotImplementedError


class NotConlluError(InputError):
    pass


@dataclass(kw_only=True)
class _Unread(Piece):
    """CoNLL-U as text. A worker reads it, and leaves `parts` in its place unless they are many."""

    stretch: Stretch
    parts: list[Any] = field(default_factory=list)

    @property
    def characters(self) -> int:
        return len(self.stretch.text)

    @property
    def size(self) -> int:
        return self.characters // _CHARACTERS_A_ROW


class _SearchedInput(Input):
    def from_text(self, blocks: Iterable[str], input_format: str | None) -> Iterator[Piece]:
        input_format, blocks = choose_format(blocks, self.source, input_format, self.reading)
        if input_format == "conllu":
            for stretch in stretches(blocks, self.source):
                yield _Unread([], input_format, self.source, stretch=stretch)
        elif not isinstance(self.analyser, NoModels):
            yield from super().from_text(blocks, input_format)
        elif any(map(str.strip, blocks)):
            raise NotConlluError(f"{self.source} is not CoNLL-U: give --lang, to parse it first")


def _in_file(sentences: list[Sentence], piece: Piece) -> list[Sentence]:
    for sentence in sentences if piece.file else ():
        sentence.metadata = {SOURCE_FILE: piece.file, **(sentence.metadata or {})}
    return sentences


def _search_stretch(piece: _Unread, report: Report[Any]) -> Result:
    stretch, piece.stretch = piece.stretch, Stretch("", piece.source)
    try:
        sentences, matches = _in_file(stretch.sentences(), piece), 0
        if report.request.lacks_deps(sentences):
            piece.warnings[_NO_DEPS] = sentences[0].line
        for found in report.request.find(sentences, piece.source):
            if (matches := matches + found.size) > _MOST_HELD_MATCHES:
                piece.parts = []
                return Result(piece, sentences, [], _NO_MARK)
            piece.parts += report.parts(found)
    except InputError as error:
        piece.error = error
    return Result(piece, [], [], _NO_MARK)


def _work(analyser: Analyser, pieces: list[Any], report: Report[Any]) -> list[Result]:
    results = []
    for is_unread, own in groupby(pieces, lambda piece: isinstance(piece, _Unread)):
        if is_unread:
            results += [_search_stretch(piece, report) for piece in own]
        else:
            results += process(analyser, list(own))
    return results


@dataclass
class SearchRun:
    report: Report[Any]
    inputs: list[str]
    output: str
    output_format: str
    encoding: str | None = None
    show_progress: bool = False
    failed: int = 0

    def run(self, analyser: Analyser, cores: Cores) -> None:
        jobs = plan_jobs(self.inputs, self.output, self.output)
        protect_inputs(jobs, analyser.options.lists.values())
        inputs = Inputs(analyser, self.encoding, kind=_SearchedInput)
        work = partial(_work, report=self.report)
        with (
            inputs.results(jobs, work, cores, self.show_progress) as results,
            writing(self.output, self.output_format, True, None) as file,
        ):
            for text in self.report.text(self._parts(results, jobs, analyser)):
                file.write(text.encode())
                if self.output == STDIO:
                    file.flush()
        if self.failed:
            raise UdpipeSwapError(f"{self.failed:,} of {len(jobs):,} inputs failed")

    def _parts(
        self, results: Iterator[Result], jobs: list[FileJob], analyser: Analyser
    ) -> Iterator[Any]:
        """With no language, a folder's other files are passed over."""
        sequence, passed_over = Sequence(), []
        for number, own in groupby(results, lambda result: result.piece.input):
            job, first = jobs[number], next(own)
            try:
                yield from self._parts_of_input(chain([first], own), sequence)  # noqa: B031
            except InputError as error:
                is_conllu = isinstance(first.piece, _Unread) or suffix_of(job.input) in _SUFFIXES
                if isinstance(analyser, NoModels) and not (is_conllu or job.input in self.inputs):
                    passed_over.append(job.input)
                elif isinstance(error, NotConlluError):
                    raise UsageError(str(error)) from None
                elif len(jobs) == 1:
                    raise
                else:
                    self.failed += 1
                    log.error("%s", error)
        if passed_over:
            more = f" and {len(passed_over) - 1:,} more" * (len(passed_over) > 1)
            message = f"not CoNLL-U, so not searched without --lang: {passed_over[0]}{more}"
            if len(passed_over) == len(jobs):
                raise UsageError(message)
            log.warning("%s", message)

    def _parts_of_input(self, results: Iterator[Result], sequence: Sequence) -> Iterator[Any]:
        document: Fields = {}
        for result in results:
            piece, sentences = result.piece, sequence.sentences(result)
            if isinstance(piece, _Unread):
                yield from piece.parts
            else:
                document = add_documents(sentences, document)
                _in_file(sentences, piece)
            for found in self.report.request.find(sentences, piece.source):
                yield from self.report.parts(found)

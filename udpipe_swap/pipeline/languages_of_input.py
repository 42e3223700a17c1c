"""Giving each of an input's documents its language, and saying at the end which had no pack."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby

from udpipe_swap.corpus.fields import LANG, UNSUPPORTED_LANG
from udpipe_swap.corpus.formats.records import Record, Warn
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import InputError
from udpipe_swap.packs.names import language_code, language_name
from udpipe_swap.pipeline.language_packs import Chooser
from udpipe_swap.pipeline.pieces import Piece, Verdict, grouped

# A document's language is told from so much of its start.
_SAMPLE_CHARACTERS = 2000
# Documents are read ahead, so that the first can lean on the next: so many, or so much text.
_WINDOW_RECORDS, _WINDOW_CHARACTERS = 500, 200_000


def _text_of(content: str | list[Sentence]) -> str:
    return content if isinstance(content, str) else " ".join(s.text for s in content[:200])


def sampled(blocks: Iterator[str]) -> tuple[str, Iterator[str]]:
    """A text's start, and the whole text again."""
    head = ""
    while len(head.strip()) < _SAMPLE_CHARACTERS and (block := next(blocks, None)) is not None:
        head += block
    return head.strip()[:_SAMPLE_CHARACTERS], chain([head], blocks)


def as_documents(sentences: Iterable[Sentence]) -> Iterator[Record]:
    """One begins at each `newdoc`, and wherever the comment `lang` changes. That is its field."""
    number, name = 0, ""

    def document_of(sentence: Sentence) -> tuple[int, str]:
        nonlocal number, name
        is_new = sentence.starts("newdoc")
        number, name = number + is_new, sentence.comment(LANG) or name * (not is_new)
        return number, name

    for (_, own), document in groupby(sentences, document_of):
        for place, group in enumerate(grouped(document)):
            yield Record(group, group[0].line, not place, fields={LANG: own})


def _windows(records: Iterable[Record]) -> Iterator[tuple[list[Record], list[str]]]:
    """Some records, and a sample of each document that begins among them."""
    window, samples, size = list[Record](), list[str](), 0
    try:
        for record in records:
            is_sampled = (
                record.starts_document or not samples or len(samples[-1]) >= _SAMPLE_CHARACTERS
            )
            if is_sampled and (len(window) >= _WINDOW_RECORDS or size >= _WINDOW_CHARACTERS):
                yield window, samples
                window, samples, size = [], [], 0
            window.append(record)
            size += len(text := _text_of(record.content))
            if record.starts_document:
                samples.append(text.strip()[:_SAMPLE_CHARACTERS])
            elif not is_sampled:
                samples[-1] += " " + text.strip()[:_SAMPLE_CHARACTERS]
    except InputError:
        # What came before a fault is given first.
        yield window, samples
        raise
    yield window, samples


def with_languages(
    records: Iterable[Record], chooser: Chooser | None, field: str | None, warn: Warn
) -> Iterator[tuple[Record, Verdict]]:
    """A document's `field` may name its language."""
    verdict = Verdict()
    if chooser is None:
        yield from ((record, verdict) for record in records)
        return
    for window, samples in _windows(records):
        firsts = [record for record in window if record.starts_document]
        names = [record.fields.get(field or "", "").strip() for record in firsts]
        for record, name in zip(firsts, names, strict=True):
            if name and language_code(name) is None:
                warn(record.line, f"{field} names no known language, so it is told from the text")
        verdicts = iter(chooser(samples, names))
        for record in window:
            verdict = next(verdicts) if record.starts_document else verdict
            yield record, verdict


class Tally:
    """Counts a run's documents by language."""

    def __init__(self) -> None:
        self.counts: Counter[Verdict] = Counter()

    def counted(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        for piece in pieces:
            if piece.opens_text and piece.verdict.language:
                self.counts[piece.verdict] += 1
            yield piece

    def _listed(self, name_of: Callable[[Verdict], str]) -> tuple[int, str]:
        counts: Counter[str] = Counter()
        for verdict, count in self.counts.items():
            counts[language_code(name := name_of(verdict)) or name] += count
        del counts[""]
        shares = (f"{language_name(name)} ({name}) {n:,}" for name, n in counts.most_common())
        return counts.total(), ", ".join(shares)

    @property
    def packs_used(self) -> str:
        return self._listed(lambda verdict: verdict.language)[1]

    def report(self, warn: Callable[[str], object]) -> None:
        count, listed = (
            self._listed(lambda verdict: verdict.unsupported) if self.counts else (0, "")
        )
        if count:
            texts = "1 text is" if count == 1 else f"{count:,} texts are"
            warn(
                f"{texts} in a language with no pack among the candidates, so parsed as another "
                f"and marked {UNSUPPORTED_LANG}: {listed}"
            )

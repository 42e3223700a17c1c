"""What to look at first in a CoNLL-U file, as a table of words or a page of trees."""

import csv
import heapq
import io
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from html import escape
from statistics import fmean

from udpipe_swap.corpus.tables import as_text_cell
from udpipe_swap.drawing.diagram import Correction, Diagram, printable
from udpipe_swap.drawing.page import PAGE_END, PAGE_START, figure
from udpipe_swap.pipeline.doubts import Doubted

COLUMNS = (
    *("sent_id", "id", "form", "doubt", "upos", "head", "deprel"),
    *("proposed_upos", "proposed_head", "proposed_deprel", "line"),
)
SHOWN_SENTENCES = 200
_COLUMNS_PROPOSED = ("upos", "heads", "deprels")


def _rows(items: Iterable[Doubted]) -> Iterator[tuple[object, ...]]:
    for number, (sentence, doubts, proposal) in enumerate(items, 1):
        name = sentence.sent_id or str(number)
        for index, word in enumerate(sentence):
            own = word.upos, word.head, word.deprel
            proposed = [proposal and getattr(proposal, c)[index] for c in _COLUMNS_PROPOSED]
            changes = (None if new == old else new for old, new in zip(own, proposed, strict=True))
            yield name, word.id, word.form, doubts[index], *own, *changes, sentence.line_of(word.id)


def as_table(items: Iterable[Doubted], delimiter: str = "\t") -> Iterator[str]:
    """A row a word, the most doubtful first. SQLite sorts them on disk."""

    def line(cells: Iterable[object]) -> str:
        text = io.StringIO()
        safe = (as_text_cell(cell) if isinstance(cell, str) else cell for cell in cells)
        csv.writer(text, delimiter=delimiter, lineterminator="\n").writerow(safe)
        return text.getvalue()

    with closing(sqlite3.connect("")) as table:
        table.execute(f"CREATE TABLE words ({', '.join(COLUMNS)})")
        table.executemany(
            f"INSERT INTO words VALUES ({', '.join('?' * len(COLUMNS))})", _rows(items)
        )
        yield line(COLUMNS)
        for row in table.execute("SELECT * FROM words ORDER BY doubt DESC, rowid"):
            yield line([*row[:3], round(row[3], 3), *row[4:]])


def _urgency(item: Doubted) -> float:
    """A disputed word counts alone; mere uncertainty counts over the sentence."""
    is_disputed = item.proposal is not None and max(item.doubts) > 0.5
    return max(item.doubts) if is_disputed else fmean(item.doubts)


def _diagram(item: Doubted) -> Diagram:
    fixes = {}
    for word, other in zip(item.sentence, item.proposal or (), strict=False):
        if item.doubts[word.id - 1] > 0.5:
            is_attached = (word.head, word.deprel) == (other.head, other.deprel)
            upos = None if other.upos == word.upos else other.upos
            fixes[word.id] = Correction(
                True, upos, None if is_attached else other.deprel, other.head
            )
    return Diagram(item.sentence, fixes, "proposed")


def as_page(items: Iterable[Doubted]) -> Iterator[str]:
    shown = heapq.nlargest(SHOWN_SENTENCES, items, _urgency)
    yield (
        f"{PAGE_START}<p>The {len(shown)} most doubtful sentences. Shaded words are uncertain. The "
        "model disputes what is red, and proposes what is green and dashed.</p>\n"
    )
    for item in shown:
        name = escape(printable(item.sentence.sent_id or ""))
        yield f"<h3>{name} (line {item.sentence.line}): doubt {_urgency(item):.2f}</h3>\n"
        yield figure(_diagram(item))
    yield PAGE_END

"""Web and mail addresses, which stay whole."""

import re

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.tokenization.scan import UNSPACED, Scan
from udpipe_swap.tokenization.scanning import MarkPattern
from udpipe_swap.tokenization.tokenizer import BOTH_ENDS, TOKEN_END

# Endings that are also common words (.de, .it, .no) need a path after them, or www before.
_DOMAINS = "com|org|net|edu|gov|info|io|eu|uk|se|dk|fi|fr|nl|pt|br|hu|tr|gr|vn|za|ru|cn|jp|ch|pl|cz"
_TAIL = r"""[^\s<>"“”„«»]"""
_ADDRESS = (
    rf"(?<![A-Za-z0-9])(?:(?i:(?:https?|ftps?|sftp|ssh|file|wss?)://|www\.|mailto:){_TAIL}+)"
    r"|(?<![\w.+%-])(?:"
    r"\w[\w.+%'-]{0,63}@[\w-]+(?:\.[\w-]+)+"
    rf"|(?:[A-Za-z0-9-]{{1,63}}\.){{1,8}}(?:[a-z]{{2,6}}/{_TAIL}+|(?:{_DOMAINS})(?![\w@-]))"
    r")"
)
# Thai, Chinese, Japanese and Korean write the next word or particle straight onto an address.
_RUNS_ON = rf"\u0e00-\u0eff{UNSPACED}\uac00-\ud7a3"
# Between spaces, they may spell a part of its path. That begins after a mark, and is no particle.
_STARTS_ADDRESS = r"\W?(?:[a-z]+://|www\.)"
_NEXT_WORD = rf"[A-Za-z0-9][{_RUNS_ON}]|/[\u3041-\u3096]|[\u3001-\u303f\uff00-\uffef]"
_CLUE = MarkPattern(".:", r"\.[^\W_]|:/", is_glued=True)
_OPENERS = {")": "(", "]": "[", "}": "{"}
_TRAILING = ".,;:!?'’…*،؛؟।۔"


def addresses(scan: Scan) -> list[tuple[int, int]]:
    spans = []
    for word in scan.words_at([clue.start() for clue in _CLUE(scan)]):
        for start, end in _stretches(scan.text, *word):
            for match in re.compile(_ADDRESS).finditer(scan.lettered[start:end]):
                first = start + match.start()
                spans.append((first, first + _without_punctuation(match[0])))
    return spans


def _stretches(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The parts of a stretch between spaces that an address may fill."""
    word = text[start:end]
    if max(word) < "\u0e00" or (
        re.match(_STARTS_ADDRESS, word) and not re.search(_NEXT_WORD, word)
    ):
        return [(start, end)]
    return [part.span() for part in re.compile(f"[^{_RUNS_ON}]+").finditer(text, start, end)]


def _without_punctuation(address: str) -> int:
    """The address's length, less the sentence's own closing marks."""
    surplus = {
        closer: address.count(closer) - address.count(opener) for closer, opener in _OPENERS.items()
    }
    size = len(address)
    while address[size - 1] in _TRAILING or surplus.get(address[size - 1], 0) > 0:
        if address[size - 1] in surplus:
            surplus[address[size - 1]] -= 1
        size -= 1
    return size


_AFTER_ADDRESS = re.compile(r"""[)\]}>"”’']{0,3}([.!?,;:]?)(?= (.)|$)""")


def end_sentence_after(scan: Scan, labels: Array, end: int) -> None:
    """A model that was lost inside an address cannot be trusted on the marks just after it."""
    if (match := _AFTER_ADDRESS.match(scan.text, end)) and match[0]:
        labels[end - 1 : match.end()] = TOKEN_END
        if match[1] and match[1] in ".!?" and not (match[2] or "").islower():
            labels[match.end() - 1] = BOTH_ENDS

"""Web and mail addresses, which stay whole."""

import re

import numpy as np

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.tokenization.scan import DIGIT, LETTER, UNSPACED, Scan
from udpipe_swap.tokenization.tokenizer import BOTH_ENDS, TOKEN_END

# Endings that are also common words (.de, .it, .no) need a path after them, or www before.
_DOMAINS = "com|org|net|edu|gov|info|io|eu|uk|se|dk|fi|fr|nl|pt|br|hu|tr|gr|vn|za|ru|cn|jp|ch|pl|cz"
# Chinese, Japanese, Thai and Korean write the next word or particle straight onto an address.
_RUNS_ON = rf"{UNSPACED}\u0e00-\u0eff\uac00-\ud7a3"
_NAME = rf"[^\W{_RUNS_ON}]"
_TAIL = r"""[^\s<>"“”„«»\u3000-\u303f\uff00-\uffef]"""
_ADDRESS = (
    rf"(?<![A-Za-z0-9])(?:(?i:(?:https?|ftps?|sftp|ssh|file|wss?)://|www\.|mailto:){_TAIL}+)"
    rf"|(?<!{_NAME})(?<![.+%-])(?:"
    rf"{_NAME}(?:{_NAME}|[.+%'-]){{0,63}}@(?:{_NAME}|-)+(?:\.(?:{_NAME}|-)+)+"
    rf"|(?:[A-Za-z0-9-]{{1,63}}\.){{1,8}}(?:[a-z]{{2,6}}/{_TAIL}+|(?:{_DOMAINS})(?!{_NAME}|[@-]))"
    r")"
)
# Where spaces set an address apart, such a script may spell a part of its path.
_NEXT_WORD = rf"(?<=[A-Za-z0-9])[{_RUNS_ON}]|[\u3041-\u3096](?<=/.)"
_OPENERS = {")": "(", "]": "[", "}": "{"}
_TRAILING = ".,;:!?'’…*،؛؟।۔"


def addresses(scan: Scan) -> list[tuple[int, int]]:
    codes, after = scan.codes[:-1], scan.kinds[1:]
    is_clue = (codes == ord(".")) & ((after == LETTER) | (after == DIGIT))
    is_clue |= (codes == ord(":")) & (scan.codes[1:] == ord("/"))
    spans = []
    for start, end in scan.words_at(np.flatnonzero(is_clue)):
        place, word = 0, scan.lettered[start:end]
        while match := re.compile(_ADDRESS).search(word, place):
            address = match[0]
            if not address.isascii():
                is_apart = (
                    match.start() <= 1 and match.end() >= len(word) - 1 and word[-1] not in "。！？"
                )
                address = re.split(
                    _NEXT_WORD if is_apart else f"[{_RUNS_ON}]", address, maxsplit=1
                )[0]
            place = match.start() + len(address)
            spans.append(
                (start + match.start(), start + match.start() + _without_punctuation(address))
            )
    return spans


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

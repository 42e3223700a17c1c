"""Which characters separate tokens, and which spell them."""

import re
import unicodedata

from udpipe_swap.corpus.rare_characters import Characters

# Regular-expression class bodies.
INVISIBLE = (
    "\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u202a-\u202e\u2061-\u206f\u3164\ufeff\uffa0"
    "\ufff9-\ufffb\ufffe\uffff\U0001d173-\U0001d17a\U000e0001"
)
# Invisible too, but part of a word or an emoji when they follow one of its characters.
JOINERS = (
    "\xad\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200c\u200d\u2060\ufe00-\ufe0f"
    "\U000e0020-\U000e007f\U000e0100-\U000e01ef"
)
_GAP = re.compile(rf"(?:^|[\s{INVISIBLE}])[\s{INVISIBLE}{JOINERS}]*")
_UNFIT_FOR_ID = re.compile(f"[\\s{INVISIBLE}/%\ud800-\udfff]")
# A terminal's codes for colours and the like. The last may be cut off.
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-9;:?]{0,40}(?:[A-Za-z]|\Z)|\(B)")


def mask_terminal_codes(text: str) -> str:
    """As long, and with every character of such a code invisible."""
    return _TERMINAL_CODE.sub(lambda code: "\x1b" * len(code[0]), text) if "\x1b" in text else text


def visible(text: str) -> str:
    """The text with one space for each gap inside it, and none at its ends."""
    if text.isascii() and text.isprintable():
        return " ".join(text.split())
    return " ".join(_GAP.sub(" ", mask_terminal_codes(text)).split())


def may_compose(character: str) -> bool:
    """Beside marks, the vowels and finals of Hangul do, and two vowels of Kirat Rai."""
    return (
        unicodedata.category(character)[0] == "M"
        or "\u1160" <= character <= "\u11ff"
        or character in "\U00016d67\U00016d68"
        or not unicodedata.is_normalized("NFC", character)
    )


_COMPOSING = Characters(may_compose)


def in_nfc(text: str) -> str:
    """Line by line, since one mark that might compose makes Python go slowly through all of it."""
    if text.isascii() or _COMPOSING.find(text) < 0:
        return text
    return "\n".join([unicodedata.normalize("NFC", line) for line in text.split("\n")])


def find_surrogate(text: str) -> int | None:
    """Where a Python string holds half a character, which no file can."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        return error.start
    return None


def as_form(token: str, verbatim: bool) -> str:
    """A user's own token as FORM can hold it; empty if nothing of it can be seen."""
    return " ".join(token.split()) if verbatim else unicodedata.normalize("NFC", visible(token))


def as_id(name: str) -> str:
    """A name as CoNLL-U's ids can hold it: spaces, slashes and stray bytes as in a URL."""

    def escaped(match: re.Match[str]) -> str:
        return "".join(f"%{byte:02X}" for byte in match[0].encode(errors="surrogateescape"))

    return unicodedata.normalize("NFC", _UNFIT_FOR_ID.sub(escaped, name))

"""What a full stop after a word does: close an abbreviation, an initial or a sentence."""

import re
from functools import lru_cache

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.tokenization.languages import Language
from udpipe_swap.tokenization.patterns import MarkPattern
from udpipe_swap.tokenization.scan import PARAGRAPH_BREAK, Scan
from udpipe_swap.tokenization.tokenizer import BOTH_ENDS, GOES_ON, TOKEN_END, cut, make_token

_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963])"
# A stop, and either the mark that touches it or the next word.
_STOP = MarkPattern(".", r"\.(?<![.\s]\.)(?=([,;:)?!])| [(\"“„«¿¡]?([^ .,'’]{1,30})(\.?)|$)")
_OPENING = "([\"“„«‘'¿¡"
_WORD = re.compile(rf"{_LETTER}+(?:\.-?{_LETTER}+)*")
_DOTTED = re.compile(rf"{_LETTER}{{1,2}}(?:\.-?{_LETTER}){{1,5}}")
_NO_VOWEL = re.compile(r"[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]{1,4}")
# After these, a single letter is a label and no initial.
_LETTERED = (
    r"(?i)(?:vitam[ií]n|h[eé]patit|plan|t[iy]p|[ck]lass|gr[ou]+p|app?[eê]ndi|ane?n?ex|bilag|op[tç]"
    r"|alternativ|s[eé]ri|model|cat[eé]gor|kategor|section|bloc|gate|exhibit|grade|size|point|punkt"
    r"|lett?e?r|bokstav|row|zon|version|витамин|групп)\w{0,3}"
)
# These write a full stop after an ordinal number.
_ORDINALS = "cs da de et eu fi fo hr hsb hu is lv nb nn no pl sk sl sme sr tr"
_SPACED = re.compile(rf"(?<![\w.]){_LETTER}\. {_LETTER}\.")
# German gives its nouns a capital, so an ordinal is known by the word before or after it.
_GERMAN_ORDINAL = (
    r"(?i:\b(?:[aiz]u?m|vom|beim|zur|de[mnrs]|die|das|[sm]?einem?[nr]?|ihre[mnr]?)) \d+\. "
    r"|\w* ?\d+\. (?:Jan|Feb|März|Apr|Mai|Ju[nl]i|Aug|Sep|Okt|Nov|Dez|Jahrh)"
)
_LONGEST_WORD = 40


def settle_full_stops(scan: Scan, labels: Array, language: Language) -> None:
    """Where the words on both sides of a stop leave a doubt, the model's choice stands."""
    text, has_ordinals = scan.text, language.code in _ORDINALS.split()
    for match in _STOP(scan):
        stop = match.start()
        before = text[max(stop - _LONGEST_WORD, 0) : stop].rpartition(" ")[2]
        word = before.lstrip(_OPENING)
        is_last = not match[1] and (not match[2] or scan.gaps[stop + 1] == PARAGRAPH_BREAK)
        following = "" if is_last else match[1] or match[2]
        opens = following in language.openers and not match[3]
        kind = _kind(word, language)
        start = stop - len(word)
        if len(word) == 1 and (half := _half_of_pair(text, start)):
            kind = half
        elif word[-1:].isdigit() and following.istitle() and not has_ordinals:
            # A small number that follows no word may begin an item of a list.
            kind = "word" if kind != "number" or _previous(scan, start)[-1:].islower() else kind
        elif kind == "initial":
            kind = _kind_of_letter(scan, start, following, opens, bool(match[3]), language)
        elif kind == "number" and has_ordinals:
            previous = _previous(scan, start)
            phrase = f"{previous} {word}. {following}"
            is_german = language.code == "de" and re.match(_GERMAN_ORDINAL, phrase) and not opens
            if following[:1].islower() or is_german:
                labels[stop] &= GOES_ON
            continue
        goes_on = following[:1].islower() or following[:1].isdigit() or bool(match[1])
        if kind == "also word":
            is_abbreviation = goes_on and (not following[0].islower() or _is_cased(scan, start))
            kind = "abbreviation" if is_abbreviation else "" if goes_on else "word"
        elif kind == "no vowel":
            kind = "abbreviation" if goes_on else ""

        if kind in ("word", "number"):
            if opens or (kind == "word" and (is_last or following[0].isupper())):
                labels[stop - 1] = labels[stop - 1] & GOES_ON | TOKEN_END
                labels[stop] = BOTH_ENDS
        elif kind == "other":
            if opens:
                cut(labels, stop)
        elif kind:
            if not is_last:
                _join(labels, start, stop, "." in word, language)
            if goes_on or kind == "title" or (kind == "title or last" and not opens):
                labels[start : stop + 1] &= GOES_ON
            elif opens:
                labels[stop] = BOTH_ENDS


@lru_cache(maxsize=4096)
def _kind(word: str, language: Language) -> str:
    if not _WORD.fullmatch(word):
        return "number" if word.isdigit() and len(word) < 4 else "other"
    if len(word) == 1 and word.isupper():
        return "initial"
    lower = word.lower()
    is_listed = lower in language.abbreviations
    if lower in language.titles or {word, word.title() * word.isupper()} & language.titles:
        return "title or last" if is_listed else "title"
    if lower in language.also_words or (is_listed and word.isupper() and "." not in word):
        return "also word"
    if is_listed or _DOTTED.fullmatch(word):
        return "abbreviation"
    return "no vowel" if _NO_VOWEL.fullmatch(word) else "other"


def _half_of_pair(text: str, start: int) -> str:
    """The kind of a letter in an abbreviation such as "z. B."; empty for any other."""
    for first, kind in (start, "title"), (start - 3, "title or last"):
        if first >= 0 and text[first].islower() and _SPACED.match(text, first):
            return kind
    return ""


def _previous(scan: Scan, start: int) -> str:
    """The word before, in the same paragraph."""
    if not start or scan.gaps[start - 1] == PARAGRAPH_BREAK:
        return ""
    return scan.text[max(start - _LONGEST_WORD, 0) : start].removesuffix(" ").rpartition(" ")[2]


def _is_cased(scan: Scan, start: int) -> bool:
    """Whether a word that follows in lower case can be taken to go on with the sentence."""
    return _previous(scan, start)[-1:].isdigit() or scan.text[start].isupper()


def _kind_of_letter(
    scan: Scan, start: int, following: str, opens: bool, has_stop: bool, language: Language
) -> str:
    letter, previous = scan.text[start], _previous(scan, start)
    if len(following) == 1 and following.isupper() and has_stop:
        return "title"
    if re.fullmatch(_LETTERED, previous) or previous[-1:].isdigit():
        return "word" if opens or not previous[-1].isdigit() else ""
    if letter in language.titles and not previous.istitle() and following:
        return "title"
    is_numeral = letter in "IVX" and previous.isalpha()
    if opens:
        # Some of these words also begin surnames, as in "J. De Smet".
        after = scan.text[start + len(following) + 4 :][:1] if len(following) < 4 else ""
        return "" if after.isupper() or previous[-1:] == "." else "word"
    return "title" if following[:1].isupper() and not is_numeral else ""


def _join(labels: Array, start: int, stop: int, is_dotted: bool, language: Language) -> None:
    if not language.follows("stop in abbreviation"):
        labels[stop] |= TOKEN_END
    elif is_dotted and not language.follows("stops inside abbreviation"):
        make_token(labels, stop - 1, stop + 1)
        labels[stop - 2] &= GOES_ON
    else:
        make_token(labels, start, stop + 1)


@lru_cache(maxsize=4)
def _spellings(entries: tuple[str, ...]) -> tuple[set[str], list[int]]:
    """Only an entry in mixed case, such as "No", is kept from matching its lower case."""
    spellings = set(entries) | {entry.upper() for entry in entries}
    for entry in entries:
        if entry.islower() or (entry.isupper() and len(entry) > 1):
            spellings |= {entry.lower(), entry.capitalize()}
    return spellings, sorted(set(map(len, spellings)), reverse=True)


def keep_listed(scan: Scan, labels: Array, entries: tuple[str, ...]) -> None:
    """A user's abbreviation keeps its full stop, and ends no sentence."""
    text, (spellings, sizes) = scan.text, _spellings(entries)
    for stop in scan.places_of("."):
        for start in (stop - size for size in sizes if size <= stop):
            if text[start:stop] in spellings and not text[start - 1 : start].isalnum():
                for part in re.finditer(r"\S+", text[start : stop + 1]):
                    make_token(labels, start + part.start(), start + part.end())
                labels[start : stop + 1] &= GOES_ON
                break

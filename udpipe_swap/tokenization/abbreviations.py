"""What a full stop after a word does: close an abbreviation, an initial or a sentence."""

import re
from functools import lru_cache, partial

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.tokenization.labels import cut, make_token, unless_after_word
from udpipe_swap.tokenization.languages import Language
from udpipe_swap.tokenization.scan import PARAGRAPH_BREAK, Scan
from udpipe_swap.tokenization.scanning import MarkPattern
from udpipe_swap.tokenization.tokenizer import BOTH_ENDS, GOES_ON, SENTENCE_END, TOKEN_END

_LETTER = r"[^\W\d_]"
# A stop, and either the mark that touches it or the next word.
_STOP = MarkPattern(".", r"\.(?<![.\s]\.)(?=([,;:)?!])| [(\"“„«¿¡]?([^ .,'’]{1,30})(\.?)|$)")
_OPENING = "([\"“„«‘'¿¡"
_WORD = re.compile(rf"{_LETTER}+(?:\.-?{_LETTER}+)*")
_DOTTED = re.compile(rf"{_LETTER}{{1,2}}(?:\.-?{_LETTER}){{1,5}}")
_NO_VOWEL = re.compile(r"[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]{1,4}")
_SPACED = re.compile(rf"(?<![\w.]){_LETTER}\. {_LETTER}\.")
# The first letters of the alphabets.
_LABELS = "ABCDEАБВΑΒ"
_LONGEST_WORD = 40


def settle_full_stops(scan: Scan, labels: Array, language: Language) -> None:
    """Where the words on both sides of a stop leave a doubt, the model's choice stands."""
    text, has_ordinals = scan.text, language.fact("ordinal stop")
    has_danda = language.fact("stop for danda")
    for match in _STOP(scan, partial(unless_after_word, text, labels, language.listed)):
        stop = match.start()
        before = text[max(stop - _LONGEST_WORD, 0) : stop].rpartition(" ")[2]
        word = before.lstrip(_OPENING)
        start = stop - len(word)
        kind = _kind(word, scan.lettered[start:stop], language)
        is_plain = kind == "other" and len(word) > 1 and not (has_danda or word[-1].isdigit())
        if is_plain and labels.item(stop - 1) & TOKEN_END:
            continue
        is_last = not match[1] and (not match[2] or scan.gaps[stop + 1] == PARAGRAPH_BREAK)
        following = "" if is_last else match[1] or match[2]
        opens = language.is_opener(following) and not match[3]
        if len(word) == 1 and (half := _half_of_pair(scan.lettered, start)):
            kind = half
        elif word[-1:].isdigit() and following.istitle() and not has_ordinals:
            # A small number that follows no word may begin an item of a list.
            kind = "word" if kind != "number" or _previous(scan, start)[-1:].islower() else kind
        elif kind == "initial":
            kind = _kind_of_letter(scan, start, following, opens, bool(match[3]), language)
        elif kind == "number" and has_ordinals:
            # Where nouns have a capital, an ordinal is known by the word before or after it.
            is_ordinal = _previous(scan, start).lower() in language.fact("before ordinal")
            is_ordinal |= following.startswith(language.fact("after ordinal"))
            if following[:1].islower() or (is_ordinal and not opens):
                labels[stop] &= GOES_ON
            continue
        elif kind == "title or last" and _previous(scan, start)[-1:].isdigit():
            # After a number it is a unit: Russian "г." is a year there, and elsewhere a town.
            kind = "abbreviation"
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
            if has_danda and not match[1] and "\u0900" <= word[-1:] <= "\u0963" and "." not in word:
                cut(labels, stop)
                labels[stop] = BOTH_ENDS
            elif opens or (labels[stop] & SENTENCE_END and len(word) > 4 and word.isalpha()):
                cut(labels, stop)
        elif kind:
            if not is_last:
                _join(labels, start, stop, "." in word, language)
            if (
                goes_on
                or kind == "title"
                or (kind == "title or last" and not language.is_common(following))
            ):
                labels[start : stop + 1] &= GOES_ON
            elif opens:
                labels[stop] = BOTH_ENDS


def _kind(word: str, lettered: str, language: Language) -> str:
    if not (lettered.isalpha() or _WORD.fullmatch(lettered)):
        return "number" if word.isdigit() and len(word) < 4 else "other"
    if len(word) == 1 and word.isupper():
        return "initial"
    lower = word.lower()
    is_listed = lower in language.abbreviations
    titles = language.titles
    if lower in titles or word in titles or (word.isupper() and word.title() in titles):
        return "title or last" if is_listed else "title"
    if lower in language.also_words or (is_listed and word.isupper() and "." not in word):
        return "also word"
    if is_listed or ("." in word and _DOTTED.fullmatch(lettered)):
        return "abbreviation"
    return "no vowel" if word != lower and _NO_VOWEL.fullmatch(word) else "other"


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
    if previous[-1:].isdigit():
        return "word" if opens else ""
    if letter in language.titles and not previous.istitle() and following:
        return "title"
    is_numeral = letter in "IVX" and previous.isalpha()
    if opens:
        # Some of these words also begin surnames, as in "J. De Smet".
        after = scan.text[start + len(following) + 4 :][:1] if len(following) < 4 else ""
        return "" if after.isupper() or previous[-1:] == "." else "word"
    if letter in _LABELS and previous.isalpha():
        # After a noun it may be a label, as in "vitamin C".
        is_noun = len(previous) > 3 and not (
            previous.istitle() or language.is_opener(previous.title())
        )
        if language.is_common(following):
            return "word" if is_noun else ""
        if is_noun:
            return ""
    return "title" if following[:1].isupper() and not is_numeral else ""


def _join(labels: Array, start: int, stop: int, is_dotted: bool, language: Language) -> None:
    if not language.follows("abbreviation-stop"):
        labels[stop] |= TOKEN_END
    elif is_dotted and not language.follows("inner-stops"):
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
    for stop in scan.marks.find("."):
        for start in (stop - size for size in sizes if size <= stop):
            if text[start:stop] in spellings and not scan.lettered[start - 1 : start].isalnum():
                for part in re.finditer(r"\S+", text[start : stop + 1]):
                    make_token(labels, start + part.start(), start + part.end())
                labels[start : stop + 1] &= GOES_ON
                break

"""Tokens that are known by their shape: marks that stand alone, and names that stay whole."""

import re
from functools import cache, partial

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.tokenization.labels import cut, make_token, unless_ended
from udpipe_swap.tokenization.languages import Language
from udpipe_swap.tokenization.scan import PICTURE, Scan
from udpipe_swap.tokenization.scanning import MarkPattern
from udpipe_swap.tokenization.tokenizer import BOTH_ENDS, GOES_ON, SENTENCE_END, TOKEN_END

_ALONE = {
    "comma": MarkPattern(
        ",;:!?", r".(?<=[\w%‰°€$£+)\]\"”»].)(?<!&amp;)(?<!&#\d\d;)(?= |$|(?<=[?!])[\"”»])"
    ),
    "stop-after-sign": MarkPattern(".", r"\.(?= |$)", after='%‰°€$£+#)]"”»™®'),
    "dash": MarkPattern("—―-", r"[—―](?<![—―].)[—―]*|-(?<=[^\W\d]-)-(?=[^\W\d]| |$)"),
    "en-dash": MarkPattern("–", r"–(?:(?<=[^\W\d]–)(?=[^\W\d])|(?<![^ ]–)(?=[^\W\d]))"),
    "percent-sign": MarkPattern("%‰", r".(?<=\d.)(?![\w:'’-])"),
    "currency": MarkPattern("$€£¥", r".(?:(?<![^ (].)(?=\d)|(?<=\d.)(?!\w))"),
    "quote": MarkPattern('"', r"\"(?:(?<![^ (]\")(?=\w)|(?<=[\w.,!?%]\")(?![\w\"-]))"),
    "inverted": MarkPattern("¿¡", r".(?=\w)"),
    "ellipsis": MarkPattern("…", r"…(?<=\w…)(?![.…])"),
    "bracket": MarkPattern(
        "()[]", r"[(\[](?<![^ ].)(?=\w+[)\]](?![\w-]))|[)\]](?<=[\w%].)(?=[.,;:!?]?(?: |$))"
    ),
}
_DOTS = MarkPattern(".", r"(?<=[^\W\d])\.{3,}+(?!@)", before=".")
_SINGLE_QUOTES = MarkPattern("'‘", r".(?<![^ (].)\w(?:[^'‘’]|\w['’]\w){0,200}?[\w.,!?](['’])(?!\w)")

_NAME = r"(?:(?![\u0e00-\u0eff\u3040-\u9fff])\w)"
_TAG = MarkPattern("#@", rf".(?<![\w#@&/].)(?=\d*[^\W\d]){_NAME}+(?:\.[a-z_]\w*(?<!\.s))*+(?![@#])")
_EMOTICON = MarkPattern(":;<", r".(?<![^ ].)(?:(?<!<)['-]?(?:\)+|\(+|[DPp/])|(?<=<)3)(?= |$)")
_EXTENSIONS = (
    "7z apk avi bak bat bib bin bmp bz2 c cfg conf conllu cpp cs css csv dat db deb dll dmg doc "
    "docx env epub exe flac gif go gz h htm html ico ini ipynb iso jar java jpeg jpg js json jsonl "
    "jsx lock log md mkv mov mp3 mp4 msi odp ods odt ogg pdf php png ppt pptx psd py rar rb rs rst "
    "rtf sh sql svg tar tex tgz tif tiff tmp toml ts tsv tsx txt wav webm webp xls xlsx xml xz "
    "yaml yml zip"
)
_IS_EXTENSION = frozenset(f"{_EXTENSIONS} {_EXTENSIONS.upper()}".split()) - {"C", "H"}
# After one letter, another is an abbreviation's.
_EXTENSION = MarkPattern(".", r"\.(\w{2,6}|(?<=\w\w\.)\w)\b", is_glued=True)
_PATH_CLUE = MarkPattern(
    "/\\.", r".(?:(?<![^ (\"“]\.)(?<=\.)[a-z/]|(?<=[ ~:][/\\])[^\W\d])", is_glued=True
)
_FILE = rf"(?:[A-Z]:\\|~/|\.{{0,2}}/|\.)?(?:{_NAME}|-(?<=\w-))+(?:[./\\]{{1}}\.?(?:{_NAME}|-)+)*+/?"
_HAS_FOLDER = re.compile(r"[A-Z]:\\|~/|\.+/|/\w+/|\.[a-z]{3}")
_NOTE = r"(?:\[(?:\d{1,3}(?:[,–-] ?\d{1,3}){0,5}|[a-z]|[a-z]{4,12} [a-z\d]{1,12})\])"
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
# A raised figure after a unit or a number is a power.
FOOTNOTE = rf"(?:{_NOTE}|[{_SUPERSCRIPTS}]+|[†‡]|\*(?![\w*]))"
_FOOTNOTE = MarkPattern(
    f"[†‡*{_SUPERSCRIPTS}",
    rf"(?:(?<=[^ ]){_NOTE}"
    rf"|(?:(?<=[^\W\d]{{3}})|(?<=\d{{4}})|(?<=[.,;:!?”\"]))"
    rf"(?<![{_SUPERSCRIPTS}]){FOOTNOTE})",
)


_NUMBER_MARKS = ".,٫٬．，"
_DIGIT_GROUPS = MarkPattern(_NUMBER_MARKS, rf"(?<=\d)(?:[{_NUMBER_MARKS}]\d+)+", is_glued=True)
# After its first digits: decimals, thousands or lakhs with any decimals, or a version or address.
_NUMBER = r"[^，]\d+|(?:.\d\d)*(?:.\d{3})+(?:[^，]\d+)?|(?:\.\d+)+"


def keep_numbers(scan: Scan, labels: Array) -> None:
    """No sentence ends between digits, and no token does unless they may be a list."""
    for groups in _DIGIT_GROUPS(scan):
        is_number = re.fullmatch(_NUMBER, groups[0])
        labels[groups.start() - 1 : groups.end() - 1] &= 0 if is_number else GOES_ON


@cache
def _alone_in(language: Language) -> list[MarkPattern]:
    return [pattern for rule, pattern in _ALONE.items() if language.follows(rule)]


def settle_marks(scan: Scan, labels: Array, language: Language) -> None:
    text, in_doubt = scan.lettered, partial(unless_ended, scan.text, labels, TOKEN_END)
    for pattern in _alone_in(language):
        for match in pattern(scan, in_doubt):
            make_token(labels, *match.span())
    for start, end in (match.span() for match in _DOTS(scan)):
        cut(labels, end)
        # Some treebanks have a token for each dot, but none ends a sentence among them.
        if labels[start - 1] and (labels[start : end - 1] & SENTENCE_END).any():
            labels[start : end - 1], labels[end - 1] = 0, BOTH_ENDS
        # Where the model divides the dots after the first, that may be an abbreviation's.
        if not labels[start]:
            labels[start + 1] = 0
        if not labels[start : end - 1].any():
            cut(labels, start)
    for match in _SINGLE_QUOTES(scan) if language.follows("single-quotes") else ():
        if scan.in_one_paragraph(*match.span()):
            cut(labels, match.start() + 1, *match.span(1))
    for match in _FOOTNOTE(scan):
        start, end = match.span()
        if text[start] == "[":
            cut(labels, start, start + 1, end - 1, end)
            labels[start : end - 1] &= GOES_ON
        else:
            make_token(labels, start, end)
        if text[start - 1] in ".,;:" and text[start - 2 : start - 1].isalnum():
            cut(labels, start - 1)
    if scan.has_pictures:
        starts, ends = scan.atoms()
        for end in ends[scan.kinds[starts] == PICTURE].tolist():
            cut(labels, end)
    for match in _EMOTICON(scan):
        make_token(labels, *match.span())


def whole_names(scan: Scan) -> list[tuple[int, int]]:
    """Where the hashtags, handles, file names and paths are."""
    text = scan.lettered
    spans = [match.span() for match in _TAG(scan)]
    extensions = {match.start() for match in _EXTENSION(scan) if match[1] in _IS_EXTENSION}
    clues = [*extensions, *(match.start() for match in _PATH_CLUE(scan))]
    for start, end in scan.words_at(clues):
        for match in re.compile(_FILE).finditer(text, start, end):
            has_folder = (
                _HAS_FOLDER.match(match[0]) and text[match.start() - 1 : match.start()] in ' ("“'
            )
            if has_folder or not extensions.isdisjoint(range(*match.span())):
                spans.append(match.span())
    return spans

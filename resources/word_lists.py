"""Write the tokenizers' word lists, udpipe_swap/tokenization/word_lists.tsv.

Abbreviations come from abbreviations.tsv (model-written), from spaCy's tokenizer exceptions and
pySBD's lists (both MIT), and from plain text, which also gives the words that open sentences.
It needs spaCy and pySBD installed.
"""

import argparse
import csv
import importlib
import lzma
from collections import Counter
from contextlib import suppress
from pathlib import Path

import regex
import simplemma
from pysbd.languages import LANGUAGE_CODES

from udpipe_swap.model.orthography import plain

HERE = Path(__file__).parent
OUTPUT = HERE.parent / "udpipe_swap" / "tokenization" / "word_lists.tsv"
# pySBD's other languages only repeat its English list.
PYSBD = ("en", "es", "bg", "ru", "pl", "da", "fr", "de", "kk", "sk")
CHARACTERS, OPENERS, COMMON = 1_500_000, 150, 400
WORD = regex.compile(r"(?<![^\s(“„«\"])([\p{L}\p{M}]+)(?=(\.?) (.)|([,.?!]))")
SPELLING = regex.compile(r"[\p{L}\p{M}]+(?:\.[\p{L}\p{M}]+)*")


def from_libraries(language: str) -> set[str]:
    found = set(LANGUAGE_CODES[language].Abbreviation.ABBREVIATIONS if language in PYSBD else ())
    with suppress(ImportError, AttributeError):
        module = importlib.import_module(f"spacy.lang.{language}.tokenizer_exceptions")
        found |= {form[:-1] for form in module.TOKENIZER_EXCEPTIONS if form.endswith(".")}
    return {form.lower() for form in found if len(form) > 1 and SPELLING.fullmatch(form)}


def is_in_dictionary(word: str, language: str) -> bool:
    with suppress(ValueError):
        return bool(regex.search("[aeiouyåäöæøаеиоуыяαεηιουω]", word)) and simplemma.is_known(
            word, language
        )
    return False


def word_lists(language: str, folder: Path, written: dict[str, str]) -> dict[str, set[str]]:
    files = sorted(folder.glob("*.txt.xz"))
    text = ""
    for path in files:
        with lzma.open(path, "rt") as file:
            text += file.read(CHARACTERS // len(files)) + "\n"
    bare, stopped, going_on, opening, inside = (Counter[str]() for _ in range(5))
    for match in WORD.finditer(text):
        word, place = match[1], match.start()
        is_first = text[place - 1] == "\n" or text[place - 2] in ".?!" or text[place - 1] != " "
        (opening if is_first else inside)[word] += 1
        (stopped if "." in (match[2], match[4]) else bare)[word.lower()] += 1
        going_on[word.lower()] += match[2] == "." and (match[3].islower() or match[3].isdigit())
    openers = [
        word
        for word, count in opening.most_common()
        if word.istitle() and inside[word.lower()] > inside[word]
    ]
    surest = [word for word in openers[:OPENERS] if opening[word] > 2]
    common = [word for word in openers[len(surest) :] if inside[word.lower()] > 3 * inside[word]]
    mined = {
        word
        for word, count in going_on.items()
        if count > 2 and 1 < len(word) < 7 and count > stopped[word] / 3 > bare[word]
    }
    titles, sure, words = (
        set(written.get(column, "").split()) for column in ("titles", "abbreviations", "also_words")
    )
    sure = {word.lower() for word in sure}
    others = (from_libraries(language) | mined) - sure - {title.lower() for title in titles}
    words |= {w for w in others if bare[w] > stopped[w] or is_in_dictionary(w, language)}
    return {
        "titles": titles,
        "abbreviations": (sure | others) - words,
        "also_words": words,
        "openers": {plain(word, language) for word in surest},
        "common": {plain(word, language) for word in common[:COMMON]},
    }


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("text", type=Path, help="a folder of LANGUAGE/*.txt.xz")
    text = options.parse_args().text
    with (HERE / "abbreviations.tsv").open(encoding="utf-8") as file:
        written = {row["language"]: row for row in csv.DictReader(file, delimiter="\t")}
    lines = ["language\ttitles\tabbreviations\talso_words\topeners\tcommon"]
    for language in sorted({path.parent.name for path in text.glob("*/*.txt.xz")} | {*written}):
        lists = word_lists(language, text / language, written.get(language, {}))
        if any(lists.values()):
            lines.append("\t".join([language, *(" ".join(sorted(v)) for v in lists.values())]))
    OUTPUT.write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()

"""How a Spanish or Italian pack divides new verbs with clitics, and words that only look so.

The verbs are drawn from the lexicon and inflected here, by other rules than the tokenizer's.
"""

import argparse
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from measure import RESULTS, write_table

from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.tokenizer import load_native_tokenizer
from udpipe_swap.tokenization.languages import Language
from udpipe_swap.tokenization.segmentation import Passage, Segmenter
from udpipe_swap.training.lexicon import ReferenceLexicon

CLITICS = {
    "es": "me te se nos lo la los las le les me+lo te+la se+lo se+las nos+lo se+me",
    "it": "mi ti si ci vi lo la li le gli ne me+lo te+la se+ne ce+li glie+lo glie+ne",
}
FRAMES = {
    "es": {"infinitive": "Quiero {} hoy.", "gerund": "Sigue {} hoy.", "imperative": "{} ahora."},
    "it": {"infinitive": "Voglio {} oggi.", "gerund": "Esce, {} oggi.", "imperative": "{} subito."},
}
ACCENTED = dict(zip("aeiou", "áéíóú", strict=True))
# A syllable's vowels. The group is the one that would bear its accent.
NUCLEUS = re.compile(r"[iuü]*([aeoáéíóú])[iu]?|[uü]?([iu])u?")


def is_gerund(form: str, verb: str) -> bool:
    return form.endswith(("ando", "endo")) and len(form) > len(verb)


def spanish_hosts(verb: str, forms: set[str]) -> Iterator[tuple[str, str]]:
    yield "infinitive", verb
    for form in sorted(forms):
        if is_gerund(form, verb):
            yield "gerund", form
        # The present's third persons are also the imperatives.
        elif re.search("[ae]n$", form) and len(form) <= len(verb) + 1 and not form.endswith("ían"):
            yield from (("imperative", form), ("imperative", form[:-1]))


def italian_hosts(verb: str, forms: set[str]) -> Iterator[tuple[str, str]]:
    root, vowel = verb[:-3], verb[-3]
    yield "infinitive", re.sub("(?<=r)r?e$", "", verb)
    yield from (("gerund", form) for form in sorted(forms) if is_gerund(form, verb))
    singular = root + ("a" if vowel == "a" else "isci" if f"{root}isci" in forms else "i")
    for form in sorted({singular, f"{root}{vowel}te", f"{root}iamo"} & forms):
        yield "imperative", form


def spanish_token(host: str, clitics: list[str]) -> str:
    """The stress stays where it was, and is written if three syllables or more follow it."""
    nuclei = list(NUCLEUS.finditer(host))
    after = 0 if host[-1] not in "aeiouns" or len(nuclei) == 1 else 1
    if after + len(clitics) > 1 and not re.search("[áéíóú]", host):
        place = nuclei[-1 - after].start(nuclei[-1 - after].lastindex)
        host = host[:place] + ACCENTED[host[place]] + host[place + 1 :]
    return host + "".join(clitics)


def verb_forms(language: str, lemmas: Mapping[str, str]) -> list[tuple[str, str, list[str]]]:
    """Kinds, tokens and their words. A token that is also another word is left out."""
    paradigms, draw = defaultdict(set), random.Random(1)
    for form, lemma in lemmas.items():
        if re.fullmatch("[a-zñü]{2,}([aei]r)" if language == "es" else "[a-z]{2,}[aeir]re", lemma):
            paradigms[lemma].add(form)
    found = []
    for verb, forms in sorted(paradigms.items()):
        hosts = spanish_hosts if language == "es" else italian_hosts
        for kind, host in hosts(verb, forms) if any(is_gerund(f, verb) for f in forms) else ():
            clitics = draw.choice(CLITICS[language].split()).split("+")
            token = spanish_token(host, clitics) if language == "es" else host + "".join(clitics)
            if token not in lemmas:
                found.append((kind, token, [host, *clitics]))
    return found


def words_in_frames(segment: Segmenter, cases: list[tuple[str, str]]) -> list[list[str]]:
    """The words that each token is divided into, in its frame."""
    texts = [frame.format(token) for frame, token in cases]
    parsed = segment.each([Passage(text[0].upper() + text[1:]) for text in texts])
    found = []
    for (frame, _), sentences in zip(cases, parsed, strict=True):
        words = [form.lower() for sentence in sentences for form in sentence.forms]
        found.append(words[len(re.findall(r"\w+|,", frame.partition("{")[0])) : -2])
    return found


def tokens_of(sentence: Sentence) -> dict[str, bool]:
    """Whether each is divided."""
    return {form: last > first for form, _, first, last in sentence.surface()}


def measured(
    pack: Pack, language: str, learnt: list[Path], test: Path, count: int
) -> Iterator[dict[str, object]]:
    draw = random.Random(2)
    segment = Segmenter(load_native_tokenizer(pack), Language.of(language), lines="only")
    lemmas, frames = dict(ReferenceLexicon(language).lemmas), FRAMES[language]
    seen = {t.lower() for path in learnt for s in read_conllu_file(path) for t in tokens_of(s)}

    def row(name: str, hits: list[bool]) -> dict[str, object]:
        share = f"{100 * sum(hits) / max(len(hits), 1):.2f}"
        return {"language": language, "tokens": name, "number": len(hits), "%": share}

    new = [case for case in verb_forms(language, lemmas) if case[1] not in seen]
    for kind, frame in frames.items():
        cases = draw.sample([case for case in new if case[0] == kind], count)
        found = words_in_frames(segment, [(frame, token) for _, token, _ in cases])
        yield row(
            f"{kind}s divided rightly", [f == c[2] for f, c in zip(found, cases, strict=True)]
        )

    endings = tuple(clitic for clitic in CLITICS[language].split() if "+" not in clitic)

    def looks_alike(word: str) -> bool:
        return word.endswith(endings) and word.isalpha() and word.lower() not in seen

    # The lexicon lists reflexive verbs with their clitics.
    listed = sorted(
        w for w, lemma in lemmas.items() if looks_alike(w) and lemma[-3:] not in "rse rsi"
    )
    cases = [(draw.choice([*frames.values()]), word) for word in draw.sample(listed, count)]
    yield row(
        "the lexicon's look-alikes divided", [len(w) > 1 for w in words_in_frames(segment, cases)]
    )
    gold, divided = read_conllu_file(test), []
    for sentence, (parsed,) in zip(
        gold, segment.each([Passage(s.text) for s in gold]), strict=True
    ):
        own = tokens_of(parsed)
        whole = [
            t for t, is_divided in tokens_of(sentence).items() if looks_alike(t) and not is_divided
        ]
        divided += [own.get(token, False) for token in whole]
    yield row(f"{test.name.partition('.')[0]}'s look-alikes divided", divided)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("language", choices=CLITICS)
    options.add_argument("pack", type=Path)
    options.add_argument("test", type=Path, help="gold, for look-alikes in their own sentences")
    options.add_argument("learnt", type=Path, nargs="*", help="the files that the pack learnt from")
    options.add_argument("--count", type=int, default=2000, help="tokens of each kind")
    options.add_argument("--results", type=Path, default=RESULTS)
    arguments = options.parse_args()
    language = arguments.language
    pack = Pack.open(arguments.pack).for_language(language)
    rows = list(measured(pack, language, arguments.learnt, arguments.test, arguments.count))
    write_table(arguments.results / f"clitics-{language}.tsv", rows)


if __name__ == "__main__":
    main()

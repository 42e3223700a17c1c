"""How often --lang auto names a short message's language, and how fast it parses a mixed table."""

import argparse
import csv
import os
import random
import subprocess
import tempfile
from pathlib import Path
from statistics import mean

from measure import PARSE, RESULTS, write_table

from udpipe_swap.corpus.formats.conllu import stream_conllu_file
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.packs.catalogue import languages_on_offer
from udpipe_swap.packs.pack import language_of
from udpipe_swap.pipeline.identification import Identifier

# The first ten are also those of the table.
TREEBANKS = (
    *("en_ewt", "de_gsd", "fr_gsd", "es_gsd", "it_isdt", "pt_bosque", "nl_alpino", "ru_taiga"),
    *("pl_pdb", "sv_talbanken", "da_ddt", "no_bokmaal", "fi_tdt", "cs_fictree", "uk_iu"),
    *("tr_boun", "id_gsd", "zh_gsd", "ja_gsd", "ko_gsd"),
)
MESSAGES, LISTS, TABLE_LANGUAGES, RUNS = 300, 40, 10, 2
Row = tuple[str, str]


def dev_sentences(folders: list[Path], treebank: str) -> list[Sentence]:
    path = next(p for folder in folders for p in folder.glob(f"*/{treebank}-ud-dev.conllu*"))
    return list(stream_conllu_file(path))


def message(sentence: Sentence, chance: random.Random) -> str:
    """A stretch of three to eight words, with the marks among them; or nothing."""
    tokens = [form + " " * ("SpaceAfter=No" not in misc) for form, misc, _, _ in sentence.surface()]
    words = [place for place, token in enumerate(tokens) if any(map(str.isalpha, token))]
    if len(words) < 3:
        return ""
    size = chance.randint(3, min(8, len(words)))
    first = chance.randint(0, len(words) - size)
    return "".join(tokens[words[first] : words[first + size - 1] + 1]).strip()


def right(rows: list[Row], candidates: list[str], fallback: str, is_table: bool) -> float:
    groups = [rows] if is_table else [[row] for row in rows]
    return mean(
        verdict == (language, "")
        for group in groups
        for (language, _), verdict in zip(
            group, Identifier(candidates, fallback)([text for _, text in group]), strict=True
        )
    )


def identification(
    dev: dict[str, list[Sentence]], chance: random.Random
) -> list[dict[str, object]]:
    messages = {
        language: chance.sample(list(filter(None, (message(s, chance) for s in own))), MESSAGES)
        for language, own in dev.items()
    }

    def mixed(languages: list[str]) -> list[Row]:
        rows = [(language, text) for language in languages for text in messages[language]]
        return chance.sample(rows, len(rows))

    offered, lists = languages_on_offer(), [chance.sample(list(dev), 5) for _ in range(LISTS)]
    cases = {
        f"all {len(offered)}": [(mixed(list(dev)), offered, "")],
        "a list of five": [(mixed(five), five, five[0]) for five in lists],
    }
    table: list[dict[str, object]] = []
    for name, trials in cases.items():
        for is_table in (False, True):
            shares = [100 * right(*trial, is_table) for trial in trials]
            table.append(
                {
                    "candidates": name,
                    "messages": "in one table" if is_table else "each alone",
                    "right %": f"{mean(shares):.1f}",
                    "worst list %": f"{min(shares):.1f}" * (len(shares) > 1),
                }
            )
    return table


def cpu_seconds(command: list[object]) -> float:
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime


def speed(
    dev: dict[str, list[Sentence]], words: int, chance: random.Random
) -> list[dict[str, object]]:
    """Whole runs on one core, with start-up. Each table has a sentence a row."""
    languages = list(dev)[:TABLE_LANGUAGES]
    with tempfile.TemporaryDirectory() as folder:

        def table(chosen: list[str]) -> Path:
            path, count = Path(folder, f"{'-'.join(chosen)}.csv"), 0
            with path.open("w", encoding="utf-8", newline="") as file:
                rows = csv.writer(file)
                rows.writerow(["language", "text"])
                while count < words:
                    sentence = chance.choice(dev[language := chance.choice(chosen)])
                    rows.writerow([language, sentence.text])
                    count += len(sentence)
            return path

        parse, mixed = [*PARSE, "--fast", "--workers", 1, "--text-column", "text"], table(languages)
        commands = {code: [*parse, "--lang", code, table([code])] for code in languages}
        commands["mixed, --lang auto"] = [*parse, "--lang", "auto", mixed]
        commands["mixed, --lang-column"] = [*parse, "--lang-column", "language", mixed]
        rounds = [list(map(cpu_seconds, commands.values())) for _ in range(RUNS)]
    seconds = dict(zip(commands, map(min, zip(*rounds, strict=True)), strict=True))
    alone = mean(seconds.pop(code) for code in languages)
    return [
        {
            "table": name,
            "words a second": round(round(words / own), -2),
            "share": f"{alone / own:.2f}",
        }
        for name, own in {"one language, the mean of the ten": alone, **seconds}.items()
    ]


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("releases", type=Path, nargs="+", help="folders of UD treebanks")
    options.add_argument("--words", type=int, default=300_000, help="of each table; 0 for none")
    options.add_argument("--results", type=Path, default=RESULTS)
    arguments, chance = options.parse_args(), random.Random(0)
    dev = {language_of(code): dev_sentences(arguments.releases, code) for code in TREEBANKS}
    write_table(arguments.results / "identification.tsv", identification(dev, chance))
    if arguments.words:
        write_table(arguments.results / "mixed-languages.tsv", speed(dev, arguments.words, chance))


if __name__ == "__main__":
    main()

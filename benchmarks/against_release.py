"""This code and its packs beside an earlier release and its pack: one core, taking turns."""

import argparse
import tempfile
from pathlib import Path

from measure import PARSE, RESULTS, in_turns, rates, running_text, write_table

CASES = {
    "fast": ("", ["--fast"], 1),
    "fast-avx2": ("avx2", ["--fast"], 1),
    "default": ("", [], 0.15),
}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("release", type=Path, help="a checkout, with its modules built in place")
    options.add_argument("text", type=Path, help="a sentence a line")
    options.add_argument("packs", type=Path, nargs="+", help="the release's pack first")
    options.add_argument("--words", type=int, default=300_000)
    options.add_argument("--runs", type=int, default=7)
    options.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    options.add_argument("--results", type=Path, default=RESULTS)
    arguments = options.parse_args()
    systems = [("release", arguments.release, arguments.packs[0])]
    systems += [("this", Path(__file__).parents[1], pack) for pack in arguments.packs]
    rows: list[dict[str, object]] = []
    with tempfile.TemporaryDirectory() as name:
        long, short, output = (Path(name, part) for part in ("long", "short", "output"))
        for case in arguments.cases:
            instructions, flags, share = CASES[case]
            text, words = running_text(arguments.text, round(arguments.words * share))
            long.write_text(text, "utf-8")
            short.write_text(running_text(arguments.text, 1)[0], "utf-8")
            own = [s for s in systems if flags or (s[2] / "stanza-tagger").exists()]
            commands = [
                [
                    *("env", "-C", name, f"PYTHONPATH={code.absolute()}"),
                    *(f"UDPIPE_SWAP_INSTRUCTIONS={instructions}", *PARSE, *flags),
                    *("--model", pack.absolute(), "--threads", 1, source),
                ]
                for _, code, pack in own
                for source in (short, long)
            ]
            times = in_turns(commands, output, arguments.runs)
            pairs = list(zip(times[::2], times[1::2], strict=True))
            speeds = [rates(words, *pair) for pair in pairs]
            rows += [
                {
                    "options": case,
                    "code": code,
                    "pack": pack.name,
                    "words/s": round(best),
                    "times the release": f"{best / speeds[0][0]:.2f}",
                    "by the medians": f"{usual / speeds[0][1]:.2f}",
                    "one sentence, s": f"{start.seconds:.2f}",
                    "peak MB": round(whole.megabytes),
                }
                for (code, _, pack), (best, usual), (start, whole) in zip(
                    own, speeds, pairs, strict=True
                )
            ]
    write_table(arguments.results / "against-release.tsv", rows)


if __name__ == "__main__":
    main()

"""How near the 8-bit layers come to the core's peak, on x86. It needs a C compiler."""

import argparse
import os
import subprocess
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from measure import RESULTS, write_table

from udpipe_swap.kernels import int8
from udpipe_swap.kernels.arrays import offsets_of

UNITS, TAGS, SENTENCES = 128, 1024, 250


def layers() -> dict[str, tuple[Callable[[], object], int]]:
    """A call of each at a small pack's size, and its number of products."""
    random = np.random.default_rng(0)
    offsets = offsets_of(random.integers(4, 28, SENTENCES).tolist())
    states = random.integers(1, 256, (offsets[-1], 2 * UNITS), np.uint8)
    gates, tags = (
        random.normal(0, 0.1, (2, 4 * UNITS, 3 * UNITS)),
        random.normal(size=(TAGS, UNITS)),
    )
    lstm, tagger = int8.BiLstm(gates, gates[..., 0]), int8.Dense(tags, tags[:, 0])
    return {
        "LSTM, with its gates": (partial(lstm, states, offsets), gates.size * len(states)),
        "best tag": (partial(tagger.best, states[:, :UNITS].copy()), tags.size * len(states)),
    }


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--runs", type=int, default=30)
    options.add_argument("--results", type=Path, default=RESULTS)
    arguments, rows = options.parse_args(), list[dict[str, object]]()
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "peak")
        subprocess.run(["cc", "-O1", Path(__file__).with_name("peak.c"), "-o", program], check=True)
        for name in sorted({"avx2", "avx512-vnni"} & {*int8.INSTRUCTION_SETS}):
            os.environ["UDPIPE_SWAP_INSTRUCTIONS"] = name
            for layer, (call, products) in layers().items():
                peak = rate = 0.0
                for _ in range(arguments.runs):
                    peak = max(peak, float(subprocess.check_output([program, name])))
                    rate = max(rate, products / timeit.timeit(call, number=1))
                figures = {"products/ns": rate / 1e9, "peak": peak / 1e9, "%": 100 * rate / peak}
                rounded = {column: round(figure) for column, figure in figures.items()}
                rows.append({"instructions": name, "layer": layer, **rounded})
    if not rows:
        raise SystemExit("this CPU has neither AVX2 nor AVX-512 with VNNI")
    write_table(arguments.results / "kernels.tsv", rows)


if __name__ == "__main__":
    main()

"""Training the teachers, and each language's student."""

import json
import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from resources.packing.gold import read_treebanks, treebanks_of_teacher
from resources.packing.table import RESOURCES, Row, Work, read_rows
from resources.packing.texts import SOURCES
from udpipe_swap.packs import assembly
from udpipe_swap.packs.pack import MANIFEST, MULTILINGUAL, Pack
from udpipe_swap.training.distillation import load_teacher
from udpipe_swap.training.job import Job
from udpipe_swap.training.provenance import credited
from udpipe_swap.training.records import records_of
from udpipe_swap.training.runner import SILVER, train_stage
from udpipe_swap.training.settings import read_config
from udpipe_swap.training.trainer import Order, train

log = logging.getLogger("udpipe_swap")

# Each epoch, a student reads its gold and about this much model-labelled text.
_SILVER_AN_EPOCH = 70_000
# The same for a long training, and the words that it reads in all.
_SILVER_A_LONG_EPOCH, _LONG_WORDS = 300_000, {"long": 10_500_000, "medium": 6_000_000}
# These tokenizers learn for longer, and from the teacher too. Spaces do not show the first four's
# words, and the Polish gold is centuries old.
_TAUGHT_TOKENIZERS = ("he", "ja", "th", "zh", "pl")
_XLMR = {"kind": "model", "name": "XLM-R", "licence": "MIT", "credit": "Conneau et al., 2020"}
# So that a worker loads a teacher's transformer once for all its languages.
_teachers: dict[str, Any] = {}


def tune_teacher(work: Work, row: Row, device: str) -> None:
    """The teacher for all languages saw only a sample of the treebank, through a frozen XLM-R."""
    if row.has_own_teacher and not (work.teacher(row) / MANIFEST).exists():
        order = Order(
            [work.gold(code) for code in row.treebanks],
            work.teacher(row),
            settings=[read_config(RESOURCES / "recipes" / "own-teacher.toml")],
            about={"language": row.language},
            threads=1,
            device=device,
            init=work.trained(row.teacher),
        )
        train(order)


@dataclass(frozen=True)
class Lesson:
    """One pack's training. `settings` go over its recipe."""

    work: Work
    name: str
    device: str
    settings: dict[str, Any]

    @property
    def is_teacher(self) -> bool:
        return self.name.startswith("multi")

    @property
    def parts(self) -> tuple[str, ...]:
        if self.is_teacher:
            return "xlmr-tokenizer", "xlmr-parser"
        return ("native-tokenizer", "char-parser")[read_rows()[self.name].keeps_front_end :]

    def _released(self) -> Path | None:
        """The pack of format 1 whose parts it keeps."""
        keeps = not self.is_teacher and read_rows()[self.name].keeps_front_end
        return self.work.released(self.name) if keeps else None

    def order(self) -> Order:
        work, rows = self.work, read_rows()
        order = Order(output=work.trained(self.name), device=self.device)
        if self.is_teacher:
            treebanks = treebanks_of_teacher(work, self.name, rows)
            order.init = work.trained("multi") if self.name != "multi" else None
            order.about, recipes, own = {"language": MULTILINGUAL}, ["multi", self.name], {}
        else:
            row, known = rows[self.name], read_treebanks(work)
            treebanks = [known[code] for code in row.treebanks]
            order.teacher = work.teacher(row)
            order.unlabelled = sorted(work.text(self.name).glob("*.txt.xz"))
            order.about, recipes = {"language": self.name}, ["student", f"student-{row.recipe}"]
            gold = sum(treebank.words for treebank in treebanks)
            silver = _SILVER_A_LONG_EPOCH if row.has_own_teacher else _SILVER_AN_EPOCH
            words = 100_000 * (self.name in _TAUGHT_TOKENIZERS)
            own = {"distillation": {"ratio": round(silver / gold, 1), "tokenizer_words": words}}
            if row.has_own_teacher:
                epochs = round(_LONG_WORDS[row.recipe] / (gold + silver))
                recipes, own["parser"] = ["long", row.recipe], {"epochs": epochs}
            if words:
                own["native_tokenizer"] = {"words": 2_000_000, "minutes": 0.9}
        configs = [read_config(RESOURCES / "recipes" / f"{name}.toml") for name in recipes]
        sources = [work.gold(treebank.code) for treebank in treebanks]
        return replace(order, sources=sources, settings=[*configs, own, self.settings])

    def train(self, part: str) -> None:
        """A part, or the labelling of the text."""
        home = self.work.folder / "trained" / f"{self.name}.training"
        if (self.work.trained(self.name) / MANIFEST).exists() or (home / part / "done").exists():
            return
        log.handlers[0].setFormatter(logging.Formatter(f"{self.name}: %(message)s"))
        order = self.order()
        if part == "xlmr-tokenizer":
            order.init = None
        if part == "native-tokenizer" and self.name not in _TAUGHT_TOKENIZERS:
            order.teacher, order.unlabelled = None, []
        job = order.job()
        if part == SILVER:
            _teachers[str(job.teacher)] = load_teacher(job).annotator.transformer
        train_stage(job, part, 1)
        if part != SILVER:
            record = {"about": self._about(order, job), "record": records_of(job)[part]}
            (home / part / "record.json").write_text(json.dumps(record))

    def _about(self, order: Order, job: Job) -> dict[str, Any]:
        known = read_treebanks(self.work)
        sources = [known[code].source for code in job.data.treebanks]
        if not self.is_teacher:
            sources += json.loads((self.work.text(self.name) / SOURCES).read_bytes())
        if self.is_teacher:
            sources.append(_XLMR)
        for earlier in filter(None, (self._released() or order.init, order.teacher)):
            name = earlier.name
            if earlier == self.work.trained(f"{self.name}-xlmr"):
                # The treebank that it was tuned on is among the sources already.
                earlier = self.work.trained(read_rows()[self.name].teacher)
                name = f"{earlier.name}, tuned on the gold"
            terms, credit = (Pack.open(earlier).manifest[key] for key in ("licence", "credit"))
            if Pack.open(earlier).is_multilingual:
                credit = "the treebanks on its own card, and XLM-R (Conneau et al., 2020)"
            sources.append({"kind": "model", "name": name, "licence": terms, "credit": credit})
        return order.description(job) | credited(sources)

    def assemble(self) -> None:
        folder = self.work.trained(self.name)
        home = folder.with_name(f"{self.name}.training")
        if not (folder / MANIFEST).exists():
            made = {p: json.loads((home / p / "record.json").read_bytes()) for p in self.parts}
            parts = {part: (home / part / "result", made[part]["record"]) for part in self.parts}
            start = self._released() or self.order().init
            former = Pack.open(start).manifest["parts"] if start else {}
            kept = {part: (self.work.released(self.name) / part, former[part]) for part in former}
            assembly.assemble(folder, made[self.parts[-1]]["about"], kept | parts)

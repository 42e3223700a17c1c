"""What an unpacked UD release holds, and what each of its treebanks is to be trained on."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from udpipe_swap.corpus.treebanks import Treebank
from udpipe_swap.errors import InputError
from udpipe_swap.packs.pack import language_of
from udpipe_swap.training.data import OWN_TREEBANK, treebank_of

# With fewer training words than this, a treebank learns from its relatives too.
LITTLE_WORDS = 10_000
MIXED = "mixed"


@dataclass
class TreebankFiles:
    """One treebank's files, by split."""

    about: Treebank
    files: dict[str, list[Path]] = field(default_factory=dict)

    @property
    def training_files(self) -> list[Path]:
        return self.files.get("train") or self.files.get("dev", [])

    @cached_property
    def _counts(self) -> tuple[int, int]:
        """Words, and blanked words, in as much of the training data as settles both questions."""
        words = blanked = 0
        for path in self.training_files:
            with path.open("rb") as file:
                for line in file:
                    if line[:1].isdigit() and words < LITTLE_WORDS:
                        words += 1
                        blanked += line.split(b"\t")[1:2] == [b"_"]
        return words, blanked

    @property
    def words(self) -> int:
        return self._counts[0]

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.training_files)

    @property
    def is_blanked(self) -> bool:
        return self._counts[1] > self.words / 2

    @property
    def can_teach(self) -> bool:
        return self.words > 0 and not self.is_blanked


@dataclass(frozen=True)
class Plan:
    """A pack to train, which several test sets may share. `mixed` files give a sample each."""

    name: str
    files: tuple[Path, ...]
    dev: Path | None
    note: str
    mixed: tuple[Path, ...] = ()
    is_pretrained: bool = False


def find_sources(release: Path, listed: dict[str, Treebank]) -> dict[str, TreebankFiles]:
    sources: dict[str, TreebankFiles] = {}
    for path in sorted([*release.glob("*/*-ud-*.conllu"), *release.glob("*-ud-*.conllu")]):
        code, split = treebank_of(path), path.stem.partition("-ud-")[2].split("-")[0]
        if code == OWN_TREEBANK:
            # Before UD 2.2, a language's first treebank went by the language's code alone.
            code = path.name.partition("-ud-")[0]
        if code.replace("_", "").isalnum() and not path.parent.name.startswith("."):
            about = listed.get(code) or Treebank(code, folder=path.parent.name)
            sources.setdefault(code, TreebankFiles(about)).files.setdefault(split, []).append(
                path.absolute()
            )
    if not sources:
        raise InputError(
            f"{release}: no treebank here, such as UD_Swedish-LinES/sv_lines-ud-test.conllu"
        )
    return sources


def plan_for(code: str, sources: dict[str, TreebankFiles], pretrained: str | None = None) -> Plan:
    """A treebank with little or nothing to train on turns first to its language's largest."""
    own = sources[code]
    files = tuple(own.training_files) if own.words else ()
    dev = own.files["dev"][0] if {"train", "dev"} <= own.files.keys() else None
    notes = ["trained on its dev file"] if files and "train" not in own.files else []
    teachers = {
        name: source for name, source in sources.items() if name != code and source.can_teach
    }
    if own.words >= LITTLE_WORDS or (files and not own.about.train_on):
        return Plan(code, files, dev, "".join(notes))
    relatives = [name for name in own.about.train_on.split() if name in teachers]
    kin = [name for name in teachers if language_of(name) == language_of(code)]
    if kin and not set(kin) & set(relatives):
        relatives = [max(kin, key=lambda name: teachers[name].size)]
    if pretrained and not files and not kin:
        note = f"the pretrained pack {pretrained}, which learnt from other data"
        return Plan(pretrained, (), None, note, is_pretrained=True)
    if not files and len(relatives) == 1:
        borrowed = plan_for(relatives[0], sources)
        return Plan(
            borrowed.name,
            borrowed.files,
            borrowed.dev,
            f"the pack of {relatives[0]}",
            borrowed.mixed,
        )
    if relatives:
        files += tuple(path for name in relatives for path in teachers[name].training_files)
        return Plan(code, files, dev, "; ".join([*notes, f"learnt from {', '.join(relatives)}"]))
    mixed = tuple(source.training_files[0] for source in teachers.values())
    notes += ["learnt from a sample of every treebank"] * bool(mixed)
    return Plan(code if files else MIXED, files, dev, "; ".join(notes), mixed)

"""One training run's inputs."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from udpipe_swap.corpus.decoding import read_blocks, split_lines
from udpipe_swap.packs.licences import Credit
from udpipe_swap.packs.pack import Pack, language_of
from udpipe_swap.training.data import TrainingData
from udpipe_swap.training.lexicon import ReferenceLexicon
from udpipe_swap.training.settings import Recipe


@dataclass(frozen=True)
class Job:
    """`work` holds what is finished and half finished, until the pack is in place."""

    data: TrainingData
    recipe: Recipe
    work: Path
    device: str = "cpu"
    init: Path | None = None
    teacher: Path | None = None
    unlabelled: tuple[Path, ...] = ()
    vectors: Path | None = None
    language: str = "und"
    # The one that the pack says it follows.
    treebank: str = ""
    # Where the teacher's labels are kept for other runs.
    labelled: Path | None = None
    lexicon: ReferenceLexicon = field(default_factory=ReferenceLexicon)

    @property
    def start(self) -> Pack | None:
        """The pack of `init`."""
        return self.in_own_language(Pack.open(self.init)) if self.init else None

    def in_own_language(self, pack: Pack) -> Pack:
        """A pack for many languages follows the same treebank, if it knows it."""
        is_known = self.data.name in pack.manifest.get("treebanks", ())
        return pack.for_language(self.data.name if is_known else self.language)

    def lexicon_sources(self) -> list[Credit]:
        """Among many languages, the tokenizer may read the lexicon of each."""
        many = map(language_of, self.data.treebanks)
        languages = dict.fromkeys(many) if self.data.is_multilingual else [self.lexicon.language]
        return [s for code in languages for s in replace(self.lexicon, language=code).sources]

    def text_lines(self) -> Iterator[str]:
        """Those of the unlabelled files."""
        for path in self.unlabelled:
            yield from (line for _, line in split_lines(read_blocks(path), str(path)))

    @property
    def pack_folder(self) -> Path:
        """The pack as it is so far."""
        return self.work / "pack"

    @property
    def silver_folder(self) -> Path:
        return self.work / "silver" / "result"

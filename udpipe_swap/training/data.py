"""Finding, reading and checking the treebanks that a pack learns from."""

import hashlib
import logging
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.corpus.sentence import BLANK, NO_HEAD, Sentence
from udpipe_swap.corpus.spacing import NO_SPACE, with_attached_punctuation
from udpipe_swap.errors import InputError
from udpipe_swap.evaluation.faults import require_trees
from udpipe_swap.training.labels import name_unknown_labels

log = logging.getLogger(__name__)

# Files that are not named as UD names them count as one treebank.
OWN_TREEBANK = "custom"
_UD_NAME = re.compile(r"([a-z]{2,3}_[a-z0-9]+)-")
_HELD_OUT_RUN, _THINNED_RUN = 10, 50
_AGREEMENT, _TOO_FEW_TO_STAND_ALONE = 0.75, 1500


@dataclass
class TrainingData:
    """Training sentences by treebank. The pack is for the first, and `dev` is from it."""

    treebanks: dict[str, list[Sentence]]
    dev: list[Sentence]
    files: list[Path]
    # In a pack for many languages, each treebank's dev sentences.
    devs: dict[str, list[Sentence]] = field(default_factory=dict)

    @property
    def is_multilingual(self) -> bool:
        return bool(self.devs)

    @property
    def name(self) -> str:
        return next(iter(self.treebanks))

    @property
    def words(self) -> int:
        return sum(len(sentence) for part in self.treebanks.values() for sentence in part)

    def balanced(self) -> list[tuple[str, list[Sentence]]]:
        """The first treebank repeated, up to four times, so that its relatives do not drown it."""
        if self.is_multilingual:
            return [*self.treebanks.items()]
        own = sum(map(len, self.treebanks[self.name]))
        repeats = min(max(round((self.words - own) / own / 2), 1), 4)
        return [(self.name, self.treebanks[self.name])] * (repeats - 1) + [*self.treebanks.items()]

    def sentences(self) -> list[Sentence]:
        return [sentence for _, sentences in self.balanced() for sentence in sentences]

    def spaced_sentences(self) -> list[Sentence]:
        """Without the relatives that would teach that a sentence may end anywhere."""
        is_stopped = not lacks_stops(self.treebanks[self.name])
        return spaced([own for _, own in self.balanced() if not (is_stopped and lacks_stops(own))])

    def alike(self) -> "TrainingData":
        """Without the relatives that tag the same words differently, for models that mix them."""
        own = {word for sentence in self.treebanks[self.name] for word in _tagged_words(sentence)}
        forms, treebanks = {word[0] for word in own}, {}
        for name, sentences in self.treebanks.items():
            shared = [
                word in own for s in sentences for word in _tagged_words(s) if word[0] in forms
            ]
            if sum(shared) >= _AGREEMENT * len(shared) or len(own) < _TOO_FEW_TO_STAND_ALONE:
                treebanks[name] = sentences
        return replace(self, treebanks=treebanks)

    def digest(self) -> str:
        digest = hashlib.sha256()
        for name, sentences in (*self.treebanks.items(), ("", self.dev)):
            digest.update(f"{name}\n{''.join(s.to_conllu() for s in sentences)}".encode())
        return digest.hexdigest()


def lacks_stops(sentences: list[Sentence]) -> bool:
    """Whether no mark ends most sentences, as in Thai and Gothic."""
    return 2 * sum(has_stop(sentence.forms[-1]) for sentence in sentences) < len(sentences)


def has_stop(last_form: str) -> bool:
    return unicodedata.category(last_form[-1])[0] == "P"


def spaced(treebanks: list[list[Sentence]]) -> list[Sentence]:
    """A treebank that records no spacing would teach that punctuation stands apart."""
    recorded = [part for part in treebanks if any(NO_SPACE in m for s in part for m in s.misc)]
    # Failing that, both spacings: users' text has one, and the treebank's the other.
    return list(chain(*recorded)) or [
        with_attached_punctuation(sentence) if place % 2 else sentence
        for place, sentence in enumerate(chain(*treebanks))
    ]


def thinned(sentences: list[Sentence], words: float) -> list[Sentence]:
    """Runs of sentences from all over, of about so many words in all."""
    share = min(words / max(sum(map(len, sentences)), 1), 1)
    run = min(_THINNED_RUN, len(sentences) // 20 + 1)
    return [s for place, s in enumerate(sentences) if place // run * share % 1 < share]


def _tagged_words(sentence: Sentence) -> Iterator[tuple[str, str, str]]:
    return zip(sentence.forms, sentence.upos, sentence.feats, strict=True)


def has_tree(sentence: Sentence) -> bool:
    return max(sentence.heads) != NO_HEAD


def treebank_of(path: Path) -> str:
    match = _UD_NAME.match(path.name)
    return match[1] if match else OWN_TREEBANK


def split_files(folder: Path, split: str) -> list[Path]:
    pattern = re.compile(rf"(.*[-_.])?{split}([-_.].*)?\.conllu(\.gz|\.xz)?")
    return sorted(path for path in folder.iterdir() if pattern.fullmatch(path.name))


def read_trees(paths: list[Path]) -> list[list[Sentence]]:
    """Each file's sentences, or one error that lists the broken trees of all the files."""
    files = {path: read_conllu_file(path) for path in paths}
    for path, sentences in files.items():
        if not sentences:
            raise InputError(f"{path}: the file has no sentences")
        forms = [form for sentence in sentences for form in sentence.forms]
        if forms.count(BLANK) > len(forms) / 2:
            raise InputError(
                f"{path}: its words are blanked for licence reasons: merge them in first"
            )
        if not any(map(has_tree, sentences)):
            if {tag for sentence in sentences for tag in sentence.upos} == {BLANK}:
                raise InputError(f"{path}: it has neither tags nor heads to learn from")
            log.warning("%s has no trees, so it teaches only tokens, tags and lemmas", path)
    require_trees({p: own for p, own in files.items() if any(map(has_tree, own))}, labelled=True)
    name_unknown_labels(files)
    return [files[path] for path in paths]


def hold_out(sentences: list[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """Train and dev. Dev is a tenth, in runs, so that it still shows where sentences meet."""
    if len(sentences) < _HELD_OUT_RUN:
        log.warning("too few sentences to hold any out: dev scores are on the training data")
        return sentences, sentences
    run = min(_HELD_OUT_RUN, max(len(sentences) // 100, 1))
    train = [sentence for place, sentence in enumerate(sentences) if place // run % 10 != 9]
    dev = [sentence for place, sentence in enumerate(sentences) if place // run % 10 == 9]
    log.info("no dev set: holding out %d of %d sentences", len(dev), len(sentences))
    return train, dev


def load_data(sources: list[Path], dev: Path | None) -> TrainingData:
    files: list[Path] = []
    for source in sources:
        found = split_files(source, "train") if source.is_dir() else [source]
        if not found:
            raise InputError(
                f"{source}: no *train*.conllu in this folder: name the files to train on"
            )
        files += found
    dev_files = [dev] if dev else split_files(sources[0], "dev") if sources[0].is_dir() else []
    read = read_trees(files + dev_files)
    treebanks: dict[str, list[Sentence]] = {}
    for path, sentences in zip(files, read, strict=False):
        treebanks.setdefault(treebank_of(path), []).extend(sentences)
    held_out = [sentence for sentences in read[len(files) :] for sentence in sentences]
    if not held_out:
        first = next(iter(treebanks))
        treebanks[first], held_out = hold_out(treebanks[first])
    return TrainingData(treebanks, held_out, files)


def load_languages(sources: list[Path]) -> TrainingData:
    """Many treebanks on an equal footing. One with no train file learns from most of its dev."""
    data = TrainingData({}, [], [])
    for source in sources:
        has_only_dev = source.is_dir() and not split_files(source, "train")
        own = load_data((has_only_dev and split_files(source, "dev")) or [source], None)
        for name, sentences in own.treebanks.items():
            data.treebanks.setdefault(name, []).extend(sentences)
        data.devs.setdefault(own.name, []).extend(own.dev)
        data.files += own.files
    return replace(data, dev=data.devs[data.name])

"""A pack's lemmatizer: a folder for each treebank, whose tables are plain text."""

from pathlib import Path

from udpipe_swap.model.lemmas.stored import StoredLemmatizer
from udpipe_swap.model.vocabulary import ANY_TREEBANK
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.files import load_files, loading, save_files
from udpipe_swap.packs.parts.weights import Bits

PART = "lemmatizer"


def save_lemmatizer(folder: Path, lemmatizer: StoredLemmatizer, treebank: str = "") -> None:
    """That of a pack for one language needs no `treebank`."""
    save_files(folder / treebank, PART, lemmatizer.about, lemmatizer.tensors, Bits())
    for name, text in lemmatizer.tables.items():
        (folder / treebank / f"{name}.txt").write_bytes(text.encode())


def load_lemmatizer(pack: Pack) -> StoredLemmatizer:
    with loading(pack, PART):
        files = pack.files(PART, pack.treebank * pack.is_multilingual) or pack.files(
            PART, ANY_TREEBANK
        )
        tables = {p.stem: p.read_bytes().decode() for p in files.values() if p.suffix == ".txt"}
        return StoredLemmatizer(*load_files(files, PART), tables)

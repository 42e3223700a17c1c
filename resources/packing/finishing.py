"""Making a trained pack small, and giving it its guidelines and its dictionary."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import torch

from resources.packing import dictionary
from resources.packing.table import Work, read_rows
from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.model.orthography import as_read
from udpipe_swap.packs import assembly
from udpipe_swap.packs.catalogue import BUNDLED
from udpipe_swap.packs.licences import sources_of
from udpipe_swap.packs.pack import MANIFEST, Pack, language_of
from udpipe_swap.packs.parts.files import load_files, save_files
from udpipe_swap.packs.parts.parser import load_parser, save_parser
from udpipe_swap.packs.parts.stanza import STANZA_MODEL
from udpipe_swap.packs.parts.weights import Bits
from udpipe_swap.training.guidelines import learn_guidelines
from udpipe_swap.training.provenance import credited

# Coarser weights cost about a tenth of LAS, which is worth it only for a download.
_BITS, _BUNDLED_BITS = Bits(matrices=5.0, tables=3.0), Bits(matrices=5.5, tables=4.0)
# In format 2, the native tokenizer divides tokens, and the parser gives lemmas.
_UNUSED = ("stanza-mwt", "stanza-lemmatizer")


def _bits(name: str) -> Bits:
    return _BUNDLED_BITS if (BUNDLED / name).exists() else _BITS


def _finish_parser(work: Work, pack: Pack, part: str, folder: Path) -> None:
    parser, name = load_parser(pack, part.partition("-")[0]), pack.folder.name
    names = parser.design.vocabulary.treebanks
    for code in pack.manifest.get("treebanks") or [pack.treebank]:
        gold, language = read_conllu_file(work.gold(code, "train")), language_of(code)
        if guidelines := learn_guidelines(language, gold):
            own = code if pack.is_multilingual else names[parser.design.treebank]
            parser.guidelines[own] = guidelines
    if (row := read_rows().get(name)) and row.lexicon:
        gold = [
            replace(s, forms=as_read(s.forms, name), lemmas=as_read(s.lemmas, name)) for s in gold
        ]
        parser.dictionary = dictionary.build_dictionary(
            work, row, gold, parser.design.vocabulary.tags
        )
        pack.manifest.update(credited([*sources_of(pack.manifest), *dictionary.SOURCES]))
    if row and row.keeps_front_end:
        # A new parser keeps the lemmas that the former one had from what is dev here.
        vocabulary = load_parser(Pack.open(work.released(name)), "char").design.vocabulary
        parser.design.vocabulary.lemmas = vocabulary.lemmas | parser.design.vocabulary.lemmas
    save_parser(folder, parser, None, _bits(name))


def _round_stanza_model(path: Path) -> None:
    """It stays in Stanza's format, with few enough values to compress well."""
    saved = torch.load(path, weights_only=True)
    for weight in saved["model"].values():
        if weight.ndim > 1 and weight.is_floating_point() and weight.std() > 0:
            step = 2.0 ** torch.log2(weight.float().std() / 6).round()
            weight.copy_((weight / step).round() * step + 0.0)
    torch.save(saved, path)


def finish(work: Work, name: str) -> None:
    if (work.finished(name) / MANIFEST).exists():
        return
    pack, parts = Pack.open(work.trained(name)), {}
    with tempfile.TemporaryDirectory() as scratch:
        for part, record in pack.manifest["parts"].items():
            if part in _UNUSED:
                continue
            folder = shutil.copytree(pack.folder / part, Path(scratch, part))
            if part.endswith("parser"):
                _finish_parser(work, pack, part, folder)
            elif part.startswith("stanza"):
                if not (BUNDLED / name).exists():
                    _round_stanza_model(folder / STANZA_MODEL)
            else:
                save_files(
                    folder, "tokenizer", *load_files(pack.files(part), "tokenizer"), _bits(name)
                )
            parts[part] = folder, record
        about = {key: value for key, value in pack.manifest.items() if key != "parts"}
        assembly.assemble(work.finished(name), about, parts)

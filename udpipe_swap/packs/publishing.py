"""Making a pack fit to hand out: its model card, its archive and its entry in an index."""

import zipfile
import zlib
from pathlib import Path

from udpipe_swap.corpus.tables import as_markdown
from udpipe_swap.packs.index import INDEX, Entry, entry_of, index_text, read_index
from udpipe_swap.packs.licences import (
    LICENCE_FILE,
    credit_line,
    licence_text,
    sources_of,
    terms_of,
    word_list_terms,
)
from udpipe_swap.packs.pack import MANIFEST, Pack
from udpipe_swap.system.files import atomic_file, write_atomically

CARD = "README.md"
_METRICS = ("Words", "Sentences", "UPOS", "XPOS", "UFeats", "Lemmas", "UAS", "LAS")


def model_card(pack: Pack, name: str) -> str:
    manifest = pack.manifest
    parts = []
    for part, record in manifest["parts"].items():
        data = record.get("data", {})
        labelled = ", ".join(data.get("model-labelled text", ()))
        base = record.get("settings", {}).get("transformer", {}).get("base_model", "")
        gold = ", ".join(dict.fromkeys(data.get("treebanks", ())))
        parts.append(
            {"part": part, "treebanks": gold, "model-labelled text": labelled, "base": base}
        )
    used = [column for column in parts[0] if any(row[column] for row in parts)]
    follows = (
        "several treebanks, one at a time" if pack.is_multilingual else f"`{manifest['treebank']}`"
    )
    sources = sources_of(manifest)
    terms = f"{terms_of(manifest['licence'])}. {word_list_terms(sources)}"
    sections = [
        f"# The `{name}` pack\n\nModels for udpipe-swap that follow the annotation of {follows}.\n",
        f"## Licence and credit\n\n{terms.rstrip()}\n",
        "".join(f"- {credit_line(source)}\n" for source in sources),
    ]
    if pack.is_multilingual:
        followed = (f"{code}: `{treebank}`" for code, treebank in manifest["languages"].items())
        sections.append(f"## The treebank that each language follows\n\n{', '.join(followed)}\n")
    else:
        table = as_markdown([{column: row[column] for column in used} for row in parts])
        sections.append(f"## What it learnt from\n\n{table}")
    if notes := manifest.get("notes"):
        sections.append(f"{notes}\n")
    for title, variants in manifest.get("scores", {}).items():
        rows = [
            {"variant": v} | {m: scores[m] for m in _METRICS if m in scores}
            for v, scores in variants.items()
        ]
        sections.append(f"## F1 on {title}\n\n{as_markdown(rows)}")
    if command := manifest.get("command"):
        sections.append(f"## To rebuild it\n\n    {command}\n")
    return "\n".join(sections)


def write_card_and_licence(pack: Pack, name: str) -> None:
    write_atomically(pack.folder / CARD, model_card(pack, name))
    write_atomically(pack.folder / LICENCE_FILE, licence_text(pack.manifest))


def files_of(pack: Pack) -> list[Path]:
    parts = pack.manifest["parts"]
    models = [path for part in parts for path in pack.files(part).values()]
    return [
        pack.folder / MANIFEST,
        *pack.folder.glob(CARD),
        *pack.folder.glob(LICENCE_FILE),
        *models,
    ]


def publish(pack: Pack, name: str, folder: Path) -> Entry:
    """Add the pack to a folder that can serve as a source. The same pack gives the same bytes."""
    files, path = files_of(pack), folder / f"{name}.zip"
    with atomic_file(path) as file, zipfile.ZipFile(file, "w") as archive:
        for member in files:
            info = zipfile.ZipInfo(member.relative_to(pack.folder).as_posix())
            # Or `unzip` would make files that only their owner can read.
            info.external_attr = 0o100644 << 16
            info.compress_type = zipfile.ZIP_DEFLATED
            # Searching for repeats makes weights a tenth larger, and zipfile has no option for it.
            strategy = zlib.Z_RLE if member.suffix == ".safetensors" else zlib.Z_DEFAULT_STRATEGY
            with archive.open(info, "w") as stream:
                vars(stream)["_compressor"] = zlib.compressobj(9, wbits=-15, strategy=strategy)
                stream.write(member.read_bytes())
    entry = entry_of(name, path, pack.manifest, sum(member.stat().st_size for member in files))
    index = folder / INDEX
    entries = read_index(index.read_bytes(), str(index)) if index.exists() else {}
    write_atomically(index, index_text(entries | {name: entry}))
    return entry

"""Finding the pack for a language: bundled, in the cache, or at a source."""

import logging
import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from udpipe_swap.errors import PackError
from udpipe_swap.packs.names import (
    XLMR_SUFFIX,
    is_second,
    languages_in_xlmr,
    match_among_many,
    match_name,
    match_treebank,
)
from udpipe_swap.packs.pack import MANIFEST, MULTILINGUAL, Pack, language_of

log = logging.getLogger(__name__)

BUNDLED = Path(__file__).parent.parent / "bundled"
CACHE_VARIABLE = "UDPIPE_SWAP_CACHE"


def cache_folder() -> Path:
    if chosen := os.environ.get(CACHE_VARIABLE):
        return Path(chosen).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("udpipe-swap", appauthor=False)


def installed_packs() -> dict[str, Path]:
    """Each one's folder, by its name. The bundled ones come first, and prevail."""
    packs: dict[str, Path] = {}
    for home in (BUNDLED, cache_folder()):
        for manifest in sorted(home.glob(f"[!.]*/{MANIFEST}")):
            packs.setdefault(manifest.parent.name, manifest.parent)
    return packs


def readable(folders: Mapping[str, Path]) -> dict[str, Pack]:
    """A damaged one goes by its folder's name, and is reported only if it is asked for."""
    packs = {}
    for name, folder in folders.items():
        try:
            packs[name] = Pack.open(folder)
        except PackError:
            packs[name] = Pack(folder, {"language": name})
    return packs


def for_language(pack: Pack, language: str) -> Pack:
    """A pack for many languages as one of them, by any of its names."""
    if not pack.is_multilingual:
        return pack
    known = [*pack.manifest["treebanks"], *languages_in_xlmr() * pack.has("xlmr-parser")]
    if (code := match_treebank(language.removesuffix(XLMR_SUFFIX), known)) is None:
        raise PackError(f"{pack.folder.name} does not know {language!r}: see `udpipe-swap models`")
    return pack.for_language(code)


def languages_on_offer(encoder: str = "", source: str | None = None) -> list[str]:
    """The codes that `find_pack` can serve. With the source out of reach, the installed ones."""
    from udpipe_swap.packs.download import offered_packs

    packs = {name: pack.treebank for name, pack in readable(installed_packs()).items()}
    try:
        packs |= {name: entry.treebank for name, entry in offered_packs(source).items()}
    except PackError as error:
        log.warning("only the installed packs are used: %s", error)
    is_xlmr = encoder == "xlmr"
    codes = {language_of(packs[name]) for name in packs if name.endswith(XLMR_SUFFIX) == is_xlmr}
    if is_xlmr and MULTILINGUAL in packs.values():
        codes.update(languages_in_xlmr())
    return sorted(codes - {MULTILINGUAL})


def open_model(path: Path) -> Pack:
    """A pack's folder, or its zip file."""
    if not path.is_file():
        return Pack.open(path)
    from udpipe_swap.packs.download import download
    from udpipe_swap.packs.sources import Folder, describe_archive

    entry = describe_archive(path)
    home = cache_folder() / ".archives" / entry.sha256[:16]
    return download(
        entry, Folder(path.parent, {entry.file: path}), home, partial(find_pack, refresh=True)
    )


def find_pack(
    language: str, encoder: str = "", source: str | None = None, refresh: bool = False
) -> Pack:
    """An installed pack, or else a fetched one. `refresh` checks a cached one with the source."""
    is_xlmr = encoder == "xlmr" or language.endswith(XLMR_SUFFIX)
    wanted = language.removesuffix(XLMR_SUFFIX) + XLMR_SUFFIX * is_xlmr
    if wanted.isalpha() and (BUNDLED / wanted / MANIFEST).exists():
        return Pack.open(BUNDLED / wanted)
    installed = readable(installed_packs())
    treebanks = {name: pack.treebank for name, pack in installed.items()}
    # A second pack does not stand in for its language's own, which may be at the source.
    for name, pack in installed.items():
        if is_second(name) and match_treebank(wanted, [pack.language, pack.treebank.split("_")[0]]):
            del treebanks[name]
    found = match_name(wanted, treebanks)
    if found and (not refresh or installed[found].folder.parent == BUNDLED):
        return Pack.open(installed[found].folder)

    from udpipe_swap.packs.download import download, offered_packs
    from udpipe_swap.packs.sources import find_source

    def fetch(name: str) -> Pack:
        find = partial(find_pack, source=source, refresh=True)
        return download(index[name], find_source(source), cache_folder(), find)

    index = offered_packs(source)
    if found := match_name(wanted, {name: entry.treebank for name, entry in index.items()}):
        return fetch(found)
    many = {name: entry.treebanks.split() for name, entry in index.items()}
    many |= {name: pack.manifest.get("treebanks", []) for name, pack in installed.items()}
    found = match_among_many(wanted.removesuffix(XLMR_SUFFIX), many)
    if found and is_xlmr:
        if found in installed and not (refresh and found in index):
            return for_language(installed[found], wanted)
        return for_language(fetch(found), wanted)
    if found:
        raise PackError(f"there is no small pack for {language!r}: use --encoder xlmr")
    others = ", ".join(name for name in index if name not in installed) or "none"
    raise PackError(
        f"no model for {wanted!r} (installed: {', '.join(installed) or 'none'}; to download: "
        f"{others}): train one with `udpipe-swap train TREEBANK_DIR --output PACK`, and give it "
        "as --model PACK"
    )

"""Finding the pack for a language: bundled, in the cache, or at a source."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from udpipe_swap.corpus.treebanks import listed_treebanks
from udpipe_swap.errors import PackError
from udpipe_swap.packs.pack import MANIFEST, Pack

BUNDLED = Path(__file__).parent.parent / "bundled"
CACHE_VARIABLE = "UDPIPE_SWAP_CACHE"
XLMR_SUFFIX = "-xlmr"
# What may follow a language in a locale's name: sv-SE, pt_BR.UTF-8, es-419, zh-Hans.
_LOCALE = re.compile(r"([a-z]{2,3})(?:-latn|-cyrl|-han[st])?(?:-[a-z]{2}|-[0-9]{3})?(?:\..*)?")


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


def _plain(name: str) -> str:
    return re.sub("[-_ ]+", "-", name.strip().lower()).removeprefix("ud-")


def names_of(treebank: str) -> list[str]:
    """A treebank's names, the fullest first: swedish-talbanken, sv-talbanken, swedish, swe, sv."""
    language, _, part = treebank.partition("_")
    known = next((t for t in listed_treebanks().values() if t.code.split("_")[0] == language), None)
    names = [known.language, known.iso639_3] if known else []
    full = [f"{name}-{part}" for name in (*names[:1], language)] if part else []
    return [_plain(name) for name in (*full, *names, language) if name]


def match_name(wanted: str, treebanks: Mapping[str, str]) -> str | None:
    """Which pack a user means. `treebanks` gives each pack's treebank by the pack's name."""
    wanted = _plain(wanted)
    if exact := [name for name in treebanks if _plain(name) == wanted]:
        return exact[0]
    is_xlmr, wanted = wanted.endswith(XLMR_SUFFIX), wanted.removesuffix(XLMR_SUFFIX)
    locale = _LOCALE.fullmatch(wanted)
    for form in (wanted, locale[1] if locale else wanted):
        for name, treebank in treebanks.items():
            if name.endswith(XLMR_SUFFIX) == is_xlmr and form in names_of(treebank):
                return name
    return None


def _treebank_of(folder: Path) -> str:
    try:
        return Pack.open(folder).treebank
    except PackError:
        return folder.name


def _no_pack(wanted: str, installed: Iterable[str], offered: Iterable[str]) -> PackError:
    others = [name for name in offered if name not in installed]
    return PackError(
        f"no model for {wanted!r} (installed: {', '.join(installed) or 'none'}; to download: "
        f"{', '.join(others) or 'none'}): train one with `udpipe-swap train TREEBANK_DIR --output "
        "PACK`, and give it as --model PACK"
    )


def find_pack(
    language: str, encoder: str = "", source: str | None = None, refresh: bool = False
) -> Pack:
    """An installed pack, or else a fetched one. `refresh` checks a cached one with the source."""
    wanted = language + XLMR_SUFFIX * (encoder == "xlmr" and not language.endswith(XLMR_SUFFIX))
    if wanted.isalpha() and (BUNDLED / wanted / MANIFEST).exists():
        return Pack.open(BUNDLED / wanted)
    installed = installed_packs()
    name = match_name(wanted, {name: _treebank_of(folder) for name, folder in installed.items()})
    if name and (not refresh or installed[name].parent == BUNDLED):
        return Pack.open(installed[name])

    from udpipe_swap.packs.download import download, offered_packs
    from udpipe_swap.packs.sources import find_source

    index = offered_packs(source)
    if name := match_name(wanted, {name: entry.treebank for name, entry in index.items()}):
        return download(index[name], find_source(source), cache_folder())
    raise _no_pack(wanted, installed, index)

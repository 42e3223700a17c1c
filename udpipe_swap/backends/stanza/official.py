"""Stanford's own models, from Stanza's folder; its downloader fetches those that are missing."""

import logging
from pathlib import Path
from typing import Any

import stanza
from filelock import FileLock
from stanza.pipeline.core import build_default_config
from stanza.resources import common

from udpipe_swap.errors import PackError

log = logging.getLogger(__name__)


def _index(folder: Path) -> dict[str, Any]:
    """Stanza leaves an error page where its index should be, so an unreadable one is absent."""
    try:
        index = common.load_resources_json(str(folder))
    except (OSError, ValueError):
        return {}
    return index if isinstance(index, dict) else {}


def _is_sound(path: Path, entry: dict[str, Any]) -> bool:
    sums = (entry.get("md5"), entry.get("alternate_md5"))
    return path.is_file() and common.get_md5(str(path)) in sums


def _find(folder: Path, language: str, package: str, processors: list[str]) -> dict[str, Any]:
    if language not in (index := _index(folder)):
        common.download_resources_json(str(folder))
        index = common.load_resources_json(str(folder))
    language = index.get(language, {}).get("alias", language)
    if not (packages := index.get(language, {}).get("packages")):
        raise PackError(f"Stanza has no official models for {language!r}: use --stanza pack")
    offered = packages.get(package) or packages["default"]
    chosen = {name: offered[name] for name in processors if name in offered}
    needed = common.maintain_processor_list(index, language, None, chosen, maybe_add_mwt=False)
    needed = common.add_dependencies(index, language, needed)
    missing = {
        (kind, name): path
        for kind, name in common.flatten_processor_list(needed)
        if (entry := index[language].get(kind, {}).get(name))
        and not _is_sound(path := folder / language / kind / f"{name}.pt", entry)
    }
    if missing:
        log.info("fetching Stanza's %s", ", ".join("/".join(model) for model in missing))
        try:
            common.download_models(list(missing), index, language, str(folder), log_info=False)
        finally:
            for (kind, name), path in missing.items():
                if not _is_sound(path, index[language][kind][name]):
                    path.unlink(missing_ok=True)
    paths = build_default_config(index, language, str(folder), needed)
    return {"processors": ",".join(chosen), **paths}


def official_models(language: str, package: str, processors: list[str]) -> dict[str, Any]:
    """The options that make `stanza.Pipeline` load them. An unknown package means the default."""
    logging.getLogger(stanza.__name__).setLevel(logging.ERROR)
    folder = Path(common.DEFAULT_MODEL_DIR)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".udpipe-swap.lock"):
        try:
            return _find(folder, language, package, processors)
        except (OSError, ValueError) as error:
            cause = " ".join(str(error).split())[:200]
            raise PackError(
                f"Stanza cannot fetch its official models ({cause}): retry, or use --stanza pack"
            ) from None

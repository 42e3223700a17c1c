"""Stanford's own models, from Stanza's folder, into which those that are missing are fetched."""

import logging
import tempfile
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import stanza
from filelock import FileLock
from stanza.pipeline.core import build_default_config
from stanza.resources import common

from udpipe_swap.errors import PackError
from udpipe_swap.system.transfers import from_hub, from_web, retried

log = logging.getLogger(__name__)


_INDEX = "resources.json"
_REMEDIES = {"tokenize": ("tokenizer", "--tokenizer native"), "pos": ("tagger", "--encoder char")}


class _Choice(NamedTuple):
    """`packages` are by processor. `needed` has what they depend on too."""

    language: str
    packages: dict[str, str]
    needed: list[Any]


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


def _fetch(url: str, path: Path) -> None:
    """Stanza's own downloader has no timeout."""
    try:
        if in_hub := common._parse_hf_url(url):
            repository, revision, name = in_hub
            from_hub(repository, revision, name, path)
        else:
            retried(partial(from_web, url), path)
    except PackError as error:
        raise OSError(error) from None


def _refreshed(folder: Path) -> dict[str, Any]:
    """The user's index is replaced only by a whole one."""
    home = common.DEFAULT_RESOURCES_URL
    if home.lower() in ("stanford", "stanfordnlp"):
        home = common.STANFORDNLP_RESOURCES_URL
    with tempfile.TemporaryDirectory(dir=folder) as work:
        _fetch(f"{home}/resources_{common.DEFAULT_RESOURCES_VERSION}.json", Path(work, _INDEX))
        if not (index := _index(Path(work))):
            raise ValueError("its index is not JSON")
        Path(work, _INDEX).replace(folder / _INDEX)
    return index


def _choose(index: dict[str, Any], language: str, package: str, processors: list[str]) -> _Choice:
    language = index.get(language, {}).get("alias", language)
    packages = index.get(language, {}).get("packages") or {}
    offered = packages.get(package) or packages.get("default")
    if not offered:
        raise PackError(f"Stanza has no official models for {language!r}: use --stanza pack")
    for name, remedy in _REMEDIES.items():
        if name in processors and name not in offered:
            raise PackError(f"Stanza has no official {remedy[0]} for {language!r}: use {remedy[1]}")
    chosen = {name: offered[name] for name in processors if name in offered}
    needed = common.maintain_processor_list(index, language, None, chosen, maybe_add_mwt=False)
    return _Choice(language, chosen, common.add_dependencies(index, language, needed))


def _missing(folder: Path, index: dict[str, Any], choice: _Choice) -> dict[tuple[str, str], Path]:
    return {
        (kind, name): path
        for kind, name in common.flatten_processor_list(choice.needed)
        if (entry := index[choice.language].get(kind, {}).get(name))
        and not _is_sound(path := Path(folder, choice.language, kind, f"{name}.pt"), entry)
    }


def _install(index: dict[str, Any], language: str, model: tuple[str, str], path: Path) -> None:
    (kind, name), version = model, common.DEFAULT_RESOURCES_VERSION
    log.info("fetching Stanza's %s/%s", kind, name)
    url = common.expand_model_url(index, common.DEFAULT_MODEL_URL)
    url = url.format(resources_version=version, lang=language, filename=f"{kind}/{name}.pt")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as work:
        _fetch(url, fetched := Path(work, path.name))
        if not _is_sound(fetched, index[language][kind][name]):
            raise ValueError(f"the checksum of {kind}/{name} is not the one in its index")
        if path.exists():
            aside = path.replace(path.with_suffix(f".{common.get_md5(str(path))[:8]}.pt"))
            log.warning("%s was not Stanford's, and is kept as %s", path, aside.name)
        fetched.replace(path)


def _find(folder: Path, *wanted: Any) -> dict[str, Any]:
    """An index that lacks the models, or whose sums are not theirs, may be stale."""
    try:
        choice = _choose(index := _index(folder), *wanted)
        is_complete = not _missing(folder, index, choice)
    except PackError:
        is_complete = False
    if not is_complete:
        choice = _choose(index := _refreshed(folder), *wanted)
        for model, path in _missing(folder, index, choice).items():
            _install(index, choice.language, model, path)
    paths = build_default_config(index, choice.language, str(folder), choice.needed)
    return {"processors": ",".join(choice.packages), **paths}


def official_models(language: str, package: str, processors: list[str]) -> dict[str, Any]:
    """The options that make `stanza.Pipeline` load them. An unknown package means the default."""
    logging.getLogger(stanza.__name__).setLevel(logging.ERROR)
    folder = Path(common.DEFAULT_MODEL_DIR)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".udpipe-swap.lock"):
        try:
            return _find(folder, language, package, processors)
        except (OSError, ValueError) as error:
            cause = " ".join(str(error).split())
            raise PackError(
                f"Stanza cannot fetch its official models ({cause}): retry, or use --stanza pack"
            ) from None

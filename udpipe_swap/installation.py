"""Which package this is, full or light, where it came from, and how to get more of it."""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

FULL, LIGHT = "udpipe-swap", "udpipe-swap-lite"
_PACKAGE = Path(__file__).parent


@cache
def origin() -> dict[str, str]:
    """What the build recorded: its `name`, and a `source` of packs or a git `url` and `commit`."""
    path = _PACKAGE / "origin.json"
    return json.loads(path.read_bytes()) if path.exists() else {}


def name() -> str:
    return origin().get("name", FULL)


def has_torch() -> bool:
    """And Stanza, which every use of torch goes with."""
    return bool(find_spec("torch") and find_spec("stanza"))


def is_light() -> bool:
    return name() == LIGHT or not has_torch()


def _direct_url() -> dict[str, Any]:
    """What pip recorded."""
    from importlib import metadata

    try:
        return dict(json.loads(metadata.distribution(name()).read_text("direct_url.json") or "{}"))
    except metadata.PackageNotFoundError:
        return {}


def local_path(address: str) -> Path:
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    is_url = address.startswith("file:")
    return Path(url2pathname(urlsplit(address).path) if is_url else address).expanduser()


def checkout() -> Path | None:
    """The project's folder that this runs in or was installed from, if it is still there."""
    folders, installed = [_PACKAGE.parent], _direct_url()
    if "dir_info" in installed:
        folders += [folder := local_path(installed["url"]), folder.parent]
    return next((folder for folder in folders if (folder / "treebanks.tsv").exists()), None)


def repository() -> tuple[str, str] | None:
    """The git address and commit that this was installed or built from."""
    installed, built = _direct_url(), origin()
    if installed.get("vcs_info", {}).get("vcs") == "git":
        return installed["url"], installed["vcs_info"]["commit_id"]
    return (built["url"], built["commit"]) if "commit" in built else None


def how_to_install(package: str, extra: str = "") -> str:
    """By address, since neither package is in a registry. The two share files, so one must go."""
    extras, part = f"[{extra}]" * bool(extra), "lite" * (package == LIGHT)
    first = f"pip uninstall -y {name()} && " * (package != name())
    folder, (url, commit) = checkout(), repository() or ("", "")
    # An older pip takes no name, and so no extra, before a local URL.
    if not folder and extra and url.startswith("file:"):
        folder = local_path(url)
    if folder or not url:
        place = "" if folder else "in the project's folder, "
        path = folder / part if folder else f"./{part}"
        return f'{place}run `{first}pip install "{path}{extras}"`'
    # pip has no user@host:path.
    url = url if "://" in url else f"ssh://{url.replace(':', '/', 1)}"
    address = f"git+{url}@{commit}" + f"#subdirectory={part}" * bool(part)
    named = f"{package}{extras} @ " * bool(extra)
    return f'run `{first}pip install "{named}{address}"`'

"""Fetching one file from the web or from Hugging Face. Each failure is an error of one line."""

import logging
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from udpipe_swap.errors import PackError, require_extra

# A server that sends nothing for so long has stalled.
SECONDS = 20
_RETRIES = 2


class TransferError(PackError, ValueError):
    """A failure that may pass. Being a ValueError, it is one that pooch tries again after."""


def without_password(text: str) -> str:
    return re.sub(r"//\S*@", "//", text)


def may_pass(status: int) -> bool:
    return status >= 500 or status in (408, 429)


def retried(transfer: Callable[[Path], None], path: Path) -> None:
    """`transfer` writes the file that it is given, which becomes the new `path` if it is whole."""
    import pooch

    def downloader(url: str, partial: str, registry: object) -> None:
        # Or it would keep the narrow permissions of a temporary file.
        Path(partial).unlink()
        transfer(Path(partial))

    pooch.get_logger().setLevel(logging.WARNING)
    files = pooch.Pooch(path.parent, "", {path.name: None}, retry_if_failed=_RETRIES)
    files.fetch(path.name, downloader=downloader)


def from_web(url: str, path: Path, bar: Any = False) -> None:
    import pooch
    from requests import exceptions

    try:
        pooch.HTTPDownloader(bar, 1 << 16, timeout=SECONDS)(url, str(path), None)
    except exceptions.HTTPError as error:
        status = error.response.status_code
        cause, passes = f"HTTP {status} {error.response.reason}", may_pass(status)
    except exceptions.SSLError:
        cause, passes = "no trusted TLS connection could be made", False
    except exceptions.ChunkedEncodingError:
        cause, passes = "the transfer was cut off", True
    except (exceptions.ConnectionError, exceptions.Timeout):
        cause, passes = f"the server cannot be reached, or was silent for {SECONDS} seconds", True
    # The library's own message may quote any part of the address, its password too.
    except (exceptions.RequestException, ValueError) as error:
        cause, passes = f"the transfer failed ({type(error).__name__})", False
    else:
        return
    raise (TransferError if passes else PackError)(f"{without_password(url)}: {cause}")


def from_hub(repository: str, revision: str | None, name: str, path: Path) -> None:
    """The hub's library has its own settings, token, cache, timeouts and retries."""
    require_extra("hub", "huggingface_hub")
    import huggingface_hub
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            is_shown = logging.getLogger(__name__).isEnabledFor(logging.INFO)
            super().__init__(**options | {"leave": False, "disable": None if is_shown else True})

    log = logging.getLogger(huggingface_hub.__name__)
    level = log.level
    # It would warn of each try.
    log.setLevel(logging.ERROR)
    try:
        cached = huggingface_hub.hf_hub_download(
            repository, name, revision=revision, tqdm_class=Bar
        )
    # Its HTTP client and its Xet client have errors of their own.
    except Exception as error:
        raise PackError(f"hf://{repository}/{name}: {_hub_cause(error)}") from None
    finally:
        log.setLevel(level)
    shutil.copyfile(cached, path)


def _hub_cause(error: BaseException) -> str:
    from huggingface_hub import errors, is_offline_mode

    if isinstance(error, errors.LocalEntryNotFoundError):
        if is_offline_mode():
            return "it is not in the hub's cache, and HF_HUB_OFFLINE is set"
        error = error.__cause__ or error
    for kind, cause in (
        (errors.RepositoryNotFoundError, "there is no such repository, or it needs a token"),
        (errors.RevisionNotFoundError, "there is no such revision"),
        (errors.RemoteEntryNotFoundError, "the repository has no such file"),
    ):
        if isinstance(error, kind):
            return cause
    return without_password(str(error).strip().partition("\n")[0]) or type(error).__name__

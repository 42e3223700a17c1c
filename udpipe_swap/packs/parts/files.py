"""A part's JSON and tensors. No file's content is ever run as code."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors.numpy import load_file, save

from udpipe_swap.errors import PackError
from udpipe_swap.kernels.arrays import Tensors
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.weights import Bits, packed, unpacked


@contextmanager
def loading(pack: Pack, part: str) -> Iterator[None]:
    """Files that match their sums may still not be models, and libraries fail in many ways."""
    try:
        yield
    except (PackError, MemoryError, ImportError):
        raise
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
        raise PackError(
            f"damaged pack: {pack.folder}: its {part} cannot be loaded ({cause}); "
            "fetch or train the pack again"
        ) from error


def save_files(
    folder: Path, name: str, description: dict[str, Any], tensors: Tensors, bits: Bits
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    text = json.dumps(description, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    (folder / f"{name}.json").write_bytes(text.encode())
    (folder / f"{name}.safetensors").write_bytes(save(packed(tensors, bits)))


def load_files(files: dict[str, Path], name: str) -> tuple[dict[str, Any], Tensors]:
    description = json.loads(files[f"{name}.json"].read_bytes())
    return description, unpacked(load_file(files[f"{name}.safetensors"]))

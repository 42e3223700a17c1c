"""Finding the pack for a language."""

from pathlib import Path

from udpipe_swap.errors import PackError
from udpipe_swap.packs.pack import MANIFEST, Pack

BUNDLED = Path(__file__).parent.parent / "bundled"


def installed_packs() -> dict[str, Path]:
    """Each language's folder."""
    return {path.parent.name: path.parent for path in sorted(BUNDLED.glob(f"*/{MANIFEST}"))}


def find_pack(language: str) -> Pack:
    packs = installed_packs()
    if language.lower() not in packs:
        raise PackError(
            f"no model for the language {language!r} (installed: {', '.join(packs) or 'none'}): "
            "train one with `udpipe-swap train TREEBANK_DIR --output PACK`, and give it as --model PACK"
        )
    return Pack.open(packs[language.lower()])

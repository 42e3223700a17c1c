"""`udpipe-swap download`."""

import logging
from pathlib import Path

from udpipe_swap.errors import PackError, UsageError, require_choice


def download(
    *languages: str,
    all: bool = False,
    output: str | None = None,
    source: str | None = None,
    encoder: str = "tags",
    quiet: bool = False,
) -> None:
    """Fetch pretrained packs into your cache folder, and print where they are.

    A pack that is there already is fetched again only if it is damaged or out of date.

    Args:
        languages: Each a code, a name or a treebank, such as sv, swe, Swedish or sv_talbanken.
        all: Fetch every pack that the source offers.
        output: Put the zip files and their index in this folder, in place of the cache. It then
            serves as --source on a machine with no network.
        source: A folder, a pack's zip file, an HTTP(S) address or a Hugging Face repository
            (hf://USER/NAME@REVISION). By default UDPIPE_SWAP_MODEL_SOURCE, or else where this
            package was built from.
        encoder: xlmr fetches the language's XLM-R pack, in place of the one for tags and char.
        quiet: Show no progress.
    """
    from udpipe_swap.packs.catalogue import find_pack
    from udpipe_swap.packs.download import copy_archive, offered_packs
    from udpipe_swap.packs.names import XLMR_SUFFIX, match_name
    from udpipe_swap.packs.sources import find_source
    from udpipe_swap.pipeline.options import ENCODERS

    if bool(languages) == all:
        raise UsageError("give either --all or languages: `udpipe-swap models` lists them")
    require_choice("encoder", encoder, ENCODERS)
    if quiet:
        logging.getLogger("udpipe_swap").setLevel(logging.ERROR)
    index = offered_packs(source) if all or output else {}
    encoder = "" if all else encoder
    for language in languages or index:
        if not output:
            print(find_pack(language, encoder, source, refresh=True).folder)
            continue
        wanted = language + XLMR_SUFFIX * (encoder == "xlmr")
        name = match_name(wanted, {name: entry.treebank for name, entry in index.items()})
        if name is None:
            raise PackError(f"the source has no pack {wanted!r}: choose from {', '.join(index)}")
        for each in [name, *filter(index.__contains__, index[name].needs.split() * (not all))]:
            print(copy_archive(index[each], find_source(source), Path(output)))

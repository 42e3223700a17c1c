"""`udpipe-swap download`."""

import logging

from udpipe_swap.errors import UsageError, require_choice


def download(
    *languages: str, source: str | None = None, encoder: str = "tags", quiet: bool = False
) -> None:
    """Fetch pretrained packs into your cache folder, and print where they are.

    A pack that is there already is fetched again only if it is damaged or out of date.

    Args:
        languages: Each a code, a name or a treebank, such as sv, swe, Swedish or sv_talbanken.
        source: A folder, an HTTP(S) address or a Hugging Face repository (hf://USER/NAME). By
            default UDPIPE_SWAP_MODEL_SOURCE, or else where this package was installed from.
        encoder: xlmr fetches the language's XLM-R pack, in place of the one for tags and char.
        quiet: Show no progress.
    """
    from udpipe_swap.packs.catalogue import find_pack
    from udpipe_swap.pipeline.options import ENCODERS

    if not languages:
        raise UsageError("give a language: `udpipe-swap models` lists them")
    require_choice("encoder", encoder, ENCODERS)
    if quiet:
        logging.getLogger("udpipe_swap").setLevel(logging.ERROR)
    for language in languages:
        print(find_pack(language, encoder, source, refresh=True).folder)

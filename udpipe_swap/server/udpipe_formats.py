"""The names and options of formats in UDPipe's REST API. Each is honoured, or refused by name."""

from collections.abc import Callable

from udpipe_swap.corpus.formats.registry import WRITERS
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import UsageError, require_choice

_INPUTS = {
    "conllu": ("v1", "v2"),
    "horizontal": (),
    "vertical": (),
    "generic_tokenizer": ("presegmented", "ranges", "normalized_spaces"),
}
_OUTPUTS: dict[str, tuple[str, ...]] = {
    "conllu": ("v2",),
    "horizontal": ("paragraphs",),
    "vertical": ("paragraphs",),
    "plaintext": ("normalized_spaces",),
    # Our own.
    "json": (),
}


def _parsed(kind: str, text: str, formats: dict[str, tuple[str, ...]]) -> tuple[str, set[str]]:
    """Options are joined by semicolons, and each may have a value."""
    name, _, written = text.partition("=")
    if kind == "output" and name in ("matxin", "epe"):
        raise UsageError(
            f"UDPipe's {name} format is not supported: choose from {', '.join(formats)}"
        )
    require_choice(f"{kind} format", name, formats)
    options = {option.partition("=")[0].strip() for option in written.split(";")} - {""}
    for option in sorted(options - set(formats[name])):
        known = ", ".join(formats[name]) or "none"
        raise UsageError(f"the {kind} format {name} has no option {option!r} here: it has {known}")
    return name, options


def reader(parameters: dict[str, str]) -> tuple[str, set[str]]:
    """Our name for the input's format, and its options."""
    text = parameters.get("input") or "conllu"
    if "tokenizer" in parameters:
        text = f"generic_tokenizer={parameters['tokenizer']}"
    name, options = _parsed("input", text, _INPUTS)
    if name == "generic_tokenizer":
        name = "lines" if "presegmented" in options else "text"
    return name, options


def writer(output: str) -> Callable[[Sentence, bool], str]:
    """It takes a sentence, and whether that is the first."""
    name, options = _parsed("output", output, _OUTPUTS)

    def write(sentence: Sentence, is_first: bool) -> str:
        is_marked = bool(options & {"paragraphs", "normalized_spaces"}) and not is_first
        opening = "\n" * (is_marked and (sentence.starts("newpar") or sentence.starts("newdoc")))
        if "normalized_spaces" in options:
            return f"{opening}{sentence.text}\n"
        return opening + WRITERS["text" if name == "plaintext" else name](sentence)

    return write

"""The sizes past which input is cut or refused, so that time and memory stay bounded."""

from udpipe_swap.errors import input_error

# The longest sentences of the UD treebanks have some hundreds of words.
CUT_SENTENCE_TOKENS = 300
MAX_SENTENCE_WORDS = 10_000
MAX_TOKEN_CHARACTERS = 20_000
MAX_GAP_CHARACTERS = 400_000
# A row of a table, or a paragraph of XML, is held whole.
MAX_RECORD_CHARACTERS = 2_000_000
MAX_XML_DEPTH = 1000


def check_sentence(forms: list[str], source: str, line: int) -> None:
    if len(forms) > MAX_SENTENCE_WORDS:
        cause = f"the sentence is over the limit of {MAX_SENTENCE_WORDS:,} words: divide it"
        raise input_error(source, line, cause)
    if max(map(len, forms)) > MAX_TOKEN_CHARACTERS:
        raise token_too_long(source, line)


def token_too_long(source: str, line: int) -> Exception:
    cause = f"a token is over the limit of {MAX_TOKEN_CHARACTERS:,} characters: remove or divide it"
    return input_error(source, line, cause)

from collections.abc import Callable

from udpipe_swap.model.lemmas.lemmatizer import Guesser
from udpipe_swap.model.vocabulary import Tag

def inflects(form: str) -> bool: ...
def look_up(
    seen: dict[str, str],
    forms: list[str],
    keys: list[str],
    tags: list[Tag],
    lower: Callable[[str], str],
    guess: Guesser,
) -> list[str]: ...

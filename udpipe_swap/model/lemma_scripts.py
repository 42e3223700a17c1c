"""Edit scripts: how a lemma comes from its form, in a way that carries over to other words."""

from os.path import commonprefix
from typing import NamedTuple

from udpipe_swap.model.lookups import Case, apply_script, letters

KEEP_CASE, LOWER, CAPITALISE = map(int, Case)


class Script(NamedTuple):
    """Change the case, then replace the form's start and its end."""

    case: int
    old_start: str
    new_start: str
    old_end: str
    new_end: str

    def apply(self, form: str) -> str | None:
        return apply_script(self, form)


UNCHANGED = Script(KEEP_CASE, "", "", "", "")


def _shared_stem(form: str, lemma: str) -> tuple[int, int, int]:
    """Where the longest common part starts in each, and its length. Starts are rarely long."""
    if form[:3] == lemma[:3]:
        return 0, 0, len(commonprefix([form, lemma]))
    size, in_form, in_lemma = max(
        (len(commonprefix([form[left:], lemma[right:]])) - (left + right > 0), -left, -right)
        for left in range(min(len(form), 5))
        for right in range(min(len(lemma), 5))
    )
    return -in_form, -in_lemma, size + (in_form + in_lemma < 0)


def find_script(form: str, lemma: str) -> Script | None:
    """The script that makes this lemma; None for a word too irregular to have one."""
    cases = (LOWER,) if lemma == lemma.lower() else (KEEP_CASE, CAPITALISE)
    for case in cases:
        source = letters(form.lower() if case else form)
        target = letters(lemma.lower() if case else lemma)
        in_form, in_lemma, size = _shared_stem(source, target)
        script = Script(
            case,
            source[:in_form],
            target[:in_lemma],
            source[in_form + size :],
            target[in_lemma + size :],
        )
        only_case_differs = case == KEEP_CASE and source[1:2] != target[1:2] and form.isupper()
        if script.apply(form) == lemma and not only_case_differs:
            return script
    return None

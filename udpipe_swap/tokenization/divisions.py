"""How tokens divide: a dictionary, and rules by ending or beginning for the tokens it lacks."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from os.path import commonprefix
from typing import Any

from udpipe_swap.tokenization.tokenizer import Division

_CONTEXT = 3
_LONGEST_AFFIX = 12


def _key(text: str) -> str:
    """Lower case and one apostrophe, at the same length."""
    return "".join(letter.lower()[0] for letter in text).replace("’", "'")


def respell(form: str, parts: list[str]) -> list[str]:
    """The parts in the token's own letters where they join up to it, or else in its case."""
    if _key("".join(parts)) == _key(form):
        rest, pieces = form, []
        for part in parts:
            pieces.append(rest[: len(part)])
            rest = rest[len(part) :]
        return pieces
    if len(form) > 1 and form.isupper():
        return [part.upper() for part in parts]
    return [parts[0][0].upper() + parts[0][1:], *parts[1:]] if form[0].isupper() else parts


def _mirrored(parts: list[str]) -> list[str]:
    return [part[::-1] for part in reversed(parts)]


@dataclass
class Divisions:
    """Each table gives parts and whether they are a multiword token's. `starts` is mirrored.

    A rule's first part goes after what is left of the token when its affix is taken off.
    """

    tokens: dict[str, Any]
    endings: dict[str, Any]
    starts: dict[str, Any]

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Divisions":
        for table in data.values():
            for parts, is_multiword in table.values():
                if len(parts) < 2 or not "".join(parts) or not isinstance(is_multiword, bool):
                    raise ValueError(f"{parts!r} is no division of a token")
        return cls(**data)

    @classmethod
    def learn(cls, examples: list[tuple[str, Division]]) -> "Divisions":
        counts: list[dict[str, Counter[Any]]] = [defaultdict(Counter) for _ in range(3)]
        seen = Counter(
            (_key(form), tuple(map(_key, d.parts)), d.is_multiword) for form, d in examples
        )
        for (form, words, is_multiword), count in seen.items():
            parts = list(words)
            counts[0][form][words, is_multiword] += count
            table = counts[1]
            if len(parts[0]) < len(parts[-1]):
                form, parts, table = form[::-1], _mirrored(parts), counts[2]
            stem = len(commonprefix([form, parts[0]]))
            for cut in range(max(stem - _CONTEXT, 1), stem + 1):
                if 0 < len(form) - cut <= _LONGEST_AFFIX:
                    table[form[cut:]][(parts[0][cut:], *parts[1:]), is_multiword] += 1
        return cls(*({key: c.most_common(1)[0][0] for key, c in table.items()} for table in counts))

    def __or__(self, other: "Divisions") -> "Divisions":
        return Divisions(*(table | vars(other)[name] for name, table in vars(self).items()))

    def __call__(self, form: str) -> Division | None:
        key = _key(form)
        if key in self.tokens:
            parts, is_multiword = self.tokens[key]
            return Division(respell(form, list(parts)), is_multiword)
        for size in range(min(len(key) - 1, _LONGEST_AFFIX), 0, -1):
            for table, step in ((self.endings, 1), (self.starts, -1)):
                if rule := table.get(key[::step][-size:]):
                    parts = [form[::step][:-size] + rule[0][0], *rule[0][1:]]
                    return Division(respell(form, parts if step > 0 else _mirrored(parts)), rule[1])
        return None

"""Brings the 2015 Talbanken nearer to today's guidelines.

It has no spacing, so this guesses it, and the tokenizers can learn from its sentences too.
"""

import logging

from udapi import Document
from udapi.block.ud.convert1to2 import Convert1to2
from udapi.block.ud.setspaceafter import SetSpaceAfter

RENAMED = {"DT": "DET", "nmod:agent": "obl:agent", "obl:poss": "obl"}
# It has only the first pair, and today's text has them all.
QUOTES = ("''", "””", '""', "''", "“”", "»»")


def convert(old: str, new: str) -> None:
    logging.getLogger().setLevel(logging.ERROR)
    document = Document(old)
    for block in (Convert1to2(), SetSpaceAfter()):
        block.apply_on_document(document)
    trees = [tree for tree in document.trees if len(tree.children) == 1]
    for number, tree in enumerate(trees):
        words = tree.descendants
        for word in words:
            word.form = word.form.replace("_", " ").strip() or word.form
            word.upos, word.deprel = (RENAMED.get(name, name) for name in (word.upos, word.deprel))
        quotes = [word for word in words if word.form == "'"]
        if len(quotes) % 2 == 0:
            for opening, closing in zip(quotes[::2], quotes[1::2], strict=True):
                opening.form, closing.form = QUOTES[number % len(QUOTES)]
                opening.misc["SpaceAfter"] = closing.prev_node.misc["SpaceAfter"] = "No"
        elif quotes[-1] is words[-1] and len(words) > 1:
            words[-2].misc["SpaceAfter"] = "No"
        else:
            quotes[0].misc["SpaceAfter"] = "No"
        tree.text = tree.compute_text()
    document.bundles = [tree.bundle for tree in trees]
    document.store_conllu(new)

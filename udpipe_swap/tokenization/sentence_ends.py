"""Sentence ends that are known by their marks, and those that only seem to be."""

import re

import numpy as np

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.tokenization.languages import Language
from udpipe_swap.tokenization.marks import FOOTNOTE
from udpipe_swap.tokenization.patterns import MarkPattern
from udpipe_swap.tokenization.scan import PICTURE, Scan
from udpipe_swap.tokenization.tokenizer import GOES_ON, SENTENCE_END, TOKEN_END, cut, end_sentence

# Marks that do nothing but end a sentence. Japanese goes on after a quotation with と or って.
_TERMINALS = "。｡？！।॥؟۔።፧։။។"
_TERMINAL = MarkPattern(_TERMINALS, rf"([{_TERMINALS}]+[?!]*)([」』”’）》】»)\]]*|\"(?= |$))")
_QUOTATIVE = re.compile(r"と|って|[、，,]|の|を|が|は|で|に|など")
_NEXT = r"(?= [(\"“„«¿¡]?([^ .,'’]{1,30})(\.?))"
_PLAIN_END = MarkPattern(".?!", rf".(?<![.?!].)(?<=\S.)[?!]*([\"”’»']?){_NEXT}")
_NOTED_END = MarkPattern(".?!", rf".[\"”’»]?(?:{FOOTNOTE}+|(?<=[a-z]{{4}}\.)(\d\d?))(?= (.)|$)")
_SPEAKS = (
    "asked|said|cried|shouted|yelled|screamed|whispered|replied|answered|exclaimed|demanded|called|"
    "muttered|murmured|wondered|[ie]nquired|snapped|gasped|laughed|sighed|begged|pleaded|added|"
    "insisted|repeated|continued|warned|roared|barked|hissed|groaned|protested|ordered|urged|"
    "suggested|offered|interrupted|announced|thought|told|asks|says|cries|shouts|replies|whispers"
)
# English keeps the speaker before the verb, so a name's capital does not show a new sentence.
_SPEAKER = (
    rf"(?!(?:Nobody|No|Then|But|And|He|She|They|We|It|The|When)\b)(?:[A-Z][\w'’-]*\.? ){{1,3}}"
    rf"(?:{_SPEAKS})(?:[.,;]| (?:\w+ly|again|back|out|aloud|him|her|me|us|them|as|from|in|with|at"
    r"|when|while|after|before|and|over|across|through|to (?:him|her|me|us|them|the|his|[A-Z]))\b)"
)
_REPORTED = MarkPattern("?!", rf".(?: ?[\"”“’'»«](?: ?[–—-])?| [–—]) (?=({_SPEAKER})|(.))")


def settle_sentence_ends(scan: Scan, labels: Array, language: Language) -> None:
    for match in _PLAIN_END(scan):
        start, end = match.span()
        if (
            match[2] in language.openers
            and not match[3]
            and labels[start - 1]
            and language.follows("opener")
        ):
            if match[1]:
                cut(labels, end - 1)
            end_sentence(labels, start, end)
    for match in _NOTED_END(scan):
        if not (match[2] or "").islower() and (labels[match.start() - 1] or match[1]):
            cut(labels, match.start(), match.start() + 1)
            end_sentence(labels, *match.span())
    for match in _REPORTED(scan):
        if (match[1] or match[2].islower()) and scan.in_one_paragraph(*match.span()):
            labels[match.start() : match.end()] &= GOES_ON
    _end_at_terminals(scan, labels, language)
    _keep_emoji(scan, labels)


def _end_at_terminals(scan: Scan, labels: Array, language: Language) -> None:
    for match in _TERMINAL(scan):
        start, end = match.span()
        cut(labels, start, *range(match.end(1), end + 1))
        if match[2] and _QUOTATIVE.match(scan.text, end):
            labels[start:end] &= GOES_ON
        elif language.follows("terminal"):
            end_sentence(labels, start, end)


def _keep_emoji(scan: Scan, labels: Array) -> None:
    """Emoji after a sentence's last mark belong to it."""
    if not (scan.kinds == PICTURE).any():
        return
    starts, ends = scan.atoms()
    for atom in np.flatnonzero(scan.kinds[starts[1:]] == PICTURE).tolist():
        last, end = ends[atom] - 1, ends[atom + 1]
        if labels[last] & SENTENCE_END and scan.gaps[last + 1] <= 1:
            labels[last] &= GOES_ON
            labels[end - 1] |= TOKEN_END | SENTENCE_END

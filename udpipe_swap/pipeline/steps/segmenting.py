"""Finding the sentences and words of raw text, and the words of given tokens."""

import re
from collections.abc import Callable

from udpipe_swap.corpus.decoding import count_lines
from udpipe_swap.corpus.limits import CUT_SENTENCE_TOKENS
from udpipe_swap.pipeline.pieces import Piece
from udpipe_swap.pipeline.steps import Analysis
from udpipe_swap.tokenization.segmentation import Passage, Segmenter

# By input format. Given sentences never ask for one, so a pack with no tokenizer can parse them.
Segmenters = Callable[[str], Segmenter]

_CUT_SENTENCE = (
    f"no sentence ends within {CUT_SENTENCE_TOKENS} tokens, so it is cut there; "
    "--input-format lines keeps your own sentences"
)
_CODE_IN_WORD = re.compile(r"[^\WmK](?:\x1b\[[0-9;]{0,40}[mK]){1,4}\w")
_DIVIDED_WORD = "a terminal's colour code inside a word divides it: save the text without colours"


def segment(segmenter: Segmenters, batch: list[Analysis]) -> None:
    raw: dict[str, list[tuple[Analysis, Passage]]] = {}
    for analysis in batch:
        if isinstance(passage := analysis.piece.content, Passage):
            raw.setdefault(analysis.piece.input_format, []).append((analysis, passage))
    for input_format, alike in raw.items():
        segmented = segmenter(input_format).each([passage for _, passage in alike])
        for (analysis, passage), sentences in zip(alike, segmented, strict=True):
            analysis.sentences.extend(sentences)
            _warn(analysis.piece, passage)


def expand_given_tokens(segmenter: Segmenters, batch: list[Analysis]) -> None:
    """It goes before `segment`, when only given tokens are sentences."""
    if tokenized := [s for piece, own in batch if piece.input_format != "conllu" for s in own]:
        segmenter("lines").expand_given(tokenized)


def _warn(piece: Piece, passage: Passage) -> None:
    if code := "\x1b" in passage.text and _CODE_IN_WORD.search(passage.text):
        piece.warnings[_DIVIDED_WORD] = passage.line + count_lines(passage.text[: code.start()])
    if passage.cut_line:
        piece.warnings[_CUT_SENTENCE] = passage.cut_line

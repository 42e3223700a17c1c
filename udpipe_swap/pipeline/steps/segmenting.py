"""Finding the sentences and words of raw text, and the words of given tokens."""

import re
from collections.abc import Callable
from itertools import pairwise

from udpipe_swap.corpus.characters import as_form
from udpipe_swap.corpus.decoding import count_lines
from udpipe_swap.corpus.lexicon import is_feats
from udpipe_swap.corpus.limits import CUT_SENTENCE_TOKENS
from udpipe_swap.corpus.retokenizing import Retokenizer, cuts_of
from udpipe_swap.corpus.sentence import UPOS, Sentence, sorted_feats
from udpipe_swap.pipeline.options import Options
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
        segmented = segmenter(input_format).selections([passage for _, passage in alike])
        for (analysis, passage), selection in zip(alike, segmented, strict=False):
            analysis.selection = selection
            _warn(analysis.piece, passage)


def expand_given_tokens(segmenter: Segmenters, batch: list[Analysis]) -> None:
    """It goes before `segment`, when only given tokens are sentences."""
    given = (s for own in batch if own.piece.input_format != "conllu" for s in own.sentences)
    if tokenized := [sentence for sentence in given if not sentence.multiwords]:
        segmenter("lines").expand_given(tokenized)
    for sentence in tokenized:
        if extra := sentence.extra:
            # Each word has the columns of its token.
            tokens = enumerate(sentence.tokens, 1)
            sentence.extra = {str(w.id): extra.get(str(n), {}) for n, t in tokens for w in t.words}


def retokenizer(passage: Passage, options: Options) -> Retokenizer:
    return Retokenizer(
        passage.text, passage.offset, options.verbatim, options.ranges, options.expand_mwt
    )


def keep_given_tokens(options: Options, batch: list[Analysis]) -> None:
    """Tokens that markup gives stay. The tokenizer has found the rest, and the sentences."""
    for analysis in batch:
        piece = analysis.piece
        if piece.record and piece.record.tokens and isinstance(passage := piece.content, Passage):
            sentences = analysis.sentences
            cuts = cuts_of(sentences, passage.offset)
            sentences[:] = retokenizer(passage, options)(cuts, piece.record.tokens)
            for sentence in sentences if options.keep else ():
                _keep_attributes(sentence)


def _keep_attributes(sentence: Sentence) -> None:
    """Those that are UD's. Other tags are only fields."""
    for word in sentence:
        fields = word.fields
        tag, feats = (
            fields.get("upos") or fields.get("pos"),
            fields.get("feats") or fields.get("msd"),
        )
        word.lemma = as_form(fields.get("lemma", ""), verbatim=False)
        word.upos = tag if tag in UPOS else None
        word.feats = sorted_feats(feats) if feats and is_feats(feats) else None


def keep_original(batch: list[Analysis]) -> None:
    """Forms are composed, but offsets are into the text as it was given."""
    for analysis in batch:
        passage = analysis.piece.content
        if isinstance(passage, Passage) and passage.was_composed:
            sentences = analysis.sentences
            starts = [(s[0].start_char or 0) - passage.offset for s in sentences[1:]]
            edges = pairwise([0, *starts, len(passage.text)])
            for sentence, (start, end) in zip(sentences, edges, strict=False):
                sentence.original = passage.text[start:end], passage.offset + start


def _warn(piece: Piece, passage: Passage) -> None:
    if code := "\x1b" in passage.text and _CODE_IN_WORD.search(passage.text):
        piece.warnings[_DIVIDED_WORD] = passage.line + count_lines(passage.text[: code.start()])
    if passage.cut_line:
        piece.warnings[_CUT_SENTENCE] = passage.cut_line

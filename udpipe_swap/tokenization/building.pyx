"""The steps from tokens to sentences that are taken for every token: see segmentation.py."""

from libc.stdint cimport uint8_t

import numpy as np

from udpipe_swap.corpus.sentence import BLANK, Multiword, with_misc
from udpipe_swap.corpus.sentence_table import Selection, SentenceTable
from udpipe_swap.corpus.spacing import NO_SPACE, escape_gap, misc_for_gap
from udpipe_swap.kernels.numbering import shared_slices
from udpipe_swap.tokenization import scan as scans, tokenizer


cdef class Tokens:
    """Those of a scan of several passages, which start at `bounds` in its source.

    `spans` count from each one's passage, and `first_tokens` say where those begin. `edges` are
    the tokens that begin sentences, and one past the last.
    """

    cdef readonly list forms, misc, first_tokens, edges
    cdef readonly object spans
    # The longest token, and whether any holds a gap.
    cdef readonly Py_ssize_t longest
    cdef readonly bint has_inner_gaps
    cdef const Py_ssize_t[::1] starts, ends
    cdef object scan

    def __init__(self, scan, const uint8_t[::1] labels, starts, ends, list bounds):
        self.scan, self.starts, self.ends = scan, starts, ends
        cdef const Py_ssize_t[::1] origin = scan.origin
        cdef Py_ssize_t token, first, after, following, count = len(starts), home = -1, floor = 0
        cdef Py_ssize_t ceiling = 0, gaps = 0
        cdef int sentence_end = tokenizer.SENTENCE_END
        cdef str source = scan.source
        self.spans = np.empty((count, 2), np.intp)
        cdef Py_ssize_t[:, ::1] spans = self.spans
        self.forms = shared_slices(scan.text, starts, ends)
        self.misc, self.first_tokens, self.edges = [], [], [0]
        blank, no_space = BLANK, NO_SPACE
        for token in range(count):
            first, after = origin[self.starts[token]], origin[self.ends[token] - 1] + 1
            is_first = first >= ceiling
            while first >= ceiling:
                home += 1
                floor, ceiling = bounds[home], bounds[home + 1]
                self.first_tokens.append(token)
            following = origin[self.starts[token + 1]] if token + 1 < count else len(source)
            gaps += token + 1 < count and following > after
            following = min(following, ceiling)
            misc = no_space if following <= after else blank
            if following > after + 1 or following > after and source[after] != " ":
                misc = misc_for_gap(source[after:following])
            if is_first and first > floor:
                misc = with_misc(misc, "SpacesBefore", escape_gap(source[floor:first]))
            self.misc.append(misc)
            spans[token, 0], spans[token, 1] = first - floor, after - floor
            if self.ends[token] - self.starts[token] > self.ends[self.longest] - self.starts[self.longest]:
                self.longest = token
            if labels[self.ends[token] - 1] & sentence_end:
                self.edges.append(token + 1)
        self.first_tokens += [count] * (len(bounds) - 1 - home)
        self.has_inner_gaps = len(scan.spaces) + len(scan.wraps) > gaps

    def selections(self, dict multiwords, list opens_paragraph, str lang):
        """Each passage's sentences. `multiwords` has the words of such tokens by their end, in order."""
        cdef const uint8_t[::1] gaps = self.scan.gaps
        cdef str text = self.scan.text
        cdef Py_ssize_t home, first, end, token, start, number = 0
        cdef int paragraph_break = scans.PARAGRAPH_BREAK
        cdef list found = [], own, texts = [], opens = []
        cdef list forms = self.forms, misc = self.misc, offsets = self.edges
        cdef dict tokens = {}
        for home in range(len(opens_paragraph)):
            found.append(own := [])
            while self.edges[number] < self.first_tokens[home + 1]:
                first, end = self.edges[number], self.edges[number + 1]
                texts.append(text[self.starts[first] : self.ends[end - 1]])
                opens.append(gaps[self.starts[first] - 1] == paragraph_break if own else opens_paragraph[home])
                own.append(number)
                number += 1
        if multiwords:
            forms, misc, offsets, waiting = [], [], [0], iter(multiwords.items())
            end, words = next(waiting)
            for number in range(len(texts)):
                start = len(forms)
                for token in range(<Py_ssize_t> self.edges[number], <Py_ssize_t> self.edges[number + 1]):
                    forms.append(self.forms[token])
                    misc.append(self.misc[token])
                    if self.ends[token] == end:
                        tokens.setdefault(number, []).append(divide(forms, misc, len(forms) - 1, words, start))
                        end, words = next(waiting, (0, None))
                offsets.append(len(forms))
        table = SentenceTable(forms, misc, offsets, self.spans, self.edges, texts, opens, tokens, lang)
        return [Selection(table, own) for own in found]


cpdef divide(list forms, list misc, Py_ssize_t index, list words, Py_ssize_t start=0):
    """Put a token's words in its place, and return it. Its sentence begins at `start`."""
    token = Multiword(index - start + 1, index - start + len(words), forms[index], misc[index])
    forms[index : index + 1], misc[index : index + 1] = words, [BLANK] * len(words)
    return token

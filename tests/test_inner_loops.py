"""The compiled helpers against what plain Python gives."""

import re
import unicodedata
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from udpipe_swap import Sentence
from udpipe_swap.corpus.characters import in_nfc
from udpipe_swap.corpus.columns import set_column
from udpipe_swap.corpus.rare_characters import RarePattern
from udpipe_swap.kernels import int8
from udpipe_swap.kernels.arrays import offsets_of
from udpipe_swap.kernels.head_chances import head_chances
from udpipe_swap.kernels.numbering import Numbering, fingerprints, shared_slices, slice_fingerprints
from udpipe_swap.model.capitals import shouted
from udpipe_swap.model.heads.crossing import add_crossing_arcs
from udpipe_swap.model.heads.roles import Role, choose_relations
from udpipe_swap.model.lemmas.scripts import ScriptChooser
from udpipe_swap.model.lemmas.table import Table
from udpipe_swap.tokenization.scan import Scan
from udpipe_swap.tokenization.scanning import MarkPattern

# One, two and four bytes a character.
WORDS = st.text("abå\x01ж😊", min_size=1, max_size=4)


@given(st.lists(st.lists(WORDS)))
def test_types_are_numbered_as_a_dictionary_would(batches):
    numbering, expected = Numbering(), {}
    for forms in batches:
        new = [form for form in dict.fromkeys(forms) if form not in expected]
        numbers, firsts = numbering(fingerprints(forms))
        assert numbers.tolist() == [expected.setdefault(form, len(expected)) for form in forms]
        assert firsts.tolist() == list(map(forms.index, new))
        edges = offsets_of(map(len, forms)).astype(np.intp)
        keys = slice_fingerprints("".join(forms) + "😊", edges[:-1], edges[1:])
        assert np.array_equal(keys, fingerprints(forms))


def test_shared_slices_are_the_texts_own():
    forms = [f"{number % 9000}ж" for number in range(20_000)]
    edges = offsets_of(map(len, forms)).astype(np.intp)
    assert shared_slices("".join(forms), edges[:-1], edges[1:]) == forms


def test_numbers_stay_as_the_table_grows():
    numbering, keys = Numbering(), np.arange(50_000, dtype=np.uint64) << np.uint64(40)
    for _ in range(2):
        assert np.array_equal(numbering(keys)[0], np.arange(len(keys)))


def test_lemmas_come_by_score_from_the_scripts_that_fit():
    scripts = [[1, "", "", *ends] for ends in [("ar", ""), ("et", ""), ("", ""), ("ar", "e")]]
    scores, words = np.float32([[1, 5, 1, 2]] * 2), (["Stolar"] * 2, ["stolar"] * 2)
    chooser = ScriptChooser(scripts, Table.of({"stolar": "2"}), {})
    assert chooser(scores, *words, [("NOUN", "_", "_")] * 2, [False, True]) == ["stole", "stol"]


@given(st.lists(WORDS, min_size=1, max_size=4), st.sampled_from([1, 200]))
def test_rows_hold_every_cell(forms, repeats):
    sentence = Sentence.of(forms := forms * repeats)
    sentence.heads[-1], sentence.lemmas = np.int32(len(forms) - 1), tuple(forms[::-1])
    rows = [[str(n), form, forms[-n], *"_" * 7] for n, form in enumerate(forms, 1)]
    rows[-1][6] = str(len(forms) - 1)
    assert sentence.to_conllu() == "".join("\t".join(row) + "\n" for row in rows) + "\n"


@pytest.mark.parametrize(("lemmas", "error"), [(["a"], ValueError), (["a", None], TypeError)])
def test_a_broken_column_is_refused(lemmas, error):
    sentence = Sentence.of(["a", "b"])
    sentence.lemmas = lemmas
    with pytest.raises(error):
        sentence.to_conllu()


@pytest.mark.parametrize(
    ("given_roles", "expected"),
    [
        ([Role.OPEN] * 4, [1, 3, 0, 2]),
        ([Role.OPEN, Role.OPEN, Role.OPEN, Role.SUBJECT], [2, 3, 1, 0]),
    ],
)
def test_siblings_share_the_roles_by_what_each_would_lose(given_roles, expected):
    roles = np.int32([Role.SUBJECT, Role.OBJECT, Role.FREE, Role.FREE])
    scores = np.float32([[5, 4, 1], [0, 0, 0], [9, 8, 1], [3, 2.5, 2]])
    heads, offsets = np.int32([2, 0, 2, 2]), np.int32([0, 4])
    found = choose_relations(scores, roles, offsets, heads, np.int32(given_roles))
    assert found.tolist() == expected


@pytest.mark.parametrize("instructions", int8.INSTRUCTION_SETS)
def test_head_chances_are_a_softmax_with_the_same_bits_everywhere(instructions, monkeypatch):
    random = np.random.default_rng(0)
    ends, root, distances = (random.normal(size=s).astype("f") for s in ((25, 64), 32, 5))
    found = []
    for name in (instructions, "portable"):
        monkeypatch.setenv("UDPIPE_SWAP_INSTRUCTIONS", name)
        found.append(head_chances(ends, root, distances, offsets_of([21, 4]), 30))
    assert np.array_equal(*found)
    scores = ends[:21, 32:] @ ends[7, :32] / 32**0.5 + distances[(np.arange(21) - 5).clip(0, 4)]
    scores[7] = ends[7, :32] @ root
    assert np.allclose(found[0][7, 23:44], np.exp(scores) / np.exp(scores).sum(), atol=1e-5)


@given(st.text("a1 .!…²", max_size=20))
def test_a_pattern_tried_at_its_marks_matches_as_a_search_does(text):
    pattern, scan = MarkPattern(".!²", r"[.!²](?<=\w.)[.!…]*"), Scan(text)
    expected = [match.span() for match in re.finditer(pattern.pattern, scan.text)]
    assert [match.span() for match in pattern(scan)] == expected


def test_a_column_that_a_caller_holds_is_not_written_into():
    sentence = Sentence.of(["a", "b"])
    sentence.upos[0], held = "X", sentence.upos
    set_column([sentence], "upos", ["NOUN", "VERB"], np.int32([1, 1]), True)
    assert (held, sentence.upos) == (["X", "_"], ["X", "VERB"])


def test_a_blank_sentence_has_every_field_at_its_default():
    blank, made = ["_"], Sentence.of(["a"])
    plain = Sentence(["a"], blank, blank, blank, blank, [-1], blank, blank, blank)
    assert all(getattr(made, own.name) == getattr(plain, own.name) for own in fields(Sentence))


@pytest.mark.parametrize(
    ("word", "head", "chance", "is_taken"),
    [(4, 1, 0.9, True), (4, 1, 0.5, False), (4, 3, 0.9, False), (1, 3, 0.9, False)],
)
def test_only_a_sure_arc_that_crosses_and_leaves_a_tree_is_added(word, head, chance, is_taken):
    heads = np.array([2, 0, 2 if word == 4 else 1, 2], np.int32)
    margins, chances, wanted = np.ones((4, 3), np.float32), np.zeros((4, 9), np.float32), [*heads]
    chances[word - 1, 4 + head - word] = chance
    add_crossing_arcs(heads, margins, chances, np.array([0, 4], np.int32))
    if is_taken:
        wanted[word - 1] = head
    assert heads.tolist() == wanted and margins.all() != is_taken


@given(st.text("ae\u0301\u0327ßд\u1100\u1161가\u0cc6\u0cd5Å\u212b😊\n", max_size=12))
def test_composing_is_nfc(text):
    assert in_nfc(text) == unicodedata.normalize("NFC", text)


def test_nothing_composes_with_the_character_before_it_unseen():
    pairs = (unicodedata.decomposition(chr(code)).split() for code in range(0x110000))
    joined = ["".join(chr(int(n, 16)) for n in p) for p in pairs if len(p) == 2 and "<" not in p[0]]
    assert len(joined) > 900
    assert [in_nfc(text) for text in joined] == [unicodedata.normalize("NFC", t) for t in joined]


@given(st.text("aßｶﾞ😊 ", max_size=12))
def test_a_rare_pattern_does_what_re_does(text):
    pattern = "[ß😊ｶ](?:(?<=ｶ)ﾞ)?"
    assert RarePattern(pattern).sub(repr, text) == re.sub(pattern, repr, text)
    assert RarePattern(pattern).is_in(text) == bool(re.search(pattern, text))


@given(st.lists(st.text("aAÉ1語ǅ", min_size=1, max_size=3), min_size=1, max_size=4))
def test_a_shouted_sentence_has_two_words_in_capitals_and_no_small_letter(forms):
    expected = "".join(forms).isupper() and sum(len(f) > 1 and f.isupper() for f in forms) > 1
    found = shouted(["no", *forms], offsets_of([1, len(forms)]))
    assert found == [(1, len(forms) + 1)] * expected

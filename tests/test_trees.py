import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.support import SHARED, all_trees, needs_shared
from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.trees.eisner import eisner
from udpipe_swap.trees.lifting import lift, lower, projectivize
from udpipe_swap.trees.projectivity import nonprojective_words
from udpipe_swap.trees.spanning import complete_tree, spanning_tree
from udpipe_swap.trees.validity import tree_faults


def test_faults_name_their_words():
    assert tree_faults([0, 0]) == [(2, "two roots (words 1, 2)")]
    assert tree_faults([0, 3, 2]) == [(2, "the heads form a cycle (words 2, 3)")]
    assert tree_faults([0, -1]) == [(2, "the word has no head")]
    assert tree_faults([0, -1], partial=True) == []


def test_nonprojective_words_match_the_definition():
    def dominates(heads, head, word):
        return word == head or (word != 0 and dominates(heads, head, heads[word - 1]))

    for heads in all_trees(5):
        expected = [
            word
            for word, head in enumerate(heads, 1)
            if not all(
                dominates(heads, head, w) for w in range(min(word, head) + 1, max(word, head))
            )
        ]
        assert nonprojective_words(heads) == expected


@given(
    st.sampled_from(all_trees(4)),
    st.lists(st.booleans(), min_size=4, max_size=4),
    st.integers(0, 999),
)
def test_completion_is_the_best_tree_with_the_given_heads(tree, is_given, seed):
    scores = np.random.default_rng(seed).normal(size=(4, 5))
    given_heads = [
        head if known or head == 0 else -1 for head, known in zip(tree, is_given, strict=True)
    ]
    allowed = [
        t for t in all_trees(4) if all(g in (-1, h) for g, h in zip(given_heads, t, strict=True))
    ]
    best = max(allowed, key=lambda heads: scores[range(4), heads].sum())
    assert complete_tree(scores, given_heads, [True] * 4) == best


def test_completion_chooses_an_allowed_root_even_from_nan():
    heads = complete_tree(np.full((3, 4), np.nan), [-1, 1, -1], [False, True, True])
    assert heads == [3, 1, 0]


@given(st.integers(1, 5), st.integers(0, 9999))
def test_both_decoders_equal_brute_force_with_one_root(size, seed):
    scores = np.random.default_rng(seed).normal(size=(size, size + 1))
    scores[:, 0] += seed % 3
    ranked = sorted(all_trees(size), key=lambda heads: -scores[range(size), heads].sum())
    assert spanning_tree(scores) == ranked[0]
    assert eisner(scores) == next(heads for heads in ranked if not nonprojective_words(heads))


def test_projectivize_keeps_as_many_arcs_as_any_projective_tree_with_that_root():
    trees = np.array([heads for heads in all_trees(5) if not nonprojective_words(heads)])
    for heads in all_trees(5):
        found, rivals = projectivize(heads), trees[trees[:, heads.index(0)] == 0]
        assert found in rivals.tolist()
        assert np.equal(found, heads).sum() == (rivals == heads).sum(axis=1).max()


def test_lifting_is_undone_where_relations_tell_the_words_apart():
    for heads in all_trees(4):
        lifted, labels = lift(heads, list("abcd"))
        assert not nonprojective_words(lifted) and not tree_faults(lower(lifted, labels))
    assert lower(*lift([0, 3, 1, 2], list("abcd"))) == [0, 3, 1, 2]


@needs_shared
def test_pseudo_projective_decoding_restores_nine_tenths_of_basques_crossing_arcs():
    (path,) = SHARED.glob("data/ud-1.3/*/eu-ud-train.conllu")
    restored = [
        lower(*lift(sentence.heads, sentence.deprels))[word - 1] == sentence.heads[word - 1]
        for sentence in read_conllu_file(path)
        for word in nonprojective_words(sentence.heads)
    ]
    assert len(restored) > 3000 and np.mean(restored) >= 0.9


def test_completion_of_a_long_sentence_asks_for_a_few_rows_at_a_time():
    size, asked = 700, []

    class NextWordFirst:
        def __getitem__(self, words):
            rows = np.arange(1, size + 1)[words, None]
            asked.append(len(rows))
            return -abs(np.arange(size + 1) - rows - 0.25)

    heads = complete_tree(NextWordFirst(), [-1] * 299 + [0] + [-1] * 400, [True] * size)
    assert heads == [*range(2, 301), 0, *range(300, size)] and max(asked) <= 128

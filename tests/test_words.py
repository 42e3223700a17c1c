"""How the native tokenizer learns words."""

from tests.support import read
from udpipe_swap import Sentence
from udpipe_swap.model.orthography import Orthography
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.tokenizer import load_native_tokenizer
from udpipe_swap.tokenization.languages import Language
from udpipe_swap.tokenization.segmentation import Passage, Segmenter
from udpipe_swap.training.atoms import Atoms


def sentence_of(*tokens):
    """A token that ends in ~ has no space after it."""
    sentence = Sentence.of(
        [token.rstrip("~") for token in tokens],
        ["SpaceAfter=No" if token.endswith("~") else "_" for token in tokens],
    )
    sentence.heads, sentence.deprels = list(range(len(tokens))), ["dep"] * len(tokens)
    return sentence.to_conllu()


def test_a_token_boundary_inside_a_run_of_letters_is_learnt_as_a_division():
    atoms = Atoms(read(sentence_of("I", "do~", "n't~", ".")), Orthography.of("en"))
    assert atoms.forms == ["I", "don", "'", "t", "."]
    assert atoms.outcomes.tolist() == [1, 0, 0, 3, 2]
    assert atoms.readings["don't", ("do", "n't"), False] == 1


def test_it_learns_scripts_without_spaces_and_words_with_them(train_toy, tmp_path):
    chinese = sentence_of("我们~", "喜欢~", "猫~", "。~") + sentence_of(
        "猫~", "喜欢~", "北京~", "。~"
    )
    others = sentence_of("Học sinh", "đi", "Hà Nội~", ".") + sentence_of("I", "can~", "not~", ".")
    (tmp_path / "mixed.conllu").write_text((chinese * 2 + others) * 60, "utf-8")
    train_toy(tmp_path / "pack", "--stages", "native-tokenizer", treebank=tmp_path / "mixed.conllu")
    segment = Segmenter(load_native_tokenizer(Pack.open(tmp_path / "pack")), Language("und"))
    found = segment(Passage("猫喜欢北京。我们喜欢猫。\n\nHọc sinh đi Hà\t Nội. I cannot."))
    assert [sentence.forms for sentence in found] == [
        ["猫", "喜欢", "北京", "。"],
        ["我们", "喜欢", "猫", "。"],
        ["Học sinh", "đi", "Hà Nội", "."],
        ["I", "can", "not", "."],
    ]
    assert found[2].misc[2] == r"SpaceAfter=No|SpacesInToken=Hà\t\sNội"

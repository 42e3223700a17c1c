"""How the native tokenizer learns words."""

from types import SimpleNamespace

import pytest
from numpy.random import default_rng

from tests.support import read
from udpipe_swap import Sentence
from udpipe_swap.model.orthography import Orthography
from udpipe_swap.packs.assembly import assemble
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.tokenizer import load_native_tokenizer
from udpipe_swap.tokenization.languages import Language
from udpipe_swap.tokenization.segmentation import Passage, Segmenter
from udpipe_swap.training.atoms import Atoms
from udpipe_swap.training.data import TrainingData
from udpipe_swap.training.job import Job
from udpipe_swap.training.settings import Recipe, Schedule
from udpipe_swap.training.stages.tokenizer import train_native_tokenizer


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


def trained(tmp_path, language, gold, lemmas=(), lines=()):
    """A segmenter, by way of a pack."""
    (tmp_path / "text").write_text("\n".join(lines), "utf-8")
    job = Job(
        TrainingData({language: read(gold)}, read(gold)[:2], []),
        Recipe(native_tokenizer=Schedule(epochs=6, batch_words=200)),
        tmp_path,
        unlabelled=(tmp_path / "text",),
        language=language,
        lexicon=SimpleNamespace(lemmas=dict(lemmas), common_words=[]),
    )
    train_native_tokenizer(job, tmp_path / "part", tmp_path)
    about = {"language": language, "sources": []}
    pack = assemble(tmp_path / "pack", about, {"native-tokenizer": (tmp_path / "part", {})})
    segment = Segmenter(load_native_tokenizer(pack), Language.of(language))
    return lambda text: [" ".join(sentence.forms) for sentence in segment(Passage(text))]


def test_a_verb_of_the_lexicon_loses_its_clitics_unless_it_is_a_name(tmp_path):
    gold = sentence_of("Ana", "quiere", "pan~", ".") + sentence_of("Luis", "duerme~", ".")
    forms = ["marcar", "marcando", "marca", "marcan", "marque", "marce"]
    cut = trained(tmp_path, "es", gold * 40, dict.fromkeys(forms, "marcar"))
    assert cut("Márcamelo.") == ["Marca me lo ."]
    assert cut("Ana quiere marcarla") == ["Ana quiere marcar la"]
    assert cut("Luis quiere Marcela.") == ["Luis quiere Marcela ."]


def test_without_stops_the_ends_of_sentences_are_learnt_from_lines_of_text(tmp_path):
    gold = sentence_of("แมว~", "กิน", "ปลา~") + sentence_of("ฉัน~", "ชอบ", "แมว~", "มาก~")
    cut = trained(tmp_path, "th", gold * 60, lines=["ฉันกิน แมวครับ", "แมวชอบ ฉันครับ"] * 40)
    assert cut("แมวกิน ปลา ฉันชอบ แมวมาก") == ["แมว กิน ปลา", "ฉัน ชอบ แมว มาก"]
    assert len(cut("ฉันกิน แมวครับ แมวชอบ ฉันครับ")) == 2


def test_some_sentences_end_as_people_type_them():
    atoms = Atoms(read(sentence_of("वह", "आया", "।") * 40), Orthography.of("hi"))
    lasts = atoms.offsets[1:] - 1
    endings = {(atoms.has_space[last - 1], atoms.forms[last]) for last in lasts}
    assert endings == {(space, stop) for space in (0, 1) for stop in "।."}
    passages = [rows for seed in range(9) for rows in atoms.passages(default_rng(seed))]
    assert {atoms.forms[rows[-1]] for rows in passages} == {"आया", "।", "."}


@pytest.mark.parametrize(
    ("words", "ends"),
    [
        (("Piove", "forte~", ".", "Resto", "forte~", "!", "Va", "forte"), 3),
        (("Vidi", "sv~", ".", "Petra~", "."), 1),
        (("«~", "Piove~", "!", "Resto~", "»", "disse~", "."), 1),
    ],
)
def test_a_stop_inside_one_tree_is_learnt_as_an_end_where_it_plainly_is_one(words, ends):
    atoms = Atoms(read(sentence_of(*words)), Orthography.of("it"))
    assert (atoms.outcomes == 2).sum() == ends

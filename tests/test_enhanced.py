"""The enhanced graph. The trees are model-labelled."""

import io
import json
import random
import shutil
from dataclasses import replace

import pytest
from udtools.validator import Validator

from tests.support import FORMAT_2_PACK, all_trees, assert_valid, pipeline
from tests.trees import tree
from udpipe_swap import PackError
from udpipe_swap.packs.assembly import assemble
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.enhancement import load_conventions, save_conventions
from udpipe_swap.pipeline.files import FileRun
from udpipe_swap.pipeline.workers import Cores
from udpipe_swap.syntax.enhanced.conventions import Conventions
from udpipe_swap.syntax.enhanced.enhancing import enhance
from udpipe_swap.syntax.enhanced.learning import learn_conventions
from udpipe_swap.syntax.validator_lists import enhanced_labels

CLAUSES = "Sue/PROPN/2/nsubj came/VERB/0/root and/CCONJ/4/cc left/VERB/2/conj"
CONTROL = "Sue/PROPN/2/nsubj wants/VERB/0/root to/PART/4/mark go/VERB/2/xcomp"
RELATIVE = "man/NOUN/0/root who/PRON/3/nsubj/PronType=Rel left/VERB/1/acl:relcl"
PLACE = "sat/VERB/0/root in/ADP/3/case town/NOUN/1/obl"


def deps(words, language="en", rules=None):
    sentence = tree(words)
    enhance(sentence, Conventions(language, rules))
    return " ".join(sentence.deps)


@pytest.mark.parametrize(
    ("language", "words", "expected"),
    [
        ("en", PLACE, "0:root 3:case 1:obl:in"),
        ("de", PLACE, "0:root 3:case 1:obl"),
        ("en", "sat/VERB/0/root qua/ADP/3/case judge/NOUN/1/obl", "0:root 3:case 1:obl"),
        (
            "en",
            "left/VERB/0/root because/ADP/4/case of/ADP/2/fixed it/PRON/1/obl",
            "0:root 4:case 2:fixed 1:obl:because_of",
        ),
        (
            "cs",
            "dům/NOUN/0/root otce/NOUN/1/nmod/Case=Gen v/ADP/4/case lese/NOUN/1/nmod/Case=Loc",
            "0:root 1:nmod:gen 4:case 1:nmod:v:loc",
        ),
        ("en", CLAUSES, "2:nsubj|4:nsubj 0:root 4:cc 2:conj:and"),
        ("cs", CLAUSES, "2:nsubj|4:nsubj 0:root 4:cc 0:root|2:conj"),
        (
            "en",
            "sat/VERB/0/root in/ADP/3/case a/X/1/obl b/X/3/conj or/CCONJ/7/cc on/ADP/7/case "
            "c/X/3/conj",
            "0:root 3:case 1:obl:in 1:obl:in|3:conj:or 7:cc 7:case 1:obl:on|3:conj:or",
        ),
        (
            "en",
            "Sue/PROPN/2/nsubj came/VERB/0/root was/AUX/4/aux:pass seen/VERB/2/conj",
            "2:nsubj|4:nsubj:pass 0:root 4:aux:pass 2:conj",
        ),
        (
            "en",
            "Sue/PROPN/2/nsubj came/VERB/0/root Al/PROPN/4/nsubj left/VERB/2/conj",
            "2:nsubj 0:root 4:nsubj 2:conj",
        ),
        ("en", CONTROL, "2:nsubj|4:nsubj:xsubj 0:root 4:mark 2:xcomp"),
        (
            "en",
            "I/PRON/2/nsubj let/VERB/0/root Al/PROPN/2/obj eat/VERB/2/xcomp go/VERB/4/conj",
            "2:nsubj 0:root 2:obj|4:nsubj:xsubj|5:nsubj:xsubj 2:xcomp 2:xcomp|4:conj",
        ),
        ("en", RELATIVE, "0:root|3:nsubj 1:ref 1:acl:relcl"),
        (
            "en",
            "town/NOUN/0/root in/ADP/3/case which/PRON/5/obl/PronType=Rel I/PRON/5/nsubj "
            "sat/VERB/1/acl:relcl",
            "0:root|5:obl:in 3:case 1:ref 5:nsubj 1:acl:relcl",
        ),
        (
            "en",
            "book/NOUN/0/root I/PRON/3/nsubj/PronType=Prs read/VERB/1/acl:relcl",
            "0:root|3:obj 3:nsubj 1:acl:relcl",
        ),
    ],
)
def test_the_default_follows_the_guidelines(language, words, expected):
    assert deps(words, language) == expected


def test_given_cells_are_kept_or_replaced_and_no_tree_gets_no_graph():
    sentence = tree("a/X/0/root b/X/1/orphan c/X/1/obj")
    sentence.deps[2] = "2:dep"
    enhance(sentence, Conventions(), keep=True)
    assert sentence.deps == ["0:root", "1:dep", "2:dep"]
    enhance(sentence, Conventions())
    assert sentence.deps[2] == "1:obj"
    bare = sentence.unannotated()
    enhance(bare, Conventions())
    assert bare.deps == ["_"] * 3


def test_any_tree_gives_a_valid_graph():
    chance, text = random.Random(1), ""
    relations = ["conj", "conj", "xcomp", "acl:relcl", "nsubj", "obj", "obl", "case", "cc", "det"]
    for number in range(600):
        words = (
            f"{chance.choice(['in', 'and'])}/{chance.choice(['VERB', 'PRON'])}/{head}/"
            f"{chance.choice(relations) if head else 'root'}/{chance.choice(['_', 'PronType=Rel'])}"
            for head in chance.choice(all_trees(5))
        )
        sentence = tree(" ".join(words))
        sentence.comments[0] = f"# sent_id = {number}"
        enhance(sentence, Conventions("en" if number % 2 else "cs"))
        text += sentence.to_conllu()
    assert_valid(text)


@pytest.mark.parametrize("language", ["en", "cs", "de"])
def test_the_permitted_labels_are_the_validators(language):
    data = Validator(lang=language, output=io.StringIO()).data
    assert enhanced_labels(language) == data.get_edeprel_for_language(language) - {"ref"}


def _gold(graphs):
    return [replace(tree(words), deps=cells.split()) for words, cells in graphs.items()] * 10


UNUSUAL = {
    CLAUSES: "2:nsubj 0:root 4:cc 0:root|2:conj",
    CONTROL: "2:nsubj|4:nsubj 0:root 4:mark 2:xcomp",
    RELATIVE: "0:root 3:nsubj 1:acl:relcl",
    PLACE: "0:root 3:case 1:obl:inside",
}


@pytest.mark.parametrize("language", ["en", "xx"])
def test_a_treebanks_own_ways_are_learnt(language):
    rules = json.loads(json.dumps(learn_conventions(_gold(UNUSUAL), language)))
    assert {words: deps(words, language, rules) for words in UNUSUAL} == UNUSUAL
    assert learn_conventions([tree(PLACE)], language) is None


def test_a_label_that_the_validator_forbids_is_not_learnt():
    assert deps(PLACE, "de", learn_conventions(_gold(UNUSUAL), "de")) == "0:root 3:case 1:obl"


def test_a_pack_has_conventions_by_treebank(tmp_path):
    rules = learn_conventions(_gold(UNUSUAL), "en")
    save_conventions(tmp_path / "part", {"en_a": rules, "en_b": None})

    def pack(treebank):
        about = {"language": "en", "treebank": treebank, "licence": "MIT", "credit": ""}
        return assemble(tmp_path / "pack", about, {"enhancement": (tmp_path / "part", {})})

    assert load_conventions(pack("en_a")).rules == rules
    assert load_conventions(pack("en_b")).rules == {}
    assert load_conventions(Pack.open(FORMAT_2_PACK)).rules == {}
    shutil.rmtree(tmp_path / "pack")
    save_conventions(tmp_path / "part", {"en_a": {"Gap": [1]}})
    with pytest.raises(PackError, match="its enhancement cannot be loaded"):
        load_conventions(pack("en_a"))


def test_parsing_fills_deps_in_every_format_that_has_them(tmp_path):
    doc = pipeline(enhanced=True)("Hon kom och satt i parken.")
    expected = ["2:nsubj|4:nsubj", "0:root", "4:cc", "2:conj:och", "6:case", "4:obl:i", "2:punct"]
    assert doc[0].deps == list(doc.to_dataframe().deps) == expected
    assert "deps" not in pipeline()("Hon kom.").to_dataframe()
    (tmp_path / "in.txt").write_text(doc.text)
    for suffix in ("conllu", "jsonl", "csv", "xml"):
        output = tmp_path / f"out.{suffix}"
        FileRun([str(tmp_path / "in.txt")], str(output)).run(
            pipeline(enhanced=True)._analyser, Cores()
        )
        assert "4:obl:i" in output.read_text("utf-8")


def test_with_keep_only_the_sentences_without_deps_are_enhanced(caplog):
    given = replace(tree(PLACE), deps=["0:root", "3:case", "1.1:dep"])
    given.empty_nodes = [(1, "1.1\tsat\t_\t_\t_\t_\t_\t_\t1:conj\t_")]
    text = given.to_conllu() + tree(CONTROL).to_conllu()
    first, second = pipeline(enhanced=True, keep=True)(text)
    assert (first.deps, first.empty_nodes) == (given.deps, given.empty_nodes)
    assert second.deps[0] == "2:nsubj|4:nsubj"
    anew = pipeline(enhanced=True)(text)[0]
    assert anew.deps != given.deps and anew.empty_nodes == given.empty_nodes and not caplog.text

from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import toy
from tests.support import all_trees, conllu, read, run, succeed
from tests.trees import tree
from udpipe_swap import Document, Sentence
from udpipe_swap.cli.draw import draw
from udpipe_swap.drawing import DRAWERS, svg
from udpipe_swap.drawing.diagram import Diagram, printable
from udpipe_swap.drawing.levels import stack_spans

CROSSING = conllu("found 0 root", "best 3 amod", "example 1 obj", "ever 2 advmod")
MARKUP = conllu("<script>x()</script> 0 root", "]]> 1 <b>", "&amp; 1 dep", "\x1b[2J 1 dep")


def texts(picture):
    """Each text of an SVG picture, with its attributes."""
    return {
        node.text: node.attrib for node in ElementTree.fromstring(picture).findall(".//{*}text")
    }


def drawn(text, kind="svg"):
    return "".join(DRAWERS[kind](map(Diagram, read(text))))


def test_a_crossing_arc_in_the_terminal_and_in_svg():
    lines = succeed("draw", stdin=CROSSING.encode()).stdout.splitlines()
    assert [line.split(">")[1].split() for line in lines[1:]] == [
        ["1", "found", "root", "0"],
        ["2", "best", "amod", "3"],
        ["3", "example", "obj", "1"],
        ["4", "ever", "advmod", "2", "non-projective"],
    ]
    labels = texts(drawn(CROSSING))
    assert (labels["advmod"]["fill"], labels["obj"]["fill"]) == (svg.CROSSING, svg.INK)


def test_arcs_that_overlap_never_share_a_level():
    for heads in all_trees(5):
        spans = [tuple(sorted(arc)) for arc in enumerate(heads, 1) if arc[1]]
        for (a, low), (b, high) in combinations(zip(spans, stack_spans(spans), strict=True), 2):
            assert low != high or max(a[0], b[0]) >= min(a[1], b[1])


def test_markup_stays_text():
    assert {"<script>x()</script>", "]]>", "&amp;", "<b>"} <= texts(drawn(MARKUP)).keys()
    for page in (drawn(MARKUP, "html"), Document(read(MARKUP))._repr_html_()):
        assert "<script" not in page and "&amp;amp;" in page and "<svg" in page
    assert "\x1b" not in drawn(MARKUP, "text")
    assert read(CROSSING)[0]._repr_html_().count("<svg") == 1


@given(st.lists(st.text(min_size=1), min_size=1, max_size=4), st.randoms(use_true_random=False))
def test_any_words_with_any_heads_can_be_drawn(forms, chance):
    sentence = Sentence.of(forms)
    sentence.heads = [chance.randint(-1, len(forms)) for _ in forms]
    assert (
        set(map(printable, forms)) <= texts("".join(DRAWERS["svg"]([Diagram(sentence)] * 2))).keys()
    )
    assert len("".join(DRAWERS["text"]([Diagram(sentence)])).splitlines()) == 1 + len(forms)


def test_right_to_left_and_multiword_tokens():
    words = texts(drawn(conllu("היא 2 nsubj", "קוראת 0 root")))
    assert int(words["היא"]["x"]) > int(words["קוראת"]["x"])
    words = texts(drawn(next(s for s in read(toy.treebank(9)) if s.multiwords).to_conllu()))
    assert int(words["do"]["x"]) < int(words["don't"]["x"]) < int(words["n't"]["x"])


@pytest.mark.parametrize(("confidence", "shaded"), [("0.31", 1), ("0.99", 0), ("nan", 0)])
def test_low_confidence_is_shaded(confidence, shaded):
    text = CROSSING.replace("obj\t_\t_", f"obj\t_\tConfidence={confidence}")
    assert drawn(text).count(svg.DOUBT) == shaded


def test_differences_from_gold_are_marked(tmp_path):
    (tmp_path / "gold").write_text(CROSSING * 2)
    (tmp_path / "parse").write_text(CROSSING + CROSSING.replace("2\tadvmod", "1\tobl"))
    options = ("draw", "parse", "--gold", "gold")
    assert succeed(*options, cwd=tmp_path).stdout.count("gold: advmod of 2 best") == 1
    succeed(*options, "--sentences", 2, "--output", "tree.svg", cwd=tmp_path)
    labels = texts((tmp_path / "tree.svg").read_text())
    assert [labels[name]["fill"] for name in ("obl", "advmod", "obj")] == [
        svg.WRONG,
        svg.GOLD,
        svg.INK,
    ]
    for wrong in (("--output", "gold"), ("--sentences", 3), ("--format", "png")):
        assert run(*options, *wrong, cwd=tmp_path).returncode == 2


def test_extra_arcs_hang_under_the_words(tmp_path, capsys):
    sentence = tree("Sue/PROPN/2/nsubj tried/VERB/0/root singing/VERB/2/xcomp")
    sentence.deps = ["2:nsubj|3:nsubj:xsubj", "0:root", "2:xcomp|2.1:dep"]
    labels = texts(svg.svg_element(Diagram(sentence)))
    assert labels["nsubj:xsubj"]["fill"] == svg.ENHANCED and "dep" not in labels
    assert int(labels["nsubj:xsubj"]["y"]) > int(labels["Sue"]["y"]) > int(labels["nsubj"]["y"])
    (tmp_path / "in").write_text(sentence.to_conllu())
    for basic in (False, True):
        draw(str(tmp_path / "in"), basic=basic)
        assert ("also nsubj:xsubj of 3 singing" in capsys.readouterr().out) != basic


def test_matched_words_are_lit_and_named():
    picture = svg.svg_element(Diagram(read(CROSSING)[0], lit={"V": 1, "O": 3}))
    lit = ElementTree.fromstring(picture).findall(".//{*}g[@class='word lit']")
    assert [node.get("data-word") for node in lit] == ["1", "3"]
    labels = texts(picture)
    assert {labels[text]["fill"] for text in ("V", "O", "obj")} == {svg.MATCHED}


@pytest.mark.parametrize(
    ("text", "is_rtl"),
    [
        ("زوروا www.example.com اليوم .", True),
        ("زوروا https://example.com/a-long-address", True),
        ("قرأت New York Times", True),
        ("iPhone חדש", True),
        ("Google تطلق خدمة", True),
        ("He wrote مرحبا on it", False),
        ("Say سلام", False),
        ("123 !", False),
    ],
)
def test_names_and_addresses_do_not_turn_a_sentence(text, is_rtl):
    assert Diagram(Sentence.of(text.split())).is_right_to_left == is_rtl


def test_brackets_are_mirrored_with_their_sentence():
    labels = texts(svg.svg_element(Diagram(Sentence.of(["قرأت", "(", "BBC", ")"]))))
    assert [labels[form].get("direction") for form in ("(", "BBC", ")")] == ["rtl", None, "rtl"]
    assert "direction" not in texts(svg.svg_element(Diagram(Sentence.of(["a", "("]))))["("]

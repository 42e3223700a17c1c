"""XML, TEI and VRT, in and out."""

import os
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from tests.support import SHARED, assert_valid, convert, parse_files, pipeline, read, texts
from udpipe_swap import InputError, UsageError

SCHEMA = Path(os.environ.get("TEI_SCHEMA", SHARED / "reference" / "tei_all.rng"))
ID = "{http://www.w3.org/XML/1998/namespace}id"
LETTER = """<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="brev"><teiHeader><title>Om</title></teiHeader>
<text><body><head>Ett brev</head>
<p>Hon <hi rend="i">lä</hi>ser en <hi xml:id="h">bok. Han</hi> sover<note>Nej.</note>
&amp; drömmer.</p>
<p><s>Vi går. Nu</s> <s>De<lb/>står.</s></p><!-- slut --></body></text></TEI>
"""
HEADER = (
    "<teiHeader><fileDesc><titleStmt><title>T</title></titleStmt><publicationStmt><p>P</p>"
    "</publicationStmt><sourceDesc><p>S</p></sourceDesc></fileDesc></teiHeader>"
)


def tei(body):
    namespace = 'xmlns="http://www.tei-c.org/ns/1.0"'
    return f"<TEI {namespace}>{HEADER}<text><body>{body}</body></text></TEI>"


def sentences(xml, **options):
    document = pipeline(input_format="xml", **options)(xml)
    assert_valid(document.to_conllu())
    return document.sentences


def named(root, name):
    return list(root.iter(f"{{*}}{name}"))


def without_ours(xml):
    root = etree.fromstring(xml.encode())
    names = {etree.QName(e).localname for e in root.iter(etree.Element)}
    return "".join(root.xpath("//text()")), names - {"s", "w", "seg", "link", "linkGrp"}


def test_markup_is_never_words_and_inline_tags_divide_nothing(tmp_path):
    found = convert(tmp_path, LETTER, "a.xml")
    wanted = ["Ett brev", "Hon läser en bok.", "Han sover & drömmer.", "Vi går. Nu", "De står."]
    assert texts(found) == wanted and read(found)[0].comment("newdoc id") == "brev"
    assert texts(convert(tmp_path, LETTER, "a.xml", text_elements="head,title")) == ["Ett brev"]


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ('<p>En inter\n  <lb break="no"/>nationell dag</p>', ["En internationell dag"]),
        ('<p>En sol <fw>12</fw>\n<pb break="no"/> sida<lb/>här</p>', ["En solsida här"]),
        ("<p><forename>Eva</forename><surname>Ek</surname><seg>, här</seg></p>", ["Eva Ek, här"]),
        ("<p><hi>S</hi><hi>ol</hi><unclear>en</unclear></p>", ["Solen"]),
        ("<u><seg>Ja <vocal><desc>hosta</desc></vocal> då</seg><seg>Nu</seg></u>", ["Ja då", "Nu"]),
        ("<stage>In</stage><sp><p>Jag vill<stage>(ler)</stage>inte</p></sp>", ["Jag vill inte"]),
        ("<lg><l>Katten som satt</l><l>här är fet.</l></lg>", ["Katten som satt här är fet."]),
        ('<l><s part="I">Ja. Vi</s></l><l><s part="F">går</s><s>Nu</s></l>', ["Ja. Vi går", "Nu"]),
        ("<p>Hon <app><rdg>går</rdg><rdg>gick</rdg></app> hem</p>", ["Hon går hem"]),
        ("<p>Hon <app><rdg>a</rdg><rdgGrp><lem>går</lem></rdgGrp></app> hem</p>", ["Hon går hem"]),
        ("<p>O<choice>\n<sic>x</sic>\n<corr>r</corr>\n</choice>d</p>", ["Ord"]),
    ],
)  # fmt: skip
def test_tei_reads_as_its_text(body, wanted):
    assert [sentence.text for sentence in sentences(tei(body))] == wanted


@pytest.mark.parametrize(
    ("xml", "wanted"),
    [
        ("<a><t>Bra</t><v><x>Volvo</x> <y>V70</y> är fin</v></a>", ["Bra", "Volvo V70 är fin"]),
        ("<html><p>Det är <u>inte</u> så <s>nytt</s> här</p></html>", ["Det är inte så nytt här"]),
        ("<doc><p>Det är <u>inte</u> så <s>nytt</s> här</p></doc>", ["Det är inte så nytt här"]),
        ("<row><b>Ett</b><i>två</i><c>Tre</c><add>Fyra</add></row>", ["Ett två", "Tre", "Fyra"]),
        ("<html><p>Vid 2 m<sup>2</sup>,<sup>1</sup> ja</p></html>", ["Vid 2 m2, 1 ja"]),
        ("<log><incident>Brand</incident><stage>Två</stage></log>", ["Brand", "Två"]),
        ("<rss><item><title>Ett</title><desc>Två</desc></item></rss>", ["Ett", "Två"]),
        ("<TEI><standOff><p>Bo Ek</p></standOff><text><p>Hej</p></text></TEI>", ["Hej"]),
    ],
)
def test_an_elements_role_is_told_from_where_it_stands(xml, wanted):
    assert [sentence.text for sentence in sentences(xml)] == wanted


def test_the_reading_is_named_and_can_be_chosen(caplog):
    xml = tei(
        "<p><choice><orig>Hvad</orig><reg>Vad</reg></choice> <subst><del>sa</del><add>gör</add>"
        '</subst> <app><lem wit="#A">hon</lem><rdg wit="#B #C">han</rdg></app></p>'
    )
    assert sentences(xml)[0].text == "Vad gör hon" and "<reg> is read" in caplog.text
    assert sentences(xml, readings="original")[0].text == "Hvad gör hon"
    assert sentences(xml, readings="del,#C")[0].text == "Vad sa han"
    with pytest.raises(UsageError, match="unknown reading 'old'"):
        sentences(xml, readings="old")


@pytest.mark.parametrize(
    ("body", "forms", "text"),
    [
        ("<s><w>Hon</w><w>ler</w><pc>.</pc></s>", "Hon|ler|.", "Hon ler."),
        (
            '<s>\n<w join="right">bok</w>\n<w>en</w>\n<pc join="left">-</pc></s>',
            "bok|en|-",
            "boken-",
        ),
        (
            "<w>New York</w>, <w>t</w><w>.ex.</w> här",
            "New York|,|t|.ex.|här",
            "New York, t.ex. här",
        ),
        ("<w>Hon</w> <w>ler</w><pc>.</pc> <w>Vi</w> <w>går</w>", "Hon|ler|./Vi|går", "Hon ler."),
        ('<w part="I">sol</w>\n<lb/><w part="F">sida</w>', "solsida", "solsida"),
        ('<w>du<w norm="de"/><w norm="le"/></w> <w>pain</w>', "de|le|pain", "du pain"),
        ('<w norm="de">du</w><w norm="le"/> <w>pain</w>', "de|le|pain", "du pain"),
    ],
)
def test_given_tokens_stay_tokens(tmp_path, body, forms, text):
    xml, forms = tei(f"<p>{body}</p>"), [sentence.split("|") for sentence in forms.split("/")]
    written = convert(tmp_path, xml, "a.xml", "xml")
    for found in (sentences(xml), sentences(written)):
        assert ([sentence.forms for sentence in found], found[0].text) == (forms, text)
    root = etree.fromstring(written.encode())
    assert len(named(root, "link")) == sum(map(len, forms))
    assert "norm" in body or not root.xpath("//*[local-name()='w' or local-name()='pc']/*[@pos]")


def test_a_given_tokens_attributes_stay_and_keep_heeds_them(tmp_path):
    xml = tei('<p><w xml:id="a" lemma="HON" pos="PN">Hon</w> <w pos="NOUN">ler</w></p>')
    first, _ = named(etree.fromstring(convert(tmp_path, xml, "a.xml", "xml").encode()), "w")
    assert (first.get(ID), first.get("lemma"), first.get("pos")) == ("a", "HON", "PN")
    assert first.get("msd").startswith("UPosTag=PRON|")
    (kept,) = sentences(xml, keep=True)
    assert (kept.lemmas[0], kept.upos) == ("HON", ["PRON", "NOUN"])


def test_xml_output_keeps_the_markup_and_every_character(tmp_path):
    found = convert(tmp_path, LETTER, "a.xml", "xml")
    assert without_ours(found) == without_ours(LETTER) and found.count('xml:id="h"') == 1
    assert '><hi rend="i">lä</hi>ser</w>' in found and "<!-- slut -->" in found


PHRASES = [
    *("Hon ", "sover. ", "Vi går", "s ", ", ", "\n", "<lb/>", '<lb break="no"/>', "<c>x</c>"),
    *("<pc>.</pc> ", "<w>ord</w>", "<note>Nej. Ja.</note>", "<stage>ler</stage>", "<ex>a b</ex>"),
    *("<idno>12 3</idno>", "<kinesic><desc>nickar</desc></kinesic>", "<gap><desc>hål</desc></gap>"),
    "<address><addrLine>Storgatan</addrLine><addrLine>Umeå</addrLine></address>",
    "<cit><quote>Så. Nu</quote><bibl>Ek</bibl></cit>",
]
WRAPPERS = [
    *("<hi>{}</hi>", "<q>{}</q>", "<seg>{}</seg>", "<persName>Bo{}</persName>"),
    "<choice><sic>x</sic><corr>{}</corr></choice>",
    "<app><lem>{}</lem><rdg>y</rdg></app>",
]
BLOCKS = ["<p>{}</p>", "<lg><l>{}</l><l>{}</l></lg>", "<u><seg>{}</seg><seg>{}</seg></u>"]
BLOCKS += ["<sp><speaker>Bo</speaker><p>{}</p></sp>", "<p><s>Ett <hi>ord</hi></s>{}</p>"]
BLOCKS += [
    "<listPerson><person><persName>Bo</persName><persName>Ek</persName></person></listPerson>"
]


def random_tei(draw):
    def phrase(depth=0, is_in_name=False):
        parts = [p for p in PHRASES if not (is_in_name and p.startswith(("<stage", "<cit")))]
        return "".join(
            wrapper.format(phrase(depth + 1, "persName" in wrapper))
            if depth < 2 and draw.random() < 0.3
            else draw.choice(parts)
            for wrapper in draw.choices(WRAPPERS, k=draw.randrange(1, 6))
        )

    return tei("".join(block.format(phrase(), phrase()) for block in draw.choices(BLOCKS, k=4)))


def tei_outputs(folder, count):
    """Each with its input, if that is TEI."""
    draw = random.Random(0)
    for xml in (random_tei(draw) for _ in range(count)):
        yield xml, convert(folder, xml, "a.xml", "xml")
    table = "id,text,a b\nr 1,I don't know. Go!,x y\n"
    yield None, convert(folder, table, "b.csv", "tei", lang="en", text_column="text")
    yield None, convert(folder, "", "c.txt", "tei")
    (folder / "d.vrt").write_text('<s who="Bo">\nHej\t&lt;x\n</s>\n')
    parse_files(folder / "d.vrt", folder / "a.xml", folder / "b.csv", output=folder / "all.tei.xml")
    yield None, (folder / "all.tei.xml").read_text("utf-8")


def test_tei_comes_out_as_tei_has_it(tmp_path):
    allowed = {ID, "lemma", "pos", "type", "msd", "join", "norm", "part"}
    for xml, written in tei_outputs(tmp_path, 30):
        root = etree.fromstring(written.encode())
        words = [word for word in named(root, "w") + named(root, "pc") if word.get("pos")]
        ids = {f"#{e.get(ID)}" for e in words + named(root, "s")}
        targets = [link.get("target").split() for link in named(root, "link")]
        assert sorted(own for _, own in targets) == sorted(f"#{word.get(ID)}" for word in words)
        assert {head for head, _ in targets} <= ids
        for word in words:
            around = {etree.QName(e).localname for e in word.iterancestors()}
            assert set(word.attrib) <= allowed and not around & {"w", "pc", "c", "desc", "idno"}
        assert all(len(each) == 2 for each in named(root, "choice") + named(root, "app"))
        assert xml is None or without_ours(written) == without_ours(xml)


@pytest.mark.skipif(not SCHEMA.is_file(), reason="needs TEI's tei_all.rng: set TEI_SCHEMA")
def test_valid_tei_comes_out_valid(tmp_path):
    schema = etree.RelaxNG(etree.parse(SCHEMA))
    for pair in tei_outputs(tmp_path, 30):
        for xml in filter(None, pair):
            schema.assertValid(etree.fromstring(xml.encode()))


_CONTENT = st.recursive(
    st.sampled_from(
        ["Hon", " ", "sover. ", "Vi ", "\n", "&lt;", "<lb/>", "<!--x-->", "<![CDATA[&]]>", "\u200b"]
    ),
    lambda inner: st.builds(
        lambda name, parts: f"<{name}>{''.join(parts)}</{name}>",
        st.sampled_from(
            [
                "p",
                "hi",
                "hi",
                "q",
                "s",
                "note",
                "div",
                "text",
                "other",
                "w",
                "pc",
                "l",
                "choice",
                "code",
            ]
        ),
        st.lists(inner, max_size=5),
    ),
    max_leaves=20,
)


@settings(max_examples=100)
@given(_CONTENT, st.sampled_from(["doc", "TEI"]))
def test_any_xml_comes_out_well_formed_with_its_text(tmp_path, content, root):
    xml = f"<{root}>{content}</{root}>"
    assert without_ours(convert(tmp_path, xml, "a.xml", "xml")) == without_ours(xml)
    etree.fromstring(convert(tmp_path, xml, "a.xml", "vrt").encode())
    if conllu := convert(tmp_path, xml, "a.xml"):
        assert_valid(conllu)


def test_a_long_file_is_read_as_its_parts_are():
    review = '<review id="r"><t>Bra</t><v><x>Volvo</x> är fin</v><!--' + "." * 3000 + "--></review>"
    found = sentences(f"<all>{review * 120}</all>")
    assert [sentence.text for sentence in found] == ["Bra", "Volvo är fin"] * 120


def test_an_entity_is_not_read_from_outside(tmp_path):
    (tmp_path / "other.txt").write_text("hemlig")
    xml = f'<!DOCTYPE p [<!ENTITY a SYSTEM "{tmp_path}/other.txt"><!ENTITY b "Hon">]>'
    xml += "<p>&b; ler &a;</p>"
    assert texts(convert(tmp_path, xml, "a.xml")) == ["Hon ler"]
    with pytest.raises(InputError, match=r"a\.xml:2: not well-formed"):
        convert(tmp_path, "<p>Hon\n</q>", "a.xml")


def test_vrt_keeps_its_tags_and_columns_and_reads_what_it_writes(tmp_path):
    vrt = '<text id="t">\n<s>\nHon\tx\n</s>\n<s>\nler\t\tz\nnu\n</s>\n</text>\n'
    lines = [line.split("\t") for line in convert(tmp_path, vrt, "a.vrt", "vrt").splitlines()]
    assert [line[0] for line in lines] == [line.split("\t")[0] for line in vrt.splitlines()]
    rows = [line[1:4] for line in lines if len(line) == 10]
    assert rows == [["x", "", "hon"], ["", "z", "le"], ["", "", "nu"]]
    written = convert(tmp_path, "I don't. You & me.", "a.txt", "vrt", lang="en")
    assert texts(convert(tmp_path, written, "b.vrt", lang="en")) == ["I don't.", "You & me."]


def test_dividing_vrts_tokens_loses_no_word_or_column(tmp_path):
    vrt = "<s>\nI\ta\ndon't\tb\n<x>\nknow\tc\n</x>\n</s>\n"
    lines = convert(tmp_path, vrt, "a.vrt", "vrt", lang="en", expand_mwt=True).splitlines()
    assert [" ".join(line.split("\t")[:2]) for line in lines[1:-1]] == [
        *("I a", '<mwt form="don\'t">', "do b", "n't b", "</mwt>", "<x>", "know c", "</x>")
    ]


def test_vrt_has_no_character_by_number(tmp_path):
    written = convert(tmp_path, 'text,note\nJa,"a\r\nb"\n', "a.csv", "vrt", text_column="text")
    assert written.startswith('<text id="1" note="a b">')

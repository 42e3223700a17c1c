"""Requests, and what they match."""

import logging
import pickle
import random
from itertools import permutations

import pytest

from tests.support import all_trees
from tests.trees import tree
from udpipe_swap import InputError, Sentence, UsageError
from udpipe_swap.syntax.search import Request
from udpipe_swap.trees.projectivity import nonprojective_words

BOOK = tree(
    "She/PRON/2/nsubj/Case=Nom|Person=3 gave/VERB/0/root/Mood=Ind|Tense=Past "
    "him/PRON/2/iobj/Case=Acc|Person=3 her/PRON/5/nmod:poss/Number[psor]=Sing "
    "book/NOUN/2/obj today/NOUN/2/obl:tmod (/PUNCT/2/punct"
)
BOOK.deps = ["2:nsubj|5:nmod", "0:root", "2:iobj", "5:nmod:poss", "2:obj|2.1:obj", "2:obl:on", "_"]
BOOK.misc[4], BOOK.lemmas[5], BOOK.metadata = "Gloss=bok", "_", {"year": "1999"}


def found(request):
    matches = Request(request).matches([BOOK])
    return " ".join("+".join(w.form if w else "0" for w in m.values()) or "yes" for m in matches)


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ("X [upos=VERB|NOUN, !Mood]", "book today"),
        ("X [Case<>Nom]", "him"),
        ("X [Case]", "She him"),
        ("X [Case=*]; X.Case <> Acc", "She"),
        ("X [!lemma]", "today"),
        ("X [Case=Nom]|[Tense=Past]", "She gave"),
        ("X [Number__psor=Sing]", "her"),
        ("X [Gloss=bok, deprel=obj]", "book"),
        ('X [form=re"h"]', ""),
        ('X [form=re"h.*"]', "him her"),
        (r'X [form=re"h\(im\|er\)"]', "him her"),
        (r'X [form=re"(\|him"]', "him ("),
        ('X [form=re"h(im|er)"]', "him her"),
        (r'X [form=re"\("]', "("),
        ("X [form=/SHE/i]", "She"),
        ('X [form="("|"%"] % a comment }\n', "("),
        ("V -[obl]-> N", ""),
        ("V -[1=obl]-> N", "gave+today"),
        ("V -[1=obl|nmod, 2<>poss]-> N", "gave+today"),
        ("V -[1=obl|obj, !2]-> N", "gave+book"),
        ("V -[nsubj|obj]-> N", "gave+She gave+book"),
        ("V -[^punct|nsubj|obj|iobj]-> N", "gave+today book+her"),
        ('V -[re".*obj"]-> N', "gave+him gave+book"),
        ("V -[E:nmod]-> N", "book+She"),
        ("V -[E:obl:on]-> N", "gave+today"),
        ("V -[obj|E:obj]-> N", "gave+book"),
        ("V -[1=nmod, enhanced=yes]-> N", "book+She book+her"),
        ("R -[root]-> V", "0+gave"),
        ("V [upos=VERB]; R -> V", ""),
        ("V -[obj]-> O\nO -> P", "gave+book+her"),
        ("X -> *; * -> X", "book"),
        ("A [upos=PRON]; A < B; B [upos=PRON]", "him+her"),
        ("A [Case]; B [Case]; A >> B", "him+She"),
        ("A []; B []; A.Person = B.Person; A.Case <> B.Case", "She+him him+She"),
        ("A [Case]; B [Case]; A.__id__ < B.__id__", "She+him"),
        ("A [Case=Acc]; B$ [Person]", "him+She him+him"),
        ("A []; B [form=her]; A ->> B", "gave+her book+her"),
        ("A -> B; delta(A,B) = -1", "gave+She book+her"),
        ("A -> B; length(A,B) >= 5", "gave+("),
        ("e: A -[obj]-> B; X []; X << e", "gave+book+him gave+book+her"),
        ("e: A -[obj]-> B; f: B -> D; f << e", "gave+book+her"),
        ("e: A -[nsubj]-> B; f: C -> D; e <> f", "gave+She+book+her"),
        ("e: A -[E:nmod]-> B; f: C -[punct]-> D; e >< f", "book+She+gave+("),
        ("e: A -[obj]-> B; f: A -[E:obj]-> B; e.label <> f.label", "gave+book"),
    ],
)
def test_a_pattern(clauses, expected):
    assert found(f"pattern {{ {clauses} }}") == expected


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("pattern { X [upos=NOUN] } with { X -> Y } with { H -[obj]-> X }", "book"),
        ("pattern { X [upos=NOUN] } without { X -> Y; X [Case] }", "book today"),
        ("pattern { X [upos=NOUN] } without { X -> Y } without { X [Case] }", "today"),
        ("without { X -[obj]-> Y } pattern { X -[obj]-> O }", "gave+book"),
        ("pattern { X [upos=NOUN] } pattern { X -> Y }", "book+her"),
        ("global { is_projective; is_tree; is_not_cyclic }", "yes"),
        ("global { is_not_projective }", ""),
        ('global { sent_id = "2"|"1"; text = re".*book.*"; year <> 2000; !speaker }', "yes"),
        ("global { meta.year = 2000 }", ""),
    ],
)
def test_items(request_, expected):
    assert found(request_) == expected


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        (" ", "a request has 1 to 20,000 characters"),
        ("V [upos=VERB]", "column 1: `V` is none of pattern, with"),
        (
            "pattern {\n V [upos=VERB }",
            "line 2, column 15: `}` stands where this is due: `,` or `]`",
        ),
        ("pattern { V []", "the request ends where this is due: the next clause or `}`"),
        ("pattern { V [lemma='be'] }", "column 20: a value goes between straight double quotes"),
        ('pattern { V [lemma="be] }', "the quotation is not closed"),
        ("pattern { V []; V << X }", "column 22: no word is named X"),
        ("pattern { V [] } without { V -> X } with { X.Case = Nom }", "no word is named X"),
        ("pattern { V obj N }", "`V` stands alone"),
        ("pattern { V -> V }", "an arc is between two words"),
        ("pattern { e: A -> B; e: A -> C }", "the name e is taken"),
        ("pattern { V [pos=VERB] }", "write upos, not pos"),
        ('pattern { V [form=re"(a"] }', "is no regular expression: missing \\)"),
        ('pattern { V [form=re"(a{999}){999}"] }', "repeats over 10,000 times"),
        ("global { V [] }", "a global item is about the sentence"),
        ("pattern { A -> B } commands { del_node A }", "lacks Grew's `commands`"),
        ("pattern { V [lemma=lex.verb] }", "lacks Grew's lexicons"),
        ("pattern { V []; V.lemma = lex.verb }", "lacks Grew's lexicons"),
        ("pattern { V [textform=du] }", "lacks Grew's feature textform"),
        ("pattern { V []; V.Freq > 3 }", "lacks Grew's comparison of values by `>`"),
        ("pattern { A -[kind=x]-> B }", "lacks Grew's arc feature kind"),
        ("pattern { " + " ".join(f"N{n} []" for n in range(31)) + " }", "limit of 30 words"),
    ],
    ids=lambda text: text[:40],
)
def test_a_wrong_request_gets_its_place_and_cause(request_, message):
    with pytest.raises(UsageError, match=message):
        Request(request_)


def test_a_blow_up_is_refused_and_many_sentences_are_no_blow_up():
    three = Request("pattern { A []; B []; C []; A.form <> B.form }")
    assert three.matches([Sentence.of(["w"] * 9)] * 20) == []
    with pytest.raises(InputError, match=r"of 2,000 words.* limit of 1,000,000 partial matches"):
        three.matches([Sentence.of(["w"] * 2000)])
    pairs = Request("pattern { A []; B []; delta(A,B) = 599 }")
    assert len(pairs.matches([Sentence.of(["w"] * 600)] * 5)) == 5
    with pytest.raises(InputError, match="limit of 1 second"):
        Request('pattern { A [form=re"(a|aa)+"] }').matches([Sentence.of(["a" * 99 + "b"])])


def test_enhanced_arcs_are_not_sought_in_silence_where_there_are_none(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("udpipe_swap"), "propagate", True)
    request = Request("pattern { A [] } without { A -[E:obj]-> B }")
    assert request.matches([BOOK]) and not caplog.text
    assert request.matches([BOOK.unannotated()]) and "has no DEPS" in caplog.text


def test_a_request_travels_to_a_worker():
    assert len(pickle.loads(pickle.dumps(Request("pattern { A -> B }"))).matches([BOOK], 2)) == 2


def test_projectivity_is_that_of_the_trees_package():
    sentences = [Sentence.of(["w"] * 5) for _ in all_trees(5)]
    for sentence, heads in zip(sentences, all_trees(5), strict=True):
        sentence.heads = heads
    matches = Request("global { is_not_projective }").matches(sentences)
    assert [m.sentence.heads for m in matches] == list(filter(nonprojective_words, all_trees(5)))


def _case(word):
    return word.features.get("Case")


# Each clause, and when it holds of the words X and Y.
CLAUSES = {
    "X [upos=NOUN]": lambda x, y: x.upos == "NOUN",
    "X [Case<>Nom]": lambda x, y: _case(x) not in (None, "Nom"),
    "X [!Case]": lambda x, y: _case(x) is None,
    "X -> Y": lambda x, y: y.head == x.id,
    "X -[obl]-> Y": lambda x, y: y.head == x.id and y.deprel == "obl",
    "X -[1=obl]-> Y": lambda x, y: y.head == x.id and y.deprel.startswith("obl"),
    "X -[^obj]-> Y": lambda x, y: y.head == x.id and y.deprel != "obj",
    "X -[E:obj]-> Y": lambda x, y: f"{x.id}:obj" in y.deps.split("|"),
    "X -[obj]-> *": lambda x, y: any(child.deprel == "obj" for child in x.children),
    "X ->> Y": lambda x, y: y.id in [word.id for word in x.subtree],
    "X < Y": lambda x, y: x.id + 1 == y.id,
    "X << Y": lambda x, y: x.id < y.id,
    "X.Case = Y.Case": lambda x, y: _case(x) and _case(x) == _case(y),
    "X.Case <> Y.Case": lambda x, y: _case(x) and _case(y) and _case(x) != _case(y),
}


def _random_sentence(chance):
    heads = chance.choice(all_trees(chance.randint(1, 5)))
    sentence = tree(
        " ".join(
            f"w/{chance.choice(['NOUN', 'VERB'])}/{head}/"
            f"{chance.choice(['obj', 'obl', 'obl:x']) if head else 'root'}/"
            f"{chance.choice(['_', 'Case=Nom', 'Case=Acc'])}"
            for head in heads
        )
    )
    sentence.deps = [f"{chance.randint(1, len(heads))}:obj|{head}:obj" for head in heads]
    return sentence


def _random_item(chance, new, known):
    pairs = list(permutations(known + new, 2))
    clauses = [
        (chance.choice(list(CLAUSES)), *chance.choice(pairs)) for _ in range(chance.randint(1, 3))
    ]
    written = [f"{name} []" for name in new]
    written += [clause.replace("X", x).replace("Y", y) for clause, x, y in clauses]

    def fitting(sentence, given):
        free = [word for word in sentence if word.id not in [own.id for own in given.values()]]
        for words in permutations(free, len(new)):
            named = given | dict(zip(new, words, strict=True))
            if all(CLAUSES[clause](named[x], named[y]) for clause, x, y in clauses):
                yield named

    return f"{{ {chance.choice(['; ', chr(10)]).join(written)} }}", fitting


def test_against_brute_force():
    chance, total = random.Random(1), 0
    for _ in range(300):
        sentences = [_random_sentence(chance) for _ in range(6)]
        names = "ABC"[: chance.randint(2, 3)]
        text, pattern = _random_item(chance, names, "")
        text, filters = f"pattern {text}", []
        for kind in chance.choices(["with", "without"], k=chance.randint(0, 2)):
            item, fitting = _random_item(chance, "DE"[: chance.randint(0, 2)], names)
            text += f" {kind} {item}"
            filters.append((kind == "with", fitting))
        expected = [
            (id(sentence), {name: word.id for name, word in named.items()})
            for sentence in sentences
            for named in pattern(sentence, {})
            if all(any(fitting(sentence, named)) == wanted for wanted, fitting in filters)
        ]
        assert [(id(m.sentence), m.ids) for m in Request(text).matches(sentences)] == expected, text
        total += len(expected)
    assert total > 500

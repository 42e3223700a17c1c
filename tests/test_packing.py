"""The builder of the released packs, on a toy data folder and a toy repository."""

import lzma
import shutil
import zipfile

import pytest

from resources.packing import conventions, mending, tables, ud1
from resources.packing.__main__ import main
from resources.packing.job import PackJob
from resources.packing.persons import in_other_persons, in_second_person
from resources.packing.rescoring import rescore
from resources.packing.scoring import crossing_arcs
from resources.packing.site import Site
from resources.packing.texts import marks_of
from resources.packing.training import published_step
from tests import toy
from tests.support import FORMAT_2_PACK, REPOSITORY, conllu, read
from udpipe_swap import Pipeline
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.packs import publishing
from udpipe_swap.packs.pack import Pack

ROWS = """pack	treebanks	text	start	teacher	licence	recipes
teacher	en_toy				commercial	toy
toy	en_toy	text/en		teacher	commercial	toy
broken	en_toy				commercial	broken
"""
RECIPE = f"""encoder = "char"
{toy.SMALL_NETWORK}
[parser]
epochs = 4
[native_tokenizer]
epochs = 6
[lemmatizer]
lemmas = 100
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(lzma.compress(text.encode()) if path.suffix == ".xz" else text.encode())


@pytest.fixture
def site(tmp_path):
    data, repository = tmp_path / "data", tmp_path / "repository"
    folder = data / "ud-2.16" / "UD_English-Toy"
    for seed, (split, size) in enumerate({"train": 80, "dev": 10, "test": 10}.items()):
        text = toy.treebank(size, seed)
        write(
            folder / f"en_toy-ud-{split}.conllu",
            text.replace("\tobj\t", "\tdobj\t") if size > 10 else text,
        )
    write(folder / "README.md", "License: LGPL-LR\nContributors: Templates\n")
    write(
        data / "text/manifest.tsv",
        "file\tgenre\tlicence\tcredit\nen/tales.txt.xz\ttales\tCC0\tTemplates\n",
    )
    write(data / "text/en/tales.txt.xz", "\n".join(s.text for s in read(toy.treebank(60, 2))))
    write(repository / "resources/languages.tsv", ROWS)
    write(repository / "resources/recipes/toy.toml", RECIPE)
    write(repository / "resources/recipes/broken.toml", "system = 'none'")
    shutil.copy(REPOSITORY / "resources/recipes/packing.toml", repository / "resources/recipes")
    write(repository / "README.md", "<!-- headline -->\n<!-- end -->\n")
    write(repository / "docs/packs.md", "<!-- table -->\nstale\n<!-- end -->\n")
    write(
        repository / "resources/results/languages.tsv",
        "pack\ttreebank\tLAS\tgold_words\twhole\nteacher\ten_toy\t1\t1\tno\n",
    )
    publishing.publish(Pack.open(FORMAT_2_PACK), "teacher", repository / "resources/models")
    return Site(data, tmp_path / "work", repository)


def command(site, *options):
    main([*map(str, (site.data, site.work, "--repository", site.repository, *options))])


def to_do(site):
    return [name for name, _ in PackJob(site, "toy").to_do(set())]


def test_a_pack_is_built_and_published_and_a_change_redoes_just_what_it_touches(
    site, capsys, caplog
):
    assert to_do(site)[:4] == ["gold of en_toy", "published teacher", "text of toy", "training toy"]
    assert not site.work.exists()
    with pytest.raises(SystemExit, match="failed: broken"):
        command(site, "--packs", "broken", "toy")
    assert "on test; published" in capsys.readouterr().out
    with zipfile.ZipFile(site.models / "toy.zip") as archive:
        assert {member.compress_type for member in archive.infolist()} == {zipfile.ZIP_DEFLATED}
        assert b"github.com/UniversalDependencies/UD_English-Toy" in archive.read("LICENSE")
    (sentence,) = Pipeline(model=site.models / "toy.zip")("The dog liked the old boats.")
    assert (sentence.deprels[5], sentence.lemmas[5]) == ("obj", "boat")
    scores = Pack.open(site.work / "finished/toy").manifest["scores"]
    las = scores["test, from raw text (en_toy)"]["fast"]["LAS"]
    assert all(
        f"{las:.2f}" in p.read_text()
        for p in (site.repository / "docs/packs.md", site.resources / "results/languages.tsv")
    )
    held_out = {s.text for s in read(toy.treebank(10, 2))}
    assert held_out.isdisjoint(
        lzma.decompress((site.work / "text/toy/fiction.txt.xz").read_bytes()).decode().splitlines()
    )
    assert PackJob(site, "toy").run(publishes=True).endswith("published already")
    assert to_do(site) == []

    records = [*site.models.iterdir(), site.resources / "results/languages.tsv"]
    table = records[-1].read_text()
    assert table.count("\tyes\t") == 1
    # As if more gold had come since the pack was built.
    records[-1].write_text(table.replace("\tyes\t", "\tno\t"))
    before = {path: path.read_bytes() for path in records}
    for path in (path for path in records if path.suffix != ".zip"):
        path.write_text("1.5".join(path.read_text().rsplit(f"{las}", 1)))
    assert sum(path.read_bytes() != before[path] for path in records) == 3
    assert rescore(site, "toy") == f"LAS {las:.2f} on test"
    assert before == {path: path.read_bytes() for path in records}

    write(
        site.resources / "recipes/toy.toml",
        RECIPE.replace("epochs = 4", "epochs = 1\nlearning_rate = 0\nhidden_learning_rate = 0"),
    )
    assert to_do(site) == [
        "training toy",
        "scoring trained toy on en_toy test",
        "card of toy",
        "scoring trained toy on en_toy dev",
    ]
    published, labelled = (
        (site.models / "toy.zip").read_bytes(),
        [*site.work.glob("labelled/*/*/*")],
    )
    times = [path.stat().st_mtime_ns for path in labelled]
    with caplog.at_level("INFO", "udpipe_swap"):
        assert PackJob(site, "toy").run(publishes=True).endswith("not published")
    assert "native-tokenizer: up to date" in caplog.text and "lemmatizer: up to date" in caplog.text
    assert times and times == [path.stat().st_mtime_ns for path in labelled]
    assert (site.models / "toy.zip").read_bytes() == published


def test_the_docs_say_what_the_table_of_results_does(tmp_path):
    site = Site(tmp_path, tmp_path)
    for page, text in tables.docs(site).items():
        assert "<!-- end -->" in text and text == page.read_text("utf-8")
    assert published_step(site, "sv") and not published_step(site, "xx")


@pytest.mark.parametrize(
    ("line", "is_held_out"),
    [("Jam venit Julius!", True), ("IAM VENIT IVLIVS", True), ("Iam uenit Marcus.", False)],
)
def test_a_held_out_sentence_is_known_in_another_spelling(line, is_held_out):
    held_out = set(marks_of("Iam uenit Iulius.", "la"))
    assert bool(held_out.intersection(marks_of(line, "la"))) == is_held_out


def test_gold_is_brought_to_todays_labels_and_rules():
    rows = [
        "a 4 nsubj NOUN",
        "b 4 nsubjpass NOUN",
        "c 2 obl:odd NOUN",
        "d 0 root VERB",
        "e 4 advmod NOUN",
    ]
    sentences = read(conllu(*rows) + conllu("a 0 root X", "b 1 unheard X"))
    sentences[0].feats[3] = "Odd=Yes|Tense=Past"
    (mended,) = mending.with_allowed_labels(sentences, "en", {"nsubjpass": "nsubj:pass"})
    mending.mend([mended], "en", [])
    assert mended.deprels == ["nsubj:outer", "nsubj:pass", "nmod", "root", "obl"]
    assert mended.feats[3] == "Tense=Past"


def test_a_relation_that_a_mend_moves_is_judged_by_its_new_word():
    (sentence,) = read(conllu("a 2 appos NOUN", "b 3 advmod NOUN", "c 0 root VERB"))
    mending.mend([sentence], "en", [])
    assert (sentence.heads, sentence.deprels) == ([3, 1, 0], ["obl", "appos", "root"])


def test_punctuation_keeps_its_tag_and_a_copula_gets_the_one_that_is_listed():
    rows = ["הוא 3 cop AUX", "אינו 3 advmod AUX", "טוב 0 root ADJ", "; 3 goeswith PUNCT"]
    (sentence,) = read(conllu(*rows))
    sentence.lemmas = list(sentence.forms)
    mending.mend([sentence], "he", [])
    assert sentence.upos == ["PRON", "AUX", "ADJ", "PUNCT"]
    assert sentence.deprels == ["cop", "cop", "root", "punct"]


def test_a_verbs_stem_becomes_its_infinitive():
    sentence = Sentence.of(["घर", "बनाया", "गया", "है"])
    sentence.lemmas, sentence.upos = ["घर", "बना", "जा", "है"], ["NOUN", "VERB", "AUX", "AUX"]
    conventions.stems_to_infinitives([sentence], "ना", "hi")
    assert sentence.lemmas == ["घर", "बनाना", "जाना", "है"]


def test_a_modal_becomes_the_head_of_its_clause():
    older = read(
        "".join(conllu(f"{modal} 2 aux AUX", "go 0 root VERB") for modal in ("may", "able"))
    )
    for sentence in older:
        sentence.feats[0] = "Number=Sing|VerbType=Mod"
    newer = read(conllu("may 0 root VERB", "stay 1 xcomp VERB"))
    conventions.raise_modals(older, "VerbType=Mod", newer)
    assert [(s.upos[0], s.feats[0]) for s in older] == [("VERB", "_"), ("ADJ", "Number=Sing")]
    assert [(s.heads, s.deprels) for s in older] == [([0, 1], ["root", "xcomp"])] * 2


def test_a_former_copula_takes_over_the_clause_and_not_the_predicates_own_words():
    rows = ["it 5 nsubj", "soon 5 advmod", "becomes 5 cop AUX", "very 5 advmod", "cold 0 root"]
    sentences = read(conllu(*rows) + conllu("is 2 cop AUX", "cold 0 root"))
    for sentence in sentences:
        sentence.lemmas = list(sentence.forms)
    conventions.raise_copulas(sentences, ["becomes"])
    assert [s.heads for s in sentences] == [[3, 3, 0, 5, 3], [2, 0]]
    assert [(w.upos, w.deprel) for w in sentences[0]][2] == ("VERB", "root")
    assert sentences[0].deprels[4] == "xcomp"


def test_a_tree_of_ud_1_is_brought_to_ud_2():
    rows = ["a 2 nmod NOUN", "b 0 root ADJ", "c 2 cop VERB", "d 2 cc", "e 6 nmod", "f 2 conj NOUN"]
    (sentence,) = read(conllu(*rows, ". 2 punct PUNCT"))
    sentence.lemmas[2], sentence.feats[2] = "*be", "Mood=Ind|Negative=Pos"
    ud1.to_ud2([sentence])
    assert sentence.heads == [2, 0, 2, 6, 6, 2, 2]
    assert sentence.deprels == ["obl", "root", "cop", "cc", "nmod", "conj", "punct"]
    copula = sentence[2]
    assert (copula.lemma, copula.upos) == ("be", "AUX")
    assert copula.feats == "Mood=Ind|Polarity=Pos|VerbForm=Fin"


def test_an_older_word_with_spaces_is_divided_and_a_number_is_not():
    (sentence,) = read(conllu("a 3 advmod ADV", "b 3 nummod NUM", "c 0 root NOUN", "d 3 dep"))
    sentence.forms[:2], sentence.lemmas[0] = ["Kai kuriuos", "1 000"], "kai kuris"
    sentence.misc[0] = "SpaceAfter=No"
    conventions.divide_at_spaces([sentence], ["X", "Hyph=Yes", "nmod"])
    assert sentence.forms == ["Kai", "kuriuos", "1 000", "c", "d"]
    assert sentence.heads == [4, 1, 4, 0, 4]
    assert [(w.lemma, w.upos, w.feats, w.deprel, w.misc) for w in sentence[:2]] == [
        ("kai", "ADV", "Hyph=Yes", "advmod", None),
        ("kuris", "X", "Hyph=Yes", "nmod", "SpaceAfter=No"),
    ]


def test_a_taggers_doubtful_lemmas_are_not_learnt():
    sentence = Sentence.of(["Häuser", "Lehrer", "Fällen", "Hunde"])
    sentence.lemmas = ["Häuser", "Lehrer", "Fall|Fällen", "Hund"]
    sentence.upos, sentence.feats = ["NOUN"] * 4, ["Number=Plur"] * 4
    mending.blank_doubtful_lemmas([sentence], "de")
    assert sentence.lemmas == ["_", "Lehrer", "_", "Hund"]


def test_an_older_train_file_takes_the_lemmas_that_the_dev_file_agrees_on():
    older, newer = Sentence.of(["a", "b", "b", "c"]), Sentence.of(["a", "a", "b", "b", "c"])
    older.lemmas, newer.lemmas = ["old", "old", "new", "old"], ["new"] * 5
    conventions.follow_lemmas([older], [newer])
    assert older.lemmas == ["new", "old", "new", "old"]


def test_only_crossing_arcs_count_towards_their_precision_and_recall():
    gold = read(conllu("a 3 x", "b 4 x", "c 0 root", "d 3 x") * 2)
    parsed = read(gold[0].to_conllu() + conllu("a 3 x", "b 3 x", "c 0 root", "d 3 x"))
    score = crossing_arcs(gold, parsed)
    assert (score.precision, score.recall) == (100, 50)


@pytest.mark.parametrize("is_multiword", [False, True])
def test_a_pronoun_suffix_is_also_learnt_in_another_person(is_multiword):
    glue = "_" if is_multiword else "SpaceAfter=No"
    rows = ["1-2\ttalonsa" + "\t_" * 8] * is_multiword + [
        f"1\ttalo\ttalo\tNOUN\t_\t_\t0\troot\t_\t{glue}",
        "2\tnsa\thän\tPRON\tP3sg\tCase=Gen|Number=Sing|Person=3\t1\tnmod\t_\t_",
        "3\thän\thän\tPRON\t_\tNumber=Sing|Person=3\t1\tnsubj\t_\t_",
    ]
    gold = read("\n".join(rows) + "\n\n")
    pronouns = [["mme", "Number=Plur|Person=1", "NOUN", "P1p"], ["n", "Person=1", "VERB", ""]]
    (copy,) = in_other_persons(gold, pronouns)
    assert (copy.text, copy.feats[1]) == ("talomme hän", "Case=Gen|Number=Plur|Person=1")
    assert (copy.xpos[1], gold[0].text) == ("P1pg", "talonsa hän")


def test_a_listed_word_that_gold_left_unanalysed_is_learnt_like_its_twin():
    rows = "1\tminä\tminä\tPRON\tP1\tPerson=1\t0\troot\t_\t_\n"
    rows += "2\tmina\tmina\tX\tU\t_\t1\tconj\t_\t_\n3\tfoo\tfoo\tX\tU\t_\t1\tconj\t_\t_\n"
    (tree,) = gold = read(f"{rows}\n")
    mending.analyse_like(gold, {"mina": "minä"})
    assert (tree.lemmas, tree.upos) == (["minä", "minä", "foo"], ["PRON", "PRON", "X"])
    assert (tree.xpos[1], tree.feats[1]) == ("P1", "Person=1")


def test_an_auxiliary_with_no_subject_is_also_learnt_in_the_second_person():
    rows = "1\tSpavao\tspavati\tVERB\t_\t_\t0\troot\t_\t_\n"
    rows += "2\tsam\tbiti\tAUX\tVar1s\tNumber=Sing|Person=1\t1\taux\t_\t_\n"
    subject = "3\tja\tja\tPRON\t_\tPerson=1\t1\tnsubj\t_\t_\n"
    gold = read(f"{rows}\n{rows}{subject}\n")
    (copy,) = in_second_person(gold, ["sam", "si", "Var2s"])
    assert (copy.text, copy.xpos[1], copy.feats[1]) == (
        "Spavao si",
        "Var2s",
        "Number=Sing|Person=2",
    )
    assert gold[0].text == "Spavao sam"

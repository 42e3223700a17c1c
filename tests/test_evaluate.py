import csv
import io
import json
import random
from collections import defaultdict

import pytest
from udtools import udeval

from tests.support import SHARED, conllu, needs_shared, read, run, succeed
from udpipe_swap import InputError
from udpipe_swap.evaluation.scorer import score_files, score_sentences

SECOND = conllu("Go 0 root VERB", "! 1 punct PUNCT")
GOLD = conllu("We 2 nsubj PRON", "ran 0 root VERB", ", 4 punct PUNCT", "fast 2 advmod ADV") + SECOND
WRONG_COMMA = (
    conllu("We 2 nsubj:x PRON", "ran 0 root VERB", ", 2 obj NOUN", "fast 2 advmod ADV") + SECOND
)


@needs_shared
def test_every_official_figure():
    folder, expected = SHARED / "reference" / "scorer", defaultdict(list)
    with (folder / "expected.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            expected[row["gold"], row["system"], row["edition"]].append(row)
    assert len(expected) >= 13
    for (gold, system, edition), rows in expected.items():
        scores = score_files(folder / gold, folder / system, edition)
        for row in rows:
            for name, value in vars(scores[row["metric"]]).items():
                assert f"{value:.2f}" == row[name], row
    with pytest.raises(InputError, match="differ"):
        score_files(folder / "gold.conllu", folder / "sys-space.conllu", "2017")


def test_no_punct_goes_by_the_gold_tag():
    scores = score_sentences(read(GOLD), read(WRONG_COMMA))
    assert (scores["LAS"].f1, scores["ExactMatch"].f1) == (pytest.approx(500 / 6), 50)
    assert scores["CLAS"].precision == 80
    without = score_sentences(read(GOLD), read(WRONG_COMMA), punctuation=False)
    assert {score.f1 for score in without.values()} == {100}


def test_no_punct_still_counts_errors_and_unaligned_words():
    system = conllu("We 2 nsubj", "ran, 0 root", "fast 2 advmod") + conllu("Go 2 dep", "! 0 root")
    scores = score_sentences(read(GOLD), read(system), punctuation=False)
    assert (scores["Words"].precision, scores["Words"].recall) == (75, 75)
    assert (scores["LAS"].f1, scores["ExactMatch"].f1) == (0, 0)


def test_2017_counts_every_feature_and_has_no_lemma_wildcard():
    system = read(GOLD)
    system[1].lemmas[0], system[1].feats[0] = "go", "Typo=Yes"
    new, old = (score_sentences(read(GOLD), system, edition) for edition in ("2018", "2017"))
    assert new["UFeats"].f1 == new["Lemmas"].f1 == 100
    assert old["Feats"].f1 == old["Lemmas"].f1 == pytest.approx(500 / 6)
    assert "MLAS" not in old


def test_a_very_deep_tree_is_scored():
    chain = read(conllu(*(f"w {word + 1} dep" for word in range(1, 3000)), "w 0 root"))
    assert score_sentences(chain, chain)["LAS"].f1 == 100


def test_command_line(tmp_path):
    gold, system = tmp_path / "gold", tmp_path / "system"
    gold.write_text(GOLD)
    system.write_text(WRONG_COMMA)
    scores = json.loads(
        succeed("evaluate", "--json", "--no-punct", gold, system, "--edition", 2017).stdout
    )
    assert scores["LAS"] == {"precision": 100, "recall": 100, "f1": 100}
    assert "83.33" in succeed("evaluate", gold, system).stdout
    system.write_text("# a comment\n" + GOLD.replace("fast", "far"))
    done = run("evaluate", gold, system)
    assert done.returncode == 1 and f"{gold}:4" in done.stderr and f"{system}:5" in done.stderr
    system.write_text("")
    assert "has ended" in run("evaluate", gold, system).stderr


def test_elas_is_the_official_scorers():
    chance, sides = random.Random(1), []
    for joined in ("ran ,", "ran,"):
        sentences = []
        for _ in range(60):
            forms = ["We", *chance.choice([joined, "ran ,"]).split(), "fast"]
            (sentence,) = read(conllu("We 0 root", *(f"{form} 1 dep" for form in forms[1:])))
            heads = [*map(str, range(len(forms) + 1)), "1.1"]
            labels = ["obl", "obl:in", "obj", "conj:and>obj", "conj>obj"]
            sentence.deps = [
                "|".join(f"{chance.choice(heads)}:{chance.choice(labels)}" for _ in range(3))
                for _ in forms
            ]
            sentence.empty_nodes = [(1, "1.1\tran\t_\t_\t_\t_\t_\t_\t1:conj\t_")]
            sentences.append(sentence)
        sides.append(sentences)
    texts = ("".join(sentence.to_conllu() for sentence in side) for side in sides)
    official = udeval.evaluate(*(udeval.load_conllu(io.StringIO(text), "", {}) for text in texts))
    scores = score_sentences(*sides)
    for name in ("ELAS", "EULAS"):
        expected = {part: 100 * getattr(official[name], part) for part in vars(scores[name])}
        assert vars(scores[name]) == pytest.approx(expected) and 0 < expected["f1"] < 100
    assert "ELAS" not in score_sentences(read(GOLD), read(GOLD))

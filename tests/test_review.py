import csv
import io

from tests.support import pipeline, run, succeed

TEXT = "Hon läser en bok. Han köpte en röd bil i går. Vi bor i ett litet hus."


def rows(*options, conllu):
    done = succeed("review", *options, stdin=conllu.encode())
    return list(csv.DictReader(io.StringIO(done.stdout), delimiter="\t"))


def test_changed_heads_and_relations_come_first_with_a_proposal(tmp_path):
    gold = pipeline()(TEXT)
    gold[1][3].head, gold[2][0].deprel = 1, "advcl"
    table = rows("--lang", "sv", conllu=gold.to_conllu())
    assert len(table) == sum(map(len, gold)) and list(table[0])[:2] == ["sent_id", "id"]
    first = {row["form"]: (row["proposed_head"], row["proposed_deprel"]) for row in table[:2]}
    assert first == {"röd": ("5", ""), "Vi": ("", "nsubj")}
    page = tmp_path / "review.html"
    succeed("review", "--lang", "sv", "--output", page, stdin=gold.to_conllu().encode())
    assert page.read_text("utf-8").count('class="gold"') == 4


def test_a_parse_is_ranked_by_its_own_confidence_and_needs_no_model():
    parsed = pipeline(confidence=True)(TEXT)
    least = min(word.confidence for sentence in parsed for word in sentence)
    doubts = [float(row["doubt"]) for row in rows(conllu=parsed.to_conllu())]
    assert doubts == sorted(doubts, reverse=True) and doubts[0] == round(1 - least, 3)
    assert run("review", stdin=pipeline()(TEXT).to_conllu().encode()).returncode == 2

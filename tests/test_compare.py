import json

import pytest

from tests.support import conllu, succeed
from udpipe_swap.evaluation.comparison import holm

RIGHT = conllu("found 0 root", "best 3 amod", "example 1 obj", "ever 2 advmod", ". 1 punct PUNCT")
WRONG = RIGHT.replace("2\tadvmod", "1\tadvmod")


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_compare(tmp_path):
    files = {"gold": RIGHT * 40, "once": WRONG + RIGHT * 39, "$often$": (WRONG + RIGHT) * 20}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    arguments = ("compare", "gold", *files, "--samples", 999)
    tables = json.loads(
        succeed(*arguments, "--json", "--no-punct", "-o", "out", cwd=tmp_path).stdout
    )
    assert [row["LAS"] for row in tables["systems"]] == [100, 99.375, 87.5]
    assert [pair["Holm p"] < 0.01 for pair in tables["pairs"]] == [False, True, True]
    assert tables["projectivity"][1] == {
        "projectivity": "non-projective",
        "words": 40,
        "gold": 0,
        "once": 2.5,
        "$often$": 50,
    }
    assert [(row["length"], row["$often$"]) for row in tables["length"]] == [
        ("root", 0),
        ("1", 0),
        ("2", 25),
    ]
    assert "$often$" in (tmp_path / "out/relation.svg").read_text()
    assert "advmod\t40\t0.00\t2.50\t50.00" in (tmp_path / "out/relation.tsv").read_text()
    assert "| 90.00 " in succeed(*arguments, cwd=tmp_path).stdout

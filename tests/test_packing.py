"""What the builder of the released packs starts from, and what it keeps out of their text."""

import pytest

from resources.packing.released import unpack_teacher
from resources.packing.table import Work
from resources.packing.texts import _fingerprints
from udpipe_swap.packs.pack import MANIFEST, Pack


@pytest.mark.parametrize(
    ("line", "is_held_out"),
    [("Jam venit Julius!", True), ("IAM VENIT IVLIVS", True), ("Iam uenit Marcus.", False)],
)
def test_a_held_out_sentence_is_known_in_another_spelling(line, is_held_out):
    held_out = set(_fingerprints("Iam uenit Iulius."))
    assert bool(held_out.intersection(_fingerprints(line))) == is_held_out


def test_a_published_teacher_is_unpacked_but_replaces_no_trained_one(tmp_path):
    work = Work(tmp_path)
    work.trained("multi-nc").mkdir(parents=True)
    for name in ("multi", "multi-nc"):
        unpack_teacher(work, name)
    assert Pack.open(work.trained("multi")).is_multilingual
    assert not (work.trained("multi-nc") / MANIFEST).exists()

"""The packs in resources/models, as a user first meets them. The analyses are model-labelled."""

import json
import re
import zipfile

import pytest

from tests.support import REPOSITORY, assert_valid
from udpipe_swap import Pipeline
from udpipe_swap.packs import catalogue
from udpipe_swap.packs.index import own_index

MODELS = REPOSITORY / "resources" / "models"
# The text, and its words with a star on the root.
SAMPLES = {
    "Afrikaans": ("Die kind lees 'n boek.", "Die|kind|*lees|'n|boek|."),
    "Greek": ("Το παιδί διαβάζει ένα βιβλίο.", "Το|παιδί|*διαβάζει|ένα|βιβλίο|."),
    "Hungarian": ("A gyerek olvas egy könyvet.", "A|gyerek|*olvas|egy|könyvet|."),
    "Latin": ("Puella librum legit.", "Puella|librum|*legit|."),
    "Turkish": ("Çocuk bir kitap okudu.", "Çocuk|bir|kitap|*okudu|."),
}


@pytest.mark.parametrize("options", [{}, {"encoder": "char"}, {"fast": True}], ids=str)
@pytest.mark.parametrize("language", SAMPLES)
def test_a_language_is_fetched_by_name_and_parses(language, options):
    text, expected = SAMPLES[language]
    document = Pipeline(language, source=str(MODELS), **options)(text)
    assert_valid(document.to_conllu())
    (sentence,) = document.sentences
    assert "|".join("*" * (word.head == 0) + word.form for word in sentence.words) == expected


def manifests():
    found = {p.name: (p / "manifest.json").read_bytes() for p in catalogue.BUNDLED.iterdir()}
    for name, entry in own_index().items():
        with zipfile.ZipFile(MODELS / entry.file) as archive:
            found[name] = archive.read("manifest.json")
            assert archive.read("README.md") == (MODELS / f"{name}.md").read_bytes()
    return {name: json.loads(manifest) for name, manifest in found.items()}


def test_the_manual_gives_each_pack_its_own_scores_and_licence():
    page = (REPOSITORY / "docs" / "packs.md").read_text("utf-8")
    rows = dict(re.findall(r"^\| \[`([\w-]+)`\]\S+ (.*)$", page, re.MULTILINE))
    packs = manifests()
    assert rows.keys() == packs.keys()
    for name, manifest in packs.items():
        own_test = next(s for title, s in manifest["scores"].items() if title.startswith("test"))
        for stated in (manifest["licence"], *(f"{v['LAS']:.2f}" for v in own_test.values())):
            assert stated in rows[name]

import pytest

from udpipe_swap.packs.licences import allows_commercial_use, licence_text, strictest, terms_of
from udpipe_swap.training.lexicon import ReferenceLexicon
from udpipe_swap.training.provenance import credited


@pytest.mark.parametrize(
    ("licences", "expected"),
    [
        (["PD", "CC0", "MIT", "CC BY 2.0 FR", "CC BY 4.0"], "CC BY 4.0"),
        (["CC BY-SA 3.0", "LGPL-LR", "CC BY-SA 4.0", "C-UDA 1.0"], "CC BY-SA 4.0"),
        (["CC BY 4.0; CC BY-SA (Wikipedia's; none is stated)", "Apache 2.0"], "CC BY-SA"),
        (["GNU GPL 3.0", "CC BY-SA 4.0"], "GNU GPL 3.0"),
        (["GNU GPL 3.0", "cc-by-nc-sa-2.5", "CC BY-NC 4.0"], "cc-by-nc-sa-2.5"),
        (["ours alone", "CC BY-SA 4.0", "public domain"], "CC BY-SA 4.0; ours alone"),
        ([], "unknown"),
    ],
)
def test_the_strictest_licence_prevails_in_any_order(licences, expected):
    assert strictest(licences) == strictest(reversed(licences)) == expected


def test_commercial_use_needs_every_licence_to_be_known_and_to_allow_it():
    allowed = ["CC BY-SA 4.0 (FLORES-200; the rest is Apache 2.0)", "LGPL-LR", "GPLv3", "PD"]
    refused = ["CC BY-NC-SA 3.0 US", "CC BY-NC-SA", "MIT; CC BY-NC 4.0", "unknown", "MIT; ours", ""]
    assert [name for name in allowed + refused if allows_commercial_use(name)] == allowed
    assert terms_of("CC BY-NC 4.0") == "CC BY-NC 4.0 (non-commercial use only)"
    assert terms_of("unknown") == "unknown"


def test_a_licence_file_credits_each_source_and_gives_each_licence():
    sources = [
        {"kind": "treebank", "name": "xx_a", "licence": "LGPL-LR", "credit": "Team A"},
        {"kind": "text", "name": "stories", "licence": "CC BY 2.0 FR", "credit": "Team B"},
        {"kind": "lexicon", "name": "forms", "licence": "GNU GPL 3.0", "credit": "Team C"},
    ]
    text = licence_text({"language": "xx", "licence": "GNU GPL 3.0", "sources": sources})
    assert "stories (text), under CC BY 2.0 FR: Team B." in text
    assert "https://creativecommons.org/licenses/by/2.0/fr/" in text
    assert text.count("Version 3, 29 June 2007") == 1 and "Linguistic Resource" in text


def test_a_pack_that_lists_no_sources_credits_its_treebank():
    manifest = {"language": "xx", "treebank": "xx_a", "licence": "CC BY-NC-SA 3.0", "credit": "A"}
    text = licence_text(manifest)
    assert "xx_a (treebank), under CC BY-NC-SA 3.0: A." in text
    assert "non-commercial" in text and "/licenses/by-nc-sa/3.0/" in text


def test_a_lexicons_terms_stand_apart_and_one_that_forbids_commercial_use_is_left_out():
    treebank = {"kind": "treebank", "name": "xx_a", "licence": "CC BY 4.0", "credit": "Team A"}
    manifest = credited([treebank, *ReferenceLexicon("pl").sources]) | {"language": "pl"}
    text = licence_text(manifest)
    assert manifest["licence"] == "CC BY 4.0" and "ODbL 1.0; BSD 2-Clause." in text
    assert "Redistribution and use" in text and "SUBTLEX" in text
    assert [source["name"] for source in ReferenceLexicon("sl").sources] == ["wordfreq"]
    assert not ReferenceLexicon("sl").lemmas
    assert ReferenceLexicon("sl", is_non_commercial=True).lemmas["mize"] == "miza"

"""The server's page, in Debian's headless Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.mending import mended_sentence
from tests.serving import serving
from tests.support import FORMAT_1_PACK, conllu, pipeline, succeed

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [
    pytest.mark.skipif(not BROWSER, reason="needs Chromium: apt-get install chromium"),
    pytest.mark.xdist_group("page"),
]
PHONE = {"width": 360, "height": 740}
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\x06\0\0\0\x1f\x15\xc4\x89"
LONG = "Hon läser en bok och " * 12 + "han sover."


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    options = ("--fast", "--lang", "sv", "--model", FORMAT_1_PACK, "--max-bytes", 2**20)
    cache = tmp_path_factory.mktemp("served")
    with serving(*options, UDPIPE_SWAP_CACHE=str(cache)) as process:
        process.cache = cache
        yield process


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    flags = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=flags)


@pytest.fixture
def page(browser, server):
    with browser.new_context(viewport=PHONE) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(server.address)
        expect(page.locator("#model")).to_have_value("swedish-talbanken")
        yield page
        assert errors == []


def parse(page, text):
    page.fill("#text", text)
    page.click("#parse")
    expect(page.locator("#status")).not_to_contain_text("Parsing")


def upload(page, content):
    page.set_input_files("#file", {"name": "mine.txt", "mimeType": "text/plain", "buffer": content})


def open_moves(page):
    page.click(".moves summary")
    expect(page.locator(".move")).to_contain_text("(1 of")


def test_by_keyboard_through_a_swap(page):
    page.select_option("#model", FORMAT_1_PACK.name)
    page.focus("#text")
    page.keyboard.type("The dog arrived of the cats.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("tbody td:nth-child(7)")).to_have_text(list("2306623"))
    page.press(".moves summary", "Enter")
    expect(page.locator(".move")).to_contain_text("SHIFT (1 of")
    moves = []
    while not (move := page.text_content(".move")).startswith("None"):
        moves.append(move.split()[0])
        page.press(".next", "Space")
    assert "SWAP" in moves and not page.locator(".unbuilt").count()


def test_a_word_has_its_arc_only_once_it_has_left_the_stack(page):
    parse(page, "Hon läser en bok.")
    open_moves(page)
    arc = page.locator('.arc[data-word="1"]').first
    page.click(".next")
    expect(page.locator(".stack span")).to_have_text(["Hon"])
    expect(arc).to_contain_class("unbuilt")
    page.click(".next")
    expect(page.locator(".stack span")).to_have_count(0)
    expect(arc).not_to_contain_class("unbuilt")


def test_a_long_tree_follows_the_moves_and_can_be_fitted(page):
    page.select_option("#format", "lines")
    parse(page, LONG)
    open_moves(page)
    expect(page.locator(".buffer")).to_contain_text("more")
    page.fill(".moves input", "90")
    active = page.locator(".word.active").last.bounding_box()
    assert 0 <= active["x"] <= PHONE["width"] < page.locator(".tree svg").bounding_box()["width"]
    page.click(".fit")
    assert page.locator(".tree svg").bounding_box()["width"] <= PHONE["width"]
    page.click(".larger")
    assert page.locator(".tree svg").bounding_box()["width"] > PHONE["width"]


def test_a_phone_shows_heads_and_relations_and_a_dark_theme(page):
    parse(page, "Universitetsböckerna låg förmodligen på det gamla skrivbordet")
    tree = page.locator(".tree svg").bounding_box()
    assert tree["x"] >= 0 and tree["x"] + tree["width"] <= PHONE["width"]
    parse(page, "Böckerna låg på bordet.")
    for column in (7, 8):
        box = page.locator(f"tbody td:nth-child({column})").first.bounding_box()
        assert box["x"] + box["width"] <= PHONE["width"]
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 25, 31)")
    expect(page.locator(".word text").first).to_have_css("fill", "rgb(227, 232, 237)")


@pytest.mark.parametrize(
    "text", ["היא קוראת (ספר)", "زوروا (www.example.com) اليوم.", "Microsoft (شركة) كبيرة"]
)
def test_right_to_left_text_starts_on_the_right(page, text):
    page.select_option("#format", "lines")
    parse(page, text)
    first, last = (page.locator(".word").nth(n).bounding_box()["x"] for n in (0, -1))
    assert first > last and page.get_attribute("h2", "dir") == "rtl"
    # In that direction the browser mirrors a bracket, so that it faces what it encloses.
    bracket = page.locator(".word text").get_by_text("(", exact=True)
    expect(bracket).to_have_css("direction", "rtl")
    expect(bracket).to_have_css("unicode-bidi", "embed")


def test_auto_says_which_model_it_chose(page):
    page.select_option("#model", "auto")
    parse(page, "The parcel came two days late.")
    expect(page.locator("#status")).to_contain_text("parsed with english-ewt")
    open_moves(page)


def test_enhanced_arcs_are_drawn_on_request(page):
    parse(page, "Hon läser och sover.")
    expect(page.locator(".tree .enhanced")).to_have_count(0)
    page.check("#enhanced")
    expect(page.locator('.enhanced[data-word="1"] text')).to_have_text("nsubj")
    expect(page.locator("tbody td:nth-child(9)").first).to_have_text("2:nsubj|4:nsubj")


def test_all_that_was_parsed_is_searched(page):
    def search(request):
        page.fill("#request", request)
        page.press("#request", "Enter")

    # With so low a limit, the CoNLL-U is sent in several parts.
    page.route("**/about", lambda route: route.fulfill(json={"most_bytes": 4000, "more": {}}))
    parse(page, "Hon läser en bok. " * 7 + "Han äter <b>fisk</b>.")
    search('pattern { V [form="äter"]; V -[nsubj]-> S }')
    expect(page.locator("#found")).to_have_text("1 match.")
    expect(page.locator("h2:visible")).to_have_text("Han äter <b>fisk</b>.")
    expect(page.locator(".word.lit")).to_contain_text(["Han", "äter"])
    search('pattern { O [form="bok"] }')
    expect(page.locator("#found")).to_have_text("7 matches.")
    search("pattern { V -> ")
    expect(page.locator("#found.error")).to_contain_text("column")
    page.fill("#text", "Hej.")
    expect(page.locator("#search:visible, #matches section")).to_have_count(0)


def test_an_upload_stays_text_and_can_be_downloaded(page):
    text = "Se <script>alert(1)</script> och ]]> och &amp; <img src=x> här"
    upload(page, text.encode("utf-16"))
    expected = pipeline(confidence=True)(text)
    expect(page.locator("h2")).to_have_text([sentence.text for sentence in expected])
    assert not page.locator("main script, main img").count()
    with page.expect_download() as download:
        page.click("#download")
    assert download.value.path().read_text("utf-8") == expected.to_conllu()


def test_it_says_what_was_parsed_and_with_which_model(page):
    upload(page, b"Hon sover.")
    expect(page.locator("#status")).to_contain_text("the file mine.txt, read as running text")
    parse(page, "The dog arrived.")
    expect(page.locator("h2")).to_have_text("The dog arrived.")
    page.select_option("#model", "english-ewt")
    expect(page.locator("#status")).to_contain_text("parsed with english-ewt")
    page.reload()
    expect(page.locator("#model")).to_have_value("english-ewt")


def test_another_encoding_can_be_named_and_is_remembered(page):
    upload(page, "Hon läser.".encode("cp1252"))
    expect(page.locator("#status.error")).to_contain_text("Line 1")
    expect(page.locator("#status.error")).to_contain_text("under “Encoding of the file”")
    page.select_option("#encoding", "cp1252")
    expect(page.locator("h2")).to_have_text("Hon läser.")
    page.click("#parse")
    expect(page.locator("#status")).to_contain_text("from the file mine.txt in Western European")
    upload(page, "Han är här.".encode("cp1252"))
    expect(page.locator("h2")).to_have_text("Han är här.")
    upload(page, "Två ord.".encode())
    expect(page.locator("h2")).to_have_text("Två ord.")


def test_there_is_one_input_and_the_results_are_of_it(page):
    parse(page, "Gammal text.")
    upload(page, b"Hon sover.\r\n")
    expect(page.locator("#text")).to_have_value("Hon sover.\n")
    page.click("#parse")
    expect(page.locator("h2")).to_have_text("Hon sover.")
    expect(page.locator("tbody")).to_contain_text(r"SpacesAfter=\r\n")
    page.click("#remove")
    expect(page.locator("#text")).to_have_value("Gammal text.")
    upload(page, b"Hon sover.")
    expect(page.locator("h2")).to_have_text("Hon sover.")
    page.fill("#text", "The dog arrived.")
    expect(page.locator("h2:visible, #chosen:visible, #download:visible")).to_have_count(0)
    page.select_option("#model", "english-ewt")
    expect(page.locator("h2")).to_have_text("The dog arrived.")


def test_while_a_parse_runs_there_is_nothing_to_download(page):
    parse(page, "Hon sover.")
    expect(page.locator("#download")).to_be_visible()
    page.evaluate("() => { window.fetch = () => new Promise(() => {}) }")
    page.select_option("#model", "english-ewt")
    expect(page.locator("#status")).to_contain_text("Parsing")
    expect(page.locator("#download[href], h2")).to_have_count(0)


def drawn_head(page, word):
    """The word over which the arc to this one begins, or 0 where it comes from above."""
    path = page.locator(f'.arc[data-word="{word}"] path').first.get_attribute("d")
    places = page.eval_on_selector_all(
        ".word", "words => words.map(word => +word.querySelector('text').getAttribute('x'))"
    )
    start = int(re.match(r"M(\d+)", path)[1])
    nearest = min(range(len(places)), key=lambda n: abs(places[n] - start)) + 1
    return 0 if nearest == word else nearest


@pytest.mark.parametrize("keeps", [False, True])
def test_each_step_draws_the_arc_that_it_names(page, keeps):
    forms, text = mended_sentence().forms, mended_sentence().conllu_rows()
    if keeps:
        forms, text = (
            ["Hon", "läser", "en", "bok"],
            conllu("Hon 0 root", "läser _ _", "en 1 dep", "bok 2 obj"),
        )
    page.set_checked("#keep", keeps)
    parse(page, text)
    heads = page.locator("tbody td:nth-child(7)").all_text_contents()
    open_moves(page)
    named, kinds = {}, set()
    while not (move := page.text_content(".move")).startswith("None"):
        page.press(".next", "Space")
        kinds.add(move.split(":")[0])
        if arc := re.search(r": (\S+) → (\S+)", move):
            head, word = (["ROOT", *forms].index(form) for form in arc.groups())
            assert drawn_head(page, word) == head
            assert not page.locator(f'.unbuilt[data-word="{word}"]').count()
            named[word] = str(head)
    assert named == dict(enumerate(heads, 1)) and (keeps or "MEND" in kinds)


def test_a_pack_that_is_downloaded_later_is_listed(page, server, monkeypatch):
    expect(page.locator("#more")).to_contain_text("German (de)")
    monkeypatch.setenv("UDPIPE_SWAP_CACHE", str(server.cache))
    succeed("download", "de")
    page.focus("#model")
    expect(page.locator("#model")).to_contain_text("german-")
    expect(page.locator("#more")).not_to_contain_text("German (de)")
    expect(page.locator("#model")).to_have_value("swedish-talbanken")


def test_annotation_is_kept_on_request_and_else_warned_of(page):
    parse(page, conllu("Hon 0 root", "läser 1 acl").replace("\t_\t_\n", "\t0:root\t_\n"))
    expect(page.locator("#status")).to_contain_text("read as CoNLL-U")
    expect(page.locator("#warnings li")).to_contain_text(["heads, relations that you gave", "DEPS"])
    expect(page.locator("#warnings")).to_contain_text("“Keep my annotation”")
    expect(page.locator("#warnings")).not_to_contain_text("--")
    page.check("#keep")
    expect(page.locator("tbody td:nth-child(7)")).to_have_text(["0", "1"])
    expect(page.locator("#warnings")).to_be_hidden()


def test_failures_are_explained(page):
    page.select_option("#encoding", "koi8-r")
    for content, message in (
        (b"%PDF-1.7", "PDF"),
        (b"a " * 2**20, "limit of 1 MB"),
        (PNG, "binary file"),
    ):
        upload(page, content)
        expect(page.locator("#status.error")).to_contain_text(message)
    page.context.set_offline(True)
    parse(page, "Hej.")
    expect(page.locator("#status.error")).to_contain_text("does not answer")

import gzip
import json
import re
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlencode

import pytest

from tests.serving import ask, serving
from tests.support import FORMAT_1_PACK, REPOSITORY, conllu, pipeline, read, run
from udpipe_swap import UsageError
from udpipe_swap.packs.catalogue import find_pack
from udpipe_swap.server.models import Models

SAMPLE = REPOSITORY / "resources" / "sample-sv.txt"
ALL = {"tokenizer": "", "tagger": "", "parser": ""}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(
        "--lang",
        "sv",
        "--model",
        FORMAT_1_PACK,
        "--max-bytes",
        100_000,
        "--allow-origin",
        "https://example.org",
        UDPIPE_SWAP_CACHE=str(tmp_path_factory.mktemp("served")),
    ) as process:
        yield process


def result(server, **form):
    status, answer = ask(server, "/process", **form)
    assert status == 200, answer
    return answer["result"]


def test_models_and_health(server):
    listing = ask(server, "/models")[1]
    assert listing["default_model"] == "swedish-talbanken"
    assert listing["models"]["swedish-talbanken"] == ["tokenizer", "tagger", "parser"]
    assert ask(server, "/health") == (200, {"status": "ok", "queue": 0})


@pytest.mark.parametrize("name", ["", "swedish", "swedish-talbanken", "sv_talbanken", "sv", "swe"])
def test_a_model_by_any_name_in_the_query(server, name):
    answer = ask(server, f"/process?model={name}&tokenizer&tagger&parser&data=Hon+l%C3%A4ser.")[1]
    assert answer["model"] == "swedish-talbanken" and answer["acknowledgements"]
    assert answer["result"] == pipeline("tags")("Hon läser.").to_conllu()


def test_udapis_own_client(server):
    from udapi.core.root import Root
    from udapi.tool.udpipeonline import UDPipeOnline

    client, tree = UDPipeOnline(model="swedish", server=server.address), Root()
    tree.text = "Hon läser en bok."
    client.tokenize_tag_parse_tree(tree)
    given = Root()
    for node in tree.descendants:
        given.create_child(form=node.form)
    client.tag_parse_tree(given)
    for root in (tree, given):
        assert [(n.lemma, n.upos, n.parent.ord) for n in root.descendants[:4]] == [
            ("hon", "PRON", 2), ("läsa", "VERB", 0), ("en", "DET", 4), ("bok", "NOUN", 2),
        ]  # fmt: skip


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_a_multipart_upload_by_curl(server):
    fields = [f"-F{field}" for field in (f"data=@{SAMPLE}", "tokenizer=", "tagger=", "parser=")]
    output = subprocess.check_output(
        ["curl", "-sS", "--noproxy", "*", *fields, f"{server.address}/process"]
    )
    assert json.loads(output)["result"] == pipeline("tags")(SAMPLE.read_text("utf-8")).to_conllu()


def test_multipart_with_a_quoted_boundary_and_input_beside_tokenizer(server):
    parts = [
        f'--a=b\r\nContent-Disposition: form-data; name="{name}"\r\n'
        f"Content-Transfer-Encoding: 8bit\r\n\r\n{value}\r\n"
        for name, value in (ALL | {"input": "conllu", "data": "Två ord"}).items()
    ]
    headers = {"Content-Type": 'multipart/form-data; boundary="a=b"'}
    answer = ask(server, "/process", "".join([*parts, "--a=b--\r\n"]).encode(), headers)[1]
    assert read(answer["result"])[0].forms == ["Två", "ord"]
    assert ask(server, "/process", "".join(parts).encode(), headers)[0] == 400


def test_a_stage_that_is_off_leaves_its_columns(server):
    given = conllu("Hon 0 root X", "sover 1 dep VERB")
    (neither,), (tagged,), (parsed,) = (
        read(result(server, data=given, **stages))
        for stages in ({}, {"tagger": "", "parser": "none"}, {"parser": ""})
    )
    assert neither.conllu_rows() == given
    assert (tagged.upos, tagged.heads) == (["PRON", "VERB"], [0, 1])
    assert (parsed.upos, parsed.lemmas, parsed.heads) == (["X", "VERB"], ["_", "_"], [2, 0])


def test_formats_and_tokenizer_options(server):
    text = "Hon  sover. Ja\nnej"
    assert result(server, data=text, tokenizer="", output="plaintext") == text
    assert (
        result(server, data=text, tokenizer="presegmented", output="horizontal")
        == "Hon sover . Ja\nnej\n"
    )
    options = {"input": "generic_tokenizer=ranges;normalized_spaces"}
    assert read(result(server, data=text, **options))[0].misc[0] == "TokenRange=0:3"
    options = {"model": FORMAT_1_PACK.name, "input": "horizontal", "output": "vertical"}
    assert result(server, data="We don't", tagger="", **options) == "We\ndon't\n\n"


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"tokenizer": ""}, "data is missing"),
        ({"data": "Hej"}, "line 1: .*10 columns"),
        ({"data": b"tv\xe5 ord", "tokenizer": ""}, "not UTF-8"),
        ({"data": "", "output": "xml"}, "unknown output format"),
        ({"data": "", "input": "xml"}, "unknown input format"),
        ({"data": "", "model": str(FORMAT_1_PACK)}, "unknown model"),
        ({"data": "", "model": "../bundled/sv"}, "unknown model"),
        ({"data": "", "model": "sv-xlmr"}, "unknown model"),
    ],
)
def test_bad_requests_get_400_and_the_cause(server, form, message):
    status, answer = ask(server, "/process", **form)
    assert status == 400 and re.search(message, answer)


def half_sent(server, size, body=b""):
    connection = socket.create_connection(("127.0.0.1", int(server.address.split(":")[-1])), 60)
    connection.sendall(
        b"POST /process HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n%s" % (size, body)
    )
    return connection


def test_too_large_a_request_is_refused_before_it_is_sent(server):
    with half_sent(server, 100_001) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"
    assert ask(server, "/process", data=gzip.compress(b"a " * 60_000), tokenizer="")[0] == 413


def test_many_clients_get_their_own_answers(server):
    texts = [f"Tåget gick klockan {number}." for number in range(32)]
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda text: result(server, data=text, **ALL), texts))
    assert answers == [pipeline("tags")(text).to_conllu() for text in texts]


def test_a_full_queue_gets_503_and_sigterm_lets_a_request_finish():
    with (
        serving("--fast", "--max-queue", 1) as server,
        half_sent(server, 18, b"tokenizer") as waiting,
    ):
        while ask(server, "/health")[1]["queue"] == 0:
            time.sleep(0.01)
        assert ask(server, "/process", data="Hej", **ALL)[0] == 503
        assert (
            "cannot listen"
            in run("serve", "--fast", "--port", server.address.split(":")[-1]).stderr
        )
        server.terminate()
        with pytest.raises(subprocess.TimeoutExpired):
            server.wait(0.5)
        waiting.sendall(b"&data=Hej")
        assert waiting.recv(12) == b"HTTP/1.1 200" and server.wait() == 0


@pytest.mark.parametrize(
    "name", ["swedish-talbanken-ud-2.12-230717", "swedish-lines-ud-2.5-191206"]
)
def test_udpipes_versioned_names_get_the_languages_pack_and_its_credit(server, name):
    answer = ask(server, "/process", model=name, data="Hej", **ALL)[1]
    assert (
        answer["model"] == "swedish-talbanken" and "sv_talbanken" in answer["acknowledgements"][0]
    )


def test_output_options_are_honoured_or_refused_by_name(server):
    form = {"data": "Hej du\n\nTack", "tokenizer": ""}
    assert result(server, output="horizontal=paragraphs", **form) == "Hej du\n\nTack\n"
    assert result(server, output="vertical=paragraphs", **form) == "Hej\ndu\n\n\nTack\n\n"
    assert result(server, output="plaintext=normalized_spaces", **form) == "Hej du\n\nTack\n"
    expected = pipeline("tags")(form["data"]).to_json()
    assert result(server, output="json", **ALL | form) == expected
    for output in ("conllu=v1", "matxin", "epe"):
        status, message = ask(server, "/process", output=output, **form)
        assert status == 400 and output.split("=")[-1] in message


def test_warnings_come_beside_the_result(server):
    (warning,) = ask(server, "/process", data="och hon " * 400, tokenizer="")[1]["warnings"]
    assert warning.startswith("line 1: no sentence ends") and "tokenizer=presegmented" in warning
    assert "warnings" not in ask(server, "/process", data="Hej.", tokenizer="")[1]


def test_packs_are_served_as_they_come_and_by_udpipes_codes(tmp_path, monkeypatch):
    monkeypatch.setenv("UDPIPE_SWAP_CACHE", str(tmp_path))
    models = Models(fast=True)
    loaded = models.find("sv")
    for code, name in {"ger": "german", "fre": "french"}.items():
        with pytest.raises(UsageError, match="unknown model"):
            models.find(code)
        find_pack(code)
        assert models.find(code).name.startswith(name)
    (tmp_path / "de/manifest.json").write_text("damaged")
    models.refresh()
    assert "de" in models.languages_to_download() and models.find("sv") is loaded


def test_auto_chooses_among_the_installed_packs(server):
    def answer(data, **form):
        return ask(server, "/process", model="auto", data=data, **ALL | form)[1]

    swedish = answer("Paketet kom två dagar för sent.", output="json")
    assert (
        swedish["model"] == "swedish-talbanken" and "sv_talbanken" in swedish["acknowledgements"][0]
    )
    assert json.loads(swedish["result"])["fields"] == {"lang": "sv"}
    assert "# lang = sv" in answer("12345", languages="sv,en")["result"]
    thai = answer("พัสดุมาถึงช้าไปสองวัน")
    assert "# unsupported_lang = th" in thai["result"] and "Thai" in thai["warnings"][0]
    assert "unknown model" in answer("Hej", languages="sv,../bundled/en")
    assert "model auto" in ask(server, "/process", data="", languages="sv")[1]


def test_enhanced_dependencies_on_request(server):
    text = "Hon läser och sover."
    expected = pipeline("tags", enhanced=True)(text).to_conllu()
    assert result(server, data=text, enhanced="", **ALL) == expected and "4:nsubj" in expected


def test_only_an_allowed_origin_may_read_answers(server):
    for origin, allowed in {
        "https://example.org": "https://example.org",
        "https://a.example": None,
    }.items():
        connection = HTTPConnection(server.address.removeprefix("http://"))
        connection.request("GET", "/models", headers={"Origin": origin})
        assert connection.getresponse().getheader("Access-Control-Allow-Origin") == allowed
        connection.close()


def test_a_client_that_is_still_sending_gets_the_413(server):
    assert ask(server, "/process", data="a" * 8_000_000)[0] == 413


def test_a_field_that_is_not_utf8_is_not_guessed_at(server):
    body = b'--b\r\nContent-Disposition: form-data; name="data"\r\n\r\nl\xe4ser\r\n--b--\r\n'
    status, message = ask(
        server, "/process", body, {"Content-Type": "multipart/form-data; boundary=b"}
    )
    assert status == 400 and "0xE4" in message


def test_a_small_request_passes_a_large_one_which_ends_with_its_client():
    def queue():
        return ask(server, "/health")[1]["queue"]

    with serving("--fast", "--max-bytes", 10**9) as server:
        large = HTTPConnection(server.address.removeprefix("http://"))
        large.request("POST", "/process", urlencode(ALL) + "&data=" + "Hon+sover.+" * 3_000_000)
        assert result(server, data="Hej.", **ALL) and queue() == 1
        large.close()
        # Parsing it all would take more than a minute.
        assert any(queue() == 0 or time.sleep(0.1) for _ in range(300))

"""Coverage-guided fuzzing of the readers; anything but a clear error is a failure.

pip install atheris && python -m tests.fuzz_readers -max_total_time=600
"""

import gzip
import io
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["udpipe_swap"]):
    from tests import toy
    from udpipe_swap import Document, InputError, Pipeline
    from udpipe_swap.corpus.formats.conllu import read_conllu
    from udpipe_swap.corpus.formats.registry import RAW_FORMATS, READERS
    from udpipe_swap.evaluation.scorer import score_sentences

PACK = Path(__file__).parent / "fixtures" / "pack-format-1"
FORMATS = (None, *RAW_FORMATS, *READERS, "xml", "vrt")
PIPELINES = [
    Pipeline(model=PACK, fast=True, **options)
    for options in ({}, {"keep": True, "expand_mwt": True, "confidence": True}, {"verbatim": True})
]


def read_and_parse(data):
    """The first byte chooses the format and the options."""
    choice, input_format = divmod(data[0] if data else 0, len(FORMATS))
    nlp = PIPELINES[choice % len(PIPELINES)]
    try:
        sentences = list(nlp.stream(io.BytesIO(data[1:]), input_format=FORMATS[input_format]))
    except InputError:
        return
    document = Document(sentences)
    written = document.to_conllu()
    assert Document(list(read_conllu([written], "output"))).to_conllu() == written
    document.to_json().encode()
    document.text.encode()
    if sentences and choice == 0:
        score_sentences(sentences, sentences)


if __name__ == "__main__":
    text = "We don't like\r\nhttp://a.se/b.\n\nThe\tdog\u200d\xa0a\u030a 🇸🇪\n"
    seeds = [
        toy.treebank(4).encode(),
        text.encode(),
        text.encode("utf-16"),
        gzip.compress(text.encode()),
        b"<TEI><p>A <choice><sic>b</sic><corr>c</corr></choice><s><w>d</w></s></p></TEI>",
        b'<text id="t">\n<s id="1">\nA\tx\n<g/>\nb\n</s>\n</text>\n',
    ]
    with tempfile.TemporaryDirectory() as corpus:
        for choice in range(len(FORMATS) * len(PIPELINES)):
            for number, seed in enumerate(seeds):
                Path(corpus, f"{choice}-{number}").write_bytes(bytes([choice]) + seed)
        atheris.Setup([*sys.argv, corpus], read_and_parse)
        atheris.Fuzz()

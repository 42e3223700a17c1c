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
    from udpipe_swap.corpus.formats.registry import INPUT_FORMATS
    from udpipe_swap.evaluation.scorer import score_sentences

PACK = Path(__file__).parent / "fixtures" / "pack-format-1"
FORMATS = (None, *INPUT_FORMATS)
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
    assert list(read_conllu([document.to_conllu()], "output")) == sentences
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
    ]
    with tempfile.TemporaryDirectory() as corpus:
        for choice in range(len(FORMATS) * len(PIPELINES)):
            for number, seed in enumerate(seeds):
                Path(corpus, f"{choice}-{number}").write_bytes(bytes([choice]) + seed)
        atheris.Setup([*sys.argv, corpus], read_and_parse)
        atheris.Fuzz()

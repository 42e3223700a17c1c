"""UDPipe 1 as a peer: `train TRAIN DEV FOLDER`, or `parse FOLDER TEXT`."""

import sys
from pathlib import Path

from ufal import udpipe

# A fraction of the default 100, 20 and 10 passes. The model's size and speed do not depend on them.
TOKENIZER, TAGGER, PARSER = "epochs=15", "iterations=6", "iterations=4"


def read(path: str) -> udpipe.Sentences:
    reader = udpipe.InputFormat.newConlluInputFormat()
    reader.setText(Path(path).read_text(encoding="utf-8"))
    sentences, sentence = udpipe.Sentences(), udpipe.Sentence()
    while reader.nextSentence(sentence):
        sentences.push_back(sentence)
        sentence = udpipe.Sentence()
    return sentences


def train(train_file: str, dev_file: str, folder: str) -> None:
    error = udpipe.ProcessingError()
    model = udpipe.Trainer.train(
        "morphodita_parsito", read(train_file), read(dev_file), TOKENIZER, TAGGER, PARSER, error
    )
    if error.occurred():
        sys.exit(error.message)
    Path(folder, "model.udpipe").write_bytes(model)


def parse(folder: str, text_file: str) -> None:
    model = udpipe.Model.load(str(Path(folder, "model.udpipe")))
    default = udpipe.Pipeline.DEFAULT
    pipeline = udpipe.Pipeline(model, "tokenize", default, default, "conllu")
    sys.stdout.write(pipeline.process(Path(text_file).read_text(encoding="utf-8")))


if __name__ == "__main__":
    if sys.argv[1] == "train":
        train(*sys.argv[2:])
    else:
        parse(*sys.argv[2:])

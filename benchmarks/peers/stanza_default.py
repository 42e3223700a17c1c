"""Stanza at its default sizes as a peer: `train TRAIN DEV FOLDER`, or `parse FOLDER TEXT`.

It is trained only until its output is like real output, which is all that timing needs. It has
no word vectors and no character language models, so it is quicker than Stanford's own packages.
`stage FOLDER CONLLU` prints the seconds that its parser alone takes on tagged sentences.
"""

import sys
import time
from pathlib import Path
from typing import Any

import stanza
from stanza.models import lemmatizer, parser, tagger
from stanza.utils.conll import CoNLL

from udpipe_swap.backends.stanza.training import StanzaJob, train_tokenizer
from udpipe_swap.corpus.formats.conllu import read_conllu_file

PARAGRAPHS_A_CALL = 100


def train(train_file: str, dev_file: str, folder: str) -> None:
    sentences, dev = read_conllu_file(Path(train_file)), read_conllu_file(Path(dev_file))[:20]

    def job(name: str, steps: int = 0) -> StanzaJob:
        Path(folder, name).mkdir()
        return StanzaJob(sentences, dev, Path(folder, name), steps, "", 1, "cpu")

    train_tokenizer(job("tokenize", 250)).replace(Path(folder, "tokenize", "trained.pt"))
    brief = "--lang xx --no_pretrain --max_steps 40 --eval_interval 40 --batch_size "
    for name, trainer, flags in (
        ("pos", tagger, brief + "16 --fix_eval_interval"),
        ("depparse", parser, brief + "300"),
        ("lemma", lemmatizer, "--num_epoch 1 --sample_train 0.4 --lr 0.003"),
    ):
        task = job(name)
        task.run(name, trainer, flags, 0, output_file=task.folder / "dev.out", **task.files())
    for path in Path(folder).glob("*/*"):
        if path.name != "trained.pt":
            path.unlink()
    Path(folder, "resources.json").write_text("{}")


def load(folder: str, processors: list[str], **options: Any) -> stanza.Pipeline:
    paths = {f"{name}_model_path": str(Path(folder, name, "trained.pt")) for name in processors}
    # Stanza's own batch sizes, which would otherwise be the small ones of the brief training.
    sizes = {"tokenize_batch_size": 32, "pos_batch_size": 250, "depparse_batch_size": 5000}
    return stanza.Pipeline(
        "xx",
        dir=folder,
        download_method=None,
        processors=",".join(processors),
        use_gpu=False,
        logging_level="ERROR",
        **paths,
        **sizes,
        **options,
    )


def parse(folder: str, text_file: str) -> None:
    nlp = load(folder, ["tokenize", "pos", "lemma", "depparse"])
    paragraphs = Path(text_file).read_text(encoding="utf-8").strip().split("\n\n")
    for first in range(0, len(paragraphs), PARAGRAPHS_A_CALL):
        document = nlp("\n\n".join(paragraphs[first : first + PARAGRAPHS_A_CALL]))
        sys.stdout.write(f"{document:C}\n\n")


def stage(folder: str, tagged_file: str) -> None:
    nlp, document = (
        load(folder, ["depparse"], depparse_pretagged=True),
        CoNLL.conll2doc(tagged_file),
    )
    started = time.perf_counter()
    nlp(document)
    print(time.perf_counter() - started)


if __name__ == "__main__":
    {"train": train, "parse": parse, "stage": stage}[sys.argv[1]](*sys.argv[2:])

"""spaCy's efficiency recipe as a peer: `train TRAIN DEV FOLDER`, or `parse FOLDER BATCH TEXT`."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

COMPONENTS = "morphologizer,tagger,trainable_lemmatizer,parser"
# For a quick run. Without it, spaCy trains until dev no longer improves.
STEPS = int(os.environ.get("SPACY_STEPS", 0))


def train(train_file: str, dev_file: str, folder: str) -> None:
    def spacy(*arguments: object) -> None:
        subprocess.run([sys.executable, "-m", "spacy", *map(str, arguments)], check=True)

    language = Path(train_file).name.split("_")[0]
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        config = work / "config.cfg"
        spacy("init", "config", config, "-l", language, "-p", COMPONENTS, "-o", "efficiency")
        paths = []
        for split, file in (("train", train_file), ("dev", dev_file)):
            spacy("convert", file, work, "-c", "conllu", "-n", 10, "--merge-subtokens")
            paths += [f"--paths.{split}", str(work / f"{Path(file).stem}.spacy")]
        limits = ("--training.max_steps", STEPS, "--training.eval_frequency", max(STEPS // 2, 1))
        spacy("train", config, "-o", work, *paths, *limits * bool(STEPS))
        shutil.copytree(work / "model-best", Path(folder, "model"))


def parse(folder: str, batch_size: str, text_file: str) -> None:
    # spaCy imports torch when it finds it, which a user of this recipe would not wait for.
    sys.modules["torch"] = None  # type: ignore[assignment]
    import spacy

    nlp = spacy.load(Path(folder, "model"))
    text = Path(text_file).read_text(encoding="utf-8")
    paragraphs = (" ".join(part.split()) for part in text.split("\n\n") if part.strip())
    for document in nlp.pipe(paragraphs, batch_size=int(batch_size)):
        for sentence in document.sents:
            rows = []
            for word in sentence:
                is_root = word.head.i == word.i
                head = 0 if is_root else word.head.i - sentence.start + 1
                rows.append(
                    f"{word.i - sentence.start + 1}\t{word.text}\t{word.lemma_}\t{word.pos_}\t"
                    f"{word.tag_}\t{str(word.morph) or '_'}\t{head}\t"
                    f"{'root' if is_root else word.dep_}\t_\t_\n"
                )
            sys.stdout.write("".join(rows) + "\n")


if __name__ == "__main__":
    if sys.argv[1] == "train":
        train(*sys.argv[2:])
    else:
        parse(*sys.argv[2:])

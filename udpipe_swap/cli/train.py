"""`udpipe-swap train`."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from udpipe_swap.cli.arguments import also_takes
from udpipe_swap.errors import UsageError, require_full

if TYPE_CHECKING:
    from udpipe_swap.training.order import Order


def _path(name: str | None) -> Path | None:
    return None if name is None else Path(name).absolute()


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def training_order(
    *,
    encoder: str | None = None,
    system: str | None = None,
    oracle: str | None = None,
    nonprojective: str | None = None,
    beam: int | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    stages: str | None = None,
    config: str | None = None,
    lang: str | None = None,
    licence: str | None = None,
    credit: str | None = None,
    init: str | None = None,
    teacher: str | None = None,
    unlabelled: tuple[str, ...] = (),
    labelled: str | None = None,
    base_model: str | None = None,
    adapters: bool = False,
    vectors: str | None = None,
    threads: int | None = None,
    device: str = "cpu",
) -> "Order":
    """The options that `train` and `run-all` share.

    Args:
        encoder: tags (the default) trains all that tags and char need; char leaves out Stanza's
            tagger; xlmr trains a transformer.
        system: arc-hybrid-swap (the default), arc-hybrid, arc-standard, arc-standard-swap,
            arc-eager or arc-swift; or the graph-based biaffine or graph-mlp.
        oracle: static, dynamic or static-dynamic, where the system has it; static-s or static-r for
            arc-eager; static-lazy or static-eager for arc-standard-swap. By default the best.
        nonprojective: What to do with crossing arcs, one of discard, projectivize,
            pseudo-projective and keep. By default keep, or projectivize where that cannot be.
        beam: Train globally with a beam of this width. The pack then parses with it too.
        epochs: Passes of the parser over the treebank. By default it depends on the size.
        seed: The same seed gives the same pack on the same machine.
        stages: Train only these, between commas, and keep the others. The stages are
            stanza-tokenizer, mwt and tagger (Stanza's), native-tokenizer, parser and lemmatizer.
        config: A TOML file of further settings.
        lang: The language's code. By default from the file's name. With mul, one pack learns all
            the treebanks' languages.
        licence: The data's licence. By default from the treebank's README.
        credit: Who made the data. By default from the treebank's README.
        init: A pack whose parser to go on training. Its other parts are kept.
        teacher: A pack that labels the --unlabelled text for this one to learn from.
        unlabelled: Plain text, where a line break ends a sentence, or CoNLL-U. May be repeated.
            The native tokenizer and the lemmatizer learn its words too.
        labelled: A folder that keeps the teacher's labels, so that other runs need not wait.
        base_model: For xlmr, a Hugging Face encoder's name or folder, in place of XLM-R base.
        adapters: For xlmr, train small adapters, and leave the base model out of the pack.
        vectors: Pretrained word vectors, in word2vec's or fastText's text format.
        threads: Cores for one pack's training. By default all that are free.
        device: cpu (the default) or cuda.
    """
    if 0 in (epochs, threads):
        raise UsageError("--epochs and --threads must be at least 1")
    from udpipe_swap.training.order import Order
    from udpipe_swap.training.settings import read_config

    if base_model and Path(base_model).is_dir():
        base_model = str(_path(base_model))
    flags = _given(
        encoder=encoder,
        system=system,
        oracle=oracle,
        nonprojective=nonprojective,
        beam=beam,
        seed=seed,
    ) | {
        "parser": _given(epochs=epochs),
        "transformer": _given(base_model=base_model, adapters=adapters or None),
    }
    return Order(
        settings=[read_config(Path(config)), flags] if config else [flags],
        stages=[stage.strip() for stage in stages.split(",")] if stages else [],
        about=_given(language=lang, licence=licence, credit=credit),
        threads=threads,
        device=device,
        init=_path(init),
        teacher=_path(teacher),
        unlabelled=[Path(name).absolute() for name in unlabelled],
        vectors=_path(vectors),
        labelled=_path(labelled),
    )


@also_takes(training_order)
def train(
    *treebanks: str, output: str, dev: str | None = None, quiet: bool = False, **options: Any
) -> None:
    """Train a pack of models on a treebank.

    If it is stopped, the same command goes on from where it was.

    Args:
        treebanks: Treebank folders or CoNLL-U files. The pack is for the first; others help it.
        output: The pack's folder. Parts that it has already are kept if they are up to date.
        dev: Sentences to report scores and calibrate confidence on. By default the folder's dev
            file, or else a tenth that is held out.
        quiet: Show no progress.
    """
    if not treebanks:
        raise UsageError("give a treebank's folder or CoNLL-U files to train on")
    require_full("train")
    order = training_order(**options)
    from udpipe_swap.training import trainer

    log = logging.getLogger("udpipe_swap")
    if quiet:
        log.setLevel(logging.ERROR)
    sources = [Path(name) for name in treebanks]
    trainer.train(
        replace(order, sources=sources, output=Path(output), dev=Path(dev) if dev else None)
    )
    log.info("the pack is in %s; parse with --model %s", output, output)

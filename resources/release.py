"""Releases a pack: records its test scores, writes its card, and bundles or publishes it."""

import argparse
import shutil
from pathlib import Path

from udpipe_swap.corpus.conllu_format import read_conllu_file
from udpipe_swap.packs import assembly, publishing
from udpipe_swap.packs.catalogue import BUNDLED
from udpipe_swap.packs.pack import Pack
from udpipe_swap.system.files import write_atomically
from udpipe_swap.training.scores import DEV_SCORES, score_pack

MODELS = Path(__file__).parent / "models"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("pack", type=Path, help="its folder's name becomes its name")
    options.add_argument("tests", type=Path, nargs="+", help="gold files, its own treebank's first")
    options.add_argument("--command", required=True, help="what rebuilds it")
    options.add_argument("--notes", default="", help="a paragraph for its card")
    options.add_argument("--bundle", action="store_true", help="put it inside the package")
    options.add_argument("--folder", type=Path, default=MODELS, help="where else to publish it")
    arguments = options.parse_args()
    pack, name = Pack.open(arguments.pack), arguments.pack.name
    scores = {
        f"test, from raw text ({path.name})": score_pack(pack, read_conllu_file(path), name="test")
        for path in arguments.tests
    }
    scores[DEV_SCORES] = pack.manifest["scores"][DEV_SCORES]
    pack.manifest.update(scores=scores, notes=arguments.notes, command=arguments.command)
    assembly.write_manifest(pack)
    card = publishing.model_card(pack, name)
    write_atomically(pack.folder / publishing.CARD, card)
    if arguments.bundle:
        aside = BUNDLED / f".{name}"
        shutil.rmtree(aside, ignore_errors=True)
        copy = Pack.open(shutil.copytree(pack.folder, aside / "new"))
        assembly.swap_in(copy, BUNDLED / name, aside / "former")
        aside.rmdir()
    else:
        publishing.publish(pack, name, arguments.folder)
        write_atomically(arguments.folder / f"{name}.md", card)
    print(card)


if __name__ == "__main__":
    main()

"""Learning how each treebank draws its enhanced graph."""

from pathlib import Path

from udpipe_swap.packs.pack import language_of
from udpipe_swap.packs.parts.enhancement import save_conventions
from udpipe_swap.syntax.enhanced.learning import learn_conventions
from udpipe_swap.training.job import Job


def train_enhancement(job: Job, folder: Path, scratch: Path) -> None:
    data = job.data
    if data.is_multilingual:
        both = {name: own + data.devs.get(name, []) for name, own in data.treebanks.items()}
        learnt = {name: learn_conventions(own, language_of(name)) for name, own in both.items()}
    else:
        # A train file of an older release often has no graph, while dev has.
        learnt = {
            job.treebank: learn_conventions(data.treebanks[data.name] + data.dev, job.language)
        }
    save_conventions(folder, learnt)

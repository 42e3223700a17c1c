"""The family of parsers: which systems, oracles and treatments of crossing arcs go together."""

from dataclasses import dataclass, replace

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import UsageError, require_choice
from udpipe_swap.model.heads.graph import GRAPH_SYSTEMS
from udpipe_swap.transitions import SYSTEMS
from udpipe_swap.trees.lifting import lift, projectivize
from udpipe_swap.trees.projectivity import nonprojective_words

DEFAULT_SYSTEM = "arc-hybrid-swap"
TREATMENTS = ("discard", "projectivize", "pseudo-projective", "keep")
MAX_BEAM = 256


def check_beam(beam: int, system: str = DEFAULT_SYSTEM) -> None:
    if not 1 <= beam <= MAX_BEAM:
        raise UsageError(f"--beam must be from 1 to {MAX_BEAM}, not {beam}")
    if beam > 1 and system in GRAPH_SYSTEMS:
        raise UsageError(f"--beam is for transition systems, and {system} is graph-based")


@dataclass(frozen=True)
class Method:
    system: str = DEFAULT_SYSTEM
    oracle: str = ""
    nonprojective: str = ""
    beam: int = 1

    def completed(self) -> "Method":
        """With the system's defaults for what is empty, or else an error that lists what exists."""
        require_choice("system", self.system, [*SYSTEMS, *GRAPH_SYSTEMS])
        check_beam(self.beam, self.system)
        oracle, can_keep = self._oracle(), True
        if system := SYSTEMS.get(self.system):
            can_keep = not system.IS_PROJECTIVE or not system(oracle).is_static
        treatment = self.nonprojective or ("keep" if can_keep else "projectivize")
        require_choice("--nonprojective", treatment, TREATMENTS)
        if treatment == "keep" and not can_keep:
            raise UsageError(
                f"--nonprojective keep needs SWAP or a dynamic oracle, and {self.system} with "
                f"{oracle} has neither: choose from {', '.join(TREATMENTS[:-1])}"
            )
        return replace(self, oracle=oracle, nonprojective=treatment)

    def _oracle(self) -> str:
        if self.system in GRAPH_SYSTEMS:
            if self.oracle:
                raise UsageError(
                    f"{self.system} is graph-based and has no oracle: leave out --oracle, "
                    f"or choose from {', '.join(SYSTEMS)}"
                )
            return ""
        oracles, wanted = SYSTEMS[self.system].ORACLES, self.oracle.lower()
        static = next(name for name in oracles if "dynamic" not in name)
        aliases = {"": oracles[0], "static": static} | {name: name for name in oracles}
        if oracle := aliases.get(wanted) or aliases.get(f"static-{wanted}"):
            return oracle
        raise UsageError(
            f"{self.system} has no oracle {self.oracle!r}: choose from {', '.join(oracles)}"
        )

    def teachable(self, sentences: list[Sentence]) -> list[Sentence]:
        """The trees to train on."""
        if self.nonprojective == "discard":
            return [sentence for sentence in sentences if not nonprojective_words(sentence.heads)]
        if self.nonprojective == "projectivize":
            return [replace(sentence, heads=projectivize(sentence.heads)) for sentence in sentences]
        if self.nonprojective == "pseudo-projective":
            trees = ((sentence, *lift(sentence.heads, sentence.deprels)) for sentence in sentences)
            return [replace(s, heads=heads, deprels=labels) for s, heads, labels in trees]
        return sentences

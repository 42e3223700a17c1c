"""What is predicted from the vectors of a batch: a table of implementations for each head."""

from udpipe_swap.model.heads.decoder import Decoder
from udpipe_swap.model.heads.graph import GRAPH_SYSTEMS
from udpipe_swap.model.heads.moves import TransitionDecoder
from udpipe_swap.model.heads.relations import BiaffineLabeller, Labeller, MlpLabeller
from udpipe_swap.model.heads.tags import FactoredTagger, JointTagger, Tagger
from udpipe_swap.transitions import SYSTEMS

TAGGERS: dict[str, type[Tagger]] = {"joint": JointTagger, "factored": FactoredTagger}
LABELLERS: dict[str, type[Labeller]] = {"mlp": MlpLabeller, "biaffine": BiaffineLabeller}
DECODERS: dict[str, type[Decoder]] = {**dict.fromkeys(SYSTEMS, TransitionDecoder), **GRAPH_SYSTEMS}

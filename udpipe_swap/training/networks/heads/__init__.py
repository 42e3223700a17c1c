"""The heads in torch, under the names that `model.heads` runs them by."""

from udpipe_swap.training.networks.heads.graph import BiaffineHead, GraphMlpHead
from udpipe_swap.training.networks.heads.head import Head
from udpipe_swap.training.networks.heads.moves import MoveHead
from udpipe_swap.training.networks.heads.relations import BiaffineRelationHead, MlpRelationHead
from udpipe_swap.training.networks.heads.tags import FactoredTagHead, JointTagHead
from udpipe_swap.transitions import SYSTEMS

TAGGERS: dict[str, type[Head]] = {"joint": JointTagHead, "factored": FactoredTagHead}
LABELLERS: dict[str, type[Head]] = {"mlp": MlpRelationHead, "biaffine": BiaffineRelationHead}
DECODERS: dict[str, type[Head]] = {
    **dict.fromkeys(SYSTEMS, MoveHead),
    "biaffine": BiaffineHead,
    "graph-mlp": GraphMlpHead,
}

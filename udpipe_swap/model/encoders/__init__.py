"""Sentences to one vector for each word."""

from udpipe_swap.model.encoders.encoder import Encoder
from udpipe_swap.model.encoders.lstm import LstmEncoder
from udpipe_swap.model.encoders.transformer import TransformerEncoder

ENCODERS: dict[str, type[Encoder]] = {"char": LstmEncoder, "xlmr": TransformerEncoder}

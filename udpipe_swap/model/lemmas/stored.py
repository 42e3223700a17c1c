"""A lemmatizer as plain data."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from udpipe_swap.kernels.arrays import Tensors
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.lemmas.lemmatizer import Guesser, Lemmatizer
from udpipe_swap.model.lemmas.table import Table
from udpipe_swap.model.vocabulary import check_labels

if TYPE_CHECKING:
    from udpipe_swap.model.lemmas.guesser import EditGuesser


@dataclass
class StoredLemmatizer:
    """`tables` holds each one's text."""

    about: dict[str, Any]
    tensors: Tensors
    tables: dict[str, str]

    @classmethod
    def of(cls, guesser: "EditGuesser") -> "StoredLemmatizer":
        about = {name: getattr(guesser, name) for name in ("language", "marks", "kept_variants")}
        return cls(
            about | {"guesser": "edits", "seen": {}},
            {"weights": guesser.weights},
            {name: table.text for name, table in vars(guesser.tables).items() if table.text},
        )

    def lemmatizer(self) -> Lemmatizer:
        about, layers = self.about, Layers(self.tensors)
        genders = Table(self.tables.get("genders", ""))
        guesser: Guesser
        if about["guesser"] == "network":
            from udpipe_swap.model.lemmas.network import NetworkGuesser

            guesser = NetworkGuesser(about, layers, genders)
        else:
            from udpipe_swap.model.lemmas.guesser import EditGuesser, Tables

            tables = Tables(*(Table(self.tables.get(each.name, "")) for each in fields(Tables)))
            weights = layers.checked("weights", np.int8, None)
            marks = about["marks"], about["kept_variants"]
            guesser = EditGuesser(about["language"], tables, weights, *marks)
        scripts = (text for script in about.get("scripts", ()) for text in script[1:])
        particle_mark = about.get("particle_mark")
        check_labels(
            [*about["seen"].values(), *about.get("marks", ()), *scripts, particle_mark or ""]
        )
        return Lemmatizer(about["language"], guesser, about["seen"], genders, particle_mark)

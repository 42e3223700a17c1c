"""A recipe: every setting of a training run, with its default."""

import tomllib
from dataclasses import dataclass, field, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from udpipe_swap.errors import UsageError, require_choice
from udpipe_swap.model.method import DEFAULT_SYSTEM, Method
from udpipe_swap.model.shape import Shape
from udpipe_swap.packs.parts.weights import Bits
from udpipe_swap.pipeline.options import ENCODERS
from udpipe_swap.training.layers.optimiser import Rates
from udpipe_swap.training.networks.step import MOVE_LOSSES, Losses, Noise, Teaching

Settings = TypeVar("Settings")
# The treebank size at which the default amounts of training are stated.
_REFERENCE_WORDS = 50_000


def scaled(amount: float, words: int) -> int:
    """An amount of training for a treebank of this size: in step with the root of its share."""
    return max(round(amount * (words / _REFERENCE_WORDS) ** 0.5), 1)


@dataclass(frozen=True)
class Schedule:
    # 0 means as many as make `words` in all, scaled to the treebank's size.
    epochs: int = 0
    words: int = 1_200_000
    batch_words: int = 800
    learning_rate: float = 0.008
    # Muon's, for the hidden layers. With 0 they go to AdamW, like the other dense weights.
    hidden_learning_rate: float = 0.025
    table_learning_rate: float = 0.035
    weight_decay: float = 0.1
    # The parser ends early, after so many more epochs, once so many have gained nothing on dev.
    patience: int = 0

    def rates(self, pretrained: float) -> Rates:
        own = self.learning_rate, self.hidden_learning_rate, self.table_learning_rate
        return Rates(*own, self.weight_decay, pretrained)

    def epochs_for(self, words: int) -> int:
        return self.epochs or min(max(round(scaled(self.words, words) / words), 1), 150)


@dataclass(frozen=True)
class TransformerSettings:
    base_model: str = "FacebookAI/xlm-roberta-base"
    layers: int = 9
    fixed_layers: int = 3
    learning_rate: float = 1e-4
    adapters: bool = False
    adapter_rank: int = 24
    adapter_learning_rate: float = 7e-4
    # The layers above it learn about so many more times from each of its vectors.
    replays: int = 4
    # It reads each sentence once, and only the layers above it learn, many times as fast.
    frozen: bool = False
    # With a limit, the parser learns from about so many words of each treebank.
    treebank_words: int = 0


@dataclass(frozen=True)
class Distillation:
    # Each epoch adds this many teacher-labelled words for each gold word.
    ratio: float = 4.0
    # If given, it adds this many in all, however much gold there is.
    epoch_words: int = 0
    max_words: int = 2_000_000
    soft_targets: bool = True
    teacher_vectors: bool = True
    # The native tokenizer also learns from so many words, as the teacher's tokenizer cut them.
    tokenizer_words: int = 0


@dataclass(frozen=True)
class Storage:
    """What a network's size in a pack depends on, beside its shape."""

    # What a weight takes on average once the pack is compressed; at most 8.
    matrix_bits: float = 8.0
    table_bits: float = 8.0
    words: int = 30_000
    pieces: int = 40_000

    @property
    def bits(self) -> Bits:
        return Bits(self.matrix_bits, self.table_bits)


@dataclass(frozen=True)
class LemmatizerSettings:
    # It lists so many of the lexicon's lemmas, the commonest first, at about 4 bytes each.
    lemmas: int = 90_000


@dataclass(frozen=True)
class StanzaSettings:
    """Steps are for a treebank of 50,000 words. The flags go to Stanza's trainers after ours."""

    # With 0, the pack has no tokenizer of Stanza's.
    tokenizer_steps: int = 500
    tagger_steps: int = 1000
    tokenizer_flags: str = ""
    mwt_flags: str = ""
    tagger_flags: str = ""
    # Whether the weights are rounded to few values, which compress to a third.
    rounded: bool = False


@dataclass(frozen=True)
class Recipe:
    encoder: str = "tags"
    system: str = DEFAULT_SYSTEM
    # Empty means the system's own default.
    oracle: str = ""
    nonprojective: str = ""
    beam: int = 1
    # Whether arc-hybrid may look ahead with the arc scorer, where dev shows that it helps.
    lookahead: bool = True
    # Whether it also learns from simplemma's lemmas and wordfreq's words, where there are any.
    lexicon: bool = True
    seed: int = 1
    # Which defaults the tables below have. The classes' own are those of the large network.
    size: str = "small"
    network: Shape = field(default_factory=Shape)
    noise: Noise = field(default_factory=Noise)
    losses: Losses = field(default_factory=Losses)
    parser: Schedule = field(default_factory=Schedule)
    native_tokenizer: Schedule = Schedule(words=700_000, batch_words=1000)
    lemmatizer: LemmatizerSettings = field(default_factory=LemmatizerSettings)
    transformer: TransformerSettings = field(default_factory=TransformerSettings)
    distillation: Distillation = field(default_factory=Distillation)
    storage: Storage = field(default_factory=Storage)
    stanza: StanzaSettings = field(default_factory=StanzaSettings)

    @property
    def method(self) -> Method:
        return Method(self.system, self.oracle, self.nonprojective, self.beam)

    @property
    def teaching(self) -> Teaching:
        return Teaching(self.noise, self.losses, self.oracle)


SIZES = ("small", "large")
_FOR_SMALL = {
    "network": {
        "word_width": 48,
        "piece_width": 48,
        "filters": 48,
        "feature_width": 16,
        "units": 96,
        "tag_hidden": 128,
        "move_hidden": 96,
        "arc_width": 64,
    },
    "noise": {"dropout": 0.25},
    "parser": {"words": 1_700_000},
}
# A teacher's text wins back what a still narrower network loses.
_FOR_SMALL_STUDENT = {"network": {"units": 80, "move_hidden": 64, "arc_width": 32}}
_FOR_TRANSFORMER = {
    "network": {"context_width": 384, "layers": 2, "units": 128, "word_width": 16, "arc_width": 64},
    "noise": {"dropout": 0.2, "input_dropout": 0.1, "forget": 2, "label_smoothing": 0.03},
    "parser": {
        "words": 150_000,
        "batch_words": 300,
        "learning_rate": 0.003,
        "hidden_learning_rate": 0.008,
        "table_learning_rate": 0.02,
        "weight_decay": 0.05,
    },
}
_FOR_STUDENT = {
    "noise": {"dropout": 0.2, "input_dropout": 0.12},
    "parser": {
        "words": 600_000,
        "batch_words": 1200,
        "learning_rate": 0.006,
        "hidden_learning_rate": 0.018,
        "weight_decay": 0.06,
    },
}
_FOR_FINE_TUNING = {
    "parser": {
        "words": 600_000,
        "batch_words": 400,
        "learning_rate": 0.001,
        "hidden_learning_rate": 0,
        "table_learning_rate": 0.005,
    },
    "native_tokenizer": {
        "words": 200_000,
        "learning_rate": 0.001,
        "hidden_learning_rate": 0,
        "table_learning_rate": 0.005,
    },
}


def build_recipe(*choices: dict[str, Any], student: bool = False, init: bool = False) -> Recipe:
    """The defaults for this kind of training, and then each of `choices` in turn."""
    recipe = Recipe()
    for choice in choices:
        recipe = updated(recipe, choice)
    is_transformer = recipe.encoder == "xlmr"
    is_small = recipe.size == "small" and not (is_transformer or init)
    kinds: list[tuple[bool, dict[str, Any]]] = [
        (is_small, _FOR_SMALL),
        (is_small and student, _FOR_SMALL_STUDENT),
        (is_transformer, _FOR_TRANSFORMER),
        (student and not is_transformer, _FOR_STUDENT),
        (init and not is_transformer, _FOR_FINE_TUNING),
    ]
    for choice in (*(defaults for applies, defaults in kinds if applies), *choices):
        recipe = updated(recipe, choice)
    _check(recipe)
    return replace(recipe, **vars(recipe.method.completed()))


def _check(recipe: Recipe) -> None:
    require_choice("encoder", recipe.encoder, ENCODERS)
    require_choice("size", recipe.size, SIZES)
    recipe.network.check(recipe.encoder)
    require_choice("losses.moves", recipe.losses.moves, MOVE_LOSSES)
    if max(recipe.noise.dropout, recipe.noise.input_dropout) > 0.95:
        raise UsageError("a dropout must be at most 0.95")
    if min(recipe.parser.batch_words, recipe.native_tokenizer.batch_words) < 1:
        raise UsageError("batch_words must be at least 1")
    if not all(1 <= bits <= 8 for bits in recipe.storage.bits):
        raise UsageError("storage.matrix_bits and storage.table_bits must be from 1 to 8")


def updated(settings: Settings, changes: dict[str, Any], prefix: str = "") -> Settings:
    assert is_dataclass(settings) and not isinstance(settings, type)
    names = [entry.name for entry in fields(settings)]
    values = {}
    for name, value in changes.items():
        if name not in names:
            raise UsageError(f"unknown setting {prefix}{name}: choose from {', '.join(names)}")
        old = getattr(settings, name)
        if is_dataclass(old) and isinstance(value, dict):
            value = updated(old, value, f"{prefix}{name}.")
        elif isinstance(old, float) and type(value) is int:
            value = float(value)
        if type(value) is not type(old) or (isinstance(value, int | float) and not value >= 0):
            like = "a table" if is_dataclass(old) else f"a value like {old!r}"
            raise UsageError(f"the setting {prefix}{name} takes {like}, not {value!r}")
        values[name] = value
    return replace(settings, **values)


def read_config(path: Path) -> dict[str, Any]:
    try:
        config = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        updated(Recipe(), config)
    except OSError as error:
        raise UsageError(f"{path}: cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None
    return config

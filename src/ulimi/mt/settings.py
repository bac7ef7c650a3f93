"""The settings of a translator, and of the loop that back-translates for it."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveInt, model_validator

from ulimi.nn.settings import Share, TrainingSettings, TransformerSettings
from ulimi.settings import Settings


class ModelSettings(TrainingSettings):
    """What every kind of translator has."""

    label_smoothing: Share = 0.1
    # Directions are read in proportion to their sizes to the power of one over this.
    temperature: Annotated[float, Field(ge=1)] = 2.0


class TranslatorSettings(TransformerSettings, ModelSettings):
    """The defaults here are only a base: `ulimi.mt.sizing` fits them to the corpus and the budget."""

    arch: Literal["transformer", "rnn"] = "transformer"
    decoders: Literal["shared", "separate"] = "shared"  # for several target languages
    encoder_layers: PositiveInt = 3
    decoder_layers: PositiveInt = 1
    encoder_hidden: PositiveInt = 1024
    decoder_hidden: PositiveInt = 1024
    units: Literal["bpe", "unigram", "char", "word", "morfessor"] = "bpe"
    vocabulary: PositiveInt = 2000
    spelling_weight: NonNegativeFloat = 1.0  # of a unit's letter n-grams, against 1 for its own vector
    lexicon_weight: NonNegativeFloat = 3.0  # and of its translations' vectors
    source_dropout: Share = 0.0  # the share of units hidden from the encoder
    target_dropout: Share = 0.0  # and from the decoder's input
    bpe_dropout: Share = 0.0
    joined: Share = 0.0  # the share of pairs that each epoch joins two by two
    least_share: Share = 0.9
    length_penalty: NonNegativeFloat = 1.5
    repetition_penalty: Annotated[float, Field(ge=1)] | None = None  # None fits it to the targets

    @model_validator(mode="after")
    def _parts_suit_each_other(self) -> Self:
        if self.bpe_dropout and self.units != "bpe":
            raise ValueError(f"bpe_dropout needs units=bpe, not {self.units}")
        if self.arch == "rnn" and self.width % 32:
            raise ValueError(f"an RNN's width ({self.width}) must be a multiple of 32")
        return self


# What trained weights fix.
INHERITED = (
    *("arch", "width", "heads", "norm", "positions", "units", "vocabulary"),
    *("encoder_layers", "decoder_layers", "encoder_hidden", "decoder_hidden"),
)


class LoopSettings(Settings):
    """`ulimi.mt.claims` suits those that are None to the text and the budget."""

    glosses: bool | None = None  # Whether round 1's sources, and half of a later round's, are glosses.
    tagged: bool | None = None
    # Of the target units read. `natural` adds the synthetic pairs to the real ones as they are.
    synthetic_share: Annotated[float, Field(gt=0, le=1)] | Literal["natural"] | None = None
    synthesis: Literal["greedy", "beam", "sample"] = "greedy"
    # A round goes on from its `own` direction's last model or starts `fresh`. With `either`, the first
    # backward model also goes on from the forward one.
    starts: Literal["either", "own", "fresh"] = "either"
    best_backward: bool = True  # A round translates with the backward model best on dev, or else the latest.
    # Shares of the budget for round 0 and for the first backward model.
    forward_share: Annotated[float, Field(gt=0, lt=1)] | None = None
    backward_share: Annotated[float, Field(gt=0, lt=1)] | None = None
    # In their place, steps for each stage.
    backward_steps: PositiveInt | None = None
    forward_steps: PositiveInt | None = None
    round_steps: PositiveInt | None = None

    @model_validator(mode="after")
    def _steps_come_together(self) -> Self:
        if len({steps is None for steps in (self.backward_steps, self.forward_steps, self.round_steps)}) > 1:
            raise ValueError("give all of backward_steps, forward_steps and round_steps, or none")
        if (self.forward_share or 0) + (self.backward_share or 0) >= 1:
            raise ValueError("forward_share and backward_share leave nothing for the rounds")
        return self

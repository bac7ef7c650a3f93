"""A neural language model's settings. `sizing` fits the ones not given to the text and the budget."""

from typing import Literal, Self

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt, field_validator, model_validator

from ulimi.nn.settings import Share, TrainingSettings, TransformerSettings

LANES = 16
# What the weights mean. A model that goes on from another keeps these.
SHAPE = (
    "body",
    "wiring",
    "width",
    "hidden",
    "layers",
    "feed_forward",
    "heads",
    "norm",
    "positions",
    "tied",
    "scale_inputs",
    "phrases",
    "phrase_width",
)


class NeuralSettings(TransformerSettings, TrainingSettings):
    body: Literal["lstm", "qrnn", "transformer"] = "lstm"
    units: str = "bpe"
    vocabulary: PositiveInt | None = None
    spelling_weight: NonNegativeFloat = 1.0  # of a unit's letter n-grams, against 1 for its own vector
    scale_inputs: bool = (
        True  # embeddings enter with unit variance, which the published SGD rates cannot bear
    )
    tied: bool = True  # the output layer is the embedding table
    phrases: NonNegativeInt = 0  # the most runs of two or three units that get a vector of their own
    phrase_count: PositiveInt = 8  # the fewest times that such a run occurs
    phrase_width: PositiveInt = 32
    phrase_dropout: Share = 0.0

    heads: PositiveInt = 1
    layers: PositiveInt = 1
    hidden: PositiveInt = 512  # a recurrent layer's size
    feed_forward: NonNegativeInt = 0  # the size of the feed-forward layer after each, if residual
    # `stacked`: layers feed each other, and the last has the embedding's width. `projected`: it has `hidden`,
    # and a matrix follows. `residual`: each is a normalised branch, as in a Transformer.
    wiring: Literal["stacked", "projected", "residual"] = "residual"

    dropout: Share = 0.0  # on each residual branch
    input_dropout: Share = 0.0
    hidden_dropout: Share = 0.0  # between stacked layers
    output_dropout: Share = 0.0
    variational: bool = True  # these three keep one mask over time
    embedding_dropout: Share = 0.0  # of whole units
    weight_dropout: Share = 0.0  # DropConnect
    activation_penalty: NonNegativeFloat = 0.0  # AR
    change_penalty: NonNegativeFloat = 0.0  # TAR

    lanes: PositiveInt = 32  # stretches of text read side by side
    bptt: PositiveInt = 64  # units of each in a batch, which is also a Transformer's window
    variable_bptt: bool = False
    run: NonNegativeInt = 8  # batches before a lane jumps elsewhere with a fresh state; 0 for never
    donor_ratio: NonNegativeFloat = 4.0  # the most donor text in an epoch, against 1 for the target's

    @field_validator("hidden", "feed_forward", "width")
    @classmethod
    def _fill_whole_lanes(cls, size: int) -> int:
        """The kernels take sixteen features at a time."""
        return size + -size % LANES

    @model_validator(mode="after")
    def _transformers_feed_forward(self) -> Self:
        if self.body == "transformer" and not self.feed_forward:
            raise ValueError("a Transformer needs feed_forward above zero")
        return self

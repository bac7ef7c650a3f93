"""A translator's settings, and the published configurations."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveInt, model_validator

from ulimi.nn.settings import Share, TrainingSettings, TransformerSettings
from ulimi.settings import Overrides


class TranslatorSettings(TransformerSettings, TrainingSettings):
    """The defaults here are only a base: `ulimi.mt.sizing` fits them to the corpus and the budget."""

    encoder_layers: PositiveInt = 3
    decoder_layers: PositiveInt = 1
    encoder_hidden: PositiveInt = 1024
    decoder_hidden: PositiveInt = 1024
    units: Literal["bpe", "unigram", "char", "word", "morfessor"] = "bpe"
    vocabulary: PositiveInt = 2000
    spelling_weight: NonNegativeFloat = 1.0  # of a unit's letter n-grams, against 1 for its own vector
    lexicon_weight: NonNegativeFloat = 3.0  # and of its translations' vectors
    label_smoothing: Share = 0.1
    source_dropout: Share = 0.0  # the share of units hidden from the encoder
    target_dropout: Share = 0.0  # and from the decoder's input
    bpe_dropout: Share = 0.0
    joined: Share = 0.0  # the share of pairs that each epoch joins two by two
    least_share: Share = 0.9
    length_penalty: NonNegativeFloat = 1.5
    repetition_penalty: Annotated[float, Field(ge=1)] | None = None  # None fits it to the targets

    @model_validator(mode="after")
    def _only_bpe_has_merges_to_drop(self) -> Self:
        if self.bpe_dropout and self.units != "bpe":
            raise ValueError(f"bpe_dropout needs units=bpe, not {self.units}")
        return self


PRESETS: dict[str, Overrides] = {
    "beegun-2021": {
        "encoder_layers": 6,
        "decoder_layers": 6,
        "width": 512,
        "heads": 8,
        "encoder_hidden": 2048,
        "decoder_hidden": 2048,
        "norm": "post",
        "positions": "sinusoidal",
        "vocabulary": 10_000,
        "spelling_weight": 0,
        "lexicon_weight": 0,
        "dropout": 0.1,
        "label_smoothing": 0.1,
        "source_dropout": 0,
        "target_dropout": 0,
        "bpe_dropout": 0,
        "joined": 0,
        "optimiser": "adamw",
        "learning_rate": 7e-4,
        "embedding_rate": 1,
        "weight_decay": 0,
        "clip": 0,
        "schedule": "inverse_sqrt",
        "warmup": 4000,
        "batch_tokens": 4096,
        "epochs": 15,
        "checks": 15,
        "patience": 5,
        "least_share": 0,
        "length_penalty": 1,
        "repetition_penalty": 1,
        "min_words": 5,
    },
}

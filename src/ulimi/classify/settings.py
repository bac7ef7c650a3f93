"""A classifier's settings, and the published configuration."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from ulimi import pretrained
from ulimi.errors import UlimiError, unknown_name
from ulimi.nn.settings import Budget, Share, TrainingSettings
from ulimi.pretrained.settings import TuningSettings
from ulimi.settings import Overrides, Settings, preset_values
from ulimi.text import StrPath


class LinearSettings(Settings):
    marks: bool = False  # true tells apart words that differ only in tone marks or other diacritics
    lead: NonNegativeFloat = 40.0  # how many more times a text's first word counts
    shortest_gram: PositiveInt = 4
    longest_gram: PositiveInt = 6
    min_texts: PositiveInt | None = None  # that hold a feature; None is 2, or 1 for few texts
    word_share: Annotated[float, Field(ge=0, le=1)] | None = None  # against n-grams; None chooses on dev
    focus: NonNegativeFloat = 0.5  # how far features that lean to one label are raised
    cost: PositiveFloat = 1.0  # the support vector machine's C
    bayes: NonNegativeFloat = 1.0  # the weight of naive Bayes beside it
    rounds: NonNegativeInt = 4  # of learning from unlabelled text
    folds: Annotated[int, Field(ge=2)] = 5

    @model_validator(mode="after")
    def _grams_are_in_order(self) -> Self:
        if self.shortest_gram > self.longest_gram:
            raise ValueError("shortest_gram must not be more than longest_gram")
        return self


class NetworkSettings(TrainingSettings):
    marks: bool = False
    stop_words: NonNegativeInt = 40  # each language's commonest, which are removed
    max_words: PositiveInt = 250  # of those that remain
    crop: PositiveInt = 30  # training reads a random stretch of this many of them
    dimensions: PositiveInt = 100
    window: PositiveInt = 10  # of skip-gram; a wide one finds topics rather than grammar
    vector_epochs: NonNegativeInt | None = None  # of skip-gram; 0 starts from random vectors
    pull: Annotated[float, Field(ge=0, le=0.5)] = 0.5  # of the way from a word to its translations
    hidden: PositiveInt = 64  # in each direction
    dense: PositiveInt = 128
    pooling: Literal["mean", "max", "last"] = "mean"
    dropout: Share = 0.3
    word_dropout: Share = 0.2
    delta: NonNegativeFloat = 1e-4  # on the squared distances between the classes' weight vectors
    optimiser: Literal["muon", "adamw"] = "adamw"
    learning_rate: PositiveFloat = 6e-3
    embedding_rate: PositiveFloat = 3.0
    weight_decay: NonNegativeFloat = 0.01
    warmup: PositiveInt = 20
    batch_texts: PositiveInt = 32
    average: Share = 0.3
    checks: PositiveInt = 1
    patience: PositiveInt = 6
    precision: Literal["fp32"] = "fp32"


class TunedSettings(TuningSettings):
    max_pieces: PositiveInt = 256  # from the start of each text
    batch_texts: PositiveInt = 16
    check_epochs: PositiveFloat = 1.0
    patience: PositiveInt = 2


TUNED = "pretrained"
ARCHITECTURES: dict[str, type[LinearSettings] | type[NetworkSettings]] = {
    "linear": LinearSettings,
    "bilstm": NetworkSettings,
    "siamese": NetworkSettings,
}

PRESETS: dict[str, Overrides] = {
    "abdullah-2022": {
        "arch": "siamese",
        "dimensions": 300,
        "window": 5,
        "max_words": 250,
        "crop": 250,
        "hidden": 128,
        "dense": 128,
        "pooling": "last",
        "dropout": 0,
        "word_dropout": 0,
        "learning_rate": 1e-4,
        "embedding_rate": 1,
        "beta2": 0.999,
        "epsilon": 1e-7,
        "weight_decay": 0,
        "clip": 0,
        "schedule": "constant",
        "warmup": 1,
        "average": 0,
        "epochs": 100,
        "patience": 100,
    },
}


@dataclass(frozen=True)
class Asked:
    """What a user asked for, checked."""

    arch: str
    settings: LinearSettings | NetworkSettings | TunedSettings
    budget: Budget

    @classmethod
    def of(
        cls,
        arch: str | None,
        preset: str | None,
        settings: Overrides | None,
        budget: Budget,
        base: StrPath | None = None,
    ) -> Self:
        if "batch_tokens" in (settings or {}):
            raise UlimiError("A classifier's batches are counted in texts. Give --set batch_texts=N.")
        if base:
            if arch or preset:
                raise UlimiError(f"{base} has its own architecture. Leave out --arch and --preset.")
            pretrained.require_extra(base)
            return cls(TUNED, TunedSettings.of(settings), budget)
        published: dict[str, Any] = dict(preset_values(preset, PRESETS))
        usual, epochs = published.pop("arch", "linear"), published.pop("epochs", None)
        arch = arch or usual
        if arch not in ARCHITECTURES:
            raise unknown_name("architecture", arch, ARCHITECTURES)
        if arch == "linear" and (preset or budget.steps or budget.epochs):
            raise UlimiError(
                "--preset, --steps and --epochs are for the neural classifiers. "
                "Leave them out, or add --arch bilstm or --arch siamese."
            )
        checked = ARCHITECTURES[arch].of(published, settings)
        return cls(arch, checked, budget if budget.limited else Budget(epochs=epochs))

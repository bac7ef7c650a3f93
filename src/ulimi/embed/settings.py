"""The settings of skip-gram and of alignment, and the published configuration."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from ulimi.settings import Overrides, Settings


class VectorSettings(Settings):
    dimensions: PositiveInt = 100
    window: Annotated[int, Field(gt=0, le=10_000)] = 5
    negatives: Annotated[int, Field(gt=0, le=10_000)] = 5
    epochs: PositiveInt | None = None  # None gives a small corpus more
    min_count: PositiveInt | None = None  # None keeps rarer words of a small corpus
    learning_rate: Annotated[float, Field(gt=0, le=1)] = 0.05
    sample: NonNegativeFloat = 1e-4  # words with a larger share of the text are skipped at random
    subword: bool = False  # fastText: a word is also the sum of its letter n-grams
    marks: bool = True  # false makes one word of spellings with and without tone marks


class AlignSettings(Settings):
    refinements: NonNegativeInt = 3  # the most rounds; those that do not help are left out
    pull: Annotated[float, Field(ge=0, le=0.5)] = 0.0  # of the way from a word to its translations
    held_out: Annotated[float, Field(ge=0, lt=1)] = 0.2  # the share of entries that measures precision


PRESETS: dict[str, Overrides] = {"abdullah-2022": {"dimensions": 300, "window": 5, "negatives": 5}}

"""An n-gram model's settings. Whatever is None is chosen on held-out text."""

from itertools import pairwise
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from ulimi.settings import Overrides, Settings

HIGHEST_ORDER = 16


class NgramSettings(Settings):
    units: str | None = None
    vocabulary: PositiveInt | None = None
    order: int | None = Field(None, ge=1, le=HIGHEST_ORDER)
    # `estimated` is KenLM's closed form. `auto` is that if the order is given and there is no donor.
    discounts: Literal["auto", "estimated", "tuned"] = "auto"
    prune: tuple[NonNegativeInt, ...] = ()  # for each order, the highest count to drop
    bare: bool = False  # words in lower case, without punctuation
    pool: bool = True  # a donor's model is trained on the target's text too

    @field_validator("prune", mode="before")
    @classmethod
    def _as_typed(cls, value: Any) -> Any:
        return value.strip("[]()").replace(",", " ").split() if isinstance(value, str) else value

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if any(self.prune[:1]) or any(low > high for low, high in pairwise(self.prune)):
            raise ValueError("prune must begin with 0 and never fall, as in prune=0,0,1")
        if self.bare and self.units != "word":
            raise ValueError("bare needs units=word")
        return self


PRESETS: dict[str, Overrides] = {
    "speech": {"units": "word", "order": 4, "bare": True},
    "abulimiti-2020": {"units": "morfessor", "order": 3, "discounts": "estimated", "pool": False},
}

"""What `ulimi segment train` can be told."""

from typing import Literal

from pydantic import Field

from ulimi.settings import Overrides, Settings


class SegmentSettings(Settings):
    method: str = "bpe"
    size: int | None = Field(None, gt=0)
    # For Morfessor: how much a word's frequency matters, and the text's cost against the lexicon's.
    counts: Literal["types", "log", "tokens"] = "types"
    corpus_weight: float = Field(1.0, gt=0)


PRESETS: dict[str, Overrides] = {
    "hayward-2020": {"method": "bpe", "size": 5_000},
    "beegun-2021": {"method": "bpe", "size": 10_000},
    "abulimiti-2020": {"method": "morfessor"},
}

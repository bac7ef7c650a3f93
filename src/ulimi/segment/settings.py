"""What `ulimi segment train` can be told."""

from pydantic import Field

from ulimi.settings import Overrides, Settings


class SegmentSettings(Settings):
    method: str = "bpe"
    size: int | None = Field(None, gt=0)


PRESETS: dict[str, Overrides] = {
    "hayward-2020": {"method": "bpe", "size": 5_000},
    "beegun-2021": {"method": "bpe", "size": 10_000},
}

"""A fine-tuned translator's settings."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field, NonNegativeInt, PositiveInt

from ulimi.mt.lesson import Lesson
from ulimi.mt.settings import ModelSettings
from ulimi.mt.sizing import epochs_within, real_units
from ulimi.nn.settings import Budget
from ulimi.pretrained import settings as tuning
from ulimi.settings import Overrides

if TYPE_CHECKING:
    from ulimi.nn.machine import Team
    from ulimi.pretrained.hub import Base

# On a CPU more steps matter more than steady ones, and a small batch costs it no speed.
BATCH_TOKENS = {"cpu": 400, "cuda": 4000}


class TunedSettings(tuning.TuningSettings, ModelSettings):
    new_pieces: NonNegativeInt | None = None  # subwords for a language that the base spells out; None chooses
    repetition_penalty: Annotated[float, Field(ge=1)] = 1.0
    dev_pairs: PositiveInt = 150  # of each direction, at each check


def suited(
    base: "Base", lesson: Lesson, budget: Budget, team: "Team", given: Overrides, flops: float
) -> dict[str, Any]:
    batch = given.get("batch_tokens", BATCH_TOKENS.get(team.device.type, BATCH_TOKENS["cuda"]))
    epochs = epochs_within(budget, real_units(lesson), flops / base.inner_weights, batch * team.size)
    return {"batch_tokens": batch} | tuning.suited(base, team.device, epochs, given)

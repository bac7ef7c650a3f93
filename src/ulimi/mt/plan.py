"""From what was asked, the corpus and the budget to a translator's settings."""

import json
import logging
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ulimi import store
from ulimi.corpus import UNFILTERED, CleanSettings
from ulimi.errors import UlimiError, unknown_name
from ulimi.mt.settings import PRESETS, TranslatorSettings
from ulimi.nn.machine import Team, fast_precision
from ulimi.nn.settings import Budget
from ulimi.settings import Overrides, preset_values
from ulimi.text import Pairs

logger = logging.getLogger(__name__)

ARCHITECTURES = ("transformer",)
PLAN_FILE = "plan.json"


@dataclass(frozen=True)
class Asked:
    """The settings that a user gave, checked. The others are chosen."""

    model: dict[str, Any]
    cleaning: dict[str, Any]
    budget: Budget

    @classmethod
    def of(
        cls, arch: str, preset: str | None, settings: Overrides | None, clean: bool, budget: Budget
    ) -> Self:
        if arch not in ARCHITECTURES:
            raise unknown_name("architecture", arch, ARCHITECTURES)
        published = dict(preset_values(preset, PRESETS))
        epochs = published.pop("epochs", None)
        values = {**published, **({} if clean else UNFILTERED), **(settings or {})}
        kinds = TranslatorSettings, CleanSettings
        known = [name for kind in kinds for name in kind.model_fields]
        for name in values.keys() - known:
            raise unknown_name("setting", name, known)
        model, cleaning = (
            {name: values[name] for name in values if name in kind.model_fields} for kind in kinds
        )
        if "heads" not in model and "width" in model:
            model["heads"] = 1
        checked = (
            TranslatorSettings.of(model).model_dump(include=set(values)),
            CleanSettings.of(cleaning).model_dump(include=set(values)),
        )
        return cls(*checked, budget if budget.limited else Budget(epochs=epochs))

    def cleaning_settings(self) -> CleanSettings:
        return CleanSettings.of({"keep_shared_numbering": True}, self.cleaning)


def choose(asked: Asked, train: Pairs, team: Team, threads: int) -> TranslatorSettings:
    precision = asked.model.get("precision", "auto")
    precision = fast_precision(team.device) if precision == "auto" else precision
    base = dict(
        positions="sinusoidal", width=192, heads=4, encoder_hidden=512, decoder_hidden=512, learning_rate=6e-3
    )
    return TranslatorSettings.of(base, asked.model, {"precision": precision})

"""What a user asked for, checked, and the settings that a run then uses."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ulimi.corpus import UNFILTERED, CleanSettings
from ulimi.errors import unknown_name
from ulimi.mt import sizing
from ulimi.mt.settings import PRESETS, TranslatorSettings
from ulimi.nn import checkpoint
from ulimi.nn.machine import Team, fast_precision, nominal_flops
from ulimi.nn.settings import Budget
from ulimi.settings import Overrides, preset_values
from ulimi.text import Pairs

logger = logging.getLogger(__name__)

ARCHITECTURES = ("transformer",)


@dataclass(frozen=True)
class Asked:
    """The settings that a user gave. The others are chosen."""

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
        # A width given alone gets heads that divide it, so it need only suit one head.
        checked = (
            TranslatorSettings.of({"heads": 1}, model).model_dump(include=set(values)),
            CleanSettings.of(cleaning).model_dump(include=set(values)),
        )
        return cls(*checked, budget if budget.limited else Budget(epochs=epochs))

    def cleaning_settings(self) -> CleanSettings:
        return CleanSettings.of({"keep_shared_numbering": True}, self.cleaning)


def choose(asked: Asked, train: Pairs, team: Team, scratch: Path) -> TranslatorSettings:
    """A resumed run keeps its first choice, which another machine or `--threads` could change."""
    if earlier := checkpoint.settings_in(scratch):
        return TranslatorSettings.of(earlier)
    precision = asked.model.get("precision", "auto")
    precision = fast_precision(team.device) if precision == "auto" else precision
    flops = team.size * nominal_flops(team.device, precision)
    values = sizing.suited(train, asked.budget, flops, team.size, asked.model) | {"precision": precision}
    automatic = (f"{name}={value}" for name, value in values.items() if asked.model.get(name) != value)
    settings = TranslatorSettings.of(values)
    logger.info(f"Chosen for this corpus and budget, on {team.device.type}: {' '.join(automatic)}")
    return settings

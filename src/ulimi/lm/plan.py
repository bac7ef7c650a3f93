"""What a user asked of `lm train`, checked before any work."""

from dataclasses import dataclass
from typing import Any, Self

from ulimi.errors import UlimiError, unknown_name
from ulimi.lm import ngram_settings
from ulimi.lm.neural import presets
from ulimi.lm.neural.settings import NeuralSettings
from ulimi.lm.ngram_settings import NgramSettings
from ulimi.nn.settings import Budget
from ulimi.settings import Overrides, preset_values

NGRAM = "ngram"
ARCHITECTURES = (NGRAM, "neural", *presets.ARCHITECTURES)
PRESETS = {
    name: {"arch": NGRAM, **values} for name, values in ngram_settings.PRESETS.items()
} | presets.PRESETS


@dataclass(frozen=True)
class Asked:
    """The settings that a user gave, or a preset did. The others are chosen."""

    arch: str
    settings: dict[str, Any]
    budget: Budget

    @classmethod
    def of(
        cls, arch: str | None, preset: str | None, given: Overrides, budget: Budget, continues: bool
    ) -> Self:
        values = {**preset_values(preset, PRESETS), **given}
        published = values.pop("arch", None) if preset else None
        if arch and arch not in ARCHITECTURES:
            raise unknown_name("architecture", arch, ARCHITECTURES)
        if arch and published and arch != published:
            raise UlimiError(
                f"The preset {preset} is for --arch {published}, not {arch}. Leave out one of them."
            )
        arch = arch or published or ("neural" if continues else NGRAM)
        if arch != NGRAM:
            # Sizes that are still to be chosen need only be possible.
            checked = NeuralSettings.of({"feed_forward": 16}, values).model_dump(include=set(values))
            if "body" in values:
                raise UlimiError("The body follows from --arch. Give that instead.")
            return cls(arch, checked, budget)
        if budget.limited or continues:
            raise UlimiError(
                "--minutes, --steps, --epochs and --init are for neural models, and an n-gram model is only "
                "counted. Add --arch neural, or leave them out."
            )
        return cls(arch, NgramSettings.of(values).model_dump(include=set(values)), budget)

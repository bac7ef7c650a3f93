"""Checked settings: what `--preset` and `--set key=value` become."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from ulimi.errors import UlimiError, unknown_name

Overrides = Mapping[str, Any]


class Settings(BaseModel):
    """Base of every flat group of settings."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def of(cls, *layers: Overrides | None) -> Self:
        """Settings from layers of values, later ones winning. Values may be text, as typed."""
        values = {key: value for layer in layers for key, value in (layer or {}).items()}
        for key in values:
            if key not in cls.model_fields:
                raise unknown_name("setting", key, cls.model_fields)
        try:
            return cls(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            reason = problem["msg"].removeprefix("Value error, ")
            subject = f"{problem['loc'][0]}={problem['input']}" if problem["loc"] else "these settings"
            raise UlimiError(f"Cannot use {subject}: {reason[0].lower()}{reason[1:]}.") from None


def preset_values(name: str | None, presets: Mapping[str, Overrides]) -> Overrides:
    if name is None:
        return {}
    if name not in presets:
        raise unknown_name("preset", name, presets)
    return presets[name]

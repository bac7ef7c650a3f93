"""What a user asked for, checked, and the settings that a run then uses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ulimi import pretrained
from ulimi.corpus import UNFILTERED, CleanSettings
from ulimi.errors import UlimiError, unknown_name
from ulimi.mt import sizing
from ulimi.mt.lesson import Lesson
from ulimi.mt.loading import is_pretrained, read_translator
from ulimi.mt.presets import PRESETS
from ulimi.mt.settings import INHERITED, LoopSettings, ModelSettings, TranslatorSettings
from ulimi.mt.tuned import settings as tuned_settings
from ulimi.mt.tuned.settings import TunedSettings
from ulimi.nn import choosing
from ulimi.nn.machine import Team
from ulimi.nn.settings import Budget
from ulimi.settings import Overrides, Settings, preset_values
from ulimi.text import StrPath

if TYPE_CHECKING:
    from ulimi.pretrained.hub import Base

ARCHITECTURES = ("transformer", "rnn")


@dataclass(frozen=True)
class Asked:
    """The settings that a user gave. The others are chosen."""

    model: dict[str, Any]
    cleaning: dict[str, Any]
    loop: dict[str, Any]
    budget: Budget
    tuned: bool = False  # Whether the model is, or comes from, a pretrained one.
    base: StrPath | None = None
    like: str | None = None

    @classmethod
    def of(
        cls,
        arch: str | None,
        preset: str | None,
        settings: Overrides | None,
        clean: bool,
        budget: Budget,
        base: StrPath | None = None,
        like: str | None = None,
        init: StrPath | None = None,
    ) -> Self:
        tuned = _is_tuned(base, like, init, arch)
        kind = TunedSettings if tuned else TranslatorSettings
        if arch not in (None, *ARCHITECTURES):
            raise unknown_name("architecture", str(arch), ARCHITECTURES)
        published = dict(preset_values(preset, PRESETS))
        epochs = published.pop("epochs", None)
        values = {
            **published,
            **({"arch": arch} if arch else {}),
            **({} if clean else UNFILTERED),
            **(settings or {}),
        }
        kinds: list[type[Settings]] = [kind, CleanSettings, LoopSettings]
        known = [name for one in kinds for name in one.model_fields]
        for name in values.keys() - known:
            if name in TranslatorSettings.model_fields:
                raise UlimiError(
                    f"A pretrained model has no setting {name}. Leave it out, or the preset that has it."
                )
            raise unknown_name("setting", name, known)
        model, cleaning, loop = (
            {name: values[name] for name in values if name in one.model_fields} for one in kinds
        )
        # A width given alone gets heads that divide it, so it need only suit one head.
        checked = (
            kind.of({} if tuned else {"heads": 1}, model),
            CleanSettings.of(cleaning),
            LoopSettings.of(loop),
        )
        model, cleaning, loop = (one.model_dump(include=set(values)) for one in checked)
        return cls(
            model, cleaning, loop, budget if budget.limited else Budget(epochs=epochs), tuned, base, like
        )

    def cleaning_settings(self) -> CleanSettings:
        return CleanSettings.of({"keep_shared_numbering": True}, self.cleaning)

    def base_for(self, lesson: Lesson) -> "Base":
        from ulimi.pretrained.hub import Base

        start = lesson.start / pretrained.FOLDER if lesson.start else self.base
        return Base(pretrained.name(start or ""), translates=True)


def check_rounds(
    mono: Sequence[Any], mono_source: Sequence[Any], rounds: int | None, limit: int | None, backward: Any
) -> int:
    """How many rounds to run: none without monolingual text."""
    given = {
        "--mono-source": mono_source or None,
        "--rounds": rounds,
        "--mono-limit": limit,
        "--backward": backward,
    }
    for option, value in given.items():
        if value is not None and not mono:
            raise UlimiError(
                f"{option} is for back-translation, which needs text in the target language. Add --mono."
            )
        if isinstance(value, int) and value < 1:
            raise UlimiError(f"{option} must be 1 or more, not {value}.")
    if mono_source and rounds == 1:
        raise UlimiError(
            "--mono-source trains the backward model for a later round. Give --rounds 2 or more."
        )
    return rounds or (2 if mono_source else len(mono[:1]))


def choose(asked: Asked, lesson: Lesson, budget: Budget, team: Team, scratch: Path) -> ModelSettings:
    if asked.tuned:
        fitting = partial(tuned_settings.suited, asked.base_for(lesson), lesson, budget, team, asked.model)
        return choosing.choose(TunedSettings, asked.model, fitting, team, scratch)
    given = asked.model | (_inherited(lesson.start, asked.model) if lesson.start else {})
    suited = partial(sizing.suited, lesson, budget, processes=team.size, given=given)
    return choosing.choose(TranslatorSettings, asked.model, suited, team, scratch)


def _is_tuned(base: StrPath | None, like: str | None, init: StrPath | None, arch: str | None) -> bool:
    if init is not None and (base is not None or pretrained.is_base(init)):
        raise UlimiError(
            "--init takes a translator that Ulimi trained, and --base a pretrained one. Give one."
        )
    model = base or (init if init is not None and is_pretrained(init) else None)
    if model is None:
        if like:
            raise UlimiError("--like names a language of a pretrained model. Add --base, or leave it out.")
        return False
    if arch:
        raise UlimiError(f"{model} has its own architecture. Leave out --arch.")
    pretrained.require_extra(model)
    return True


def _inherited(init: StrPath, given: Overrides) -> dict[str, Any]:
    earlier = read_translator(init).settings["model"]
    for name in INHERITED:
        if given.get(name, earlier[name]) != earlier[name]:
            raise UlimiError(
                f"{init} has {name}={earlier[name]}, which --init keeps. Leave out that setting."
            )
    return {name: earlier[name] for name in INHERITED}

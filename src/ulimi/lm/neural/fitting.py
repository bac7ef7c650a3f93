"""From text to a trained network."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch

from ulimi.errors import UlimiError
from ulimi.lm.fitted import Fitted
from ulimi.lm.material import Material
from ulimi.lm.model import LanguageModel, load
from ulimi.lm.neural import sizing
from ulimi.lm.neural.network import Network, table_rows
from ulimi.lm.neural.phrases import common_phrases
from ulimi.lm.neural.predictor import Neural
from ulimi.lm.neural.presets import ARCHITECTURES
from ulimi.lm.neural.settings import SHAPE, NeuralSettings
from ulimi.lm.neural.task import LanguageTask
from ulimi.lm.plan import Asked
from ulimi.lm.unit_learning import UnitPlan, known_units
from ulimi.lm.units import Pieces, Units
from ulimi.nn import choosing
from ulimi.nn.blending import with_spelling
from ulimi.nn.claim import Claim
from ulimi.nn.loop import Trainer
from ulimi.nn.schedule import Schedule
from ulimi.store import LOG_FILE
from ulimi.text import StrPath

DEV_WORDS, DEV_SHARE = 10_000, 0.1  # Enough to rank a run's own checkpoints.
CLOSING_SECONDS = 1.5
MOST_WORDS = 20_000  # Of a word model: its softmax costs as much as its vocabulary.


def fit(
    material: Material, asked: Asked, plan: UnitPlan, init: StrPath | None, claim: Claim, started: float
) -> Fitted:
    team, folds = claim.team, material.folds(DEV_WORDS, plan.seed, DEV_SHARE)
    if not folds:
        raise UlimiError(
            "There are too few different lines to hold some out. Give more text, or a --dev file."
        )
    (train, dev), earlier = folds[0], None if init is None else _earlier(init, asked)
    if earlier:
        units = earlier[0].units
    else:
        size = MOST_WORDS if plan.method == "word" else None
        merges = sizing.merges(train.words) if plan.method in ("bpe", "unigram") else None
        units = replace(plan, size=plan.size or size, merges=merges).learn(
            [train, *material.donors], material.vocabulary
        )
    text, donors, held = (
        units.encode(train).ids,
        [units.encode(one).ids for one in material.donors],
        units.encode(dev),
    )
    given = (
        asked.settings
        | {"units": units.method, "vocabulary": len(units)}
        | (_shape(earlier[1]) if earlier else {})
    )
    settings = team.ask_leader(
        lambda: _settings(asked, given, len(text), sum(map(len, donors)), claim, bool(earlier))
    )

    torch.manual_seed(plan.seed)
    keys = earlier[1].weights().get("phrases.keys") if earlier else None
    if settings.phrases and not earlier:
        keys = common_phrases(
            np.concatenate([text, *donors]), len(units), settings.phrase_count, settings.phrases
        )
    network = Network(settings, len(units), _blend(units, settings.spelling_weight), keys)
    if earlier:
        network.load_weights(earlier[1].weights())
    dev_size = float(units.spelling_bits(dev, held).sum()), int(dev.characters.sum())
    state = Trainer(
        network.to(team.device),
        LanguageTask(text, donors, held.ids, *dev_size, settings, team.size),
        Schedule(settings, asked.budget, CLOSING_SECONDS),
        team,
        scratch=claim.scratch,
        log=claim.folder / LOG_FILE,
        seed=plan.seed,
        started=started,
    ).run()
    network.bake()

    known, hashes = known_units(units, [text, *donors], material.vocabulary), train.hashes
    if earlier:
        known, hashes = known | earlier[0].known, np.union1d(hashes, earlier[0].line_hashes)
    assert state.best is not None
    details = {
        "parameters": sum(parameter.numel() for parameter in network.parameters()),
        **state.summary(),
        "tokens_per_second": round(state.tokens_per_second),
        "device": team.device.type,
    }
    model = LanguageModel(units, Neural(network), known, hashes)
    return Fitted(model, settings.model_dump(), {"dev_bpc": state.best["dev"]["bpc"]}, details)


def _earlier(init: StrPath, asked: Asked) -> tuple[LanguageModel, Network]:
    model = load(init, device="cpu")
    if not isinstance(model.predictor, Neural):
        raise UlimiError(f"{init} is not a single neural model, so there are no weights to go on from.")
    network = model.predictor.network
    wanted = {**ARCHITECTURES.get(asked.arch, {}), **asked.settings}
    fixed = _shape(network) | {"units": model.units.method, "vocabulary": len(model.units)}
    for name in ("body", *asked.settings):
        if name in fixed and wanted.get(name, fixed[name]) != fixed[name]:
            raise UlimiError(
                f"{init} has {name}={fixed[name]}, which --init keeps. Leave out {name}={wanted[name]}."
            )
    return model, network


def _shape(network: Network) -> dict[str, Any]:
    """A saved table holds its finished rows, so it is not blended again."""
    return network.settings.model_dump(include=set(SHAPE)) | {"spelling_weight": 0}


def _settings(
    asked: Asked, given: dict[str, Any], tokens: int, donated: int, claim: Claim, continues: bool
) -> NeuralSettings:
    def suited(flops: float) -> dict[str, Any]:
        job = sizing.Job(tokens, donated, asked.budget, flops, claim.team.size, continues)
        return sizing.suited(asked.arch, job, given)

    return choosing.choose(NeuralSettings, asked.settings, suited, claim.team, claim.scratch)


def _blend(units: Units, weight: float) -> Any:
    if not weight:
        return None
    texts = units.segmenter.texts if isinstance(units, Pieces) else units.names()
    return with_spelling([*texts, *[""] * (table_rows(len(units)) - len(units))], weight)

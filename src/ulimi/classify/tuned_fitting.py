"""Getting a pretrained encoder ready to train as a classifier."""

from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import torch

from ulimi.classify.material import Material
from ulimi.classify.settings import Asked, TunedSettings
from ulimi.classify.tuned import TunedNetwork, TunedScorer, encode
from ulimi.nn import choosing
from ulimi.nn.machine import Team
from ulimi.pretrained import settings as tuning
from ulimi.pretrained.adapting import adapt
from ulimi.pretrained.hub import Base
from ulimi.pretrained.tuning import Tuned

FEWEST_PIECES, MOST_PIECES = 32, 256
EPOCHS = 3  # Under --minutes, texts are cut short enough to be read this often.


def prepare(
    name: str, material: Material, asked: Asked, team: Team, scratch: Path, seed: int
) -> tuple[TunedScorer, TunedSettings, dict[str, Any]]:
    base, given = Base(name, translates=False), asked.settings.model_dump(exclude_unset=True)
    suited = partial(_suited, base, len(material.train), asked, team, given)
    settings = choosing.choose(TunedSettings, given, suited, team, scratch)
    texts = [line for example in material.train for line in (example.text, example.translation) if line]
    adapted = adapt(base.vocabulary, [[*texts, *material.unlabelled]], trim=settings.trim)
    vocabulary = adapted.vocabulary
    read = encode(vocabulary, [*texts, *(example.text for example in material.dev)], settings.max_pieces)
    used = chain(map(vocabulary.ids.__getitem__, vocabulary.roles.values()), *(ids.tolist() for ids in read))
    torch.manual_seed(seed)
    tuned = Tuned(base, base.model(settings.dropout, material.labels), adapted, used, settings)
    network = TunedNetwork(tuned.model, vocabulary, settings.precision).train()
    scorer = TunedScorer(vocabulary, network, settings.max_pieces, tuned=tuned)
    return scorer, settings, {"base": base.origin | adapted.details}


def _suited(
    base: Base, texts: int, asked: Asked, team: Team, given: dict[str, Any], flops: float
) -> dict[str, Any]:
    budget, most = asked.budget, min(MOST_PIECES, base.config.max_position_embeddings - 4)
    pieces_a_second = flops / (6 * base.inner_weights)
    pieces = budget.minutes and 60 * budget.minutes * pieces_a_second / texts
    most = given.get("max_pieces") or min(max(round((pieces or EPOCHS * most) / EPOCHS), FEWEST_PIECES), most)
    epochs = budget.passes(texts, TunedSettings.of(given).batch_texts, pieces_a_second / most, EPOCHS)
    return {"max_pieces": most} | tuning.suited(base, team.device, epochs, given)

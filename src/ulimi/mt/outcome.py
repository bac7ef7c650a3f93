"""A finished loop's model folder: the round that is best on dev, with every stage kept inside it."""

import logging
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ulimi import store
from ulimi.mt import card, claims
from ulimi.mt.claims import BACKWARD, FORWARD
from ulimi.mt.loading import ROUNDS_FOLDER

logger = logging.getLogger(__name__)

Stages = Mapping[str, store.Manifest]  # By the names of their folders, in the order in which they ran.


def finish(
    job: store.Job, scratch: Path, stages: Stages, totals: Callable[[], dict[str, Any]]
) -> store.Manifest:
    """`totals` gives further details, once the copying is done."""
    for name in stages:
        shutil.copytree(scratch / name, job.folder / ROUNDS_FOLDER / name.removeprefix(f"{FORWARD}-"))
    names = [name for name in stages if name.startswith(FORWARD)]
    scores = [stages[name].scores["dev_chrf"] for name in names]
    number = scores.index(max(scores))
    best, own = stages[names[number]], shutil.ignore_patterns(store.MANIFEST_FILE, store.CARD_FILE)
    shutil.copytree(scratch / names[number], job.folder, ignore=own, dirs_exist_ok=True)
    _tell(scores, number, best.details["dev_held_out"])
    fewest = min(stages[name].details["steps"] for name in names)
    if fewest < best.settings["model"]["warmup"]:
        logger.warning(f"A round had only {fewest:,} steps. Give a larger budget, or fewer --rounds.")
    details = best.details | totals()
    details |= {
        "best_round": number,
        "rounds": [_row(stages, number) for number in range(len(names))],
        "steps": sum(stage.details["steps"] for stage in stages.values()),
    }
    readme = card.write(best.settings["model"], best.scores, details)
    return job.finish(
        languages=best.languages, settings=best.settings, scores=best.scores, details=details, card=readme
    )


def _row(stages: Stages, number: int) -> dict[str, Any]:
    forward, backward = stages[claims.name(FORWARD, number)], stages.get(claims.name(BACKWARD, number))
    return {
        "round": number,
        "dev_chrf": forward.scores["dev_chrf"],
        "backward_dev_chrf": backward and backward.scores["dev_chrf"],
        **{key: forward.details[key] for key in ("synthetic_pairs", "steps")},
    }


def _tell(scores: list[float], best: int, held_out: bool) -> None:
    logger.info(
        "Dev chrF++ by round: " + ", ".join(f"{number}: {one:.1f}" for number, one in enumerate(scores))
    )
    if best == 0:
        logger.warning(
            "The monolingual text did not help on dev, so the model is round 0, which never read it."
        )
    if held_out:
        logger.warning(
            "Dev was held out of the training pairs, so this choice favours their domain. If the monolingual "
            "text is nearer to yours, give --dev from that domain, "
            f"or try {ROUNDS_FOLDER}/{len(scores) - 1} in the model's folder."
        )

"""The plan of a back-translation loop: what its rounds read, and each stage's claim on the budget."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from ulimi import stats
from ulimi.mt import sizing
from ulimi.mt.lesson import Lesson
from ulimi.mt.monolingual import Monolingual
from ulimi.mt.settings import LoopSettings
from ulimi.nn.machine import Team, fast_precision, nominal_flops
from ulimi.nn.schedule import DECAY
from ulimi.nn.settings import Budget

FORWARD, BACKWARD = "forward", "backward"
# Until the real pairs have been read this often, they teach more than synthetic ones do.
REAL_EPOCHS = 2
LEAST_FORWARD, MOST_FORWARD = 0.2, 0.7
LEAST_SYNTHETIC, USUAL_SYNTHETIC, MOST_SYNTHETIC = 0.2, 0.5, 0.7
MOST_GLOSSED_UNITS = 2e6  # Some 50,000 pairs. More should train a backward network that can be trusted.
SAMPLE_SENTENCES = 30_000
# Of what round 0 leaves. Going on from the forward model, the backward one needs few steps.
WARM_BACKWARD, COLD_BACKWARD = 0.2, 0.35


def name(role: str, number: int) -> str:
    return f"{role}-{number}"


def settled(plan: LoopSettings, lesson: Lesson, mono: Monolingual, pretrained: bool) -> LoopSettings:
    """`pretrained` is whether the backward model starts from more than these pairs."""
    small = not pretrained and sizing.real_units(lesson) < MOST_GLOSSED_UNITS
    wants_a_network = bool(plan.model_fields_set & {"synthesis", "backward_share", "backward_steps"})
    glosses = small and not wants_a_network if plan.glosses is None else plan.glosses
    # A tag would keep what glosses teach from ordinary sources, which have none.
    chosen = {"glosses": glosses, "tagged": not glosses if plan.tagged is None else plan.tagged}
    return plan.model_copy(update=chosen | {"synthetic_share": plan.synthetic_share or _share(lesson, mono)})


def claims(plan: LoopSettings, rounds: int, forward: float, warm: bool, given: bool) -> dict[str, float]:
    """In the order in which they run. Given as steps, the claims are a budget in themselves.

    `given` is whether the user gave a backward model. With glosses, none is needed before round 2.
    """
    forward = plan.forward_share or min(forward, 0.9 * (1 - (plan.backward_share or 0)))
    backward = plan.backward_share or (1 - forward) * (WARM_BACKWARD if warm else COLD_BACKWARD)
    backwards = range(1 if given or plan.glosses else 0, rounds)
    first = backwards[:0] if given else backwards[:1]
    # Each later backward model claims a quarter of what the round after it does.
    each = (1 - forward - backward * len(first)) / (rounds + (len(backwards) - len(first)) / 4)
    found = {}
    for number in range(rounds + 1):
        found[name(FORWARD, number)] = plan.round_steps or each if number else plan.forward_steps or forward
        if number in first:
            found[name(BACKWARD, number)] = plan.backward_steps or backward
        elif number in backwards:
            found[name(BACKWARD, number)] = plan.round_steps or each / 4
    return found


def peak(weights: Mapping[str, float], number: int) -> float:
    """A round's highest rate, as a share: where one run through all the rounds would have come down to."""
    forward = [weight for stage, weight in weights.items() if stage.startswith(FORWARD)]
    return min(1.0, sum(forward[number:]) / sum(forward) / DECAY)


def forward_share(lesson: Lesson, budget: Budget, team: Team) -> float:
    """What the smallest network needs to learn the real pairs."""
    shape, flops = sizing.SHAPES[0], team.size * nominal_flops(team.device, fast_precision(team.device))
    # Its softmax costs about half as much again.
    speed, batch = flops / (1.5 * shape.weights), shape.batch_tokens * team.size
    epochs = sizing.epochs_within(budget, sizing.real_units(lesson), speed, batch)
    return min(max(REAL_EPOCHS / epochs, LEAST_FORWARD), MOST_FORWARD)


def _share(lesson: Lesson, mono: Monolingual) -> float:
    """The monolingual text's weight in the mixture with the real targets that best explains dev's words."""
    if lesson.held_out:  # Such a dev says nothing of the domain that the user wants.
        return USUAL_SYNTHETIC
    real, dev = ([line for pairs in part for line in pairs.target] for part in (lesson.real, lesson.dev))
    further = [line for lines in mono.values() for line in lines[:SAMPLE_SENTENCES]]
    *texts, wanted = (Counter(" ".join(lines).lower().split()) for lines in (further, real, dev))
    likely = np.array([[one[word] for word in wanted.elements()] for one in texts], float)
    likely = likely[:, likely.any(axis=0)] / [[one.total()] for one in texts]
    weight = stats.fit_weights(likely)[0] if likely.size else USUAL_SYNTHETIC
    return round(float(np.clip(weight, LEAST_SYNTHETIC, MOST_SYNTHETIC)), 2)

"""The stages of a back-translation loop, and each one's claim on the budget."""

from ulimi.mt import sizing
from ulimi.mt.lesson import Lesson
from ulimi.mt.settings import LoopSettings
from ulimi.nn.machine import Team, fast_precision, nominal_flops
from ulimi.nn.settings import Budget

FORWARD, BACKWARD = "forward", "backward"
# Until the real pairs have been read this often, they teach more than synthetic ones do.
REAL_EPOCHS = 4
LEAST_FORWARD, MOST_FORWARD = 0.25, 0.7
# Of what round 0 leaves. Going on from the forward model, the backward one needs few steps.
WARM_BACKWARD, COLD_BACKWARD = 0.2, 0.35


def name(role: str, number: int) -> str:
    return f"{role}-{number}"


def claims(
    plan: LoopSettings, rounds: int, forward: float, warm: bool, trains_backward: bool
) -> dict[str, float]:
    """In the order in which they run. Given as steps, the claims are a budget in themselves."""
    forward = plan.forward_share or min(forward, 0.9 * (1 - (plan.backward_share or 0)))
    backward = plan.backward_share or (1 - forward) * (WARM_BACKWARD if warm else COLD_BACKWARD)
    # Each later backward model claims a quarter of what the round after it does.
    each = (1 - forward - backward * trains_backward) / (rounds + (rounds - 1) / 4)
    found = {name(FORWARD, 0): plan.forward_steps or forward}
    found |= {name(BACKWARD, 0): plan.backward_steps or backward} if trains_backward else {}
    for number in range(1, rounds + 1):
        found[name(FORWARD, number)] = plan.round_steps or each
        if number < rounds:
            found[name(BACKWARD, number)] = plan.round_steps or each / 4
    return found


def forward_share(lesson: Lesson, budget: Budget, team: Team) -> float:
    """What the smallest network needs to learn the real pairs."""
    shape, flops = sizing.SHAPES[0], team.size * nominal_flops(team.device, fast_precision(team.device))
    # Its softmax costs about half as much again.
    speed, batch = flops / (1.5 * shape.weights), shape.batch_tokens * team.size
    epochs = sizing.epochs_within(budget, sizing.real_units(lesson), speed, batch)
    return min(max(REAL_EPOCHS / epochs, LEAST_FORWARD), MOST_FORWARD)

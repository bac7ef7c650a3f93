"""One output folder for a team of processes, of which only the leader writes."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ulimi.nn.machine import Team
from ulimi.store import Job, Manifest


@dataclass(frozen=True)
class Claim:
    team: Team
    finished: Manifest | None
    folder: Path
    scratch: Path
    job: Job | None  # The leader's.

    def finish(self, write: Callable[[Job], Manifest]) -> Manifest:
        def lead() -> Manifest:
            assert self.job is not None
            return write(self.job)

        return self.team.ask_leader(lead)


@contextmanager
def claiming(team: Team, build: AbstractContextManager[Job]) -> Iterator[Claim]:
    """`build` is a call of `store.build`, not yet entered."""
    with ExitStack() as held:
        jobs: list[Job] = []

        def enter() -> tuple[Manifest | None, Path, Path]:
            jobs.append(held.enter_context(build))
            return jobs[0].finished, jobs[0].folder, jobs[0].scratch

        yield Claim(team, *team.ask_leader(enter), jobs[0] if jobs else None)

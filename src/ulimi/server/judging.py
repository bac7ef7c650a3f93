"""A blind comparison of two translators."""

import asyncio
import hmac
import logging
import os
import random
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field

from ulimi import store, text
from ulimi.errors import UlimiError
from ulimi.server.shelf import TRANSLATOR, Served, Shelf
from ulimi.server.votes import Vote, VoteFile
from ulimi.text import Direction
from ulimi.text.table import inert

logger = logging.getLogger(__name__)

Choice = Literal["first", "second", "tie"]

MOST_LINES = 2_000  # They are translated before the server starts, and nobody judges more.


class Item(BaseModel):
    ticket: str = Field(description="To send back with the vote.")
    source: str
    first: str
    second: str


class Turn(BaseModel):
    item: Item | None = Field(description="None when this judge has seen every line.")
    done: int
    total: int


class Tally(BaseModel):
    models: list[str]
    wins: list[int]
    ties: int
    identical: int = Field(description="Lines that both translate alike, which nobody is shown.")
    judges: int
    lines: int = Field(description="Those on which the votes favour one model. The rest is over these.")
    share: float | None = Field(description="The percentage of them that favour the first model.")
    interval: tuple[float, float] | None = Field(description="At 95%, by Clopper and Pearson.")
    p_value: float | None = Field(description="By the two-sided sign test.")


@dataclass
class Judging:
    names: list[str]
    lines: dict[str, tuple[str, str, str]]  # By line number, shuffled: the source and its two translations.
    identical: int
    comparison: str
    file: VoteFile
    _secret: bytes = field(default_factory=lambda: os.urandom(16))
    _saving: asyncio.Lock = field(default_factory=asyncio.Lock)

    @classmethod
    def open(cls, shelf: Shelf, source: Path, votes: Path, encoding: str | None) -> Self:
        pair = _pair(shelf)
        read = text.read_lines(source, lang=pair[0].languages["source"], encoding=encoding)
        numbered = {
            text.normalise(line): number
            for number, line in reversed(list(zip(read.numbers, read.lines, strict=True)))
        }
        sources = sorted(filter(None, numbered), key=numbered.__getitem__)
        comparison = store.fingerprint(
            [one.identity for one in pair], (f"{numbered[one]} {one}" for one in sources)
        )
        file = VoteFile(votes, comparison)
        # Shuffled, so that a judge who stops early has still seen a fair sample.
        sources = random.Random(comparison).sample(sources, min(len(sources), MOST_LINES))
        logger.info(f"Translating {len(sources):,} lines of {source.name} with both models.")
        rows = zip(sources, *(one.model.translate(sources) for one in pair), strict=True)
        lines = {str(numbered[line]): (line, a, b) for line, a, b in rows if a != b}
        return cls([one.name for one in pair], lines, len(sources) - len(lines), comparison, file)

    def turn(self, judge: str) -> Turn:
        left = self._left(judge)
        item = None
        if left:
            source, *both = self.lines[left[0]]
            ticket, swapped = self._ticket(judge, left[0])
            item = Item(ticket=ticket, source=source, first=both[swapped], second=both[not swapped])
        return Turn(item=item, done=len(self.lines) - len(left), total=len(self.lines))

    async def vote(self, judge: str, ticket: str, choice: Choice) -> None:
        """A judge's second vote on a line, as from a double click, is ignored."""
        line = ticket.partition("-")[0]
        expected, swapped = self._ticket(judge, line)
        if line not in self.lines or ticket != expected:
            raise UlimiError(
                "This pair was shown before the server restarted, or to another judge. Reload the page."
            )
        order, (source, a, b) = "ba" if swapped else "ab", self.lines[line]
        winner = {"first": order[0], "second": order[1], "tie": "tie"}[choice]
        now = datetime.now(UTC).isoformat(timespec="seconds")
        vote = Vote(
            now, judge, line, winner, order[0], source, self.names[0], a, self.names[1], b, self.comparison
        )
        async with self._saving:
            if line in self._left(judge):
                await asyncio.to_thread(self.file.add, vote)

    def tally(self) -> Tally:
        """Judges of one line are not independent evidence about the models, so each line counts once."""
        from scipy.stats import binomtest  # Slow to import.

        votes, leads = self.file.votes, Counter[str]()
        for vote in votes:
            leads[vote.line] += (vote.winner == "a") - (vote.winner == "b")
        winners, decided = (
            Counter(vote.winner for vote in votes),
            [lead > 0 for lead in leads.values() if lead],
        )
        test = binomtest(sum(decided), len(decided)) if decided else None
        return Tally(
            models=self.names,
            wins=[winners["a"], winners["b"]],
            ties=winners["tie"],
            identical=self.identical,
            judges=len({vote.judge for vote in votes}),
            lines=len(decided),
            share=test and 100 * test.statistic,
            interval=test and tuple(100 * bound for bound in test.proportion_ci()),
            p_value=test and test.pvalue,
        )

    def _left(self, judge: str) -> list[str]:
        done = {vote.line for vote in self.file.votes if vote.judge == inert(judge)}
        return [line for line in self.lines if line not in done]

    def _ticket(self, judge: str, line: str) -> tuple[str, bool]:
        """What names a showing, and whether the second model is shown first.

        One does not give away the other.
        """
        digest = hmac.digest(self._secret, f"{line}\n{judge}".encode(), "sha256")
        return f"{line}-{digest[:8].hex()}", bool(digest[-1] & 1)


def _pair(shelf: Shelf) -> list[Served]:
    """The two translators, in the one direction that they share."""
    served = shelf.of_kind(TRANSLATOR)
    ways = {one.name: [own for own in served if own.name == one.name] for one in served}
    if len(ways) != 2:
        raise UlimiError(f"--judge compares two translators, and {len(ways)} were given.")
    shared = [[a, b] for a, b in product(*ways.values()) if Direction(**a.languages).fits(**b.languages)]
    if len(shared) != 1:
        offered = (", ".join(str(Direction(**one.languages)) for one in own) for own in ways.values())
        fault = "The translators share several directions" if shared else "The translators' languages differ"
        raise UlimiError(f"{fault} ({'; '.join(offered)}), so they cannot be compared.")
    return shared[0]

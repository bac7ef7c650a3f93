"""The routes of a blind comparison."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import Annotated

from fastapi import APIRouter
from pydantic import AfterValidator, BaseModel, Field

from ulimi import text
from ulimi.server.errors import Refusal
from ulimi.server.judging import Choice, Judging, Tally, Turn


def _printable(name: str) -> str:
    return text.normalise("".join(filter(str.isprintable, text.normalise(name))))


class Judge(BaseModel):
    judge: Annotated[
        str,
        Field(max_length=100, description="Any name. Each judges a line once."),
        AfterValidator(_printable),
    ] = ""


class Ballot(Judge):
    ticket: str = Field(max_length=100)
    choice: Choice


def router(judging: Judging) -> APIRouter:
    @asynccontextmanager
    async def holding_votes(_: object) -> AsyncIterator[None]:
        with closing(judging.file):
            yield

    routes = APIRouter(prefix="/judge", lifespan=holding_votes, responses={"4XX": {"model": Refusal}})

    @routes.post("/next")
    async def next_pair(asked: Judge) -> Turn:
        """A line that this judge has not seen, and its translations in an order that hides their models."""
        return judging.turn(asked.judge)

    @routes.post("/vote")
    async def vote(ballot: Ballot) -> Turn:
        """Save a vote, and give the next pair."""
        await judging.vote(ballot.judge, ballot.ticket, ballot.choice)
        return judging.turn(ballot.judge)

    @routes.get("/tally")
    def tally() -> Tally:
        """Every judge's votes so far."""
        return judging.tally()

    return routes

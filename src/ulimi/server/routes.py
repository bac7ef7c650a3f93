"""The routes of language models, classifiers and segmenters. A list of texts gets a list of results."""

from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field
from pydantic_core import to_json

from ulimi.server.errors import Refusal
from ulimi.server.shelf import CLASSIFIER, LANGUAGE_MODEL, SEGMENTER, Shelf
from ulimi.server.texts import ModelName, Text, Texts, listed


class TextsRequest(BaseModel):
    text: Texts
    model: ModelName = None


class SuggestRequest(BaseModel):
    text: Text = Field(description="What has been typed. After a space, the next word is offered.")
    count: int = Field(5, ge=1, le=20)
    model: ModelName = None


class Model(BaseModel):
    name: str
    kind: str
    languages: dict[str, Any]


class Models(BaseModel):
    models: list[Model]
    judging: bool = Field(description="Whether two translators are being compared.")


class Suggestion(BaseModel):
    word: str
    probability: float


class Suggestions(BaseModel):
    suggestions: list[Suggestion]


class ScoredWord(BaseModel):
    word: str
    bits: float
    unknown: bool


class ScoredToken(BaseModel):
    token: str
    log10: float


class Score(BaseModel):
    text: str
    log10: float
    bpc: float | None
    words: list[ScoredWord]
    tokens: list[ScoredToken]


class Classification(BaseModel):
    label: str
    probabilities: dict[str, float]


class Segments(BaseModel):
    pieces: list[str] = Field(description="As `ulimi segment apply` prints them.")
    words: list[list[str]] = Field(description="Each word's parts as text, with a mark kept on its letter.")


def router(shelf: Shelf, judging: bool) -> APIRouter:
    routes = APIRouter(responses={"4XX": {"model": Refusal}})

    @routes.get("/models")
    async def models() -> Models:
        """What is being served. A model that holds a segmenter is listed as one too."""
        return Models(
            models=[Model(name=one.name, kind=one.kind, languages=one.languages) for one in shelf.served],
            judging=judging,
        )

    @routes.post("/suggest")
    async def suggest(asked: SuggestRequest) -> Suggestions:
        """Complete the last word, or offer the next."""
        served = shelf.choose(LANGUAGE_MODEL, asked.model)
        found = await served.run(lambda: served.model.suggest(asked.text, asked.count))
        return Suggestions(suggestions=[Suggestion(**vars(one)) for one in found])

    @routes.post("/score", response_model=Score | list[Score])
    async def score(asked: TextsRequest) -> Response:
        """How likely each text is as a line, and what each of its words costs in bits."""
        scored = await shelf.choose(LANGUAGE_MODEL, asked.model).batched(listed(asked.text))
        return _shaped(asked, scored)

    @routes.post("/classify", response_model=Classification | list[Classification])
    async def classify(asked: TextsRequest) -> Response:
        """Each text's label, and every label's probability."""
        found = await shelf.choose(CLASSIFIER, asked.model).batched(listed(asked.text))
        return _shaped(asked, [{"label": one.label, "probabilities": one.probabilities} for one in found])

    @routes.post("/segment", response_model=Segments | list[Segments])
    async def segment(asked: TextsRequest) -> Response:
        """Cut each text into pieces."""
        return _shaped(asked, await shelf.choose(SEGMENTER, asked.model).batched(listed(asked.text)))

    return routes


def _shaped(asked: TextsRequest, results: list[dict[str, Any]]) -> Response:
    """Written as they are: making a model of each word and token would take longer than the work."""
    body = to_json(results[0] if isinstance(asked.text, str) else results, inf_nan_mode="null")
    return Response(body, media_type="application/json")

"""`/translate` and `/languages`, as LibreTranslate defines them."""

import json
from itertools import islice
from typing import Any, Literal

from fastapi import APIRouter, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError

from ulimi.errors import UlimiError
from ulimi.server.errors import Refusal
from ulimi.server.shelf import TRANSLATOR, Served, Shelf
from ulimi.server.texts import ModelName, Texts, listed
from ulimi.text import same_language
from ulimi.text.languages import english_name, short_code

UNDETERMINED = "und"  # ISO's code, for a model trained without its languages being named.
_MEDIA_TYPES = ("application/json", "application/x-www-form-urlencoded", "multipart/form-data")


class TranslateRequest(BaseModel):
    q: Texts
    source: str = Field(
        "auto", description="A language's code or name. `auto` needs there to be only one choice."
    )
    target: str | None = Field(
        None, description="It may be left out if `model` is given, or there is only one."
    )
    format: Literal["text"] = "text"
    model: ModelName = None


class Translated(BaseModel):
    translatedText: str | list[str]


class Language(BaseModel):
    code: str
    name: str
    targets: list[str]


def router(shelf: Shelf) -> APIRouter:
    routes = APIRouter(responses={"4XX": {"model": Refusal}})
    body = {"content": {media: {"schema": TranslateRequest.model_json_schema()} for media in _MEDIA_TYPES}}

    @routes.post("/translate", openapi_extra={"requestBody": {"required": True, **body}})
    async def translate(request: Request) -> Translated:
        """Translate a text or a list of them, sent as JSON or as a form. Line breaks are kept."""
        asked = await _read(request)
        texts = [text.replace("\r\n", "\n").split("\n") for text in listed(asked.q)]
        lines = iter(await _translator(shelf, asked).batched([line for text in texts for line in text]))
        translated = ["\n".join(islice(lines, len(text))) for text in texts]
        return Translated(translatedText=translated[0] if isinstance(asked.q, str) else translated)

    @routes.get("/languages")
    async def languages() -> list[Language]:
        """Each language, by its two-letter code if it has one, and those that it can be translated into."""
        pairs = [[short_code(code) for code in _direction(one)] for one in shelf.of_kind(TRANSLATOR)]
        return [
            Language(
                code=code,
                name=english_name(code),
                targets=sorted({to for source, to in pairs if source == code}),
            )
            for code in dict.fromkeys(code for pair in pairs for code in pair)
        ]

    return routes


async def _read(request: Request) -> TranslateRequest:
    fields: Any
    if "form" in request.headers.get("content-type", ""):
        async with request.form(max_files=0) as form:
            texts = form.getlist("q")
            fields = dict(form) | ({"q": texts} if len(texts) > 1 else {})
    else:
        try:
            fields = json.loads(await request.body())
        except (ValueError, RecursionError):
            raise UlimiError("Invalid request: the body is neither JSON in UTF-8 nor a form.") from None
    try:
        return TranslateRequest.model_validate(fields)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None


def _direction(served: Served) -> tuple[str, str]:
    return served.languages["source"] or UNDETERMINED, served.languages["target"] or UNDETERMINED


def _translator(shelf: Shelf, asked: TranslateRequest) -> Served:
    first = shelf.choose(TRANSLATOR, asked.model)
    offered = [one for one in shelf.of_kind(TRANSLATOR) if one.name == first.name or not asked.model]

    def fits(own: str, wanted: str | None) -> bool:
        return own == UNDETERMINED or wanted in (None, "", "auto") or same_language(own, wanted)

    fitting = [one for one in offered if all(map(fits, _direction(one), (asked.source, asked.target)))]
    fitting = [one for one in fitting if UNDETERMINED not in _direction(one)] or fitting
    if len({tuple(map(short_code, _direction(one))) for one in fitting}) == 1:
        return fitting[0]
    directions = ", ".join(dict.fromkeys(" to ".join(map(short_code, _direction(one))) for one in offered))
    cause = (
        "Name the source and the target"
        if fitting
        else f"{asked.source[:40]} to {(asked.target or 'auto')[:40]} is not supported"
    )
    raise UlimiError(f"{cause}. This server translates {directions}.")

"""Every refusal is `{"error": ...}`, as LibreTranslate's are."""

import json

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from ulimi.errors import UlimiError


class Refusal(BaseModel):
    error: str


def refusal(status: int, message: str) -> Response:
    # In ASCII, because a message may quote half a character that a client sent.
    return Response(json.dumps({"error": message}), status, media_type="application/json")


def add_to(app: FastAPI) -> None:
    @app.exception_handler(UlimiError)
    async def mistaken(_: Request, error: UlimiError) -> Response:
        return refusal(400, str(error))

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        return refusal(error.status_code, error.detail)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        problem = error.errors()[0]
        field = next(
            (part for part in problem["loc"] if isinstance(part, str) and part != "body"), "the body"
        )
        return refusal(400, f"Invalid request, in {field}: {problem['msg'].removeprefix('Value error, ')}.")

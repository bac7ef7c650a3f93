"""The text that a request may hold."""

from typing import Annotated

from fastapi import HTTPException
from pydantic import AfterValidator, Field

from ulimi.text.limits import MARKS_IN_A_ROW
from ulimi.text.unicode import TOO_MANY_MARKS

REQUEST_CHARACTERS = 50_000
REQUEST_TEXTS = 1_000


def _within_limits(value: str | list[str]) -> str | list[str]:
    texts = listed(value)
    if len(texts) > REQUEST_TEXTS or sum(map(len, texts)) > REQUEST_CHARACTERS:
        raise HTTPException(
            413,
            f"A request may hold {REQUEST_TEXTS:,} texts and {REQUEST_CHARACTERS:,} characters. "
            "Send it in parts.",
        )
    for one in texts:
        one.encode()  # JSON can spell half a surrogate pair, and this refuses it.
        if TOO_MANY_MARKS.search(one):
            raise ValueError(f"more than {MARKS_IN_A_ROW:,} combining marks follow one letter")
    return value


Text = Annotated[str, AfterValidator(_within_limits)]
Texts = Annotated[
    str | list[str], AfterValidator(_within_limits), Field(description="A text, or a list of them.")
]
ModelName = Annotated[str | None, Field(description="A name from /models. Default: the first that fits.")]


def listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value

"""The page, and the API's documentation. Neither loads anything from another site."""

from pathlib import Path
from typing import Any

from fastapi import FastAPI
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, FileSystemLoader

_HERE = Path(__file__).parent


def add_to(app: FastAPI) -> None:
    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(_HERE / "static" / "index.html")

    @app.get("/docs", include_in_schema=False)
    def docs() -> HTMLResponse:
        environment = Environment(loader=FileSystemLoader(_HERE), autoescape=True, trim_blocks=True)
        environment.filters["type_name"] = _type_name
        return HTMLResponse(environment.get_template("docs.html").render(api=app.openapi()))

    app.mount("/static", StaticFiles(directory=_HERE / "static"))


def _type_name(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        return schema["$ref"].rpartition("/")[2]
    if "anyOf" in schema:
        return " or ".join(map(_type_name, schema["anyOf"]))
    if choices := schema.get("enum", [schema["const"]] if "const" in schema else None):
        return " or ".join(f'"{choice}"' for choice in choices)
    return f"list of {_type_name(schema['items'])}" if "items" in schema else schema.get("type", "any")

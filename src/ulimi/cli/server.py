"""`ulimi serve`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ulimi.cli import common
from ulimi.cli.mt import DecodingDevice


def serve(
    models: Annotated[
        list[Path], Argument(metavar="MODEL", help="Translators, language models, classifiers or segmenters.")
    ],
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 5000,
    host: Annotated[str, Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    judge: Annotated[
        Path | None, Option(metavar="FILE", help="Source text to compare two translators on.")
    ] = None,
    votes: Annotated[Path | None, Option(metavar="FILE", help="The CSV file that keeps the votes.")] = None,
    encoding: common.Encoding = None,
    device: DecodingDevice = None,
    threads: common.Threads = None,
) -> None:
    """Serve a page to try and judge models, and an HTTP API."""
    from ulimi import server

    server.serve(
        models,
        host=host,
        port=port,
        judge=judge,
        votes=votes,
        encoding=encoding,
        device=device,
        threads=threads,
    )

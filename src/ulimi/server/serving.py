"""`ulimi serve`."""

import logging
import socket
from contextlib import suppress
from importlib.metadata import version
from ipaddress import ip_address
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from ulimi import jit, text
from ulimi.errors import UlimiError
from ulimi.server import errors, judging_routes, pages, routes, translation_routes
from ulimi.server.guard import Guard
from ulimi.server.judging import Judging
from ulimi.server.shelf import Shelf
from ulimi.text import Paths, StrPath

logger = logging.getLogger(__name__)


LOOPBACK = "127.0.0.1"


def create_app(
    models: Paths,
    *,
    judge: StrPath | None = None,
    votes: StrPath | None = None,
    local: bool = True,
    encoding: str | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> FastAPI:
    """An ASGI application that serves the models under their folders' names.

    `judge` is source text on which people compare two translators, and `votes` the CSV file that keeps their
    choices. A `local` application answers only requests addressed to this machine by a loopback name.
    """
    if (judge is None) != (votes is None):
        raise UlimiError(
            "--judge FILE and --votes FILE.csv go together: the text to compare on, and where to save."
        )
    jit.stop_interpreting()
    shelf = Shelf.load(text.path_list(models), device, threads)
    summary = "Translate, suggest words, score text, classify and segment."
    # FastAPI's own pages of documentation load their scripts from other sites.
    app = FastAPI(title="Ulimi", summary=summary, version=version("ulimi"), docs_url=None, redoc_url=None)
    app.include_router(translation_routes.router(shelf))
    app.include_router(routes.router(shelf, judging=judge is not None))
    if judge is not None and votes is not None:
        app.include_router(judging_routes.router(Judging.open(shelf, Path(judge), Path(votes), encoding)))
    pages.add_to(app)
    errors.add_to(app)
    app.add_middleware(Guard, local=local)
    return app


def serve(
    models: Paths,
    *,
    host: str = LOOPBACK,
    port: int = 5000,
    judge: StrPath | None = None,
    votes: StrPath | None = None,
    encoding: str | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> None:
    """Serve until interrupted. Port 0 takes any free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise UlimiError(
            f"Cannot listen on {host}, port {port} ({error}). Choose another --port or --host."
        ) from None
    with listener, suppress(KeyboardInterrupt):
        # Connections inherit this. Without it, each small reply waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address, port = listener.getsockname()[:2]
        local = ip_address(address).is_loopback
        app = create_app(
            models, judge=judge, votes=votes, local=local, encoding=encoding, device=device, threads=threads
        )
        if not local:
            logger.warning(
                "Anyone who can reach this machine can use the models and vote: there is no password."
            )
        logger.info(f"Serving at http://{f'[{host}]' if ':' in host else host}:{port}/ until Ctrl-C.")
        # No access log, since what people type is theirs.
        uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([listener])

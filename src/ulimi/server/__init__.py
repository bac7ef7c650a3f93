"""A page to try and judge models, and the HTTP API behind it."""

from ulimi.server.serving import create_app, serve

__all__ = ["create_app", "serve"]

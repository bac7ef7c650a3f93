"""What every request must pass before it is read, and what every response carries."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ulimi.server.errors import refusal

REQUEST_BYTES = 1 << 20

_TOO_LARGE = f"The request is larger than {REQUEST_BYTES:,} bytes. Send the text in parts."
_POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'"
_HEADERS = [(b"content-security-policy", _POLICY.encode()), (b"x-content-type-options", b"nosniff")]


class Guard:
    def __init__(self, app: ASGIApp, local: bool) -> None:
        self.app, self.local = app, local

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        received = 0

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > REQUEST_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def marking(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        fault = self._fault(Headers(scope=scope))
        return await (refusal(*fault) if fault else self.app)(scope, counting, marking)

    def _fault(self, headers: Headers) -> tuple[int, str] | None:
        host, length = headers.get("host", ""), headers.get("content-length", "0")
        # Another site's page can point its own name at this machine, or post a form here, from a user's
        # browser.
        if self.local and not _is_loopback(host):
            return (
                403,
                "This server answers only at localhost. Start it with --host to reach it by another name.",
            )
        if (
            headers.get("origin", "").startswith(("http", "null"))
            and headers["origin"].partition("://")[2] != host
        ):
            return 403, "Another site's page may not use this server."
        if not length.isdecimal() or int(length) > REQUEST_BYTES:
            return 413, _TOO_LARGE
        return None


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ip_address(name).is_loopback
    return False

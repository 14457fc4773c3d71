"""Keeps other sites' pages from using a gateway that a browser can reach."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from chartq_core.errors import ChartqError
from chartq_gateway import problems


class Guard:
    def __init__(self, app: ASGIApp, authenticated: bool) -> None:
        self._app = app
        self._authenticated = authenticated

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Headers(scope=scope)) if scope["type"] == "http" else None
        await (problems.response(refusal) if refusal else self._app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> ChartqError | None:
        host = headers.get("host", "").lower()
        # A hostile name can be made to resolve to loopback. It cannot come with a token.
        if not (self._authenticated or is_loopback(_hostname(host))):
            message = "Without CHARTQ_JWT_SECRET, the Host must be localhost or a loopback address."
            return ChartqError("invalid_host", message, 400)
        # Browsers send some requests, uploads among them, without asking first.
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return ChartqError("cross_origin", "Calls from another origin are not allowed.", 403)
        return None


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""

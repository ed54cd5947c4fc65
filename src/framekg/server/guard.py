"""Who may read the graph. It may come from private text, and any web page can aim at loopback."""

from collections.abc import Collection
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri "
    "'none'; form-action 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(
        self, app: ASGIApp, hosts: Collection[str], origins: Collection[str], public: bool
    ) -> None:
        self._app, self._origins, self._public = app, origins, public
        self._hosts = {"localhost", *(host.lower() for host in hosts)}

    def _is_ours(self, host: str) -> bool:
        """A page can point a name of its own at us (DNS rebinding), but not a bare address."""
        with suppress(ValueError):
            address = urlsplit(f"//{host}")
            if address.netloc != host or "@" in host or address.port == 0:
                return False
            return (
                address.hostname in self._hosts
                or ip_address(address.hostname or "").is_loopback
                or self._public
            )
        return False

    def _refusal(self, headers: Headers) -> PlainTextResponse | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._is_ours(host):
            return PlainTextResponse("This server does not go by that name. See --allow-host.", 400)
        if origin is None:  # an image or a script on another site; a followed link is fine
            allowed = (
                headers.get("sec-fetch-site") in (None, "none", "same-origin")
                or headers.get("sec-fetch-dest") == "document"
            )
        else:
            allowed = (
                origin.partition("://")[2] == host
                or origin in self._origins
                or "*" in self._origins
            )
        return (
            None
            if allowed
            else PlainTextResponse(
                "Other web origins may not read this graph. See --allow-origin.", 403
            )
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.add_vary_header("Accept")
            await send(message)

        refusal = self._refusal(Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_guarded)

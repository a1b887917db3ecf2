"""Who may talk to the studio: this page only, and beyond this machine only with the token."""

import secrets
import socket
from ipaddress import ip_address

from aiohttp import web
from aiohttp.typedefs import Handler

LOCAL_NAMES = ("127.0.0.1", "localhost", "::1")

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; "
    "object-src 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


class Guard:
    """Ports are not compared with ours, because a forwarded port may have any number."""

    def __init__(self, host: str, token: str | None = None) -> None:
        self._host = host.lower()
        self._is_local = self._host in LOCAL_NAMES
        self.token = token or (None if self._is_local else secrets.token_urlsafe(24))

    def install(self, app: web.Application) -> None:
        app.middlewares.append(self._check)
        app.on_response_prepare.append(_add_headers)

    @web.middleware
    async def _check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if not self._is_our_host(request):
            raise web.HTTPForbidden(text="The studio does not answer to this host name. Use the address it printed.")
        own_origins = (None, f"http://{request.host}", f"https://{request.host}")
        if request.headers.get("Origin") not in own_origins:
            raise web.HTTPForbidden(text="The studio answers only its own page.")
        if self.token:
            _require_token(request, self.token)
        return await handler(request)

    def _is_our_host(self, request: web.Request) -> bool:
        try:
            name = request.url.host or ""
        except ValueError:
            return False
        if self._is_local:
            return name in LOCAL_NAMES
        # Another site can point its own name at us, but it cannot be served from our bare address.
        return name in (*LOCAL_NAMES, self._host, socket.gethostname().lower()) or _is_address(name)


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _require_token(request: web.Request, token: str) -> None:
    """A token in the address moves into a cookie, which keeps it out of the history."""
    cookie = f"burnish-{request.url.port}"  # browsers share cookies between ports
    offered = request.query.get("token", request.cookies.get(cookie, ""))
    if not secrets.compare_digest(offered.encode(errors="replace"), token.encode()):
        raise web.HTTPUnauthorized(text="This studio needs its token. Use the whole address that it printed.")
    if "token" in request.query and request.path == "/":
        onward = web.HTTPSeeOther("/")
        onward.set_cookie(cookie, token, httponly=True, samesite="Lax")
        raise onward


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)

"""Who may use the page: this machine alone, or whoever has the token, and never another site through the browser."""

import hmac
from ipaddress import ip_address
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from stream_app.config.page import PageSettings
from stream_app.errors import UsageError

_COOKIE = "stancewatch_session"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, settings: PageSettings) -> None:
        if settings.token is None and not _is_loopback(settings.host):
            raise UsageError(
                f"serving the page on {settings.host} needs a token: "
                "set STANCEWATCH_PAGE__TOKEN to a secret of at least 16 characters"
            )
        self._token = settings.token.get_secret_value() if settings.token else None
        self._session = hmac.digest(_utf8(self._token or ""), _COOKIE.encode(), "sha256").hex()

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        # A site can point its own name at 127.0.0.1 (DNS rebinding), but cannot forge Host, nor know the token.
        if self._token is None and not _is_loopback(_host_name(request)):
            raise web.HTTPForbidden(text="open the page as localhost, or set page.token to use another name")
        if request.path.startswith(("/api/", "/metrics")):
            if _is_cross_site(request):
                raise web.HTTPForbidden(text="requests from other sites are refused")
            if not self._is_signed_in(request):
                raise web.HTTPUnauthorized(text="the token is missing or wrong", headers={"WWW-Authenticate": "Bearer"})
            if request.method not in ("GET", "HEAD") and request.content_type != "application/json":
                raise web.HTTPUnsupportedMediaType(text="send Content-Type: application/json")  # no HTML form can
        return await handler(request)

    async def open_session(self, request: web.Request) -> web.Response:
        """Trade the token for a cookie, which download links send too."""
        response = web.json_response({})
        secure = request.headers.get("Origin", "").startswith("https:")
        response.set_cookie(_COOKIE, self._session, httponly=True, samesite="Strict", secure=secure)
        return response

    def _is_signed_in(self, request: web.Request) -> bool:
        if self._token is None:
            return True
        if "Authorization" in request.headers:
            return hmac.compare_digest(_utf8(request.headers["Authorization"]), _utf8(f"Bearer {self._token}"))
        return hmac.compare_digest(_utf8(request.cookies.get(_COOKIE, "")), _utf8(self._session))


async def add_security_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


def _is_cross_site(request: web.Request) -> bool:
    """Browsers send Sec-Fetch-Site to loopback and HTTPS addresses; elsewhere Origin has to do."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] != request.host


def _host_name(request: web.Request) -> str:
    try:
        return urlsplit(f"//{request.headers.get('Host', '')}").hostname or ""
    except ValueError:
        return ""


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _utf8(text: str) -> bytes:
    return text.encode(errors="surrogateescape")

"""A service's address and token."""

import ipaddress
import os
import re

from yarl import URL

from stream_app.errors import UsageError


def address_of(typed: str, default: str) -> URL:
    """What follows `service:`: nothing, a host or a URL. A missing scheme or path is the default's."""
    usual = URL(default)
    try:
        address = URL(typed if "://" in typed else f"{usual.scheme}://{typed}") if typed else usual
    except ValueError:
        address = URL()
    if not address.host or address.scheme not in ("http", "https", "ws", "wss") or address.user or address.password:
        raise UsageError("a live source's address should be a host or a URL, with no user or password in it")
    return address.with_path(usual.path, keep_query=True) if address.path == "/" else address


def token_from(variable: str) -> str:
    token = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise UsageError(f"set the environment variable {variable} to your token for this source")
    return token


def is_loopback(url: URL) -> bool:
    try:
        return url.host == "localhost" or ipaddress.ip_address(url.host or "").is_loopback
    except ValueError:
        return False


def check_may_carry_token(url: URL) -> None:
    if url.scheme not in ("https", "wss") and not is_loopback(url):
        raise UsageError(f"{url.origin()} is not encrypted, and would expose the token: use https")

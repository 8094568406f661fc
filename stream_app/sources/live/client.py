"""Blocking HTTP and WebSocket calls to a live service."""

import asyncio
import time
from collections.abc import Awaitable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any, TypeVar

import aiohttp
from yarl import URL

from stream_app.parse.fields import BadRecord
from stream_app.parse.json_text import load_json
from stream_app.parse.limits import MAX_RECORD_CHARS
from stream_app.sources.live.access import check_may_carry_token, is_loopback

SILENCE_SECONDS = 30.0  # X sends a heartbeat every 20 s; a WebSocket is pinged

T = TypeVar("T")


class Dropped(Exception):
    """The connection failed or ended."""


class Refused(Exception):
    """The service answered with an HTTP error."""

    def __init__(self, status: int, body: str, retry_at: float | None = None) -> None:
        super().__init__(f"HTTP {status} {body[:300]!r}")
        self.status, self.body, self.retry_at = status, body, retry_at  # epoch seconds


class Client:
    """Runs aiohttp on a loop of its own, and only while the caller waits for data: a slow reader slows the socket."""

    def __init__(self, address: URL, authorization: str | None) -> None:
        self._authorization = authorization
        self._loop = asyncio.new_event_loop()
        self._session = self._wait(_session(use_proxy=not is_loopback(address)))

    def close(self) -> None:
        self._loop.run_until_complete(self._session.close())
        self._loop.close()

    def get_json(self, url: URL) -> Any:
        with self._get(url) as response:
            value = json_or_none(self._body(response, MAX_RECORD_CHARS))
        if value is None:
            raise Refused(502, "the answer is not JSON")
        return value

    def lines(self, url: URL) -> Iterator[bytes]:
        """The lines of an endless response. One that the connection cut short is left out."""
        with self._get(url) as response:
            line = bytearray()
            while chunk := self._wait(response.content.readany()):
                *ended, rest = chunk.split(b"\n")
                for piece in ended:
                    yield bytes(line + piece)
                    line.clear()
                if len(line) <= MAX_RECORD_CHARS:
                    line += rest

    @contextmanager
    def socket(self, url: URL) -> Iterator[Iterator[bytes]]:
        socket = self._wait(
            self._session.ws_connect(
                url,
                headers=self._headers(url),
                heartbeat=SILENCE_SECONDS,
                max_msg_size=MAX_RECORD_CHARS,
                timeout=aiohttp.ClientWSTimeout(ws_close=1),
            )
        )
        try:
            yield self._messages(socket)
        finally:
            with suppress(Dropped):
                self._wait(socket.close())

    def _messages(self, socket: aiohttp.ClientWebSocketResponse) -> Iterator[bytes]:
        while (message := self._wait(socket.receive())).type in (aiohttp.WSMsgType.TEXT, aiohttp.WSMsgType.BINARY):
            yield message.data.encode() if isinstance(message.data, str) else message.data

    @contextmanager
    def _get(self, url: URL) -> Iterator[aiohttp.ClientResponse]:
        response = self._wait(self._session.get(url, headers=self._headers(url)))
        try:
            if response.status != 200:
                body = self._body(response, 10_000).decode(errors="replace")
                if self._authorization:  # Weibo's errors repeat the token
                    body = body.replace(self._authorization.partition(" ")[2], "***")
                raise Refused(response.status, body, _retry_at(response.headers))
            yield response
        finally:
            response.close()

    def _body(self, response: aiohttp.ClientResponse, limit: int) -> bytes:
        body = bytearray()
        while len(body) < limit and (chunk := self._wait(response.content.readany())):
            body += chunk
        return bytes(body)

    def _headers(self, url: URL) -> dict[str, str]:
        if self._authorization is None:
            return {}
        check_may_carry_token(url)
        return {"Authorization": self._authorization}

    def _wait(self, work: Awaitable[T]) -> T:
        try:
            return self._loop.run_until_complete(work)
        except aiohttp.WSServerHandshakeError as error:
            raise Refused(error.status, error.message, _retry_at(error.headers or {})) from None
        except (aiohttp.ClientError, OSError) as error:
            raise Dropped(str(error) or type(error).__name__) from None


def json_or_none(data: bytes | str) -> Any:
    try:
        return load_json(data if isinstance(data, str) else data.decode(errors="replace"))
    except BadRecord:
        return None


async def _session(*, use_proxy: bool) -> aiohttp.ClientSession:
    timeout = aiohttp.ClientTimeout(connect=SILENCE_SECONDS, sock_read=SILENCE_SECONDS)
    return aiohttp.ClientSession(timeout=timeout, trust_env=use_proxy, headers={"User-Agent": "stancewatch"})


def _retry_at(headers: Mapping[str, str]) -> float | None:
    with suppress(ValueError):
        if seconds := headers.get("Retry-After"):
            return time.time() + int(seconds)
        if epoch := headers.get("x-rate-limit-reset"):  # X
            return int(epoch)
        if moment := headers.get("X-RateLimit-Reset"):  # Mastodon
            return datetime.fromisoformat(moment).timestamp()
    return None

"""Adapting and discovering in a child process: they take seconds of CPU that the page and the pipeline cannot spare."""

import asyncio
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson
from aiohttp import web

from stream_app.config import Settings


class Jobs:
    """Runs each job of `stream_app.page.learning` once at a time, and keeps its last outcome."""

    def __init__(self, store_path: Path, settings: Settings) -> None:
        self._context = {"store_path": store_path, "settings": settings}
        self._states: dict[str, dict[str, Any]] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def state(self, name: str) -> dict[str, Any]:
        return self._states.get(name, {"state": "idle"})

    def start(self, name: str, arguments: dict[str, Any]) -> bool:
        """False if it is already running."""
        if self.state(name)["state"] == "running":
            return False
        self._states[name] = {"state": "running", **arguments}
        self._tasks[name] = asyncio.create_task(self._run(name, arguments))
        return True

    async def stop(self, app: web.Application) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def _run(self, name: str, arguments: dict[str, Any]) -> None:
        try:
            outcome = orjson.loads(await _in_child(pickle.dumps((name, self._context | arguments))))
        except (OSError, orjson.JSONDecodeError):
            outcome = {"state": "failed", "error": f"{name} stopped unexpectedly: see the server's terminal"}
        self._states[name] = outcome | arguments


async def _in_child(request: bytes) -> bytes:
    pipe = asyncio.subprocess.PIPE
    command = sys.executable, "-P", "-m", "stream_app.page.learning"  # -P: import nothing from the current folder
    child = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
    try:
        return (await child.communicate(request))[0]
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()

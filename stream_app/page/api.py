"""The routes of the JSON API. The store is read on worker threads, so one slow request holds up no other."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import orjson
from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from stream_app.config import Settings
from stream_app.errors import StancewatchError
from stream_app.page import parameters
from stream_app.page.jobs import Jobs
from stream_app.page.parameters import Parameters
from stream_app.page.views import Views
from stream_app.store import export
from stream_app.store.database import connect, explained

View = Callable[[Views, Any], Any]

_READS: dict[str, tuple[View, type[Parameters]]] = {
    "status": (Views.status, Parameters),
    "overview": (Views.overview, parameters.Overview),
    "series": (Views.series, parameters.Series),
    "topics": (Views.topics, parameters.Topics),
    "alerts": (Views.alerts, parameters.Alerts),
    "alert": (Views.alert, parameters.OneAlert),
    "posts": (Views.posts, parameters.PostPage),
    "queue": (Views.queue, parameters.NextLabels),
}
_EXPORTS: dict[str, tuple[View, type[Parameters], export.Table]] = {
    "posts": (Views.every_post, parameters.PostSearch, export.POSTS),
    "aggregates": (Views.every_aggregate, parameters.Aggregates, export.AGGREGATES),
    "labels": (Views.every_label, Parameters, export.LABELS),
}
_EXPORT_TYPES = {"csv": "text/csv; charset=utf-8", "jsonl": "application/x-ndjson"}


class Api:
    def __init__(self, store_path: Path, settings: Settings, jobs: Jobs) -> None:
        self._store_path = store_path
        self._settings = settings
        self._jobs = jobs

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get(f"/api/{{name:{'|'.join(_READS)}}}", self._read),
            web.get(f"/api/export/{{name:{'|'.join(_EXPORTS)}}}.{{form:csv|jsonl}}", self._export, allow_head=False),
            web.put("/api/label", self._label),
            web.get("/api/{job:adapt|discover}", self._job),
            web.post("/api/{job:adapt|discover}", self._start_job),
        ]

    async def _read(self, request: web.Request) -> web.Response:
        view, accepted = _READS[request.match_info["name"]]
        return await self._answer(view, accepted.model_validate(dict(request.query)))

    async def _label(self, request: web.Request) -> web.Response:
        return await self._answer(Views.label, parameters.Label.model_validate_json(await request.read()))

    async def _answer(self, view: View, asked: Parameters) -> web.Response:
        def look_up() -> Any:
            with self._views() as views:
                return view(views, asked)

        if (answer := await asyncio.to_thread(look_up)) is None:
            raise web.HTTPNotFound(text="that is not in the store: it may have been deleted, or have expired")
        return _json(answer)

    async def _export(self, request: web.Request) -> web.StreamResponse:
        name, form = request.match_info["name"], request.match_info["form"]
        view, accepted, table = _EXPORTS[name]
        asked = accepted.model_validate(dict(request.query))

        def chunks() -> Iterator[bytes]:
            with self._views() as views:
                records = view(views, asked)
                yield from export.as_csv(records, table) if form == "csv" else export.as_jsonl(records)

        disposition = f'attachment; filename="stancewatch-{name}.{form}"'
        response = web.StreamResponse(headers={"Content-Type": _EXPORT_TYPES[form], "Content-Disposition": disposition})
        await response.prepare(request)
        remaining = chunks()
        try:
            while chunk := await asyncio.to_thread(next, remaining, b""):
                await response.write(chunk)
        except (ConnectionError, StancewatchError):
            if request.transport:  # a download that broke off must not look whole
                request.transport.abort()
        return response

    async def _job(self, request: web.Request) -> web.Response:
        return _json(self._jobs.state(request.match_info["job"]))

    async def _start_job(self, request: web.Request) -> web.Response:
        name = request.match_info["job"]
        accepted = parameters.OfTarget if name == "discover" else Parameters
        if not self._jobs.start(name, accepted.model_validate_json(await request.read() or b"{}").model_dump()):
            raise web.HTTPConflict(text=f"{name} is already running: wait for it to finish")
        return _json(self._jobs.state(name), status=202)

    @contextmanager
    def _views(self) -> Iterator[Views]:
        with explained(self._store_path), closing(connect(self._store_path)) as db:
            yield Views(db, self._settings)


@web.middleware
async def json_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except ValidationError as error:
        problems = (": ".join([*map(str, problem["loc"]), problem["msg"]]) for problem in error.errors())
        return _json({"error": "; ".join(problems)}, status=400)
    except web.HTTPError as error:
        error.text, error.content_type = orjson.dumps({"error": error.text}).decode(), "application/json"
        raise
    except StancewatchError as error:
        return _json({"error": str(error)}, status=503)


def _json(value: Any, status: int = 200) -> web.Response:
    return web.Response(body=orjson.dumps(value), status=status, content_type="application/json")

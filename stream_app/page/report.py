"""`report.html`: the page's own charts and the run's figures in one file that needs no server and no network."""

import hashlib
import html
import posixpath
import re
from base64 import b64encode
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from string import Template

import orjson

from stream_app.aggregate import Aggregate
from stream_app.config.monitoring import MonitorSettings
from stream_app.config.page import StoreSettings
from stream_app.detect import Alert
from stream_app.errors import StancewatchError
from stream_app.page import parameters
from stream_app.page.assets import StaticFile, static_files
from stream_app.page.views import Json, Views
from stream_app.store import Store, results

_ENTRY = "report.js"
_STYLES = ("styles/base.css", "styles/controls.css", "styles/charts.css", "styles/panels.css")
_IMPORT = re.compile(r'(?<=from ")\.[^"]+\.js(?=")')
_BATCH = 5000
_POINTS = 120  # per target, and fewer if there are many:
_ALL_POINTS = 6000
_MIN_POINTS = 6
_ALERTS = 100


def write_report(path: Path, aggregates: Iterable[Aggregate], alerts: Iterable[Alert]) -> None:
    """Both are read once, in bounded memory. A later record replaces an earlier one."""
    with Store(None, StoreSettings()) as store:
        records = iter(aggregates)
        while batch := list(islice(records, _BATCH)):
            store.add_aggregates(batch)
        store.add_alerts(alerts)
        figures = _figures(store)
    try:
        path.write_text(_document(figures), encoding="utf-8")
    except OSError as error:
        raise StancewatchError(f"cannot write {path}: {error.strerror}") from None


def _figures(store: Store) -> Json:
    views, names = Views(store.db, MonitorSettings()), results.targets(store.db)
    points = max(_MIN_POINTS, min(_POINTS, _ALL_POINTS // max(len(names), 1)))
    window = views.overview(parameters.Overview())["window"]  # one for all, so that they can be compared
    asked = (parameters.Series(target=name, window=window, points=points) for name in names)
    lines: list[Json] = [views.series(each) | {"alerts": []} for each in asked]
    lines.sort(key=lambda line: -sum(point["posts"] for point in line["points"]))
    alerts = views.alerts(parameters.Alerts(limit=_ALERTS + 1))["alerts"]
    return {"targets": lines, "alerts": alerts[:_ALERTS], "more_alerts": len(alerts) > _ALERTS}


def _document(figures: Json) -> str:
    files = static_files()
    style = "".join(files[name].text for name in _STYLES)
    imports = orjson.dumps({"imports": _modules(files, _ENTRY, {})}).decode()
    start = f'import "{_ENTRY}";'
    return Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8")).substitute(
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src data: {_hash(imports)} {_hash(start)}",
        style=style,
        imports=imports,
        start=start,
        figures=orjson.dumps(figures).decode().replace("<", "\\u003c"),  # no text can close its script element
        rows="".join(map(_row, figures["targets"])),
    )


def _modules(files: dict[str, StaticFile], name: str, found: dict[str, str]) -> dict[str, str]:
    """An import map of the module and all that it imports, as data URLs."""

    def include(relative: re.Match[str]) -> str:
        imported = posixpath.normpath(posixpath.join(posixpath.dirname(name), relative[0]))
        _modules(files, imported, found)
        return imported

    if name not in found:
        source = _IMPORT.sub(include, files[name].text)
        found[name] = f"data:text/javascript;base64,{b64encode(source.encode()).decode()}"
    return found


def _row(line: Json) -> str:
    """The last window with enough voices, for a viewer that runs no scripts."""
    cells = [html.escape(line["target"]), "too few voices"]
    if last := next((point for point in reversed(line["points"]) if point["enough"]), None):
        cells[1:] = "{net:+.2f} ({net_low:+.2f} to {net_high:+.2f})".format(**last["stance"]), last["end"]
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"

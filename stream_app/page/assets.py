"""The page's static files."""

from pathlib import Path
from typing import NamedTuple

_FOLDER = Path(__file__).with_name("static")
# Not `mimetypes`: on Windows it reads the registry, where .js is often text/plain, and browsers refuse such a module.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class StaticFile(NamedTuple):
    text: str
    content_type: str


def static_files() -> dict[str, StaticFile]:
    """By path under `static/`. Only these are ever served, so no request names a file on disk."""
    return {
        path.relative_to(_FOLDER).as_posix(): StaticFile(path.read_text(encoding="utf-8"), _TYPES[path.suffix])
        for path in _FOLDER.rglob("*")
        if path.suffix in _TYPES
    }

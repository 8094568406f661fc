"""Flags of the commands that serve the page."""

import argparse

from pydantic import ValidationError

from stream_app.config import Settings
from stream_app.config.page import PageSettings
from stream_app.errors import UsageError


def add_page_options(parser: argparse.ArgumentParser) -> None:
    default = PageSettings()
    parser.add_argument("--host", help=f"the page's address; any but the default, {default.host}, needs page.token")
    parser.add_argument("--port", type=int, help=f"the page's port: {default.port} by default, 0 for any free one")


def with_page_options(args: argparse.Namespace, settings: Settings) -> Settings:
    given = {name: value for name in ("host", "port") if (value := getattr(args, name)) is not None}
    try:
        return settings.model_copy(update={"page": PageSettings(**dict(settings.page) | given)})
    except ValidationError as error:
        problem = error.errors()[0]
        raise UsageError(f"--{problem['loc'][0]}: {problem['msg']}") from None

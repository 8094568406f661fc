"""`stancewatch worker`"""

import argparse
import logging
import os

from stream_app.cli.options import add_settings_options, settings_from
from stream_app.errors import StancewatchError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings_options(parser)


def run(args: argparse.Namespace) -> None:
    import asyncio

    from stream_app.worker.daemon import Daemon
    from stream_app.worker.logs import log_as_json

    async def start() -> Daemon:
        return Daemon(settings_from(args), args.config, lambda: settings_from(args))

    log_as_json()
    log, loop = logging.getLogger(__name__), asyncio.new_event_loop()
    daemon, status = loop.run_until_complete(start()), 0
    try:
        loop.run_until_complete(daemon.run())
    except StancewatchError as error:
        log.error("%s", error)
        status = error.exit_status
    except Exception:
        log.exception("the worker failed; nothing unfinished was committed")
        status = 1
    os._exit(status)  # with Kafka down, its clients' threads and tasks would never end

"""`stancewatch doctor`"""

import argparse
from collections.abc import Iterator

from stream_app.cli.options import add_settings_options, settings_from
from stream_app.config import Settings
from stream_app.errors import StancewatchError

Findings = Iterator[tuple[str, str]]  # "ok", "note" or "FAIL", and what was found


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings_options(parser)


def run(args: argparse.Namespace) -> None:
    settings, failures = settings_from(args), 0
    for examine in (_targets, _kafka, _triton):
        for verdict, finding in _caught(examine(settings)):
            print(f"{verdict:5}{finding}", flush=True)
            failures += verdict == "FAIL"
    if failures:
        raise StancewatchError(f"{failures} of the checks failed")


def _caught(findings: Findings) -> Findings:
    try:
        yield from findings
    except StancewatchError as error:
        yield "FAIL", str(error)


def _targets(settings: Settings) -> Findings:
    if settings.targets:
        yield "ok", f"{len(settings.targets)} targets"
    else:
        yield "note", "no targets: only posts that name their own `target` will be scored"


def _kafka(settings: Settings) -> Findings:
    from kafka import KafkaAdminClient
    from kafka.errors import CoordinatorNotAvailableError

    from stream_app.kafka.clients import blocking_options, explained_errors
    from stream_app.kafka.topics import missing_topics, topic_problems

    kafka = settings.kafka
    with explained_errors(kafka), KafkaAdminClient(**blocking_options(kafka)) as admin:
        yield "ok", f"Kafka answers at {kafka.bootstrap}"
        if kafka.sasl and kafka.sasl.mechanism == "PLAIN" and not kafka.tls.on:
            yield "note", "the password crosses the network in the clear: set kafka.tls"
        if missing := missing_topics(admin, kafka):
            yield "note", f"the first worker or `produce` will create {', '.join(missing)}"
        problems = topic_problems(admin, kafka)
        yield from (("FAIL", problem) for problem in problems)
        if not missing and not problems:
            yield "ok", "the topics have the right partitions and cleanup policies"
        try:
            workers = len(admin.describe_groups([kafka.prefix])[kafka.prefix]["members"])
        except CoordinatorNotAvailableError:  # no group has ever used this cluster
            workers = 0
        yield "ok" if workers else "note", f"{workers} workers in the group {kafka.prefix}"


def _triton(settings: Settings) -> Findings:
    import asyncio

    from stream_app.enrich import Model
    from stream_app.triton.backend import TritonBackend

    async def check() -> None:
        triton = TritonBackend(settings.triton, model)
        try:
            await triton.check()
        finally:
            await triton.close()

    model = Model.of(settings)
    yield "ok", f"model {model.version}"
    asyncio.run(check())
    yield "ok", f"Triton at {settings.triton.url} scores posts with these weights"

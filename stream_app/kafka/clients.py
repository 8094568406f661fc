"""Connection and security options, which kafka-python and aiokafka spell alike."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kafka.errors import KafkaError, RetriableError

from stream_app.config.kafka import KafkaSettings, Sasl, Tls
from stream_app.errors import StancewatchError, UsageError


class KafkaUnreachable(StancewatchError):
    """The broker may yet come back."""


def connection_options(settings: KafkaSettings) -> dict[str, Any]:
    protocol = "SSL" if settings.tls.on else "PLAINTEXT"
    options = {
        "bootstrap_servers": settings.bootstrap.split(","),
        "client_id": "stancewatch",
        "security_protocol": f"SASL_{protocol}" if settings.sasl else protocol,
        "ssl_context": tls_context(settings.tls),
    }
    if settings.sasl:
        options["sasl_mechanism"] = settings.sasl.mechanism
        options["sasl_plain_username"] = settings.sasl.username
        options["sasl_plain_password"] = sasl_password(settings.sasl)
    return options


def blocking_options(settings: KafkaSettings) -> dict[str, Any]:
    """For kafka-python, whose default patience suits no command line."""
    return connection_options(settings) | {"bootstrap_timeout_ms": 10_000, "reconnect_backoff_max_ms": 1000}


def tls_context(tls: Tls) -> ssl.SSLContext | None:
    if not tls.on:
        return None
    try:
        context = ssl.create_default_context(cafile=tls.ca_file)
        if tls.cert_file:
            context.load_cert_chain(tls.cert_file, tls.key_file, password="")  # never prompt
    except OSError as error:
        raise UsageError(f"kafka.tls: cannot load the files ({error.strerror}): give unencrypted PEM") from None
    return context


def sasl_password(sasl: Sasl) -> str:
    if sasl.password_file is None:
        assert sasl.password is not None
        return sasl.password.get_secret_value()
    try:
        return sasl.password_file.read_text().rstrip("\r\n")
    except (OSError, UnicodeError):
        raise UsageError(f"kafka.sasl.password_file: cannot read {sasl.password_file} as text") from None


@contextmanager
def explained_errors(settings: KafkaSettings) -> Iterator[None]:
    """Turn kafka-python's failures into ones that say what to check."""
    try:
        yield
    except RetriableError as error:
        raise KafkaUnreachable(
            f"cannot reach Kafka at {settings.bootstrap} ({error}): "
            "check that it is running, and kafka.bootstrap, kafka.tls and kafka.sasl"
        ) from None
    except KafkaError as error:
        raise StancewatchError(f"Kafka at {settings.bootstrap} refused: {error}") from None

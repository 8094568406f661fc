"""How to reach Kafka and Triton."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from stream_app.config.section import Section


def _address(value: str) -> str:
    found = re.fullmatch(r"(?:[\w.-]+|\[[0-9a-fA-F:]+\]):(\d{1,5})", value)
    if not found or not 0 < int(found[1]) < 65536:
        raise ValueError("should be host:port")
    return value


def _topic_name(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,199}", value):
        raise ValueError("should be up to 200 letters, digits, dots, dashes and underscores")
    return value


def _addresses(value: str) -> str:
    return ",".join(_address(part.strip()) for part in value.split(","))


TopicName = Annotated[str, AfterValidator(_topic_name)]


class Tls(Section):
    """With no `ca_file`, the system's authorities are trusted. Naming any file turns TLS on."""

    enabled: bool = False
    ca_file: Path | None = None
    cert_file: Path | None = None  # with key_file: a client certificate
    key_file: Path | None = None

    @property
    def on(self) -> bool:
        return bool(self.enabled or self.ca_file or self.cert_file)

    @model_validator(mode="after")
    def _certificate_has_key(self) -> Self:
        if (self.cert_file is None) != (self.key_file is None):
            raise ValueError("cert_file and key_file go together")
        return self


class Sasl(Section):
    mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "SCRAM-SHA-512"
    username: str
    password: SecretStr | None = None
    password_file: Path | None = None

    @model_validator(mode="after")
    def _one_password(self) -> Self:
        if (self.password is None) == (self.password_file is None):
            raise ValueError("give either password_file or password (STANCEWATCH_KAFKA__SASL__PASSWORD)")
        return self


class KafkaSettings(Section):
    bootstrap: Annotated[str, AfterValidator(_addresses)] = "localhost:9092"  # comma-separated
    prefix: TopicName = "stancewatch"  # the consumer group, and the start of every topic's name
    tweets_topic: TopicName | None = None  # an existing topic to read in place of <prefix>.tweets
    weibo_topic: TopicName | None = None
    partitions: int = Field(6, ge=1, le=1000)  # the most workers that can share the load
    replication: int | None = Field(None, ge=1)  # the broker's default
    retention_days: int = Field(7, ge=1)
    session_timeout_s: float = Field(15, ge=1, le=300)  # how long a dead worker keeps its partitions
    checkpoint_interval_s: float = Field(30, gt=0)  # how much aggregation a crash repeats
    tls: Tls = Tls()
    sasl: Sasl | None = None


class TritonSettings(Section):
    url: Annotated[str, AfterValidator(_address)] = "localhost:8001"  # gRPC
    timeout_s: float = Field(30, gt=0)
    requests_in_flight: int = Field(8, ge=1)
    tls: Tls = Tls()

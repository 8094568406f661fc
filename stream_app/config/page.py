"""The built-in page and the store behind it."""

from pathlib import Path

from pydantic import Field, PositiveFloat, SecretStr

from stream_app.config.section import Section


class PageSettings(Section):
    host: str = Field("127.0.0.1", min_length=1)
    port: int = Field(8765, ge=0, le=65535)  # 0 takes any free port
    token: SecretStr | None = Field(None, min_length=16)  # required on any address but loopback


class StoreSettings(Section):
    path: Path = Path("stancewatch/store.sqlite")  # for a Kafka deployment; a run keeps its store with its output
    retention_days: PositiveFloat = Field(30, le=36500)  # counted from when a record was stored, not from its date
    pseudonymise_authors: bool = False

"""How results leave the process: the metrics endpoint and direct notifications."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, SecretStr, StringConstraints, model_validator

from stream_app.config.section import Section


class MetricsSettings(Section):
    host: str = "127.0.0.1"
    port: int = Field(9464, ge=0, le=65535)
    max_unconfigured_targets: int = Field(100, ge=0)  # names that come from the input's `target` field
    max_aspects: int = Field(30, ge=0)  # distinct aspect names per target and hour


class ReceiverSettings(Section):
    """One place that alerts are sent to. Its URL holds a token or password, so it is a secret as a whole."""

    url: SecretStr | None = None
    url_file: Path | None = None
    kinds: tuple[Literal["stance_shift", "sentiment_shift", "volume_spike", "amplification"], ...] = ()  # (): all
    targets: tuple[str, ...] = ()  # (): all

    @model_validator(mode="after")
    def _has_one_url(self) -> Self:
        if (self.url is None) == (self.url_file is None):
            raise ValueError("needs either url or url_file")
        return self


class NotifySettings(Section):
    # Lower case, because that is how a name in an environment variable is read.
    receivers: dict[Annotated[str, StringConstraints(to_lower=True)], ReceiverSettings] = Field(default_factory=dict)
    max_queued: int = Field(1000, ge=1)  # alerts per receiver
    timeout_seconds: float = Field(10, gt=0, le=3600)
    first_retry_seconds: float = Field(1, gt=0, le=3600)
    give_up_seconds: float = Field(86400, gt=0)

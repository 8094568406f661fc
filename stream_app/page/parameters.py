"""What the API's requests may say. docs/api.md describes each field."""

from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator

from stream_app.config.monitoring import Duration
from stream_app.detect.record import Kind
from stream_app.store.labels import Origin, Queue
from stream_app.store.period import ALL_TIME, Period

StanceLabel = Literal["favor", "against", "none"]
Limit = Annotated[int, Field(ge=1, le=200)]


class Parameters(BaseModel):
    model_config = ConfigDict(extra="forbid")


class OfTarget(Parameters):
    target: str


class During(Parameters):
    since: AwareDatetime | None = None
    until: AwareDatetime | None = None

    def period(self, default: Period = ALL_TIME) -> Period:
        since = int(self.since.timestamp()) if self.since else default.since
        until = int(self.until.timestamp()) if self.until else default.until
        return Period(max(min(since, until), ALL_TIME.since), until)

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.since and self.until and self.since >= self.until:
            raise ValueError("since should be before until")
        return self


class Windowed(During):
    window: Duration | None = None


class Overview(Windowed):
    q: str = ""
    offset: int = Field(0, ge=0)


class Series(OfTarget, Windowed):
    points: int = Field(160, ge=2, le=2000)


class Topics(OfTarget, During):
    pass


class Aggregates(Windowed):
    target: str | None = None


class Alerts(During):
    target: str | None = None
    kind: Kind | None = None
    direction: Literal["up", "down"] | None = None
    limit: Limit = 100


class OneAlert(Parameters):
    id: str


class PostSearch(During):
    target: str | None = None
    stance: StanceLabel | None = None
    sentiment: Literal["positive", "negative", "neutral"] | None = None
    aspect: str | None = None
    lang: str | None = None
    source: str | None = None
    text: str | None = None
    distinct: bool = False
    q: str | None = Field(None, max_length=200)

    @model_validator(mode="after")
    def _has_target(self) -> Self:
        if (self.stance or self.sentiment or self.aspect) and not self.target:
            raise ValueError("stance, sentiment and aspect are toward a target: give one")
        return self


class PostPage(PostSearch):
    limit: Limit = 30
    cursor: int | None = Field(None, gt=-(2**63), lt=2**63)


class NextLabels(OfTarget):
    kind: Queue = "random"
    limit: Limit = 20


class Label(OfTarget):
    source: str
    id: str
    stance: StanceLabel | None  # None withdraws the label
    origin: Origin = "correction"

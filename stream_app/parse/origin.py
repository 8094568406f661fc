"""Where and when a record was read."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from stream_app.config.inputs import DateOrder, InputSettings


@dataclass(slots=True)
class Origin:
    position: str
    received_at: datetime  # the time of a post that states none
    settings: InputSettings
    crawled_at: datetime | None = None  # what "5分钟前" counts from, when that is not `received_at`
    find_date_order: Callable[[], DateOrder | None] | None = None  # asked only about an ambiguous date

    def inside(self, number: int) -> "Origin":
        """The origin of the nth record in this one."""
        return replace(self, position=f"{self.position}#{number}")

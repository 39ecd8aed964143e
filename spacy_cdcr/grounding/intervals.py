"""A date as a stretch of days with its precision."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

Precision = Literal["day", "weekend", "week", "month", "year"]


@dataclass(frozen=True)
class Interval:
    """From `start` to `end`, both included. `hour` is set where the text gave a clock time."""

    start: date
    end: date
    precision: Precision
    hour: int | None = None

    @classmethod
    def around(cls, day: date, precision: Precision = "day") -> "Interval":
        """The day, week, month or year that holds this day, or the weekend that ends its week."""
        monday = day - timedelta(day.weekday())
        bounds = {
            "day": (day, day),
            "weekend": (monday + timedelta(5), monday + timedelta(6)),
            "week": (monday, monday + timedelta(6)),
            "month": (day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1])),
            "year": (date(day.year, 1, 1), date(day.year, 12, 31)),
        }
        return cls(*bounds[precision], precision)

    @property
    def days(self) -> int:
        return (self.end - self.start).days + 1

    def contains(self, other: "Interval") -> bool:
        return self.start <= other.start and other.end <= self.end

    def agrees_with(self, other: "Interval") -> bool:
        return self.start <= other.end and other.start <= self.end

    def __str__(self) -> str:
        """ISO 8601: 2024-03-05, 2024-03, 2024, or a first and a last day joined by a slash."""
        size = {"day": 10, "month": 7, "year": 4}.get(self.precision)
        return self.start.isoformat()[:size] if size else f"{self.start}/{self.end}"

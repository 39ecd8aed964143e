"""Time expressions to intervals, counted from the day of publication.

dateparser supplies the names of months and weekdays, and reads numeric dates and "3 days ago".
The rules here add what it lacks: precision, and what a reporter means by a bare "Tuesday".
"""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import cache

import dateparser
from dateparser.languages import default_loader
from dateutil.relativedelta import relativedelta

from ..lang import language_data
from .intervals import Interval, Precision

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_YEAR = r"(?<![\d:.$£€])(?P<year>1[5-9]\d\d|20\d\d)(?![\d:]|'?s\b)"
_NUMERIC = r"\b(\d{4}-\d\d-\d\d|\d\d?([-/.])\d\d?\2(\d{4}|\d\d))\b"
_STEPS = {"day": "days", "weekend": "weeks", "week": "weeks", "month": "months", "year": "years"}
# Without a sign of the future, a date this far ahead of the report is still read as ahead.
_NEAR_FUTURE = timedelta(45)
# A sign of the future further from the expression than this is about something else.
_CUE_WORDS = 10


def ground_time(
    expression: str, sentence: str, today: date | None, lang: str, focus: date | None = None
) -> Interval | None:
    """None where the expression names no date, or needs a day of publication and has none.
    `focus` is the day that the story is on, for a time of day that names none."""
    with suppress(ValueError, OverflowError):  # No such day, or no such language in dateparser.
        return _reader(lang).read(expression, sentence, today, focus)
    return None


@cache
def _reader(lang: str) -> "_TimeReader":
    return _TimeReader(lang)


class _TimeReader:
    def __init__(self, lang: str) -> None:
        self.lang, self.rules = lang, language_data(lang)["times"]
        names = default_loader.get_locale(lang).info
        self.months = {
            n.lower(): at for at, key in enumerate(_MONTHS.split(), 1) for n in names[key]
        }
        # Short weekday names are also words, such as "we" and "sun".
        self.weekdays = {
            max(names[key], key=len).lower(): at for at, key in enumerate(_WEEKDAYS.split())
        }
        self.month = rf"\b(?P<month>{'|'.join(map(re.escape, self.months))})\b\.?"
        self.weekday = rf"\b({'|'.join(self.weekdays)})"

    def has(self, rule: str, text: str) -> bool:
        return re.search(self.rules[rule], text) is not None

    def read(
        self, expression: str, sentence: str, today: date | None, focus: date | None
    ) -> Interval | None:
        text = " ".join(expression.lower().split())
        text = re.sub(r"(?<=\d) ?([:/.-]) ?(?=\d)| (\.)", r"\1\2", text)
        clock = re.search(self.rules["clock"], text) or re.search(r"\b(?P<hour>\d\d?):\d\d", text)
        rest = text.replace(clock[0], " ") if clock else text
        before, _, after = sentence.partition(expression)
        near = [*before.split()[-_CUE_WORDS:], expression, *after.split()[:_CUE_WORDS]]
        future = self.has("future_cue", " ".join(near).lower())
        found = self.calendar_date(rest, today, future)
        if not found and not self.has("no_date", rest):
            found = self.relative_date(rest, today, future) if today else None
            if not found and (year := re.search(_YEAR, rest)) and not self.has("zone", rest):
                found = Interval.around(date(int(year["year"]), 1, 1), "year")
            timed = clock or self.has("part_of_day", rest) or self.has("zone", rest)
            if not found and today and timed and not self.has("anchored_elsewhere", rest):
                found = Interval.around(today if self.has("same", rest) else focus or today)
        if found and clock and found.precision == "day" and (hour := int(clock["hour"])) < 24:
            half = clock.groupdict().get("half")
            return replace(found, hour=hour % 12 + 12 * (half == "p") if half else hour)
        return found

    def calendar_date(self, text: str, today: date | None, future: bool) -> Interval | None:
        if numeric := re.search(_NUMERIC, text):
            order = self.rules["date_order"] if numeric[2] else "YMD"
            moment = dateparser.parse(
                numeric[0], languages=[self.lang], settings={"DATE_ORDER": order}
            )
            return Interval.around(moment.date()) if moment else None
        day = rf"\b(?P<day>[0-3]?\d){self.rules['ordinal']}\b"
        patterns = (
            rf"{day}{self.rules['day_month_joiner']} {self.month}",
            rf"{self.month} ?{day}",
            self.month,
        )
        if not (match := next(filter(None, (re.search(p, text) for p in patterns)), None)):
            return None
        month, number = self.months[match["month"]], int(match.groupdict().get("day", 0))
        precision: Precision = "day" if number else "month"

        def in_year(year: int) -> Interval:
            return Interval.around(date(year, month, number or 1), precision)

        if year := re.search(_YEAR, text):
            return in_year(int(year["year"]))
        if not today:
            return None
        direction = self.direction(text)
        if direction is not None and re.search(rf"\b{self.rules['units']['year']}\b", text):
            return in_year(today.year + direction)
        options = []
        for shift in (-1, 0, 1):
            with suppress(ValueError):
                options.append(in_year(today.year + shift))
        if direction == 1 or (future and direction != -1):
            ahead = [
                o
                for o in options
                if (o.start > today if direction else o.end >= today - _NEAR_FUTURE)
            ]
            return next(iter(ahead), None)
        reach = today + (_NEAR_FUTURE if number else timedelta())
        behind = [o for o in options if (o.end < today if direction == -1 else o.start <= reach)]
        return behind[-1] if behind else None

    def relative_date(self, text: str, today: date, future: bool) -> Interval | None:
        direction = self.direction(text)
        if weekday := re.search(self.weekday, text):
            shift = self.weekdays[weekday[1]] - today.weekday()
            if direction is not None and self.unit(text) == "week":
                shift += 7 * direction
            elif direction == 1 or (future and direction != -1):
                shift = shift % 7 or 7 * (direction == 1)
            else:
                shift = -(-shift % 7 or 7 * (direction == -1))
            return Interval.around(today + timedelta(shift))
        for pattern, shift in self.rules["days"].items():
            if re.search(rf"\b({pattern})\b", text):
                return Interval.around(today + timedelta(shift))
        if not (unit := self.unit(text)) or self.has("anchored_elsewhere", text):
            return None
        if counted := re.search(self.rules["counted"], text):
            names = enumerate(self.rules["numbers"], 1)
            count = next(
                (n for n, name in names if re.fullmatch(name, counted["count"])), counted["count"]
            )
            base = {"RELATIVE_BASE": datetime.combine(today, time(12))}
            in_digits = counted[0].replace(counted["count"], str(count), 1)
            moment = dateparser.parse(in_digits, languages=[self.lang], settings=base)
            return Interval.around(moment.date(), unit) if moment else None
        if unit == "weekend" and direction in (None, 0):
            direction = 0 if future or today.weekday() >= 4 else -1
        if direction is None or self.has("several", text):
            return None
        return Interval.around(today + relativedelta(**{_STEPS[unit]: direction}), unit)

    def direction(self, text: str) -> int | None:
        signs = (("back", -1), ("ahead", 1), ("same", 0))
        return next((sign for rule, sign in signs if self.has(rule, text)), None)

    def unit(self, text: str) -> Precision | None:
        units = self.rules["units"].items()
        return next((unit for unit, pattern in units if re.search(rf"\b({pattern})\b", text)), None)

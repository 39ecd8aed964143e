"""Publication dates as people and programs write them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal

from ..errors import InputError

DateOrder = Literal["day-first", "month-first"]

_MISSING = {"", "-", "?", "n/a", "#n/a", "na", "nan", "nat", "none", "null", "unknown", "\\n"}
_NUMERIC = re.compile(r"(?<![\d:./-])(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(?:\d{4}|\d\d)\b")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


def date_order_shown(value: object) -> DateOrder | None:
    """The order that a value such as 25/03/2024 gives away."""
    if numeric := _NUMERIC.search(str(value)):
        if int(numeric[1]) > 12:
            return "day-first"
        if int(numeric[3]) > 12:
            return "month-first"
    return None


def read_date(
    value: object, lang: str, order: DateOrder | None = None, remedy: str = "Write YYYY-MM-DD."
) -> str | None:
    """ISO 8601, with the time and zone where they were given. None for a missing date."""
    text = str(value).strip()
    if text.lower() in _MISSING:
        return None
    order = order or date_order_shown(text)
    numeric = _NUMERIC.search(text)
    if numeric and not order and int(numeric[1]) != int(numeric[3]):
        raise InputError(f"the date '{text}' could be day-first or month-first. {remedy}")
    moment = _parse(text, lang, order if numeric else None)
    if moment is None or not 1000 <= moment.year < 3000:
        raise InputError(f"'{text[:60]}' is not a date with day, month and year. Write YYYY-MM-DD.")
    return moment.isoformat() if moment.time() != time() else moment.date().isoformat()


def day_of(published: str | None) -> date | None:
    """The day where the article was published, which is what its "yesterday" counts from."""
    return date.fromisoformat(published[:10]) if published else None


def _parse(text: str, lang: str, order: DateOrder | None) -> datetime | None:
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text) * 86400))
    if stamp := re.fullmatch(r"(\d{9}|1\d{9})(\d{3})?(\.\d+)?", text):
        return datetime.fromtimestamp(int(stamp[1]), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(re.sub(r"^(\d{8})(\d{6})$", r"\1T\2", text))
    if len(text) > 100:
        return None
    import dateparser
    from dateparser.data import language_order

    year_first = re.match(r"\d{4}\D", text)
    return dateparser.parse(
        text,
        languages=[code for code in dict.fromkeys([lang, "en"]) if code in language_order],
        settings={
            "STRICT_PARSING": True,
            "PARSERS": ["absolute-time"],
            "DATE_ORDER": "YMD" if year_first else "MDY" if order == "month-first" else "DMY",
        },
    )

"""How long to wait before a model or a tool is tried again."""

from collections.abc import Mapping
from email.utils import parsedate_to_datetime

RETRY_WAITS = (1.0, 2.0)
LONGEST_RETRY_AFTER = 30.0


def retry_after(headers: Mapping[str, str]) -> float:
    """In seconds, or 0. A date counts from the answer's own `Date`, so the two clocks need not agree."""
    wait = headers.get("Retry-After", "")
    if wait.replace(".", "", 1).isdecimal():
        return float(wait)
    try:
        return max((parsedate_to_datetime(wait) - parsedate_to_datetime(headers.get("Date", ""))).total_seconds(), 0)
    except (ValueError, TypeError, OverflowError):
        return 0

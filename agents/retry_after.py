"""How long an HTTP answer asks its caller to wait."""

from collections.abc import Mapping
from email.utils import parsedate_to_datetime


def retry_after(headers: Mapping[str, str]) -> float:
    """In seconds, or 0. A date counts from the answer's own `Date`, so the two clocks need not agree."""
    wait = headers.get("Retry-After", "")
    if wait.replace(".", "", 1).isdecimal():
        return float(wait)
    try:
        return max((parsedate_to_datetime(wait) - parsedate_to_datetime(headers.get("Date", ""))).total_seconds(), 0)
    except (ValueError, TypeError, OverflowError):
        return 0

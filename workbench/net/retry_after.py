"""The header `Retry-After`. No HTTP library is imported here, so any client may use it."""

import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that a server asks us to wait, by a number or a date. 0 if it names neither."""
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]+(?:\.[0-9]+)?", value):
        return float(value)
    try:
        return max(mktime_tz(date) - time.time(), 0) if (date := parsedate_tz(value)) else 0
    except (ValueError, OverflowError):
        return 0

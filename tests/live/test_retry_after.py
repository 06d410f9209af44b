import subprocess
import sys
import time

import pytest

from workbench.net.retry_after import retry_after


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("120", 120),
        (" 2.5 ", 2.5),
        # 17 minutes and 10 seconds are 1,030 seconds, and the clock stands at 1,000.
        ("Thu, 01 Jan 1970 00:17:10 GMT", 30),
        ("Thu Jan  1 00:17:10 1970", 30),
        ("Thu, 01 Jan 1970 00:15:00 GMT", 0),
        ("Thu, 01 Jan 99999 00:00:00 GMT", 0),
        ("soon", 0),
        ("-1", 0),
        ("", 0),
    ],
)
def test_the_wait_is_a_number_or_a_date(monkeypatch, value, seconds):
    monkeypatch.setattr(time, "time", lambda: 1000)
    assert retry_after({"retry-after": value}) == seconds


def test_it_needs_no_http_library():
    script = "import sys, workbench.net.retry_after; sys.exit('urllib3' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0

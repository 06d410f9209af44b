"""Another project's server, as a child process on loopback."""

import re
import subprocess
import time
from contextlib import contextmanager


@contextmanager
def server_process(command, environment, log, announcement):
    """Gives the server's address: the first group of `announcement`, a pattern, in its log.

    The command should ask for port 0. A port picked beforehand could go to another test.
    """
    with log.open("w") as out:
        process = subprocess.Popen(command, stdout=out, stderr=out, env=environment)
    try:
        while not (found := re.search(announcement, log.read_text())):
            assert process.poll() is None, log.read_text()
            time.sleep(0.05)
        yield found[1]
        assert process.poll() is None, log.read_text()
    finally:
        process.kill()
        process.wait()

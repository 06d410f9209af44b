"""Fuzz one parser with Atheris: python -m tests.fuzz TARGET FOLDER [SECONDS]

The first input for each place that crashes, or takes too much CPU time, is kept in FOLDER/TARGET.
"""

import logging
import signal
import sys
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["workbench"]):
    from tests.fuzz.targets import TARGETS, try_input

CPU_SECONDS_AN_INPUT = 10


class Hang(BaseException):
    """Not an Exception, so that no parser takes it for a fault of the file."""


def give_up(*frame):
    raise Hang


def main(name, folder, seconds="600"):
    findings = Path(folder, name)
    corpus = findings / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, sample in enumerate(TARGETS[name][1]):
        (corpus / f"sample-{number}").write_bytes(sample)
    logging.disable()
    signal.signal(signal.SIGPROF, give_up)
    scratch = TemporaryDirectory(dir=findings)

    def one_input(data):
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_AN_INPUT)
        try:
            try_input(name, data, Path(scratch.name))
        except (Exception, Hang) as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            path = findings / f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
            if not path.exists():
                path.write_bytes(data)
                traceback.print_exc()
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    options = [f"-max_total_time={seconds}", f"-artifact_prefix={findings}/", "-seed=1"]
    atheris.Setup([name, str(corpus), "-print_final_stats=1", *options], one_input)
    atheris.Fuzz()


main(*sys.argv[1:])

"""Time one piece of work in a process of its own, so that its peak memory is its own too."""

import subprocess
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from operator import attrgetter
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.corpus import WORK

SCRATCH = WORK / "scratch"

# What is timed, and how many units it holds. A setup does all that is not timed.
Work = tuple[Callable[[], object], int]
Setup = Callable[..., Work]


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float
    units: int

    @property
    def rate(self) -> float:
        return self.units / self.cpu


def scratch() -> Path:
    SCRATCH.mkdir(exist_ok=True)
    return Path(mkdtemp(dir=SCRATCH))


def measure(setup: Setup, *arguments: object) -> Cost:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_measure, setup, *arguments).result()


def fastest(pieces: Mapping[str, Callable[[], Cost]], turns: int) -> dict[str, Cost]:
    """Each one's lowest cost. They take turns, since a machine's speed drifts."""
    costs = [{name: run() for name, run in pieces.items()} for _ in range(turns)]
    return {name: min((cost[name] for cost in costs), key=attrgetter("cpu")) for name in pieces}


def median_turn(ours: Callable[[], Cost], peer: Callable[[], Cost], turns: int) -> list[Cost]:
    """Both costs in the turn with the median ratio.

    For brief work. There, one side alone may have its lowest cost in a fast spell of the machine.
    """
    pairs = [[ours(), peer()] for _ in range(turns)]
    return sorted(pairs, key=lambda pair: pair[0].cpu / pair[1].cpu)[turns // 2]


def _measure(setup: Setup, *arguments: object) -> Cost:
    work, units = setup(*arguments)
    cpu, wall = time.process_time(), time.perf_counter()
    work()
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    return Cost(cpu, wall, _peak_megabytes(), units)


def _peak_megabytes() -> float:
    # getrusage would include the peak of the process that started this one.
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def measure_command(command: list[object], output: Path, units: int = 1) -> Cost:
    """By GNU time, which is small enough not to count. The memory is of the largest process."""
    figures = scratch() / "figures"
    timed = ["time", "-o", figures, "-f", "%U %S %e %M", *command]
    with output.open("wb") as file:
        subprocess.run(list(map(str, timed)), stdout=file, stderr=subprocess.PIPE, check=True)
    user, system, wall, kilobytes = map(float, figures.read_text().split())
    return Cost(user + system, wall, kilobytes / 1024, units)

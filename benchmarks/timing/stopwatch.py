"""Times one contender in this process, and prints the result as JSON."""

import json
import resource
import statistics
import sys
import time
from pathlib import Path

from timing import contenders

TOO_SLOW_TO_REPEAT = 4.0  # seconds


def _clocks() -> tuple[float, float]:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime


def _peak_megabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists():  # Linux's ru_maxrss starts from the parent's
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return contenders.megabytes(resource.getrusage(resource.RUSAGE_SELF))


def _round(works: list[contenders.Work]) -> tuple[float, float]:
    wall, cpu = _clocks()
    for work in works:
        work()
    wall_after, cpu_after = _clocks()
    return wall_after - wall, cpu_after - cpu


def measure(contender: str, arguments: dict[str, object], budget: float) -> dict[str, object]:
    """Warm up, then repeat for `budget` seconds. With no budget, or slow work, run just once."""
    works = getattr(contenders, contender)(**arguments)
    rounds = [_round(works)]
    if budget and rounds[0][0] < TOO_SLOW_TO_REPEAT:
        deadline = time.perf_counter() + budget
        rounds = [_round(works)]
        while time.perf_counter() < deadline:
            rounds.append(_round(works))
    wall, cpu = (statistics.median(column) / len(works) for column in zip(*rounds, strict=True))
    return {
        "wall_seconds": wall,
        "cpu_seconds": cpu,
        "peak_megabytes": contenders.remarks.pop("peak_megabytes", _peak_megabytes()),
        "rounds": len(rounds),
        "remarks": contenders.remarks,
    }


if __name__ == "__main__":
    print(json.dumps(measure(*json.loads(sys.argv[1]))))

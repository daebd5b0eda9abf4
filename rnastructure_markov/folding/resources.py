"""The cores and memory that this process may use, within its container or cluster job."""

import math
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIPS = Path("/proc/self/cgroup")


def available_cores() -> int:
    """The cores that the process may run on, or fewer if its cgroup or SLURM job says so."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = min(len(affinity(0)) if affinity else os.cpu_count() or 1, _cpu_quota())
    return min(cores, _slurm("CPUS_PER_TASK") or cores)


def available_memory() -> int:
    """The bytes that the process could still allocate without being refused or killed."""
    import resource

    free = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    if kilobytes := _fields(Path("/proc/meminfo")).get("MemAvailable:"):
        free.append(1024 * kilobytes)
    for folder in _cgroup_folders("memory"):
        if limit := _number(folder / "memory.max") or _number(folder / "memory.limit_in_bytes"):
            # File pages count against the limit too, but give way.
            used = _fields(folder / "memory.stat")
            free.append(limit - used.get("anon", used.get("total_rss", 0)))
    if (limit := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        free.append(limit - 1024 * _fields(Path("/proc/self/status")).get("VmSize:", 0))
    job_cores = _slurm("CPUS_PER_TASK") or _slurm("CPUS_ON_NODE") or 1
    if megabytes := _slurm("MEM_PER_NODE") or _slurm("MEM_PER_CPU") * job_cores:
        free.append((megabytes << 20) - 1024 * _fields(Path("/proc/self/status")).get("VmRSS:", 0))
    return max(0, min(free))


def _slurm(name: str) -> int:
    """A limit of the job, or 0 for none. Not every cluster enforces them through cgroups."""
    text = os.environ.get(f"SLURM_{name}", "")
    return int(text) if text.isdecimal() else 0


@cache
def _cpu_quota() -> int:
    quotas = [os.cpu_count() or 1]
    for folder in _cgroup_folders("cpu"):
        words = _words(folder / "cpu.max") or (
            _words(folder / "cpu.cfs_quota_us") + _words(folder / "cpu.cfs_period_us")
        )
        if len(words) == 2 and words[0].isdigit():
            quotas.append(math.ceil(int(words[0]) / int(words[1])))
    return min(quotas)


def _cgroup_folders(controller: str) -> Iterator[Path]:
    """The process's cgroup and its ancestors, in version 2 or in version 1's hierarchy."""
    for line in _text(_MEMBERSHIPS).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            relative = Path(group.lstrip("/"))
            for ancestor in (relative, *relative.parents):
                yield _CGROUPS / controllers / ancestor


def _text(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""


def _words(path: Path) -> list[str]:
    return _text(path).split()


def _number(path: Path) -> int | None:
    text = _text(path).strip()
    return int(text) if text.isdigit() else None


def _fields(path: Path) -> dict[str, int]:
    rows = map(str.split, _text(path).splitlines())
    return {row[0]: int(row[1]) for row in rows if len(row) > 1 and row[1].isdigit()}

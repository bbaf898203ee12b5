"""Running commands under measurement, and printing medians with their spread."""
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
MB = 1e6


class Unavailable(Exception):
    """A command that cannot run on this machine, or did not do its job."""


@dataclass
class Result:
    output: str
    seconds: float
    cpu_seconds: float  # with all descendants
    resident_mb: float  # the peak of the largest process
    written_mb: float  # to disks


def run(command: Sequence[str], stdin: str = os.devnull,
        watch: Callable[[int], None] | None = None) -> Result:
    """watch is called with the process ID, again and again, while the command runs."""
    if not shutil.which(command[0]):
        raise Unavailable(f"{command[0]} is not installed")
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err, open(stdin) as source:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=source, stdout=out, stderr=err)
        while not (ended := os.wait4(process.pid, os.WNOHANG if watch else 0))[0] and watch:
            watch(process.pid)
            time.sleep(0.002)
        seconds = time.perf_counter() - start
        _, process.returncode, usage = ended
        out.seek(0)
        err.seek(0)
        if process.returncode:
            raise Unavailable(f"{command[0]} failed: {err.read(300).decode().strip()}")
        return Result(out.read().decode(errors="replace"), seconds, usage.ru_utime + usage.ru_stime,
                      usage.ru_maxrss * 1024 / MB, usage.ru_oublock * 512 / MB)


def number(pattern: str, text: str) -> float:
    found = re.search(pattern, text, re.M)
    if not found:
        raise Unavailable(f"no match for {pattern} in {text[:200]!r}")
    return float(found[1])


def proc_text(pid: int, name: str) -> str:
    try:
        return Path(f"/proc/{pid}/{name}").read_text()
    except OSError:
        return ""


def proc_mb(pid: int, name: str, key: str) -> float:
    found = re.search(rf"^{key}: *\t* *(\d+) kB", proc_text(pid, name), re.M)
    return int(found[1]) * 1024 / MB if found else 0


def family_mb(pid: int) -> float:
    """The proportional set sizes of a process and its descendants, so shared pages count once."""
    children = proc_text(pid, f"task/{pid}/children").split()
    return proc_mb(pid, "smaps_rollup", "Pss") + sum(family_mb(int(child)) for child in children)


def peak(command: Sequence[str], gauge: Callable[[int], float], stdin: str = os.devnull) -> float:
    readings = [0.0]
    run(command, stdin, lambda pid: readings.append(gauge(pid)))
    return max(readings)


def interleave(rounds: int, trials: Mapping[str, Callable[[], T]]) -> dict[str, list[T]]:
    """Runs each trial in turn, so that all meet the same noise. One that can't run is left out."""
    results: dict[str, list[T]] = {name: [] for name in trials}
    for turn in range(rounds):
        for name in list(results)[::-1 if turn % 2 else 1]:
            try:
                results[name].append(trials[name]())
            except Unavailable as reason:
                print(f"({name} is left out: {reason})")
                del results[name]
    return results


def spread(values: Iterable[float], decimals: int = 2) -> str:
    """The median, and the range."""
    ordered = sorted(values)
    middle, low, high = (f"{value:.{decimals}f}"
                         for value in (statistics.median(ordered), ordered[0], ordered[-1]))
    return middle if low == high else f"{middle} ({low} to {high})"


def quartiles(values: Iterable[float]) -> str:
    low, middle, high = statistics.quantiles(values)
    return f"{middle:.2f} ({low:.2f} to {high:.2f})"


def ratios(ours: Iterable[float], theirs: Iterable[float]) -> list[float]:
    """Of each round's pair."""
    return [a / b for a, b in zip(ours, theirs)]


def table(title: str, heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n### {title}\n")
    for row in (heading, ["---"] * len(heading), *rows):
        print("| " + " | ".join(row) + " |", flush=True)

"""What sampling the heap costs, and how close its estimates come."""
import json
import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from cpython import WORKLOAD
from measure import Result, interleave, number, ratios, run, spread, table

OURS = ["psrun", "-q", "-o", "heap.xml"]
HEAPTRACK = ["heaptrack", "-o", "heaptrack"]
GPROFNG = ["gprofng", "collect", "app", "-H", "on", "-O", "heap.er"]
ROUNDS = 400_000
# The peers record every call, so they get a shorter loop. The figure is a block's time.
PEER_ROUNDS = 2_000
PYTHON_ENVIRONMENT = [*WORKLOAD[:2], "PYTHONMALLOC=malloc"]
PYTHON = [shutil.which("python3.11", path="/usr/bin") or "python3", WORKLOAD[3]]
EVENTS = ("allocated", "allocations", "peak", "leaked")


def block_ns(before: Sequence[str], largest: int, rounds: int) -> float:
    program = shutil.which("allocate") or "allocate"
    return number(r"^ns a block (.*)", run([*before, program, str(largest), str(rounds)]).output)


def loop_row(rounds: int, title: str, largest: int, environment: Sequence[str]) -> list[str]:
    peers = {"heaptrack": HEAPTRACK, "gprofng": GPROFNG}
    results = interleave(rounds, {
        "alone": partial(block_ns, environment, largest, ROUNDS),
        "ours": partial(block_ns, [*environment, *OURS, "--heap"], largest, ROUNDS),
        **{name: partial(block_ns, peer, largest, PEER_ROUNDS)
           for name, peer in peers.items() if not environment}})
    return [title, spread(results["alone"], 1),
            *(spread(ratios(results[name], results["alone"]), decimals) if name in results else ""
              for name, decimals in (("ours", 2), ("heaptrack", 0), ("gprofng", 0)))]


def allocating(rounds: int) -> None:
    table("A tight loop of malloc and free, as times its bare time",
          ["blocks", "bare, ns a block", "psrun --heap", "heaptrack", "gprofng -H"],
          [loop_row(rounds, "16 to 268 bytes", 268, []),
           loop_row(rounds, "16 to 1,024 bytes", 1024, []),
           loop_row(rounds, "16 to 2,536 bytes", 2536, []),
           loop_row(rounds, "16 to 268 bytes, jemalloc", 268,
                    ["env", "LD_PRELOAD=libjemalloc.so.2"]),
           loop_row(rounds, "16 to 268 bytes, tcmalloc", 268,
                    ["env", "LD_PRELOAD=libtcmalloc_minimal.so.4"])])


def python(*before: str) -> Result:
    return run([*PYTHON_ENVIRONMENT, *before, *PYTHON])


def percent_over_stacks(profiler: Sequence[str]) -> float:
    """Both runs take turns on one CPU, so that the machine's changes of speed reach both alike."""
    pinned = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    with ThreadPoolExecutor() as pool:
        base = pool.submit(python, *pinned, "psrun", "-q", "-g", "-o", "stacks.xml")
        other = pool.submit(python, *pinned, *profiler)
    return 100 * other.result().cpu_seconds / base.result().cpu_seconds - 100


def heap_python(rounds: int) -> None:
    results = interleave(rounds, {"psrun -g again": partial(percent_over_stacks, [*OURS, "-g"]),
                                  "psrun --heap": partial(percent_over_stacks, [*OURS, "--heap"]),
                                  "heaptrack": partial(percent_over_stacks, HEAPTRACK)})
    results |= interleave(1, {"gprofng -H": partial(percent_over_stacks, GPROFNG)})
    table("CPython with PYTHONMALLOC=malloc",
          ["profiler", "% more CPU time than under psrun -g, program and profiler"],
          [[name, spread(percents, 1)] for name, percents in results.items()])


def estimates(*flags: str) -> dict[str, dict[str, float]]:
    python(*OURS, *flags)
    report = json.loads(run(["psprocess", "--format", "json", "--top", "1", "heap.xml"]).output)
    totals: dict[str, dict[str, float]] = report["overview"]["heap"]["totals"]
    return totals


def heap_accuracy(rounds: int) -> None:
    exact = estimates("--heap-interval", "1")
    rows = []
    for interval in ("512K", "32K"):
        trials = [estimates("--heap-interval", interval) for _ in range(8 * rounds)]
        for event in EVENTS:
            truth = exact[event]["amount"]
            figures = [trial[event] for trial in trials]
            mean = sum(figure["amount"] for figure in figures) / len(figures)
            error = sum(figure["error"] for figure in figures) / len(figures)
            within = sum(abs(figure["amount"] - truth) <= figure["error"] for figure in figures)
            rows.append([interval, event, f"{truth:,.0f}", f"{mean:,.0f}", f"{error:,.0f}",
                         f"{within} of {len(figures)}"])
    table("Estimates for CPython", ["interval", "event", "exact", "mean estimate",
                                    "mean stated error", "within the stated error"], rows)

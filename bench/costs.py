"""What stacks add to a flat profile, and what class PAPI adds to a build, in CPU time."""
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from cpython import WORKLOAD, percent_outside
from measure import Result, interleave, run, spread, table
from profilers import Psrun

# A round takes 20 s, and its pairs differ little from those of the next.
ROUNDS_MAX = 3
SOURCE_FILES = 100
SOURCE = """#include <stdio.h>
#include <string.h>

int count_{0}(const char *text)
{{
        int count = 0;

        for (; (text = strchr(text, {0})); text++)
                count += puts(text);
        return count;
}}
"""
MAKEFILE = """objects = $(patsubst %.c,%.o,$(wildcard *.c))
all.a: $(objects)
\t@ar rc $@ $^
%.o: %.c
\t@gcc -O2 -c $<
"""


def side_by_side(first: Sequence[str], second: Sequence[str]) -> tuple[Result, Result]:
    """Both take turns on one CPU, so that the machine's changes of speed reach both alike."""
    pinned = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    with ThreadPoolExecutor() as pool:
        one, other = (pool.submit(run, [*pinned, *command]) for command in (first, second))
    return one.result(), other.result()


def python(*options: str) -> list[str]:
    return [*WORKLOAD[:2], *Psrun(*options).record(WORKLOAD[2:])]


def stack_cost(rounds: int) -> None:
    results = interleave(min(rounds, ROUNDS_MAX), {
        name: partial(side_by_side, python("--class", name), python("-g", "--class", name))
        for name in ("PAPI", "perf")})
    table("What -g adds to a flat profile of CPython",
          ["class", "% more CPU time, program and psrun",
           "psrun's own, flat, % of the program's", "with -g"],
          [[name,
            spread((100 * deep.cpu_seconds / flat.cpu_seconds - 100 for flat, deep in pairs), 1),
            spread((percent_outside(flat) for flat, _ in pairs), 1),
            spread((percent_outside(deep) for _, deep in pairs), 1)]
           for name, pairs in results.items()])


def make(folder: str) -> list[str]:
    """Each file takes gcc, cc1 and as."""
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "Makefile").write_text(MAKEFILE)
    for number in range(SOURCE_FILES):
        Path(folder, f"{number}.c").write_text(SOURCE.format(number + 1))
    return ["make", "-s", "-B", "-C", folder]


def short_processes(rounds: int) -> None:
    base = Psrun("--class", "perf").record(make("base"))
    other = make("other")
    results = interleave(min(rounds, ROUNDS_MAX), {
        "no profiler": partial(side_by_side, base, other),
        **{f"psrun, class {name}":
           partial(side_by_side, base, Psrun("--class", name).record(other))
           for name in ("PAPI", "itimer")}})
    table(f"A build of {SOURCE_FILES} small C files, in {3 * SOURCE_FILES + 2} processes",
          ["profiler", "times the CPU time under class perf", "ms more a process"],
          [[name, spread(ours.cpu_seconds / perf.cpu_seconds for perf, ours in pairs),
            spread(1000 * (ours.cpu_seconds - perf.cpu_seconds) / (3 * SOURCE_FILES + 2)
                   for perf, ours in pairs)]
           for name, pairs in results.items()])

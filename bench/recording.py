"""What profiling costs the program, and how true the profile is."""
import re
import shutil
from dataclasses import dataclass
from functools import partial
from statistics import median

from measure import interleave, number, peak, proc_mb, run, spread, table
from profilers import Profiler, Psrun, everyone

FLOORS = {"psrun, class perf": "bare kernel ring", "psrun, class PAPI": "empty PAPI handler"}


@dataclass
class Spin:
    """One second of a spinning thread. The times are percentages of it."""
    all_gaps: float
    steady: float  # the median window's gaps, which leaves out a hypervisor's pauses, and the waits
    samples: float


def spin(command: list[str], profiler: Profiler | None = None) -> Spin:
    output = run(profiler.record(command) if profiler else command).output
    lost = [int(value) for value in re.findall(r"^lost (\d+)", output, re.M)]
    steady = median(lost) * len(lost) + number(r"^waited (\d+)", output)
    if profiler:
        samples: float = profiler.samples(shutil.which("spin") or "")
    else:
        samples = number(r"^samples (\d+)", output) if "samples" in output else 0
    return Spin(sum(lost) / 1e7, steady / 1e7, samples)


def overhead(rounds: int) -> None:
    clock = ("-e", "cpu-clock")
    profilers = everyone(*clock) | {
        f"psrun -g, class {name}": Psrun("-g", "--class", name, *clock)
        for name in ("perf", "PAPI")}
    results = interleave(3 * rounds, {
        "alone": partial(spin, ["spin"]),
        "bare kernel ring": partial(spin, ["spin", "ring"]),
        "empty PAPI handler": partial(spin, ["spin_papi"]),
        **{name: partial(spin, ["spin"], profiler) for name, profiler in profilers.items()}})
    alone = results.pop("alone")
    base, base_gaps = median(r.steady for r in alone), median(r.all_gaps for r in alone)
    samples = {name: median(r.samples for r in runs) for name, runs in results.items()}
    cost = {name: (median(r.steady for r in runs) - base) * 1e4 / max(samples[name], 1)
            for name, runs in results.items()}
    table(f"Time taken from a spinning thread, beyond the {base:.2f}% that it loses alone "
          f"({base_gaps:.2f}% in all gaps)",
          ["sampler", "% of its time", "% in all gaps", "samples a second", "µs a sample",
           "ratio to the floor"],
          [[name, spread(r.steady - base for r in runs),
            spread((r.all_gaps - base_gaps for r in runs), 1), f"{samples[name]:.0f}",
            f"{cost[name]:.1f}",
            f"{cost[name] / cost[FLOORS[name]]:.2f}" if FLOORS.get(name) in cost else ""]
           for name, runs in results.items()])


def startup(rounds: int) -> None:
    def milliseconds(profiler: Profiler) -> float:
        return 1000 * run(profiler.record(["/bin/true"])).seconds

    profilers = {"psrun": Psrun(), **everyone()}
    results = interleave(3 * rounds, {name: partial(milliseconds, profiler)
                                      for name, profiler in profilers.items()})
    table("Profiling `true`", ["profiler", "ms"],
          [[name, spread(times, 0)] for name, times in results.items()])


def memory(rounds: int) -> None:
    def megabytes(sampler: str, seconds: int) -> float:
        busy = ["sh", "-c", f"for i in $(seq {seconds}); do spin; done"]
        return peak(Psrun("--class", sampler, "--rate", "10000").record(busy),
                    lambda pid: proc_mb(pid, "status", "VmHWM"))

    results = interleave(1, {f"{sampler} | {seconds}": partial(megabytes, sampler, seconds)
                             for sampler in ("perf", "PAPI", "itimer")
                             for seconds in (1, 3 * rounds)})
    table("psrun's own peak resident memory at 10,000 Hz", ["class", "seconds", "MB"],
          [[name, spread(values, 1)] for name, values in results.items()])


def share_error(profiler: Profiler, arguments: list[str]) -> tuple[float, int]:
    """The largest error of a function's share, in points, and the samples behind it."""
    program = shutil.which("shares") or ""
    output = run(profiler.record([program, *arguments])).output
    truth = {name: int(used) for name, used in re.findall(r"^(part_\w) (\d+)", output, re.M)}
    found = profiler.functions(program)
    total = max(sum(found[name] for name in truth), 1)
    return (max(100 * abs(found[name] / total - used / sum(truth.values()))
                for name, used in truth.items()), profiler.samples(program))


def accuracy(rounds: int) -> None:
    random, periodic = (interleave(rounds, {name: partial(share_error, profiler, arguments)
                                            for name, profiler in everyone().items()})
                        for arguments in ([], ["periodic"]))
    table("The largest error of four functions' shares over 2 s, in percentage points",
          ["profiler", "samples", "turns of random length", "turns that repeat every 4 ms"],
          [[name, f"{median(count for _, count in random[name]):.0f}",
            spread(error for error, _ in random[name]),
            spread(error for error, _ in periodic[name])] for name in random if name in periodic])

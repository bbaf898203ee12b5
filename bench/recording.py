"""What profiling costs the program, and how true the profile is."""
import re
import shutil
from functools import partial
from statistics import median

from measure import interleave, number, peak, proc_mb, quartiles, run, spread, table
from profilers import Profiler, Psrun, everyone

SPIN_SECONDS = 0.3


def spin(command: list[str], profiler: Profiler | None = None) -> tuple[float, float]:
    """The percentage of its time that the spinning thread lost, and its samples a second."""
    output = run(profiler.record(command) if profiler else command).output
    if profiler:
        samples: float = profiler.samples(shutil.which("spin") or "")
    else:
        samples = number(r"^samples (\d+)", output) if "samples" in output else 0
    return 100 * number(r"^lost (\d+)", output) / 1e9 / SPIN_SECONDS, samples / SPIN_SECONDS


def beside_a_floor(rounds: int, floor: str, command: list[str],
                   profilers: dict[str, Profiler]) -> list[list[str]]:
    """An interrupt's cost drifts within seconds, so few and short runs make up a round."""
    results = interleave(rounds, {
        "alone": partial(spin, ["spin"]), floor: partial(spin, command),
        **{name: partial(spin, ["spin"], profiler) for name, profiler in profilers.items()}})
    alone = results.pop("alone")
    taken = {name: [lost - base for (lost, _), (base, _) in zip(runs, alone)]
             for name, runs in results.items()}
    rates = {name: median(rate for _, rate in runs) for name, runs in results.items()}
    # The cost of a handful of samples is all noise.
    cost = {name: median(taken[name]) * 1e4 / rates[name] for name in results if rates[name] > 100}
    return [[name, quartiles(taken[name]), f"{rates[name]:.0f}",
             f"{cost[name]:.1f}" if name in cost else "",
             f"{cost[name] / cost[floor]:.2f}" if {name, floor} <= set(cost) else ""]
            for name in results]


def overhead(rounds: int) -> None:
    def ours(name: str) -> dict[str, Profiler]:
        return {f"psrun{flag}, class {name}":
                Psrun("--class", name, "-e", "cpu-clock", *flag.split()) for flag in ("", " -g")}

    others = {name: profiler for name, profiler in everyone().items()
              if not name.endswith(("class perf", "class PAPI"))}
    table("Time taken from a spinning thread",
          ["sampler", "% of its time (quartiles)", "samples a second", "µs a sample",
           "ratio to the floor"],
          beside_a_floor(12 * rounds, "bare kernel ring", ["spin", "ring"], ours("perf"))
          + beside_a_floor(12 * rounds, "empty PAPI handler", ["spin_papi"], ours("PAPI"))
          + beside_a_floor(3 * rounds, "bare kernel ring, again", ["spin", "ring"], others))


def startup(rounds: int) -> None:
    def milliseconds(profiler: Profiler) -> float:
        return 1000 * run(profiler.record(["/bin/true"])).seconds

    profilers: dict[str, Profiler] = {"psrun": Psrun(), **everyone()}
    results = interleave(3 * rounds, {name: partial(milliseconds, profiler)
                                      for name, profiler in profilers.items()})
    table("Profiling `true`", ["profiler", "ms"],
          [[name, spread(times, 0)] for name, times in results.items()])


def memory(rounds: int) -> None:
    def megabytes(sampler: str, seconds: int) -> float:
        busy = ["sh", "-c", f"for i in $(seq {round(seconds / SPIN_SECONDS)}); do spin; done"]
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

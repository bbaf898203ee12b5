"""What timed samples cost, and how true a range of time is."""
import re
from functools import partial
from pathlib import Path

from measure import interleave, number, peak, proc_mb, run, spread, table
from profilers import Psrun, count_rows

PHASES = str(Path(__file__).resolve().parents[1] / "tests/programs/three_phases.c")
MIXES = [{"red": 80, "green": 20}, {"green": 70, "blue": 30}, {"blue": 50, "red": 50}]
EVERY_FAULT = ("--class", "perf", "-e", "page-faults", "-t", "1")


def largest_error(psrun: Psrun, flags: list[str], truth: dict[str, int]) -> float:
    summary = run(["psprocess", *flags, psrun.output]).output.split("Function Summary")[1]
    found = count_rows(r"^ *(\d+) +\S+% +\S+%  (.*)$", summary.split("Function:File")[0])
    return max(abs(100 * found[name] / found.total() - truth.get(name, 0))
               for name in {*found, *truth})


def phase_error(psrun: Psrun, milliseconds: int) -> float:
    """The phases are those that the overview finds."""
    run(psrun.record(["./three_phases", str(milliseconds)]))
    overview = run(["psprocess", "--overview", psrun.output]).output
    phases = re.findall(r"%  (--.*?\d)  +(?:setup|solve|output):", overview.split("Spikes")[0])
    if len(phases) != len(MIXES):
        return 100
    return max(largest_error(psrun, flags.split(), mix) for flags, mix in zip(phases, MIXES))


def phases(rounds: int) -> None:
    run(["gcc", "-O1", "-g", "-o", "three_phases", PHASES])
    trials = {f"class {name}, 6,000 samples, all timed": partial(
        phase_error, Psrun("-g", "--class", name), 2000) for name in ("PAPI", "perf", "itimer")}
    trials["class perf at 10,000 Hz, 90,000 samples, thinned"] = partial(
        phase_error, Psrun("-g", "--class", "perf", "--rate", "10000"), 3000)
    table("The largest error of a function's share in a phase, in percentage points",
          ["recording", "error"],
          [[name, spread(errors)] for name, errors in interleave(rounds, trials).items()])


def own_nanoseconds(psrun: Psrun, faults: int) -> float:
    """psrun's own CPU time for each sample."""
    seconds = run(psrun.record(["faults", str(faults)])).cpu_seconds
    text = Path(psrun.output).read_text()
    program = number(r"<usertime>(\S+)<", text) + number(r"<systemtime>(\S+)<", text)
    return (seconds - program) * 1e9 / psrun.samples("")


def growth(faults: int) -> list[str]:
    psrun = Psrun(*EVERY_FAULT)
    megabytes = peak(psrun.record(["faults", str(faults)]),
                     lambda pid: proc_mb(pid, "status", "VmHWM"))
    timeline = Path(psrun.output).read_text().split("<ps:timeline")[1]
    error = largest_error(psrun, ["--from", "0.02"], {f"part_{part}": 25 for part in "abcd"})
    return [f"{psrun.samples(''):,}", f"{number(r'stride=.([0-9]+)', timeline):.0f}",
            f"{len(timeline) / 1000:.0f}", f"{megabytes:.1f}", f"{error:.2f}"]


def timing(rounds: int) -> None:
    table("A sample for each page fault, from four functions in turn",
          ["samples", "stride", "timeline, KB", "psrun, MB", "error of a share, points"],
          [growth(faults) for faults in (30_000, 60_000, 6_000_000)])
    results = interleave(rounds, {
        "with timed samples": partial(own_nanoseconds, Psrun(*EVERY_FAULT), 1_000_000),
        "without": partial(own_nanoseconds, Psrun(*EVERY_FAULT, "--timeline-samples", "0"),
                           1_000_000)})
    table("psrun's own CPU time", ["recording", "ns a sample"],
          [[name, spread(values, 0)] for name, values in results.items()])

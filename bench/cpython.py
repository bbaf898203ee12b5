"""Recording a real program with stacks, and reporting on it."""
import shutil
from functools import partial
from pathlib import Path
from statistics import median

from measure import MB, Result, Unavailable, interleave, number, ratios, run, spread, table
from profilers import Gperftools, Gprofng, Perf, Profiler, Psrun

PYTHON = shutil.which("python3.11-dbg") or "python3.11-dbg"
WORKLOAD = ["env", "PYTHONHASHSEED=0", PYTHON, str(Path(__file__).with_name("cpython_workload.py"))]
PERF_STACKS = ("--call-graph", "dwarf")


def record(profiler: Profiler) -> Result:
    return run([*WORKLOAD[:2], *profiler.record(WORKLOAD[2:])])


def percent_outside(result: Result) -> float:
    """Both times are of one run, so the machine's changes of speed cancel out."""
    return 100 * result.cpu_seconds / number(r"^own CPU seconds (.*)", result.output) - 100


def stacks(rounds: int) -> None:
    profilers = {
        "psrun -g": Psrun("-g"), "psrun -g --class perf": Psrun("-g", "--class", "perf"),
        "perf record --call-graph dwarf": Perf(*PERF_STACKS), "gprofng": Gprofng(),
        "gperftools": Gperftools()}
    results = interleave(rounds, {
        "alone": partial(run, WORKLOAD),
        **{name: partial(record, profiler) for name, profiler in profilers.items()}})
    if "alone" not in results:
        return
    alone = [result.cpu_seconds for result in results.pop("alone")]
    table(f"CPython with stacks; alone it takes {spread(alone)} s of CPU time",
          ["profiler", "% more CPU time, program and profiler",
           "outside the program, % of its time", "samples", "MB written"],
          [[name, spread((100 * ratio - 100
                          for ratio in ratios((r.cpu_seconds for r in runs), alone)), 1),
            spread(map(percent_outside, runs), 1),
            str(profilers[name].samples(PYTHON)), f"{profilers[name].size() / MB:.2f}"]
           for name, runs in results.items()])


def report(command: list[str]) -> Result:
    result = run(command)
    if "_PyEval_EvalFrameDefault" not in result.output:
        raise Unavailable("its report does not name the interpreter's loop")
    return result


def compare_reports(title: str, rounds: int, ours: tuple[Profiler, list[str]],
                    theirs: tuple[Profiler, list[str]]) -> list[str]:
    record(ours[0])
    record(theirs[0])
    results = interleave(rounds, {
        "psprocess": partial(report, ["psprocess", *ours[1], ours[0].output]),
        "perf": partial(report, ["perf", "report", "--stdio", *theirs[1], "-i", theirs[0].output])})
    if len(results) < 2:
        raise Unavailable(f"no {title} to compare")
    us, them = ([result.seconds for result in runs] for runs in results.values())
    return [title, spread(us), spread(them), spread(ratios(them, us), 0),
            f"{median(result.cpu_seconds for result in results['perf']):.1f}"]


def reports(rounds: int) -> None:
    rounds = min(rounds, 3)
    table("Reports on CPython",
          ["report", "psprocess, s", "perf report, s", "times as fast", "perf report's CPU, s"], [
              compare_reports("with lines", rounds, (Psrun(), []),
                              (Perf(), ["--sort", "dso,sym,srcline"])),
              compare_reports("call tree with inlined frames", rounds, (Psrun("-g"), ["--tree"]),
                              (Perf(*PERF_STACKS), []))])

"""Measures psprof beside its peers, and prints the tables of docs/performance.md."""
import argparse
import os
import tempfile

import costs
import cpython
import gate
import heap
import pages
import parallel
import processing
import recording
import scale
import timeline
from measure import Unavailable

BENCHMARKS = {benchmark.__name__: benchmark for benchmark in (
    recording.overhead, recording.startup, recording.memory, recording.accuracy, cpython.stacks,
    cpython.reports, processing.symbols, processing.merging, parallel.activities, parallel.lammps,
    timeline.phases, timeline.timing, gate.gate, heap.allocating, heap.heap_python,
    heap.heap_accuracy, costs.stack_cost, costs.short_processes, processing.parsing,
    processing.modules, scale.scale, scale.packs, pages.pages)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--rounds", type=int, default=5, help="how often to run each (default 5)")
    arguments = parser.parse_args()
    if arguments.rounds < 1 or not set(arguments.names) <= set(BENCHMARKS):
        parser.error(f"give 1 round or more, and names from: {', '.join(BENCHMARKS)}")
    with tempfile.TemporaryDirectory(prefix="psprof-bench-") as folder:
        os.chdir(folder)
        # No tool may write caches into the user's home, or fetch debug files.
        os.environ.update(HOME=folder, XDG_CACHE_HOME=folder, DEBUGINFOD_URLS="", LC_ALL="C")
        for name in arguments.names or BENCHMARKS:
            try:
                BENCHMARKS[name](arguments.rounds)
            except Unavailable as reason:
                print(f"\n({name} is left out: {reason})")


if __name__ == "__main__":
    main()

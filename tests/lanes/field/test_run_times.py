"""Real interpreters and virtual machines: the Notes give a flag, and with it there are names."""
import os
import re
import shutil
from pathlib import Path

import pytest

import stored_stacks
from harness import locked, report, require, run, scratch
from recorded import Recorded
from stored_stacks import through

PYTHONS = sorted(Path(os.environ.get("PSPROF_PYTHONS", "/nonexistent")).glob("*/bin/python"))
SCRIPT = """
import os, time, zlib
def add_up():
    return sum([i % 7 * 0.5 for i in range(50000)])
def work():
    end = time.process_time() + 0.1
    while time.process_time() < end:
        add_up()
        zlib.compress(b"ab" * 200000)
def main():
    child = os.fork()
    work()
    os.wait() if child else os._exit(0)
main()
"""
JAVA = """
public class Work {
    static long leaf(long x) { for (int i = 0; i < 300; i++) x = x * 31 + i; return x; }
    static long interpreted(long a, long b, long c) { return leaf(a) + b + c; }
    static long middle(long s) { return interpreted(s, 1, 2) + 1; }
    static long outer() { long s = 0; for (int i = 0; i < 100; i++) s += middle(s); return s; }
    public static void main(String[] words) { for (int i = 0; i < 7000; i++) outer(); }
}
"""
SCRIPT_FOR_NODE = ("function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }"
                   "function outer() { return fib(27) + 1 }"
                   "while (process.cpuUsage().user < 4e5) outer()")


def folded(*arguments, **options):
    """Removes the run's maps, which another user's process with the same id could not replace."""
    stacks = stored_stacks.folded(*arguments, **options)
    for task in Recorded("stacks.xml").tasks:
        for name in (f"perf-{task['process']}.map", f"jit-{task['process']}.dump"):
            Path("/tmp", name).unlink(missing_ok=True)
    return stacks


@pytest.fixture(params=PYTHONS, ids=lambda path: path.parts[-3])
def python(request):
    Path("solve.py").write_text(SCRIPT)
    return request.param


def open_to_all(python):
    """A copy of its installation, since the checkout may be closed to an unprivileged user."""
    copy = scratch() / "pythons" / python.parts[-3]
    with locked(copy):
        for part in ("bin", "lib"):
            if not (copy / part).exists():
                shutil.copytree(python.parents[1] / part, copy / part, symlinks=True)
    return copy / "bin/python"


@pytest.mark.parametrize("unprivileged", [False, True])
def test_python_stacks_are_whole_and_mixed(python, sampler, needs, unprivileged):
    needs("--class", sampler, unprivileged=unprivileged)
    stacks = folded("--class", sampler, open_to_all(python) if unprivileged else python,
                    "-X", "perf", "solve.py", unprivileged=unprivileged)
    for leaf in ("py::add_up", "deflate"):
        assert through(stacks, "_start", "py::main", "py::work", leaf) == through(stacks, leaf) > 0
    assert through(stacks, "??") == 0
    result = report("--hide-interpreter", "stacks.xml")
    assert result.lines[f"py::add_up:{Path('solve.py').resolve()}:0"] > 0.1 * result.samples
    assert not any("PyEval" in name for name in result.functions) and "-X" not in result.notes


def test_python_has_its_callers_while_it_sleeps(python):
    stacks = folded("--wall", python, "-X", "perf", "-c",
                    "import time\ndef nap(): time.sleep(0.8)\nnap()")
    assert through(stacks, "_start", "py::nap", "clock_nanosleep") > 50


def test_python_is_told_its_flag(python):
    folded(python, "solve.py")
    assert "psrun -g python -X perf, or set PYTHONPERFSUPPORT=1" in report("stacks.xml").notes
    assert through(folded(python, "solve.py", env={"PYTHONPERFSUPPORT": "1"}), "py::add_up")


def test_java_is_told_its_flags_and_its_callers_are_right():
    require("java", "javac")
    Path("Work.java").write_text(JAVA)
    run("javac", "-J-XX:TieredStopAtLevel=1", "Work.java")
    java = ["java", *(f"-XX:CompileCommand={order}" for order in (
        "quiet", "exclude,Work::interpreted", "dontinline,Work::*"))]
    folded(*java, "Work")
    flags = re.search(r"with (-XX:\S+ -XX:\w*\+\w+)", report("stacks.xml").notes)[1].split()
    for more in ([], ["-XX:+PreserveFramePointer"]):
        stacks = folded(*java, *flags, *more, "Work")
        path = "JavaMain", "long Work.outer()", "long Work.middle(long)", "Interpreter"
        leaf = "long Work.leaf(long)"
        assert through(stacks, *path, leaf) > 0.5 * through(stacks, leaf)
        assert through(stacks, "JavaMain", leaf) >= 0.97 * through(stacks, leaf)
        assert through(stacks, leaf, leaf) == through(stacks, path[2], path[2]) == 0


def test_node_is_told_its_flag():
    require("node")
    folded("node", "-e", SCRIPT_FOR_NODE)
    flag = re.search(r"node with (\S+)\.", report("stacks.xml").notes)[1]
    stacks = folded("node", flag, "-e", SCRIPT_FOR_NODE)
    named = {stack: samples for stack, samples in stacks.items() if "fib" in stack[-1]}
    assert sum(named.values()) > 0.3 * stacks.total()
    assert sum(n for stack, n in named.items() if stack[0] == "_start") > 0.97 * sum(named.values())

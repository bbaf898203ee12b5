"""Today's psprocess against release 0.1.0's, byte for byte, on what that release's psrun wrote."""
import os
import re
import shutil
from pathlib import Path

import pytest

import machines
from additions import (COMPARABLE, ending, inventory, page_data, reworded, without_causes_of_cuts,
                       without_remedies_for_names)
from harness import ROOT, build, prefix, report, require, run, scratch, unpacked_debug_files
from recorded import files

RELEASED = Path(os.environ["PSPROF_RELEASED"])
PSRUN = RELEASED / "bin/psrun"
FORMATS = ["text", "json", "csv", "html", "folded", "pprof", "callgrind", "xml"]
MELT = "/usr/share/lammps/examples/melt/in.melt"
SHARED_MEMORY_MPI = {f"OMPI_{name}": value for name, value in dict(
    ALLOW_RUN_AS_ROOT="1", ALLOW_RUN_AS_ROOT_CONFIRM="1", MCA_pml="ob1", MCA_btl="self,vader",
    MCA_rmaps_base_oversubscribe="1", MCA_plm_rsh_agent="false").items()}
PYTHON_WORK = ("import json, threading\n"
               "def work(): [json.loads(json.dumps(list(range(999)))) for _ in range(150)]\n"
               "threading.Thread(target=work).start(); work()")


def lammps(_):
    require("mpirun", "lmp")
    run("mpirun", "-np", 2, PSRUN, "-g", "-o", "./", "lmp", "-in", MELT, "-screen", "none",
        "-log", "none", env=SHARED_MEMORY_MPI)


def cpython(_):
    require("python3.11-dbg")
    run(PSRUN, "-g", "-e", "cpu-clock,page-faults", "python3.11-dbg", "-c", PYTHON_WORK)


def fortran(_):
    """Without stacks, since workers' are now joined to their region's."""
    run(PSRUN, "-p", "--class", "itimer", build("openmp_sum.f90", "-fopenmp"),
        env={"OMP_NUM_THREADS": "3"})


def fortran_alone(_):
    run(PSRUN, "-g", build("openmp_sum.f90", "-fopenmp"), env={"OMP_NUM_THREADS": "1"})


def waiting(_):
    run(PSRUN, "--wall", "-g", build("waits.c", "-O0"))


def script(_):
    """Stripped code, JIT code with and without names, and a binary that is gone."""
    jit = build("jit_code.c", "-O0")
    shutil.copy(build("hot_loop.c", "-Wl,--build-id=none"), "gone")
    pids = run(PSRUN, "--resource", "sh", "-c", f"gzip <{RELEASED}/bin/psprocess >/dev/null; "
               f"{jit} early; {jit} never; ./gone; rm gone").stdout.split()
    Path(f"/tmp/perf-{pids[0]}.map").unlink()


def cycles(second):
    heat = build(ROOT / "docs/examples/heat.c", "-lm", "-O2" if second else "-O1")
    result = run(build("mock_counters.c"), PSRUN, "-e", "cycles,instructions,branch-misses",
                 "--class", "perf", heat, status=None)
    if result.returncode:
        pytest.skip(result.stderr)


def counts(_):
    for _ in range(2):
        run(PSRUN, "--count", build("touch_pages.c"), 100)


# How each is recorded, and a function that it spends time in.
PROGRAMS = {lammps: "PairLJCut::compute", cpython: "_PyEval_EvalFrameDefault", fortran: "??",
            fortran_alone: "MAIN__", waiting: "clock_nanosleep", script: "accumulate",
            cycles: "relax", counts: "main"}


def flag_sets(function):
    return [[], ["-b", "--top", "3", "--units", "amount"], ["--inline", "-t", "2"], ["--skid"],
            ["--only", "thread=0", "--only", "module=libc"], ["--tree", "--top", "30"],
            ["--callers", function, "--unknown"], ["--source", function, "--disasm", function],
            ["--stalls", function], ["--by", "thread"], ["--by", "rank", "--unknown"],
            ["--by", "process", "--top", "2"], ["--by", "host", "--tree"]]


def comparisons(function):
    return [["--diff", "a"], ["--inline", "--top", "4", "--fail-above", "0", "--diff", "a"],
            ["--disasm", function, "--diff", "a"]]


def printed(tree, name, arguments):
    result = run(tree / "bin/psprocess", "--search-path", unpacked_debug_files(), "--format", name,
                 *arguments, status=None, text=False)
    return (result.returncode, without_remedies_for_names(result.stderr),
            result.stdout if name == "pprof" else without_remedies_for_names(result.stdout))


def compare(name, arguments):
    """Tells whether there was a report."""
    *old_end, old = printed(RELEASED, name, arguments)
    *new_end, new = printed(prefix(), name, arguments)
    if name == "folded" and "--by" in arguments:
        return False  # It was refused.
    if name == "html" and "--diff" in arguments and b"no sampled function" in new_end[1]:
        # The page passed over a name that matched nothing, which the text refused.
        *old_end, old = printed(RELEASED, "text", arguments)
    for end in (old_end, new_end):
        end[1] = re.sub(rb"(no sampled function is named \S+);.*", rb"\1", end[1])
        end[1] = without_causes_of_cuts(end[1])
    old_end, new_end = ending(old_end, new_end)
    assert new_end == old_end, arguments
    is_report = bool(new)
    if name != "pprof":
        old, new = without_causes_of_cuts(reworded(old)), without_causes_of_cuts(new)
    if Path.cwd().name.startswith("counts"):
        # There are more stock metrics now, a line each.
        old, new = (re.sub(rb",$", b"", text, flags=re.M) for text in map(page_data, (old, new)))
        new = b"".join(line for line in new.splitlines(True) if line in old.splitlines(True))
    elif is_report and name in COMPARABLE:
        old, new = COMPARABLE[name](old, new)
    assert new == old, arguments
    return is_report


@pytest.fixture(scope="module", params=PROGRAMS)
def recorded(request):
    """A folder with two runs of a program, a and b, and that program."""
    home = scratch() / f"{request.param.__name__}-{os.getpid()}"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(home / "cache"))
        for side in "ab":
            (home / side).mkdir(parents=True)
            patch.chdir(home / side)
            request.param(side == "b")
    return home, request.param


def views(program, name):
    """Text and JSON show all that a view finds, so they take every view of every program. In the
    other formats the programs take turns, and each view is compared on two or three of them."""
    function = PROGRAMS[program]
    plain, *others = flag_sets(function) + comparisons(function) + [["a"]]
    if name not in ("text", "json") and program is not counts:
        others = others[(list(PROGRAMS).index(program) + FORMATS.index(name)) % 3::3]
    # The threads of a job are now labelled by their rank.
    return [flags for flags in [plain, *others] if (program, flags) != (lammps, ["--by", "thread"])]


@pytest.mark.parametrize("name", FORMATS)
def test_every_view(recorded, name, monkeypatch):
    home, program = recorded
    monkeypatch.chdir(home)
    reports = [compare(name, [*flags, "b"]) for flags in views(program, name)]
    assert any(reports) or "counts" in home.name


def test_joined_and_mapped_documents(recorded, monkeypatch):
    monkeypatch.chdir(recorded[0])
    for flags in (["-c"], ["-x", "-c"]):
        old, new = (run(tree / "bin/psprocess", *flags, "a", "b", status=None).stdout
                    for tree in (RELEASED, prefix()))
        assert new == old
        Path("joined.xml").write_text(old)
        assert compare("text", ["joined.xml"]) or "counts" in recorded[0].name


@pytest.mark.parametrize("machine", [machines.two_sockets, machines.hybrid, machines.amd_guest,
                                     machines.arm])
def test_psinv_s_layout(machine):
    root = machine("root")
    old, new = inventory(*(run(tree / "bin/psinv", "--root", root).stdout
                           for tree in (RELEASED, prefix())))
    assert new == old


def meaning(command, word):
    """The option that a command takes the word for, by its complaint about the value; or None."""
    for argument in (f"--{word}=", f"--{word}"):
        found = re.match(r"\w+: --([a-z0-9-]+)", run(command, argument, status=None).stderr)
        if found:
            return found[1]


@pytest.mark.parametrize("command", ["psrun", "psprocess", "psinv"])
def test_abbreviations_keep_their_meaning(command):
    old, new = (tree / "bin" / command for tree in (RELEASED, prefix()))
    names = re.findall(r"^  (?:-\w,|   ) --([a-z0-9-]+)", run(old, "--help").stdout, re.M)
    words = {name[:size]: name for name in names for size in range(1, len(name) + 1)
             if size == len(name) or sum(other.startswith(name[:size]) for other in names) == 1}
    assert len(words) > 2 * len(names)
    assert {word: meaning(old, word) for word in words} == words
    if command == "psprocess":
        words["to"] = "to"  # It was short for --top, and is now a flag of its own.
    assert {word: meaning(new, word) for word in words} == words


@pytest.mark.parametrize("config, field", [
    (None, "Counting domain"),
    ('<ps_hwpc_profile><ps_hwpc_event name="page-faults" threshold="1"/></ps_hwpc_profile>',
     "Function Summary")])
def test_a_program_linked_with_that_libpshwpc_runs_with_todays(needs, config, field):
    needs("--count")
    program = build("guest/regions.c", f"-I{RELEASED}/include", f"-L{RELEASED}/lib", "-lpshwpc")
    Path("config").write_text(config or "")
    result = run(program, "start", "touch=500", "read", "stop=out", env={
        "LD_LIBRARY_PATH": str(prefix() / "lib"), "PS_HWPC_CONFIG": "config" if config else ""})
    assert 500 <= int(re.search(r"^page-faults (\d+)", result.stdout, re.M)[1]) < 600
    [document] = files("out.*.xml")
    assert 'ps:format="2"' in Path(document).read_text() and field in report(document).text

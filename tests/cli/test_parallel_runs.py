"""Activities and balance in real MPI and OpenMP run-times. bench/parallel.py gives the errors; here
the machine may be busy, so the bounds are wide."""
import re
from pathlib import Path

import pytest

from examples import as_json
from harness import CLASSES, SANITIZED, build, line_of, report, require, run
from parallel import activities, efficiency, figures, findings

pytestmark = pytest.mark.usefixtures("unpacked_libc")
OPEN_MPI = ["mpirun", "-np", 2, "--bind-to", "none"]
MPIS = {
    "Open MPI": ("mpicc", "mpif90", [*OPEN_MPI, "--mca", "mpi_yield_when_idle", 0]),
    "Open MPI, yielding": ("mpicc", "mpif90", [*OPEN_MPI, "--mca", "mpi_yield_when_idle", 1]),
    "MPICH": ("mpicc.mpich", "mpif90.mpich", ["mpiexec.mpich", "-launcher", "fork", "-n", 2]),
}
# How a run-time waits changes the shares, but not the code of ours that runs.
plain_only = pytest.mark.skipif(SANITIZED, reason="the plain build tests this way of waiting")


def turn_of(needs, row, flags, is_noisy):
    """psrun's flags, and whether the user is unprivileged. Classes and users take turns among the
    cases of a test, since every combination would take six times as long. The bounds of a noisy
    case hold on a busy machine only in the default class."""
    chosen = [] if is_noisy else ["--class", CLASSES[(row + len(flags)) % len(CLASSES)]]
    unprivileged = ("-g" in flags) != ("--wall" in flags)
    if chosen:
        needs(*chosen, unprivileged=unprivileged)
    return chosen + flags, unprivileged


def record_job(mpi, program, flags, *arguments, **options):
    launcher = MPIS[mpi][2]
    require(launcher[0])
    run(*launcher, "psrun", *flags, "-o", "job/", program, *arguments, **options)
    return "job"


def sites(result, call):
    return {int(name.rsplit(":")[-1]) for name in result.table("Call Site")
            if name.startswith(f"{call} from")}


@pytest.mark.parametrize("flags", [["-g"], [], ["-g", "--wall"], ["--wall"]], ids="".join)
@pytest.mark.parametrize("mpi", [
    "Open MPI", pytest.param("Open MPI, yielding", marks=plain_only), "MPICH"])
def test_the_slow_rank_is_named(mpi, flags, mpirun, needs):
    options, unprivileged = turn_of(needs, list(MPIS).index(mpi), flags, flags == ["--wall"])
    program = build("planted.c", "-DWITH_MPI", compiler=MPIS[mpi][0])
    folder = record_job(mpi, program, options, "work=20", "ranks=700",
                        unprivileged=unprivileged, env={"HOME": str(Path.cwd())})
    assert "in rank 1" in report("--by", "rank", folder).fields["Maximum"]
    assert efficiency(folder)["load_balance"] < (0.93 if flags == ["--wall"] else 0.85)
    if "-g" in flags:
        imbalance = findings(folder)["imbalance"]
        assert imbalance["selector"] == "rank=1" and "more to do in relax" in imbalance["detail"]
    if "--wall" in flags:
        assert activities(folder).table("Activity")["helper threads"] > 700
        waits = report("--waits", folder).table("File Wait")
        assert mpi == "MPICH" or max(waits, key=waits.get) == "helper threads" == list(waits)[-1]


def test_two_calls_in_one_routine_are_two_rows(sampler, mpirun):
    program = build("planted.c", "-DWITH_MPI", compiler="mpicc")
    folder = record_job("Open MPI", program, ["-g", "--class", sampler], "ranks=250", "between=250")
    assert sites(activities(folder), "MPI_Allreduce") == {
        line_of("planted.c", "first:"), line_of("planted.c", "second:")}


@pytest.mark.parametrize("binding", ["mpi", "mpi_f08"])
@pytest.mark.parametrize("mpi", ["Open MPI", "MPICH"])
def test_fortrans_bindings_fold_into_the_call(mpi, binding, mpirun):
    program = build("planted.f90", "-cpp", f"-DWITH_MPI={binding}", compiler=MPIS[mpi][1])
    result = activities(record_job(mpi, program, ["-g"]))
    assert sites(result, "MPI_Allreduce") == {line_of("planted.f90", "reduces:")}
    assert result.table("Activity")["MPI start-up"] > 0


def test_psrun_around_the_launcher_takes_processes_for_ranks(mpirun):
    program = build("planted.c", "-DWITH_MPI", compiler="mpicc")
    run("psrun", "-g", "-o", "a.xml", *MPIS["Open MPI"][2], program, "work=30", "ranks=1000")
    assert as_json("a.xml")["overview"]["shape"].startswith("2 ranks")
    assert efficiency("a.xml")["load_balance"] < 0.85


def openmp(compiler, *flags):
    if compiler == "clang" and not list(Path("/usr/lib").glob("llvm*/lib/libomp.so")):
        pytest.skip("libomp is not installed")
    return build("planted.c", "-fopenmp", *flags, compiler=compiler)


@pytest.mark.parametrize("flags", [["-g"], [], ["-g", "--wall"]], ids="".join)
@pytest.mark.parametrize("compiler, policy", [
    ("gcc", "passive"), pytest.param("gcc", "active", marks=plain_only),
    ("clang", "active"), pytest.param("clang", "passive", marks=plain_only)])
def test_serial_code_and_an_uneven_region(compiler, policy, flags, needs):
    options, unprivileged = turn_of(needs, (compiler == "clang") + (policy == "active"), flags,
                                    "--wall" in flags)
    run("psrun", *options, "-o", "a.xml", openmp(compiler), "serial=250", "work=50", "uneven=450",
        unprivileged=unprivileged, env={"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": policy})
    found = efficiency("a.xml")
    # On a crowded machine, --wall adds waiting for a CPU to both threads alike.
    slack = 0.07 * ("--wall" in flags)
    assert 0.3 < found["openmp"] < 0.8 + slack and found["openmp_serial"] < 0.97
    assert found["openmp_regions"] < 0.9 + slack
    if "-g" in flags:
        assert next(iter(figures("serial", "--activity", "a.xml"))) == "prepare"
        label, region = next(iter(figures("region", "--activity", "a.xml").items()))
        assert " from relax:" in label and region["busiest"].endswith("thread 1")


def test_a_stripped_program_has_its_activities():
    run("psrun", "-g", "-o", "a.xml", openmp("gcc", "-s"), "io=300", "work=100", "uneven=600",
        env={"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "active"})
    result = activities("a.xml")
    assert min(result.table("Activity")[name] for name in ("compute", "OpenMP wait", "I/O")) > 20
    assert any(name.startswith("fprintf from planted+0x") for name in result.table("Call Site"))


def test_a_static_program_has_its_activities(needs):
    needs("--class", "perf")
    run("psrun", "-g", "-o", "a.xml", openmp("gcc", "-static"), "io=300", "work=100", "uneven=600",
        env={"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "active"})
    table = activities("a.xml").table("Activity")
    assert min(table[name] for name in ("compute", "OpenMP wait", "I/O")) > 20
    assert efficiency("a.xml")["openmp"] < 0.85


def test_inclusive_costs_hold_the_workers_and_fortrans_output_is_io(sampler):
    program = build("planted.f90", "-cpp", "-fopenmp", "-fno-inline")
    run("psrun", "-g", "--class", sampler, "-o", "a.xml", program, env={"OMP_NUM_THREADS": "2"})
    rows = {row["label"]: row["inclusive_samples"][0]
            for row in as_json("a.xml")["summaries"]["inclusive"]}
    assert rows["phases::solve"] + rows["phases::setup"] >= 0.98 * rows["phases::work"]
    assert rows["phases::solve"] > rows["phases::setup"]
    line = line_of("planted.f90", "formats:")
    assert any(re.fullmatch(rf"_gfortran_\w+ from phases::output:.*:{line}", name)
               for name in activities("a.xml").table("Call Site"))


def test_a_team_whose_threads_are_replaced_keeps_its_size():
    run("psrun", "-g", "-o", "a.xml", openmp("gcc"), "steps=40", "work=5", "shrinks=1",
        env={"OMP_NUM_THREADS": "4"})
    assert Path("a.xml").read_text().count("<ps:task ") > 40
    assert int(as_json("a.xml")["overview"]["shape"].split()[0]) < 20


@pytest.mark.parametrize("unprivileged", [False, True])
@pytest.mark.parametrize("how", ["small", "large"])
def test_wall_gives_writes_their_time_in_the_kernel(how, sampler, unprivileged, needs):
    needs("--class", sampler, unprivileged=unprivileged)
    run("psrun", "-g", "--wall", "--class", sampler, "-o", "a.xml", build("planted.c"), "io=800",
        f"how={how}", unprivileged=unprivileged)
    table = activities("a.xml").table("Activity")
    assert table["I/O"] > table.get("kernel", 0)


def test_wall_names_the_end_of_a_phase_of_writes_that_computing_follows(sampler):
    run("psrun", "-g", "--wall", "--class", sampler, "-o", "a.xml", build("planted.c"), "steps=3",
        "io=150", "work=300", "how=large")
    table = activities("a.xml").table("Activity")
    # The writes last a set wall-clock time, so a crowded machine leaves few beside their ends.
    is_crowded = table.get("waiting for a CPU", 0) > table["compute"]
    assert table["I/O"] > (1 if is_crowded else 4) * table.get("kernel", 0)


def test_wall_leaves_page_faults_to_the_kernel(sampler):
    run("psrun", "-g", "--wall", "--class", sampler, "-o", "a.xml", build("touch_pages.c"), 150000)
    table = activities("a.xml").table("Activity")
    assert table["kernel"] > 2 * table.get("I/O", 0)

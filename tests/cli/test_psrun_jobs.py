"""Parallel jobs: ranks from the launchers' variables, real MPI, and OpenMP."""
import shutil
from pathlib import Path

import pytest
from harness import build, finish, profile, report, run, start
from recorded import Recorded, files

OPEN_MPI = {"OMPI_COMM_WORLD_RANK": "3", "OMPI_COMM_WORLD_SIZE": "8", "PMIX_NAMESPACE": "99"}
SLURM_SCRIPT = {"SLURM_JOB_ID": "41", "SLURM_JOB_NODELIST": "n[1-2]", "SLURM_PROCID": "0",
                "SLURM_NTASKS": "16"}
SLURM_STEP = {**SLURM_SCRIPT, "SLURM_STEP_ID": "2", "SLURM_PROCID": "5",
              "SLURM_STEP_NUM_TASKS": "6"}


@pytest.mark.parametrize("env, rank, ranks, job", [
    (OPEN_MPI, "3", "8", "99"),
    ({"PMI_RANK": "1", "PMI_SIZE": "2"}, "1", "2", "unnamed-2-ranks"),
    ({"PMI_RANK": "1", "PMI_SIZE": "2", "PSPROF_JOB": "mine"}, "1", "2", "mine"),
    ({"PMIX_RANK": "7", "PMIX_NAMESPACE": "space"}, "7", None, "space"),
    (SLURM_STEP, "5", "6", "41.2"),
    ({**SLURM_STEP, **OPEN_MPI}, "3", "8", "41/99"),
    (SLURM_SCRIPT, None, None, None),
    ({"PMI_RANK": "-1", "PMI_SIZE": "x"}, None, None, None)])
def test_the_launchers_variables(env, rank, ranks, job):
    run("psrun", "--class", "itimer", "-o", "%r.xml", "true", env=env)
    recorded = Recorded(f"{rank or 0}.xml").run
    assert (recorded.get("rank"), recorded.get("ranks")) == (rank, ranks)
    assert job in (None, recorded["job"])


@pytest.mark.parametrize("name", ["a.xml", "%h.xml", "%p.xml", "%%r.xml"])
def test_a_name_that_ranks_would_share_is_refused(name):
    result = run("psrun", "-o", name, "echo", "ran", env=OPEN_MPI, status=125)
    assert result.stdout == "" and "put %r in the name" in result.stderr


def test_other_ranks_just_run_the_command():
    result = run("psrun", "--ranks", "0-2,4", "sh", "-c", "echo $LD_PRELOAD; exit 3", env=OPEN_MPI,
                 status=3)
    assert (result.stdout, result.stderr, files()) == ("\n", "", [])
    run("psrun", "--ranks", "3", "-o", "a.xml", "true", env=OPEN_MPI)
    assert Recorded("a.xml").run["sampledranks"] == "3"


@pytest.mark.parametrize("env, words", [
    ({}, "add 0 to --ranks"), ({"PMI_RANK": "0", "PMI_SIZE": "4"}, "0 to 3")])
def test_ranks_that_select_nobody_are_told(env, words):
    result = run("psrun", "--ranks", "4-7", "echo", "ran", env=env)
    assert result.stdout == "ran\n" and words in result.stderr and files() == []


def test_runs_under_mpichs_launcher_are_told_apart():
    """A shell stands in for the launcher's proxy, and rank 1 has a wrapper."""
    shutil.copy(shutil.which("sh"), "hydra_pmi_proxy")
    psrun = "psrun -o $1-%r.xml true"
    ranks = f"PMI_RANK=0 {psrun}; PMI_RANK=1 timeout 99 {psrun}; exit"
    for address in ("head:4001", "head:4002"):
        run("./hydra_pmi_proxy", "-c", ranks, "--control-port", address, env={"PMI_SIZE": "2"})
    jobs = [Recorded(name).run["job"] for name in files("*.xml")]
    assert jobs == ["head:4001", "head:4001", "head:4002", "head:4002"]


def test_each_rank_writes_a_document_of_one_job(sampler, mpirun):
    result = run(*mpirun, "psrun", "--class", sampler, "-o", "%r.xml",
                 build("mpi_ranks.c", compiler="mpicc"))
    assert result.stdout == "sum 1\n"
    first, second = (Recorded(name).run for name in files())
    assert (first["rank"], second["rank"], first["ranks"]) == ("0", "1", "2")
    assert first["job"] == second["job"]
    merged = report(".")
    assert merged.functions["lead"] >= 40 and merged.functions["follow"] >= 40
    assert "lead" not in report("1.xml").functions
    assert "missing" in report("1.xml").text.lower()


def test_mpi_abort_leaves_every_ranks_samples(mpirun):
    run(*mpirun, "psrun", "-o", "%r.xml", build("mpi_ranks.c", compiler="mpicc"), "abort", status=7)
    assert report("0.xml").functions["lead"] >= 40
    assert Recorded("1.xml").run["status"] == "7"


def test_psrun_around_mpirun(mpirun):
    result = profile(*mpirun, build("mpi_ranks.c", compiler="mpicc"))
    assert result.run.stdout == "sum 1\n"
    assert result.functions["lead"] >= 40 and result.functions["follow"] >= 40


def test_fortran_with_openmp(sampler):
    result = profile("--class", sampler, build("openmp_sum.f90", "-fopenmp"),
                     env={"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"})
    assert result.run.stdout == "1.6449\n"
    assert "_omp_fn" in result.rows("Function")[0].name
    threads = {samples.get("{urn:psprof}task")
               for samples in Recorded("profile.xml").root.iter("samples")}
    assert len(threads) == 3


@pytest.mark.parametrize("size", [1, 2])
def test_runs_within_one_launch_are_told_apart(size):
    """The shell execs its last command, which is then no child of its."""
    script = "; ".join(f"psrun --class itimer -o {number}-%r.xml true" for number in range(3))
    for rank in range(size):
        run("bash", "-c", script,
            env={"PMI_RANK": str(rank), "PMI_SIZE": str(size), "PMI_JOBID": "41.0"})
    jobs = [{Recorded(name).run["job"] for name in files(f"{number}-*")} for number in range(3)]
    assert len(set.union(*jobs)) == 3
    assert size == 1 or jobs == [{"41.0"}, {"41.0#2"}, {"41.0#3"}]


def test_many_ranks_make_one_folder_at_once():
    ranks = [start("psrun", "--class", "itimer", "-o", "out/a/b/c/", "true", umask=0o027,
                   env={"PMI_RANK": str(rank), "PMI_SIZE": "64"}) for rank in range(64)]
    for rank in ranks:
        finish(rank)
    assert len(files("out/a/b/c/true.*.xml")) == 64
    assert Path("out/a").stat().st_mode & 0o777 == 0o750


def test_a_folder_for_each_process():
    run("psrun", "--class", "itimer", "-f", "-o", "out/%p/", "sh", "-c", "env true; exit 0")
    assert len(files("out/*/sh.*.xml")) == len(files("out/*")) == 2


def test_a_folder_that_cannot_be_made_is_refused():
    Path("file").touch()
    result = run("psrun", "-o", "file/out/", "echo", "ran", status=125)
    assert result.stdout == "" and "cannot create file/out: Not a directory" in result.stderr

"""psrun under Slurm's real daemons, and under MPICH's real launcher."""
import json
import re
from pathlib import Path

import pytest

from cluster import start_cluster
from harness import build, report, run, scratch, validate
from recorded import Recorded, files, wait_until

THREE_RUNS = 'for run in 1 2 3; do psrun -q -o out/ "$@"; done'


@pytest.fixture(scope="module", autouse=True)
def cluster():
    daemons = start_cluster(scratch() / "slurm")
    yield
    for daemon in daemons:
        daemon.kill()
        daemon.wait()


def submit(script, *flags):
    return run("sbatch", "--parsable", *flags, input=f"#!/bin/sh\n{script}\n").stdout.strip()


def end_of(job):
    def final_state():
        state = re.search(r"JobState=(\w+)", run("scontrol", "show", "job", job).stdout)[1]
        return state not in ("PENDING", "RUNNING", "COMPLETING") and state
    return wait_until(final_state)


def ranks_by_job(pattern="out/*.xml"):
    validate(*files(pattern))
    jobs = {}
    for name in files(pattern):
        recorded = Recorded(name).run
        jobs.setdefault(recorded["job"], []).append(recorded.get("rank"))
    return [sorted(ranks) for ranks in jobs.values()]


def mpi_program():
    return build("mpi_ranks.c", compiler="mpicc.mpich")


@pytest.mark.parametrize("mpi", ["none", "pmi2"])
def test_the_tasks_of_a_step_are_one_job(sampler, mpi):
    run("srun", f"--mpi={mpi}", "-n", 4, "psrun", "--class", sampler, "-o", "out/",
        build("steps.c"), "work=50")
    assert ranks_by_job() == [["0", "1", "2", "3"]]
    result = report("out")
    assert result.functions["work"] > 100 and "missing" not in result.notes


def test_the_programs_status_reaches_srun():
    run("srun", "-n", 2, "psrun", "-o", "out/", build("steps.c"), "exit=3", status=3)


def test_a_batch_script_is_no_rank_and_each_step_is_a_run():
    step = f"srun psrun -o out/ {build('steps.c')} work=20"
    job = submit(f"psrun -o script.xml true\n{step}\n{step}", "-n", 2)
    assert end_of(job) == "COMPLETED"
    assert "rank" not in Recorded("script.xml").run
    assert ranks_by_job() == [["0", "1"]] * 2


@pytest.mark.parametrize("mpi", ["none", "pmi2"])
@pytest.mark.parametrize("tasks", [1, 3])
def test_three_runs_in_one_step_are_three_runs(mpi, tasks):
    command = build("steps.c"), "work=100"
    launch = "srun", f"--mpi={mpi}", "-n", tasks
    run(*launch, "sh", "-c", THREE_RUNS, "sh", *command)
    assert ranks_by_job() == [[str(rank) for rank in range(tasks)]] * 3
    run(*launch, "psrun", "-o", "once/", *command)
    compared = run("psprocess", "--diff", "--format", "json", "once", "out").stdout
    total = json.loads(compared)["comparisons"][0]["total"]
    assert total["new"] == pytest.approx(total["base"], rel=0.3)


@pytest.mark.parametrize("how, state", [("scancel", "CANCELLED"), ("time limit", "TIMEOUT")])
def test_a_job_that_is_ended_leaves_every_ranks_samples(how, state):
    job = submit(f"srun psrun -o out/ {build('steps.c')} work=200 sleep=900000", "-n", 2, "-t", 5)
    wait_until(lambda: len(files("out/*.xml")) == 2 and report("out").samples > 0)
    if how == "scancel":
        run("scancel", job)
    else:
        run("scontrol", "update", f"JobId={job}", "EndTime=now+1")
    assert end_of(job) == state
    assert ranks_by_job() == [["0", "1"]]
    assert {(each["ending"], each["status"]) for each in
            (Recorded(name).run for name in files("out/*.xml"))} == {("signaled", "15")}


def test_the_tasks_of_a_step_pack_a_job_and_the_script_finishes():
    job = submit(f"""set -e
        srun psrun -g -o out/ {build('steps.c')} work=50
        srun -n 3 psprocess --pack -o parts/%r.xml.gz out/
        psprocess --pack -o run.xml.gz parts/""", "-n", 4)
    assert end_of(job) == "COMPLETED"
    parts = files("parts/*")
    validate(*parts, "run.xml.gz")
    assert [report(part).fields["Ranks"] for part in parts] == ["1 of 4", "1 of 4", "2 of 4"]
    assert report("--by", "rank", "run.xml.gz").text == report("--by", "rank", "out").text
    assert "Part 1 of 3 is missing" in report(parts[0], parts[2]).notes


def test_mpichs_launcher(sampler):
    for _ in range(2):
        result = run("mpiexec.mpich", "-launcher", "fork", "-n", 2, "psrun", "--class", sampler,
                     "-o", "out/", mpi_program())
        assert result.stdout == "sum 1\n"
    assert ranks_by_job() == [["0", "1"]] * 2
    merged = report("out")
    assert merged.functions["lead"] >= 80 and merged.functions["follow"] >= 80


def test_three_runs_under_one_mpich_launch():
    run("mpiexec.mpich", "-launcher", "fork", "-n", 2, "sh", "-c", THREE_RUNS, "sh", "true")
    assert ranks_by_job() == [["0", "1"]] * 3


def test_mpichs_launcher_in_a_batch_job():
    job = submit(f"mpiexec.mpich psrun -o out/ {mpi_program()} > sum", "-n", 2)
    assert end_of(job) == "COMPLETED" and Path("sum").read_text() == "sum 1\n"
    assert ranks_by_job() == [["0", "1"]]

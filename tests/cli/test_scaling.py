"""--scaling, exactly, on made-up runs."""
import re

import pytest

from documents import FAULTS
from examples import as_json, formatted
from harness import report, run
from parallel import WORKER, figures, findings, job, write


def strong(name="n", **settings):
    """8 s of work that is shared out, 1 s that each rank repeats, and waiting that grows."""
    return [job(f"{name}{size}", [{"solve relax": 8000 // size, "setup": 1000,
                                   "solve PMPI_Allreduce": 250 * size}] * size,
                wall=8 / size + 1 + 0.25 * size, **settings) for size in (4, 1, 2)]


def test_strong_scaling_and_the_costs_that_grow():
    arguments = ["--scaling", *strong()]
    assert [(label, row["seconds"], row["speedup"], row["efficiency"], row["communication"])
            for label, row in figures("scaling", *arguments).items()] == [
        ("1 rank", 9.25, 1, 1, 0.973), ("2 ranks", 5.5, 1.682, 0.841, 0.909),
        ("4 ranks", 4, 2.312, 0.578, 0.75)]
    assert figures("scaling-function", *arguments) == {
        "MPI_Allreduce": {"1 rank": 0.25, "2 ranks": 1, "4 ranks": 4, "growth": 3.75,
                          "loss": 0.234},
        "setup": {"1 rank": 1, "2 ranks": 2, "4 ranks": 4, "growth": 3, "loss": 0.188}}
    assert list(figures("scaling-path", *arguments)) == ["main > solve > MPI_Allreduce",
                                                         "main > setup"]
    losses = [row["loss"] for row in figures("scaling-activity", *arguments).values()]
    assert sum(losses) == pytest.approx(1 - 0.578, abs=0.002)
    assert "MPI_Allreduce grows most" in findings(*arguments)["scaling"]["detail"]
    assert re.search(r"^ +4 +1 +4.000 +2.31 +0.58 .* 4 ranks$", report(*arguments).text, re.M)
    assert '"scaling","4 ranks","cpu-clock","ratio",,0.578125,' in formatted("csv", *arguments)


def test_runs_are_told_apart_by_their_operands_or_by_their_jobs():
    expected = figures("scaling", "--scaling", *strong())
    assert figures("scaling", "--scaling", *strong("same", job="one")) == expected
    assert figures("scaling", "--scaling", "--glob", "n*/*.xml") == expected
    twice = figures("scaling", "--scaling", "n1", "n2", "same2")["2 ranks"]
    assert twice == {**expected["2 ranks"], "runs": 2}


def test_weak_scaling():
    folders = [job(f"n{size}", [{"relax": 4000, "PMPI_Barrier": 250 * size}] * size,
                   wall=4 + size / 4)
               for size in (2, 4)]
    assert "add --weak" in report("--scaling", *folders).notes
    row = figures("scaling", "--scaling", "--weak", *folders)["4 ranks"]
    assert (row["speedup"], row["efficiency"]) == (1.8, 0.9)
    assert figures("scaling-function", "--scaling", "--weak", *folders) == {
        "MPI_Barrier": {"2 ranks": 0.5, "4 ranks": 1, "growth": 0.5, "loss": 0.1}}


def test_threads_that_sleep_are_a_cost_without_samples():
    paths = [write(f"t{size}.xml", [{"setup": 2000, "GOMP_parallel body": 4000 // size}]
                   + [{f"{WORKER} body": 4000 // size}] * (size - 1), wall=2 + 4 / size)
             for size in (1, 4)]
    row = figures("scaling", "--scaling", *paths)["4 threads"]
    assert (row["speedup"], row["efficiency"], row["openmp"]) == (2, 0.5, 0.5)
    assert figures("scaling-function", "--scaling", *paths) == {}
    assert "time without samples; psrun --wall" in as_json("--scaling",
                                                           *paths)["findings"][0]["detail"]


def test_a_sample_of_the_ranks_stands_for_all():
    small = job("small", [{"relax": 4000}] * 2, wall=4)
    large = job("large", [{"relax": 1000}] * 2, wall=1, ranks=8, sampled_ranks="0-1")
    assert figures("scaling", "--scaling", small, large)["8 ranks"]["efficiency"] == 1
    assert figures("scaling-activity", "--scaling", small, large)["compute"]["8 ranks"] == 8


def test_more_threads_than_cpus_are_named_as_the_cause():
    assert "4 threads for 2 CPUs" in findings("--scaling", *strong(cpus=2))["scaling"]["detail"]


def test_what_cannot_be_scaled_is_refused():
    folders = strong()
    assert "two or more sizes" in run("psprocess", "--scaling", "n2", status=1).stderr
    assert "compares times" in run("psprocess", "--scaling", *strong("f", event=FAULTS),
                                   status=1).stderr
    for flags in (["--weak"], ["--scaling", "--by", "rank"], ["--scaling", "--format", "pprof"]):
        assert "--scaling" in run("psprocess", *flags, *folders, status=2).stderr


@pytest.mark.parametrize("flag, value", [("--focus", "relax"), ("--only", "activity=compute")])
def test_what_a_filter_leaves_out_is_not_called_unsampled(flag, value):
    arguments = ["--scaling", flag, value, *strong()]
    rows = figures("scaling-activity", *arguments)
    assert rows["compute"]["1 rank"] == (8 if flag == "--focus" else 9)
    assert set(rows) == {"compute", "(left out by the filters, or not sampled)"}
    assert "filters keep" in findings(*arguments)["scaling"]["detail"]
    assert f"those that {flag} keeps" in report(*arguments).notes

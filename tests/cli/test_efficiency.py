"""Balance, efficiency and their findings, exactly, on made-up documents."""
import re

import pytest

from documents import CYCLES, FAULTS, WALL
from examples import as_json, formatted
from harness import report, run
from parallel import WORKER, activities, efficiency, figures, findings, job, write

WAIT = "PMPI_Barrier progress"
BODY = "GOMP_parallel body"


def mpi_factors(*arguments):
    found = efficiency(*arguments)
    return found["load_balance"], found["communication"], found["parallel"]


@pytest.mark.parametrize("stacks", [True, False])
@pytest.mark.parametrize("waiting", [{WAIT: 3000}, {WAIT: 300}, {}],
                         ids=["spinning", "yielding", "sleeping"])
def test_the_rank_with_more_work_is_named_however_the_other_waits(waiting, stacks):
    folder = job("job", [{"solve": 1000, **waiting}, {"solve": 4000, WAIT: 1}], stacks=stacks)
    assert mpi_factors(folder) == pytest.approx((0.625, 1, 0.625), abs=0.006)
    found = findings(folder)["imbalance"]
    assert found["headline"] == "One rank holds the others up: rank 1 has 1.60 times the mean."
    assert "more to do in solve (+1.50 s)" in found["detail"]
    assert (found["selector"], round(found["saving_seconds"], 2)) == ("rank=1", 1.5)
    fields = report("--by", "rank", folder).fields
    assert re.match(r"1\.(500|499) \(seconds\), 37\.", fields["Balance Would Save"])
    assert fields["To See the Heaviest"] == "--only rank=1"
    [balance] = as_json("--by", "rank", folder)["balances"]
    names = as_json("--by", "rank", folder)["functions"]
    assert [names[spread["function"]]["name"] for spread in balance["functions"]] == ["solve"]


def test_work_in_a_system_library_is_its_callers():
    folder = job("job", [{"solve sin": 1000, WAIT: 3000}, {"solve sin": 4000}])
    assert "more to do in solve (+1.50 s)" in findings(folder)["imbalance"]["detail"]


def test_a_rank_that_is_off_the_cpu_while_another_spins_is_the_slow_one():
    folder = job("job", [{"solve": 100, WAIT: 1}, {"solve": 1000, WAIT: 1001}])
    found = findings(folder)["imbalance"]
    assert "rank 0 has 1.33 times" in found["headline"] and "psrun --wall" in found["detail"]


def test_kernel_time_beside_yields_is_not_taken_for_work():
    folder = job("job", [{"solve": 1000, f"{WAIT} sched_yield": 500, "~copy_user": 2500},
                         {"solve": 4000}], event=WALL)
    assert "rank 1 has 1.60 times" in findings(folder)["imbalance"]["headline"]


def test_even_ranks_lose_their_time_to_communication():
    folder = job("job", [{"solve": 3000, WAIT: 1000, "PMPI_Init": 500 * rank} for rank in range(4)])
    assert mpi_factors(folder) == (1.0, 0.75, 0.75)
    found = findings(folder)
    assert "imbalance" not in found and "Even the busiest rank spends 25%" in found["mpi"]["detail"]


def test_ranks_that_are_equally_busy_are_named_together():
    folder = job("job", [{WAIT: 3000}] + [{"solve": 3000, WAIT: 1}] * 3)
    assert "ranks 1-3 have up to 1.33 times" in findings(folder)["imbalance"]["headline"]


def test_of_many_scattered_busy_ranks_the_first_are_named():
    folder = job("job", [{WAIT: 3000}, {"solve": 3000, WAIT: 1}] * 8)
    assert "ranks 1,3,5,7,9,... have" in findings(folder)["imbalance"]["headline"]


def test_a_part_of_a_job_claims_less():
    folder = job("job", [{"solve": 1000, WAIT: 3000}, {"solve": 4000}], ranks=8)
    assert findings(folder)["imbalance"]["headline"].startswith("The 2 ranks here are uneven")
    assert efficiency("--only", "rank=0", folder) == dict(openmp=1, openmp_serial=1,
                                                          openmp_regions=1)
    assert "only one rank" in activities("--only", "rank=0", folder).fields["Load Balance"]


def test_cycles_are_time_and_faults_are_not():
    ranks = [{"solve": 1000, WAIT: 1000}, {"solve": 2000}]
    assert mpi_factors(job("cycles", ranks, event=CYCLES)) == (0.75, 1.0, 0.75)
    assert findings("cycles")["imbalance"]["saving_seconds"] == pytest.approx(0.5)
    assert "not time" in activities(job("faults", ranks, event=FAULTS)).fields[
        "Parallel Efficiency"]


def test_jobs_of_different_sizes_have_no_balance():
    folders = [job(f"n{size}", [{"solve": 4000 // size}] * size) for size in (1, 2, 4)]
    assert "--scaling" in run("psprocess", "--by", "rank", *folders, status=1).stderr
    data = as_json(*folders)
    assert [finding["kind"] for finding in data["findings"]] == ["function"]
    assert "--scaling" in data["overview"]["limits"][0]
    assert '"balances": []' in formatted("html", *folders)


def test_runs_of_one_size_are_averaged():
    folders = [job(name, [{"solve": 1000, WAIT: 3000}, {"solve": 4000}]) for name in "abc"]
    assert findings(*folders)["imbalance"]["saving_seconds"] == pytest.approx(1.5)


def team(spins):
    """1 s of serial code, then a region in which the opener has 1 s of work and the worker 3 s."""
    return [{"output fwrite": 600, "prepare": 400, f"solve {BODY}": 1000,
             **({"solve GOMP_parallel spin": 2000} if spins else {})},
            {f"{WORKER} body": 3000, f"{WORKER} spin": 1000 if spins else 1}]


@pytest.mark.parametrize("stacks", [True, False])
@pytest.mark.parametrize("spins", [True, False])
def test_openmp_loses_time_to_serial_code_and_to_uneven_regions(spins, stacks):
    path = write("a.xml", team(spins), stacks=stacks)
    assert efficiency(path) == pytest.approx(dict(
        parallel=0.625, load_balance=1, communication=1, openmp=0.625, openmp_serial=0.875,
        openmp_regions=0.714), abs=0.006)
    found = findings(path)
    assert "thread 1 has 1.50 times the mean" in found["imbalance"]["headline"]
    assert found["imbalance"]["saving_seconds"] == pytest.approx(1.0, abs=0.001)
    assert (found["serial"]["value"], found["serial"]["saving_seconds"]) == (0.125, 0.5)
    assert "openmp" not in found


@pytest.mark.parametrize("spins", [True, False])
def test_regions_have_their_waiting_and_serial_code_its_idle_threads(spins):
    path = write("a.xml", team(spins))
    [(label, region)] = figures("region", "--activity", path).items()
    assert label.startswith("body from solve")
    assert region == dict(work=4, waiting=2, imbalance=0.333, busiest="solver (4711) thread 1")
    assert figures("serial", "--activity", path) == {
        "output": dict(serial=0.6, idle=0.6, idle_share=0.075),
        "prepare": dict(serial=0.4, idle=0.4, idle_share=0.05)}
    assert re.search(r"^ +0.600 +0.600 +7.5%  output$", activities(path).text, re.M)
    assert "thread 1" in report("--by", "thread", path).fields["Maximum"]


def test_ranks_wait_for_the_one_that_is_longest_outside_mpi_not_for_the_one_with_most_work():
    alone = [{"prepare": 3000, f"solve {BODY}": 100},
             {f"{WORKER} body": 100, f"{WORKER} spin": 3000}]
    shared = [{f"solve {BODY}": 2000, WAIT: 1100}, {f"{WORKER} body": 2000, f"{WORKER} spin": 1100}]
    folder = job("job", [alone, shared])
    assert "rank 0 has" in as_json(folder)["findings"][1]["headline"]
    assert "in rank 0" in report("--by", "rank", folder).fields["Maximum"]
    assert efficiency(folder) == dict(parallel=0.58, load_balance=0.82, communication=1,
                                      openmp=0.71,
                                      openmp_serial=0.71, openmp_regions=1)


@pytest.mark.parametrize("threads", [
    [{"solve": 5000}], [{f"solve {BODY}": 2000}, {f"{WORKER} body": 2010}],
    [{"solve": 10}, {"start_thread work": 3000}, {"start_thread work": 3050}]],
    ids=["serial", "OpenMP", "pthreads"])
def test_balanced_and_serial_runs_have_no_finding_of_imbalance(threads):
    assert list(findings(write("a.xml", threads, wall=3))) == ["function"]


@pytest.mark.parametrize("factor", [2.5, 8.5, 38])
def test_one_of_forty_threads(factor):
    other = round(5000 * (40 / factor - 1) / 39)
    threads = [{"start_thread work": 5000 if thread == 17 else other} for thread in range(40)]
    headline = findings(write("a.xml", threads, wall=5))["imbalance"]["headline"]
    found = re.search(r"thread 17 has ([\d.]+) times", headline)
    assert float(found[1]) == pytest.approx(factor, rel=0.1)


def test_threads_outside_mpi_and_openmp_have_no_efficiency():
    path = write("a.xml", [{"solve": 1000}, {"start_thread work": 1000}])
    assert "neither MPI's nor OpenMP's" in activities(path).fields["Parallel Efficiency"]


def phases():
    """kernel has two callers, 1 to 3. Only solve's calls lead to sin."""
    return [{f"setup kernel {BODY}": 100, f"solve kernel {BODY}": 250,
             f"solve kernel {BODY} sin": 50},
            *[{f"{WORKER} body:{place}": 7 for place in range(50)} | {
                f"{WORKER} body sin": 50}] * 3]


def inclusive(*arguments):
    return {row["label"]: row["inclusive_samples"][0]
            for row in as_json(*arguments)["summaries"]["inclusive"]}


def test_workers_stacks_continue_into_the_code_that_opened_their_region():
    path = write("a.xml", phases())
    found = inclusive(path)
    assert found["main"] == found["kernel"] == found["solve"] + found["setup"] == 1600
    assert found["setup"] == pytest.approx(100 + 1050 / 4, abs=12)
    lines = formatted("folded", path).splitlines()
    assert [line for line in lines if "sin" in line] == [
        "libc_start_main;main;solve;kernel;GOMP_parallel;body;sin 200"]
    assert "callers' inclusive costs are estimates" in report(path).notes


def test_the_join_is_the_same_whatever_the_labels_and_the_order():
    folder = job("job", [phases()] * 3)
    text = report(f"{folder}/2.xml", f"{folder}/0.xml",
                  f"{folder}/1.xml").section("Inclusive Summary")
    assert text == report(folder).section("Inclusive Summary")
    assert text == report("--by", "thread", folder).section("Inclusive Summary")
    assert re.search(rf"^ +{inclusive(folder)['setup']} .* setup$", text, re.M)


def test_a_region_with_one_caller_is_joined_without_a_note():
    path = write("a.xml", team(True))
    assert inclusive(path)["solve"] == 6000 and "OpenMP workers" not in report(path).notes


def test_an_opener_that_only_waits_is_found_by_the_name_of_the_body():
    path = write("a.xml", [{"solve GOMP_parallel spin": 1000, "other GOMP_parallel spin": 1000},
                           {f"{WORKER} solve._omp_fn.0": 1000, f"{WORKER} unrelated": 500}])
    found = inclusive(path)
    assert (found["solve"], found["other"], found["start_thread"]) == (2000, 1000, 500)
    assert "500 samples of OpenMP workers (14.29%) lack the callers" in report(path).notes


def test_amounts_are_of_one_of_the_runs_that_sampled_the_event():
    ranks = [{"solve": 1000, WAIT: 3000}, {"solve": 4000}]
    folders = [job("clock", ranks, wall=4), job("a", ranks, event=FAULTS),
               job("b", ranks, event=FAULTS)]
    found = findings("--event", "cpu-clock", *folders)["imbalance"]
    assert "save up to 1.50 s, or 38% of the 4.00 s" in found["detail"]
    assert found["saving_seconds"] == pytest.approx(1.5)
    assert "Estimated From" not in activities("--event", "cpu-clock", *folders).fields
    assert "8000 events a run" in formatted("text", "--overview", "--event", "page-faults",
                                            *folders)


def test_a_rank_that_one_run_lacks_is_no_imbalance():
    ranks = [{"solve": 2000, WAIT: 20}] * 4
    folders = job("a", ranks), job("b", ranks[:3], ranks=4)
    assert mpi_factors(*folders) == (1, 0.99, 0.99) and "imbalance" not in findings(*folders)
    [balance] = as_json("--by", "rank", *folders)["balances"]
    for spread in (balance["whole"], *balance["functions"]):
        assert spread["min"] == spread["mean"] == spread["max"]


def taking_turns():
    """Each job has another slow rank."""
    return [job(f"j{slow}", [{"solve": 4000} if rank == slow else {"solve": 2000, WAIT: 2000}
                             for rank in range(4)], wall=4) for slow in range(4)]


def test_runs_with_different_slow_ranks_are_uneven_and_none_is_named():
    folders = taking_turns()
    assert mpi_factors(*folders) == mpi_factors(folders[0]) == (0.62, 1, 0.62)
    found = findings(*folders)["imbalance"]
    assert "a run's busiest has 1.60 times" in found["headline"]
    assert (found["selector"], found["saving_seconds"]) == (None, pytest.approx(1.5))
    row = figures("scaling", "--scaling", job("one", [{"solve": 10000}]), *folders)["4 ranks"]
    assert (row["load_balance"], row["communication"]) == (0.625, 1)


def test_chance_in_many_short_runs_is_no_imbalance():
    folders = [job(f"j{run}", [{"solve": 30 if rank == run % 2 else 20, WAIT: 1}
                               for rank in range(2)]) for run in range(30)]
    assert "imbalance" not in findings(*folders)


def test_runs_of_one_rank_each_do_not_show_the_balance():
    paths = [write(f"{rank}.xml", [{"solve": 1000 + 1000 * rank, WAIT: 10}], job=f"j{rank}",
                   rank=rank, ranks=2) for rank in range(2)]
    assert "load_balance" not in efficiency(*paths) and "imbalance" not in findings(*paths)
    assert "nan" not in formatted("text", "--overview", *paths)


def test_seconds_say_whether_they_are_of_one_run_or_of_all():
    paths = [write(f"{name}.xml", team(True), job=name) for name in "ab"]
    for kind in ("region", "serial"):
        assert figures(kind, "--activity", *paths) == figures(kind, "--activity", paths[0])
    assert "OpenMP Regions (seconds a run" in activities(*paths).text
    result = report("--by", "rank", *taking_turns())
    assert "Work and Waiting (seconds of all runs)" in result.text
    assert "sum over 4 runs. Within one run, an even load would save 1.500 s" in result.notes

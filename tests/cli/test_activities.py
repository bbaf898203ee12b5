"""Activities and call sites, exactly, on made-up documents."""
import csv
import io
import re
from pathlib import Path

import pytest

from documents import WALL, Document, Image
from examples import as_json, formatted
from harness import build, report, run
from parallel import WORKER, activities, job, without_offsets, write

BLOCKED = "blocked"
HELPER = {("start_thread listener poll", BLOCKED, "poll"): 2000}


@pytest.mark.parametrize("sample, activity, call", [
    ("solve", "compute", None),
    ("solve sin", "compute", None),
    ("solve dgemm", "compute", None),
    ("solve snprintf vfprintf_internal", "compute", None),
    ("solve PMPI_Allreduce progress", "MPI", "MPI_Allreduce"),
    ("solve ompi_allreduce_f PMPI_Allreduce progress memcpy", "MPI", "MPI_Allreduce"),
    ("solve PMPI_Allreduce transmit malloc", "MPI", "MPI_Allreduce"),
    ("solve PMPI_Allreduce progress sched_yield copy_user", "MPI", "MPI_Allreduce"),
    (("solve PMPI_Barrier progress nanosleep", BLOCKED, "nanosleep"), "MPI", "MPI_Barrier"),
    ("solve PMPI_Allreduce progress own_operation", "compute", None),
    ("solve PMPI_Init progress", "MPI start-up", "MPI_Init"),
    ("solve progress ompi_mpi_finalize", "MPI start-up", "ompi_mpi_finalize"),
    ("solve PMPI_File_write progress", "I/O", "MPI_File_write"),
    ("solve fwrite malloc", "I/O", "fwrite"),
    ("solve fwrite write copy_user", "I/O", "fwrite"),
    ("solve malloc pthread_mutex_lock", "allocation", "malloc"),
    (("solve pthread_mutex_lock", BLOCKED, "futex"), "locks", "pthread_mutex_lock"),
    (("solve pthread_cond_wait", BLOCKED, "futex"), "sleep", "pthread_cond_wait"),
    (("solve syscall", BLOCKED, "fsync"), "I/O", "I/O"),
    (("solve", BLOCKED, None), "kernel", None),
    ("solve copy_user", "kernel", None),
    (("solve PMPI_Barrier", "runnable", None), "waiting for a CPU", None),
    ("solve GOMP_parallel spin", "OpenMP wait", "GOMP_parallel"),
    ("solve GOMP_parallel body", "compute", None),
    ("solve GOMP_parallel memcpy", "compute", None),
    ("solve GOMP_parallel sin", "compute", None),
    ("GOMP_parallel solve GOMP_barrier spin sched_yield", "OpenMP wait", "GOMP_barrier"),
    (("solve GOMP_parallel spin pthread_cond_wait", BLOCKED, "futex"), "OpenMP wait",
     "GOMP_parallel"),
    ("GOMP_parallel solve PMPI_Barrier", "MPI", "MPI_Barrier"),
    ("mpi_setup_ sleep read_mesh", "compute", None),
])
def test_a_stack_has_its_activity_and_its_call(sample, activity, call):
    result = activities(write("a.xml", [{sample: 100}], WALL))
    assert result.table("Activity") == {activity: 100}
    assert without_offsets(result.table("Call Site")) == ({f"{call} from solve": 100}
                                                          if call else {})


def test_without_stacks_the_leaf_and_the_thread_decide():
    ranked = write("mpi.xml", [{"progress": 100, "sched_yield": 20, ("poll", BLOCKED, "poll"): 3,
                                "solve": 400, "vfprintf_internal": 50}], WALL, stacks=False, rank=0)
    result = activities(ranked)
    assert result.table("Activity") == {"compute": 400, "MPI": 123, "I/O": 50}
    assert "Record with psrun -g" in result.notes
    asleep = {("syscall", BLOCKED, "futex"): 300}
    team = write("team.xml", [{"solve": 500}, {"solve": 190, "spin": 10, **asleep}], WALL,
                 stacks=False)
    assert activities(team).table("Activity") == {"compute": 690, "OpenMP wait": 310}
    plain = write("plain.xml", [{"solve": 500, "sched_yield": 5}, asleep], WALL, stacks=False)
    assert activities(plain).table("Activity") == {"compute": 500, "locks": 300, "sleep": 5}


@pytest.mark.parametrize("stacks", [True, False])
def test_helper_threads_are_set_apart(stacks):
    folder = job("job", [[{"solve": 1800, "PMPI_Barrier": 200}, HELPER, HELPER]], event=WALL,
                 stacks=stacks)
    assert list(activities(folder).table("Activity").items()) == [
        ("compute", 1800), ("MPI", 200), ("helper threads", 4000)]
    data = as_json(folder)
    assert [(part["name"], part["share"]) for part in data["overview"]["activities"]] == [
        ("compute", 0.9), ("MPI", 0.1)]
    assert [finding["kind"] for finding in data["findings"]] == ["function"]
    threads = report("--by", "thread", folder)
    assert threads.fields["Mean"] == "1.800 (seconds)" and threads.fields["By"] == "thread (1)"
    assert list(threads.table("Thread")) == [
        "rank 0 thread 0", "rank 0 thread 1 (helper)", "rank 0 thread 2 (helper)"]


def test_a_thread_that_waits_in_own_code_is_no_helper():
    idle = {("start_thread serve pthread_cond_wait", BLOCKED, "futex"): 1000}
    folder = job("job", [[{"PMPI_Barrier": 1000}, idle]], event=WALL)
    assert activities(folder).table("Activity") == {"MPI": 1000, "sleep": 1000}


def uneven():
    return job("job", [{"solve": 300, "solve:16 PMPI_Allreduce progress": 600,
                        "solve:32 PMPI_Allreduce": 300}, {"solve": 1200}])


def test_the_layout_of_the_interface():
    result = activities(uneven())
    assert result.section("Activity Summary") == (
        " Samples   Self %  Total %  Activity\n\n"
        "    1500   62.50%   62.50%  compute\n"
        "     900   37.50%  100.00%  MPI\n\n")
    assert result.section("Efficiency").startswith(
        "Parallel Efficiency          : 0.62\n"
        "Load Balance                 : 0.62\n"
        "Communication Efficiency     : 1.00\n"
        "OpenMP Efficiency            : 1.00\n")
    assert [row[:3] for row in result.rows("Call Site")] == [(600, 25.0, 25.0), (300, 12.5, 37.5)]
    assert re.search(r"^ +0.000 +0.300 +0.600  rank 0  MPI_Allreduce from solve",
                     result.section("Call Site Balance (seconds a rank)"), re.M)


def test_with_by_each_row_has_its_spread():
    text = report("--activity", "--by", "rank", uneven()).section("Activity Summary")
    assert re.search(r"^ +1500 +62.50% +62.50% +0.300 +0.750 +1.200  rank 1  compute$", text, re.M)
    [table] = [each for each in as_json("--activity", "job")["breakdowns"]
               if each["kind"] == "activity"]
    assert [(row["label"], row["min"], row["mean"], row["max"], row["max_in"])
            for row in table["rows"]] == [
        ("compute", 3e8, 7.5e8, 12e8, "rank 1"), ("MPI", 0, 4.5e8, 9e8, "rank 0")]
    records = {(record["table"], record["name"], record["title"]): record["amount"]
               for record in csv.DictReader(io.StringIO(formatted("csv", "--activity", "job")))}
    assert records["activity-spread", "MPI", "max"] == records["activity", "MPI",
                                                               "Activity Summary"]
    assert records["efficiency", "load_balance", ""] == "0.625"


@pytest.mark.parametrize("word", ["MPI", "mpi"])
def test_only_one_activity_in_any_view_and_format(word):
    only = ["--only", f"activity={word}", uneven()]
    result = report(*only)
    result.assert_adds_up()
    assert result.functions == {"progress": 600, "PMPI_Allreduce": 300}
    assert "--only activity=MPI left out 1500 of 2400 samples (62.50%)" in result.notes
    assert sum(int(line.split()[-1]) for line in formatted("folded", *only).splitlines()) == 900
    assert as_json("--diff", "job", *only)["comparisons"][0]["total"]["new"] == 9e8
    assert "in rank 0" in report("--by", "rank", *only).fields["Maximum"]
    assert "--only left out" in activities(*only).fields["Parallel Efficiency"]


def test_an_activity_is_named_with_or_without_its_punctuation():
    path = write("a.xml", [{"fwrite": 5, "PMPI_Init": 7, "solve": 1}])
    assert report("--only", "activity=io", "--only", "activity=mpi-startup", path).samples == 12
    assert "OpenMP wait" in run("psprocess", "--only", "activity=gpu", path, status=2).stderr
    assert "--activity lists" in run("psprocess", "--only", "activity=locks", path, status=1).stderr


def test_users_rules_come_before_the_stock_ones():
    path = write("a.xml", [{"dump_state pack": 10, "solve dgemm": 20, "solve sin": 30,
                            "malloc": 40}])
    Path("rules").write_text("[I/O]\nfunction dump_*  # ours\n\n[mpi]\nmodule libblas.so*\n"
                             "[compute]\nfunction __malloc\n")
    assert activities("--activity-rules", "rules", path).table("Activity") == {
        "compute": 70, "MPI": 20, "I/O": 10}


@pytest.mark.parametrize("text, words", [
    ("function f", "line 1: the rule has no activity"), ("\n[GPU]", "line 2"),
    ("[MPI", "lacks its ]"),
    ("[MPI]\nsymbol f", "module"), ("[MPI]\nfunction", "no pattern"),
    ("[locks]\nfork f", "no meaning in this section"), ("[waiting for a CPU]", "thread's state")])
def test_bad_rules_are_refused(text, words):
    Path("rules").write_text(text)
    result = run("psprocess", "--activity-rules", "rules", write("a.xml", [{"f": 1}]), status=1)
    assert "rules" in result.stderr and words in result.stderr


@pytest.mark.parametrize("flags", [[], ["-fno-plt"]])
def test_a_call_is_named_by_its_instruction_when_its_callee_left_no_frame(flags):
    program = build("planted.c", *flags)
    listing = run("objdump", "-d", program).stdout
    after = int(re.search(r"<f?printf[@>].*\n *(\w+):",
                          listing[listing.index("<write_results>:"):])[1], 16)
    inside = Image.named("/lib/libc.so.6", "libc.so.6+0x1000").at("libc.so.6+0x1000")
    Document().add(inside, 100, stack=[Image.binary(program).at(after - 1)]).write("a.xml")
    [(site, samples)] = activities("a.xml").table("Call Site").items()
    assert re.fullmatch(r"fprintf from write_results:.*/planted.c:\d+", site) and samples == 100


def test_a_worker_that_only_idles_is_no_helper():
    path = write("a.xml", [{"solve GOMP_parallel body": 1000}, {f"{WORKER} spin": 1000}])
    assert activities(path).table("Activity") == {"compute": 1000, "OpenMP wait": 1000}


def test_a_rank_that_is_never_seen_in_mpi_has_helpers_all_the_same():
    threads = [{"~relax": 1000}, {("~poll", "blocked", "poll"): 1000}]
    ranked = activities(job("out", [threads], event=WALL, stacks=False))
    assert ranked.table("Activity") == {"compute": 1000, "helper threads": 1000}
    alone = activities(write("a.xml", threads, WALL, stacks=False))
    assert alone.table("Activity") == {"compute": 1000, "I/O": 1000}

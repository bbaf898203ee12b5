"""psrun --wall on programs that wait for locks and files. A sample is about a millisecond."""
import os
import platform
import re
from pathlib import Path

import pytest

from examples import as_json
from harness import build, finish, line_of, needs_schedstat, report, require, run, start, validate
from recorded import PS, Recorded
from stored_stacks import samples_by

HOSTILE = "a<b>&'\" =\x1b[1m\udcff\n "
MUTEXES = {"plain", "timed", "recursive", "robust", "inheriting", "store::shards[2]",
           "table.buckets[1][2].guard"}


def tables(*arguments):
    return {table["kind"]: {row["label"]: row["samples"][0] for row in table["rows"]}
            for table in as_json("--waits", *arguments)["breakdowns"]}


def lasting(table):
    """Without the moments for which threads meet as they start and end."""
    return {name for name, samples in table.items() if samples >= 100}


def locks_program():
    return build("stuck_on_locks.cc", "-fopenmp")


def assert_held_by_main(holders):
    line = line_of("stuck_on_locks.cc", "the hold")
    held = {label.split(": ")[0] for label in holders
            if f"blocked in usleep < hold (stuck_on_locks.cc:{line}) < main" in label}
    assert len(held & MUTEXES) >= 3 and "being_read" not in held, holders
    assert not any("pass_through" in label and samples > 50 for label, samples in holders.items())


def test_locks_are_named_and_idle_threads_have_none(sampler, needs):
    needs("--class", sampler, unprivileged=True)
    address = run("psrun", "--wall", "-g", "--class", sampler, "-o", "w.xml", locks_program(),
                  unprivileged=True).stdout.strip()
    validate("w.xml")
    found = tables("w.xml")
    [stdio] = [name for name in lasting(found["lock-wait"]) if re.match("_IO_|libc", name)]
    # On a crowded machine, the threads' waits for the agent's own lock as they start add up.
    assert lasting(found["lock-wait"]) - {stdio, "(psrun's own lock)"} == MUTEXES | {
        "written", "being_read", "critical(tally)", f"lock at {address}",
        f"file lock on {Path.cwd()}/whole", f"file lock on {Path.cwd()}/range"}
    line = line_of("stuck_on_locks.cc", "the wait")
    assert any(label.startswith(
        f"recursive: pthread_mutex_lock < pass_through (stuck_on_locks.cc:{line}) < ")
        for label in found["lock-waiter"])
    assert_held_by_main(found["lock-holder"])


def test_a_running_process_without_stacks(needs):
    needs("--class", "perf", unprivileged=True)
    stuck = start(locks_program(), "stay", unprivileged=True)
    try:
        assert stuck.stdout.readline() == "stuck\n"
        run("psrun", "--wall", "--pid", stuck.pid, "--duration", "0.3", "-o", "w.xml",
            unprivileged=True)
    finally:
        stuck.kill()
        finish(stuck, status=None)
    found = tables("w.xml")
    assert set(found["lock-wait"]) > MUTEXES and len(found["lock-wait"]) == 14
    assert all(label.endswith(": blocked in pause") for label in found["lock-holder"])
    # The condition, the semaphore, the barrier and the join.
    assert sum(group.get(f"{PS}lock") == "none"
               for group in Recorded("w.xml").root.iter("samples")) == 4


def test_a_holder_in_another_pid_namespace(needs):
    needs("--class", "perf")
    require("unshare")
    unshare = ["unshare", "--pid", "--fork", *["--map-root-user"] * bool(os.geteuid())]
    if run(*unshare, "true", status=None).returncode:
        pytest.skip("this user cannot make a PID namespace")
    run("psrun", "--wall", "-g", "--class", "perf", "-o", "w.xml", *unshare, locks_program())
    assert_held_by_main(tables("w.xml")["lock-holder"])


def test_the_tables_of_waits_have_no_columns_for_the_heap():
    run("psrun", "--wall", "--heap", "-g", "-o", "w.xml", locks_program())
    waits, plain = report("--waits", "w.xml"), report("w.xml")
    for table in [plain.section("Lock Wait Summary"), *map(waits.section, (
            "Lock Wait Summary", "Lock Waiters", "Lock Holders, While Others Wait"))]:
        assert re.match(r" Samples +Share % +Total %  Lock", table) and " 0B " not in table
    assert "leaked" in plain.section("Function Summary")


def test_where_the_memory_may_not_be_read():
    deny = build("deny_perf.c", "-DDENIED=SYS_process_vm_readv")
    run(deny, "psrun", "--wall", "-o", "w.xml", locks_program())
    found = tables("w.xml")
    assert {"plain", "robust", "critical(tally)"} <= set(found["lock-wait"])
    assert not any("barrier" in name for name in found["lock-wait"]) and "lock-holder" not in found
    assert "may not read the program's memory" in report("w.xml").notes


def test_a_running_holder_is_caught_under_the_lock_alone(sampler):
    run("psrun", "--wall", "-g", "--class", sampler, "-o", "w.xml", build("contend.c"),
        150000, 50000, 1)
    holders = tables("w.xml")["lock-holder"]
    assert any(label.startswith("ledger: guilty < work") for label in holders), holders
    assert "innocent" not in report("--only", "holding=ledger", "--only", "state=running",
                                    "w.xml").functions


def test_brief_holds_blame_no_work_outside_the_lock():
    run("psrun", "--wall", "-g", "-o", "w.xml", build("contend.c"), 100, 100, 1000)
    assert not any("innocent" in label for label in tables("w.xml").get("lock-holder", {}))


def test_files_pipes_and_sockets_are_named(sampler, needs):
    needs("--class", sampler, unprivileged=True)
    served, idle = run("psrun", "--wall", "-g", "--class", sampler, "-o", "w.xml",
                       build("stuck_on_files.c"), HOSTILE, unprivileged=True).stdout.split()
    validate("w.xml")
    here = Path.cwd()
    files = tables("w.xml")["file-wait"]
    names = {re.sub(r"\[\d+\]|\d+(?=\)$)", "N", name) for name in lasting(files)}
    assert {name for name in names if "a<b>" not in name} - {f"{here}/second"} == {
        *(f"{here}/{name}" for name in
          ["deleted (deleted)", "polled", "selected", "epolled", "unopened", "first"]),
        "(several descriptors)", "pipe:N (standard input)", f"TCP socket to 127.0.0.1:{served}",
        f"TCP socket from 127.0.0.1 to port {served}", f"TCP socket listening on 127.0.0.1:{idle}",
        "Unix socket at door", "Unix socket listening on door", "Unix socket:N (descriptor N)"}
    # The two had one descriptor, which changed hands in the middle of a wait.
    assert files[f"{here}/first"] > 200 and files[f"{here}/second"] > 0
    stacks = run("psprocess", "--format", "folded", "--only", f"file={HOSTILE}", "w.xml").stdout
    assert re.fullmatch(r".*;wait_for;.*read.* \d\d\d+\n", stacks)


@pytest.mark.parametrize("flags", [["--wall"], ["--timeline-samples", "0"]])
def test_small_writes_of_a_thread_that_ends_are_all_counted(flags):
    run("psrun", *flags, "-g", "-o", "w.xml", build("io_habits.c"), "small", unprivileged=True)
    found = as_json("w.xml")
    transfers = found["overview"]["transfers"]
    assert 0 <= transfers["write_calls"] - 300000 < 20
    assert 0 <= transfers["written_bytes"] - 2400000 < 1000
    if "--wall" in flags:
        [finding] = [each for each in found["findings"] if each["kind"] == "small-writes"]
        assert f"at io_habits.c:{line_of('io_habits.c', 'the small write')}." in finding["detail"]


@pytest.mark.parametrize("unprivileged", [False, True])
@needs_schedstat
def test_waiting_for_a_cpu_in_the_kernel_is_not_given_to_user_code(sampler, needs, unprivileged):
    needs("--class", sampler, unprivileged=unprivileged)
    run("psrun", "--wall", "--class", sampler, "-o", "w.xml", build("io_habits.c"), "crowded",
        unprivileged=unprivileged)
    waiting = report("--only", "thread=0", "--only", "state=runnable", "w.xml")
    assert waiting.samples > 100 and waiting.share("glance") < 0.4


def test_the_time_of_brief_threads_is_sampled_or_missed_aloud(sampler):
    run("psrun", "--class", sampler, "--wall", "-o", "w.xml", build("io_habits.c"), "brief")
    # Each of the 600 sleeps for 0.2 ms. On a busy machine, that can be under a tenth of the time.
    # psrun works out what it missed from samples, and is then off by tens of milliseconds.
    recorded = Recorded("w.xml")
    missed = 120 - samples_by("system_call", "w.xml")["clock_nanosleep"]
    assert recorded.remark_on("Many threads ended") is not None or missed < recorded.samples / 4


def test_a_64_bit_program_at_low_addresses_has_its_own_calls(needs):
    needs("--class", "perf")
    run("psrun", "--wall", "--class", "perf", "-o", "w.xml", build("low_coroutine.c", "-static"))
    assert any("nanosleep" in str(call) for call in samples_by("system_call", "w.xml"))


def test_the_calls_of_a_32_bit_program_have_names(needs):
    needs("--class", "perf")
    if platform.machine() != "x86_64":
        pytest.skip("their names are known only on x86-64")
    program = build("sleep_32.s", "-m32", "-nostdlib", "-static")
    try:
        run(program)
    except OSError:
        pytest.skip("this kernel runs no 32-bit programs")
    run("psrun", "--wall", "--class", "perf", "-o", "w.xml", program)
    assert samples_by("system_call", "w.xml")["nanosleep"] > 0

"""psrun --wall: running, runnable and blocked time. A sample stands for about a millisecond."""
import platform

import pytest

from harness import build, finish, needs_schedstat, run, start, validate
from recorded import state_of, wait_until
from stored_stacks import assert_all_called_by, folded, samples_by, stacks_in, through


def test_computing_and_sleeping_get_their_times(sampler, needs):
    needs("--class", sampler, unprivileged=True)
    result = run("psrun", "--wall", "--class", sampler, "-o", "w.xml", build("waits.c", "-O0"),
                 unprivileged=True)
    validate("w.xml")
    slept_ms = float(result.stdout)
    calls = samples_by("system_call", "w.xml")
    assert 70 <= samples_by("state", "w.xml")["running"] <= 200
    assert calls["clock_nanosleep"] == pytest.approx(slept_ms, rel=0.4)
    assert calls["read"] > 0.6 * slept_ms


def test_blocked_stacks_need_no_frame_pointer_register(sampler):
    if platform.machine() != "x86_64":
        pytest.skip("frame pointers are recovered only on x86-64")
    stacks = folded("--wall", "--class", sampler, build("waits.c", "-O0"))
    # A chance sample of the running thread is cut: doze's frame is longer than the kernel's copy.
    whole = {names: samples for names, samples in stacks.items() if names[0] != "(stack cut short)"}
    assert_all_called_by(whole, ["_start", "main", "rest"], "doze")
    assert through(stacks, "listen_for_end") > 0
    assert not any(stack.cut for stack in stacks_in("stacks.xml")
                   if stack.system_call in ("read", "clock_nanosleep"))


@needs_schedstat
def test_threads_that_share_a_cpu_are_runnable():
    run("psrun", "--wall", "-o", "w.xml", build("waits.c", "-O0"), "crowded")
    assert samples_by("state", "w.xml")["runnable"] >= 50


def test_time_in_system_calls_is_running_time(sampler):
    result = run("psrun", "--wall", "--class", sampler, "-o", "w.xml", "python3", "-Sc",
                 "import os, time\n"
                 "while time.process_time() < 0.4: os.urandom(100000)\n"
                 "print(time.process_time() * 1000)")
    assert samples_by("state", "w.xml")["running"] == pytest.approx(float(result.stdout), rel=0.4)


def test_descendants_are_watched(sampler):
    run("psrun", "--wall", "--class", sampler, "-o", "w.xml", "sh", "-c", "sleep 0.3; exit")
    calls = samples_by("system_call", "w.xml")
    assert calls["wait4"] > 100 and calls["clock_nanosleep"] > 100


def test_a_running_process_is_watched(needs):
    needs("--class", "perf")
    sleeper = start("sleep", "100")
    try:
        wait_until(lambda: state_of(sleeper.pid) == "S")
        run("psrun", "--wall", "-g", "--pid", sleeper.pid, "--duration", "0.2", "-o", "w.xml")
        assert state_of(sleeper.pid) == "S"
    finally:
        sleeper.kill()
        finish(sleeper, status=None)
    assert samples_by("state", "w.xml")["blocked"] > 100


def test_where_papi_does_not_know_the_cpu(needs):
    needs("--class", "perf")
    result = run("psrun", "--wall", build("steps.c"), "work=20", env={"LIBPFM_FORCE_PMU": "perf"})
    assert "class perf" in result.stderr

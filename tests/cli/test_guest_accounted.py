"""Whatever a program does with threads, libraries and memory, its samples are right or their loss
is counted."""
import os
import resource
import signal
from pathlib import Path

import pytest

from harness import build, finish, profile, report, run, start
from recorded import Recorded, paused, resume, state_of, wait_until
from test_guest_unharmed import all_placed, guest, plugin, sampled

pytestmark = pytest.mark.usefixtures("unpacked_libc")


def test_a_library_takes_anothers_address(sampler):
    result = profile("--class", sampler, guest("plugin_host.c"), plugin("first"), plugin("second"))
    assert len(set(result.run.stdout.split())) == 1
    assert sampled(result, "first", 50) and sampled(result, "second", 50), result


def test_a_library_is_known_though_the_process_dies_at_once(sampler):
    result = profile("--class", sampler, guest("plugin_host.c"), "die", plugin(),
                     status=-signal.SIGKILL)
    assert sampled(result, "in_plugin", 50), result


def test_a_library_that_is_only_a_caller_is_known(sampler):
    profile("--class", sampler, "-g", guest("plugin_host.c"), plugin("first"), "back",
            plugin("second"))
    stacks = run("psprocess", "--format", "folded", "profile.xml").stdout.splitlines()
    called_back = [stack for stack in stacks if "called_back" in stack]
    assert called_back and all(";main;enter (second.so);" in stack for stack in called_back), stacks


def test_threads_that_end_in_every_way_get_equal_shares(sampler):
    result = profile("--class", sampler, guest("thread_ends.c"), plugin())
    for function in ("cancelled", "exiting", "in_plugin"):
        assert sampled(result, function, 100), (function, result)
    assert any(task.get("name", "").startswith('a<&"') for task in Recorded("profile.xml").tasks)


def test_threads_shorter_than_a_period(sampler):
    result = profile("--class", sampler, guest("many_threads.c"), "in-turn", 400, 0.5)
    ratio = result.functions.get("in_many", 0) / result.functions["in_main"]
    assert 0.4 < ratio < 2 or (sampler != "papi" and "not sampled" in result.notes), result


def test_a_thousand_live_threads(sampler):
    result = profile("--class", sampler, guest("many_threads.c"), "together", 1000, 0.2)
    assert len(Recorded("profile.xml").tasks) >= (1 if sampler == "perf" else 1001)
    assert result.fields["Lost Samples"].startswith("0")


def test_short_processes(sampler):
    result = profile("--class", sampler, "--rate", 4999, guest("many_processes.c"), 200)
    assert sampled(result, "in_child", 1100) or (sampler == "itimer"
                                                 and "not sampled" in result.notes), result
    assert all_placed(result), result


def test_threads_without_locked_memory_get_a_timer(needs):
    needs("--class", "papi", unprivileged=True)
    budget_kb = int(Path("/proc/sys/kernel/perf_event_mlock_kb").read_text()) * os.cpu_count()
    threads = budget_kb // (3 * resource.getpagesize() // 1024) + 100
    if threads > 1000 or int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) < 0:
        pytest.skip("too much memory may be locked here")
    result = profile("--class", "papi", "-e", "cpu-clock", "sh", "-c", 'ulimit -l 0; exec "$@"',
                     "sh", guest("many_threads.c"), "together", threads, 1, unprivileged=True)
    assert "sampled by a timer" in result.notes and "out of locked memory" in result.notes
    assert sampled(result, "in_many", threads), result


@pytest.mark.parametrize("events, thresholds", [("cpu-clock,page-faults", [20000, 7]),
                                                ("page-faults,cpu-clock", [7, 20000])])
def test_one_event_does_not_disturb_another(needs, events, thresholds):
    needs("--class", "papi", "-e", events)
    run("psrun", "--class", "papi", "-e", events, "-t", thresholds[0], "-t", thresholds[1], "-o",
        "p.xml", build("touch_pages.c"), 7000)
    [faults] = [data for data in Recorded("p.xml").root.iter("hwpcprofiledata")
                if data.find("profileinfo/profileevent").get("name") == "page-faults"]
    # The other event's handler causes a few faults, which can take a sample's turn.
    assert 990 <= max(int(sample.text) for sample in faults.iter("sample")) <= 1010


def test_a_threshold_that_papi_cannot_take_goes_to_class_perf(needs):
    needs("--class", "papi", "-e", "cpu-clock")
    flags = ["-e", "cpu-clock", "-t", 2 ** 31, "true"]
    assert "thresholds from 1 to" in run("psrun", "--class", "papi", *flags, status=125).stderr
    assert "class perf" in run("psrun", *flags).stderr


def test_a_process_that_is_refused_its_event_is_noted(needs):
    needs("--class", "papi", "-e", "page-faults")
    result = profile("--class", "papi", "-e", "page-faults", build("deny_perf.c"),
                     build("steps.c"), "work=50")
    assert Recorded("profile.xml").remark_on("kernel refused them the event") > 0.04, result


# At 997 Hz the samples take 333 ms to drift across a period of 1 ms, and longer when preempted.
@pytest.mark.parametrize("period_ms, work_ms", [(1, 3000), (4, 400), (10, 400)])
@pytest.mark.parametrize("class_name", ["papi", "perf"])
def test_work_that_repeats_gets_true_shares(needs, class_name, period_ms, work_ms):
    needs("--class", class_name)
    result = profile("--class", class_name, guest("periodic.c"), period_ms, work_ms)
    assert 0.3 < result.functions["first_half"] / result.functions["second_half"] < 3.3, result


def test_class_itimer_warns_of_work_that_repeats():
    assert "in step" in profile("--class", "itimer", guest("periodic.c"), 4, 400).notes


def test_a_coroutines_stack_is_copied_with_care(sampler):
    profile("--class", sampler, "-g", guest("coroutine.c"))
    assert "coroutine;work" in run("psprocess", "--format", "folded", "profile.xml").stdout


@pytest.mark.parametrize("class_name", ["papi", "perf"])
def test_every_sample_is_kept_or_counted_as_lost(class_name, needs):
    faults = 60000
    flags = ["--class", class_name, "-e", "page-faults", "-t", "1"]
    needs(*flags)
    psrun = start("psrun", *flags, "-o", "p.xml", guest("faults_on_cue.c"), faults, stdin=-1)
    paused(psrun)
    psrun.send_signal(signal.SIGSTOP)
    wait_until(lambda: state_of(psrun.pid) == "T")
    resume(psrun)
    paused(psrun)
    psrun.send_signal(signal.SIGCONT)
    finish(psrun, input="\n")
    result = report("p.xml")
    lost = int(result.fields["Lost Samples"].split()[0])
    assert lost > 0 or class_name == "perf"
    assert faults <= result.functions["main"] + lost < faults + 50, result


def test_sampling_stops_when_psrun_is_killed(needs):
    needs("--class", "itimer")
    psrun = start("psrun", "--class", "itimer", build("steps.c"), "pause", "work=30", "pause",
                  stdin=-1)
    timers = Path(f"/proc/{paused(psrun)}/timers")
    if not timers.exists():
        finish(psrun, input="\n\n")
        pytest.skip("this kernel doesn't list timers")
    before = timers.read_text()
    psrun.kill()
    psrun.wait()
    resume(psrun)
    paused(psrun)
    after = timers.read_text()
    finish(psrun, status=-signal.SIGKILL, input="\n")
    assert before and not after


@pytest.mark.parametrize("how, flags", [("random", []), ("random", ["-g"]), ("0xff", []),
                                        ("0", ["-g"])])
def test_a_program_that_scribbles_on_the_shared_memory(agent_class, how, flags):
    result = profile("--class", agent_class, *flags, guest("scribble.c"), how)
    assert result.run.stdout == "2\n"
    assert "overwrote the memory" in result.notes
    assert result.samples < 1000 and result.fields["Lost Samples"].split()[0].isdigit()
    assert int(result.fields["Lost Samples"].split()[0]) < 1000


def test_the_shared_memory_is_private_and_cannot_shrink(agent_class):
    psrun = start("psrun", "--class", agent_class, build("steps.c"), "pause", stdin=-1)
    paused(psrun)
    [shared] = [link for link in Path(f"/proc/{psrun.pid}/fd").iterdir()
                if link.exists() and "memfd:psprof" in os.readlink(link)]
    assert (shared.stat().st_mode & 0o777, shared.stat().st_nlink) == (0o600, 0)
    with pytest.raises(PermissionError):
        os.truncate(shared, 0)
    finish(psrun, input="\n")

"""psrun's notes and errors name the cause that it saw, and a remedy that works for this user."""
import os
import re
import shutil
import signal
from pathlib import Path
from subprocess import PIPE

import pytest

from harness import build, finish, preloading, profile, report, require, run, scratch, start
from recorded import Recorded, blamed, paused, state_of, wait_until
from test_guest_unharmed import guest
from test_library import counting, program, regions, sampling

EACH_USER = pytest.mark.parametrize("unprivileged", [False, True], ids=["as is", "unprivileged"])


def may_sample_the_kernel(unprivileged):
    return run(scratch() / "can_measure", "perf", "all", "cpu-clock", status=None,
               unprivileged=unprivileged).returncode == 0


@EACH_USER
def test_the_remedy_for_kernel_time_works_for_this_user(sampler, needs, unprivileged):
    needs("--class", sampler, unprivileged=unprivileged)
    command = build("steps.c"), "kernel=100"
    notes = profile("--class", sampler, *command, unprivileged=unprivileged).notes
    remedy = re.search(r"outside domain user\. .*?psrun (--.*?|-d all) (to sample|estimates)",
                       notes)[1]
    assert ("-d all" in notes) == may_sample_the_kernel(unprivileged) == (remedy != "--wall")
    result = profile("--class", sampler, *remedy.split(), *command, unprivileged=unprivileged)
    assert any("kernel" in name for name in result.modules) and "kernel-time" not in blamed()


@EACH_USER
@pytest.mark.parametrize("flags, remedy", [("-e context-switches", "add -d all"),
                                           ("--class itimer -d all", "use --class perf")])
def test_an_error_points_to_the_kernel_only_if_this_user_may_go_there(needs, unprivileged, flags,
                                                                      remedy):
    needs("--class", "perf", unprivileged=unprivileged)
    said = run("psrun", *flags.split(), "true", status=125, unprivileged=unprivileged).stderr
    assert (remedy in said) == may_sample_the_kernel(unprivileged)
    if remedy in said:
        run("psrun", *flags.split(), *remedy.split()[1:], "true", unprivileged=unprivileged)
    else:
        assert "perf_event_paranoid" in said


def test_time_outside_domain_kernel(needs):
    needs("-d", "all")
    profile("-d", "kernel", build("steps.c"), "work=80")
    assert blamed()["user-time"] > 0.05
    assert profile("-d", "all", build("steps.c"), "work=80").functions["work"] > 40


@pytest.mark.parametrize("unprivileged", [False, True])
def test_time_that_is_missing_for_no_visible_reason_is_unexplained(agent_class, needs,
                                                                   unprivileged):
    needs("--class", agent_class, unprivileged=unprivileged)
    result = profile("--class", agent_class, build("sampling_off.c"), unprivileged=unprivileged)
    assert blamed()["unexplained"] > 0.08 and "That is unexplained" in result.notes
    needs("--class", "perf", unprivileged=unprivileged)
    assert "try --class perf" in result.notes
    assert profile("--class", "perf", build("sampling_off.c"),
                   unprivileged=unprivileged).functions["main"] > 70


def test_class_perf_is_no_remedy_where_it_is_refused():
    run(build("deny_perf.c"), "psrun", "-o", "profile.xml", "sh", "-c", '"$0"; "$1" kernel=60',
        build("sampling_off.c"), build("steps.c"))
    notes = report("profile.xml").notes
    assert {"unexplained", "kernel-time", "itimer-fallback"} <= set(blamed())
    assert "seccomp" in notes and "--class perf" not in notes and "-d all" not in notes


@pytest.mark.parametrize("flags, code", [("--class itimer", "itimer-unsampled"),
                                         ("--class perf --rate 97", "perf-unsampled")])
def test_short_processes_are_blamed_and_the_remedy_finds_them(needs, flags, code):
    needs("--class", "perf")
    command = "-e", "cpu-clock", guest("many_processes.c"), 250
    profile(*flags.split(), *command)
    assert blamed()[code] > 0.03
    assert profile("--class", "perf", "--rate", 9973, *command).functions["in_child"] > 1200


def test_a_run_that_was_not_measured_gets_no_other_cause():
    result = profile("--class", "itimer", "--delay", 1000, "true")
    assert "delay-too-long" in blamed() and "The notes that follow say why" in result.notes
    assert "more work" not in result.notes


@pytest.mark.parametrize("flags, step, note, remedy, step_after", [
    ("", "sleep=200", "mostly waited", "--wall", "sleep=200"),
    ("-e page-faults -t 1000000", "work=150", "A lower period", "-e page-faults -t 1", "work=1"),
    ("-e cpu-clock", "work=30", "Too few samples", "-e cpu-clock --rate 9973", "work=30"),
    ("--delay 1000", "work=1", "Shorten the delay", "--delay 0.001", "work=200")])
def test_the_remedies_for_few_samples_bring_more(needs, flags, step, note, remedy, step_after):
    needs("--class", "perf")
    before = profile("--class", "perf", *flags.split(), build("steps.c"), step)
    after = profile("--class", "perf", *remedy.split(), build("steps.c"), step_after)
    # Which note an empty run gets follows the machine's load, and a stray sample may fill it.
    assert note in before.notes or (before.samples < 5 and "--delay" not in flags)
    assert note not in after.notes and after.samples > before.samples


def test_a_larger_budget_makes_a_range_exact(needs):
    needs("--class", "perf", "-e", "page-faults")
    for budget, is_estimate in [(100, True), (10000, False)]:
        run("psrun", "--class", "perf", "-e", "page-faults", "-t", 1, "--timeline-samples", budget,
            "-o", "a.xml", build("touch_pages.c"), 2000)
        notes = report("--from", 0, "a.xml").notes
        assert ("--timeline-samples keeps more" in notes) == is_estimate


def test_a_program_that_pauses_can_be_measured_whole(sampler):
    command = program(), "init", "start", "suspend", "outside=60"
    assert "PS_HWPC=off" in profile("--class", sampler, *command).notes and "paused" in blamed()
    whole = profile("--class", sampler, "env", "PS_HWPC=off", *command)
    assert "paused" not in blamed() and whole.functions["outside"] > 20


def test_a_class_that_regions_lack_works_under_psrun(needs):
    needs("--class", "perf")
    regions("start inside=20 stop=out", sampling("cpu-clock", 100000, "itimer"))
    [document] = Path().glob("out.*.xml")
    assert "region-class" in blamed(document)
    result = profile(program(), "start", "inside=40", env={"PS_HWPC_CONFIG": "config"})
    assert result.fields["Class"] == "itimer"


def test_a_metric_gets_its_value_once_its_event_is_counted(needs):
    needs("--count")
    Path("m.xml").write_text("<psmetrics><metric><name>m</name><ci>page-faults</ci></metric>"
                             "</psmetrics>")
    for event, lacks in [("cpu-clock", True), ("page-faults", False)]:
        run("psrun", "--count", "-e", event, "-o", "a.xml", "true")
        assert ("is no value for page-faults" in report("-m", "m.xml", "a.xml").notes) == lacks


@pytest.mark.parametrize("unprivileged", [False, True])
def test_a_limit_on_file_size_is_not_called_a_full_disk(sampler, needs, unprivileged):
    needs("--class", sampler, unprivileged=unprivileged)
    require("prlimit")
    for flags in ([], ["-F", "text"]):
        said = run("prlimit", "--fsize=500", "psrun", "--class", sampler, *flags, "true",
                   status=125, unprivileged=unprivileged).stderr
        assert "ulimit -f" in said and "free some space" not in said


def test_a_remedy_names_no_flag_that_cannot_be_given(needs):
    needs("--count", unprivileged=True)
    run("psrun", "--count", "-o", "a.xml", "true")
    Path("closed").mkdir(0o555)
    said = run("psprocess", "--extract", "../a.xml", cwd="closed", unprivileged=True,
               status=1).stderr
    assert "in another folder" in said and " -o" not in said
    run("psprocess", "--extract", "a.xml", unprivileged=True)
    [failure] = regions("init start stop=closed/out", counting("page-faults"), unprivileged=True)
    assert "write where you may" in failure and " -o" not in failure


def test_a_configured_event_that_is_unknown_is_left_out(needs):
    needs("--count")
    Path("config").write_text(counting("page-faults", "PAPI_TOT_CYK"))
    run("psrun", "-c", "config", "-o", "a.xml", "true")
    assert "event-unknown" in blamed("a.xml") and "mean PAPI_TOT_CYC?" in report("a.xml").notes


def tell(process, line, psrun):
    """psrun is stopped meanwhile, and so learns of all the threads at once."""
    psrun.send_signal(signal.SIGSTOP)
    wait_until(lambda: state_of(psrun.pid) == "T")
    process.stdin.write(f"{line}\n")
    process.stdin.flush()
    paused(process)
    psrun.send_signal(signal.SIGCONT)


@pytest.fixture
def server(needs):
    needs("--count")
    process = start(build("threads_on_cue.c"), stdin=PIPE)
    paused(process)
    yield process
    finish(process, input="")


COUNT = "psrun", "--count", "-e", "page-faults"


def codes_in_folder():
    return {code for path in Path().glob("*.xml") for code in blamed(path)}


def growing(server, **settings):
    """The environment in which the server gains a thread whenever psrun has listed them."""
    return dict(preloading("thread_at_each_look.c"), GROWING_PID=str(server.pid), **settings)


def test_a_thread_that_starts_while_psrun_attaches_and_is_refused(server):
    run("psrun", "--pid", server.pid, "--duration", 0.01, "-o", "a.xml",
        env=growing(server, REFUSE_LATE_THREADS="1"))
    assert "threads-not-measured" in blamed("a.xml") and "ulimit -n" in report("a.xml").notes
    run("psrun", "--pid", server.pid, "--duration", 0.01, "-o", "b.xml", env=growing(server))
    assert "threads-not-measured" not in blamed("b.xml")
    assert len(Recorded("b.xml").tasks) > len(Recorded("a.xml").tasks)


def test_counting_a_process_whose_threads_keep_starting(server):
    run(*COUNT, "--pid", server.pid, "--duration", 0.01, "-o", "a.xml", env=growing(server))
    assert "count-attach-race" in blamed("a.xml")
    run(*COUNT, "--pid", server.pid, "--duration", 0.01, "-o", "a.xml")
    assert blamed("a.xml") == {}


@pytest.mark.parametrize("flags, spare_files, codes", [
    (["-p"], 1000, {"count-late-threads"}),
    (["-p"], 40, {"count-late-threads", "threads-not-counted"}), ([], 40, set())])
def test_counting_threads_that_start_late(server, flags, spare_files, codes):
    require("prlimit")
    psrun = start(*COUNT, *flags, "--pid", server.pid)
    wait_until(lambda: list(Path().glob("*.xml")))
    used = len(list(Path(f"/proc/{psrun.pid}/fd").iterdir()))
    run("prlimit", "--pid", psrun.pid, f"--nofile={used + spare_files}")
    tell(server, "stay 60", psrun)
    if codes:
        wait_until(lambda: len(os.listdir(f"/proc/{psrun.pid}/fd")) >= used + 35)
    psrun.send_signal(signal.SIGINT)
    finish(psrun)
    assert codes_in_folder() == codes


def test_counts_come_before_the_watch_for_setuid_programs(server):
    require("prlimit")
    server.stdin.write("stay 30\n")
    server.stdin.flush()
    paused(server)
    attach = *COUNT, "--pid", server.pid, "--duration", 0.01, "-o"
    run("prlimit", "--nofile=64", *attach, "few.xml")
    assert set(blamed("few.xml")) == {"count-unwatched"} and "ulimit -n" in report("few.xml").notes
    assert len(Recorded("few.xml").tasks) > 30
    run(*attach, "enough.xml")
    assert blamed("enough.xml") == {}


def test_counting_threads_that_outlive_the_counting(needs):
    needs("--count")
    psrun = start(*COUNT, "-p", "--duration", 0.3, "-o", "%p.%t.xml", build("threads_on_cue.c"),
                  stdin=PIPE)
    pid = paused(psrun)
    first = Path(f"{pid}.0.xml")
    wait_until(lambda: first.exists() and Recorded(first).run["ending"] == "detached")
    finish(psrun, input="")
    assert "count-threads-outlived" in blamed(first)
    run(*COUNT, "-p", "-o", "whole.%p.%t.xml", build("threads_on_cue.c"))
    assert not any(map(blamed, Path().glob("whole.*")))


def test_counting_threads_that_end_while_psrun_cannot_read(needs):
    needs("--count")
    psrun = start(*COUNT, "-f", "-o", "%p.xml", build("threads_on_cue.c"), stdin=PIPE)
    pid = paused(psrun)
    tell(psrun, "pass 2500", psrun)
    finish(psrun, input="")
    assert "count-reports-lost" in blamed(f"{pid}.xml")


def test_counting_by_name_inside_a_pid_namespace(needs):
    """The process is root's, and psrun another user's."""
    needs("--count", unprivileged=True)
    require("setpriv")
    namespace = "unshare", "--pid", "--fork", "--mount-proc"
    probe = run(*namespace, "true", status=None)
    if probe.returncode:
        pytest.skip(probe.stderr.strip())
    shutil.copy(build("steps.c"), "own-steps")
    run(*namespace, "sh", "-c", f"""
        ./own-steps pause sleep=100000 >started &
        until test -s started; do sleep 0.01; done
        setpriv --reuid 65534 --regid 65534 --clear-groups {' '.join(COUNT)} --name own-steps \
            --duration 0.2 -o a.xml""")
    assert {"named-not-counted", "count-name-search"} == set(blamed("a.xml"))
    assert "belongs to another user" in report("a.xml").notes

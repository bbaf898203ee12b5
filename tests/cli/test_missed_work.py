"""Parents, children and regions get their due. Each note on what was missed can be provoked, and
its remedy works."""
import os
import shutil
import signal
from pathlib import Path

import pytest

from harness import HANG_SECONDS, NOBODY, build, finish, prefix, profile, report, run, start
from recorded import Recorded, blamed, paused, wait_until
from test_attaching import AWAIT_PSRUN, END_PSRUN, copies_of_steps, in_namespace
from test_guest_limits import limited
from test_guest_unharmed import guest, sampled
from test_library import program as regions
from test_mock_counters import mocked

COUNT = "--count", "-e", "page-faults"
NO_PERF = "which the kernel refuses here"


def assert_equal_shares(result):
    for function in ("between_threads", "between_processes"):
        assert 0.5 < result.functions.get(function, 0) / result.functions["alone"] < 2, result


@pytest.mark.parametrize("unprivileged", [False, True])
def test_a_parent_of_short_children_keeps_its_samples(sampler, needs, unprivileged):
    """Through a shell, so that the parent has itself inherited its events."""
    needs("--class", sampler, unprivileged=unprivileged)
    assert_equal_shares(profile("--class", sampler, "-e", "cpu-clock", "sh", "-c", '"$0"; true',
                                guest("spawner.c"), unprivileged=unprivileged))


def test_it_keeps_them_on_an_older_kernel(needs):
    needs("--class", "perf")
    mocked("psrun", "--class", "perf", "-e", "cpu-clock", "-o", "p.xml", "sh", "-c", '"$0"; true',
           guest("spawner.c"), mock=["-o"])
    assert_equal_shares(report("p.xml"))


def daemon_notes(*flags, **options):
    psrun = start("psrun", *flags, "-o", "p.xml", guest("daemon.c"), stdin=-1, **options)
    assert psrun.wait(HANG_SECONDS) == 0
    finish(psrun, input="")
    notes = report("p.xml").notes
    Path("p.xml").unlink()
    return notes


@pytest.mark.parametrize("unprivileged", [False, True])
def test_a_daemon_is_named(sampler, needs, unprivileged):
    needs("--class", sampler, unprivileged=unprivileged)
    for _ in range(2):
        notes = daemon_notes("--class", sampler, unprivileged=unprivileged)
        assert "Background processes (daemon)" in notes and "more work" not in notes


def test_counts_name_a_daemon_and_a_hidden_program(needs):
    needs("--class", "perf", unprivileged=True)
    assert "Background processes (daemon) outlived the command" in daemon_notes(*COUNT)
    assert Path("/proc/sys/fs/suid_dumpable").read_text().strip() == "1" or \
        "secretive was not measured" in run_secretive(*COUNT)


def secretive():
    shutil.copy(build("steps.c"), "secretive")
    os.chmod("secretive", 0o111)
    return "./secretive"


def run_secretive(*flags):
    run("psrun", *flags, "-o", "s.xml", "sh", "-c", f"{secretive()}; true", unprivileged=True)
    return report("s.xml").notes


def test_an_unreadable_program_is_not_sent_to_class_perf():
    assert "cannot be read. Run a copy that you may read" in run_secretive("--class", "itimer")


@pytest.mark.parametrize("unprivileged", [False, True])
@pytest.mark.parametrize("mode", [("-e", "cpu-clock"), COUNT])
def test_children_that_ran_before_the_attaching_are_named(needs, mode, unprivileged):
    needs("--class", "perf", unprivileged=unprivileged)
    copies_of_steps("busy", "idle")
    parent = start("sh", "-c", "exec 3<&0; ./idle pause <&3 & ./busy work=100000; wait", stdin=-1,
                   unprivileged=unprivileged)
    paused(parent)
    try:
        wait_until(lambda: "busy" in run("ps", "-o", "comm", "-s", parent.pid).stdout)
        attach = "psrun", *mode, "--pid", parent.pid, "--duration", "0.15"

        def notes(*flags):
            Path("p.xml").unlink(missing_ok=True)
            run(*attach, *flags, "-o", "p.xml", unprivileged=unprivileged)
            return report("p.xml").notes
        found = wait_until(lambda: "not measured" in (text := notes()) and text)
        assert "not measured: busy (" in found and "add --children" in found
        assert "idle" not in found and "waited" not in found
        assert "not measured" not in notes("--children")
    finally:
        os.killpg(parent.pid, signal.SIGKILL)
        finish(parent, status=None)


@pytest.mark.parametrize("mode, verb", [(("-e", "cpu-clock"), "measured"), (COUNT, "counted")])
def test_what_a_name_leaves_out(needs, mode, verb):
    """One process of that name has a child, and another may not be measured."""
    needs("--class", "perf", unprivileged=True)
    if os.geteuid():
        pytest.skip("a process of another user takes root")
    shutil.copy(shutil.which("sh"), "wanted")
    copies_of_steps("child")
    user = f"setpriv --reuid={NOBODY} --regid={NOBODY} --clear-groups"
    in_namespace(f"""
        mkfifo -m 666 gate ready
        ./wanted -c 'echo >ready; read line <gate' & read line <ready
        {user} ./wanted -c './child pause work=40 <gate >ready; true' & parent=$!
        exec 3>gate; read line <ready
        {user} psrun {" ".join(mode)} --name wanted -o p.xml 3>&- & {AWAIT_PSRUN}
        exec 3>&-; wait $parent; {END_PSRUN}""")
    notes = report("p.xml").notes
    assert "children were not measured: child (" in notes and "Add their names to --name" in notes
    assert f"with a wanted name was not {verb}" in notes and "searching /proc" in notes
    assert ({"named-not-measured", "name-search"} <= set(blamed("p.xml"))) == (verb == "measured")


def test_the_machines_clock_is_said_to_include_idle_time(needs):
    needs("--all")
    in_namespace("psrun --count -e cpu-clock --all --duration 0.05 -o p.xml")
    assert "includes idle time" in report("p.xml").notes


def test_a_descendant_that_may_not_be_measured_is_named(needs):
    needs("--class", "perf", unprivileged=True)
    if Path("/proc/sys/fs/suid_dumpable").read_text().strip() == "1":
        pytest.skip("fs.suid_dumpable is 1, so the kernel hides nothing")
    parent = start("sh", "-c", f"{secretive()} pause; true", stdin=-1, unprivileged=True)
    child = paused(parent)
    run("psrun", "--pid", parent.pid, "--children", "--duration", 0.01, "-o", "p.xml",
        unprivileged=True)
    finish(parent, input="")
    assert f"Descendant {child} was not measured" in report("p.xml").notes
    assert "child-not-measured" in blamed("p.xml")


def test_other_users_mappings_take_a_capability(needs):
    needs("--all")
    user = "setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"
    capability = "--inh-caps=+perfmon", "--ambient-caps=+perfmon"
    if os.geteuid() or run(*user, *capability, "true", status=None).returncode:
        pytest.skip("CAP_PERFMON cannot be granted here")
    psrun = "psrun -e cpu-clock --all --duration 0.01 -o"
    watcher = " ".join(user + capability)
    # Recent kernels let CAP_PERFMON read them.
    readable = in_namespace(f"{watcher} head -c1 /proc/1/maps; {watcher} {psrun} user.xml && "
                            f"{psrun} root.xml; true").stdout
    assert ("could not be read" in report("user.xml").notes) == (not readable)
    assert "could not be read" not in report("root.xml").notes


@pytest.mark.parametrize("unprivileged", [False, True])
def test_ps_hwpc_stop_stops_psruns_sampling(sampler, needs, unprivileged):
    needs("--class", sampler, unprivileged=unprivileged)
    result = profile("--class", sampler, regions(), *"suspend start inside=50 stop=out outside=50 "
                     "start inside=50 stop=out outside=50".split(), unprivileged=unprivileged)
    assert sampled(result, "inside", 100) and "outside" not in result.functions, result
    assert "ps_hwpc_stop" in result.notes


def test_without_perf_events_no_note_sends_the_user_to_class_perf():
    static = guest("brief.c", "-static")
    for number in range(65):
        os.symlink(guest("address_space.c", "-static"), f"static-{number}")
    script = f'{static}; for p in static-*; do ./$p 0; done; {guest("own_signals.c")} wait'
    run(build("deny_perf.c"), "psrun", "-o", "p.xml", "sh", "-c", script, unprivileged=True)
    notes = report("p.xml").notes
    assert "statically linked. Link it dynamically" in notes
    assert {"program-skipped", "threads-signal"} <= set(blamed("p.xml"))
    assert f"than are named here. That takes class perf, {NO_PERF}" in notes
    assert f"brings samples. That takes class perf, {NO_PERF}" in notes
    assert "--class perf" not in notes


def test_seeking_a_remedy_survives_a_filter_that_kills():
    run(build("deny_perf.c", "-DANSWER=SECCOMP_RET_KILL"), "psrun", "--class", "itimer", "-o",
        "p.xml", "sh", "-c", '"$0" wait; "$1" kernel=50', guest("own_signals.c"), build("steps.c"))
    assert NO_PERF in report("p.xml").notes


def test_buffers_run_out_under_a_limit_on_file_size():
    def notes(blocks):
        Path("p.xml").unlink(missing_ok=True)
        run(*limited(f"-f {blocks}", build("deny_perf.c"), "psrun", "-o", "p.xml",
                     guest("many_threads.c"), "together", 20, 0.1))
        return report("p.xml").notes
    assert "all 16 buffers were in use. Raise ulimit -f" in notes(5000)
    assert "buffers" not in notes(10000)


def test_no_room_for_a_timer():
    def notes(limit):
        return profile("--class", "itimer", *limited(f"-i {limit}", build("steps.c"),
                                                     "work=20")).notes
    assert "no room for a timer. Raise ulimit -i" in notes(0)
    assert "timer." not in notes("hard")


@pytest.mark.parametrize("call, cause", [("timer_create", "the kernel refused them a timer"),
                                         ("mremap", "refused to map their buffers")])
def test_a_filter_that_refuses_the_agents_calls(needs, call, cause):
    command = build("deny_perf.c", f"-DDENIED=SYS_{call}"), guest("unusual.c"), "full_table"
    assert cause in profile("--class", "itimer", *command).notes
    needs("--class", "perf")
    assert sampled(profile("--class", "perf", *command), "in_full_table", 40)


def test_processes_in_which_papi_cannot_start(needs):
    needs("--class", "papi")
    shutil.copytree(prefix(), "tree", symlinks=True)
    script = '(ulimit -v 60000; "$0" work=30); rm tree/lib/psprof/agent-papi.so; "$0" other=30'
    run("tree/bin/psrun", "--class", "papi", "-e", "cpu-clock", "-o", "p.xml", "sh", "-c", script,
        build("steps.c"))
    result = report("p.xml")
    assert "left no room for PAPI" in result.notes and "PAPI could not be started" in result.notes
    assert sampled(result, "work", 30) and sampled(result, "other", 30), result
    result = profile("--class", "perf", "sh", "-c", script.partition("; rm")[0],
                     build("steps.c"))
    assert "room for PAPI" not in result.notes and sampled(result, "work", 30), result


def test_a_program_that_fails_to_load(agent_class):
    run("gcc", "-shared", "-xc", "/dev/null", "-o", "libgone.so")
    run("gcc", "-xc", "-", "-L.", "-Wl,--no-as-needed", "-lgone", input="int main(){}")
    run("psrun", "--class", agent_class, "-o", "p.xml", "./a.out", status=127)
    assert Recorded("p.xml").remark_on("failed to load") is not None


@pytest.mark.parametrize("sampler", ["papi", "perf"], indirect=True)
def test_a_call_that_a_late_overflow_interrupts_is_noted(needs, sampler):
    needs("-d", "all")
    is_harmed = sampler == "papi"
    mocked("psrun", "--class", sampler, "-e", "cycles", "-t", 50000, "-o", "p.xml",
           guest("many_naps.c"), 100000 if is_harmed else 100, mock=["-k"], status=is_harmed)
    assert ("failed with EINTR" in report("p.xml").notes) == is_harmed

"""Notes on what a kernel, a limit or a privilege withholds: live, and then with their remedies."""
import os
import re
import shutil
import signal
from pathlib import Path
from subprocess import PIPE

import pytest

from harness import NOBODY, build, finish, preloading, profile, report, require, run, start
from recorded import Recorded, blamed, children_of, paused, resume, state_of, wait_until
from stored_stacks import samples_by
from test_attaching import AWAIT_PSRUN, END_PSRUN, in_namespace
from test_guest_unharmed import sampled
from test_mock_counters import mocked

pytestmark = pytest.mark.usefixtures("unpacked_libc")
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="it takes root to be two users")
FAULTS = "--class", "perf", "-e", "page-faults", "-t"
OWNER = 65533


def kernel(trait):
    """The words that go before psrun, for one of mock_kernel.c's traits."""
    return ("env", f"MOCK_KERNEL={trait}",
            *map("=".join, preloading("mock_kernel.c").items()))


def as_user(uid, *capabilities):
    require("setpriv")
    granted = ",".join(f"+{name}" for name in capabilities)
    words = ["setpriv", f"--reuid={uid}", f"--regid={NOBODY}", "--clear-groups",
             *[f"--inh-caps={granted}", f"--ambient-caps={granted}"] * bool(granted)]
    if run(*words, "true", status=None).returncode:
        pytest.skip(f"no process can become user {uid} with {capabilities} here")
    return words


def test_a_kernel_without_an_account_of_waiting_for_a_cpu(sampler):
    run(*kernel("no-schedstat"), "psrun", "--wall", "--class", sampler, "-o", "p.xml",
        build("steps.c"), "work=30", "sleep=50")
    assert "runnable-unknown" in blamed("p.xml")
    assert set(samples_by("state", "p.xml")) == {"running", "blocked"}


def test_locks_beyond_the_first_500_are_pooled(needs):
    needs("--class", "perf")
    psrun = start("psrun", "--wall", "--class", "perf", "-S", signal.SIGWINCH.value, "-o", "p.xml",
                  build("many_locks.c"), stdin=PIPE)
    paused(psrun)

    def is_noted():
        psrun.send_signal(signal.SIGWINCH)
        return Path("p.xml").exists() and "waits-pooled" in blamed("p.xml")
    try:
        wait_until(is_noted)
    finally:
        finish(psrun, input="")
    locks = report("p.xml").table("Lock Wait")
    assert len(locks) > 500 and locks["(other locks)"] > 0


def test_events_that_share_a_counter(needs):
    needs("--class", "perf")

    def notes(events):
        mocked(*kernel("one-counter"), "psrun", "--class", "perf", "-e", events, "-o", "p.xml",
               build("steps.c"), "work=20")
        return report("p.xml").notes
    # The kernel's two times differ by a little, and the figure is rounded down.
    assert re.search("had a counter for about (45|50)% of the time", notes("cycles,instructions"))
    notes("cycles")
    assert "counter-shared" not in blamed("p.xml") and Recorded("p.xml").samples > 0


@pytest.mark.parametrize("unprivileged", [False, True])
def test_samples_that_never_come_are_not_blamed_on_unfinished_periods(needs, unprivileged):
    needs("--class", "perf", unprivileged=unprivileged)
    run(*kernel("mute"), "psrun", *FAULTS, 10, "-o", "p.xml", build("touch_pages.c"), 4000,
        unprivileged=unprivileged)
    assert set(blamed("p.xml")) == {"events-unexplained"}
    assert "About 75% of page-faults was counted but not sampled" in report("p.xml").notes
    run(*kernel("mute"), "psrun", "--class", "perf", "-e", "cpu-clock", "-o", "p.xml", "sh", "-c",
        'for i in $(seq 10); do "$0" work=20; done', build("steps.c"), unprivileged=unprivileged)
    assert blamed("p.xml")["unexplained"] > 0.08 and "perf-unsampled" not in blamed("p.xml")


@pytest.mark.parametrize("flags", ["--class papi", "--class perf", "--count"])
def test_hardware_events_say_that_they_leave_a_guest_out(needs, flags):
    needs(*flags.split())
    for trait, event, is_noted in [("guest", "cycles", True), ("guest", "page-faults", False),
                                   ("none", "cycles", False)]:
        mocked(*kernel(trait), "psrun", *flags.split(), "-e", event, "-o", "p.xml",
               build("steps.c"), "work=80")
        assert ("Measure inside the guest" in report("p.xml").notes) == is_noted


def test_the_guest_of_a_running_process(needs):
    needs("--count")
    machine = start(build("steps.c"), "pause", "work=100", "pause", stdin=PIPE)
    try:
        pid = paused(machine)
        mocked("true")
        psrun = start(build("mock_counters.c"), *kernel("guest"), "psrun", "--count", "-e",
                      "cycles", "--pid", pid, "-o", "p.xml")
        wait_until(Path("p.xml").exists)
        resume(machine)
        paused(machine)
        os.kill(children_of(psrun.pid)[0], signal.SIGINT)
        finish(psrun)
    finally:
        finish(machine, input="")
    assert "guest-time" in blamed("p.xml")


def test_a_guests_time_that_the_clock_missed_is_not_called_unexplained(agent_class):
    run(*kernel("guest"), "psrun", "--class", agent_class, "-e", "cpu-clock", "-o", "p.xml",
        build("sampling_off.c"))
    assert blamed("p.xml")["guest-time"] > 0.05 and "unexplained" not in blamed("p.xml")


def test_a_lower_threshold_leaves_no_unfinished_periods(needs):
    needs("--class", "perf")
    command = "sh", "-c", 'for i in $(seq 100); do "$0" 10; done', build("touch_pages.c")
    profile(*FAULTS, 100, *command)
    assert "unfinished-periods" in blamed()
    assert profile(*FAULTS, 1, *command).functions["touch"] == 1000
    assert "unfinished-periods" not in blamed()


def record_unread(before, threshold, pages=3000, flags=()):
    """psrun reads nothing until the command has ended. On one CPU, and so in one buffer, a program
    is mapped after another's page faults, whose samples carry stacks."""
    Path("p.xml").unlink(missing_ok=True)
    psrun = start(*before, "psrun", *FAULTS, threshold, "-g", *flags, "-o", "p.xml",
                  "taskset", "-c", min(os.sched_getaffinity(0)), "sh", "-c",
                  f'echo $$; read go; "$0" {pages}; exec "$1" work=1', build("touch_pages.c"),
                  build("steps.c"), stdin=PIPE)
    pid = paused(psrun)
    psrun.send_signal(signal.SIGSTOP)
    try:
        wait_until(lambda: state_of(psrun.pid) == "T")
        resume(psrun)
        wait_until(lambda: state_of(pid) == "Z")
    finally:
        psrun.send_signal(signal.SIGCONT)
    finish(psrun)
    return set(blamed("p.xml"))


def test_a_full_buffer_on_an_old_kernel(needs):
    needs("--class", "perf")
    assert "buffers-full" in record_unread(kernel("no-lost-count"), 1)
    assert "buffers-full" not in record_unread(kernel("no-lost-count"), 500)
    assert report("p.xml").functions["touch"] >= 4


def test_a_full_buffer_loses_samples_and_mappings(needs):
    """Small samples fill it so well that no room is left for the records of mappings."""
    needs("--class", "perf")
    small = dict(pages=25000, flags=["--stack-bytes", 256])
    assert "mappings-lost" in record_unread([], 1, **small)
    assert "were lost when a buffer overflowed" in report("p.xml").notes
    assert "mappings-lost" not in record_unread([], 500, **small)
    assert report("p.xml").fields["Lost Samples"] == "0" and report("p.xml").functions["touch"] >= 4


@needs_root
def test_buffers_that_are_small_for_want_of_locked_memory(needs):
    """A user's processes share an allowance, so this one has a user to itself."""
    needs("--class", "perf", unprivileged=True)
    require("prlimit")
    if Path("/proc/sys/kernel/perf_event_paranoid").read_text().strip() == "-1":
        pytest.skip("any amount of memory may be locked here")
    user = as_user(40000 + os.getpid() % 20000)
    limited = "prlimit", "--memlock=0", *user
    assert "buffers-small" in record_unread(limited, 1)
    assert "buffers-small" not in record_unread(limited, 1000)
    assert report("p.xml").fields["Lost Samples"] == "0" and report("p.xml").functions["touch"] > 0


@needs_root
def test_mappings_that_another_user_may_not_read(needs):
    """Recent kernels show them for CAP_PERFMON, unless /proc has hidepid, as on many clusters."""
    needs("--all")
    for capabilities, is_noted in [(["perfmon"], True), (["perfmon", "sys_ptrace"], False)]:
        Path("p.xml").unlink(missing_ok=True)
        in_namespace(f"""
            mount -t proc -o hidepid=1,gid={OWNER} proc /proc || exit 1
            rm -f gate ready; mkfifo gate ready
            {build("steps.c")} pause work=40 <gate >ready & old=$!
            exec 3>gate; read pid <ready
            {" ".join(as_user(NOBODY, *capabilities))} psrun -e cpu-clock --all -o p.xml &
            {AWAIT_PSRUN}; echo >&3; wait $old; {END_PSRUN}""")
        assert ("mappings-unreadable" in blamed("p.xml")) == is_noted
        assert ("work" in report("p.xml").functions) != is_noted


@needs_root
def test_blocked_time_that_another_user_may_not_place(needs):
    needs("--class", "perf")
    sleeper = start(build("steps.c"), "pause", stdin=PIPE)
    try:
        attach = "psrun", "--wall", "--pid", paused(sleeper), "--duration", 0.1, "-o"
        run(*as_user(NOBODY, "perfmon"), *attach, "denied.xml")
        run(*as_user(NOBODY, "perfmon", "sys_ptrace", "dac_read_search"), *attach, "allowed.xml")
    finally:
        finish(sleeper, input="")
    assert "blocked-unplaced" in blamed("denied.xml")
    assert "blocked-unplaced" not in blamed("allowed.xml")
    assert samples_by("system_call", "allowed.xml")["read"] > 0


@pytest.fixture
def setuid(needs):
    """A copy of steps.c that gains only the rights of another unprivileged user."""
    needs("--class", "perf", unprivileged=True)
    for source, name in [(shutil.which("id"), "id"), (build("steps.c"), "elevated")]:
        shutil.copy(source, name)
        os.chown(name, OWNER, -1)
        os.chmod(name, 0o4755)
    if run("./id", "-u", unprivileged=True).stdout != f"{OWNER}\n" or \
            Path("/proc/sys/fs/suid_dumpable").read_text().strip() == "1":
        pytest.skip("setuid has no effect here, or hides nothing")
    return "./elevated"


@needs_root
@pytest.mark.parametrize("script", [[], ["sh", "-c", '"$0" "$1"; true']], ids=["itself", "child"])
def test_a_setuid_program_is_measured_by_its_owner(sampler, setuid, script):
    code = "privileged" if not script else "hidden-program" if sampler == "perf" else \
        "program-skipped"
    for user in (NOBODY, OWNER):
        run(*as_user(user), "psrun", "--class", sampler, "-o", f"{user}.xml", *script, setuid,
            "work=40")
    assert code in blamed(f"{NOBODY}.xml") and code not in blamed(f"{OWNER}.xml")
    assert sampled(report(f"{OWNER}.xml"), "work", 40)


@needs_root
@pytest.mark.parametrize("call", ["exec {}", "{}; true"], ids=["itself", "child"])
def test_attached_counts_name_a_setuid_program(setuid, call):
    for user, is_hidden in [(NOBODY, True), (OWNER, False)]:
        shell = start(*as_user(user), "sh", "-c",
                      "echo $$; read go; " + call.format(f"{setuid} work=100"), stdin=PIPE)
        psrun = start(*as_user(user), "psrun", "--count", "-e", "cpu-clock", "--pid", paused(shell),
                      "-o", f"{user}.xml")
        wait_until(lambda: Path(f"{user}.xml").exists() or psrun.poll() is not None)
        finish(shell, input="\n")
        finish(psrun)
        assert ("elevated was not measured" in report(f"{user}.xml").notes) == is_hidden
        assert is_hidden or Recorded(f"{user}.xml").counts["cpu-clock"] > 50e6


@needs_root
@pytest.mark.parametrize("unprivileged", [False, True])
def test_counts_by_name_follow_a_setuid_program_or_say_why_not(setuid, unprivileged):
    """The process keeps a wanted name. It works on until a checkpoint has seen that."""
    shutil.copy(shutil.which("sh"), "wrapper")
    user = " ".join(as_user(NOBODY))
    seen = "wanted name was not counted" if unprivileged else '"cpu-clock"[^>]*>[2-9][0-9]{8}'
    in_namespace(f"""
        mkfifo -m 666 gate ready
        {user} ./wrapper -c 'echo; read go; exec {setuid} work=100000' <gate >ready &
        exec 3>gate; read line <ready
        {user * unprivileged} psrun --count -e cpu-clock --name wrapper,elevated -S 28 -o p.xml &
        {AWAIT_PSRUN}; echo >&3
        until grep -Eq '{seen}' p.xml; do kill -28 $psrun || exit 1; sleep 0.05; done
        {END_PSRUN}""")
    assert ("has changed its privileges" in report("p.xml").notes) == unprivileged

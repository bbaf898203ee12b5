"""Running processes and the whole machine. Each test of names or of the whole machine has a PID
namespace of its own, so that it sees only what it started."""
import os
import shutil
from pathlib import Path

import pytest

from harness import NOBODY, build, finish, report, require, run, start
from recorded import Recorded, files, paused, resume, wait_until

FAULTS = ("-e", "page-faults", "-t", "1")
# The first checkpoint shows that psrun has attached.
AWAIT_PSRUN = "psrun=$!; until [ -e p.xml ]; do kill -0 $psrun || exit 1; sleep 0.02; done"
END_PSRUN = "kill -TERM $psrun; wait $psrun"


@pytest.fixture(autouse=True)
def perf_events(needs):
    needs("--class", "perf")


def attach_and_release(program, *flags, **options):
    psrun = start("psrun", "--pid", paused(program), "-o", "p.xml", *flags, **options)
    wait_until(lambda: Path("p.xml").exists() or psrun.poll() is not None)
    resume(program)
    finish(program)
    finish(psrun)


def in_namespace(script, unprivileged=False, status=0):
    """Runs a script, whose processes all end with it. An unprivileged one lacks CAP_PERFMON."""
    require("unshare", "setpriv")
    unshare = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if os.geteuid():
        unshare.append("--map-root-user")
    if run(*unshare, "true", status=None).returncode:
        pytest.skip("this user cannot make a PID namespace")
    if unprivileged and not os.geteuid():
        unshare += ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    return run(*unshare, "sh", "-c", script, status=status)


def copies_of_steps(*names):
    for name in names:
        shutil.copy(build("steps.c"), name)


def paranoid_level():
    return int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())


@pytest.fixture
def whole_machine(needs):
    needs("--all")


@pytest.mark.parametrize("unprivileged", [False, True])
def test_threads_that_start_during_the_attaching_are_sampled_once(needs, unprivileged):
    needs("--class", "perf", unprivileged=unprivileged)
    program = start(build("relay_threads.c"), 100, 8, 20, stdin=-1, unprivileged=unprivileged)
    attach_and_release(program, *FAULTS, unprivileged=unprivileged)
    assert report("p.xml").functions["touch"] == 108 * 20


def test_counting_takes_in_present_and_future_threads():
    program = start(build("relay_threads.c"), 4, 1, 2000, stdin=-1)
    attach_and_release(program, "--count", "-e", "page-faults")
    document = Recorded("p.xml")
    least = 4 if document.remark_on("kept starting") is not None else 5
    assert least * 2000 <= document.counts["page-faults"] < 6 * 2000


def test_counting_a_running_process_by_thread():
    program = start(build("relay_threads.c"), 3, 0, 1000, stdin=-1)
    psrun = start("psrun", "--count", "-e", "page-faults", "-p", "-o", "c",
                  "--pid", paused(program))
    wait_until(lambda: files("c.*.xml") or psrun.poll() is not None)
    finish(program, input="\n")
    finish(psrun)
    faults = sorted(Recorded(path).counts["page-faults"] for path in files("c.*.xml"))
    assert [count // 100 for count in faults] == [0, 10, 10, 10]


def test_a_later_child_is_followed():
    shell = start("sh", "-c", 'echo $$; read line; "$0" 700; true', build("touch_pages.c"),
                  stdin=-1)
    attach_and_release(shell, *FAULTS)
    assert report("p.xml").functions["touch"] == 700


@pytest.mark.parametrize("mode", [FAULTS, ("--count", "-e", "page-faults")])
@pytest.mark.parametrize("children", [False, True])
def test_a_servers_workers(mode, children):
    """The worker is a grandchild, and runs before psrun does."""
    server = start("sh", "-c", 'echo $$; (sh -c "echo; read line; exec $0 700"; true); true',
                   build("touch_pages.c"), stdin=-1)
    pid = paused(server)
    server.stdout.readline()
    psrun = start("psrun", "--pid", pid, *["--children"] * children, "-o", "p.xml", *mode)
    wait_until(lambda: Path("p.xml").exists() or psrun.poll() is not None)
    finish(server, input="\n")
    finish(psrun)
    if "--count" in mode:
        assert Recorded("p.xml").counts["page-faults"] // 700 == children
    else:
        assert report("p.xml").functions.get("touch", 0) == 700 * children


def test_the_target_has_its_own_command_line():
    program = start(build("steps.c"), "pause", "work=50", "two words", stdin=-1)
    attach_and_release(program)
    assert report("p.xml").fields["Command"] == f"{build('steps.c')} pause work=50 'two words'"
    assert "needs --pid" in run("psrun", "--children", "true", status=125).stderr


@pytest.mark.parametrize("mode", [(), ("--count",)])
def test_what_is_not_a_process_is_refused(mode):
    program = start(build("relay_threads.c"), 1, 0, 1, stdin=-1)
    pid = paused(program)
    [thread] = set(os.listdir(f"/proc/{pid}/task")) - {str(pid)}
    assert f"use --pid {pid}" in run("psrun", *mode, "--pid", thread, status=125).stderr
    finish(program, input="\n")
    assert f"no process {pid}" in run("psrun", *mode, "--pid", pid, status=125).stderr


def test_another_users_process_is_refused_with_the_permission(needs):
    if os.geteuid():
        pytest.skip("it takes root to be two users")
    needs("--class", "perf", unprivileged=True)
    program = start(build("steps.c"), "pause", stdin=-1)
    result = run("psrun", "--pid", paused(program), unprivileged=True, status=125)
    finish(program, input="\n")
    assert "another user" in result.stderr and "CAP_SYS_PTRACE" in result.stderr


@pytest.mark.parametrize("unprivileged", [False, True])
def test_names_now_and_later(needs, unprivileged):
    needs("--class", "perf", unprivileged=unprivileged)
    long_name = "a-name-of-more-than-15-bytes"
    copies_of_steps("early", long_name, long_name + "-too")
    in_namespace(f"""
        mkfifo gate ready; ./early pause work=100 <gate >ready & early=$!
        exec 3>gate; read pid <ready
        psrun -e cpu-clock --name early,{long_name} -o p.xml & {AWAIT_PSRUN}
        echo >&3; ./{long_name}-too kernel=100 & ./{long_name} sleep=400 other=100
        wait $early $!; {END_PSRUN}""", unprivileged)
    result = report("p.xml")
    assert 70 < result.functions["work"] < 140
    assert result.functions["other"] < 140
    if "searching /proc" not in result.notes:
        assert result.functions["other"] > 70
    assert len(Recorded("p.xml").tasks) == 2


def test_counting_by_name():
    shutil.copy(build("relay_threads.c"), "wanted")
    in_namespace(f"""
        mkfifo gate ready; ./wanted 2 0 1500 <gate >ready & wanted=$!
        exec 3>gate; read pid <ready
        psrun --count -e page-faults --name wanted -o p.xml & {AWAIT_PSRUN}
        echo >&3; {build("touch_pages.c")} 2000; wait $wanted; {END_PSRUN}""")
    assert 3000 <= Recorded("p.xml").counts["page-faults"] < 3200


def test_the_whole_machine_places_old_forked_and_short_processes(whole_machine):
    copies_of_steps("old", "short")
    in_namespace(f"""
        mkfifo gate ready; ./old pause work=100 <gate >ready & old=$!
        exec 3>gate; read pid <ready
        psrun -e cpu-clock --all -o p.xml & {AWAIT_PSRUN}
        echo >&3; wait $old
        (i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done)
        for i in $(seq 40); do ./short other=2; done; {END_PSRUN}""")
    result = report("p.xml")
    assert 70 < result.functions["work"] < 140
    assert 40 < result.functions["other"] < 140
    assert result.modules[os.path.realpath(shutil.which("sh"))] > 0
    document = Recorded("p.xml")
    assert "unmapped" not in {image.get("kind") for image in document.root.iterfind(".//{*}image")}


def test_processes_outside_the_namespace_share_one_row(whole_machine):
    outsider = start(build("steps.c"), "work=60000")
    try:
        in_namespace("psrun -e cpu-clock --all --max-samples 100 -o p.xml")
    finally:
        outsider.kill()
        finish(outsider, status=None)
    assert report("p.xml").modules["[outside]"] > 0
    assert "steps" not in Path("p.xml").read_text()


def test_counting_the_whole_machine(whole_machine):
    in_namespace(f"""
        psrun --count -e page-faults --all -o p.xml & {AWAIT_PSRUN}
        {build("touch_pages.c")} 2000; {END_PSRUN}""")
    assert Recorded("p.xml").counts["page-faults"] >= 2000


@pytest.mark.parametrize("mode", ["", "--count"])
def test_the_whole_machine_names_the_missing_permission(needs, mode):
    needs("--class", "perf", unprivileged=True)
    if paranoid_level() <= 0:
        pytest.skip("any user may measure this whole machine")
    result = in_namespace(f"psrun {mode} --all --duration 0.01", unprivileged=True, status=125)
    assert f"perf_event_paranoid is {paranoid_level()}" in result.stderr
    assert "needs 0" in result.stderr and "CAP_PERFMON" in result.stderr

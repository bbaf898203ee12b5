"""When measuring starts and stops, for commands and for processes that were already running."""
import os
import pty
import select
import shutil
import signal
from pathlib import Path
from subprocess import PIPE

import pytest
from harness import HANG_SECONDS, build, finish, profile, report, run, start
from recorded import Recorded, files, paused, resume, state_of, wait_until


def test_a_delay_leaves_out_the_start(sampler):
    process = start("psrun", "--class", sampler, "--delay", 0.3, "-o", "a.xml", build("steps.c"),
                    "other=20", "pause", "work=60", stdin=PIPE)
    paused(process)
    missed_the_start = not Path("a.xml").exists()
    wait_until(Path("a.xml").exists)
    finish(process, input="")
    result = report("a.xml")
    assert result.functions["work"] >= 25
    assert result.functions.get("other", 0) < 15 or not missed_the_start


def test_a_run_shorter_than_its_delay_says_so(sampler):
    result = profile("--class", sampler, "--delay", 1000, build("steps.c"), "work=20")
    assert result.samples == 0 and "--delay" in result.notes


@pytest.mark.parametrize("limit", [["--duration", 0.05], ["--max-samples", 20]], ids=str)
def test_the_program_runs_on_after_the_limit(sampler, limit):
    process = start("psrun", "--class", sampler, *limit, "-o", "a.xml", build("steps.c"),
                    "work=60", "pause", "other=20", "exit=3", stdin=PIPE)
    paused(process)
    wait_until(lambda: Path("a.xml").exists() and Recorded("a.xml").run["ending"] == "detached")
    finish(process, status=3, input="")
    result = report("a.xml")
    assert "other" not in result.functions
    assert result.samples == 20 or limit[0] == "--duration"


@pytest.fixture
def server(needs):
    """A process that has worked, and will work again for each line that it is given."""
    needs("--class", "perf")
    process = start(build("steps.c"), "other=300", "pause", "work=60", "pause", "exit=3",
                    stdin=PIPE)
    paused(process)
    yield process
    if process.returncode is None:
        finish(process, status=3, input="")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_detaches_cleanly(server, number):
    attached = start("psrun", "--pid", server.pid)
    [name] = wait_until(lambda: files("*.xml"))
    resume(server)
    paused(server)
    attached.send_signal(number)
    finish(attached)
    document = Recorded(name)
    assert name.startswith(f"steps.{server.pid}.")
    assert (document.run["target"], document.run["ending"]) == ("processes", "detached")
    assert 0.03 < float(document.tasks[0]["cpu"]) < 0.25
    assert report(name).share("work") > 0.8
    assert state_of(server.pid) != "Z"


def test_psrun_ends_with_the_processes(server):
    attached = start("psrun", "--pid", server.pid, "-o", "a.xml")
    wait_until(Path("a.xml").exists)
    finish(server, status=3, input="")
    finish(attached)
    assert report("a.xml").functions["work"] >= 25


def test_the_cpu_time_holds_the_short_children_of_an_attached_process(needs):
    needs("--class", "perf", "-e", "cpu-clock")
    script = f"read go; for i in $(seq 20); do {build('steps.c')} work=10; done"
    shell = start("sh", "-c", script, stdin=PIPE)
    process = start("psrun", "--pid", shell.pid, "-e", "cpu-clock", "-o", "a.xml")
    wait_until(Path("a.xml").exists)
    finish(shell, input="\n")
    finish(process)
    recorded = Recorded("a.xml")
    assert recorded.samples >= 100 and recorded.cpu_seconds > recorded.samples / 997 * 0.7


def test_progress_shows_on_a_terminal(server):
    terminal, inner = pty.openpty()
    attached = start("psrun", "--pid", server.pid, stderr=inner, env={"TERM": "xterm"})
    shown = b""
    while b"Ctrl-C" not in shown:
        assert select.select([terminal], [], [], HANG_SECONDS)[0]
        shown += os.read(terminal, 4096)
    attached.send_signal(signal.SIGINT)
    finish(attached)
    os.close(terminal)
    os.close(inner)


def test_only_class_perf_attaches(server):
    assert "--class perf" in run("psrun", "--pid", server.pid, "--class", "papi", status=125).stderr


@pytest.mark.parametrize("flags, prefix", [("--name own-steps", "own-steps"), ("--all", "all")])
def test_names_and_the_whole_machine_inside_a_pid_namespace(needs, flags, prefix):
    namespace = "unshare", "--pid", "--fork", "--mount-proc"
    needs(*flags.split())
    probe = run(*namespace, "true", status=None)
    if probe.returncode:
        pytest.skip(probe.stderr.strip())
    shutil.copy(build("steps.c"), "own-steps")
    run(*namespace, "sh", "-c", f"""
        psrun {flags} &
        until test -e {prefix}.*.xml; do sleep 0.02; done
        ./own-steps work=150
        kill $! && wait $!""")
    [name] = files(f"{prefix}.*.xml")
    assert report(name).functions["work"] >= 20
    assert "No process with a name" not in report(name).notes
    if "--name" in flags:
        run(*namespace, "psrun", *flags.split(), "--duration", "0.05", "-o", "nobody.xml")
        assert "No process with a name" in report("nobody.xml").notes

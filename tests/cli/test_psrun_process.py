"""The program does not notice psrun, and no way of ending loses the run."""
import os
import pty
import re
import select
import signal
import sys
from pathlib import Path
from subprocess import PIPE

import pytest
from harness import HANG_SECONDS, build, finish, report, run, start, validate
from recorded import Recorded, children_of, files, paused, resume, state_of, wait_until


def psrun(sampler, *command):
    return "psrun", "-o", "a.xml", "--class", sampler, *command


@pytest.mark.parametrize("step, status", [
    ("exit=3", 3), ("_exit=200", 200), ("abort", -signal.SIGABRT), ("crash", -signal.SIGSEGV),
    ("raise=9", -signal.SIGKILL)])
def test_psrun_ends_as_the_program_did_and_keeps_its_samples(sampler, step, status):
    run(*psrun(sampler, build("steps.c"), "work=40", step), status=status)
    document = Recorded("a.xml")
    assert document.run["ending"] == ("exited" if status > 0 else "signaled")
    assert int(document.run["status"]) == abs(status)
    assert document.samples >= 15
    assert files() == ["a.xml"]


@pytest.mark.parametrize("command, status, words", [
    ("no-such-command", 127, "No such file"), ("./missing", 127, "No such file"),
    ("", 127, "No such file"), ("own-script", 127, "write ./own-script"),
    ("./data", 126, "Permission denied"), ("/", 126, "Permission denied"),
    ("./own-script", 127, "interpreter")])
def test_a_command_that_cannot_run(command, status, words):
    Path("data").write_text("")
    Path("own-script").write_text("#!/no/such/interpreter\n")
    Path("own-script").chmod(0o755)
    assert words in run("psrun", command, status=status).stderr
    assert files() == ["data", "own-script"]


def test_path_is_searched_as_the_shell_does():
    for folder, mode in (("first", 0o644), ("second", 0o755)):
        Path(folder).mkdir()
        Path(folder, "tool").write_text(f"echo {folder} $1\n")
        Path(folder, "tool").chmod(mode)
    path = os.environ["PATH"]
    assert run("psrun", "tool", "-q", env={"PATH": f"first:second:{path}"}).stdout == "second -q\n"
    run("psrun", "tool", env={"PATH": f"first:{path}"}, status=126)


def test_the_program_reads_the_same_input(sampler):
    data = bytes(range(256)) * 1000
    assert run(*psrun(sampler, "cat"), input=data, text=False).stdout == data


def test_the_program_inherits_what_psrun_did(sampler):
    # Ignored and blocked signals, limits, an extra descriptor and a closed standard input.
    prepare = ("import os, signal as s, sys; s.signal(s.SIGCHLD, s.SIG_IGN);"
               "s.pthread_sigmask(s.SIG_BLOCK, [s.SIGUSR1]); os.dup2(1, 7); os.close(0);"
               "os.execvp(sys.argv[1], sys.argv[1:])")
    for command in (["grep", "-hE", "^Sig(Blk|Ign)|^Max", "/proc/self/status", "/proc/self/limits"],
                    ["sh", "-c", "for n in 0 1 2 3 4 5 6 7 8 9; do test -e /proc/$$/fd/$n"
                                 " && echo $n; done; exit 0"]):
        alone = run(sys.executable, "-c", prepare, *command).stdout
        assert run(sys.executable, "-c", prepare, *psrun(sampler, *command)).stdout == alone


def test_a_pipe_closes_when_the_program_closes_it():
    process = start("psrun", "sh", "-c", "echo last; exec >&-; read line", stdin=PIPE)
    assert process.stdout.read() == "last\n"
    finish(process, input="\n")


def test_psrun_needs_no_standard_streams():
    run("sh", "-c", "exec psrun -o a.xml sh -c 'exit 4' <&- >&- 2>&-", status=4)
    validate("a.xml")


def to_psrun(process, number):
    os.kill(process.pid, number)


def to_the_group(process, number):
    os.killpg(process.pid, number)


def to_each_process(process, number):
    for pid in children_of(process.pid) + [process.pid]:
        os.kill(pid, number)


@pytest.mark.parametrize("send", [to_psrun, to_the_group, to_each_process])
def test_each_signal_arrives_once(sampler, send):
    process = start(*psrun(sampler, build("print_signals.c")))
    paused(process)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGRTMAX):
        send(process, number)
        assert int(process.stdout.readline()) == number
    # psrun takes signals in the order of their numbers, so this one comes after all repeats.
    to_psrun(process, signal.SIGRTMAX)
    assert int(process.stdout.readline()) == signal.SIGRTMAX
    to_psrun(process, signal.SIGUSR2)
    assert process.stdout.read() == ""
    finish(process)


def test_a_signal_to_the_parent_goes_to_psruns_parent():
    script = "trap 'echo told' USR1; psrun -q sh -c 'kill -USR1 $PPID; echo alive'"
    assert run("sh", "-c", script).stdout == "alive\ntold\n"


class Shell:
    """An interactive shell on a terminal."""

    def __init__(self):
        self.terminal, inner = pty.openpty()
        self.process = start("setsid", "--ctty", "sh", "-i", start_new_session=False, stdin=inner,
                             stdout=inner, stderr=inner, env={"PS1": "", "ENV": ""})
        os.close(inner)
        self.unread = ""

    def type(self, keys, answer):
        """Gives the match of answer, and what came before it."""
        os.write(self.terminal, keys.encode())
        while not (found := re.search(f"(?s)(.*?){answer}", self.unread)):
            assert select.select([self.terminal], [], [], HANG_SECONDS)[0], self.unread
            self.unread += os.read(self.terminal, 4096).decode()
        self.unread = self.unread[found.end():]
        return found


@pytest.fixture
def shell():
    shell = Shell()
    yield shell
    os.close(shell.terminal)
    finish(shell.process, status=None)


def test_the_terminals_keys_and_job_control(sampler, shell):
    command = " ".join(map(str, psrun(sampler, build("print_signals.c"))))
    pid = int(shell.type(command + "\n", r"\n(\d+)\r\n")[2])
    shell.type("\x03", r"2\r\n")
    assert "2\r\n" not in shell.type("\x1a", "Stopped")[1]
    assert state_of(pid) == "T"
    shell.type("fg\n", "print_signals")
    wait_until(lambda: state_of(pid) != "T")
    os.kill(pid, signal.SIGUSR2)
    assert "\n2\r\n" not in shell.type("echo status=$?\n", "status=0")[1]
    assert Recorded("a.xml").run["ending"] == "exited"


def test_the_program_reads_the_terminal(sampler, shell):
    command = " ".join(psrun(sampler, "sed", "'s/^/got /;q'"))
    shell.type(command + " &\n", "&")
    shell.type("until jobs >jobs; grep Stopped jobs; do sleep 0.02; done\n", r"Stopped \(tty input")
    shell.type("fg\n", r"fg\r\n.*sed")
    shell.type("a line\n", "got a line")
    shell.type("echo status=$?\n", "status=0")


def test_psrun_follows_a_program_that_is_stopped_and_continued_alone():
    # A process group of its own in this session is one that job control may stop.
    process = start("psrun", build("steps.c"), "pause", "exit=5", stdin=PIPE,
                    start_new_session=False, preexec_fn=os.setpgrp)
    pid = paused(process)
    os.kill(pid, signal.SIGTSTP)
    wait_until(lambda: state_of(process.pid) == "T")
    os.kill(pid, signal.SIGCONT)
    finish(process, status=5, input="")


def test_a_time_limit_leaves_the_samples_and_the_ending(sampler):
    process = start(*psrun(sampler, build("steps.c"), "work=50", "pause"), stdin=PIPE)
    paused(process)
    to_the_group(process, signal.SIGTERM)
    finish(process, status=-signal.SIGTERM)
    assert Recorded("a.xml").run["ending"] == "signaled"
    assert report("a.xml").functions["work"] >= 20


def test_a_killed_psrun_leaves_a_checkpoint_and_a_running_program(sampler):
    shared_memory = set(os.listdir("/dev/shm"))
    process = start(*psrun(sampler, build("steps.c"), "work=40", "pause", "work=40", "pause"),
                    stdin=PIPE, env={"TMPDIR": "."})
    pid = paused(process)
    wait_until(lambda: Path("a.xml").exists() and Recorded("a.xml").samples >= 15)
    helpers = set(children_of(process.pid)) - {pid}
    process.kill()
    process.wait()
    resume(process)
    assert paused(process) == pid
    finish(process, status=-signal.SIGKILL, input="")
    wait_until(lambda: all(state_of(helper) == "Z" for helper in helpers))
    validate("a.xml")
    assert Recorded("a.xml").run["ending"] == "partial"
    assert files() == ["a.xml"]
    assert not [name for name in set(os.listdir("/dev/shm")) - shared_memory if "psprof" in name]


def test_a_background_child_does_not_hold_psrun_up(sampler):
    os.mkfifo("ready")
    script = f"exec 3<&0; {build('steps.c')} work=40 pause work=20 <&3 >ready & read pid <ready"
    process = start(*psrun(sampler, "sh", "-c", script + "; echo $pid"), stdin=PIPE)
    pid = paused(process)
    assert process.wait(HANG_SECONDS) == 0
    assert state_of(pid) != "Z"
    finish(process, input="")
    result = report("a.xml")
    assert result.functions["work"] >= 15
    assert "Background processes (steps)" in result.notes


@pytest.mark.parametrize("unprivileged", [False, True])
def test_childrens_command_lines_tell_which_was_slow(sampler, needs, unprivileged):
    needs("--class", sampler, unprivileged=unprivileged)
    steps = build("steps.c")
    run("psrun", "--class", sampler, "-o", "a.xml", "sh", "-c",
        '"$0" work=400 sleep=600 "a b.c" & "$0" work=100 sleep=900 "$1" z.c; wait', steps,
        "x" * 100_000, unprivileged=unprivileged)
    lines = re.findall(r"^steps .*?: (.*)", report("--by", "process", "a.xml").section(
        "Command Lines"), re.M)
    assert lines[0] == f"{steps} work=400 sleep=600 'a b.c'"
    assert re.fullmatch(r".* work=100 sleep=900 x+ \.\.\. x+ z\.c", lines[1])
    assert len(lines[1]) < 4200

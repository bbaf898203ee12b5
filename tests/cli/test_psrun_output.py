"""The documents' names, and what happens when they cannot be written."""
import os
import re
import shutil
import signal
import socket
from pathlib import Path
from subprocess import PIPE

import pytest
from harness import build, finish, report, run, start, validate
from recorded import PS, Recorded, files, paused, resume, state_of, wait_until

HOST = socket.gethostname()


def in_namespaces(*flags):
    """The words that run a command in new namespaces, or a skip."""
    words = ["unshare", "--user", "--map-root-user", *flags]
    probe = run(*words, "true", status=None)
    if probe.returncode:
        pytest.skip(probe.stderr.strip())
    return words


@pytest.mark.parametrize("output, expected", [
    ("run", "run.{pid}.{host}.xml"), ("out", "out/true.{pid}.{host}.xml"),
    ("out/", "out/true.{pid}.{host}.xml"), ("out/run.xml", "out/run.xml"),
    ("%h-%p-%r-100%%.xml", "{host}-{pid}-0-100%.xml"), ("50%.xml", "50%.xml")])
def test_names(output, expected):
    os.mkdir("out")
    run("psrun", "-o", output, "true")
    [name] = files("**/*.xml")
    assert name == expected.format(pid=Recorded(name).pid, host=HOST)


@pytest.mark.parametrize("command, prefix", [
    (".a-wrapped", "a-wrapped"), ("-a", "a"), ("...", "process"), ("%p", "%p"),
    ("x" + "é" * 127, "x" + "é" * 63)], ids=["dot", "dash", "dots", "field", "long"])
def test_any_command_gives_a_name_that_psprocess_finds(command, prefix):
    shutil.copy(shutil.which("true"), command)
    run("psrun", f"./{command}")
    [name] = files("*.xml")
    assert name == f"{prefix}.{Recorded(name).pid}.{HOST}.xml"
    report(".")


@pytest.mark.parametrize("output, words", [
    ("missing/a.xml", "No such file"), ("closed/new/", "Permission denied"),
    ("closed/run", "Permission denied"), ("fifo.xml", "not a regular file"),
    ("-", "not a regular file"), ("/dev/null", "not a regular file"), ("x" * 300, "too long")])
def test_a_place_that_cannot_be_written_is_refused_before_the_start(output, words):
    os.mkdir("closed", 0o555)
    os.mkfifo("fifo.xml")
    result = run("psrun", "-o", output, "echo", "ran", status=125, unprivileged=True)
    assert result.stdout == "" and words in result.stderr


def test_a_full_disk_leaves_the_last_good_document(sampler):
    os.mkdir("disk")
    steps = build("steps.c")
    fill = "until test -e disk/a.xml; do sleep 0.02; done; cat /dev/zero >disk/fill 2>/dev/null"
    result = run(*in_namespaces("--mount"), "sh", "-c", f"""
        mount -t tmpfs -o size=256k none disk || exit
        TMPDIR=. psrun --class {sampler} -o disk/a.xml sh -c '{fill}; {steps} work=10'
        echo $?; ls -A disk; cp disk/a.xml .""")
    assert result.stdout.split() == ["125", "a.xml", "fill"]
    assert "No space left" in result.stderr and "last checkpoint is in disk/a.xml" in result.stderr
    [rescued] = files("psrun-*/a.xml")
    assert f"saved in ./{rescued}" in result.stderr
    validate("a.xml", rescued)
    assert (Recorded("a.xml").run["ending"], Recorded(rescued).run["ending"]) == (
        "partial", "exited")


def test_a_limit_on_file_size_leaves_an_earlier_document(needs):
    needs("--class", "perf")
    Path("a.xml").write_text("earlier")
    result = run("prlimit", "--fsize=600", "psrun", "--class", "perf", "-o", "a.xml", "true",
                 status=125, env={"TMPDIR": "."})
    assert "File too large" in result.stderr
    assert files() == ["a.xml"] and Path("a.xml").read_text() == "earlier"


def test_64_copies_with_equal_pids_write_64_documents():
    own_pids = in_namespaces("--pid", "--fork", "--mount-proc")
    for copy in [start(*own_pids, "psrun", "--class", "itimer", "true") for _ in range(64)]:
        finish(copy)
    assert len(files()) == 64
    assert len({Recorded(name).pid for name in files()}) == 1
    assert len({Recorded(name).run["job"] for name in files()}) == 64


def test_64_copies_without_locked_memory_are_all_sampled():
    copies = [start("prlimit", "--memlock=0", "psrun", build("steps.c"), "pause", "work=48",
                    stdin=PIPE, unprivileged=True) for _ in range(64)]
    for copy in copies:
        paused(copy)
    for copy in copies:
        finish(copy, input="")
    assert len(files()) == 64
    assert not [Path(name).read_text() for name in files() if not Recorded(name).samples]


def test_any_bytes_in_paths_and_arguments(sampler):
    odd = b'<&"\x01\xff%p]]>'
    os.mkdir(odd)
    program = shutil.copy(bytes(build("steps.c")), odd + b"/" + odd)
    result = run("psrun", "--class", sampler, "-a", odd, program, "work=40", odd, "")
    [name] = files("*.xml")
    assert os.fsencode(name).startswith(odd + b".")
    assert "\x01" not in result.stderr
    os.rename(name, "a.xml")
    validate("a.xml")
    assert len(list(Recorded("a.xml").root.iter(f"{PS}arg"))) == 4
    assert report("a.xml").functions["work"] >= 15


def test_a_signal_writes_the_document_so_far():
    script = f"trap '' USR1; exec {build('steps.c')} pause work=50 pause"
    process = start("psrun", "-o", "a.xml", "-S", "usr1,12", "sh", "-c", script, stdin=PIPE)
    paused(process)
    wait_until(Path("a.xml").exists)
    before = Recorded("a.xml").samples
    resume(process)
    paused(process)
    process.send_signal(signal.SIGUSR1)
    wait_until(lambda: Recorded("a.xml").samples >= before + 20)
    assert Recorded("a.xml").run["ending"] == "partial"
    finish(process, input="")
    assert files() == ["a.xml"] and Recorded("a.xml").run["ending"] == "exited"


def test_intervals_add_up_to_the_run(sampler):
    result = run("psrun", "--class", sampler, "--every", 0.05, "-o", "a.xml", build("steps.c"),
                 "work=200")
    documents = [Recorded(name) for name in files()]
    assert files()[:3] == ["a.000001.xml", "a.000002.xml", "a.000003.xml"]
    assert [document.run["ending"] for document in documents[-2:]] == ["detached", "exited"]
    total = sum(document.samples for document in documents)
    assert f" {total} samples" in result.stderr
    assert report(".").samples == total >= 100


def test_keep_prunes_only_this_runs_documents():
    Path("a.000001.xml").write_text("another's")
    process = start("psrun", "--every", 0.03, "--keep", 2, "-o", "a.xml", "cat", stdin=PIPE)
    wait_until(lambda: files() and files()[-1] > "a.000004.xml")
    finish(process, input="")
    assert len(files()) == 3
    assert Path("a.000001.xml").read_text() == "another's"
    validate(*files()[1:])


def test_a_proc_of_another_pid_namespace_is_not_believed(sampler):
    psrun = [*in_namespaces("--pid", "--fork"), "psrun", "--class", sampler, "-o", "a.xml"]
    run(*psrun, build("steps.c"), "work=60")
    assert report("a.xml").functions["work"] >= 25
    refused = run(*psrun, "--wall", "echo", "ran", status=125)
    assert refused.stdout == "" and "/proc does not show" in refused.stderr


def stopped_in_first_interval(*flags):
    """A psrun of two busy processes, and its checkpoint, which only that interval is sure of."""
    work = f"{build('steps.c')} work=100000"
    while True:
        psrun = start("psrun", "--class", "itimer", "--every", "1", *flags, "-o", "out/",
                      "sh", "-c", f"{work} & exec {work}")
        wait_until(lambda: files("out/*.xml"))
        psrun.send_signal(signal.SIGSTOP)
        wait_until(lambda: state_of(psrun.pid) == "T")
        if len(files("out/*.xml")) == 1 and "partial" in Path(*files("out/*.xml")).read_text():
            return psrun, Path(*files("out/*.xml"))
        os.killpg(psrun.pid, signal.SIGKILL)
        finish(psrun, status=None)
        shutil.rmtree("out")


def end(psrun):
    os.killpg(psrun.pid, signal.SIGTERM)
    return finish(psrun, status=-signal.SIGTERM)


def test_an_interval_that_fails_in_part_is_counted_once():
    psrun, checkpoint = stopped_in_first_interval("-f")
    checkpoint.unlink()
    checkpoint.mkdir()
    psrun.send_signal(signal.SIGCONT)
    assert "cannot write" in psrun.stderr.readline()
    checkpoint.rmdir()
    said = end(psrun).stderr
    assert f" {report('out').samples} samples" in said


def test_intervals_go_on_after_their_folder_has_moved():
    psrun, _ = stopped_in_first_interval()
    Path("out").rename("moved")
    psrun.send_signal(signal.SIGCONT)
    assert "cannot write" not in end(psrun).stderr and report("out").samples


def test_the_report_and_the_faults_of_a_run_in_intervals():
    script = f"{build('touch_pages.c')} 20000; {build('steps.c')} work=300 sleep=800"
    result = run("psrun", "--class", "itimer", "--every", "1", "--resource", "--report",
                 "-o", "out/", "sh", "-c", script)
    faults = [int(Recorded(path).attribute(f"{PS}usage", "minorfaults"))
              for path in files("out/*.xml")]
    assert len(faults) > 1 and 20000 < sum(faults) < 30000
    assert re.search(r"\bwork\b", result.stderr), result.stderr

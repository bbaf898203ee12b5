"""What every test needs: running the commands, building programs and reading reports."""
import contextlib
import fcntl
import functools
import hashlib
import os
import re
import signal
import subprocess
from collections import namedtuple
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PSPROF_BUILD", ROOT / "build"))
PROGRAMS = ROOT / "tests" / "programs"
DATA = ROOT / "tests" / "data"
SCHEMAS = ROOT / "schemas"
SANITIZED = bool(os.environ.get("PSPROF_SANITIZE"))
CLASSES = ["papi", "perf", "itimer"]
NOBODY = 65534
HANG_SECONDS = 120

# Popen's arguments for an unprivileged user. Tests that don't run as root already are one.
AS_USER = dict(user=NOBODY, group=NOBODY, extra_groups=[]) if os.geteuid() == 0 else {}
needs_schedstat = pytest.mark.skipif(not Path("/proc/self/schedstat").exists(),
                                     reason="the kernel keeps no account of waiting for a CPU")


def scratch():
    """The folder, readable by all, that this test run's workers share."""
    return Path(os.environ["PSPROF_TEST_SCRATCH"])


def prefix():
    """A copy of the built tree, laid out as an installed one. Its bin is first on PATH."""
    return scratch() / "prefix"


def start(*command, env=None, unprivileged=False, **popen):
    """Starts a command in a session of its own, with env added to the environment."""
    settings = dict(stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                    start_new_session=True, env={**os.environ, **(env or {})})
    if popen.get("text", True):
        settings.update(encoding="utf-8", errors="surrogateescape")
    if unprivileged:
        settings.update(AS_USER)
    words = [word if isinstance(word, bytes) else str(word) for word in command]
    return subprocess.Popen(words, **{**settings, **popen})


def finish(process, status=0, input=None):
    """Waits for a started command, and checks its exit status unless that is None."""
    try:
        out, err = process.communicate(input, timeout=HANG_SECONDS)
    except subprocess.TimeoutExpired:
        threads = subprocess.getoutput(f"ps -L -o pid,tid,stat,time,wchan:24,comm -s {process.pid}")
        os.killpg(process.pid, signal.SIGKILL)
        pytest.fail(f"{process.args} hung:\n{threads}")
    result = subprocess.CompletedProcess(process.args, process.returncode, out, err)
    assert status in (None, result.returncode), \
        f"{result.args} ended with {result.returncode}, not {status}:\n{err}"
    return result


def run(*command, status=0, input=None, **options):
    """start and finish. Output is text unless text=False."""
    if input is not None:
        options["stdin"] = subprocess.PIPE
    return finish(start(*command, **options), status, input)


def require(*programs):
    """Skips the test unless the programs are installed."""
    for program in programs:
        if not any(os.access(Path(folder, program), os.X_OK) for folder in os.get_exec_path()):
            pytest.skip(f"{program} is not installed")


@contextlib.contextmanager
def locked(folder):
    """Makes a folder, and keeps the other workers out of it meanwhile."""
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / ".lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def build(source, *flags, compiler=None, name=None):
    """Compiles a file of tests/programs with -O1 -g and flags, once a run. Don't change the result.

    Each build has a folder of its own, and is named after the source unless name is given.
    """
    source = PROGRAMS / source
    compiler = compiler or {".cc": "g++", ".f90": "gfortran", ".f": "gfortran"}.get(
        source.suffix, "gcc")
    require(compiler)
    key = hashlib.sha1(repr((source, flags, compiler, name)).encode()).hexdigest()[:12]
    folder = scratch() / "programs" / key
    program = folder / (name or source.stem)
    with locked(folder):
        if not program.exists():
            run(compiler, "-O1", "-g", "-D_GNU_SOURCE", "-pthread", "-o", program, source, *flags,
                cwd=folder)
    return program


def preloading(source):
    """The environment that preloads a file of tests/programs into a command, sanitized or not."""
    return {"LD_PRELOAD": str(build(source, "-shared", "-fPIC", "-ldl")),
            "ASAN_OPTIONS": os.environ["ASAN_OPTIONS"] + ":verify_asan_link_order=0"}


@functools.cache
def unpacked_debug_files():
    """A search path with the debug files of the C library and its loader, decompressed. It is
    empty where they are not installed."""
    folder = scratch() / "debug"
    libraries = re.findall(r"/\S*/(?:libc\.so|ld-linux)\S*", Path("/proc/self/maps").read_text())
    notes = run("readelf", "--notes", *set(libraries), status=None).stdout
    with locked(folder):
        for first, rest in re.findall(r"Build ID: (\w\w)(\w+)", notes):
            name = f".build-id/{first}/{rest}.debug"
            if Path("/usr/lib/debug", name).exists() and not (folder / name).exists():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                run("objcopy", "--decompress-debug-sections", f"/usr/lib/debug/{name}",
                    folder / name)
    return folder


def line_of(source, marker):
    """The number of the one line in a file of tests/programs that holds marker."""
    lines = (PROGRAMS / source).read_text().splitlines()
    [number] = [number for number, line in enumerate(lines, 1) if marker in line]
    return number


def validate(*documents, schema="document.xsd"):
    """Checks documents with xmllint, which shares no code of ours."""
    run("xmllint", "--noout", "--nonet", "--schema", SCHEMAS / schema, *documents)


HEAP_COLUMNS = r" +[\d.]+[KMGT]?B +\d+(?: +[\d.]+[KMGT]?B){2}"
Row = namedtuple("Row", "samples self_percent total_percent name")


class Report:
    """The text report, read as a user's script would read it."""

    def __init__(self, text):
        self.text = text
        self.fields = {}
        for label, value in re.findall(r"^(\S.{28}): (.*)$", text, re.M):
            self.fields.setdefault(label.strip(), value)

    def section(self, title):
        """The lines between a heading's rule and the next heading."""
        found = re.search(rf"^{re.escape(title)}\n[-=]{{80}}\n(.*?)(?=^[^\n]+\n[-=]{{80}}$|\Z)",
                          self.text, re.M | re.S)
        return found[1] if found else ""

    def rows(self, kind):
        """The rows of the Module, File, Function or Function:File:Line summary of one event."""
        found = re.findall(r"^ *(\d+) +([\d.]+)% +([\d.]+)%(?:" + HEAP_COLUMNS + ")?  (.*)$",
                           self.section(f"{kind} Summary"), re.M)
        return [Row(int(n), float(own), float(total), name) for n, own, total, name in found]

    def table(self, kind):
        return {row.name: row.samples for row in self.rows(kind)}

    samples = property(lambda self: int(self.fields["Samples"]))
    modules = property(lambda self: self.table("Module"))
    files = property(lambda self: self.table("File"))
    functions = property(lambda self: self.table("Function"))
    lines = property(lambda self: self.table("Function:File:Line"))
    notes = property(lambda self: " ".join(self.section("Notes").split()))

    def share(self, function):
        return self.functions.get(function, 0) / self.samples

    def assert_adds_up(self):
        for kind in ("Module", "File", "Function", "Function:File:Line"):
            assert sum(row.samples for row in self.rows(kind)) == self.samples, self.text

    def __repr__(self):
        return self.text


def report(*arguments, **options):
    """Runs psprocess."""
    return Report(run("psprocess", *arguments, **options).stdout)


def profile(*arguments, **options):
    """Runs psrun into profile.xml, and gives its report, whose tables must add up.

    The report's run attribute is psrun's own result.
    """
    Path("profile.xml").unlink(missing_ok=True)
    recorded = run("psrun", "-o", "profile.xml", *arguments, **options)
    result = report("profile.xml")
    result.run = recorded
    result.assert_adds_up()
    return result

"""Gives the tests a copy of the built tree, and each test an empty folder to work in."""
import functools
import inspect
import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("binaries", "harness", "kernels")
import harness  # noqa: E402
import variants  # noqa: E402

# What would make a test look like a rank of a job, or change a command's defaults.
FOREIGN_SETTINGS = r"PS_HWPC|OMPI_|PMI|SLURM_|DEBUGINFOD_|LD_PRELOAD$|MAKE|MFLAGS$"


def pytest_configure(config):
    if hasattr(config, "workerinput"):
        return
    # pytest's own folders, and perhaps the checkout, are closed to an unprivileged user.
    os.umask(0o022)
    scratch = Path(tempfile.mkdtemp(prefix="psprof-tests-")).resolve()
    scratch.chmod(0o755)
    config.add_cleanup(lambda: shutil.rmtree(scratch, ignore_errors=True))
    for name in [name for name in os.environ if re.match(FOREIGN_SETTINGS, name)]:
        del os.environ[name]
    os.environ["PSPROF_TEST_SCRATCH"] = str(scratch)
    os.environ["PATH"] = f"{harness.prefix() / 'bin'}:{os.environ['PATH']}"
    # A sanitizer's finding must not pass for a command's own status 1.
    os.environ["ASAN_OPTIONS"] = os.environ["UBSAN_OPTIONS"] = "exitcode=99"
    for part in ("bin", "lib", "include", "share"):
        if (harness.BUILD / part).exists():
            shutil.copytree(harness.BUILD / part, harness.prefix() / part, symlinks=True)
    if (harness.BUILD / "tests/can_measure").exists():
        shutil.copy(harness.BUILD / "tests/can_measure", scratch)


@pytest.fixture(autouse=True)
def folder(monkeypatch):
    """The test's current folder: empty, and writable by any user, as is its XDG_CACHE_HOME."""
    home = Path(tempfile.mkdtemp(dir=harness.scratch()))
    for path in (home, home / "work", home / "cache"):
        path.mkdir(exist_ok=True)
        path.chmod(0o777)
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    monkeypatch.chdir(home / "work")
    yield home / "work"
    shutil.rmtree(home, ignore_errors=True)


@functools.cache
def refusal(arguments, unprivileged):
    """Why this machine cannot do what these flags of psrun ask, or None. psrun is not asked."""
    flags = dict(zip(arguments, arguments[1:]))
    if flags.get("--class") == "itimer":
        return None
    kind = "machine" if "--all" in arguments else flags.get("--class", "perf")
    result = harness.run(harness.scratch() / "can_measure", kind, flags.get("-d", "user"),
                         *flags.get("-e", "cpu-clock").split(","), status=None,
                         unprivileged=unprivileged)
    assert result.returncode in (0, 1), result.stderr
    return result.stdout.strip() if result.returncode else None


@pytest.fixture
def needs():
    """needs("--class", "perf", "-e", "cycles") skips the test if the machine cannot do that."""
    def check(*arguments, unprivileged=False):
        reason = refusal(arguments, unprivileged)
        if reason:
            pytest.skip(reason)
    return check


@pytest.fixture(params=harness.CLASSES)
def sampler(request, needs):
    """Each class's name in turn. Class itimer needs nothing of the machine, so it never skips."""
    needs("--class", request.param)
    return request.param


@pytest.fixture(params=["papi", "itimer"])
def agent_class(request, needs):
    """The classes that load the agent."""
    needs("--class", request.param)
    return request.param


@pytest.fixture
def mpirun(monkeypatch):
    """Two ranks that talk through shared memory only."""
    harness.require("mpirun", "mpicc")
    for name, value in dict(ALLOW_RUN_AS_ROOT="1", ALLOW_RUN_AS_ROOT_CONFIRM="1", MCA_pml="ob1",
                            MCA_btl="self,vader", MCA_rmaps_base_oversubscribe="1",
                            MCA_mpi_yield_when_idle="1", MCA_plm_rsh_agent="false",
                            MCA_hwloc_base_binding_policy="none").items():
        monkeypatch.setenv(f"OMPI_{name}", value)
    return "mpirun", "-np", 2


@pytest.fixture
def unpacked_libc(folder):
    """Saves each psprocess the 40 ms that it takes to inflate the C library's debug file."""
    kept = folder.parent / "cache/psprof/binaries"
    kept.mkdir(parents=True)
    for path in harness.unpacked_debug_files().glob(".build-id/*/*.debug"):
        (kept / f"{path.parent.name}{path.name}").symlink_to(path)


def can_run(variant):
    return not refusal(("--class", variant.class_name or "itimer"), variant.unprivileged)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        class_name = variants.variant_of(item).class_name
        if class_name == "papi" or not class_name and '"papi"' in inspect.getsource(item.function):
            item.add_marker("papi")
    if harness.SANITIZED:
        repeats = variants.repeats(items, can_run)
        config.hook.pytest_deselected(items=list(repeats))
        items[:] = [item for item in items if item not in repeats]

"""Code keeps its names when its file is gone, or when the program moves it."""
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import build, finish, profile, report, require, run, start
from recorded import Recorded, files, paused, resume, wait_until

SOURCE = "names/moved_code.c"
PSRUN = ["psrun", "-g", "-o", "profile.xml", "-S", int(signal.SIGURG)]


def plugin(*flags):
    return build(SOURCE, "-DPLUGIN", "-shared", "-fPIC", "-Wl,--build-id", *flags, name="plugin.so")


def has_seen_all(psrun):
    """The program stays until a checkpoint has samples of its four parts."""
    assert psrun.poll() is None
    psrun.send_signal(signal.SIGURG)
    return files("profile.xml") and Recorded("profile.xml").samples > 100


def assert_all_named():
    result = report("profile.xml")
    assert "[anonymous]" not in result.modules
    for place in ("memfd:plugin", "unpacked-", "plugin.so"):
        assert any(place in name for name in result.modules), result
    folded = run("psprocess", "--format", "folded", "profile.xml").stdout
    whole = re.findall(r";main;(plugin_work|own_work)\b.* (\d+)$", folded, re.M)
    assert sum(int(samples) for _, samples in whole) > 0.85 * result.samples, folded
    assert {name for name, _ in whole} == {"plugin_work", "own_work"}
    return result


@pytest.mark.parametrize("unprivileged", [False, True])
def test_code_from_a_memfd_a_deleted_file_or_anonymous_memory(sampler, needs, unprivileged):
    needs("--class", sampler, unprivileged=unprivileged)
    psrun = start(*PSRUN, "--class", sampler, build(SOURCE, "-ldl"), plugin(), plugin("-O2"),
                  stdin=subprocess.PIPE, unprivileged=unprivileged)
    wait_until(lambda: has_seen_all(psrun))
    finish(psrun)
    assert_all_named()


@pytest.mark.parametrize("flags", [[], ["-fuse-ld=lld", "-Wl,--hash-style=sysv,--build-id=none"]])
def test_when_psrun_comes_later(needs, flags):
    needs("--class", "perf", unprivileged=True)
    require("ld.lld")
    program = start(build(SOURCE, "-ldl"), plugin(*flags), plugin("-O2", *flags), "wait",
                    stdin=subprocess.PIPE, unprivileged=True)
    psrun = start(*PSRUN, "--pid", paused(program), unprivileged=True)
    wait_until(lambda: psrun.poll() is not None or files("profile.xml"))
    resume(program)
    wait_until(lambda: has_seen_all(psrun))
    finish(program)
    finish(psrun)
    notes = assert_all_named().notes
    assert "psrun copied what was loaded" in notes and "with -g" not in notes
    whole = report("--search-path", plugin("-O2").parent, "profile.xml")
    assert ("copied" in whole.notes) == bool(flags)


def test_other_code_at_an_unloaded_library_s_address_does_not_get_its_names(sampler):
    result = profile("--class", sampler, build(SOURCE, "-ldl"), plugin())
    assert "plugin_work" not in result.functions and result.modules["[anonymous]"] > 0


@pytest.mark.parametrize("unprivileged", [False, True])
def test_the_file_that_dwz_shares_is_kept_too(sampler, needs, unprivileged):
    needs("--class", sampler, unprivileged=unprivileged)
    require("dwz")
    os.makedirs("tree/.debug")
    for name in ("program", "other"):
        run("objcopy", "--only-keep-debug", build("stack_shapes.c"), f"tree/.debug/{name}.debug")
    run("dwz", "-m", "tree/shared.debug", "-r", *files("tree/.debug/*"))
    run("objcopy", "--strip-all", "--add-gnu-debuglink=tree/.debug/program.debug",
        build("stack_shapes.c"), "tree/program")
    run("chmod", "-R", "a+rwX", "tree")
    assert "dwz" not in profile("--class", sampler, "tree/program", "1",
                                unprivileged=unprivileged).notes
    # Without the kept copy of the shared file, the link is followed from where the program ran.
    kept = min(Path(os.environ["XDG_CACHE_HOME"]).glob("psprof/binaries/*.debug"),
               key=lambda path: path.read_bytes() != Path("tree/shared.debug").read_bytes())
    kept.rename("aside")
    assert "dwz" not in report("--inline", "profile.xml").notes
    Path("aside").rename(kept)
    shutil.rmtree("tree")
    result = report("--inline", "profile.xml")
    assert "dwz" not in result.notes and result.rows("File")[0].name.endswith("stack_shapes.c")


def test_a_limit_on_file_size_is_what_the_note_on_keeping_blames():
    shutil.copy(build("stack_shapes.c"), "program")
    os.truncate("program", 4 << 20)
    run("sh", "-c", "ulimit -f 2000; exec psrun -o profile.xml ./program 1")
    notes = report("profile.xml").notes
    assert "or raise ulimit -f." in notes and "XDG_CACHE_HOME" not in notes
    assert "could not be kept" not in profile("./program", "1").notes

"""Names that psrun must save itself: JIT code, the vDSO, the kernel, and binaries that go away."""
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import build, finish, profile, report, require, run, start, validate
from recorded import PS, Recorded, files, paused, resume, wait_until
from stored_stacks import folded, through


def jit_program():
    return build("jit_code.c", "-O0", "-mno-omit-leaf-frame-pointer", "-fno-stack-protector")


def remove_map(pid):
    Path(f"/tmp/perf-{int(pid)}.map").unlink()


def kept():
    return sorted(Path(os.environ["XDG_CACHE_HOME"]).glob("psprof/binaries/*"))


def images(kind):
    return [image for image in Recorded("profile.xml").root.iter(f"{PS}image")
            if image.get("kind") == kind]


@pytest.mark.parametrize("mode, second", [("early", "second"),
                                          ("anew", "second, under a name that is longer")])
def test_reused_jit_memory_has_both_names(mode, second):
    process = start("psrun", "-o", "profile.xml", jit_program(), mode, stdin=subprocess.PIPE)
    pid = paused(process)
    # A checkpoint shows that psrun has seen the first function.
    wait_until(lambda: files("profile.xml") and images("jit"))
    resume(process)
    finish(process)
    remove_map(pid)
    validate("profile.xml")
    result = report("profile.xml")
    assert result.share("first <&> function") > 0 and result.share(second) > 0.2


def test_a_map_written_at_the_end_names_the_code_and_its_callers(sampler):
    stacks = folded("--class", sampler, jit_program(), "late")
    remove_map(Recorded("stacks.xml").pid)
    assert through(stacks, "main", "run_code", "late") > 0.7 * stacks.total()


def test_an_earlier_process_s_map_is_ignored():
    result = profile("sh", "-c", 'echo "0 ffffffffffff stale" > /tmp/perf-$$.map;'
                     'touch -d yesterday /tmp/perf-$$.map; exec "$0"', jit_program())
    remove_map(result.run.stdout)
    assert result.modules["[anonymous]"] > 0.7 * result.samples
    assert "stale" not in result.functions


def test_node_has_few_unknown_samples():
    require("node")
    result = profile("node", "--perf-basic-prof", "-e",
                     "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }"
                     "while (process.cpuUsage().user < 4e5) fib(27)")
    remove_map(Recorded("profile.xml").pid)
    assert any("fib" in name for name in result.functions)
    assert result.share("??") < 0.02


def test_the_vdso_has_names(sampler):
    result = profile("--class", sampler, build("stack_shapes.c", "-O2"), "clock")
    named = sum(samples for name, samples in result.functions.items()
                if name.startswith(("__vdso_", "__kernel_", "[vdso]+0x")))
    assert named == result.modules["[vdso]"] > 0


def test_the_kernel_has_names_where_they_can_be_read(needs):
    needs("--class", "perf", "-d", "kernel")
    result = profile("-d", "kernel", "dd", "if=/dev/zero", "of=/dev/null", "count=100000")
    symbols = [line.split() for line in Path("/proc/kallsyms").read_text().splitlines()]
    if any(int(symbol[0], 16) for symbol in symbols):
        assert result.rows("Function")[0].name in {symbol[2] for symbol in symbols}
    else:
        assert images("hidden-kernel") and not images("kernel")


@pytest.mark.parametrize("change", ["rm", "cp /bin/true"])
def test_a_kept_binary_and_its_debug_file_outlive_the_originals(change):
    shutil.copy(build("stack_shapes.c"), "program")
    run("objcopy", "--only-keep-debug", "program", "program.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=program.debug", "program")
    run("psrun", "-o", "profile.xml", "./program", "1")
    run(*change.split(), "program")
    os.remove("program.debug")
    result = report("profile.xml")
    assert result.share("work") > 0.7
    assert result.rows("File")[0].name.endswith("stack_shapes.c")


def test_a_binary_replaced_while_it_runs_keeps_its_names(sampler):
    shutil.copy(jit_program(), "program")
    process = start("psrun", "--class", sampler, "-g", "-o", "profile.xml", "./program", "early",
                    stdin=subprocess.PIPE)
    pid = paused(process)
    os.remove("program")
    shutil.copy(build("stack_shapes.c"), "program")
    resume(process)
    finish(process)
    remove_map(pid)
    assert ";main;run_code;" in run("psprocess", "--format", "folded", "profile.xml").stdout


@pytest.mark.parametrize("unprivileged", [False, True])
def test_only_what_the_user_can_replace_is_kept(unprivileged):
    shutil.copy(build("stack_shapes.c"), "program")
    run("psrun", "--no-keep-binaries", "./program", "1", unprivileged=unprivileged)
    assert kept() == []
    run("psrun", "-g", "./program", "1", unprivileged=unprivileged)
    assert [path.read_bytes() for path in kept()] == [Path("program").read_bytes()]


def test_a_cache_that_cannot_be_written_is_a_note():
    shutil.copy(build("stack_shapes.c"), "program")
    result = profile("./program", "1", env={"XDG_CACHE_HOME": str(Path("program").resolve())})
    assert "could not be kept" in result.notes and result.share("work") > 0.7


def test_a_binary_in_another_mount_namespace(needs):
    needs("--class", "perf")
    if run("unshare", "-rm", "true", status=None).returncode:
        pytest.skip("mount namespaces are refused")
    os.mkdir("inside")
    shutil.copy("/bin/true", "inside/program")
    process = start("psrun", "--class", "perf", "-g", "-o", "profile.xml",
                    "unshare", "-rm", "sh", "-c",
                    'mount -t tmpfs none inside && cp "$0" inside/program && '
                    "exec inside/program early", jit_program(), stdin=subprocess.PIPE)
    pid = paused(process)
    wait_until(lambda: files("profile.xml") and images("jit"))
    resume(process)
    finish(process)
    remove_map(pid)
    assert ";main;run_code;" in run("psprocess", "--format", "folded", "profile.xml").stdout


def test_a_long_map_in_falling_order():
    """Inserting each line into a sorted array would take minutes."""
    write = ("for (n = 2000000; n > 0; n--) printf \"%x 20 f%d\\n\", 4096 + 32 * n, n")
    result = profile("sh", "-c", f"awk 'BEGIN {{ {write} }}' > /tmp/perf-$$.map; exec \"$0\" late",
                     jit_program())
    remove_map(result.run.stdout)
    assert result.functions["late"] > 30

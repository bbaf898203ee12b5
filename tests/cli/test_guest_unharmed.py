"""Whatever a program does with signals, descriptors, children and libraries, it runs as it would
and is sampled."""
import functools
import os
import shutil
from pathlib import Path

import pytest

from harness import PROGRAMS, SANITIZED, build, prefix, profile, require, run, scratch
from recorded import Recorded

pytestmark = pytest.mark.usefixtures("unpacked_libc")


def guest(source, *flags, **options):
    return build(f"guest/{source}", *flags, "-ldl", "-lrt", **options)


def plugin(function="in_plugin"):
    return guest("plugin.c", "-shared", "-fPIC", f"-DNAME={function}", name=f"{function}.so")


@functools.cache
def turbo_factor():
    """The period of cycles comes from the nominal clock, and CPUs run at up to 4 times that."""
    document = scratch() / f"turbo-{os.getpid()}.xml"
    run("psrun", "--class", "perf", "-o", document, build("steps.c"), "work=200")
    return Recorded(document).samples / 200


def samples_due(result, ms):
    return ms * (turbo_factor() if result.fields["Event"].startswith("PAPI_TOT_CYC") else 1)


def sampled(result, function, ms):
    """Whether a function that worked for ms has about one sample for each."""
    due = samples_due(result, ms)
    return 0.4 * due < result.functions.get(function, 0) < 1.8 * due


def all_placed(result):
    return all(module == "[vdso]" or module.startswith("/") for module in result.modules)


def test_no_call_is_interrupted(sampler):
    result = profile("--class", sampler, "-e", "cpu-clock", "--rate", 9973, guest("naps.c"))
    assert result.functions["work"] > 50


@pytest.mark.parametrize("mode", ["sigprof", "default", "ignore", "handle", "wait", "block",
                                  "block-exec"])
def test_the_programs_signals_are_its_own(sampler, mode):
    result = profile("--class", sampler, guest("own_signals.c"), mode)
    assert sampled(result, "work", 75 if mode == "wait" else 60), result


def test_no_samples_signal_is_left_for_a_program_that_waits_for_that_number(needs):
    """At this rate, a sample is sure to be under way when some child's own signal arrives."""
    needs("--class", "papi")
    run("psrun", "--class", "papi", "-e", "cpu-clock", "--rate", "20000", "-o", "p.xml",
        guest("own_signals.c"), "wait-often")


def test_a_program_built_for_gprof(sampler):
    result = profile("--class", sampler, build("steps.c", "-pg"), "work=60")
    assert sampled(result, "work", 60), result
    assert Path("gmon.out").stat().st_size > 0


@pytest.mark.parametrize("mode, limit", [("close", ""), ("close_range", "-S"), ("dup2", ""),
                                         ("dup2", "-S -H")])
def test_the_programs_descriptors_are_its_own(sampler, mode, limit):
    script = f'ulimit {limit} -n 1024; exec "$@"' if limit else 'exec "$@"'
    command = ["sh", "-c", script, "sh", guest("descriptors.c"), mode]
    result = profile("--class", sampler, *command)
    assert result.run.stdout == run(*command).stdout
    assert result.functions["after"] > samples_due(result, 65), result


def test_every_kind_of_child_is_sampled_once(sampler):
    result = profile("--class", sampler, guest("children.c"))
    for function in ["in_thread", "after_fork", "in_forked_thread", "after_second_fork",
                     "by_vfork", "by_system", "by_popen", "by_spawn", "by_fexecve",
                     "after_failed_exec"]:
        assert sampled(result, function, 50), (function, result)
    assert all_placed(result), result


def test_a_chain_of_execs(sampler):
    links = 30 if sampler == "papi" else 200
    result = profile("--class", sampler, "--rate", 9973, guest("exec_chain.c"), links)
    assert sampled(result, "end_of_chain", 500), result
    assert result.functions["link_of_chain"] > 0


@pytest.mark.parametrize("flags", [[], ["-g"]])
def test_exceptions_beside_loading_and_unloading(sampler, flags):
    result = profile("--class", sampler, "--rate", 4999, *flags, guest("throw_and_load.cc"),
                     plugin("first"), plugin("second"))
    assert result.samples > 20


def test_a_run_path_still_finds_a_plugin(sampler):
    host = guest("plugin_host.c", f"-Wl,--enable-new-dtags,-rpath,{plugin().parent}")
    assert sampled(profile("--class", sampler, host, "in_plugin.so"), "in_plugin", 50)


@pytest.mark.parametrize("set_outside", [True, False])
def test_the_users_own_preload(sampler, set_outside):
    if set_outside and SANITIZED:
        pytest.skip("a sanitized psrun cannot have its allocator replaced")
    setting = {"LD_PRELOAD": str(guest("preloaded.c", "-shared", "-fPIC", "-fno-builtin"))}
    script = 'LD_PRELOAD="$1"; export LD_PRELOAD; shift; "$@"; printenv LD_PRELOAD'
    if set_outside:
        script = 'shift; "$@"; printenv LD_PRELOAD'
    result = profile("--class", sampler, "sh", "-c", script, "sh", setting["LD_PRELOAD"],
                     guest("plugin_host.c"), plugin(), env=setting if set_outside else {})
    assert result.run.stderr.startswith("preloaded\npsrun: ")
    assert result.run.stdout.splitlines()[-1] == setting["LD_PRELOAD"]
    assert sampled(result, "in_plugin", 50), result


def test_the_environment_is_unchanged_at_every_depth(sampler):
    command = ["sh", "-c", "env; env -i A=1 LD_PRELOAD= B=2 env; ldd /bin/sh | cut -d'(' -f1"]
    assert profile("--class", sampler, *command).run.stdout == run(*command).stdout


def check_sampled_or_named(sampler, command, cause):
    script = ["sh", "-c", '"$@"; echo $?', "sh", *command]
    plain = run(*script)
    result = profile("-q", "--class", sampler, *script)
    assert (result.run.stdout, result.run.stderr) == (plain.stdout, plain.stderr)
    if sampler == "perf" or (cause is None and "not sampled, nor" not in result.notes):
        assert "work" in result.functions, result
    else:
        assert f"{Path(command[-1]).name} was not sampled" in result.notes
        assert (cause or "uses PAPI") in result.notes


@pytest.mark.parametrize("flags, cause", [
    (["-static-pie"], "statically linked"), (["-fsanitize=address"], "sanitizer"),
    (["-fsanitize=address", "-static-libasan"], "sanitizer")])
def test_a_script_starts_what_cannot_take_the_agent(sampler, flags, cause):
    built = run("gcc", "-D_GNU_SOURCE", "-pthread", PROGRAMS / "guest/brief.c", *flags, status=None)
    if built.returncode or run("./a.out", status=None).returncode:
        pytest.skip(f"such programs cannot be built and run here: {flags}")
    check_sampled_or_named(sampler, [guest("brief.c", *flags)], cause)


def test_a_script_starts_a_program_that_uses_papi(sampler):
    check_sampled_or_named(sampler, [build("own_papi.c", "-lpapi", "-lpfm")], None)


def test_a_script_starts_a_32_bit_program(sampler):
    built = run("gcc", "-m32", "-O1", "-D_GNU_SOURCE", "-o", "brief32",
                Path(__file__).parents[1] / "programs/guest/brief.c", status=None)
    if built.returncode or run("sh", "-c", "./brief32", status=None).returncode:
        pytest.skip("32-bit programs cannot be built and run here")
    check_sampled_or_named(sampler, ["./brief32"], "32-bit")


@pytest.mark.parametrize("isolation", ["pid", "mount"])
def test_a_script_starts_a_container(sampler, isolation):
    require("unshare")
    unshare = ["unshare", "--mount"] + ([] if os.geteuid() == 0 else ["--map-root-user"])
    inside = {"pid": ["--pid", "--fork", "--mount-proc"],
              "mount": ["sh", "-c", f'mount -t tmpfs none {prefix()}/lib && exec "$0"']}[isolation]
    if run(*unshare, *inside, "true", status=None).returncode:
        pytest.skip("namespaces cannot be made here")
    program = guest("brief.c")
    if sampler != "perf" and os.geteuid() != 0 and isolation == "mount":
        pytest.skip("a user namespace is out of reach before anything is mounted")
    check_sampled_or_named(sampler, [*unshare, *inside, program], "container")


def test_an_agent_that_cannot_reach_psrun_does_nothing():
    Path("file").write_bytes(bytes(1 << 20))
    address = f"{Path('file').stat().st_ino}:{Path('file').resolve()}"
    result = run(guest("children.c"), "spawn", env={
        "LD_PRELOAD": str(prefix() / "lib/psprof/agent.so"), "PSPROF_AGENT": address})
    assert (result.stdout, result.stderr) == ("", "")
    assert Path("file").read_bytes() == bytes(1 << 20)


def test_class_itimer_leaves_papi_out():
    assert "libpapi" not in profile("--class", "itimer", "cat", "/proc/self/maps").run.stdout


def test_an_installation_whose_path_has_spaces_and_colons(sampler):
    tree = Path("my tools: v1").resolve()
    shutil.copytree(prefix(), tree, symlinks=True)
    result = run(tree / "bin/psrun", "-q", "--class", sampler, "-o", "p.xml", "sh", "-c",
                 '"$0" work=60; true', build("steps.c"))
    assert result.stderr == ""
    assert Recorded("p.xml").samples > 25


def test_psrun_within_psrun(sampler):
    profile("--class", sampler, "env", "psrun", "--class", sampler, "-o", "inner.xml",
            build("steps.c"), "work=60")
    assert Recorded("inner.xml").samples > 25


@pytest.mark.parametrize("habit", ["read_clock", "overflow", "guard_page", "small_signal_stack",
                                   "old_signal_calls", "fork_and_exec", "auxiliary_vector"])
def test_odd_habits(agent_class, habit):
    program = guest("odd_habits.c", *["-DLOCKED_CLOCK"] * (habit == "read_clock"))
    run(program, habit)
    run("psrun", "--class", agent_class, "-g", "-o", "p.xml", program, habit)
    if habit in ("overflow", "guard_page"):
        stacks = run("psprocess", "--format", "folded", "p.xml").stdout.splitlines()
        assert any(";work" in stack and (habit == "overflow" or ";main;" in stack)
                   for stack in stacks)


def test_the_heap_beside_a_guard_page():
    run("psrun", "--heap", "-o", "p.xml", guest("odd_habits.c"), "guard_page")
    assert "guard_page" in run("psprocess", "--event", "allocated", "p.xml").stdout

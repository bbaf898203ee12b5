"""Programs under limits, filters and debuggers run as they would, as do those on an old glibc."""
import ctypes
import os
import re
import resource
import shutil
import signal
import struct
from pathlib import Path

import pytest

from harness import SANITIZED, build, finish, prefix, profile, report, require, run, start
from recorded import Recorded, paused, state_of, wait_until
from test_guest_unharmed import all_placed, guest, plugin, sampled

pytestmark = pytest.mark.usefixtures("unpacked_libc")
not_sanitized = pytest.mark.skipif(SANITIZED, reason="a sanitized psrun needs its address space")


def limited(limit, *command):
    return "bash", "-c", f'ulimit {limit} && exec "$@"', "bash", *command


@pytest.mark.parametrize("service", ["tls", "setuid", "cancel"])
def test_the_c_library_still_knows_the_programs_threads(sampler, service):
    library = [guest("static_tls.c", "-shared", "-fPIC")] if service == "tls" else []
    result = profile("--class", sampler, guest("thread_services.c"), service, *library)
    assert sampled(result, "work", 60), result


@pytest.mark.parametrize("library", ["libz.so.1", "libpthread.so.0"])
def test_a_papi_that_brings_an_unsafe_library_is_passed_over(needs, library):
    needs("--class", "papi")
    require("patchelf")
    shutil.copytree(prefix(), "tree", symlinks=True)
    run("patchelf", "--add-needed", library, "tree/lib/psprof/agent-papi.so")
    program = guest("thread_services.c"), "setuid"
    glibc = [int(number) for number in os.confstr("CS_GNU_LIBC_VERSION").split()[1].split(".")]
    is_safe = library == "libpthread.so.0" and glibc >= [2, 34]
    assert ("class PAPI" if is_safe else "class perf") in run("tree/bin/psrun", *program).stderr
    if not is_safe:
        refusal = run("tree/bin/psrun", "--class", "papi", *program, status=125).stderr
        assert f"linked with {library}" in refusal


def test_the_programs_settings_for_papi_are_not_the_agents(needs):
    needs("--class", "papi")
    noisy = "PAPI_VERBOSE=1", "LIBPFM_VERBOSE=1", "LIBPFM_DEBUG=1", "PAPI_USER_EVENTS_FILE=missing"
    result = profile("-q", "--class", "papi", "env", *noisy, build("steps.c"), "work=60")
    assert (result.run.stdout, result.run.stderr) == ("", "")
    assert sampled(result, "work", 60), result


@pytest.mark.parametrize("flags, most_kb", [([], 1024), (["-g"], 3072)])
def test_a_thread_costs_little_address_space(agent_class, flags, most_kb):
    program = guest("address_space.c")
    plain = [int(run(program, count).stdout) for count in (1, 9)]
    watched = [int(profile("--class", agent_class, *flags, program, count).run.stdout)
               for count in (1, 9)]
    assert (watched[1] - watched[0]) - (plain[1] - plain[0]) < 8 * most_kb
    assert watched[0] - plain[0] < 20 * 1024


@not_sanitized
def test_a_limit_on_address_space_is_left_to_the_program(needs):
    needs("--class", "perf")
    program = guest("address_space.c"), 1000
    limit = int(run(*program).stdout) + 64
    assert "class perf" in run(*limited(f"-v {limit}", "psrun", "-g", *program)).stderr


@pytest.mark.parametrize("limit_kb, threads, cause", [
    (1000000, 30, None), (400000, 1000, "more than an eighth of ulimit -v"),
    (15000, 1, "leaves no room")])
def test_the_agent_keeps_to_a_share_of_that_limit(agent_class, limit_kb, threads, cause):
    result = profile("--class", agent_class, "-g",
                     *limited(f"-v {limit_kb}", guest("address_space.c"), threads))
    assert cause in result.notes if cause else "ulimit" not in result.notes


@pytest.mark.parametrize("flags", [[], ["-g"]])
def test_each_library_costs_the_same_however_many_there_are(sampler, flags):
    libraries = [Path(shutil.copy(plugin(), f"{number}.so")).resolve() for number in range(600)]
    result = profile("--class", sampler, *flags, guest("many_libraries.c"), *libraries)
    # The mappings are about 200 KB by the end.
    assert int(result.run.stdout) < 5e6
    in_plugins = sum(samples for name, samples in result.functions.items() if "in_plugin" in name)
    assert all_placed(result) and in_plugins > 50, result
    if flags:
        stacks = run("psprocess", "--format", "folded", "profile.xml").stdout.splitlines()
        callers = {found[1] for stack in stacks
                   if (found := re.search(r"([^;]*);called_back", stack))}
        # Those at odd places call back, and some have the address of one that was unloaded.
        assert callers and all(re.fullmatch(r"enter \(\d*[02468]\.so\)", name) for name in callers)


@pytest.mark.parametrize("how", ["prctl", "syscall", "threads", "strict", "spawn"])
def test_a_seccomp_filter_that_kills(sampler, how):
    if run(guest("sandboxed.c"), how, status=None).returncode:
        pytest.skip("this process cannot be confined that way")
    result = profile("--class", sampler, "-g", guest("sandboxed.c"), how)
    assert result.run.stdout == "alive\n"
    assert sampled(result, "work", 100 if (sampler, how) == ("perf", "spawn") else 50), result
    assert "spin" in result.functions if sampler == "perf" else "seccomp filter" in result.notes


def test_a_program_that_uses_libseccomp_gets_class_perf(needs):
    needs("--class", "perf")
    if run("gcc", "-shared", "-o", "probe.so", "-lseccomp", status=None).returncode:
        pytest.skip("libseccomp is not installed")
    assert "class perf" in run("psrun", build("steps.c", "-Wl,--no-as-needed,-lseccomp")).stderr


@pytest.mark.parametrize("flags", [[], ["--class", "papi"], ["--class", "itimer"]])
def test_a_debugger_stops_at_no_sample(needs, flags):
    needs(*flags)
    require("gdb")
    debugger = "gdb", "-nx", "-batch", "-ex", "run", "--args", build("steps.c"), "work=100"
    if "exited normally" not in run(*debugger, status=None).stdout:
        pytest.skip("gdb does not work here")
    result = profile(*flags, *debugger)
    assert "exited normally" in result.run.stdout
    assert "their debugger would" in result.notes if flags else sampled(result, "work", 100), result


@pytest.mark.parametrize("in_script", [False, True])
def test_a_program_that_locks_all_its_memory(needs, in_script):
    needs("--class", "papi", unprivileged=True)
    script = ["sh", "-c", '"$0" && true'] if in_script else []
    command = *script, guest("lock_memory.c")
    if run(*limited("-l 8192", *command), unprivileged=True, status=None).returncode:
        pytest.skip("it cannot lock its memory here anyway")
    run(*limited("-l 8192", "psrun", "-o", "p.xml", *command), unprivileged=True)
    result = report("p.xml")
    assert "lock all its memory" in result.notes if in_script else sampled(result, "work", 60)


def test_no_room_for_pending_signals(needs):
    needs("--class", "papi")
    result = profile("--class", "papi", *limited("-i 0", build("steps.c"), "work=60"))
    assert sampled(result, "work", 60), result


@not_sanitized
def test_psrun_runs_out_of_memory(sampler):
    # Another thread's arena would be 64 MB more to fill, within the limit.
    psrun = start("psrun", "--class", sampler, "-g", "-o", "p.xml", guest("varied_stacks.c"),
                  stdin=-1, env={"MALLOC_ARENA_MAX": "1"})
    program = paused(psrun)
    wait_until(Path("p.xml").exists)
    pages = int(Path(f"/proc/{psrun.pid}/statm").read_text().split()[0])
    limits = struct.pack("QQ", *[pages * resource.getpagesize()] * 2)
    assert ctypes.CDLL(None).prlimit(psrun.pid, resource.RLIMIT_AS, limits, None) == 0
    while "out of memory" not in (line := psrun.stderr.readline()) or "stopped" not in line:
        assert line
    assert "the last checkpoint is in p.xml" in line
    assert psrun.poll() is None and state_of(program) != "Z"
    if sampler == "perf":
        psrun.terminate()
        wait_until(lambda: psrun.poll() is not None)
    finish(psrun, status=-signal.SIGTERM if sampler == "perf" else 7, input="")
    assert state_of(program) == "Z"
    assert Recorded("p.xml").samples > 0

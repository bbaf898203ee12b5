"""Work is sampled wherever a program does it, or the Notes say what was missed and what helps."""
import ctypes
import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from harness import finish, profile, report, run, start
from recorded import Recorded, wait_until
from test_guest_unharmed import all_placed, guest, sampled

USERS = pytest.mark.parametrize("unprivileged", [False, True] if os.geteuid() == 0 else [True])


def library(prefix, *flags):
    return guest("threaded_library.c", "-shared", "-fPIC", f"-DPREFIX={prefix}", *flags,
                 name=f"{prefix}.so")


def host(*flags):
    return guest("library_host.c", library("linked", *flags))


def callers(function):
    stacks = run("psprocess", "--format", "folded", "profile.xml").stdout.splitlines()
    return [stack.split(f";{function}")[0] for stack in stacks if f";{function}" in stack]


@USERS
def test_constructors_and_the_threads_of_every_kind_of_library(sampler, needs, unprivileged):
    needs("--class", sampler, unprivileged=unprivileged)
    libraries = dict(lazy=[], eager=["-Wl,-z,now,-z,relro,--hash-style=sysv"], direct=["-fno-plt"],
                     apart=["-Wl,-z,now,-z,relro"])
    arguments = [word for name, flags in libraries.items()
                 for word in (f"{name}_enter", library(name, *flags))]
    result = profile("--class", sampler, host(), *arguments, unprivileged=unprivileged)
    for name in ["linked", *libraries]:
        assert sampled(result, f"{name}_constructor", 40), (name, result)
        assert sampled(result, f"{name}_thread", 40), (name, result)
    assert all_placed(result), result


def test_a_plugins_own_wrapper_and_its_hosts_run_path_still_apply(agent_class):
    wrapped = library("wrapped", guest("own_creator.c", "-shared", "-fPIC", name="creator.so"))
    apart = library("apart")
    program = guest("library_host.c", library("linked"),
                    f"-Wl,--enable-new-dtags,-rpath,{apart.parent}")
    result = profile("--class", agent_class, program, "wrapped_enter", wrapped, "apart_enter",
                     apart.name)
    assert result.run.stdout == "own\n"


def test_an_allocator_gets_its_constructor_first(sampler):
    result = profile("--class", sampler, host("-DOWN_MALLOC"))
    missed = Recorded("profile.xml").remark_on("constructors ran before")
    if sampler == "perf":
        assert missed is None and sampled(result, "linked_constructor", 40), result
    else:
        assert 0.04 <= missed < 0.14, result


@USERS
def test_callbacks_handlers_and_calls_by_number(sampler, needs, unprivileged):
    needs("--class", sampler, unprivileged=unprivileged)
    places = ["timer", "aio", "list", "handler", "clone", "fork_by_number", "exec_by_number",
              "reset_by_number"]
    if run(guest("unusual.c"), "queue", status=None, unprivileged=unprivileged).returncode == 0:
        places.append("queue")
    result = profile("--class", sampler, "-g", guest("unusual.c"), *places,
                     unprivileged=unprivileged)
    for place in places:
        assert sampled(result, "in_" + place.replace("exec_by_number", "exec"), 40), (place, result)
    assert all("start_thread" in stack or "libpthread" in stack or "libc" in stack
               for stack in callers("in_timer"))


def test_threads_of_a_process_that_can_open_nothing(sampler):
    places = ["full_table"] + (["other_user", "other_root"] if os.geteuid() == 0 else [])
    result = profile("--class", sampler, "-g", "-e", "cpu-clock", guest("unusual.c"), *places)
    for place in places:
        assert sampled(result, f"in_{place}", 40), (place, result)
    assert ("no descriptor was free for PAPI" in result.notes) == (sampler == "papi")


def until_noted(command, notes):
    """Lets hidden_work.c run until a checkpoint holds these notes."""
    # The kernel refuses a script without #!, and psrun must not go on expecting its agent.
    Path("script").write_text(f'exec {guest("hidden_work.c")}')
    os.chmod("script", 0o755)
    psrun = start(*command, "-S", signal.SIGWINCH.value, "-o", "p.xml", "sh", "-c", "./script",
                  stdin=-1)

    def is_noted():
        assert psrun.poll() is None
        if not Path("p.xml").exists():
            return False
        psrun.send_signal(signal.SIGWINCH)
        return all(Recorded("p.xml").remark_on(note) is not None for note in notes)
    try:
        wait_until(is_noted)
    finally:
        finish(psrun, input="")
    return report("p.xml")


HIDDEN = ["bare_child ran without psrun's agent", "bare_program ran without", "not started through",
          "worked with SIGSTKFLT blocked"]


def test_work_that_the_agent_cannot_reach_is_noted(agent_class):
    until_noted(["psrun", "--class", agent_class], HIDDEN)
    recorded = Recorded("p.xml")
    assert recorded.remark_on("bare_child") >= 0.03
    assert sum(recorded.remarks.values()) < recorded.cpu_seconds + 0.1


def test_class_perf_samples_that_work(needs):
    needs("--class", "perf")
    result = profile("--class", "perf", guest("hidden_work.c"))
    for function in ("in_thread", "in_child", "in_program", "in_handler"):
        assert sampled(result, function, 30), result


def test_a_program_that_a_sample_ends_is_told_why(sampler):
    is_ended = sampler != "perf"
    result = profile("--class", sampler, guest("hidden_work.c"), "reset",
                     status=-signal.SIGSTKFLT if is_ended else 0)
    assert ("ended by SIGSTKFLT" in result.notes) == is_ended


def test_papis_start_is_measured(needs):
    needs("--class", "papi")
    script = "sh", "-c", "for i in $(seq 150); do /bin/true; done"
    profile("--class", "papi", *script)
    recorded = Recorded("profile.xml")
    assert 0.03 <= recorded.remark_on("PAPI's start in each process and") < recorded.cpu_seconds
    assert "PAPI's start" not in profile("--class", "perf", *script).notes


@pytest.mark.skipif(not hasattr(ctypes.CDLL(None), "posix_spawn_file_actions_addchdir_np"),
                    reason="this C library cannot spawn in another folder")
def test_the_true_cause_of_a_child_that_is_not_followed():
    """A library with a name like a sanitizer's is none."""
    loader = re.search(r"/\S*/ld-\S+", Path("/proc/self/maps").read_text())[0]
    Path("inner").mkdir()
    shutil.copy(guest("odd_habits.c"), "inner/spawned")
    shutil.copy(library("artisan"), "libartisan.so")
    result = profile("--class", "itimer", "sh", "-c",
                     f'{loader} "$0"; LD_PRELOAD=./libartisan.so "$0" spawn_elsewhere; true',
                     guest("odd_habits.c"))
    assert "is the dynamic loader" in result.notes and "sanitizer" not in result.notes
    assert "because it was spawned by a path" in result.notes

"""Call stacks, as psrun takes them in each class."""
import platform

import pytest

from harness import build, require, run, validate
from stored_stacks import assert_all_called_by, folded, samples_by, stacks_in, through


def test_awkward_frames_are_crossed(sampler):
    stacks = folded("--class", sampler, build("stack_shapes.c", "-O2"),
                    "signal", "callback", "realigned", "thread", "clock")
    validate("stacks.xml")
    for function in ("handler", "compare", "realigned", "read_clock"):
        assert_all_called_by(stacks, ["_start", "main"], function)
    assert through(stacks, "thread_main", "work") > 0
    cuts = samples_by("cut", "stacks.xml")
    assert cuts[None] >= 0.97 * cuts.total(), cuts


@pytest.mark.parametrize("flags", [
    ["-O0"], ["-static"], ["-fuse-ld=gold", "-no-pie"], ["-fuse-ld=lld"], ["-fuse-ld=mold"],
    ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"],
    ["-O0", "-g0", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables"],
], ids=" ".join)
def test_any_build_gives_the_same_callers(needs, flags):
    needs("--class", "perf")
    require(*(f"ld.{flag.split('=')[1]}" for flag in flags if flag.startswith("-fuse-ld")))
    stacks = folded("--class", "perf", build("stack_shapes.c", *flags), "2")
    assert through(stacks, "_start", "main", "descend", "descend", "work") >= 0.8 * stacks.total()


def test_a_stripped_program_is_unwound(sampler):
    run("psrun", "-g", "--class", sampler, "-o", "s.xml", build("stack_shapes.c", "-s"), "5")
    cuts = samples_by("cut", "s.xml")
    assert cuts[None] >= 0.9 * cuts.total() > 0


def test_a_32_bit_program_is_placed_and_unwound(needs):
    needs("--class", "perf")
    if platform.machine() != "x86_64":
        pytest.skip("32-bit stacks are unwound only on x86-64")
    program = build("bare_32.c", "-m32", "-nostdlib", "-static", "-ffreestanding", "-fno-pie")
    try:
        run(program)
    except OSError:
        pytest.skip("this kernel runs no 32-bit programs")
    stacks = folded("--class", "perf", program)
    assert_all_called_by(stacks, ["_start", "outer"], "inner")


def test_a_thousand_frames(sampler):
    stacks = folded("--class", sampler, build("stack_shapes.c"), "1000")
    if sampler == "perf":
        cuts = samples_by("cut", "stacks.xml")
        assert cuts["limit"] >= 0.8 * cuts.total()
    else:
        assert_all_called_by(stacks, ["main"] + ["descend"] * 1000, "work")


def test_the_depth_limit_is_marked():
    run("psrun", "-g", "--class", "itimer", "-o", "s.xml", build("stack_shapes.c"), "5000")
    cuts = samples_by("cut", "s.xml")
    assert cuts["depth"] >= 0.8 * cuts.total() > 0


@pytest.mark.parametrize("class_name", ["papi", "itimer"])
@pytest.mark.parametrize("unprivileged", [False, True])
def test_a_frame_of_a_megabyte(needs, class_name, unprivileged):
    needs("--class", class_name, unprivileged=unprivileged)
    stacks = folded("--class", class_name, build("big_frame.f90", "-fno-inline"),
                    unprivileged=unprivileged)
    assert_all_called_by(stacks, ["_start", "main"], "relax_")


def test_kernel_frames_continue_into_the_program(needs):
    needs("--class", "perf", "-d", "kernel")
    run("psrun", "-g", "-d", "kernel", "-o", "s.xml", "dd", "if=/dev/zero", "of=/dev/null",
        "count=100000")
    whole = [stack for stack in stacks_in("s.xml") if stack.paths[-1].endswith("/dd")]
    assert any(stack.paths[:2] == ["[kernel]"] * 2 and not stack.cut for stack in whole)


def test_python_stacks_reach_the_start(sampler):
    require("python3.11-dbg")
    run("psrun", "-g", "--class", sampler, "-o", "s.xml", "python3.11-dbg", "-c",
        "import json, time, zlib\n"
        "while time.process_time() < 0.4: zlib.compress(json.dumps([*range(9999)]).encode())")
    cuts = samples_by("cut", "s.xml")
    assert cuts[None] >= 0.97 * cuts.total() > 0, cuts

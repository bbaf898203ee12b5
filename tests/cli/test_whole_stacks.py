"""Stacks that rules alone do not give, and what the report says of those that are cut short."""
import platform
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from documents import CLOCK, Document, Image
from harness import BUILD, PROGRAMS, build, finish, profile, report, run, start, validate
from recorded import Recorded, files, paused, resume, wait_until
from stored_stacks import assert_all_called_by, folded

KERNELS = "bare pushing buffered realigned sized continued switching misdescribed".split()
CUT = "(stack cut short)"
POINTERS = "-fno-omit-frame-pointer"
NO_POINTERS = "-fomit-frame-pointer"
NO_TABLES = "-g0", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables", NO_POINTERS


def with_kernels(source, *flags):
    return build(f"stacks/{source}", PROGRAMS / "stacks/kernels.S", "-U_FORTIFY_SOURCE", *flags)


def callers_of(stacks, function):
    """The samples for each list of callers, with the start-up code above main left out."""
    found = Counter()
    for stack, samples in stacks.items():
        if function in stack:
            first = stack.index("main") if "main" in stack and stack[0] != CUT else 0
            found[stack[first:stack.index(function)]] += samples
    return found


def run_case(class_name, *cases, flag=NO_POINTERS, options=(), unprivileged=False):
    stacks = folded("--class", class_name, *options, with_kernels("other_stacks.c", flag), *cases,
                    unprivileged=unprivileged)
    validate("stacks.xml")
    return stacks, report("stacks.xml").notes


@pytest.mark.parametrize("unprivileged", [False, True])
def test_assembly_without_rules_has_its_callers(sampler, needs, unprivileged):
    needs("--class", sampler, unprivileged=unprivileged)
    stacks = folded("--class", sampler, with_kernels("ruleless.c"), 30, unprivileged=unprivileged)
    for kernel in KERNELS:
        callers = callers_of(stacks, kernel)
        # The kernel's copy may end at an untouched page until psrun has read a first sample.
        early = [(CUT,)] if (sampler, kernel) == ("perf", "buffered") else []
        assert callers and set(callers) <= {("main", "drive"), *early}, (kernel, stacks)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the tracer is for x86-64")
def test_no_instruction_of_that_assembly_gets_a_wrong_caller():
    result = run(BUILD / "tests/unit/psrun/single_step", 0, with_kernels("ruleless.c", "-s"), 0)
    words = result.stdout.split()
    tally = dict(zip(words[-8::2], map(int, words[-7::2])))
    # The first two of `continued` come before its destination is known.
    assert tally["ruleless"] > 80 and tally["cut"] <= 2 and tally["wrong"] == 0, result.stdout


@pytest.mark.parametrize("unprivileged", [False, True])
def test_a_fiber_begins_its_stacks_and_the_agent_is_in_none(sampler, needs, unprivileged):
    needs("--class", sampler, unprivileged=unprivileged)
    stacks, _ = run_case(sampler, "run_fibers", "start_c11_thread", unprivileged=unprivileged)
    assert set(callers_of(stacks, "in_fiber")) == {("leave",)}
    assert set(callers_of(stacks, "in_open_fiber")) == {()}
    assert set(callers_of(stacks, "under_stub")) == {("start_by_stub",)}
    [[context_end]] = callers_of(stacks, "in_context")
    [thread_start] = callers_of(stacks, "c11_thread")
    assert context_end != CUT and len(thread_start) == 2 and CUT not in thread_start


def test_the_agent_copies_both_ends_and_both_stacks(agent_class):
    stacks, _ = run_case(agent_class, "take_signal", "hold_3_mb", "hold_120_kb")
    assert_all_called_by(stacks, ["_start", "main", "take_signal", "handle"], "in_handler")
    assert_all_called_by(stacks, ["_start", "main", "hold_3_mb"], "under_3_mb")
    assert_all_called_by(stacks, ["_start", "main", "hold_120_kb"], "under_120_kb")


def test_another_stack_is_a_cause_without_a_remedy(agent_class):
    stacks, notes = run_case(agent_class, "switch_stack")
    assert set(callers_of(stacks, "on_other_stack")) == {(CUT, "call_on")}
    assert "where the rest of the stack could not be read." in notes


@pytest.mark.skipif(platform.machine() != "x86_64", reason="Linux hides the link register")
def test_a_thread_blocked_in_vfork_has_its_callers(sampler):
    stacks, _ = run_case(sampler, "wait_in_vfork", options=["--wall"])
    blocked = [stack for stack in stacks if re.fullmatch(r"_*(libc_)?vfork", stack[-1])]
    assert blocked and all(stack[-3:-1] == ("main", "wait_in_vfork") for stack in blocked), stacks


def test_a_longer_copy_is_advised_where_it_helps(needs):
    needs("--class", "perf")
    _, notes = run_case("perf", "hold_59_kb", options=["--stack-bytes", 32768])
    assert "(raise psrun --stack-bytes, up to 65528)" in notes
    stacks, _ = run_case("perf", "hold_59_kb", options=["--stack-bytes", 65528])
    assert_all_called_by(stacks, ["_start", "main", "hold_59_kb"], "under_59_kb")


@pytest.mark.parametrize("unprivileged", [False, True])
def test_frames_beyond_any_copy_are_crossed_by_frame_pointers(needs, unprivileged):
    needs("--class", "perf", unprivileged=unprivileged)
    _, notes = run_case("perf", "hold_120_kb", unprivileged=unprivileged)
    assert "--class papi or itimer" in notes and POINTERS in notes and "--stack-bytes" not in notes
    _, notes = run_case("itimer", "hold_6_mb", unprivileged=unprivileged)
    assert "beyond what the agent copies" in notes and f"{POINTERS}, for class perf" in notes
    stacks, notes = run_case("perf", "hold_120_kb", "hold_6_mb", "switch_stack", flag=POINTERS,
                             unprivileged=unprivileged)
    assert_all_called_by(stacks, ["main", "hold_120_kb"], "under_120_kb")
    assert_all_called_by(stacks, ["main", "hold_6_mb", "hold_3_mb_more"], "under_6_mb")
    assert_all_called_by(stacks, ["main", "switch_stack", "call_on"], "on_other_stack")
    assert "only in the start-up code above main" in notes and POINTERS not in notes
    assert "lack their callers" not in run("psprocess", "--overview", "stacks.xml").stdout


def test_the_chain_of_frame_pointers_skips_no_function_that_lacks_one(needs):
    """call_on keeps one, and so the kernel's chain goes on; but past its callers."""
    needs("--class", "perf")
    stacks, _ = run_case("perf", "switch_stack")
    assert set(callers_of(stacks, "on_other_stack")) <= {
        (CUT, "call_on"), (CUT, "switch_stack", "call_on")}


def test_tables_are_advised_for_compiled_code():
    folded("--class", "itimer", build("stacks/exits.c", *NO_TABLES))
    assert "Fortran, build it with -fasynchronous-unwind-tables" in report("stacks.xml").notes
    mended = build("stacks/exits.c", *NO_TABLES, "-fasynchronous-unwind-tables")
    assert_all_called_by(folded("--class", "itimer", mended), ["_start", "main"], "work_and_exit")


def test_directives_are_advised_for_assembly():
    folded("--class", "itimer", with_kernels("ruleless.c"), "final")
    notes = report("stacks.xml").notes
    assert "(describe the frame with .cfi directives)" in notes and " -f" not in notes
    stacks = folded("--class", "itimer", with_kernels("ruleless.c", "-DDESCRIBED"), "final")
    assert set(callers_of(stacks, "final")) == {("main",)}


def notes_on(cut, image, *others, **settings):
    document = Document(**settings).add(image.at(0x1000), 200, stack=[cut])
    for other in others:
        document.add(other.at(0x1000), 1)
    [note] = [line for line in report(document.write("a.xml")).section("Notes").splitlines()
              if "cut short" in line]
    return note.partition("undercounted: 200 ")[2]


def test_no_remedy_is_given_that_the_user_cannot_apply():
    library = Image("/usr/lib/libvendor.so", "file")
    generated = Image.named("[jit]", "method")
    go = Image.named("[go]", "runtime.mcall")
    for cut, image in [("rules", library), ("registers", library), ("rules", generated),
                       ("rules", Image("[unmapped]", "unmapped")), ("limit", go)]:
        assert "(" not in notes_on(cut, image)
    assert "-f" not in notes_on("limit", library)
    assert "(" not in notes_on("limit", library, target="processes")
    assert "(" not in notes_on("copy", library, event=CLOCK._replace(class_name="itimer"))
    assert "PreserveFramePointer" in notes_on("rules", generated, Image("/jdk/libjvm.so"))


@pytest.mark.parametrize("unprivileged", [False, True])
def test_a_jitdump_names_code_whose_frames_are_read_from_memory(sampler, needs, unprivileged):
    needs("--class", sampler, unprivileged=unprivileged)
    process = start("psrun", "-g", "--class", sampler, "-o", "s.xml", build("stacks/generated.c"),
                    "dump", stdin=subprocess.PIPE, unprivileged=unprivileged)
    paused(process)
    wait_until(lambda: files("s.xml") and "generated kernel" in Path("s.xml").read_text())
    resume(process)
    finish(process)
    lines = run("psprocess", "--format", "folded", "s.xml").stdout.splitlines()
    for function, path in [("generated kernel", "main"), ("evaluate", "main;py::solve")]:
        found = [line for line in lines if f";{function}" in line]
        assert found and all(f";{path};{function}" in line for line in found), lines


@pytest.mark.parametrize("unprivileged", [False, True])
def test_a_trampoline_is_crossed_after_its_process_has_ended(sampler, needs, unprivileged):
    needs("--class", sampler, unprivileged=unprivileged)
    stacks = folded("--class", sampler, build("stacks/generated.c"), "map",
                    unprivileged=unprivileged)
    Path(f"/tmp/perf-{Recorded('stacks.xml').pid}.map").unlink()
    assert set(callers_of(stacks, "evaluate")) == {("main", "py::solve")}


def test_a_map_that_is_refused_is_a_note():
    result = profile("sh", "-c", 'echo "0 ffffffffffff stale" > /tmp/perf-$$.map;'
                     'touch -d yesterday /tmp/perf-$$.map; exec "$0"', build("jit_code.c", "-O0"))
    Path(f"/tmp/perf-{int(result.run.stdout)}.map").unlink()
    assert "perf-PID.map was not used" in result.notes


def test_the_interpreter_can_be_hidden_and_python_has_its_files():
    python = Image("/opt/bin/python3.12")
    code = Image.named("[jit]", "py::run:/src/a.py", "py::run:/src/b: c.py")
    document = Document()
    for samples, name in zip((120, 80), code.symbols):
        document.add(python.at(0x10), samples, stack=[python.at(0x20), code.at(name)])
    result = report("--hide-interpreter", document.write("a.xml"))
    assert result.files == {"/src/a.py": 120, "/src/b: c.py": 80}
    assert result.functions == {"py::run (a.py)": 120, "py::run (b: c.py)": 80}
    assert "-X perf" not in report("a.xml").notes


@pytest.mark.parametrize("module, is_hot, advice", [
    ("/opt/lib/libpython3.12.so.1.0", True, "psrun -g python -X perf, or set"),
    ("/usr/bin/python3.9", True, "Python 3.12 and later can"),
    ("/jdk/lib/server/libjvm.so", False, "-XX:+DumpPerfMapAtExit, and let it exit"),
    ("/usr/bin/node", False, "Run node with --perf-basic-prof")])
def test_a_hot_run_time_without_names_gets_its_flag(module, is_hot, advice):
    def notes(samples):
        hot = Image(module) if is_hot else Image("[anonymous]", "anonymous")
        document = Document().add(Image(module).at(0x10), 1).add(hot.at(0x100000), samples)
        return report(document.add(Image("/opt/native.so").at(0x10), 200).write("a.xml")).notes
    assert advice not in notes(5) and advice in notes(100)
    overview = " ".join(run("psprocess", "--overview", "a.xml").stdout.split())
    assert advice in overview or "3.9" in module

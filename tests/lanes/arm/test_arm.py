"""psprof on a kernel's real PMU driver, as an ordinary user. Nothing here skips."""
import json
import re
from collections import Counter

import pytest

from emulated import HERE, Machine
from harness import PROGRAMS, Report, prefix, scratch, validate
from kernels import (ALL_LOOPS, C_KERNELS, Kernels, assert_c_limits, assert_widths_as_reported,
                     limits_of, loops_of)
from recorded import PS, Recorded

HARDWARE_CLASSES = ["PAPI", "perf"]
ALL_CLASSES = [*HARDWARE_CLASSES, "itimer"]


@pytest.fixture(scope="module")
def machine():
    library = f"-I{prefix()}/include", f"-L{prefix()}/lib", "-Wl,-rpath,/psprof/lib", "-lpshwpc"
    booted = Machine(scratch() / "arm", [
        (HERE / "known_work.c", *library), (PROGRAMS / "steps.c",),
        (PROGRAMS / "heap/calls.c", "-fno-builtin"),
        (PROGRAMS / "guest/static_tls.c", "-shared", "-fPIC"),
        (PROGRAMS / "guest/threaded_library.c", "-shared", "-fPIC", "-DPREFIX=apart"),
        (PROGRAMS / "guest/library_host.c", "-DUNLINKED"),
        (HERE / "../field/numerical.c", "-rdynamic"),
        (PROGRAMS / "stacks/ruleless.c", PROGRAMS / "stacks/kernels.S"),
        (PROGRAMS / "stacks/other_stacks.c", PROGRAMS / "stacks/kernels.S"),
        *[(PROGRAMS / f"guest/{name}.c",) for name in (
            "address_space", "descriptors", "bare_thread", "sandboxed", "thread_services")]])
    yield booted
    booted.stop()


def report(machine, flags="", document="p.xml"):
    return Report(machine.run(f"psprocess {flags} {document}").stdout)


def profile(machine, command):
    recorded = machine.run(f"psrun -o p.xml {command}")
    validate(machine.fetch("p.xml"))
    result = report(machine)
    result.run = recorded
    return result


def assert_known_shares(result):
    result.assert_adds_up()
    heavy, light = result.functions["heavy"], result.functions["light"]
    assert heavy / (heavy + light) == pytest.approx(0.75, abs=0.05), result
    assert heavy + light > 0.85 * result.samples, result


def test_the_default_is_papi_overflow_on_cycles(machine):
    result = profile(machine, "known_work 400")
    assert "class PAPI, event PAPI_TOT_CYC" in result.run.stderr
    assert_known_shares(result)


@pytest.mark.parametrize("sampler", HARDWARE_CLASSES)
def test_cycles_add_up(machine, sampler):
    result = profile(machine, f"--class {sampler} -e PAPI_TOT_CYC -t 1000003 known_work 200")
    assert result.functions["heavy"] == pytest.approx(150, abs=5), result
    assert result.functions["light"] == pytest.approx(50, abs=3), result


@pytest.mark.parametrize("sampler", HARDWARE_CLASSES)
@pytest.mark.parametrize("event", ["PAPI_TOT_INS", "INST_RETIRED"])
def test_instructions(machine, sampler, event):
    """Their overflows come late under QEMU, so only the shares are known."""
    assert_known_shares(profile(machine, f"--class {sampler} -e {event} known_work 400"))
    assert Recorded("p.xml").attribute("profileevent", f"{PS}skid") == "next"


@pytest.mark.parametrize("sampler", HARDWARE_CLASSES)
def test_the_heap(machine, sampler):
    machine.run(f"psrun --class {sampler} --heap-interval 1 -o p.xml calls")
    leaked = machine.run("psprocess --event leaked --format folded p.xml").stdout
    assert re.search(r"^_start;.*;main;by_malloc 1001$", leaked, re.M), leaked
    assert ";main;mapped_and_split 3145728\n" in leaked and "at_the_peak" not in leaked


def test_class_itimer(machine):
    result = profile(machine, "--class itimer known_work 400")
    assert_known_shares(result)
    assert result.samples == pytest.approx(400, rel=0.1)


@pytest.mark.parametrize("sampler", ALL_CLASSES)
def test_stacks(machine, sampler):
    profile(machine, f"--class {sampler} -g known_work 100")
    stacks = machine.run("psprocess --format folded p.xml").stdout.splitlines()
    for leaf, callers in [("heavy", "main;outer"), ("light", "main")]:
        [stack] = [stack for stack in stacks if f";{leaf} " in stack]
        assert re.match(rf"_start;.*;{callers};{leaf} \d+$", stack)


def stacks_of(machine, command):
    machine.run(f"psrun -g -o p.xml {command}")
    lines = machine.run("psprocess --format folded p.xml").stdout.splitlines()
    return {stack: int(samples) for stack, samples in (line.rsplit(" ", 1) for line in lines)}


def assert_reached(stacks, pattern, function):
    found = [stack for stack in stacks if function in stack.split(";")]
    assert found and all(re.match(rf"{pattern};{function}\b", stack) for stack in found), stacks


def test_assembly_without_rules(machine):
    stacks = stacks_of(machine, "ruleless 5")
    for kernel in "bare pushing buffered realigned sized continued switching misdescribed".split():
        assert_reached(stacks, "_start;.*;main;drive", kernel)


def test_openblas(machine):
    stacks = stacks_of(machine, "numerical libopenblas.so.0 4 daxpy ddot dgemv dgemm")
    assert not any(stack.startswith("(stack cut short)") for stack in stacks), stacks
    for routine, driver in [("daxpy", ""), ("ddot", ""), ("dgemv", "dgemv_;"),
                            ("dgemm", "dgemm_;dgemm_nn;")]:
        assert any(re.search(rf";main;use_{routine};call;{driver}.+", stack) for stack in stacks)
    print(stacks)


def test_fibers_and_large_frames(machine):
    stacks = stacks_of(machine, "other_stacks run_fibers take_signal")
    for pattern, function in [("[^(;]+", "in_context"), ("leave", "in_fiber"),
                              ("start_by_stub", "under_stub"), ("_start;.*;handle", "in_handler")]:
        assert_reached(stacks, pattern, function)
    stacks = stacks_of(machine, "--class perf other_stacks hold_120_kb")
    assert_reached(stacks, ".*;main;hold_120_kb", "under_120_kb")


@pytest.mark.parametrize("sampler", ALL_CLASSES)
def test_wall(machine, sampler):
    result = profile(machine, f"--class {sampler} --wall steps work=100 sleep=300")
    assert result.share("work") == pytest.approx(0.25, abs=0.07), result
    assert result.share("clock_nanosleep") == pytest.approx(0.75, abs=0.07), result


def test_counting_more_events_than_there_are_counters(machine):
    """The bits above an event's number are ignored, so all of these count instructions."""
    events = [f"r{high << 16 | 8:x}" for high in range(12)]
    machine.run(f"psrun --count -e cycles,{','.join(events)} -o c.xml known_work 1000")
    document = Recorded(machine.fetch("c.xml"))
    assert document.attribute("hwpceventdata", "multiplexed") == "yes"
    assert all(0 < float(event.get(f"{PS}share")) < 0.9 for event in document.root.iter("hwpcevent")
               if event.get("name") in events)
    assert document.counts == pytest.approx(dict.fromkeys(["cycles", *events], 1e9), rel=0.1)


def test_the_usual_counts(machine):
    machine.run("psrun --count -o c.xml known_work 300")
    ratio = re.search(r"^Graduated instructions per cycle\.* +([\d.]+)",
                      report(machine, document="c.xml").text, re.M)
    assert float(ratio[1]) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("sampler", HARDWARE_CLASSES)
def test_no_sample_of_domain_user_is_in_the_kernel(machine, sampler):
    result = profile(machine, f"--class {sampler} -t 20011 known_work 8 calls")
    assert result.samples > 50 and all(name.startswith("/") for name in result.modules), result


def test_skid_moves_samples_back_by_one_instruction(machine):
    def samples_by_offset(flags):
        listing = report(machine, f"{flags} --disasm heavy").text
        return {int(offset, 16): int(samples) for samples, offset in
                re.findall(r"^[# ]+(\d+) +[\d.]+% +\[\d+\] +heavy\+0x(\w+)", listing, re.M)}

    # The emulator is exact, so one period can keep in step with the loop and hit only its head.
    for period in range(100003, 100009):
        profile(machine, f"-t {period} known_work 40")
        if any(before := samples_by_offset("")):
            break
    after = samples_by_offset("--skid")
    expected = Counter()
    for offset, samples in before.items():
        expected[max(offset - 4, 0)] += samples
    assert after == expected != before


def test_stalls(machine):
    profile(machine, "--class perf -e cycles,instructions -t 100003 known_work 100")
    [total] = [line.split() for line in report(machine, "--stalls heavy").text.splitlines()
               if line.endswith("(total)")]
    assert int(total[0]) == pytest.approx(75e6, rel=0.05)
    assert float(total[3]) == pytest.approx(1, abs=0.2)


def test_libpshwpc_counts_and_samples_a_region(machine):
    machine.run("known_work 200 regions && mv region.*.xml c.xml")
    assert Recorded(machine.fetch("c.xml")).counts["PAPI_TOT_INS"] == pytest.approx(150e6, rel=0.05)
    machine.run("PS_HWPC_CONFIG=/psprof/share/psprof/configs/papi_profile_cycles.xml "
                "known_work 200 regions && mv region.*.xml p.xml")
    result = report(machine)
    assert result.share("heavy") > 0.85 and "light" not in result.functions


def test_the_threads_of_another_namespace_are_sampled(machine):
    profile(machine, "library_host apart_enter /programs/threaded_library")
    assert report(machine).share("apart_thread") > 0.3


def test_a_thread_that_the_agent_never_sees_is_noted(machine):
    profile(machine, "bare_thread")
    assert Recorded("p.xml").unsampled_work() == pytest.approx(0.3, abs=0.05)


@pytest.mark.parametrize("command", [
    "thread_services tls /programs/static_tls", "thread_services cancel", "descriptors close",
    "sandboxed threads"])
def test_programs_are_unharmed_by_overflow_signals(machine, command):
    assert profile(machine, f"-g {command}").run.stdout == machine.run(command).stdout


def test_a_thread_costs_little_address_space(machine):
    few, many = (int(profile(machine, f"address_space {count}").run.stdout) for count in (1, 9))
    assert many - few < 8 * 1024


def test_psinv_finds_the_counters(machine):
    assert re.search(r"^PAPI_TOT_CYC +PAPI perf", machine.run("psinv -p").stdout, re.M)
    assert "Neoverse" in machine.run("psinv").stdout


@pytest.mark.parametrize("flags", ["-O0", "-O1", "-O2", "-O3", "-O3 -march=armv8.2-a+sve"])
def test_loops(machine, flags):
    kernels = Kernels("aarch64-linux-gnu-gcc", "-mno-outline-atomics", *flags.split())
    kernels.image.path = "/work/kernels"
    machine.put(kernels.path)
    machine.put(kernels.document(C_KERNELS))
    data = json.loads(machine.run(f"psprocess {' '.join(ALL_LOOPS)} a.xml").stdout)
    assert_widths_as_reported(kernels, data, ["rows", "polynomial", "divide", "decay", "chase"])
    if flags == "-O0":
        assert limits_of(data, "rows") == {"unoptimised"}
        assert loops_of(data, "columns")[0]["longest_stride"] == 8192
        return
    assert_c_limits(kernels, data)
    assert ("SVE" in [loop["width"] for loop in loops_of(data, "polynomial")]) == ("sve" in flags)

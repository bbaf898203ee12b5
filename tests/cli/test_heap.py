"""psrun --heap: who allocates, holds and leaks, on each allocator, in threads and children."""
import ctypes.util
import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from documents import Document, Event, Image
from harness import build, line_of, prefix, report, require, run, validate

MB = 1 << 20
EXACT = ("--heap-interval", "1")
ALLOCATORS = ["glibc", "jemalloc", "tcmalloc_minimal"]


def uses(*arguments):
    return build("heap/uses.c", "-ldl", "-lm"), *arguments


def record(*arguments, output="heap.xml", **options):
    result = run("psrun", "-q", "--heap", "-o", output, *arguments, **options)
    validate(output)
    return result


def stacks(event, *flags):
    """The event's amount by stack."""
    lines = run("psprocess", "--event", event, "--format", "folded", *flags, "heap.xml").stdout
    return {stack: int(amount) for stack, _, amount in
            (line.rpartition(" ") for line in lines.splitlines())}


def by_leaf(event, *flags):
    sums = Counter()
    for stack, amount in stacks(event, *flags).items():
        sums[stack.rpartition(";")[2]] += amount
    return sums


def summary(*arguments):
    return json.loads(run("psprocess", "--format", "json", *arguments or ["heap.xml"]).stdout)


def preloading(allocator):
    """A command's first words. A sanitized psrun itself could not run on that allocator."""
    if allocator == "glibc":
        return []
    return ["env", f"LD_PRELOAD={ctypes.util.find_library(allocator) or pytest.skip(allocator)}"]


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_malloc_its_relatives_and_mappings_are_exact(allocator):
    record(*EXACT, *preloading(allocator), build("heap/calls.c", "-fno-builtin"))
    allocated, calls, peak, leaked = map(by_leaf, ["allocated", "allocations", "peak", "leaked"])
    twice = dict(malloc=1001, calloc=1002, realloc=1003, reallocarray=1004, aligned_alloc=1024,
                 memalign=1006, valloc=1007, posix_memalign=1008)
    expected = {**{f"by_{name}": (2 * size, 2, size, size) for name, size in twice.items()},
                "grown": (200100, 2, 200000, 200000), "failed_to_grow": (3000, 1, 3000, 3000),
                "mapped_and_split": (4 * MB, 1, 3 * MB, 3 * MB),
                "remapped": (3 * MB, 2, 2 * MB, 2 * MB), "committed": (2 * MB, 1, MB, MB),
                "mapped_a_file": (0, 0, 0, 0), "at_the_peak": (50 * MB, 1, 50 * MB, 0),
                "after_the_peak": (20 * MB, 1, 0, 0)}
    assert {name: (allocated[name], calls[name], peak[name], leaked[name])
            for name in expected} == expected
    assert [amount for stack, amount in stacks("leaked").items()
            if re.search(";main;by_strdup;.*strdup$", stack)] == [10]
    # The allocator's own mappings would count its blocks twice.
    assert sum(allocated.values()) < sum(each[0] for each in expected.values()) + MB
    assert "cut short" not in report("heap.xml").notes


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_each_form_of_new_counts_once_for_its_caller(allocator):
    program = build("heap/operators.cc", "-std=c++17")
    assert record(*EXACT, *preloading(allocator), program).stdout == "caught\n"
    allocated, leaked = by_leaf("allocated"), by_leaf("leaked")
    sizes = dict(plain=1000, array=2000, nothrow=1000, nothrow_array=2000, aligned=1024,
                 aligned_array=2048, aligned_nothrow=1024, aligned_nothrow_array=2048)
    assert {name: (allocated[name], leaked[name]) for name in sizes} == \
        {name: (2 * size, size) for name, size in sizes.items()}
    line = line_of("heap/operators.cc", "the vector's line")
    assert re.search(rf"^ +4\.9KB .* container:\S+operators.cc:{line}$",
                     report("--own-code", "--event", "allocated", "heap.xml").text, re.M)


def test_fortrans_allocate_is_counted_at_its_line():
    record(build("heap/arrays.f90"))
    owners = summary()["overview"]["heap"]["owners"]
    assert [(owner["place"], owner["amount"]) for owner in owners][:2] == [
        (f"arrays.f90:{line_of('heap/arrays.f90', f'the {name} array')}", size)
        for name, size in [("work", 4000000), ("kept", 2400000)]]
    assert 2400000 in stacks("leaked").values()


@pytest.mark.parametrize("unprivileged", [False, True])
def test_blocks_that_other_threads_free_are_no_leaks(sampler, needs, unprivileged):
    needs("--class", sampler, unprivileged=unprivileged)
    record("--class", sampler, "--rate", 9973, *EXACT, *uses("threads"), unprivileged=unprivileged)
    assert by_leaf("allocations")["exchange"] == 4 * 4001
    assert by_leaf("allocations")["churn"] == 50
    assert by_leaf("leaked")["exchange"] == 100
    assert "missed" not in report("heap.xml").notes.replace("are missed", "")


def test_each_process_has_its_own_heap_through_fork_and_exec(sampler):
    record("--class", sampler, *EXACT, *uses("family"))
    peak, leaked = by_leaf("peak"), by_leaf("leaked")
    names = ["in_parent", "in_child", "before_exec", "hold"]
    assert [peak[name] for name in names] == [3 * MB, 2 * MB, 9 * MB, 0]
    assert [leaked[name] for name in names] == [3 * MB, 2 * MB, 0, 400000]
    assert all(";main;" in stack for stack in stacks("leaked") if stack.endswith(tuple(names)))
    assert re.search(r"3 processes' own peaks; the largest is 9.0 MB, in uses \(\d+\)",
                     run("psprocess", "--overview", "heap.xml").stdout)


def test_a_killed_program_shows_who_held_its_memory(sampler):
    record("--class", sampler, *uses("killed"), status=-9)
    assert by_leaf("leaked")["hold"] == 50 * MB
    assert by_leaf("peak")["churn"] == 80 * MB
    overview = run("psprocess", "--overview", "heap.xml").stdout
    assert re.search(r"heap held 5\d MB when signal 9 ended the program, and hold had", overview)
    assert "still held at the end" in overview and "never freed" not in overview


def test_estimates_are_within_their_error_and_beside_the_cpus_samples(sampler):
    record("--class", sampler, "-e", "cpu-clock", "--heap-interval", "64K",
           *uses("sized", 10000, 1000000))
    result = summary()
    totals = result["overview"]["heap"]["totals"]
    for event, truth in dict(allocated=140e6, allocations=1.01e6, peak=40e6, leaked=40e6).items():
        # Five standard errors.
        assert abs(totals[event]["amount"] - truth) < 2.6 * totals[event]["error"] < 0.3 * truth
    assert [event["name"] for event in result["events"]] == [
        "cpu-clock", "allocated", "allocations", "peak", "leaked"]
    assert "heap-growth" not in [finding["kind"] for finding in result["findings"]]


def test_a_small_heap_gets_a_short_interval_and_a_large_one_stays_unbiased():
    for count, longest, widest in [(1000, 16 << 10, 0.12), (200000, 512 << 10, 0.06)]:
        record(*uses("sized", count, 0))
        leaked = summary()["overview"]["heap"]["totals"]["leaked"]
        assert abs(leaked["amount"] - 4000 * count) < 2.6 * leaked["error"]
        assert leaked["error"] < widest * leaked["amount"]
        period = int(report("--event", "leaked", "heap.xml").fields["Period"])
        assert longest / 4 <= period <= longest


def test_memory_that_mpi_holds_counts_in_a_ranks_balance(mpirun):
    run(*mpirun, "psrun", "--heap", "-o", "out/", build("mpi_ranks.c", compiler="mpicc"))
    result = summary("--event", "peak", "--by", "rank", "--activity", "out")
    groups = result["balances"][0]["groups"]
    assert len(groups) == 2 and all(group["work"] == group["amount"] > MB / 4 for group in groups)


def test_the_overview_names_churn_and_the_cpus_profile_stands():
    record("--wall", *uses("busy"))
    result = summary()
    [churn] = [finding for finding in result["findings"] if finding["kind"].startswith("heap")]
    assert "Churn: short-lived blocks from churn" in churn["headline"]
    assert f"of 200 B on average, allocated at uses.c:{line_of('heap/uses.c', 'churning')}" \
        in churn["detail"]
    assert "main" in run(*churn["command"].split()).stdout
    assert result["overview"]["hottest"][0]["name"] == "work"
    assert "The heap is small" in " ".join(result["notes"])


def test_steady_growth_is_named_and_on_the_timeline():
    record(*uses("steady"))
    result = summary("--timeline", "heap.xml")
    [growth] = [finding for finding in result["findings"] if finding["kind"].startswith("heap")]
    assert re.fullmatch(r"The heap grows steadily: hold adds \d+ MB a second, and never frees it.",
                        growth["headline"])
    live = [each["heap_kb"] for each in result["timeline"]["slices"] if each.get("heap_kb")]
    assert live == sorted(live) and len(set(live)) > 4 and 53 << 10 <= live[-1] < 56 << 10
    assert re.search(r"Activity +Heap +Memory", report("--timeline", "heap.xml").text)
    middle = result["timeline"]["to"] / 2
    early, late = (by_leaf("leaked", flag, middle)["hold"] for flag in ("--to", "--from"))
    assert early + late == 50 * MB and late > 0


def test_every_view_and_format_takes_the_heaps_events():
    record(*EXACT, "--rate", 1, *uses("sized", 1000, 10))
    leading = ["--event", "leaked", "heap.xml"]
    for view in [[], ["--tree"], ["--tree", "--inverted"], ["--callers", "hold"], ["--activity"],
                 ["--source", "hold"], ["--disasm", "hold"], ["--by", "thread"], ["--own-code"],
                 ["--focus", "hold"], ["--hide", "hold"], ["--inline"], ["--skid"]]:
        assert re.search(r"^#* +3\.8MB +\d", report(*view, *leading).text, re.M), view
    assert re.search(r"^## +3\.8MB .* call ", report("--disasm", "hold", *leading).text, re.M)
    assert re.search(r"^ +4000000 .* hold$", report("--units", "amount", *leading).text, re.M)
    assert re.search(r"^ +1000 .* hold$", report("--units", "samples", *leading).text, re.M)
    assert report(*leading).fields["Sampling Error"] == "0 (exact)"
    assert re.search(r"Leaked +100%  hold +uses.c:\d+, 3.8 MB\n",
                     run("psprocess", "--overview", *leading).stdout)
    for name in ["csv", "callgrind", "xml", "json"]:
        assert "4000000" in run("psprocess", "--format", name, *leading).stdout, name
    assert " 4000 leaked" in run("psprocess", "--format", "perf-script", *leading).stdout
    run("psprocess", "-x", "-o", "mapped.xml", "heap.xml")
    assert re.search(r"3\.8MB .* hold$", report("--event", "leaked", "mapped.xml").text, re.M)
    require("go")
    run("psprocess", "--format", "pprof", "-o", "heap.pb.gz", "heap.xml")
    top = run("go", "tool", "pprof", "-top", "-sample_index=leaked", "heap.pb.gz",
              env={"GOCACHE": str(Path.cwd() / "go"), "HOME": str(Path.cwd())}).stdout
    assert re.search(r"^ *3\.81MB .* hold$", top, re.M), top


@pytest.mark.parametrize("interval, small, large", [("1", 100, 110), ("16K", 5000, 9000)])
def test_a_new_leak_trips_the_gate(interval, small, large):
    for name, count in dict(base=small, same=small, more=large).items():
        record("--heap-interval", interval, *uses("sized", count, 0), output=f"{name}.xml")
    gate = ["psprocess", "--event", "leaked", "--fail-above", "5", "--diff", "base.xml"]
    run(*gate, "same.xml")
    result = run(*gate, "more.xml", status=3)
    assert "hold: leaked grew by" in result.stderr and "allocated" not in result.stderr
    assert re.search(r"^( +\+?[\d.]+[KM]B){3} .* real +hold$", result.stdout, re.M)


def test_ranks_are_compared_by_their_peaks():
    for rank, count in enumerate([1000, 3000]):
        run("psrun", *EXACT, "-o", "out/", *uses("sized", count, 0),
            env={"PMI_RANK": str(rank), "PMI_SIZE": "2", "PSPROF_JOB": "1"})
    text = report("--event", "peak", "--by", "rank", "out").text
    assert re.search(r"Maximum +: 11MB \(bytes\), in rank 1", text), text
    assert "the largest is 11 MB, in rank 1" in run("psprocess", "--overview", "out").stdout


def test_the_program_finds_errno_its_flags_and_dlerror_untouched():
    assert record("--heap-interval", "4K", *uses("unnoticed")).stdout == "1 0 0\n"


@pytest.mark.parametrize("binding", [[], ["deep"]])
def test_a_c_programs_plugin_keeps_its_own_operator_new(binding):
    plugin = build("heap/own_operators.cc", "-shared", "-fPIC", name="own_operators.so")
    assert record(*EXACT, *uses("plugin", plugin, *binding)).stdout == "its own new\n"
    assert by_leaf("leaked")["in_plugin"] == 7000


def test_an_executables_own_malloc_is_noted():
    record(build("heap/own_malloc.c", "-fno-builtin"))
    assert "An executable has a malloc of its own" in report("heap.xml").notes
    assert MB in stacks("leaked").values()


def test_a_stopped_psrun_holds_the_program_up_only_once():
    record("--class", "itimer", *EXACT, *uses("unread"))
    overview = " ".join(run("psprocess", "--overview", "heap.xml").stdout.split())
    assert "Some allocations and frees were missed" in overview and "never freed" not in overview


def test_a_seccomp_filter_that_kills_ends_the_heaps_sampling(sampler):
    record("--class", sampler, *EXACT, build("guest/sandboxed.c", "-ldl", "-lrt"), "prctl")
    assert "installed a seccomp filter that kills, and the agent" in report("heap.xml").notes


def test_under_ulimit_v_the_set_of_blocks_stays_small():
    record("--class", "itimer", *EXACT, "sh", "-c", 'ulimit -v 50000; exec "$@"', "sh",
           *uses("many", 200000))
    assert "the agent could get no memory for them" in report("heap.xml").notes
    record("--class", "itimer", "sh", "-c", 'ulimit -v 50000; exec "$@"', "sh",
           *uses("many", 200000))
    assert "could get no memory" not in report("heap.xml").notes


def test_sampling_every_allocation_is_said_to_slow_the_program():
    record(*EXACT, *uses("sized", 0, 100000))
    assert "which slows allocation" in report("heap.xml").notes


def test_where_the_agent_cannot_be_loaded_the_flag_is_refused(needs):
    static = build("steps.c", "-static")
    result = run("psrun", "--heap", "-o", "heap.xml", static, "work=1", status=125)
    assert "is statically linked; link it dynamically, or leave out --heap" in result.stderr
    assert not Path("heap.xml").exists()
    needs("--class", "perf")
    record("--class", "perf", "env", static, "work=1")
    assert re.search(r"The heap of \S+ was not sampled.*statically", report("heap.xml").notes)


def test_an_agent_that_does_not_load_is_noted(needs):
    needs("--class", "perf")
    shutil.copytree(prefix(), "tree")
    Path("tree/lib/psprof/agent-heap.so").write_text("")
    run("tree/bin/psrun", "--class", "perf", "--heap", "-o", "heap.xml", "true")
    assert "The heap was not sampled, because the agent never started" in report("heap.xml").notes


@pytest.mark.parametrize("flags, message", [
    (["--heap", "--pid", "1"], "start the program with psrun"),
    (["--heap", "--count", "true"], "--heap is for sampling"),
    (["--heap", "--every", "1", "true"], "blocks outlive an interval"),
    (["--heap-interval", "0", "true"], "from 1 byte"),
    (["--heap-interval", "2T", "true"], "not a size such as"),
    (["--heap-interval", "1.5M", "true"], "not a size such as")])
def test_wrong_usage(flags, message):
    assert message in run("psrun", *flags, status=125).stderr


def test_only_the_heaps_agent_has_a_malloc():
    folder = prefix() / "lib/psprof"
    assert [" malloc\n" in run("nm", "-D", "--defined-only", folder / name).stdout
            for name in ("agent.so", "agent-heap.so")] == [False, True]


def test_the_heap_at_a_crash_is_not_averaged_with_runs_that_ended_well():
    code = Image.named("[solver]", "hold", "leak")
    for number, (name, size) in enumerate([("hold", 100)] + [("leak", 50)] * 3):
        document = Document(job=f"j{number}", **{} if number else dict(ending="signaled", status=6))
        for event in ("allocated", "allocations", "peak", "leaked"):
            unit = "events" if event == "allocations" else "bytes"
            document.add(code.at(name), size * MB, event=Event(event, 1, unit, "none"))
        document.write(f"runs/{number}.xml")
    [found] = [each for each in summary("runs")["findings"] if each["kind"] == "heap-at-death"]
    assert re.search("held 100 MB when signal 6 .* hold had 100%", found["headline"])
    assert "1 of the 4 runs" in found["detail"]

"""What is particular to class perf: its rings, its losses, and what only the kernel can see."""
import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from harness import build, finish, profile, report, require, run, start
from recorded import Recorded, paused, resume, state_of, wait_until

PERF = ("--class", "perf")
FAULTS = (*PERF, "-e", "page-faults", "-t", "1")


@pytest.fixture(autouse=True)
def perf_events(needs):
    needs(*PERF)


def test_every_thread_of_every_child_is_sampled_once():
    program = build("relay_threads.c")
    result = profile(*FAULTS, "sh", "-c", '"$0" 6 2 100 & "$0" 3 0 50; wait', program)
    assert result.functions["touch"] == 8 * 100 + 3 * 50
    assert result.fields["Lost Samples"] == "0"


def test_generic_events_where_papi_knows_nothing():
    unknown_cpu = {"LIBPFM_FORCE_PMU": "perf"}
    result = profile("-e", "Page-Faults", "-t", 1, build("touch_pages.c"), 300, env=unknown_cpu)
    assert result.fields["Class"] == "perf" and result.functions["touch"] == 300
    for flags in (("--class", "papi"), ("-e", "PAPI_L2_LDM")):
        refusal = run("psrun", *flags, "true", env=unknown_cpu, status=125).stderr
        assert "PAPI does not know this CPU" in refusal


def test_losses_are_counted_to_the_very_end():
    """Each sample carries 32 KB of stack, and psrun is stopped until the program has ended."""
    pages = 3000
    psrun = start("psrun", *FAULTS, "-g", "-o", "p.xml", build("relay_threads.c"), 1, 0, pages,
                  stdin=-1)
    pid = paused(psrun)
    os.kill(psrun.pid, signal.SIGSTOP)
    try:
        wait_until(lambda: state_of(psrun.pid) == "T")
        resume(psrun)
        wait_until(lambda: state_of(pid) == "Z")
    finally:
        os.kill(psrun.pid, signal.SIGCONT)
    finish(psrun)
    result = report("p.xml")
    if "before Linux 6.0" in result.notes:
        pytest.skip("this kernel does not count the last losses, as the report says")
    lost = int(result.fields["Lost Samples"].split()[0])
    assert lost > pages / 2
    assert pages <= result.samples + lost <= pages + 400


def test_several_events_are_kept_apart():
    run("psrun", *PERF, "-e", "minor-faults,cpu-clock,page-faults", "-t1", "-t1000000", "-t10",
        "-o", "p.xml", "sh", "-c", '"$0" 2000; "$1" work=100', build("touch_pages.c"),
        build("steps.c"))
    totals = {info.find("profileevent").get("name"): int(info.findtext("totalsamples"))
              for info in Recorded("p.xml").root.iter("profileinfo")}
    assert 2000 <= totals["minor-faults"] <= 2600
    assert 180 <= totals["page-faults"] <= 260
    assert 70 <= totals["cpu-clock"] <= 160


def test_events_in_unfinished_periods_are_owned_up_to():
    short = profile(*PERF, "-e", "page-faults", "-t", 100, "sh", "-c",
                    'for i in $(seq 100); do "$0" 10; done', build("touch_pages.c"))
    assert re.search(r"About \d+% of page-faults was not sampled", short.notes)
    assert "are missed. Sample more often." in short.notes and "unknown reason" not in short.notes
    long = profile(*PERF, "-e", "page-faults", "-t", 100, build("touch_pages.c"), 10000)
    assert "of page-faults was not sampled" not in long.notes


def test_a_user_without_locked_memory_gets_smaller_rings(needs):
    require("prlimit")
    needs(*PERF, unprivileged=True)
    result = run("prlimit", "--memlock=0", "psrun", *FAULTS, "-o", "p.xml", build("touch_pages.c"),
                 100, unprivileged=True, status=None)
    if result.returncode:
        # This user's other processes may hold all of the allowance that they share.
        assert result.returncode == 125 and "raise ulimit -l" in result.stderr
    else:
        assert report("p.xml").functions["touch"] == 100


def test_a_child_that_the_kernel_hides_is_named(needs, folder):
    """The kernel treats a program that may be run but not read as it does a setuid one."""
    needs(*PERF, unprivileged=True)
    if Path("/proc/sys/fs/suid_dumpable").read_text().strip() == "1":
        pytest.skip("fs.suid_dumpable is 1, so the kernel hides nothing")
    shutil.copy(build("steps.c"), "secretive")
    os.chmod("secretive", 0o111)
    result = profile(*PERF, "sh", "-c", '"$0" work=30; ./secretive exit=3; echo $?',
                     build("steps.c"), unprivileged=True)
    assert result.run.stdout == "3\n"
    assert "secretive was not measured" in result.notes and "setuid" in result.notes
    assert "steps was not" not in result.notes


def test_a_32_bit_program():
    if run("gcc", "-m32", "-xc", "-o", "empty", "-", input="int main(){}", status=None).returncode:
        pytest.skip("gcc cannot build 32-bit programs here")
    result = profile(*FAULTS, build("touch_pages.c", "-m32"), 500)
    assert result.functions["touch"] == 500


def test_the_domains_divide_the_samples(needs):
    needs(*PERF, "-d", "all")
    command = (build("steps.c"), "work=100", "kernel=100")
    assert 0.3 < profile(*PERF, "-d", "all", *command).share("work") < 0.7
    kernel = profile(*PERF, "-d", "kernel", *command)
    assert kernel.samples > 50 and kernel.share("work") < 0.05


def test_kernel_callers_continue_into_the_program(needs):
    needs(*PERF, "-d", "kernel")
    run("psrun", *PERF, "-d", "kernel", "-g", "-o", "p.xml", build("steps.c"), "kernel=100")
    stacks = [line.rsplit(" ", 1) for line
              in run("psprocess", "--format", "folded", "p.xml").stdout.splitlines()]
    through = sum(int(count) for stack, count in stacks
                  if re.search(r";main;kernel;([^;]+;){2}", stack))
    assert through > 0.7 * sum(int(count) for _, count in stacks)


def test_a_period_that_the_kernel_would_lengthen_is_refused():
    result = run("psrun", *PERF, "-e", "cpu-clock", "-t", "9999", "true", status=125)
    assert "10000" in result.stderr.replace(",", "")


def test_the_hottest_functions_are_those_that_perf_finds():
    """Both sample the same run, so they differ by sampling error alone.

    Once psrun asks for build IDs, some kernels mark perf's mappings as having them too.
    """
    require("perf", "python3.11-dbg")
    outer = run("perf", "record", "-q", "--no-buildid", "--no-bpf-event", "--buildid-mmap",
                "-e", "cpu-clock:u", "-c", "241000",
                "-o", "perf.data", "psrun", *PERF, "-e", "cpu-clock", "--rate",
                "4001", "-o", "p.xml", "python3.11-dbg", "-S", "-c",
                "for i in range(2_000_000): i * i", status=None)
    if not Path("p.xml").exists():
        pytest.skip(f"perf does not work here: {outer.stderr}")
    table = run("perf", "report", "--stdio", "-n", "--comms", "python3.11-dbg", "--sort", "sym")
    # perf gives some of libc's functions with their symbol version.
    theirs = {re.sub(r"@+GLIBC_.*", "", name): int(count)
              for count, name in re.findall(r"% +(\d+) +\[\.\] (\S+)", table.stdout)}
    ours = report("p.xml")
    assert ours.rows("Function")[0].name in list(theirs)[:6]
    for name in list(theirs)[:5]:
        assert name in ours.functions
        assert ours.share(name) == pytest.approx(theirs[name] / sum(theirs.values()), abs=0.06)


def test_a_clock_with_perfs_modifier_is_still_a_clock(needs):
    needs("--class", "perf")
    result = profile("--class", "perf", "-e", "cpu-clock:u", build("steps.c"), "work=100")
    assert result.fields["Event"].startswith("cpu-clock ") and 50 < result.samples < 200
    for mode in ([], ["--count"]):
        assert "drop one of them" in run("psrun", *mode, "-d", "all", "-e", "page-faults:u", "true",
                                         status=125).stderr

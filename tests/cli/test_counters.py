"""The counts that psrun --count takes. Page faults are exact, and need no hardware counters."""
import pytest

from harness import build, require, run
from recorded import Recorded, files

FAULTS = ("--count", "-e", "page-faults")


@pytest.fixture(autouse=True)
def perf_events(needs):
    needs(*FAULTS)


def faults_of(pattern):
    return sorted(Recorded(path).counts["page-faults"] for path in files(pattern))


def test_counts_agree_with_perf_stat():
    require("perf")
    command = ("sh", "-c", '"$0" 4 1 1000; "$1" work=100', build("relay_threads.c"),
               build("steps.c"))
    stat = run("perf", "stat", "-x,", "-e", "page-faults:u", *command, status=None)
    if stat.returncode:
        pytest.skip(f"perf does not work here: {stat.stderr}")
    run("psrun", "--count", "-e", "page-faults,cpu-clock", "-o", "c.xml", *command)
    counts = Recorded("c.xml").counts
    assert counts["page-faults"] == pytest.approx(int(stat.stderr.split(",")[0]), abs=100)
    assert counts["cpu-clock"] >= 95e6


def test_instructions_agree_with_perf_stat(needs):
    require("perf")
    needs("--count", "-e", "instructions")
    command = ("sh", "-c", "i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done")
    stat = run("perf", "stat", "-x,", "-e", "instructions:u", *command).stderr.splitlines()
    if len(stat) != 1:
        pytest.skip("perf stat scales each kind of core by itself")
    run("psrun", "--count", "-e", "PAPI_TOT_INS", "-o", "c.xml", *command)
    assert Recorded("c.xml").counts["PAPI_TOT_INS"] == pytest.approx(
        int(stat[0].split(",")[0]), rel=0.1)


@pytest.mark.parametrize("unprivileged", [False, True])
def test_each_thread_has_its_own_count(needs, unprivileged):
    needs(*FAULTS, unprivileged=unprivileged)
    run("psrun", "--count", "-e", "page-faults,cpu-clock", "-p", "-o", "c", "sh", "-c",
        '"$0" 3 0 1000 & "$0" 2 0 2000; wait', build("relay_threads.c"), unprivileged=unprivileged)
    faults = faults_of("c.*.xml")
    assert len(faults) == 8
    assert {Recorded(path).attribute("hwpceventdata", "multiplexed") for path in files()} == {"no"}
    assert max(faults[:3]) < 300
    assert [count // 50 * 50 for count in faults[3:]] == [1000, 1000, 1000, 2000, 2000]


def test_each_process_has_the_sum_of_its_threads():
    run("psrun", *FAULTS, "-f", "-o", "c", "sh", "-c", '"$0" 3 0 1000; "$0" 300 0 20; true',
        build("relay_threads.c"))
    shell, few, many = faults_of("c.*.xml")
    assert shell < 300 and 3000 <= few < 3300 and 6000 <= many < 8000


def test_intervals_add_up():
    run("psrun", *FAULTS, "--every", "0.1", "-o", "c", "sh", "-c",
        '"$0" 2000; sleep 0.3; "$0" 2000', build("touch_pages.c"))
    faults = faults_of("c.*.xml")
    assert len(faults) >= 2 and 4000 <= sum(faults) < 4700


def test_a_delay_leaves_out_the_start():
    run("psrun", *FAULTS, "--delay", "60", "-o", "c.xml", build("touch_pages.c"), 2000)
    document = Recorded("c.xml")
    assert document.counts["page-faults"] == 0
    assert float(document.attribute("hwpcevent", "{urn:psprof}share")) == 0


def test_the_default_list_where_papi_knows_nothing():
    run("psrun", "--count", "-o", "c.xml", build("touch_pages.c"), 2000,
        env={"LIBPFM_FORCE_PMU": "perf"})
    counts = Recorded("c.xml").counts
    assert counts["page-faults"] >= 2000 and counts["cpu-clock"] > 0


@pytest.mark.parametrize("unprivileged", [False, True])
def test_context_switches_are_never_a_false_zero(needs, unprivileged):
    """They happen in the kernel, where domain user sees none."""
    needs(*FAULTS, unprivileged=unprivileged)
    run("psrun", "--count", "-e", "cs,faults", "-o", "c.xml", build("steps.c"), *["sleep=1"] * 10,
        unprivileged=unprivileged)
    document = Recorded("c.xml")
    if document.remark_on("left out: cs") is None:
        assert document.counts["context-switches"] >= 5
    else:
        assert "context-switches" not in document.counts

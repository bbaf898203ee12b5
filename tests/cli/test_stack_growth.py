"""More stacks than psrun can keep, and more than it has the time to read."""
import os
from collections import Counter
from pathlib import Path

import pytest

from harness import SANITIZED, Report, build, report, run
from recorded import PS, Recorded, blamed, files
from stored_stacks import samples_by


def growth():
    return build("stacks/growth.c")


def test_a_varied_recursion_is_bounded_and_leaves_room_for_other_stacks():
    """The whole stacks would take 1.4 million nodes. Unlike a clock's samples, the heap's come in
    a known number."""
    run("psrun", "-g", "-o", "profile.xml", "--class", "itimer", "--heap-interval", 1, growth(),
        "varied", 700)
    assert "stacks-too-many" in blamed()
    assert "at the limit of depth" in report("profile.xml").notes
    shapes = Counter()
    folded = run("psprocess", "--format", "folded", "--event", "allocations", "profile.xml").stdout
    for line in folded.splitlines():
        names, calls = line.rsplit(" ", 1)
        if names.endswith(";allocate"):
            shapes["cut short" in names, names.count(";left") + names.count(";right")] += int(calls)
    assert set(shapes) == {(False, 2001), (True, 31), (False, 0)}
    assert shapes[False, 2001] + shapes[True, 31] == 700 and shapes[False, 2001] > 200
    assert shapes[False, 0] == 100


@pytest.mark.parametrize("unprivileged", [False, True])
def test_among_many_busy_threads_class_perf_takes_short_stacks(needs, unprivileged):
    needs("--class", "perf", unprivileged=unprivileged)
    if os.cpu_count() > 4:
        pytest.skip("it would take too long to crowd so many CPUs")
    threads, each_ms = 128 * os.cpu_count(), 8
    run("psrun", "-g", "-o", "profile.xml", "--class", "perf", growth(), "crowd", threads, each_ms,
        20, unprivileged=unprivileged)
    recorded = Recorded("profile.xml")
    kept, lost = recorded.samples, int(recorded.attribute("profileevent", f"{PS}lost") or 0)
    assert "stacks-trimmed" in blamed()
    assert 0.6 * threads * each_ms < kept + lost * SANITIZED < 1.05 * threads * each_ms
    # A sanitized psrun is too slow to keep up.
    assert SANITIZED or lost < kept / 4
    assert set(samples_by("cut", "profile.xml")) - {None} == {"unreadable"}


def test_class_perf_keeps_its_samples_while_psrun_writes(needs):
    """Each text report takes psrun away for longer than a ring of stacks lasts."""
    needs("--class", "perf")
    run("psrun", "-g", "--class", "perf", "--rate", 4000, "--every", 0.1, "-F", "text", "-o",
        "out/", growth(), "crowd", 1, 500, 20)
    reports = [Report(Path(path).read_text()) for path in files("out/*")]
    assert len(reports) > 1 and sum(each.samples for each in reports) > 0.85 * 2000

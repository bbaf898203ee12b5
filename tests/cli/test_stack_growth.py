"""More stacks than psrun can keep, and more than it has the time to read."""
from collections import Counter

from harness import build, report, run
from recorded import blamed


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

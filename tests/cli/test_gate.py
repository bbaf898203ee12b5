"""What --fail-above judges beside the samples, when the runs decide, and how little it sees."""
import json
import signal

import pytest

from documents import CLOCK, CYCLES, FAULTS, WALL, flat
from harness import build, report, run

STEADY = [0.99, 1.01, 1.0, 0.992, 1.008]


def side(folder, samples, factors=STEADY, event=CLOCK, **settings):
    for number, factor in enumerate(factors):
        flat(f"{folder}/{number}.xml", {name: round(n * factor) for name, n in samples.items()},
             event, job=f"{folder}{number}", pid=number + 1, **settings)
    return folder


def gate(*arguments, status=0):
    return report("--diff", *arguments, "--fail-above", 5, status=status)


def complaint(*arguments, status):
    return run("psprocess", "--diff", *arguments, "--fail-above", 5, status=status).stderr


@pytest.mark.parametrize("unprivileged", [False, True], ids=["as is", "unprivileged"])
def test_live_runs_that_move_into_the_kernel_or_abort(sampler, needs, unprivileged):
    needs("--class", sampler, unprivileged=unprivileged)
    for change, status in [("none", 0), ("kernel", 0), ("abort", -signal.SIGABRT)]:
        run("psrun", "--class", sampler, "-o", f"{change}.xml", build("gated.c"), change,
            status=status, unprivileged=unprivileged)
    assert "(total): " in complaint("none.xml", "kernel.xml", status=3)
    assert "abort.xml was cut short by signal 6" in complaint("none.xml", "abort.xml", status=1)


@pytest.mark.parametrize("event", [CLOCK, CYCLES], ids=lambda event: event.name)
def test_cpu_time_that_the_samples_miss_trips_the_gate(event):
    files = [flat(f"{system}.xml", dict(relax=1000), event, user=1, system=system, wall=1 + system)
             for system in (0, 2)]
    assert complaint(*files, status=3) == (
        "psprocess: (total): CPU time grew by 200.0%, above the limit of 5%\n")
    result = gate(*files, status=3)
    assert "0.000      2.000     +2.000       new  real     system" in result.section(
        "Charged Time Above the Limit (seconds of CPU time a run)")
    assert ("A run's CPU time changed by +2.000 s, and the tables have +0.000 s of that. Its time "
            "in the kernel changed by +2.000 s.") in result.notes
    data = json.loads(run("psprocess", "--diff", *files, "--format", "json").stdout)
    assert (data["cpu_time"]["total"]["new"], data["cpu_time"]["regressed"]) == (3e9, False)
    assert data["findings"][0]["headline"] == "The CPU time grew by 200%."
    records = run("psprocess", "--diff", *files, "--format", "csv").stdout.splitlines()
    assert records[-3] == ('"cpu-time","(total)","CPU time","nanoseconds",1000000000,3000000000,'
                           '2000000000,200.0000,true')
    assert records[-1].startswith('"cpu-time","system"')
    assert "-2.000 s" in gate(*files[::-1]).notes


@pytest.mark.parametrize("ranks", [1, 3, 260], ids=["one", "whole", "pooled"])
def test_cycles_compare_with_a_clock_under_a_filter_on_activities(ranks):
    for rank in range(ranks):
        job = dict(rank=rank, ranks=ranks, user=1.0, wall=1.0)
        flat(f"clock/{rank}.xml", dict(relax=700, main=300), **job)
        flat(f"cycles/{rank}.xml", dict(relax=2100, main=900), CYCLES, **job)
    run("psprocess", "--pack", "-o", "pack.xml", "cycles")
    for cycles in ("cycles", "pack.xml"):
        [compared] = json.loads(run("psprocess", "--diff", "clock", cycles, "--format", "json",
                                    "--only", "activity=compute", "--fail-above", 5
                                    ).stdout)["comparisons"]
        assert compared["total"]["new"] == compared["total"]["base"] == ranks * 1e9


def test_cpu_time_is_judged_only_where_the_samples_stand_for_all_of_it():
    def pair(event=CLOCK, **settings):
        return [flat(f"{system}.xml", dict(relax=1000, setup=10), event, user=1, system=system,
                     **settings) for system in (0, 2)]

    gate(*pair(), "--ignore", "setup")
    gate(*pair(FAULTS))
    gate(*pair(WALL))
    gate(*pair(target="machine"))
    gate(*pair(remarks=["The program paused the measuring with ps_hwpc_suspend, so only a part of "
                        "the run is here. PS_HWPC=off in the program's own environment has it all "
                        "measured."]))


@pytest.mark.parametrize("ending, cause", [
    (dict(ending="signaled", status=11), "b.xml was cut short by signal 11 (Segmentation fault)"),
    (dict(ending="signaled", status=15), "b.xml was cut short by signal 15 (Terminated)"),
    (dict(status=2), "b.xml exited with status 2, as no run of the other side did"),
    (dict(ending="partial"), "b.xml lacks the end of its run"),
    (dict(rank=0, ranks=2), "lacks ranks"),
], ids=["crash", "stopped", "failure", "checkpoint", "ranks"])
def test_a_run_that_did_less_work_is_not_judged(ending, cause):
    for rank in range(2):
        flat(f"a/{rank}.xml", dict(relax=500), rank=rank, ranks=2)
    flat("b.xml", dict(relax=500), **ending)
    for sides in (["a", "b.xml"], ["b.xml", "a"]):
        assert "cannot judge" in (said := complaint(*sides, status=1)) and cause in said
        assert "grew" not in said
        notes = report("--diff", *sides).notes
        assert "The sides may not have done the same work: " in notes and cause in notes


@pytest.mark.parametrize("ending, status", [
    (dict(status=2), 3), (dict(ending="signaled", status=15), 3), (dict(rank=0, ranks=2), 3),
    (dict(ending="detached"), 3), (dict(ending="signaled", status=6), 1)], ids=str)
def test_sides_that_end_alike_are_judged_unless_they_crash(ending, status):
    gate(*(flat(f"{n}.xml", dict(relax=n), **ending) for n in (500, 1000)), status=status)


def test_the_spread_of_several_runs_decides():
    base = side("base", dict(parse=125, emit=125))
    assert "(total): cpu-clock grew by 10" in complaint(
        base, side("all", dict(parse=137.5, emit=137.5)), status=3)
    assert complaint(base, side("one", dict(parse=137.5, emit=112.5)), status=3).startswith(
        "psprocess: parse: cpu-clock grew by 10")
    result = gate(base, side("same", dict(parse=125, emit=125), STEADY[::-1]))
    assert result.fields["Test"] == "Student's t of the runs" and "--fail-above" not in result.notes


def test_runs_that_agree_by_rounding_or_by_repeating_prove_nothing():
    gate(side("a", dict(relax=2), [1] * 3), side("b", dict(relax=3), [1] * 3))
    for period, status in [(100, 0), (1, 3)]:
        gate(*(side(f"{period}-{n}", dict(relax=n, setup=200 - n), [1] * 5,
                    FAULTS._replace(period=period)) for n in (100, 115)), status=status)


@pytest.mark.parametrize("factors", [[1], STEADY], ids=["one run", "five"])
def test_the_smallest_change_that_is_stated_is_the_one_that_shows(factors):
    def grown(percent):
        return side(f"new{percent}", dict(relax=20000 * (1 + percent / 100)), factors)

    fields = gate(side("base", dict(relax=20000), factors), grown(0)).fields
    real, failing = (float(fields[f"Smallest {kind} Change"].split("%")[0])
                     for kind in ("Real", "Failing"))
    assert 0 < real < 5 < failing < 10
    for margin in (-0.2, 0.2):
        assert ("real     (total)" in gate("base", grown(real + margin)).text) == (margin > 0)
        gate("base", grown(failing + margin), status=3 * (margin > 0))


def test_a_gate_that_could_see_little_says_so_and_its_remedies_work():
    def notes(name, factors, samples=200):
        return gate(*(side(f"{name}{each}", dict(relax=samples), factors) for each in "ab")).notes

    assert ("--fail-above 5 could have seen no growth of cpu-clock under 28%, as there are too few "
            "samples.") in notes("few", [1])
    assert "as the runs vary too much" in notes("noisy", [0.9, 1, 1.1])
    for remedy in (notes("longer", [1], 20000), notes("five", STEADY),
                   notes("more", [0.9, 1, 1.1] * 8)):
        assert "could have seen" not in remedy


def test_a_program_that_waits_longer_passes_with_a_note():
    result = gate(*(flat(f"{wall}.xml", dict(relax=1000), wall=wall) for wall in (1, 3)))
    assert "A run's elapsed time grew from 1.00 to 3.00 s" in result.notes
    assert "psrun --wall" in result.notes
    gate(*(flat(f"{wall}.xml", dict(relax=1000 * wall), WALL, wall=wall) for wall in (1, 3)),
         status=3)

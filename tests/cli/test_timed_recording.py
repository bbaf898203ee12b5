"""What psrun records of time: timed samples, their budget, and the series of usage."""
import os
import signal
from pathlib import Path

import pytest

from harness import build, finish, report, run, start, validate
from recorded import Recorded, files, paused, wait_until
from timed import timeline_of

pytestmark = pytest.mark.usefixtures("unpacked_libc")
MIXES = [dict(red=0.8, green=0.2), dict(green=0.7, blue=0.3), dict(blue=0.5, red=0.5)]


def record_phases(*flags, ms=600, **options):
    """Gives the times at which the phases begin and the last ends, from the run's start."""
    printed = run("psrun", "-o", "run.xml", *flags, build("three_phases.c"), ms, **options).stdout
    began = float(Recorded("run.xml").run["start"])
    return [float(line) - began for line in printed.split()]


def timed_total(path):
    return sum(moment.samples for moment in timeline_of(path).moments)


def assert_each_phase_has_its_own_functions(bounds):
    validate("run.xml")
    assert timed_total("run.xml") == Recorded("run.xml").samples
    for mix, begin, end in zip(MIXES, bounds, bounds[1:]):
        part = report("--from", begin, "--to", end, "run.xml")
        part.assert_adds_up()
        burnt = {name: part.functions.get(name, 0) for name in ("red", "green", "blue")}
        for name, samples in burnt.items():
            assert samples / sum(burnt.values()) == pytest.approx(mix.get(name, 0), abs=0.15), part


@pytest.mark.parametrize("flags, unprivileged", [
    (("--timeline-samples", 900), False), (("--wall",), True)])
def test_phases_in_thinned_samples_and_in_wall_time(sampler, needs, flags, unprivileged):
    needs("--class", sampler, unprivileged=unprivileged)
    assert_each_phase_has_its_own_functions(
        record_phases("--class", sampler, *flags, unprivileged=unprivileged))


def test_phases_and_when_memory_grew_and_what_was_written(sampler):
    bounds = record_phases("--class", sampler)
    assert_each_phase_has_its_own_functions(bounds)
    spans = timeline_of("run.xml").spans
    assert {span.pid for span in spans} == {Recorded("run.xml").pid}
    assert max(span.resident_kb for span in spans if span.end < bounds[1]) < 40 << 10
    assert min(span.resident_kb for span in spans if span.start > bounds[2]) > 64 << 10
    assert sum(span.written_bytes for span in spans if span.end < bounds[2]) == 0
    assert sum(span.written_bytes for span in spans) in range(4 << 20, (4 << 20) + 100)
    assert sum(span.writes for span in spans) in (1024, 1025)
    assert sum(span.cpu_ms for span in spans) == pytest.approx(
        1000 * Recorded("run.xml").cpu_seconds, abs=100)
    # The agent's own reading of the mappings is not the program's.
    assert sum(span.read_bytes for span in spans if span.start > bounds[0] + 0.3) == 0


def test_a_child_s_writes_are_not_its_parent_s_too():
    run("psrun", "-o", "run.xml", "sh", "-c", '"$0" 300; sleep 0.2', build("three_phases.c"))
    written = sum(span.written_bytes for span in timeline_of("run.xml").spans)
    assert written in range(4 << 20, (4 << 20) + 100)


def test_a_wait_lies_where_it_happened(sampler):
    run("psrun", "--class", sampler, "--wall", "-o", "run.xml", build("steps.c"), "work=300",
        "sleep=500", "other=300")
    wait = max(timeline_of("run.xml").moments, key=lambda moment: moment.samples)
    assert wait.span == pytest.approx(0.5, abs=0.25)
    # A wait's ends are known only as well as psrun gets to look.
    assert report("--to", wait.seconds, "run.xml").share("other") < 0.1
    assert report("--from", wait.seconds + wait.span, "run.xml").share("work") < 0.1


def record_faults(needs, pages, *flags, **options):
    needs("--class", "perf", "-e", "page-faults")
    run("psrun", "--class", "perf", "-e", "page-faults", "-t", 1, "-o", "out/", *flags,
        build("touch_pages.c"), pages, **options)
    os.rename(*files("out/*"), "run.xml")
    assert timed_total("run.xml") == Recorded("run.xml").samples
    return timeline_of("run.xml")


def test_thirty_thousand_samples_keep_their_times(needs):
    timeline = record_faults(needs, 30_000)
    assert timeline.stride == 1
    assert len(timeline.moments) == Recorded("run.xml").samples > 20_000


def test_more_are_thinned_within_the_budget(needs):
    timeline = record_faults(needs, 200_000)
    assert timeline.stride > 1 and timeline.bytes <= 256_000
    assert 16_000 < len(timeline.moments) <= 32_768
    assert "These figures are estimates" in report("--from", 0, "run.xml").notes


def test_busy_threads_add_to_the_budget_up_to_four_megabytes(needs):
    needs("--class", "perf", "-e", "page-faults")
    run("psrun", "--class", "perf", "-e", "page-faults", "-t", 1, "-o", "run.xml", "sh", "-c",
        'for i in $(seq 24); do "$0" 30000; done', build("touch_pages.c"))
    timeline = timeline_of("run.xml")
    assert 200_000 < len(timeline.moments) <= 16 * 32_768 and timeline.bytes <= 4_000_000


def test_a_rank_of_thousands_has_about_ten_kilobytes(needs):
    timeline = record_faults(needs, 30_000, env=dict(PMI_RANK="7", PMI_SIZE="4096"))
    assert 2_000 < timeline.bytes <= 10_000


def test_the_budget_can_be_set(needs):
    assert 50 <= len(record_faults(needs, 5_000, "--timeline-samples", 100).moments) <= 100


def test_many_brief_processes_stay_within_a_rank_s_budget():
    run("psrun", "-o", "%r.xml", "sh", "-c", 'for i in $(seq 80); do "$0" work=5 sleep=300 & '
        "sleep 0.01; done; wait", build("steps.c"), env=dict(PMI_RANK="0", PMI_SIZE="4096"))
    validate("0.xml")
    assert timeline_of("0.xml").spans and timeline_of("0.xml").bytes <= 10_000


def test_without_a_budget_there_are_no_times():
    run("psrun", "--timeline-samples", 0, "-o", "run.xml", build("steps.c"), "work=50")
    assert timeline_of("run.xml") is None
    assert "without --timeline-samples 0" in run("psprocess", "--timeline", "run.xml",
                                                 status=1).stderr
    assert "at most" in run("psrun", "--timeline-samples", "1e9", "true", status=125).stderr


def test_intervals_line_up_on_one_axis():
    printed = run("psrun", "--every", 0.5, "-o", "out/", build("three_phases.c"), 600).stdout
    began = min(float(Recorded(path).run["start"]) for path in files("out/*"))
    bounds = [float(line) - began for line in printed.split()]
    assert len(files("out/*")) >= 4
    assert "blue" not in report("--to", bounds[1] - 0.02, "out").functions
    assert "green" not in report("--from", bounds[2] + 0.02, "out").functions
    assert report("--from", 0, "out").functions == report("out").functions


def test_each_process_s_document_has_its_own_times():
    run("psrun", "-f", "-o", "out/", "sh", "-c", '"$0" work=200; "$0" other=200; true',
        build("steps.c"))
    for path in files("out/*"):
        assert timed_total(path) == Recorded(path).samples
        assert {span.pid for span in timeline_of(path).spans} <= {Recorded(path).pid}
    assert "other" not in report("--to", 0.15, "out").functions


def test_a_checkpoint_has_times():
    psrun = start("psrun", "-o", "run.xml", build("steps.c"), "work=200", "pause", stdin=-1)
    paused(psrun)
    wait_until(lambda: Path("run.xml").exists() and Recorded("run.xml").samples)
    os.link("run.xml", "checkpoint.xml")
    finish(psrun, input="\n")
    assert Recorded("checkpoint.xml").run["ending"] == "partial"
    assert timed_total("checkpoint.xml") == Recorded("checkpoint.xml").samples


def test_an_attached_process_has_times_and_only_its_later_usage(needs):
    needs("--class", "perf")
    program = start(build("steps.c"), "work=500", "pause", "other=300", "pause", stdin=-1)
    paused(program)
    psrun = start("psrun", "--pid", program.pid, "-o", "run.xml")
    wait_until(Path("run.xml").exists)
    program.stdin.write("\n")
    program.stdin.flush()
    paused(program)
    psrun.send_signal(signal.SIGINT)
    finish(psrun, status=None)
    finish(program, input="\n")
    assert timed_total("run.xml") == Recorded("run.xml").samples > 100
    assert 280 <= sum(span.cpu_ms for span in timeline_of("run.xml").spans) < 700

"""--from, --to, --timeline, phases and perf-script, on documents with known times."""
import csv
import io
import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest

from documents import FAULTS, WALL, Document, Image, flat
from harness import DATA, report, run, validate
from timed import TimedDocument, encode

CODE = Image.named("[solver]", "main", "setup", "solve", "output", "axpy", "dot", "pack",
                   "axpy._omp_fn.0")
LIBC = Image.named("/lib/libc.so.6", "libc_start_main", "start_thread", "nanosleep", "write")
GOMP = Image.named("/lib/libgomp.so.1", "GOMP_parallel", "pool")
MPI = Image.named("/lib/libmpi.so.40", "PMPI_Allreduce")
AXPY, DOT, PACK = map(CODE.at, ("axpy", "dot", "pack"))


def under(*names):
    return [LIBC.at("libc_start_main"), CODE.at("main"), *map(CODE.at, names)]


def three_phases(path="run.xml", **settings):
    document = TimedDocument(**settings)
    document.during(0, 1, AXPY, stack=under("setup"))
    document.during(1, 4, AXPY, AXPY, AXPY, DOT, stack=under("solve"))
    document.during(4, 5, PACK, stack=under("output"))
    document.used(0, 1, resident_kb=2048, read_bytes=10 << 20, reads=10)
    document.used(1, 4, resident_kb=500 << 10)
    document.used(4, 5, resident_kb=500 << 10, written_bytes=50 << 10, writes=50)
    return document.write(path)


def stretches(title, *arguments):
    """The flags and the name of each phase or spike."""
    return re.findall(r"s  (--.*?\d)  +(.*?)(?::|$)",
                      report("--timeline", *arguments).section(title), re.M)


def test_a_range_has_just_its_samples_and_its_times():
    validate(three_phases())
    part = report("--from", 0.5, "--to", 2, "run.xml")
    part.assert_adds_up()
    assert part.functions == dict(axpy=1250, dot=250)
    assert part.fields["Run Time"] == part.fields["CPU Time"] == "1.50 (seconds)"
    assert "--from 0.5 --to 2 kept 1500 of 5000 samples (30.00%)" in part.notes
    assert "estimates" not in part.notes
    assert report("--from", 4, "run.xml").functions == dict(pack=1000)
    assert report("--to", 99, "run.xml").functions == report("run.xml").functions


@pytest.mark.parametrize("view", [
    "--tree", "--tree --inverted", "--callers axpy", "--by thread", "--activity", "--overview",
    "--own-code", "--focus solve", "--hide axpy", "--only activity=compute", "--skid", "--loops",
    "--format csv", "--format folded", "--format callgrind", "--format json", "--format xml",
    "--format perf-script", "--timeline"])
def test_every_view_and_format_takes_a_range(view):
    three_phases()
    text = run("psprocess", *view.split(), "--from", 1, "--to", 4, "run.xml").stdout
    if view == "--format json":  # whose list of functions may hold those without samples
        text = str({**json.loads(text), "functions": None})
    assert not re.search("setup|output|pack", text)
    assert re.search("dot|axpy|3000", text)


def test_a_range_goes_with_only():
    document = TimedDocument().during(0, 2, AXPY).during(1, 3, DOT, thread=1)
    part = report("--only", "thread=1", "--to", 1.5, document.write("run.xml"))
    assert part.functions == dict(dot=500)


def test_a_wait_is_cut_at_the_range_s_ends():
    TimedDocument(WALL).during(0, 1, AXPY).at(
        1, LIBC.at("nanosleep"), 2000, span=2, state="blocked").write("run.xml")
    assert report("--from", 0.9, "--to", 1.25, "run.xml").functions == dict(nanosleep=250, axpy=100)
    waiting = report("--from", 2, "run.xml")
    assert waiting.functions == dict(nanosleep=1000) and "CPU Time" not in waiting.fields


def test_each_event_is_cut():
    document = TimedDocument().during(0, 2, AXPY).during(1.5, 2, PACK, event=FAULTS)
    events = json.loads(run("psprocess", "--format", "json", "--to", 1.75,
                            document.write("run.xml")).stdout)["events"]
    assert [event["samples"] for event in events] == [1750, 250]


def test_thinned_figures_are_called_estimates():
    three_phases(stride=10)
    part = report("--from", 1, "--to", 2, "run.xml")
    assert part.functions == dict(axpy=750, dot=250)
    assert ("100 timed samples of cpu-clock stand for the range's 1000. A share is within 9.8 "
            "points") in part.notes
    assert "one sample in 10; a slice's shares are within 22 points" in report(
        "--timeline", "run.xml").notes
    assert "estimates" not in report("run.xml").notes


def test_a_comparison_s_noise_is_that_of_the_timed_samples():
    def is_real(stride):
        TimedDocument(stride=stride).during(0, 5, AXPY, DOT).write("base.xml")
        TimedDocument(stride=stride).during(0, 5, AXPY, AXPY, AXPY, DOT, DOT).write("new.xml")
        text = run("psprocess", "--format", "json", "--from", 0, "--diff", "base.xml", "new.xml")
        return any(row["real"] for row in
                   json.loads(text.stdout)["comparisons"][0]["changes"]["function"])
    assert is_real(1) and not is_real(100)


def test_each_side_of_a_comparison_has_its_range():
    def folded(*flags):
        text = run("psprocess", "--format", "folded", *flags, "--diff", "run.xml", "run.xml").stdout
        return {line.split()[0].split(";", 2)[2]: line.split()[1:] for line in text.splitlines()}
    three_phases()
    second = str(10**9)
    assert folded("--from", 4) == {"output;pack": [second, second]}
    assert folded("--from", "0,4", "--to", "1,5") == {"setup;axpy": [second, "0"],
                                                      "output;pack": ["0", second]}


@pytest.mark.parametrize("flags, status, words", [
    ("--from 2 --to 1", 2, "--to must be later than --from"),
    ("--to 0", 2, "empty"),
    ("--from soon", 2, "give seconds from the run's start"),
    ("--from 1,5", 2, "two times only with --diff"),
    ("--from 1 -c", 2, "does not go with"),
    ("--timeline --format folded", 2, "has no place for --timeline"),
    ("--from 7", 1, "--from 7 lies past the end of the run, at 6.000 s"),
    ("--from 5.5", 1, "--from 5.5 holds no samples; --timeline shows where they are")])
def test_a_wrong_range_is_refused(flags, status, words):
    assert words in run("psprocess", *flags.split(), three_phases(wall=6), status=status).stderr


@pytest.mark.parametrize("flags", ["--from 1", "--timeline", "--format perf-script"])
def test_documents_without_times_are_refused(flags):
    three_phases()
    refusal = run("psprocess", *flags.split(), "run.xml", flat("old.xml", dict(axpy=5)), status=1)
    assert "old.xml holds no times" in refusal.stderr and "psrun 0.1.0" in refusal.stderr
    assert "needs samples" in run("psprocess", *flags.split(),
                                  Document(counts=dict(cycles=1)).write("counts.xml"),
                                  status=1).stderr


@pytest.mark.parametrize("text, words", [
    ("A", "damaged or missing number"), ("A!", "damaged or missing number"),
    (encode(0, 4), "refers to sample 4, and there are 4"),
    (encode(2**62, 0), "limit of 140 years"),
    (encode(1, 0, 2**63, 0), "overflows 64 bits")])
def test_a_damaged_timeline_is_refused(text, words):
    path = three_phases()
    path.write_text(re.sub("<ps:moments>[^<]*", "<ps:moments>" + text, path.read_text()))
    assert words in run("psprocess", "--timeline", path, status=1).stderr


def test_combining_keeps_the_times():
    run("psprocess", "-c", "-o", "both.xml", three_phases("a.xml", rank=0, ranks=2),
        three_phases("b.xml", rank=1, ranks=2))
    assert report("--from", 4, "both.xml").functions == dict(pack=2000)


def test_ranks_line_up_by_the_wall_clock():
    three_phases("out/0.xml", rank=0, ranks=2, start="1772529340.900000")
    three_phases("out/1.xml", rank=1, ranks=2, start="1772529341.150000", host="node2")
    assert report("--from", 5, "out").functions == dict(pack=250)
    assert report("--from", 5, "--only", "rank=1", "out").functions == dict(pack=250)
    assert "clocks" not in report("--timeline", "out").notes


def test_hosts_whose_clocks_disagree_are_named():
    three_phases("out/0.xml", rank=0, ranks=2)
    three_phases("out/1.xml", rank=1, ranks=2, start=1772529343, host="node2")
    assert "ranks on node2 began and ended about 3.0 s after those on node1" in report(
        "--timeline", "out").notes
    assert "clocks" not in report("--timeline", "--only", "host=node2", "out").notes


def test_several_runs_lie_over_each_other():
    three_phases("a.xml")
    three_phases("b.xml", job="job-2", start=1772529999)
    assert report("--from", 4, "a.xml", "b.xml").functions == dict(pack=2000)
    assert "These 2 runs lie over each other" in report("--timeline", "a.xml", "b.xml").notes


def test_the_timeline_has_a_row_for_each_slice():
    rows = report("--timeline", "--top", 5, three_phases()).section("Timeline").splitlines()
    assert [" ".join(row.split()) for row in rows[2:7]] == [
        f"0 1.0 {'#' * 20} 2.0 MB 10 MB - 100% axpy",
        *[f"{second} 1.0 {'#' * 20} 500 MB - - 75% axpy, 25% dot" for second in (1, 2, 3)],
        f"4 1.0 {'#' * 20} 500 MB - 50 KB 100% pack"]


def test_the_timeline_shows_activities_and_sums_the_ranks():
    for rank in range(2):
        document = TimedDocument(rank=rank, ranks=2).used(0, 1, resident_kb=1024)
        document.during(0, 1, *[AXPY, MPI.at("PMPI_Allreduce")][rank:], stack=under("solve"))
        document.write(f"out/{rank}.xml")
    text = report("--timeline", "--top", 1, "out").section("Timeline")
    assert f"2.0  {'#' * 5}{'M' * 15}  2.0 MB" in text
    assert "75% MPI_Allreduce in solve, 25% axpy" in text
    assert "# compute   M MPI" in text


def test_the_timeline_as_csv():
    text = run("psprocess", "--timeline", "--top", 5, "--format", "csv", three_phases()).stdout
    rows = {(row[0], row[1], row[-1]): row[5] for row in csv.reader(io.StringIO(text))}
    assert float(rows["slice", "4.000000", "written_bytes"]) == 50 << 10
    assert float(rows["slice-function", "2.000000", "dot"]) == 0.25
    assert float(rows["phase", "1.000000", "to"]) == 4


def test_phases_are_named_by_their_callers_with_flags_that_select_them():
    expected = [("--to 1", "setup"), ("--from 1 --to 4", "solve"), ("--from 4", "output")]
    assert stretches("Phases", three_phases()) == expected
    overview = run("psprocess", "--overview", "run.xml").stdout
    assert re.findall(r"(\d+)%  (--.*?\d)  +(\w+):", overview) == [
        (share, *phase) for share, phase in zip(("20", "60", "20"), expected)]
    part = run("psprocess", "--overview", "--from", 1, "--to", 4, "run.xml").stdout
    assert "Phases" not in part
    commands = re.findall("psprocess .*", part)
    assert commands and all(each.endswith("--from 1 --to 4 run.xml") for each in commands)


@pytest.mark.parametrize("seed", range(5))
def test_a_steady_run_has_no_phases_or_spikes(seed):
    chance = random.Random(seed)
    document = TimedDocument()
    for ms in range(chance.choice([300, 3000])):
        document.at(ms / 1000, chance.choice([AXPY, AXPY, DOT, PACK]))
    assert not re.search("Phases|Spikes", report("--timeline", document.write("run.xml")).text)


@pytest.mark.parametrize("turn_seconds", [0.01, 0.05, 0.2])
def test_work_that_alternates_is_one_phase(turn_seconds):
    document = TimedDocument().during(0, 1, PACK, stack=under("setup"))
    for turn in range(round(4 / turn_seconds)):
        document.during(1 + turn * turn_seconds, 1 + (turn + 1) * turn_seconds,
                        (AXPY, DOT)[turn % 2], stack=under("solve"))
    assert stretches("Phases", document.write("run.xml")) == [("--to 1", "setup"),
                                                              ("--from 1", "solve")]
    assert not stretches("Spikes (!)", "run.xml")


def test_a_spike_is_marked_and_explained():
    document = TimedDocument(WALL).during(0, 2, AXPY, stack=under("solve"))
    document.at(2, LIBC.at("nanosleep"), 40, span=0.04, state="blocked", stack=under("solve"))
    document.during(2.04, 3.2, AXPY, stack=under("solve")).write("run.xml")
    timeline = report("--timeline", "run.xml")
    assert re.findall(r"(\S+) ! .*  (\S+)  ", timeline.section("Timeline"))[0][0] == "2.0"
    assert "--from 2 --to 2.04  sleep: 100% nanosleep in solve" in timeline.section("Spikes (!)")
    assert "--from 2 --to 2.04" in run("psprocess", "--overview", "run.xml").stdout
    TimedDocument().during(0, 2, AXPY).during(2.04, 3.2, AXPY).write("cpu.xml")
    assert stretches("Spikes (!)", "cpu.xml") == [("--from 2 --to 2.04", "not running")]


@pytest.mark.parametrize("stride", [1, 10])
def test_times_decide_whose_an_openmp_worker_s_samples_are(stride):
    body = CODE.at("axpy._omp_fn.0")
    document = TimedDocument(stride=stride)
    for begin, end, caller in [(0, 1, "setup"), (1, 2, "solve")]:
        document.during(begin, end, body, stack=[*under(caller, "axpy"), GOMP.at("GOMP_parallel")])
    document.during(1.05, 2, body, thread=1, stack=[LIBC.at("start_thread"), GOMP.at("pool")])

    def callers(*flags):
        lines = run("psprocess", "--format", "folded", *flags, "run.xml").stdout.splitlines()
        return {line.split(";")[2]: int(line.split()[-1]) for line in lines}
    document.write("run.xml")
    assert callers("--from", 1) == dict(solve=1950)
    assert sum(callers().values()) == 2950
    if stride == 1:
        assert callers() == dict(setup=1000, solve=1950)
        assert "several callers" not in report("run.xml").notes


def test_perf_script_lists_each_sample_in_order_of_time():
    for rank in range(2):
        document = TimedDocument(WALL, rank=rank, ranks=2, host=f"node{rank}", pid=7,
                                 arguments=["./my #1"])
        document.at(0.5, AXPY, stack=under("solve"))
        document.at(rank, LIBC.at("nanosleep"), 3, span=0.003, state="blocked", stack=under())
        document.write(f"out/{rank}.xml")
    records = run("psprocess", "--format", "perf-script", "out").stdout.split("\n\n")[:-1]
    heads = [record.splitlines()[0].split() for record in records]
    assert [head[3] for head in heads] == [f"{time:.6f}:" for time in
                                           (0, 0.001, 0.002, 0.5, 0.5, 1, 1.001, 1.002)]
    assert Counter((*head[:2], *head[4:]) for head in heads) == {
        ("my__1.rank0", "7/7", "1000000", "wall-clock:"): 4,
        ("my__1.rank1", "10000007/10000007", "1000000", "wall-clock:"): 4}
    assert [line.split()[1:] for line in records[3].splitlines()[1:]] == [
        ["axpy", "([solver])"], ["solve", "([solver])"], ["main", "([solver])"],
        ["libc_start_main", "(/lib/libc.so.6)"]]


def test_the_order_of_the_files_does_not_matter():
    paths = [three_phases(f"{rank}.xml", rank=rank, ranks=3, start=1772529340 + rank / 10)
             for rank in range(3)]
    for flags in (["--timeline"], ["--format", "perf-script"], ["--format", "html"]):
        assert run("psprocess", *flags, *paths).stdout == run("psprocess", *flags,
                                                              *paths[::-1]).stdout


def test_a_kept_document_s_times_can_be_read():
    path = Path(DATA, "format-2", "timeline.xml")
    assert report("--from", 0, path).samples == report(path).samples
    assert "blocked" in report("--from", 0.15, "--to", 0.2, path).section("Thread State Summary")

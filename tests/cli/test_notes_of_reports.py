"""psprocess's notes, each on documents that call for it, and then with its remedy followed."""
import re
from pathlib import Path

import pytest

import parallel
from binaries import copy_of
from documents import CLOCK, FAULTS, INSTRUCTIONS, WALL, Count, Document, Image, flat
from examples import looping, stacked
from harness import build, line_of, report, run
from test_names_notes import c_library
from timed import TimedDocument

SAMPLES = dict(relax=700, main=300)
CODE = Image.named("[solver]", "main", "relax")


def notes(*arguments):
    return report(*arguments).notes


def test_ranks_that_are_missing_or_were_not_sampled():
    flat("job/0.xml", SAMPLES, rank=0, ranks=4, sampled_ranks="0-1")
    said = notes("job")
    assert "Of the 4 ranks of job job-1, psrun --ranks sampled only 0-1." in said
    assert "and 1 is missing here: rank 1. For the whole job, give psprocess" in said
    flat("job/1.xml", SAMPLES, rank=1, ranks=4, sampled_ranks="0-1")
    assert "missing" not in notes("job")


def test_many_jobs_that_lack_ranks():
    files = [flat(f"{job}.xml", SAMPLES, job=f"job{job}", rank=0, ranks=2) for job in range(9)]
    assert "Later jobs may lack ranks too" in notes(*files) and "job8" not in notes(*files)
    assert "Job job8 has 2 ranks" in notes(files[8])


def test_documents_that_differ():
    plain, faults = flat("a.xml", SAMPLES), flat("b.xml", SAMPLES, FAULTS, job="2")
    assert "hold different events or domains" in notes(plain, faults)
    assert "Only 1 of 2 documents have call stacks" in notes(plain, stacked("c.xml", job="3"))
    assert "stacks" not in notes("c.xml", stacked("d.xml", job="4"))
    assert "In 1 of 2 documents: Crowded." in notes(
        plain, flat("e.xml", SAMPLES, job="5", remarks=["Crowded."]))
    assert "a.xml was given more than once, and counted once" in notes(plain, plain)


def test_documents_without_ranks():
    assert "These documents record no ranks" in notes("--by", "rank", flat("a.xml", SAMPLES))
    assert notes("--by", "process", "a.xml") == ""


def test_jobs_of_different_sizes():
    jobs = [parallel.job(f"np{size}", [{"solve": 400 // size}] * size) for size in (1, 2)]
    assert "These jobs have from 1 to 2 ranks" in notes("--activity", *jobs)
    assert "These jobs have" not in notes("--scaling", *jobs)


def test_groups_without_tables_of_their_own():
    document = Document()
    for thread in range(40):
        document.add(CODE.at("relax"), 200 - thread, thread=thread)
    assert "Only the heaviest of the 40" in notes("--by", "thread", document.write("a.xml"))
    assert report("--only", "thread=39", "a.xml").samples == 161


@pytest.mark.parametrize("flags, note", [
    ("--focus relax", "see only the sampled function"), ("--activity", "there are no call sites")])
def test_views_that_are_better_with_stacks(flags, note):
    assert note in notes(*flags.split(), flat("a.xml", SAMPLES))
    assert note not in notes(*flags.split(), stacked("b.xml"))


def test_filters_say_what_they_did():
    said = notes("--ignore", "relax", "--hide", "absent", stacked("a.xml"))
    assert "--ignore relax left out 600 of 1000 samples (60.00%)." in said
    assert "For --hide, no sampled function is named absent; the Function Summary lists them." in (
        said)
    TimedDocument().during(0, 1, CODE.at("relax")).write("b.xml")
    assert "the report is of that part of the run alone" in notes("--to", 0.5, "b.xml")


def test_loops_that_are_too_light_or_lack_their_calls():
    program = Image.binary(build("hot_loop.c"))
    Document().add(program.at_line(line_of("hot_loop.c", "hot:")), 900).write("b.xml")
    assert "a loop's share leaves out its calls" in notes("--loops", "b.xml")
    assert notes("--loops", looping("a.xml")) == ""
    said = notes("--loops", "-t", 100, "a.xml")
    assert "No loop has 100% of the samples. A lower -t" in said and "sought" not in said


def test_an_inverted_tree_that_is_too_large():
    code = Image.named("[solver]", *(f"f{i}" for i in range(2100)))
    document, node = Document(), None
    for name in code.symbols:
        # As add would, without walking each stack from its root.
        document.add(code.at(name))
        rows = document.samples[CLOCK][code][0, None, None]
        rows[code.at(name).address, node] = rows.pop((code.at(name).address, None))
        site = document.sites.setdefault(code.at(name), len(document.sites))
        node = document.calls.setdefault((node, site), len(document.calls))
    flags = "--tree", "--inverted", "-t", 50, document.write("a.xml")
    assert "The inverted tree would be too large" in notes(*flags)
    assert "too large" not in notes("--focus", "f2090", *flags)


def test_lost_and_nameless_samples():
    assert "were lost when a buffer overflowed" in notes(
        flat("a.xml", SAMPLES, CLOCK._replace(lost=5)))
    Document().add(Image("[anonymous]", "anonymous").at(0), 100).write("b.xml")
    assert "100.00% of cpu-clock has no name; --unknown shows" in notes("b.xml")
    assert "has no name" not in notes("--unknown", "b.xml")


MAPPINGS_LOST = ("Records of mappings may be among those that were lost, so some samples may lack "
                 "their module. A lower --rate loses fewer.")


@pytest.mark.parametrize("kind, remarks, note", [
    ("unmapped", [MAPPINGS_LOST], "records: sample less often (--rate, -t), so that no record"),
    ("unmapped", [], "no known mapping: psrun never learnt what code was at these addresses."),
    ("hidden-kernel", [], "may read the addresses in /proc/kallsyms"),
    ("outside", [], "run psrun on the host")])
def test_causes_of_unknown_samples(kind, remarks, note):
    Document(remarks=remarks).add(Image(f"[{kind}]", kind).at(0), 100).write("a.xml")
    said = notes("--unknown", "a.xml")
    assert note in said and ("--rate" in said) == bool(remarks)


@pytest.mark.parametrize("damage, note", [
    ("changed", "give the build that ran with -e or --search-path, or profile again without"),
    ("unreadable", "give a sound, readable copy")])
def test_unknown_samples_of_a_damaged_binary_are_named_by_a_good_copy(damage, note):
    program = copy_of(build("hot_loop.c"))
    Document(executable=Path(program).resolve()).add(Image.binary(program).at("main"),
                                                     100).write("a.xml")
    Path(program).write_bytes(build("steps.c").read_bytes() if damage == "changed" else b"\x7fELF")
    assert note in notes("--unknown", "a.xml")
    assert report("-e", build("hot_loop.c"), "a.xml").functions == {"main": 100}


def test_unknown_samples_in_code_that_has_no_file():
    Document().add(Image("[anonymous]", "anonymous").at(0), 100).add(
        Image("/gone/solver (deleted)").at(0x1000), 100).write("a.xml")
    said = notes("--unknown", "a.xml")
    assert "have the JIT compiler write" in said and "Profile again with the file in place" in said


def test_code_that_no_symbol_covers():
    library = build("names/extents.s", "-shared", "-nostdlib", "-g0")
    image = Image.binary(library)
    Document().add(image.at("open_file", 16), 100).write("a.xml")
    said = notes("--unknown", "a.xml")
    assert "Use an unstripped build" in said and "where the module is stripped" in said


def test_a_distribution_s_code_that_no_symbol_covers():
    library = c_library().with_name("libz.so.1").resolve()
    start = int(re.search(r" \.fini +\w+ +(\w+)", run("readelf", "-SW", library).stdout)[1], 16)
    result = report(Document().add(Image.binary(library).at(start), 100).write("a.xml"))
    if "_fini" in result.functions:
        pytest.skip("zlib's debug package is installed")
    assert f"Neither a symbol nor an unwind table covers some code, which is shown by offset, in " \
        f"{library}. Install the distribution's" in result.notes


def test_waits_without_stacks():
    for stack, is_noted in [((), True), ([CODE.at("main")], False)]:
        Document(WALL).add(CODE.at("relax"), 100, state="blocked", stack=stack).write("a.xml")
        assert ("waiters and holders have no callers" in notes("--waits", "a.xml")) == is_noted


@pytest.mark.parametrize("number, can_finish", [(15, True), (11, False)])
def test_only_a_run_that_was_stopped_can_be_let_finish(number, can_finish):
    said = notes(flat("a.xml", SAMPLES, ending="signaled", status=number))
    assert "The report covers it up to then" in said and ("let it finish" in said) == can_finish


def test_no_samples_are_not_blamed_on_the_period_or_on_waiting_when_psrun_knows_better():
    said = notes(flat("a.xml", {}, wall=30, user=1, remarks=[("The agent was absent.", 1)]))
    assert "The notes that follow say why" in said and "waited" not in said
    assert "-d all" not in notes(flat("b.xml", {}, user=2))
    assert "--wall" not in notes(flat("c.xml", {}, wall=30, user=0.01, target="machine"))


def test_documents_that_are_copies_or_have_other_periods():
    files = flat("a.xml", SAMPLES), flat("copy.xml", SAMPLES)
    assert "Leave out the copies" in notes(*files) and notes(files[0]) == ""
    slow = flat("b.xml", dict(main=100), CLOCK._replace(period=10_000_000), job="2")
    assert "--units amount shows those" in notes("a.xml", slow)
    assert re.search(r"1\.300 +65\.00% .* main", report("--units", "amount", "a.xml", slow).text)


def test_one_run_a_side():
    for side in "ab":
        for job in range(3):
            flat(f"{side}/{job}.xml", dict(relax=1000 + job), job=f"{side}{job}")
    assert "With one run a side" in notes("--diff", "a/0.xml", "b/0.xml")
    assert notes("--diff", "a", "b") == ""


def test_events_that_only_one_side_has():
    sides = [Document().add(CODE.at("relax"), 500).add(CODE.at("relax"), 500, event=event).write(
        f"{event.name}.xml") for event in (FAULTS, INSTRUCTIONS)]
    said = notes("--diff", *sides)
    assert "The base did not sample PAPI_TOT_INS" in said
    assert "Only the base sampled page-faults" in said


def test_counts_that_are_missing():
    def counted(name, value, **settings):
        return Document(counts={"PAPI_TOT_CYC": 9, "PAPI_TOT_INS": value}, multiplexed=True,
                        job=name, **settings).write(f"{name}.xml")

    assert "PerfSuite writes 0 for a multiplexed event" in notes(counted("old", 0))
    assert "Count fewer events at a time" in notes(counted("never", Count(0, 0)))
    assert "its figures are of those alone" in notes("never.xml", counted("once", Count(5, 1)))
    Path("m.xml").write_text("<psmetrics><metric><name>m</name><apply><divide/><cn>1</cn><cn>0</cn>"
                             "</apply></metric></psmetrics>")
    assert "m is left out, since it divides by zero" in notes("-m", "m.xml", "once.xml")


def test_a_mapped_profile_says_what_it_drops():
    def said(document):
        result = run("psprocess", "-x", document)
        assert "drops" not in result.stdout
        return result.stderr

    assert said(flat("a.xml", SAMPLES)) == ""
    assert "This one drops the call stacks, the instructions" in said(stacked("b.xml"))
    assert "psprocess --pack keeps them" in said("b.xml")
    run("psprocess", "--pack", "-o", "pack.xml", "b.xml")
    assert report("--tree", "pack.xml").text == report("--tree", "b.xml").text
    threads = Document(WALL).add(CODE.at("main"), 100).add(CODE.at("main"), 100, thread=1,
                                                           state="blocked")
    assert "drops the split among 2 threads, the threads' states, " in said(threads.write("c.xml"))


def test_a_later_value_replaces_an_earlier_one_aloud():
    flat("a.xml", SAMPLES)
    assert run("psprocess", "--top", 1, "--top", 5, "a.xml").stderr == (
        "psprocess: --top takes one value, so '1' is dropped for the later one\n")
    assert "--output takes one value, so 'b.xml'" in run(
        "psrun", "--class", "itimer", "-o", "b.xml", "--output", "c.xml", "true").stderr
    assert "--format takes one value" in run("psinv", "--format", "xml", "--format", "json").stderr
    assert run("psprocess", "--top", 5, "--top", 5, "--only", "thread=0", "--only", "host=node1",
               "--hide", "main", "--hide", "relax", "--own-code=a", "--own-code=b",
               "a.xml").stderr == ""
    assert "one value" not in run("psrun", "-e", "a", "-e", "b", "-t", 1, "-t", 2, "-S", 1, "-S", 2,
                                  "--pid", 1, "--pid", 2, "--name", "a", "--name", "b",
                                  "--version").stderr


@pytest.mark.parametrize("flag", ["--source", "--disasm", "--callers"])
def test_a_flag_that_takes_a_function_may_be_repeated(flag):
    def titles(*names, before=(), status=0):
        text = run("psprocess", *before, stacked("a.xml"), *(f"{flag}={name}" for name in names),
                   status=status).stdout
        return sorted(set(re.findall(r"^(.*\b(?:relax|copy)\b.*)\n[-=]{80}$", text, re.M)))

    both = titles("relax", "copy")
    assert both == sorted(titles("relax") + titles("copy")) == titles("copy", "relax", "rel*")
    assert len(both) >= 2 and titles("relax", "absent", status=1) == []
    if flag != "--source":
        base = "--diff", stacked("b.xml")
        assert titles("relax", "copy", before=base) == sorted(
            titles("relax", before=base) + titles("copy", before=base))
        assert titles("absent", "relax", before=base, status=1) == []

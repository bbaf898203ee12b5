"""JSON, CSV, folded stacks, pprof and callgrind, each read back by a real consumer."""
import csv
import gzip
import io
import re
from collections import Counter
from pathlib import Path

import pytest

from documents import CLOCK, CYCLES, INSTRUCTIONS, Count, Document, Image, flat
from examples import (INCLUSIVE, SELF, STACKS, abroad, as_json, edited, formatted, looping,
                      namesakes, stacked, stalling, waiting)
from harness import PROGRAMS, ROOT, line_of, report, require, run
from parallel import WORKER, job

FORMATS = ["json", "csv", "html", "folded", "pprof", "callgrind"]
AWKWARD = ['a "quoted", name', "[u8; 4]", "two\nlines", "\x1b[31mred", "bad\udcffbyte", "(7) é"]


def as_csv(*arguments):
    text = formatted("csv", *arguments, text=False).decode()
    assert text.endswith("\r\n") and text.count("\n") == text.count("\r\n")
    header, *records = csv.reader(io.StringIO(text, newline=""), strict=True)
    assert {len(record) for record in records} <= {len(header)}
    return [dict(zip(header, record)) for record in records]


def pprof(document, *flags, view=()):
    """pprof's own table, as name: (flat, cumulative)."""
    require("go")
    formatted("pprof", "-o", "out.pb.gz", *view, document)
    result = run("go", "tool", "pprof", "-top", "-nodefraction=0", "-symbolize=none", *flags,
                 "out.pb.gz")
    assert result.stderr == ""
    rows = re.findall(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+%  (.*)$", result.stdout, re.M)
    return {name: (int(own), int(inclusive)) for own, inclusive, name in rows}


def annotate(document, *flags):
    require("callgrind_annotate")
    formatted("callgrind", "-o", "callgrind.out", document)
    result = run("callgrind_annotate", "--threshold=100", "--show-percs=no",
                 "--show=cpu_clock_samples", *flags, "callgrind.out")
    assert result.stderr == ""
    return result.stdout


def annotated_functions(text):
    rows = re.findall(r"^ *([\d,]+) +\?\?\?:(.*) \[\[\w+\]\]$", text, re.M)
    return {name: int(samples.replace(",", "")) for samples, name in rows}


def two_events(path):
    code = Image.named("[solver]", "slow", "fast")
    document = Document(CYCLES)
    for name, cycles, instructions in [("slow", 300, 100), ("fast", 100, 200)]:
        document.add(code.at(name), cycles).add(code.at(name), instructions, event=INSTRUCTIONS)
    return document.write(path)


def compared():
    """Two runs of the base, and one in which relax takes twice as long and report is gone."""
    for name in "ab":
        stacked(f"base/{name}.xml", job=name)
    grown = {stack: count for stack, count in STACKS.items() if "report" not in stack}
    stacked("new.xml", {**grown, "main solve relax": 1100}, job="c")
    return "--diff", "base", "new.xml"


def counted():
    for rank, cycles in enumerate([1000, 3000]):
        Document(counts={"PAPI_TOT_CYC": cycles, "PAPI_TOT_INS": 2 * cycles,
                         "PAPI_L1_DCM": Count(0, share=0)},
                 rank=rank, ranks=2).write(f"counts/{rank}.xml")
    return "counts"


def test_json_has_the_text_reports_tables():
    stacked("a.xml")
    text, data = report("a.xml"), as_json("a.xml")
    assert (data["format"], data["version"], data["kind"]) == ("psprof-report", 1, "profile")
    assert [(event["samples"], event["amount"]) for event in data["events"]] == [(1000, 10**9)]
    for kind, table in dict(module=text.modules, file=text.files, function=text.functions,
                            line=text.lines).items():
        assert [(row["label"], *row["samples"]) for row in data["summaries"][kind]] == list(
            table.items())
    assert text.functions == SELF
    assert {row["label"]: row["inclusive_samples"][0]
            for row in data["summaries"]["inclusive"]} == INCLUSIVE
    for row in data["summaries"]["function"]:
        function = data["functions"][row["function"]]
        assert function["label"] == row["label"]
        assert data["modules"][function["module"]]["path"] == (
            "[library]" if row["label"] == "copy" else "[solver]")


def test_json_tree_gives_the_stacks_back():
    data = as_json(stacked("a.xml"))
    tree, paths = data["tree"], []
    for parent, function in zip(tree["parent"], tree["function"]):
        paths.append(([] if parent is None else paths[parent])
                     + [data["functions"][function]["label"]])
    assert {" ".join(path): samples
            for path, samples in zip(paths, tree["samples"][0]) if samples} == STACKS


def test_json_of_a_comparison():
    data = as_json(*compared())
    [comparison] = data["comparisons"]
    assert (data["kind"], comparison["base_runs"], comparison["runs"]) == ("comparison", 2, 1)
    change = comparison["changes"]["function"][0]
    assert data["functions"][change.pop("function")]["label"] == "relax"
    assert change == dict(label="relax", base=6e8, new=12e8, real=True)
    assert data["base"]["events"][0]["samples"] == 2000


def test_json_of_counts():
    counts = as_json(counted())["counts"]
    events = {event["name"]: event for event in counts["events"]}
    assert [events["PAPI_TOT_CYC"][key] for key in ("min", "mean", "max", "total")] == [
        1000, 2000, 3000, 4000]
    assert events["PAPI_L1_DCM"]["total"] is None
    assert {metric["description"]: metric["mean"] for metric in counts["metrics"]}[
        "Graduated instructions per cycle"] == 2


def test_json_of_a_listing():
    data = as_json("--source", "accumulate", "--disasm", "accumulate", looping("a.xml"))
    [listing] = data["listings"]
    hot = line_of("hot_loop.c", "hot:")
    assert [(each["line"], each["samples"])
            for each in listing["instructions"] if "samples" in each] == [(hot, [900])]
    assert [loop["samples"] for loop in listing["loops"]] == [[900]]
    assert [line["text"] for line in listing["sources"][0]["lines"] if line.get("hot")] == [
        (PROGRAMS / "hot_loop.c").read_text().splitlines()[hot - 1]]


def test_json_of_stalls():
    [listing] = as_json("--stalls", "accumulate", stalling("a.xml"))["listings"]
    whole = listing["stalls"]["whole"]
    assert (whole["cycles"], whole["instructions"]) == (4e8, 1e8)
    assert whole["executing"] + whole["unexplained"] == pytest.approx(4e8)


def test_the_manual_names_every_member_of_the_json():
    def members(value):
        if isinstance(value, dict):
            return set(value) | members(list(value.values()))
        return set().union(*map(members, value)) if isinstance(value, list) else set()

    looping("loop.xml")
    reports = [as_json(*compared()), as_json(counted()), as_json(two_events("two.xml")),
               as_json("--by", "thread", waiting("wall.xml")),
               as_json("--activity", "--by", "thread", job("job", [[
                   {"f GOMP_parallel body": 900, "PMPI_Barrier": 100}, {f"{WORKER} body": 200},
                   {}]])),
               as_json("--source", "accumulate", "loop.xml"),
               as_json(flat("clone.xml", {"f(int) [clone .cold]": 1})),
               as_json("--stalls", "accumulate", stalling("stalls.xml")),
               as_json("--disasm", "accumulate", "--diff", "loop.xml", "loop.xml")]
    named = set(re.findall(r"`(\w+)`", (ROOT / "docs/formats.md").read_text()))
    assert members(reports) - named == set()


def test_csv_tables_add_up_with_hidden_rows_too():
    sums = Counter()
    records = as_csv("--top", "2", stacked("a.xml"))
    for record in records:
        sums[record["table"]] += int(record["samples"])
    assert [sums[table] for table in ("module", "file", "function", "line")] == [1000] * 4
    assert [(each["name"], each["amount"], each["percent"], each["inclusive_samples"])
            for each in records if each["table"] == "function"] == [
        ("relax", "600000000", "60.0000", "600"), ("copy", "250000000", "25.0000", "250"),
        ("(other)", "150000000", "15.0000", "")]


def test_csv_keeps_names_as_text():
    formulas = ["=cmd|'/C calc'!A0", "+1", "-[View draw]", "@SUM(A1)", " =1", "'already"]
    flat("a.xml", dict.fromkeys(formulas + AWKWARD + ["\t=1"], 1))
    assert {each["name"] for each in as_csv("a.xml") if each["table"] == "function"} == {
        *("'" + name for name in formulas), 'a "quoted", name', "[u8; 4]", "two\\x0alines",
        "\\x1b[31mred", "bad\\xffbyte", "(7) é", "\\x09=1"}


def test_csv_of_events_comparisons_and_counts():
    assert [(each["name"], each["event"], each["samples"])
            for each in as_csv(two_events("two.xml")) if each["table"] == "function"] == [
        ("slow", "PAPI_TOT_CYC", "300"), ("slow", "PAPI_TOT_INS", "100"),
        ("fast", "PAPI_TOT_CYC", "100"), ("fast", "PAPI_TOT_INS", "200")]
    total = as_csv(*compared())[0]
    assert [total[key] for key in ("table", "base", "new", "change_percent")] == [
        "total", "1000000000", "1500000000", "50.0000"]
    totals = {each["name"]: each["total"] for each in as_csv(counted())}
    assert (totals["PAPI_TOT_INS"], totals["PAPI_L1_DCM"]) == ("8000", "")


def test_folded_stacks():
    stacked("a.xml")
    for flags, unit in [([], 1), (["--units", "amount"], CLOCK.period), (["--top", "1"], 1)]:
        assert sorted(formatted("folded", *flags, "a.xml").splitlines()) == sorted(
            f"{stack.replace(' ', ';')} {count * unit}" for stack, count in STACKS.items())


def test_folded_names_hold_no_separator():
    lines = formatted("folded", flat("a.xml", dict.fromkeys(AWKWARD, 2))).splitlines()
    assert len(lines) == len(AWKWARD) and "[u8: 4] 2" in lines


def test_folded_comparison_has_both_sides_of_each_stack():
    lines = formatted("folded", *compared()).splitlines()
    assert len(lines) == len(STACKS)
    assert {"main;solve;relax 500000000 1100000000", "main;report;copy 100000000 0"} < set(lines)
    assert formatted("folded", "--diff", flat("a.xml", {"f": 1}), flat("b.xml", {"f.isra.0": 2})
                     ) == "f 1000000 2000000\n"
    assert "start;relax 1000000000 1000000000" in formatted("folded", *namesakes()).splitlines()


def test_pprof_reads_stacks_and_amounts():
    expected = {name: (SELF.get(name, 0), INCLUSIVE[name]) for name in INCLUSIVE}
    assert pprof(stacked("a.xml"), "-sample_index=samples") == expected
    assert pprof("a.xml", "-unit=ms") == expected


def test_pprof_reads_lines_events_states_and_awkward_names():
    hot = f"accumulate {PROGRAMS}/hot_loop.c:{line_of('hot_loop.c', 'hot:')}"
    assert pprof(looping("a.xml"), "-lines", "-sample_index=samples")[hot] == (900, 900)
    assert pprof(two_events("two.xml"), "-sample_index=PAPI_TOT_INS_samples") == {
        "fast": (200, 200), "slow": (100, 100)}
    assert pprof(waiting("wall.xml"), "-tagfocus=state=blocked", "-unit=ms") == {
        "nap": (3000, 3000)}
    flat("odd.xml", dict.fromkeys(AWKWARD, 1))
    assert set(pprof("odd.xml")) == set(report("odd.xml").functions)


def test_pprof_tags_samples_by_activity():
    folder = job("job", [{"solve": 70, "solve PMPI_Barrier": 30}])
    assert pprof(folder, "-tagfocus=activity=^MPI$", "-unit=ms")["solve"] == (0, 30)


def test_pprof_tags_samples_by_rank():
    for rank in range(2):
        flat(f"job/{rank}.xml", dict(relax=100 + rank), rank=rank, ranks=2)
    assert pprof("job", "-tagfocus=rank=rank 1", "-unit=ms", view=["--by", "rank"]) == {
        "relax": (101, 101)}


def test_a_function_has_one_label_everywhere():
    program = edited()
    Document().add(program.at("grow"), 100).add(program.at_line(5, "other.c"), 50).write("a.xml")
    assert report("a.xml").functions == {"grow": 100, "other": 50}
    assert report("--inline", "a.xml").functions == {"grow": 100, "grow (other.c)": 50}
    assert formatted("folded", "a.xml") == "grow 100\nother;grow (other.c) 50\n"
    assert [row["label"] for row in as_json("a.xml")["summaries"]["function"]] == ["grow", "other"]
    assert set(pprof("a.xml")) == {"grow", "other", "grow (other.c) (inline)"}


def test_callgrind_annotate_reads_self_and_inclusive_costs():
    text = annotate(stacked("a.xml"))
    assert re.search(r"^ *1,000 +PROGRAM TOTALS$", text, re.M)
    assert annotated_functions(text) == SELF
    assert annotated_functions(annotate("a.xml", "--inclusive=yes")) == INCLUSIVE


def test_callgrind_annotate_reads_lines_and_awkward_names():
    assert re.search(r"^ *900 +sink \+= i;", annotate(looping("a.xml")), re.M)
    flat("odd.xml", dict.fromkeys(AWKWARD, 1))
    assert annotated_functions(annotate("odd.xml")) == report("odd.xml").functions


@pytest.mark.parametrize("name", FORMATS)
def test_same_bytes_in_any_order_and_locale(name):
    files = [stacked("0.xml", rank=0, ranks=4), looping("1.xml"),
             stacked("2.xml", dict(reversed(STACKS.items())), rank=2, ranks=4, host="node2"),
             stacked("3.xml", {"other copy": 7, "zeta alpha": 7, "alpha": 7}, job="job-0")]
    first = formatted(name, *files, text=False)
    assert formatted(name, *reversed(files), text=False, env=abroad()) == first
    formatted(name, "-o", "out", *files[2:], *files[:2])
    assert Path("out").read_bytes() == first


@pytest.mark.parametrize("name", [*FORMATS, "xml"])
def test_no_format_drops_the_notes(name):
    Document().add(Image("/gone/solver", build_id="ab" * 20).at(0x1000), 300).write("a.xml")
    result = run("psprocess", "--format", name, "a.xml", text=False)
    written = gzip.decompress(result.stdout) if name == "pprof" else result.stdout
    assert (b"--search-path" in written) != (b"--search-path" in result.stderr)


@pytest.mark.parametrize("name", FORMATS)
def test_no_samples_and_a_full_disk(name):
    assert bool(formatted(name, Document().write("empty.xml"), text=False)) == (name != "folded")
    result = run("psprocess", "--format", name, "-o", "/dev/full", stacked("a.xml"), status=1)
    assert "No space left" in result.stderr


def test_an_overview_without_samples_says_if_there_are_more_notes():
    assert "full report" not in run("psprocess", "--overview", flat("a.xml", {})).stdout
    noted = flat("a.xml", {}, remarks=["Something else went wrong."])
    assert "The full report ends with 2 notes" in run("psprocess", "--overview", noted).stdout

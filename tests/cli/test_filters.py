"""Choosing samples and frames by their code, and the trees of that, with known answers."""
import csv
import random
import re
from collections import Counter

import pytest

from documents import CYCLES, FAULTS, INSTRUCTIONS, Document, Image, flat
from examples import STACKS, as_json, formatted, stacked, waiting
from harness import report, run, validate
from parallel import job, write


def folded(*arguments):
    return {stack.replace(";", " "): int(count) for stack, count in
            (line.rsplit(" ", 1) for line in formatted("folded", *arguments).splitlines())}


def test_focus_and_ignore_say_what_they_left_out():
    result = report("--focus", "solve", "--ignore", "copy", stacked("a.xml"))
    result.assert_adds_up()
    assert result.functions == {"relax": 600, "solve": 100}
    assert "--focus solve left out 150 of 1000 samples" in result.notes
    assert "--ignore copy left out 150 of 850 samples" in result.notes
    assert report("--focus", "re*", "a.xml").functions == {"relax": 600, "copy": 100}
    assert report("--focus", "relax", "--focus", "report", "a.xml").samples == 700


def test_hide_gives_the_samples_to_the_callers():
    result = report("--hide", "copy", "--hide", "relax", stacked("a.xml"))
    assert result.functions == {"solve": 850, "report": 100, "main": 50}
    assert result.modules == {"[solver]": 1000}
    alone = report("--hide", "relax", flat("flat.xml", {"relax": 3, "main": 1}))
    assert alone.functions == {"relax": 3, "main": 1} and "keep a hidden function" in alone.notes


@pytest.mark.parametrize("seed", range(3))
def test_random_stacks_against_a_direct_count(seed):
    chance = random.Random(seed)
    stacks = Counter(("main", *chance.choices("abcde", k=chance.randint(0, 6))) for _ in range(200))
    expected = Counter()
    for stack, count in stacks.items():
        if "a" in stack and "b" not in stack:
            expected[" ".join(name for name in stack if name != "c")] += count
    flags = "--focus", "a", "--ignore", "b", "--hide", "c", stacked("a.xml", stacks)
    assert folded(*flags) == expected
    assert folded("--inverted", *flags) == {" ".join(stack.split()[::-1]): count
                                            for stack, count in expected.items()}
    [listing] = as_json("--source", "a", "a.xml")["listings"]
    assert sum(row["samples"][0] for row in listing["call_sites"]) == sum(
        count for stack, count in stacks.items() if "a" in stack)


@pytest.mark.parametrize("name", ["text", "json", "csv", "html", "folded", "callgrind", "xml"])
def test_every_format_is_filtered(name):
    stacked("a.xml", {"main kept": 5, "main dropped": 7, "main veiled": 3})
    assert "veiled" in formatted(name, "a.xml")
    text = formatted(name, "--ignore", "drop*", "--hide", "veil*", "a.xml")
    if name in ("json", "html"):
        text = re.search(r'"summaries".*?"breakdowns"', text, re.S)[0]
    assert "kept" in text and "dropped" not in text and "veiled" not in text


def test_a_pattern_that_matches_nothing():
    stacked("a.xml")
    assert "the nearest name is solve" in run("psprocess", "--focus", "solv", "a.xml",
                                              status=1).stderr
    result = report("--ignore", "zebra", "a.xml")
    assert result.samples == 1000 and "no sampled function is named zebra" in result.notes


def test_a_filter_keeps_the_activities():
    job("job", [{"solve PMPI_Allreduce progress": 30, "solve": 70}] * 2)
    result = report("--activity", "--hide", "progress", "--hide", "MPI_*", "job")
    assert result.table("Activity") == {"compute": 140, "MPI": 60}
    assert report("--ignore", "MPI_*", "job").functions == {"solve": 140}


def test_a_function_named_start_is_the_programs_own():
    write("a.xml", [{"start sin": 100}])
    assert as_json("a.xml")["overview"]["hottest"][0]["name"] == "start"


def test_the_inverted_tree():
    rows = re.findall(r"^ *(\d+) +[\d.]+%  (.*)", report(
        "--tree", "--inverted", "-t", "12", stacked("a.xml")).section("Inverted Call Tree"), re.M)
    assert [(name, int(count)) for count, name in rows] == [
        ("relax", 600), ("  solve", 600), ("    main", 500), ("    (other)", 100),
        ("copy", 250), ("  solve", 150), ("    main", 150), ("  (other)", 100), ("(other)", 150)]
    data = as_json("--inverted", "a.xml")
    tree = data["inverted_tree"]
    assert data["functions"][tree["function"][0]]["label"] == "relax"
    assert sum(tree["samples"][0]) == 1000


def test_folded_stacks_by_group():
    job("job", [{"~main solve": 3}, {"~main solve": 5, "~main": 1}])
    assert formatted("folded", "--by", "rank", "job").splitlines() == [
        "rank 0;main;solve 3", "rank 1;main 1", "rank 1;main;solve 5"]


def test_an_event_leads():
    code, document = Image.named("[solver]", "slow", "fast"), Document(CYCLES)
    document.add(code.at("slow"), 300).add(code.at("fast"), 100)
    document.add(code.at("fast"), 40, event=INSTRUCTIONS).add(code.at("slow"), 7, event=FAULTS)
    document.write("a.xml")
    assert folded("a.xml") == {"slow": 300, "fast": 100}
    for name in ("PAPI_TOT_INS", "papi_tot_ins:user", "instructions"):
        assert folded("--event", name, "a.xml") == {"fast": 40}
    assert as_json("--event", "page-faults", "a.xml")["events"][0]["name"] == "page-faults"
    run("psprocess", "-x", "--event", "page-faults", "-o", "m.xml", "a.xml")
    validate("m.xml")
    assert report("m.xml").functions == {"slow": 7}
    assert "PAPI_TOT_CYC" in run("psprocess", "--event", "leaked", "a.xml", status=1).stderr


def test_only_a_state():
    assert report("--only", "state=blocked", waiting("a.xml")).functions == {"nap": 3000}
    assert report("--only", "state=running", "a.xml").functions == {"compute": 1000}
    assert "--wall" in run("psprocess", "--only", "state=blocked", stacked("b.xml"),
                           status=1).stderr


def test_programs_and_command_lines():
    site, document = Image.named("[cc1]", "parse").at("parse"), Document(arguments=["make"])
    for pid, program, count in [(1, "cc1", 10), (2, "cc1", 70), (3, "as", 20)]:
        document.task(pid=pid, program=program, name=program, command=f"{program} {pid}\x1b.c")
        document.add(site, count, pid=pid)
    result = report("--by", "program", document.write("a.xml"))
    assert "Balance" not in result.text
    assert re.search(r"80 .*  cc1\n +20 .*  as\n", result.section("Program Summary"))
    assert report("--only", "program=cc1", "a.xml").samples == 80
    assert re.match(r"cc1 \(2\) +: cc1 2\\x1b.c\nas \(3\) ",
                    report("--by", "process", "a.xml").section("Command Lines"))


@pytest.mark.parametrize("typed, name", [
    ("dgemm", "dgemm_"), ("DGEMM", "dgemm_"), ("mpi_allreduce", "PMPI_Allreduce"),
    ("memcmp", "__memcmp_avx2_movbe"), ("relax", "grid::relax"), ("grid::*", "grid::relax"),
    ("Circle::area", "<crab::Circle as crab::Shape>::area"), ("fib", "JS:*fib /srv/a.js:1:2"),
    ("Shape::area", "<crab::Circle as crab::Shape>::area"), ("walk", "py::walk")])
def test_functions_as_people_type_them(typed, name):
    symbols = ["dgemm_", "PMPI_Allreduce", "__memcmp_avx2_movbe", "grid::relax", "other",
               "<crab::Circle as crab::Shape>::area"]
    named = Image.named("[vdso]", *symbols, kind="vdso")
    jit = Image.named("[jit]", "JS:*fib /srv/a.js:1:2", "py::walk:/srv/a.py")
    document = Document()
    for image in (named, jit):
        for symbol in image.symbols:
            document.add(image.at(symbol))
    assert report("--focus", typed, document.write("a.xml")).functions == {name: 1}


def test_short_names_stay_distinct():
    long = "std::vector<int, std::allocator<int> >, " * 2
    names = {"void f<int>(int)": 4, "g(int)": 3, "g(double)": 2, f"h({long}int)": 1,
             f"h({long}char)": 1}
    assert report("--short-names", flat("a.xml", names)).functions == {
        "f": 4, "g(int)": 3, "g(double)": 2, "h #1": 1, "h #2": 1}
    assert report("--focus", "h #2", "a.xml").functions == {f"h({long}int)": 1}
    rows = as_json("--short-names", "--diff", "a.xml", "a.xml")["comparisons"][0]["changes"]
    assert {row["label"] for row in rows["function"]} == {
        "f", "g(int)", "g(double)", "h #1", "h #2"}


def test_trees_and_callers_are_compared():
    grown = {stack: count for stack, count in STACKS.items() if "report" not in stack}
    sides = stacked("base.xml"), stacked("new.xml", {**grown, "main solve copy": 650}, job="2")

    def rows(*flags):
        return [[(row.get("depth", 0), row["label"], round(row["base"] / 1e6),
                  round(row["new"] / 1e6), row["real"]) for row in table["rows"]]
                for table in as_json("--diff", *flags, *sides)["comparisons"][0]["calls"]]

    assert rows("--tree", "--top", "5") == [[
        (0, "main", 1000, 1400, True), (1, "solve", 850, 1350, True), (2, "copy", 150, 650, True),
        (2, "relax", 500, 500, False), (2, "(other)", 100, 100, False),
        (1, "report", 100, 0, True), (2, "(other)", 100, 0, False)]]
    assert rows("--callers", "copy") == [
        [(0, "solve", 150, 650, True), (0, "report", 100, 0, True)],
        [(0, "(self)", 250, 650, True)]]
    assert rows("--callers", "report")[0] == [(0, "main", 100, 0, True)]
    assert rows("--tree", "--inverted", "--focus", "copy")[0][:2] == [
        (0, "copy", 250, 650, True), (1, "solve", 150, 650, True)]
    assert re.search(r"0.150 +0.650 +\+0.500 +\+333.3%  real {9}copy\n",
                     report("--diff", "--tree", *sides).text)
    records = csv.DictReader(formatted("csv", "--diff", "--callers", "copy", *sides).splitlines())
    assert [each["name"] for each in records if each["table"] == "Callers of copy"] == [
        "solve", "report"]
    assert "nearest" in run("psprocess", "--diff", "--callers", "cpy", *sides, status=1).stderr


def test_what_is_left_out_is_put_down_to_the_flag_that_did_it():
    path = stacked("a.xml")
    for flag in ("--focus", "--ignore"):
        fields = report("--activity", flag, "solve", path).fields
        assert f"what {flag} left out" in fields["CPU Time"]
        assert f"{flag} left out a part" in fields["Parallel Efficiency"]
    assert "what the filters left out" in report("--focus", "solve", "--only", "module=[solver]",
                                                 path).fields["CPU Time"]


@pytest.mark.parametrize("kind", ["jit", "kernel"], ids=["a JIT's names", "symbols"])
def test_a_package_is_not_a_function_with_a_compilers_suffix(kind):
    code = Image.named("[solver]", "main.main", "main.work", "main.(*T).Run", "relax.part.0",
                       "relax._omp_fn.1", "relax.avx2", kind=kind)
    document = Document()
    for name in code.symbols:
        document.add(code.at(name), 10)
    path = document.write("a.xml")
    for wanted, names in [("main", ["main.main"]), ("work", ["main.work"]),
                          ("relax", list(code.symbols)[3:])]:
        assert set(report("--focus", wanted, path).functions) == set(names)

"""Inclusive counts, the call tree, callers and thread states, on documents with known answers."""
import random
import re
from collections import Counter

import pytest

from documents import FAULTS, WALL, Document, Image
from examples import as_json
from harness import report, run

STACKS = {"main solve relax": 50, "main solve solve relax": 20, "main solve": 5,
          "main solve split solve copy": 15, "main copy": 10}


def write(stacks, event=None):
    names = sorted({name for stack in stacks for name in stack.split()})
    code = Image.named("[solver]", *names)
    document = Document()
    for stack, count in stacks.items():
        *callers, leaf = stack.split()
        sites = [code.at(name, depth % 3) for depth, name in enumerate(callers)]
        document.add(code.at(leaf), count, stack=sites)
        if event:
            document.add(code.at(leaf), 2 * count, stack=sites, event=event)
    return document.write("a.xml")


def inclusive_rows(result, title):
    found = re.findall(r"^ *(\d+) +[\d.]+% +(\d+) +[\d.]+%  (.*)", result.section(title), re.M)
    return [(name, int(inclusive), int(own)) for inclusive, own, name in found]


def rows(result, title):
    found = re.findall(r"^ *(\d+) +[\d.]+% +[\d.]+%  (.*)", result.section(title), re.M)
    return {name: int(count) for count, name in found}


def test_recursion_counts_once():
    result = report(write(STACKS))
    result.assert_adds_up()
    assert result.functions == {"relax": 70, "copy": 25, "solve": 5}
    assert inclusive_rows(result, "Inclusive Summary") == [
        ("main", 100, 0), ("solve", 90, 5), ("relax", 70, 70), ("copy", 25, 25), ("split", 15, 0)]


def test_tree():
    assert inclusive_rows(report("--tree", write(STACKS)), "Call Tree") == [
        ("main", 100, 0),
        ("  solve", 90, 5),
        ("    relax", 50, 50),
        ("    solve", 20, 0),
        ("      relax", 20, 20),
        ("    split", 15, 0),
        ("      solve", 15, 0),
        ("        copy", 15, 15),
        ("  copy", 10, 10)]


@pytest.mark.parametrize("limit", ["--top=3", "--threshold=21"])
def test_pruned_tree_keeps_every_sample(limit):
    assert inclusive_rows(report("--tree", limit, write(STACKS)), "Call Tree") == [
        ("main", 100, 0), ("  solve", 90, 5), ("    relax", 50, 50), ("    (other)", 35, 35),
        ("  (other)", 10, 10)]


def test_callers_and_callees_add_up_through_recursion():
    result = report("--callers", "solve", write(STACKS))
    assert rows(result, "Callers of solve") == {"main": 90}
    assert rows(result, "Recursive Callers of solve") == {"solve": 20, "split": 15}
    assert rows(result, "Callees of solve") == {"relax": 70, "copy": 15, "(self)": 5}
    assert rows(report("--callers", "main", "a.xml"), "Callers of main") == {"(no caller)": 100}


def test_functions_are_found_as_users_name_them():
    write({"main grid::relax(int)": 5, "main grid::relax(double)": 3, "main step.cold": 1})
    for name, count in [("relax", 2), ("grid::relax", 2), ("grid::relax(int)", 1), ("step", 1)]:
        assert report("--callers", name, "a.xml").text.count("\nCallers of ") == count
    assert run("psprocess", "--callers", "relux", "a.xml", status=1).stderr.endswith(
        "the nearest name is grid::relax\n")


@pytest.mark.parametrize("seed", range(3))
def test_random_stacks_against_a_direct_count(seed):
    chance = random.Random(seed)
    stacks = Counter(" ".join(chance.choices("abcde", k=chance.randint(1, 7))) for _ in range(200))
    expected = Counter()
    for stack, count in stacks.items():
        expected.update(dict.fromkeys(stack.split(), count))
    result = report(write(stacks))
    assert {name: n for name, n, _ in inclusive_rows(result, "Inclusive Summary")} == expected
    result = report("--callers", "a", "--tree", "--top", 20, "a.xml")
    assert sum(own for *_, own in inclusive_rows(result, "Call Tree")) == 200
    for table in ("Callers", "Callees"):
        assert sum(rows(result, f"{table} of a").values()) == expected["a"]


def test_a_very_deep_stack():
    result = report("--tree", "--callers", "f", write({"main " + "f " * 20000 + "leaf": 7}))
    lines = result.section("Call Tree").strip().split("\n")
    assert lines[-1].endswith(" [20001] leaf") and max(map(len, lines)) < 160
    assert rows(result, "Recursive Callers of f") == {"f": 7}


def test_further_events_in_the_tree():
    tree = report("--tree", write(STACKS, FAULTS)).section("Call Tree").split("\n")
    assert "page-faults" in tree[0]
    assert tree[3].split() == "90 90.00% 5 5.00% 180 90.00% solve".split()


def test_cut_stacks_are_counted_once():
    code = Image.named("[solver]", "main", "deep")
    document = Document().add(code.at("deep"), 160, stack=[code.at("main")])
    document.add(code.at("deep"), 30, stack=["copy", code.at("deep")])
    document.add(code.at("deep"), 10, stack=["rules"])
    result = report("--tree", document.write("a.xml"))
    assert ("(stack cut short)", 40, 0) in inclusive_rows(result, "Call Tree")
    assert result.notes.count("cut short") == 1 and "outer callers are undercounted" in result.notes
    assert re.search(r"40 of 200 stacks \(20.00%\).* 30 .*--stack-bytes.* 10 ", result.notes)


def test_only_applies_to_the_tree():
    code = Image.named("[solver]", "main", "worker", "relax")
    document = Document().add(code.at("relax"), 60, stack=[code.at("main")])
    document.add(code.at("relax"), 40, stack=[code.at("worker")], thread=1)
    result = report("--tree", "--only", "thread=1", document.write("a.xml"))
    assert inclusive_rows(result, "Call Tree") == [("worker", 40, 0), ("  relax", 40, 40)]
    assert "left out 60 of 100" in result.notes


def test_thread_states_and_system_calls():
    code = Image.named("[solver]", "relax", "wait")
    document = Document(WALL).add(code.at("relax"), 100).add(code.at("relax"), 20, state="runnable")
    document.add(code.at("wait"), 200, state="blocked", syscall="futex")
    document.add(code.at("wait"), 80, state="blocked", syscall="read")
    result = report(document.write("a.xml"))
    assert rows(result, "Thread State Summary") == {
        "blocked": 280, "running": 100, "waiting for a CPU": 20}
    assert rows(result, "System Call Summary") == {"futex": 200, "(not blocked)": 120, "read": 80}
    assert rows(result, "Function:State Summary") == {
        "wait: blocked in futex": 200, "relax: running": 100, "wait: blocked in read": 80,
        "relax: waiting for a CPU": 20}


def test_two_builds_without_ids_each_have_their_own_inclusive_count():
    for size in (1, 2):
        code = Image("/gone/solver", size=size, modified=size)
        Document(pid=size).add(code.at(0x20), 50, stack=[code.at(0x10)]).write(f"job/{size}.xml")
    assert [(row["samples"], row["inclusive_samples"])
            for row in as_json("job")["summaries"]["module"]] == [([50], [50])] * 2

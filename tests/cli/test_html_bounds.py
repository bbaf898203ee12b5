"""The HTML report of a large profile stays small, says what it left out, and still adds up."""
import re
from collections import Counter
from pathlib import Path

from documents import Document, Image, flat
from examples import as_json, stacked
from harness import run
from large_reports import (CODE, IDLE_RANK, RANKS, SLOW_RANK, deep_recursion, long_names,
                           many_ranks, page_data)
from timed import TimedDocument, decode, encode


def paths_of(report, depth=3):
    """The inclusive samples of each call path down to a depth."""
    tree, paths, sums = report["tree"], [], Counter()
    for parent, function, samples in zip(tree["parent"], tree["function"], tree["samples"][0]):
        above = () if parent is None else paths[parent]
        paths.append((*above, report["functions"][function]["label"])[:depth])
        if samples:
            sums.update({paths[-1][:end + 1]: samples for end in range(len(paths[-1]))})
    return sums


def timed_samples(report):
    timed = report["timeline"]["timed"]
    samples = decode(timed["weights"]["samples"])
    return sum(samples[weight] for weight in decode(timed["entries"]["weight"]))


def test_a_small_report_is_whole():
    report, extras = page_data(stacked("a.xml"))
    whole = as_json("a.xml")
    assert extras["omissions"] == []
    for member in ("documents", "functions", "modules", "summaries", "tree"):
        assert report[member] == whole[member]


def test_a_huge_tree_is_folded_and_keeps_its_totals():
    report, extras = page_data(deep_recursion("a.xml"))
    [note] = extras["omissions"]
    assert "light nodes of the call tree are folded" in note
    paths = paths_of(report)
    assert paths["main",] == 840 == timed_samples(report)
    assert paths["main", "solve", "relax"] == paths["main", "pack"] == 420
    assert len(report["tree"]["parent"]) < 420 * 490
    assert report["functions"][extras["other_function"]]["label"] == "(other)"
    assert {row["label"]: row["samples"] for row in report["summaries"]["function"]} == {
        "relax": [420], "a": [420]}
    # Only the first call of each function on a path counts for a row.
    assert len(decode(report["timeline"]["timed"]["stacks"]["parent"])) < 420 * 100


def test_long_tables_end_in_a_row_for_the_rest():
    report, extras = page_data(long_names("a.xml"))
    assert any("tables and lists end after" in note for note in extras["omissions"])
    for kind in ("function", "line"):
        first, *_, last = rows = report["summaries"][kind]
        assert first["samples"] == [6000] and last["other"] and 200 < len(rows) < 1500
        assert sum(row["samples"][0] for row in rows) == 7500
        assert all(row["label"].startswith(report["functions"][row["function"]]["label"])
                   for row in rows[:-1])
    assert paths_of(report)["main", "solve"] == 7500
    assert len(as_json("a.xml")["summaries"]["function"]) == 1501


def test_both_sides_of_a_comparison_keep_the_same_paths():
    report, extras = page_data("--diff", long_names("a.xml"), long_names("b.xml", relax=9000))
    new, base = paths_of(report), paths_of(report["base"])
    assert new.keys() == base.keys() and ("main", "solve", "(other)") in new
    assert new - base == dict.fromkeys([("main",), ("main", "solve"), ("main", "solve", "relax")],
                                       3000)
    changes = report["comparisons"][0]["changes"]["function"]
    assert changes[-1]["other"] and round(sum(row["new"] for row in changes) / 1e6) == 10500
    assert extras["frame_keys"]["new"] == [each["label"] for each in report["functions"]]
    assert "relax" in [change["name"] for change in extras["frame_changes"]]


def test_huge_names_are_cut_and_stay_apart():
    names = ["é" * 200_000 + str(i) for i in range(6)]
    report, extras = page_data(flat("a.xml", dict.fromkeys(names, 10)))
    [note] = extras["omissions"]
    assert "texts are cut after 4096 bytes" in note
    labels = {row["label"] for row in report["summaries"]["function"]}
    assert len(labels) == 6 and all(re.fullmatch("é{2048}…[0-9a-f]{8}", each) for each in labels)


def test_of_many_ranks_the_extremes_are_named_and_all_are_outlined():
    report, extras = page_data(many_ranks("job"))
    assert report["document_totals"] == dict(count=RANKS, ranks=RANKS, hosts=11, seconds=0.901)
    [balance] = report["balances"]
    work = {group["label"]: group["work"] / 1e9 for group in balance["groups"]}
    assert len(work) <= 48 and (work[f"rank {SLOW_RANK}"], work[f"rank {IDLE_RANK}"]) == (0.9, 0.1)
    assert balance["groups"][balance["whole"]["max_group"]]["label"] == f"rank {SLOW_RANK}"
    outline = balance["outline"]
    assert outline["count"] == RANKS and {each["work"] for each in outline["percentiles"]} == {6e8}
    assert [(each["min_in"] if each["min"] < 6e8 else each["max_in"]) for each in outline["bins"]
            if each["min"] != each["max"]] == [f"rank {IDLE_RANK}", f"rank {SLOW_RANK}"]
    timed = report["timeline"]["timed"]
    assert timed["groups"][-1] == dict(label="(pooled ranks)", rest=True)
    assert len(timed["groups"]) <= 49
    assert sum(thread.get("merged", 1) for thread in timed["threads"]) == RANKS
    assert timed_samples(report) == 1000 * RANKS
    assert "names only the heaviest and the lightest ranks" in extras["omissions"][0]
    assert "does not have every thread apart" in extras["omissions"][1]


def test_many_threads_are_merged_within_their_ranks():
    for rank in range(2):
        document = TimedDocument(rank=rank, ranks=2)
        for thread in range(2100):
            document.at(thread / 1000, CODE.at("relax"), thread=thread)
        document.write(f"job/{rank}.xml")
    report, _ = page_data("job")
    assert [(thread["label"], thread["merged"], thread["count"])
            for thread in report["timeline"]["timed"]["threads"]] == [
        ("rank 0", 2100, 2100), ("rank 1", 2100, 2100)]


def test_of_many_threads_the_extremes_keep_their_lanes():
    document = TimedDocument()
    for thread in range(1100):
        document.at(0, CODE.at("relax"), 50 if thread == 700 else 5, thread=thread)
    timed = page_data(document.write("a.xml"))[0]["timeline"]["timed"]
    *named, rest = timed["threads"]
    assert any("thread 700" in thread["label"] for thread in named)
    assert (rest["label"], rest["merged"]) == ("(other threads)", 1100 - len(named))


def test_timed_samples_are_thinned_where_they_crowd_out_the_rest():
    path = long_names("a.xml")
    # They lie minutes apart, so that each takes many bytes.
    path.write_text(path.read_text().replace(
        "</ps:timeline>", f"<ps:moments>{encode(2**24, 0) * 100_000}</ps:moments>" * 4
        + "</ps:timeline>"))
    report, extras = page_data(path)
    assert any("its timeline has one in about" in note for note in extras["omissions"])
    assert report["timeline"]["timed"]["stride"] > 1 and timed_samples(report) == 407_500


def test_a_huge_function_is_left_out_and_the_others_stay():
    Path("huge.c").write_text('void huge(void) { __asm__(".rept 210000; nop; .endr"); }\n'
                              "int main(void) { huge(); }\n")
    run("gcc", "-o", "huge", "huge.c")
    program = Image.binary("huge")
    report, extras = page_data(
        Document().add(program.at("huge"), 9).add(program.at("main")).write("a.xml"))
    assert [report["functions"][each["function"]]["label"] for each in report["listings"]] == [
        "main"]
    assert "functions or loops is left out, 1 in all" in extras["omissions"][0]

"""--diff, --fail-above and --by, on documents with known answers."""
import re
from pathlib import Path

import pytest

from documents import CLOCK, CYCLES, FAULTS, INSTRUCTIONS, Document, Image, flat
from examples import edited
from harness import build, report, run


def changes(result, table="Function Changes", event="cpu-clock"):
    """Each row's base, new and verdict."""
    unit = "seconds" if event == "cpu-clock" else "events"
    found = re.findall(r"^ *([\d.]+) +([\d.]+) +\S+ +\S+  (.{7})  (.*)",
                       result.section(f"{table} ({unit} of {event} a run)"), re.M)
    return {name: (float(base), float(new), verdict.strip()) for base, new, verdict, name in found}


def write_runs(folder, *runs):
    for number, samples in enumerate(runs):
        flat(f"{folder}/{number}.xml", samples, job=f"{folder}{number}", pid=number + 1)
    return folder


def test_amounts_are_compared_across_periods_and_machines():
    flat("a.xml", dict(relax=1000, setup=500, gone=100, rare=2))
    flat("b.xml", dict(relax=1000, setup=255, added=50), CLOCK._replace(period=2_000_000),
         host="node2", brand="Faster CPU", cpus=64)
    result = report("--diff", "a.xml", "b.xml")
    assert list(changes(result).items()) == [
        ("relax", (1, 2, "real")), ("added", (0, 0.1, "real")), ("gone", (0.1, 0, "real")),
        ("setup", (0.5, 0.51, "noise")), ("rare", (0.002, 0, "noise"))]
    assert changes(result, "Total Change") == {"(total)": (1.602, 2.61, "real")}
    assert result.section("Machine Differences").strip().split("\n") == [
        "Host: node1 -> node2", "Node CPUs: 8 -> 64", "Brand: Example CPU -> Faster CPU"]
    assert changes(report("--diff", "a.xml", "b.xml", "--top", 1)) == {
        "relax": (1, 2, "real"), "(other)": (0.602, 0.61, "")}


def test_ranks_are_summed_and_runs_averaged():
    for job, count in [("one", 900), ("two", 1100)]:
        for rank in range(3):
            flat(f"a/{job}{rank}.xml", dict(relax=count), job=job, rank=rank, ranks=3)
    result = report("--diff", "a", flat("b.xml", dict(relax=3000)))
    assert changes(result) == {"relax": (3, 3, "noise")}
    assert (result.fields["Base Runs"], result.fields["New Runs"]) == ("2", "1")


def test_the_spread_between_runs_is_allowed_for():
    for verdict, spread in [("real", 100), ("noise", 4000)]:
        sides = [write_runs(f"{verdict}{mean}", *({"relax": mean + spread * i} for i in (-1, 0, 1)))
                 for mean in (10000, 12000)]
        result = report("--diff", *sides, "--fail-above", 5, status=3 if verdict == "real" else 0)
        assert changes(result) == {"relax": (10, 12, verdict)}


def test_the_number_of_rows_is_allowed_for():
    for verdict, others in [("real", {}), ("noise", {f"f{i}": 100 for i in range(100)})]:
        result = report("--diff", flat("a.xml", dict(others, relax=100)),
                        flat("b.xml", dict(others, relax=140)))
        assert changes(result)["relax"] == (0.1, 0.14, verdict)


@pytest.mark.parametrize("new, culprits", [
    (dict(relax=80000, setup=19900, rare=100), []),
    (dict(relax=40000, setup=9000, rare=50), []),
    (dict(relax=86000, setup=21000, rare=100), []),
    (dict(relax=80000, setup=19900, rare=900), []),
    (dict(relax=70000, setup=29900, rare=100), ["setup"]),
    (dict(relax=100000, setup=19900, rare=100), ["relax", "(total)"]),
], ids=["same", "faster", "within the limit", "a light function", "a heavy one", "the total"])
def test_gate(new, culprits):
    flat("a.xml", dict(relax=80000, setup=19900, rare=100))
    result = run("psprocess", "--diff", "a.xml", flat("b.xml", new), "--fail-above", 10, "--top", 1,
                 "-o", "out", status=3 if culprits else 0)
    assert set(re.findall(r"psprocess: (\S+): cpu-clock grew", result.stderr)) == set(culprits)
    assert ("Above the Limit" in open("out").read()) == bool(culprits)


def test_a_rebuild_under_another_name_pairs_up():
    second = build("namesakes.c", "-c", "-DSECOND")
    for name, flag, count in [("old", "-O0", 100), ("new", "-O1", 300)]:
        image = Image.binary(build("namesakes.c", second, flag, name=name))
        document = Document(executable=image.path).add(image.at_line(10, "first.c"), count)
        document.write(f"{name}.xml")
    result = report("--diff", "old.xml", "new.xml")
    for kind in ("Module", "File", "Function", "Function:File:Line"):
        assert list(changes(result, f"{kind} Changes").values()) == [(0.1, 0.3, "real")]


def test_lines_pair_after_edits_above_their_functions():
    for name, flags, lines in [("a", [], (104, 204)), ("b", ["-DEDITED"], (114, 234))]:
        program, document = edited(*flags), Document()
        for line in lines:
            document.add(program.at_line(line, "edited.c"), 500)
        document.write(f"{name}.xml")
    rows = changes(report("--diff", "a.xml", "b.xml"), "Function:File:Line Changes")
    assert {re.sub(":.*/", ":", name): row for name, row in rows.items()} == {
        "grow:edited.c:114 (base: 104)": (0.5, 0.5, "noise"),
        "grow:edited.c:234 (base: 204)": (0.5, 0.5, "noise")}


def test_the_compilers_clones_are_one_function():
    flat("a.xml", {"relax": 500, "f(int)": 500})
    flat("b.xml", {"relax.constprop.0": 490, "relax.cold": 10, "f(int) [clone .isra.0]": 500})
    assert changes(report("--diff", "a.xml", "b.xml", "--fail-above", 5)) == {
        "relax": (0.5, 0.5, "noise"), "f(int)": (0.5, 0.5, "noise")}


def test_cycles_are_compared_with_a_clock_as_cpu_time():
    flat("cycles.xml", dict(relax=4500, setup=1500), CYCLES, user=2, system=1)
    flat("clock.xml", dict(relax=3000, setup=500))
    result = report("--diff", "cycles.xml", "clock.xml")
    assert changes(result) == {"relax": (1.5, 3, "real"), "setup": (0.5, 0.5, "noise")}
    assert "In the base: To compare with a clock, PAPI_TOT_CYC became CPU time at 3.00 GHz" in (
        result.notes)
    run("psprocess", "--diff", "clock.xml", "cycles.xml", "--fail-above", 5, status=0)
    assert "became CPU time" not in report("--diff", "cycles.xml", "cycles.xml").notes


def test_a_run_without_a_sample_of_an_event_counts_in_its_mean():
    site = Image.named("[solver]", "relax").at("relax")
    Document(job="1").add(site, 500).add(site, 100, event=FAULTS).write("a/1.xml")
    quiet = Document(job="2").add(site, 500)
    quiet.samples[FAULTS] = {}
    quiet.write("a/2.xml")
    Document(job="3").add(site, 500).write("a/unsampled.xml")
    assert changes(report("--diff", "a", "a/1.xml"), event="page-faults")["relax"][:2] == (50, 100)


def test_a_moved_stripped_function_does_not_trip_the_gate():
    result = report("--diff", flat("a.xml", {"lib.so+0x10": 500}),
                    flat("b.xml", {"lib.so+0x20": 500}), "--fail-above", 5)
    assert "may only have moved" in result.notes


def test_a_base_whose_binary_is_gone_does_not_trip_the_gate():
    gone = Image("/gone/solver", build_id="ab" * 20)
    Document().add(gone.at(0x1000), 300).add(gone.at(0x1004), 300).write("a.xml")
    assert "may only have moved" in report("--diff", "a.xml", flat("b.xml", dict(relax=600)),
                                           "--fail-above", 5).notes
    grown = run("psprocess", "--diff", "a.xml", flat("c.xml", dict(relax=1200)), "--fail-above", 5,
                status=3)
    assert "relax: cpu-clock grew" in grown.stderr and "(total): cpu-clock grew" in grown.stderr


def test_events_pair_by_meaning():
    site = Image.named("[solver]", "relax").at("relax")
    timer = CLOCK._replace(name="ITIMER_PROF", class_name="itimer")
    Document(timer).add(site, 500).add(site, 100, event=FAULTS).write("a.xml")
    Document().add(site, 500).add(site, 900, event=FAULTS).write("b.xml")
    result = report("--diff", "a.xml", "b.xml")
    assert changes(result) == {"relax": (0.5, 0.5, "noise")}
    assert changes(result, event="page-faults") == {"relax": (100, 900, "real")}
    flat("c.xml", dict(relax=5), INSTRUCTIONS)
    assert "same psrun -e" in run("psprocess", "--diff", "c.xml", "b.xml", status=1).stderr


def test_an_empty_side():
    files = flat("a.xml", {}), flat("b.xml", dict(relax=500))
    assert changes(report("--diff", *files)) == {"relax": (0, 0.5, "real")}
    assert changes(report("--diff", files[0], files[0])) == {}


def balance(result, by, event="seconds of cpu-clock"):
    found = re.findall(r"^ *([\d.]+) +([\d.]+) +([\d.]+) +([\d.]+) +[\d.]+%  (.*?)  +(.*)",
                       result.section(f"Function Balance ({event} a {by})"), re.M)
    return {name: (*map(float, amounts), holder) for *amounts, holder, name in found}


def test_balance_of_ranks_and_hosts():
    for rank, samples in enumerate([dict(relax=100, output=40), dict(relax=100), dict(relax=500),
                                    dict(relax=100)]):
        flat(f"job/{rank}.xml", samples, rank=rank, ranks=4, host=f"node{rank // 2}")
    result = report("--by", "rank", "job")
    assert list(balance(result, "rank").items()) == [
        ("relax", (0.1, 0.2, 0.5, 0.3, "rank 2")), ("output", (0, 0.01, 0.04, 0.03, "rank 0"))]
    assert result.fields["Balance Would Save"] == "0.290 (seconds), 58.00% of the maximum"
    assert " 100   71.43%   71.43%  relax" in result.section("Function Summary of rank 0")
    assert report(*result.fields["To See the Heaviest"].split(), "job").functions == {"relax": 500}
    assert balance(report("--by", "host", "job"), "host")["relax"] == (0.2, 0.4, 0.6, 0.2, "node1")


def test_balance_of_threads_and_processes_for_each_event():
    site = Image.named("[solver]", "relax").at("relax")
    document = Document().add(site, 100).add(site, 300, thread=1).add(site, 200, pid=9)
    document.add(site, 60, pid=9, event=FAULTS).write("a.xml")
    assert balance(report("--by", "thread", "a.xml"), "thread")["relax"][:4] == (0.1, 0.2, 0.3, 0.1)
    result = report("--by", "process", "a.xml")
    assert balance(result, "process")["relax"] == (0.2, 0.3, 0.4, 0.1, "solver (4711)")
    assert balance(result, "process", "events of page-faults")["relax"] == (
        0, 30, 60, 30, "solver (9)")


def test_thousands_of_ranks_stay_readable():
    site = Image.named("[solver]", "relax").at("relax")
    text = Document(rank=111111, ranks=4096).add(site, 222222).xml()
    ranks = [re.sub("111111|115822", str(rank), text).replace("222222", str(100 + rank % 3001))
             for rank in range(4096)]
    for rank, document in enumerate(ranks):
        with open(f"{rank}.xml", "w") as file:
            file.write(document)
    result = report("--by", "rank", ".")
    assert result.fields["Maximum"] == "3.100 (seconds), in rank 3000"
    lines = result.text.split("\n")
    assert len(lines) < 250 and max(map(len, lines)) < 200


def test_namesake_modules_pair_by_the_end_of_their_paths():
    for side in "ab":
        document = Document()
        for count, folder in enumerate(["x/lib", "y/lib", "z"], 1):
            document.add(Image.named(f"/{side}/{folder}/libu.so", "f").at("f"), 1000 * count)
        document.write(f"{side}.xml")
    assert changes(report("--diff", "a.xml", "b.xml"), "Module Changes") == {
        "/b/x/lib/libu.so": (1, 1, "noise"), "/b/y/lib/libu.so": (2, 2, "noise"),
        "/b/z/libu.so": (3, 3, "noise")}


def test_namesake_files_pair_across_build_folders():
    for side in "ab":
        sources = {"x": "int main(void) { return 0; }", "y": "int other(void) { return 1; }"}
        for folder, text in sources.items():
            Path(side, folder).mkdir(parents=True)
            Path(side, folder, "util.c").write_text(text)
        run("cc", "-g", "-o", f"{side}/app", *(Path(side, folder, "util.c").resolve()
                                               for folder in sources))
        image = Image.binary(f"{side}/app")
        Document().add(image.at("main"), 1000).add(image.at("other"), 2000).write(f"{side}.xml")
    result = report("--diff", "a.xml", "b.xml")
    for kind in ("File", "Function:File:Line"):
        assert sorted(changes(result, f"{kind} Changes").values()) == [(1, 1, "noise"),
                                                                       (2, 2, "noise")]

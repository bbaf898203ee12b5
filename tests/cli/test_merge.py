"""Several documents as one profile: finding them, adding them, splitting and filtering them."""
import gzip
import os
import random
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from documents import CLOCK, CYCLES, FAULTS, Document, Event, Image, flat
from examples import as_json
from harness import SANITIZED, build, finish, preloading, report, run, start

LIBRARY = Image.named("/lib/libm.so.6", "exp")
SOLVER = Image.named("[solver]", "main", "relax")


def job():
    """Ranks 0 to 2 on two hosts. Each count is a power of two, so a sum tells its parts."""
    for rank in range(3):
        document = Document(rank=rank, ranks=3, host=f"node{9 + rank // 2}.example")
        document.task(1, name="worker")
        document.add(SOLVER.at("relax"), 1 << 3 * rank)
        document.add(SOLVER.at("main"), 2 << 3 * rank, thread=1)
        document.add(LIBRARY.at("exp"), 4 << 3 * rank, thread=1).write(f"job/{rank}.xml")
    return "job"


def test_a_folder_gives_its_documents_and_nothing_else():
    flat("run/a.xml", {"f": 1}, pid=1)
    flat("run/b.XML", {"f": 2}, pid=2)
    flat("run/c.xml.gz", {"f": 4}, pid=3)
    for ignored in (".hidden.xml", "a.xml.old", "below.xml/d.xml"):
        flat(f"run/{ignored}", {"f": 8})
    os.mkfifo("run/fifo.xml")
    assert report("run").samples == report("run/").samples == 7
    assert report("--glob", "run/[ac].xml*").samples == 13


@pytest.mark.parametrize("arguments, cause", [
    (["empty"], "holds no .xml"), (["gone.xml"], "gone.xml: cannot open: No such file"),
    (["--glob", "*.xml"], "no file matches"), (["-"], "standard input: line 1: the file is empty")])
def test_an_operand_without_documents_is_an_error(arguments, cause):
    os.mkdir("empty")
    assert cause in run("psprocess", *arguments, status=1).stderr


def test_standard_input_may_be_gzipped_and_merged():
    data = gzip.compress(flat("a.xml", {"f": 1}, pid=1).read_bytes())
    flat("b.xml", {"f": 2}, pid=2)
    result = run("psprocess", "-", "b.xml", input=data, text=False)
    assert re.search(rb"^Samples +: 3$", result.stdout, re.M)


def test_a_file_given_twice_counts_once():
    flat("run/a.xml", {"f": 5})
    os.symlink("run/a.xml", "link.xml")
    result = report("run", "run/a.xml", "link.xml")
    assert result.samples == 5 and "counted once" in result.notes


def test_a_copy_is_counted_and_noted():
    shutil.copy(flat("a.xml", {"f": 5}), "b.xml")
    result = report("a.xml", "b.xml")
    assert result.samples == 10 and "b.xml seems to repeat a report in a.xml" in result.notes


def test_different_periods_are_weighed():
    flat("a.xml", {"often": 300}, CYCLES._replace(period=1000), pid=1)
    flat("b.xml", {"seldom": 100}, CYCLES._replace(period=9000), pid=2)
    result = report("a.xml", "b.xml")
    assert [(row.name, row.samples, row.self_percent) for row in result.rows("Function")] == [
        ("seldom", 100, 75), ("often", 300, 25)]
    assert "different periods, from 1000 to 9000" in result.notes


@pytest.mark.parametrize("other", [FAULTS, CLOCK._replace(domain="all")])
def test_different_events_are_never_added(other):
    flat("a.xml", {"f": 1100}, other)
    flat("b.xml", {"f": 2200})
    result = report("a.xml", "b.xml")
    assert re.search(r"2200 .* 1100 .* f$", result.section("Function Summary"), re.M)
    assert "3300" not in result.text and "never added" in result.notes


@pytest.mark.parametrize("name", ["PAGE-FAULTS:USER", "faults:user", "Faults"])
def test_an_event_is_chosen_in_any_case_or_by_a_synonym(name):
    flat("a.xml", {"f": 11}, FAULTS)
    flat("b.xml", {"f": 22})
    assert report("--event", name, ".").text == report("--event", "page-faults", ".").text


def test_counts_and_samples_do_not_mix():
    Document(counts={"PAPI_TOT_CYC": 5}).write("a.xml")
    flat("b.xml", {"f": 1})
    assert "holds samples, but ./a.xml holds counts" in run("psprocess", ".", status=1).stderr


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core reads without threads")
@pytest.mark.parametrize("flags", [(), ("--keep-going",), ("--pack",)], ids=str)
@pytest.mark.parametrize("is_counting", [False, True])
def test_no_process_is_forked_beside_the_reading_threads(is_counting, flags):
    """A preset's description is asked of PAPI, and names of BFD, in child processes."""
    for rank in range(4):
        document = Document(CYCLES._replace(description=None), rank=rank,
                            counts={"PAPI_TOT_CYC": 5} if is_counting else None)
        if not is_counting:
            document.add(Image.binary(build("fork_alone.c", "-shared", "-fPIC")).at("fork"), 5)
        document.write(f"{rank}.xml")
    run("psprocess", *flags, "-o", "result", ".",
        env={**preloading("fork_alone.c"), "FORK_LOG": "forks"})
    assert "after 0 threads" not in Path("forks").read_text()
    assert "Total cycles" in Path("result").read_text()


def test_one_address_keeps_each_documents_own_name():
    flat("a.xml", {"first": 1}, pid=1)
    flat("b.xml", {"second": 2}, pid=2)
    assert report(".").functions == {"second": 2, "first": 1}


def test_an_embedded_symbol_names_only_its_own_bytes():
    image = Image("[jit]", "jit", symbols={"outer": (0x100, 0x100), "inner": (0x120, 0x10)})
    document = Document()
    for address, count in {0xff: 1, 0x100: 2, 0x12f: 4, 0x130: 8, 0x200: 16}.items():
        document.add(image.at(address), count)
    assert report(document.write("a.xml")).functions == {"??": 17, "outer": 10, "inner": 4}


def test_addresses_that_differ_only_in_high_bits_or_module_stay_apart():
    images = [Image(f"/gone/lib{name}.so") for name in "ab"]
    sites = [image.at(0x10 + (high << 32)) for image in images for high in range(2)]
    for rank in range(3):
        document = Document(rank=rank)
        for number, site in enumerate(sites):
            document.add(site, 1 << number).add(site, 16 << number, thread=1)
        document.write(f"{rank}.xml")
    expected = {"liba.so+0x10": 51, "liba.so+0x100000010": 102, "libb.so+0x10": 204,
                "libb.so+0x100000010": 408}
    assert report(".").functions == expected
    assert report(".", "--only", "thread=0").samples == 45


def test_missing_ranks_are_named():
    for rank in (0, 1, 4, 6):
        flat(f"{rank}.xml", {"f": 1}, rank=rank, ranks=2**31 - 1)
    assert f"ranks 2-3,5,7-{2**31 - 2}." in report(".").notes


def test_ranks_that_were_not_to_be_sampled_are_not_missing():
    for rank in (0, 64):
        flat(f"{rank}.xml", {"f": 1}, rank=rank, ranks=100, sampled_ranks="0-1,64,500")
    notes = report(".").notes
    assert "1 is missing here: rank 1." in notes and "sampled only 0-1,64,500" in notes
    assert "missing" not in report(job(), "--only", "rank=1").notes


def test_a_partial_document_is_noted():
    assert "a.xml is partial" in report(flat("a.xml", {"f": 1}, ending="partial")).notes


@pytest.mark.parametrize("filters, samples", [
    (["rank=1"], 0o070), (["rank=0,2"], 0o707), (["rank=0", "RANK=1-1"], 0o077),
    (["host=node9"], 0o077), (["host=node10.example"], 0o700),
    (["process=4712"], 0o070), (["process=solver"], 0o777),
    (["process=4713@node10.example"], 0o700),
    (["thread=0"], 0o111), (["thread=worker"], 0o666), (["thread=4711.1"], 0o006),
    (["thread=4714"], 0o600), (["module=libm"], 0o444), (["module=/lib/libm.so.6"], 0o444),
    (["module=[solver]", "thread=1", "host=node9"], 0o022)])
def test_only_keeps_what_matches_and_says_what_it_left_out(filters, samples):
    result = report(job(), *(word for value in filters for word in ("--only", value)))
    assert result.samples == samples
    result.assert_adds_up()
    assert f"left out {0o777 - samples} of {0o777} samples" in result.notes


@pytest.mark.parametrize("filters, status, cause", [
    (["rank=7"], 1, "matches no rank"), (["module=lib"], 1, "matches no module"),
    (["rank=0", "host=node10"], 1, "every --only at once"),
    (["rank=x"], 2, "list of ranks"), (["rank"], 2, "KEY=VALUE"), (["core=1"], 2, "module")])
def test_a_filter_that_cannot_match_is_an_error(filters, status, cause):
    arguments = [word for value in filters for word in ("--only", value)]
    assert cause in run("psprocess", job(), *arguments, status=status).stderr


@pytest.mark.parametrize("kept", [0, 1])
def test_a_rank_that_is_left_out_does_not_describe_the_event(kept):
    flat(f"{kept}.xml", {"f": 1000}, rank=kept, ranks=2)
    flat(f"{1 - kept}.xml", {"f": 1000}, CLOCK._replace(lost=900, period=7, class_name="itimer"),
         rank=1 - kept, ranks=2)
    result = report(".", "--only", f"rank={kept}")
    assert [result.fields[label] for label in ("Lost Samples", "Period", "Class")] == [
        "0", "1000000", "perf"]
    assert "lost" not in result.notes and "periods" not in result.notes
    assert "900 samples of cpu-clock (47.37%)" in report(".", "--only", f"rank={1 - kept}").notes


def test_an_event_of_ranks_that_are_left_out_does_not_lead():
    flat("0.xml", {"f": 10}, rank=0, ranks=2)
    flat("1.xml", {"g": 20}, FAULTS, rank=1, ranks=2)
    assert [(event["name"], event["samples"], event["min_period"])
            for event in as_json(".", "--only", "rank=1")["events"]] == [
        ("page-faults", 20, 1), ("cpu-clock", 0, 1_000_000)]


def test_the_losses_of_ranks_that_are_left_out_do_not_change_what_a_cycle_takes():
    for rank, lost in enumerate([0, 1500]):
        flat(f"a/{rank}.xml", {"f": 1000}, rank=rank, ranks=2)
        flat(f"b/{rank}.xml", {"f": 2000 - lost}, CYCLES._replace(lost=lost), rank=rank, ranks=2,
             user=1)
    assert as_json("--diff", "a", "b", "--only", "rank=0")["comparisons"][0]["total"]["new"] == 1e9


def test_an_error_says_if_it_is_the_base_that_lacks_a_match():
    flat("plain.xml", {"f": 1})
    Document().add(LIBRARY.at("exp")).write("libm.xml")
    said = [run("psprocess", "--diff", *files, "--only", "module=libm", status=1).stderr
            for files in (["plain.xml", "libm.xml"], ["libm.xml", "plain.xml"])]
    assert said[0] == said[1].replace("psprocess: ", "psprocess: the base of --diff: ")


@pytest.mark.parametrize("flags", ["--from 1", "--event cycles", "--focus f", "--ignore f",
                                   "--hide f", "--hide-interpreter", "--own-code",
                                   "--only activity=compute", "--only file=a"])
def test_a_flag_that_needs_samples_is_named(flags):
    counts = Document(counts={"PAPI_TOT_CYC": 5}).write("a.xml")
    assert re.match(rf"psprocess: {flags.split()[0]} .*needs samples",
                    run("psprocess", *flags.split(), counts, status=1).stderr)


def test_a_library_is_matched_without_its_version():
    document = Document()
    for number, name in enumerate(["libm-2.28.so", "libm-extra.so", "libmvec-2.28.so", "libm-2"]):
        document.add(Image.named(f"/lib64/{name}", "exp").at("exp"), 1 << number)
    assert report(document.write("a.xml"), "--only", "module=libm").samples == 1


@pytest.mark.parametrize("by, title, selector", [
    ("thread", "rank 2 thread 0", "thread=7.0"), ("process", "rank 2, solver (7)", "process=7")])
@pytest.mark.parametrize("hosts", [1, 2])
def test_ranks_with_one_pid_stay_apart(by, title, selector, hosts):
    for rank in range(4):
        flat(f"{rank}.xml", {"f": 1 << rank}, rank=rank, ranks=4, pid=7,
             host=f"n{rank * hosts // 4}")
    groups = as_json("--by", by, ".")["balances"][0]["groups"]
    assert [group["samples"] for group in groups] == [1, 2, 4, 8]
    assert groups[2]["label"].startswith(title)
    assert groups[2]["selector"] == selector + "@n1" * (hosts - 1) + "@rank=2"
    assert [report(".", "--only", group["selector"]).samples for group in groups] == [1, 2, 4, 8]
    [alone] = as_json("--by", by, "--only", "rank=2", ".")["balances"][0]["groups"]
    assert alone["selector"] == f"{selector}@rank=2"


def test_processes_with_pids_of_their_own_are_not_named_or_ordered_by_rank():
    for rank in range(2):
        flat(f"{rank}.xml", {"f": 1}, rank=rank, ranks=2, pid=9 - rank)
    assert [(group["label"], group["selector"])
            for group in as_json("--by", "process", ".")["balances"][0]["groups"]] == [
        ("solver (8)", "process=8"), ("solver (9)", "process=9")]


def random_documents(generator):
    """Documents of one event, and the samples that each function has in all of them."""
    names = [f"f{i}" + generator.choice(["", "<&>", " é"]) for i in range(generator.randint(1, 12))]
    images = [Image.named(f"[part{i}]", *names[i::3]) for i in range(min(3, len(names)))]

    def site():
        image = generator.choice(images)
        name = generator.choice(list(image.symbols))
        return name, image.at(name, generator.randrange(4))

    documents, expected = [], Counter()
    for number in range(generator.randint(2, 7)):
        document = Document(Event("cycles", generator.choice([1000, 1000, 3001])), pid=100 + number,
                            job=f"job-{number % 2}", rank=number // 2, ranks=4,
                            host=f"node{generator.randint(8, 11)}", mhz=generator.choice([2, 3]),
                            remarks=generator.sample(["One.", "Two.", ("Three.", 0.25)], 2))
        for _ in range(generator.randrange(40)):
            (name, place), count = site(), generator.choice([1, 1, 2, 7, 10**9])
            expected[name] += count
            document.add(place, count, thread=generator.randrange(3),
                         stack=[site()[1] for _ in range(generator.randrange(4))])
        documents.append(document)
    return documents, dict(expected)


@pytest.mark.parametrize("seed", range(6))
def test_what_is_written_is_read_and_every_table_adds_up(seed):
    documents, expected = random_documents(random.Random(seed))
    for number, document in enumerate(documents):
        document.write(f"raw/{number}.xml")
    run("psprocess", "-c", "-o", "joined.xml", "raw")
    run("psprocess", "-x", "-o", "mapped.xml", "raw")
    for source in ("raw", "joined.xml", "mapped.xml"):
        result = report(source)
        assert result.functions == expected
        assert result.samples == sum(expected.values())
        result.assert_adds_up()
    report("raw", "--top", "2").assert_adds_up()


@pytest.mark.parametrize("seed", range(6))
def test_the_order_of_merging_does_not_matter(seed):
    generator = random.Random(seed)
    documents, _ = random_documents(generator)
    view = [[], ["--by", "thread"], ["--tree"], ["--format", "json"], ["--format", "folded"],
            ["--format", "html"]][seed]
    outputs = set()
    for _ in range(3):
        # One file, so that neither names nor their sorting hide the order.
        generator.shuffle(documents)
        reports = "".join(document.xml().split("\n", 2)[2] for document in documents)
        Path("all.xml").write_text(f"<multihwpcreport>{reports}</multihwpcreport>")
        outputs.add(run("psprocess", *view, "all.xml").stdout)
    assert len(outputs) == 1


def on_one_core():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def test_any_number_of_cores_gives_the_same_bytes_and_first_error():
    for rank in range(40):
        flat(f"job/{rank}.xml", {f"f{i}": i + rank + 1 for i in range(300 if rank % 7 == 2 else 3)},
             rank=rank, ranks=40)
    assert report("job", "--by", "rank").text == report("job", "--by", "rank",
                                                        preexec_fn=on_one_core).text
    # The later fault is met sooner.
    slow = Path("job/9.xml")
    slow.write_text(slow.read_text()[:-5])
    Path("job/10.xml").write_text("")
    for setting in (None, on_one_core):
        assert "job/9.xml" in run("psprocess", "job", status=1, preexec_fn=setting).stderr


@pytest.mark.skipif(SANITIZED, reason="the sanitizer holds on to freed memory")
def test_memory_follows_the_distinct_addresses():
    def peak_kb(repeats):
        text = flat("a.xml", {"f": 1, "g": 1}).read_text()
        head, rows, tail = re.split(r"((?:<sample .*\n)+)", text)
        process = start("psprocess", "-o", "out.txt", "-", stdin=subprocess.PIPE)
        process.stdin.write(head.replace("samples>2<", f"samples>{2 * repeats}<") + rows * repeats)
        process.stdin.flush()
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        finish(process, input=tail)
        assert re.search(rf"^Samples +: {2 * repeats}$", Path("out.txt").read_text(), re.M)
        return int(peak[1])

    assert peak_kb(250_000) < peak_kb(25_000) + 4000

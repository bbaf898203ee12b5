"""Files, locks and transfers in reports, from made-up documents."""
import csv
import gzip
import io
import re
import shlex

import pytest

import browser as chromium
from documents import WALL, Document, Image
from examples import as_json, formatted
from harness import build, prefix, report, run, validate
from timed import TimedDocument

browser, page = chromium.fixtures()
CODE = Image.named("[server]", "main", "serve", "update", "rehash", "tidy", "save", "idle",
                   "pthread_mutex_lock", "pthread_cond_wait", "fsync", "pwrite", "pread")
HOSTILE = " /<img src=x onerror=alert(1)></script>\",\x1b[1m\udcff\n "
PRINTED = r' /<img src=x onerror=alert(1)></script>",\x1b[1m\xff\x0a '


def under(*names):
    return dict(site=CODE.at(names[-1]), stack=[CODE.at(name) for name in names[:-1]])


def server(path="w.xml", file="/data/journal", waited=800, **settings):
    """The lock is contended for the first second, and the file synced in the next."""
    document = TimedDocument(WALL, **settings)
    blocked = dict(state="blocked", syscall="futex")
    document.at(0, count=waited, span=1, thread=1, ps_lock="0x5000", **blocked,
                **under("main", "serve", "pthread_mutex_lock"))
    document.at(0, count=900, span=1, ps_holding="0x5000", **under("main", "update", "rehash"))
    document.at(0, count=100, span=1, ps_holding="0x5000", **under("main", "tidy"))
    document.at(1, count=600, span=1, state="blocked", syscall="fsync", ps_file=file,
                **under("main", "save", "fsync"))
    for thread in range(2, 10):
        document.at(0, count=2000, span=2, thread=thread, ps_lock="none", **blocked,
                    **under("main", "idle", "pthread_cond_wait"))
    document.task(0, writes=30, writtenbytes=30 << 20)
    document.task(1, reads=2000, readbytes=2000 << 10)
    document.used(0, 1, reads=2000, read_bytes=2000 << 10)
    document.used(1, 2, writes=30, written_bytes=30 << 20)
    return document.write(path)


def tables(*arguments):
    return {table["kind"]: {row["label"]: row["samples"][0] for row in table["rows"]}
            for table in as_json("--waits", *arguments)["breakdowns"]}


def findings(*arguments):
    return {each["kind"]: f"{each['headline']} {each['detail']}"
            for each in as_json(*arguments)["findings"]}


def transfers(*arguments):
    return re.findall("^I/O +(.*)", run("psprocess", "--overview", *arguments).stdout, re.M)


def test_every_format_has_the_same_tables():
    expected = {
        "file-wait": {"/data/journal": 600},
        "file-waiter": {"/data/journal: fsync < save < main": 600},
        "lock-wait": {"lock at 0x5000": 800},
        "lock-waiter": {"lock at 0x5000: pthread_mutex_lock < serve < main": 800},
        # So small a part of a holder's samples may have been taken outside the lock.
        "lock-holder": {"lock at 0x5000: rehash < update < main": 900, "(other)": 100}}
    validate(server())
    assert tables("w.xml") == expected
    rows = {(kind, label, samples) for kind in expected
            for label, samples in expected[kind].items()}
    assert rows == {(each["table"], each["name"], int(each["samples"])) for each in csv.DictReader(
        io.StringIO(formatted("csv", "--waits", "w.xml"))) if each["table"] in expected}
    assert {(label, int(samples)) for samples, label in re.findall(
        r"^ +(\d+) +[\d.]+% +[\d.]+%  (.*)$", report("--waits", "w.xml").text, re.M)} == {
            row[1:] for row in rows}
    plain = report("w.xml")
    assert plain.table("File Wait") == expected["file-wait"]
    assert plain.table("Lock Wait") == expected["lock-wait"]
    run("psprocess", "--format", "pprof", "-o", "w.pb.gz", "w.xml")
    with gzip.open("w.pb.gz") as stream:
        strings = stream.read()
    assert all(word in strings for word in (b"holding", b"lock at 0x5000", b"/data/journal"))


def test_the_overview_names_the_lock_and_the_syncs_among_idle_threads():
    found = findings(server())
    assert found["contention"] == (
        "Waiting for the lock at 0x5000 takes 4% of the wall-clock time. 800 of 18400 samples. "
        "That is 0.80 s, most often in serve. Its holder was seen in rehash < update < main.")
    assert "most often in save. Most of it is for /data/journal." in found["syncs"]
    assert "blocked" not in found
    assert "contention" not in findings(server("calm.xml", waited=15))
    for finding in as_json("w.xml")["findings"]:
        run(*shlex.split(finding["command"] or "true"))


def test_without_stacks_only_a_lock_counts_as_locks():
    document = Document(WALL).add(CODE.at("main"), 10)
    for thread, lock in enumerate(["none", "0x5000"], 1):
        document.add(CODE.at("idle"), 100 * thread, thread=thread, state="blocked", syscall="futex",
                     ps_lock=lock)
    assert report("--activity", document.write("w.xml")).table("Activity") == dict(
        compute=10, sleep=100, locks=200)


@pytest.mark.parametrize("agent", ["agent.so", "agent-heap.so"])
def test_the_agents_locks_are_not_taken_for_the_programs(agent):
    image = Image.binary(prefix() / "lib/psprof" / agent)
    document = Document(WALL).add(image.at("pthread_create"), 10)
    for address in re.findall(r"^0*(\w+) b lock(?:\.|$)", run("nm", image.path).stdout, re.M)[:2]:
        document.add(image.at("pthread_create"), 400, thread=1, state="blocked", syscall="futex",
                     ps_lock=f"0x{address}", ps_lockimage=0)
    run("psprocess", "--pack", "-o", "packed.xml", document.write("w.xml"))
    for name in ("w.xml", "packed.xml"):
        assert tables(name)["lock-wait"] == {"(psrun's own lock)": 800}
        assert "a cost of measuring" in " ".join(report("--overview", name).text.split())


def test_filters():
    server()
    assert formatted("folded", "--only", "lock=0x5000", "w.xml") == (
        "main;serve;pthread_mutex_lock 800\n")
    assert report("--only", "holding=lock at 0x5000", "w.xml").functions == dict(
        rehash=900, tidy=100)
    for name in ("/data/journal", "journal", "/data/*"):
        assert report("--only", f"file={name}", "w.xml").functions == dict(fsync=600)
    assert tables("--from", "1.5", "w.xml")["file-wait"] == {"/data/journal": 300}
    assert tables("--only", "thread=0", "w.xml")["lock-wait"] == {}
    assert "--waits lists" in run("psprocess", "--only", "lock=none", "w.xml", status=1).stderr
    Document().add(CODE.at("main")).write("cpu.xml")
    assert "psrun --wall" in run("psprocess", "--waits", "cpu.xml", status=1).stderr


def test_ranks_are_compared():
    server("job/0.xml", rank=0, ranks=2)
    server("job/1.xml", rank=1, ranks=2, waited=200)
    [[row]] = [table["rows"] for table in as_json("--by", "rank", "job")["breakdowns"]
               if table["kind"] == "lock-wait"]
    assert (row["min"], row["max"], row["max_in"]) == (200e6, 800e6, "rank 0")
    assert tables("--only", "rank=1", "job")["lock-wait"] == {"lock at 0x5000": 200}


def with_helpers(path="w.xml"):
    """Two threads work and write, and two of MPI's poll throughout."""
    mpi = Image.named("/lib/libmpi.so.40", "listener", "PMPI_Barrier")
    libc = Image.named("/lib/libc.so.6", "start_thread", "poll")
    document = TimedDocument(WALL)
    document.at(0, count=200, span=2, site=mpi.at("PMPI_Barrier"), stack=[CODE.at("main")])
    for thread, waited in enumerate([300, 100]):
        document.at(0, count=waited, span=2, thread=thread, state="blocked", syscall="fsync",
                    ps_file="/data/journal", **under("main", "save", "fsync"))
    for thread, file in enumerate(["anon_inode:[eventfd]", "(several descriptors)"], 2):
        document.at(0, count=1000 * thread, span=2, thread=thread, state="blocked", syscall="poll",
                    ps_file=file, site=libc.at("poll"),
                    stack=[libc.at("start_thread"), mpi.at("listener")])
    return document.write(path)


def test_helper_threads_are_set_apart_and_can_be_seen():
    found = tables(with_helpers())
    assert list(found["file-wait"].items()) == [("/data/journal", 400), ("helper threads", 5000)]
    assert list(found["file-waiter"]) == ["/data/journal: fsync < save < main", "helper threads"]
    fields = report("--waits", "w.xml").fields
    assert fields["Helper Threads Waited For"] == "(several descriptors), anon_inode:[eventfd]"
    assert tables(*fields["To See Their Waits"].split(), "w.xml")["file-wait"] == {
        "(several descriptors)": 3000, "anon_inode:[eventfd]": 2000}
    [rows] = [table["rows"] for table in as_json("--waits", "--by", "thread", "w.xml")["breakdowns"]
              if table["kind"] == "file-wait"]
    assert [(row["min"], row["mean"], row["max"]) for row in rows] == [
        (100e6, 200e6, 300e6), (2000e6, 2500e6, 3000e6)]
    assert "Set Apart" not in report("--waits", server()).text


def test_the_page_sets_helper_threads_apart_in_a_range_too(page):
    page.open(with_helpers())
    page.visit("#activity?from=0&to=1")
    assert [(row["File, Pipe or Socket"], row["Samples"]) for row in page.rows(
        "File Wait Summary")] == [("/data/journal", "200"), ("helper threads", "2,500")]


def test_transfers_are_of_what_is_shown():
    assert transfers(server()) == ["2000 reads of 1.0 KB (2.0 MB), and 30 writes of 1.0 MB (30 MB)"]
    assert transfers("--only", "thread=0", "w.xml") == ["no reads, and 30 writes of 1.0 MB (30 MB)"]
    assert transfers("--to", "0.5", "w.xml") == ["1000 reads of 1.0 KB (1.0 MB), and no writes"]
    assert transfers("--focus", "save", "w.xml") == []
    assert '"transfer","write"' in formatted("csv", "--waits", "w.xml")


@pytest.mark.parametrize("size, file, others_bytes, is_found", [
    (8, "/data/log", 0, True), (8, "/data/log", 1 << 30, True), (65536, "/data/log", 0, False),
    (8, "pipe:[7] (standard output)", 0, False)])
def test_small_writes_are_blamed_only_where_their_number_costs(size, file, others_bytes, is_found):
    document = Document(WALL)
    document.add(count=500, state="blocked", syscall="pwrite64", ps_file=file,
                 **under("main", "save", "pwrite"))
    document.add(count=900, **under("main", "tidy", "pread"))
    document.add(count=900, thread=1,
                 **under("main", "update", "pwrite" if others_bytes else "tidy"))
    document.task(0, writes=100000, writtenbytes=100000 * size)
    document.task(1, writes=1, writtenbytes=others_bytes)
    finding = findings(document.write("w.xml")).get("small-writes")
    assert bool(finding) == is_found
    assert not is_found or re.search(
        "0.50 s, most often in save. There are 10000. writes of 8 B", finding)


def names_of_locks(program, *places):
    """Each place is a symbol and an offset."""
    image = Image.binary(program)
    starts = {name: int(start, 16) for start, name in
              re.findall(r"^(\w+) [bBdD] (.*)$", run("nm", "-C", program).stdout, re.M)}
    document = Document(WALL)
    document.add(CODE.at("main"))
    document.images[image] = 1
    for count, (name, offset) in enumerate(reversed(places), 1):
        document.add(CODE.at("main"), count, state="blocked", syscall="futex",
                     ps_lock=hex(starts[name] + offset), ps_lockimage=1)
    return list(report(document.write("w.xml")).table("Lock Wait"))


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_lock_is_named_by_its_type_or_else_its_offset(compiler):
    places = [("table", 8 + 24), ("store::shards", 0), ("plain", 0)]
    flags = ["-Wno-unknown-pragmas"]
    assert names_of_locks(build("stuck_on_locks.cc", *flags, compiler=compiler), *places) == [
        "table.buckets[0][0].guard", "store::shards[0]", "plain"]
    if compiler == "g++":
        run("strip", "-g", "-o", "bare", build("stuck_on_locks.cc", *flags, compiler=compiler))
        assert names_of_locks("bare", *places) == ["table+0x20", "store::shards", "plain"]


def test_fortran_locks():
    assert names_of_locks(build("lock_variables.f90"), ("__grid_MOD_guards", 12),
                          ("__grid_MOD_cells", 24)) == ["grid::guards(3)", "grid::cells(2).guard"]


def test_a_lock_in_a_binary_that_is_gone():
    document = Document(WALL).add(Image("/gone/libq.so", build_id="abcd").at(0x10))
    document.add(CODE.at("main"), state="blocked", ps_lock="0x4040", ps_lockimage=0)
    assert report(document.write("w.xml")).table("Lock Wait") == {"libq.so+0x4040": 1}
    document.add(CODE.at("main"), state="blocked", ps_lock="0x4040", ps_lockimage=9)
    assert "image" in run("psprocess", document.write("w.xml"), status=1).stderr


def test_paths_stay_text():
    validate(server(file=HOSTILE))
    assert report("w.xml").table("File Wait") == {PRINTED: 600}
    assert run("psprocess", "--overview", "w.xml").stdout.replace("\n", "").isprintable()
    [in_json] = tables("w.xml")["file-wait"]
    [in_csv] = [each["name"] for each in csv.DictReader(io.StringIO(formatted("csv", "w.xml")))
                if each["table"] == "file-wait"]
    assert all(name.startswith(' /<img src=x onerror=alert(1)></script>",') and name.endswith(" ")
               for name in (in_json, in_csv))


def test_the_page_has_the_tables_also_of_a_range(page):
    page.open(server(file=HOSTILE))
    assert "I/O: 2000 reads of 1.0 KB (2.0 MB), and 30 writes of 1.0 MB (30 MB)" in page.texts(
        "footer")
    page.click("See the waits")
    [row] = page.rows("File Wait Summary")
    assert row["File, Pipe or Socket"].startswith(" /<img src=x") and row["Samples"] == "600"
    assert page.texts("img") == []
    page.visit("#activity?from=0.5&to=1.25")
    assert [chromium.column(page.rows(title), "Samples") for title in (
        "File Waiters", "Lock Wait Summary", "Lock Holders, While Others Wait")] == [
            ["150"], ["400"], ["450", "50"]]

"""The text report: its layout, its bytes, its notes, and psprocess's command line."""
import fcntl
import itertools
import os
import pty
import random
import re
import resource
import struct
import subprocess
import termios
import time
import tty
from pathlib import Path

import pytest

from documents import CLOCK, CYCLES, FAULTS, INSTRUCTIONS, Document, Event, Image, flat
from examples import abroad
from harness import build, finish, report, run, start

MISSES = Event("PAPI_L2_LDM", 10000, class_name="PAPI", description="Level 2 load misses")
LAYOUT = """\
PerfSuite Hardware Performance Summary Report

Version                      : 1.0
Created                      : Tue Mar 03 09:15:42 UTC 2026
Generator                    : psprocess VERSION
XML Source                   : a.xml
Executable                   : /opt/solver

Execution Information
================================================================================
Date                         : Tue Mar 03 09:15:40 UTC 2026
Host                         : node1
Process ID                   : 4711
User                         : user
Command                      : ./solver
Exit Status                  : 0
Runs                         : 1

Processor and System Information
================================================================================
Node CPUs                    : 8
Vendor                       : Example
Family                       : (unknown)
Brand                        : Example CPU
CPU Revision                 : 1
Clock (MHz)                  : 2000.000
Memory (MB)                  : 16000.00
Pagesize (KB)                : 4

Cache Information
================================================================================
Cache levels                 : 2
--------------------------------
Level 1
Type                         : data
Size (KB)                    : 32
Linesize (B)                 : 64
Associativity                : 8
--------------------------------
Level 2
Type                         : unified
Size (KB)                    : 1024
Linesize (B)                 : 64
Associativity                : 8

Profile Information
================================================================================
Class                        : PAPI
Event                        : PAPI_L2_LDM (Level 2 load misses)
Period                       : 10000
Samples                      : 300
Domain                       : user
Run Time                     : 2.00 (seconds)
Min Self %                   : (all)
Lost Samples                 : 0
Unknown Samples              : 0 (0.00%)
Sampled Events               : 3000000
CPU Time                     : 2.00 (seconds)
Rate Achieved                : 150 (samples a CPU-second)

Module Summary
--------------------------------------------------------------------------------
 Samples   Self %  Total %  Module

     300  100.00%  100.00%  [solver]

File Summary
--------------------------------------------------------------------------------
 Samples   Self %  Total %  File

     300  100.00%  100.00%  ??

Function Summary
--------------------------------------------------------------------------------
 Samples   Self %  Total %  Function

     100   33.33%   33.33%  Zeta
     100   33.33%   66.67%  alpha
     100   33.33%  100.00%  relax

Function:File:Line Summary
--------------------------------------------------------------------------------
 Samples   Self %  Total %  Function:File:Line

     100   33.33%   33.33%  Zeta:??:0
     100   33.33%   66.67%  alpha:??:0
     100   33.33%  100.00%  relax:??:0
"""
SAMPLES = {"relax": 700, "dgemm_": 200, "setup": 60, "main": 40}


def test_layout():
    flat("a.xml", dict(relax=100, alpha=100, Zeta=100), MISSES, executable="/opt/solver")
    assert re.sub(r"psprocess [\d.]+", "psprocess VERSION", report("a.xml").text) == LAYOUT


def on_terminal(columns, *command):
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 5, columns, 0, 0))
    process = start(*command, stdout=theirs, stdin=theirs, env={"TERM": "xterm-256color"})
    os.close(theirs)
    shown = b""
    with pytest.raises(OSError):
        while True:
            shown += os.read(ours, 65536)
    os.close(ours)
    finish(process)
    return shown


@pytest.mark.parametrize("view", [[], ["--tree"], ["--by", "thread"]], ids=str)
def test_same_bytes_everywhere(view):
    code = Image.named("[solver]", "main", "größe", "Zeta", "x" * 300)
    document = Document()
    for thread, name in enumerate(code.symbols):
        document.add(code.at(name), 1234567, stack=[code.at("main")], thread=thread)
    command = ["psprocess", *view, document.write("a.xml")]
    piped = run(*command, text=False).stdout
    assert "größe".encode() in piped and b"x" * 300 in piped

    assert on_terminal(20, *command) == piped
    assert on_terminal(500, *command) == piped
    with open("redirected", "wb") as file:
        run(*command, stdout=file)
    assert run(*command, "-o", "named.html").stdout == ""
    assert Path("redirected").read_bytes() == Path("named.html").read_bytes() == piped
    os.utime("a.xml", (0, 0))
    for settings in (dict(LC_ALL="C"), dict(LC_ALL="C.UTF-8", COLUMNS="10"), abroad()):
        assert run(*command, env=settings, text=False).stdout == piped


def test_long_work_shows_progress_on_a_terminal():
    document = flat("a.xml", SAMPLES).read_text()
    ours, theirs = pty.openpty()
    process = start("psprocess", "-", stdin=subprocess.PIPE, stderr=theirs, env={"TERM": "xterm"})
    # More than a pipe holds, so psprocess has begun to read when the wait begins.
    process.stdin.write(document + "<!-- -->" * 40000)
    process.stdin.flush()
    time.sleep(1.1)
    text = finish(process).stdout
    os.write(theirs, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(ours, 4096)
    assert re.fullmatch(rb"\r\x1b\[Kpsprocess: .*\r\x1b\[Kend", shown)
    assert text == run("psprocess", "-", input=document).stdout
    os.close(ours)
    os.close(theirs)


def random_document(chance, rank):
    images = [Image.named(f"[{name}]", "init", "step", name) for name in "abc"]
    sites = [image.at(name, offset) for image in images for name in image.symbols
             for offset in (0, 8)]
    document = Document(rank=rank, ranks=3, host=f"node{rank % 2}")
    for _ in range(40):
        document.add(chance.choice(sites), chance.randint(1, 3), thread=chance.randint(0, 1),
                     event=chance.choice([CLOCK, FAULTS]),
                     stack=chance.choices(sites, k=chance.randint(0, 4)))
    return document.write(f"{rank}.xml")


@pytest.mark.parametrize("view", ["--inline", "--tree", "--callers=step", "--by=host"])
def test_order_of_files_does_not_matter(view):
    chance = random.Random(view)
    files = [random_document(chance, rank) for rank in range(3)]
    assert len({report(view, *order).text for order in itertools.permutations(files)}) == 1


def test_failed_writes_are_errors():
    flat("a.xml", SAMPLES)
    with open("/dev/full", "w") as full:
        assert "No space left" in run("psprocess", "a.xml", stdout=full, status=1).stderr
    reader, writer = os.pipe()
    os.close(reader)
    assert run("psprocess", "a.xml", stdout=writer, status=1).stderr == ""
    os.close(writer)
    assert "missing" in run("psprocess", "-o", "missing/out", "a.xml", status=1).stderr

    Path("out").write_text("the last report")
    result = run("psprocess", "-o", "out", "a.xml", status=1,
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert "too large" in result.stderr
    assert Path("out").read_text() == "the last report"
    assert sorted(os.listdir()) == ["a.xml", "out"]


def test_output_never_replaces_an_input():
    before = flat("a.xml", SAMPLES).read_bytes()
    assert "also an input" in run("psprocess", "-o", "./a.xml", ".", status=2).stderr
    assert Path("a.xml").read_bytes() == before


@pytest.mark.parametrize("view", [[], ["--tree"], ["--by", "thread"], ["--diff", "a.xml"]], ids=str)
def test_control_bytes_are_made_printable(view):
    nasty = "a\x1b[2J\n\udcff%s"
    code = Image.named(f"[{nasty}]", nasty)
    document = Document(arguments=[nasty], annotation=nasty, remarks=[nasty])
    document.add(code.at(nasty), 500, stack=[code.at(nasty)]).write("a.xml")
    text = run("psprocess", *view, "a.xml", text=False).stdout
    assert re.fullmatch(rb"[ -~\n]*", text)
    assert rb"  a\x1b[2j\x0a\xff%s" in text.lower()


def test_hidden_rows_become_one():
    flat("a.xml", SAMPLES)
    assert report("--top", 2, "a.xml").functions == {"relax": 700, "dgemm_": 200, "(other)": 100}
    assert report("--top", 4, "a.xml").functions == SAMPLES
    limited = report("-t", "6%", "a.xml")
    assert limited.fields["Min Self %"] == "6.00"
    assert limited.rows("Function")[2:] == [(60, 6, 96, "setup"), (40, 4, 100, "(other)")]
    limited.assert_adds_up()


@pytest.mark.parametrize("total", [800, 20000])
def test_shares_round_as_printf_does(total):
    samples = {f"f{count}": count for count in range(1, 40, 2)}
    result = report(flat("a.xml", dict(samples, rest=total - sum(samples.values()))))
    for row in result.rows("Function"):
        assert row.self_percent == float(f"{100 * row.samples / total:.2f}")


def test_brief_leaves_out_the_machine():
    text = report("-b", flat("a.xml", SAMPLES)).text
    assert "Node CPUs" not in text and "Cache levels" not in text and "Process ID" in text


def test_amounts_weigh_each_period():
    flat("a.xml", {"often": 300}, job="a")
    flat("b.xml", {"seldom": 100}, CLOCK._replace(period=9_000_000), job="b")
    merged = report("a.xml", "b.xml")
    assert merged.rows("Function") == [(100, 75, 75, "seldom"), (300, 25, 100, "often")]
    assert (merged.fields["Period"], merged.fields["Runs"]) == ("1000000 to 9000000", "2")
    assert report("--units", "amount", "a.xml", "b.xml").section("Function Summary") == (
        " Seconds   Self %  Total %  Function\n\n"
        "   0.900   75.00%   75.00%  seldom\n"
        "   0.300   25.00%  100.00%  often\n\n")


def test_run_time_of_ranks_intervals_and_runs():
    for rank, wall in enumerate([2, 5]):
        flat(f"job/{rank}.xml", SAMPLES, rank=rank, ranks=3, wall=wall)
    for interval in range(3):
        flat(f"every/{interval}.xml", SAMPLES, job="every", start=1000 + interval, wall=1)
    assert report("job").fields["Ranks"] == "2 of 3"
    assert [report(*folders).fields["Run Time"].split()[0]
            for folders in (["job"], ["every"], ["job", "every"])] == ["5.00", "3.00", "8.00"]


def test_a_column_for_each_event():
    code = Image.named("[solver]", "relax", "wait")
    document = Document(CYCLES).add(code.at("relax"), 300).add(code.at("wait"), 100)
    document.add(code.at("relax"), 200, event=INSTRUCTIONS).write("a.xml")
    Document(MISSES, job="later").add(code.at("relax"), 500).write("b.xml")
    titles, _, relax, wait, *_ = report("b.xml", "a.xml").section("Function Summary").split("\n")
    assert titles.split()[5:] == ["PAPI_L2_LDM", "PAPI_TOT_INS", "CPI", "L2_LDM/kI", "Function"]
    assert relax.split() == "300 75.00% 75.00% 500 100.00% 200 100.00% 1.50 25.00 relax".split()
    assert wait.split()[-3:] == ["-", "-", "wait"]
    assert titles.index("Function") == relax.index("relax") == wait.index("wait")


def test_ratios_allow_for_the_runs_of_each_event():
    for job, event in enumerate([CYCLES, CYCLES, CYCLES, INSTRUCTIONS]):
        flat(f"{job}.xml", dict(relax=300 if event is CYCLES else 200), event, job=job)
    assert report(".").fields["CPI"] == "1.50 (cycles an instruction)"


@pytest.fixture
def namesakes():
    program = build("namesakes.c", build("namesakes.c", "-c", "-DSECOND"))
    listed = re.findall(r"^(\w+) t (\w+)$", run("nm", "-n", program).stdout, re.M)
    return Image.binary(program), [(name, int(start, 16)) for start, name in listed]


def test_namesakes_are_told_apart_and_copies_joined(namesakes):
    image, statics = namesakes
    document = Document()
    for name, address in statics:
        if name in ("helper", "copied"):
            document.add(image.at(address), 100)
    for module in ("[a]", "[b]"):
        document.add(Image.named(module, "init").at("init"), 10)
    assert report(document.write("a.xml")).functions == {
        "copied": 200, "helper (first.c)": 100, "helper (second.c)": 100,
        "init ([a])": 10, "init ([b])": 10}


def test_inlined_calls(namesakes):
    image, _ = namesakes
    site = image.at_line(10, "first.c")
    Document().add(site, 100, stack=[Image.named("[c]", "start").at("start")]).write("a.xml")
    plain, inline = report("a.xml"), report("--inline", "a.xml")
    assert (plain.functions, inline.functions) == ({"main": 100}, {"folded": 100})
    assert [re.sub(":.*/", ":", line) for line in plain.lines] == ["main:first.c:10"]
    tree = report("--tree", "a.xml").section("Call Tree")
    assert re.findall(r"\d%  ( *[a-z].*)", tree) == ["start", "  main", "    folded (inlined)"]


def test_a_template_is_found_by_its_plain_name():
    code = Image.named("[solver]", "main", "float grid::relax<float>(int)", "void prerelax<int>()")
    document = Document()
    for name in code.symbols:
        document.add(code.at(name), 100, stack=[code.at("main")])
    for name in ("relax", "grid::relax", "relax<float>"):
        assert re.findall("Callers of (.*)", report("--callers", name, document.write("a.xml")).text
                          ) == ["float grid::relax<float>(int)"]


def test_rate_and_lost_samples():
    result = report(flat("a.xml", SAMPLES, CLOCK._replace(lost=250, interrupts=250)))
    assert result.fields["Lost Samples"] == "250"
    assert result.fields["Rate Achieved"] == "250 (samples a CPU-second)"
    assert "250 samples of cpu-clock (20.00%) were lost" in result.notes


@pytest.mark.parametrize("samples, settings, note", [
    (SAMPLES, dict(system=1, remarks=[("Use -d all.", 1)]),
     "- 1.00 s of CPU time (50.0%) was not sampled. Use -d all."),
    (SAMPLES, dict(remarks=[("One.", 0.02), ("Two.", 0.02)]), "(2.0%) was not sampled. Two."),
    (SAMPLES, dict(remarks=["Threads were crowded."]), "- Threads were crowded."),
    (SAMPLES, dict(ending="signaled", status=11), "cut short by signal 11"),
    (SAMPLES, dict(ending="partial"), "partial"),
    ({"main": 12}, {}, "Too few samples of cpu-clock (12)"),
    ({}, dict(wall=0.001), "too soon for a sample"),
    ({}, dict(wall=3, user=0.001), "--wall"),
    ({}, dict(wall=3, user=3), "A lower period, with psrun -t"),
])
def test_notes(samples, settings, note):
    assert note in report(flat("a.xml", samples, **settings)).notes


def test_unsampled_time_is_that_of_the_chosen_ranks():
    for rank in range(2):
        flat(f"{rank}.xml", SAMPLES, rank=rank, ranks=2, system=rank + 1,
             remarks=[("Use -d all.", rank + 1)])
    assert "3.00 s of CPU time (60.0%)" in report(".").notes
    chosen = report("--only", "rank=0", ".")
    assert "1.00 s of CPU time (50.0%)" in chosen.notes
    assert chosen.fields["CPU Time"] == "5.00 (seconds, with what --only left out)"


def test_a_sound_profile_has_no_notes():
    assert "Notes" not in report(flat("a.xml", SAMPLES, remarks=[("Slight.", 0.02)])).text


def test_unknown_samples_by_cause_and_region():
    anonymous = Image("[anonymous]", "anonymous")
    document = Document().add(Image.named("[solver]", "main").at("main"), 100)
    document.add(anonymous.at(0x7F0000100000), 50).add(anonymous.at(0x7F0000100000), 30, pid=9)
    document.add(Image("/gone/libx.so", build_id="ab" * 20).at(0x123456), 20).write("a.xml")
    plain = report("a.xml")
    assert plain.fields["Unknown Samples"] == "100 (50.00%)" and "--unknown" in plain.notes

    result = report("--unknown", "a.xml")
    causes, regions = (re.findall(r"^ +(\d+) .*%  (.*)", result.section(f"Unknown Samples by {by}"),
                                  re.M) for by in ("Cause", "Region"))
    assert causes == [("80", "anonymous code"), ("20", "missing binary")]
    assert regions == [
        ("50", "solver (4711): [anonymous] 0x7f0000100000-0x7f00001fffff (anonymous code)"),
        ("30", "solver (9): [anonymous] 0x7f0000100000-0x7f00001fffff (anonymous code)"),
        ("20", "solver (4711): /gone/libx.so 0x100000-0x1fffff (missing binary)")]
    assert "perf-PID.map" in result.notes and "--search-path" in result.notes


def test_validate_names_every_bad_file():
    flat("good.xml", SAMPLES)
    assert run("psprocess", "--validate", "good.xml").stdout == ""
    for name in ("a.xml", "z.xml"):
        Path(name).write_text("<hwpcreport")
    errors = run("psprocess", "--validate", ".", status=1).stderr
    assert "a.xml" in errors and "z.xml" in errors and "good.xml" not in errors


@pytest.mark.parametrize("arguments", [
    "", "--nonsense a.xml", "--top 0 a.xml", "-t 101 a.xml", "-t x a.xml", "--units feet a.xml",
    "--by core a.xml", "--format pdf a.xml", "-x --format json a.xml", "--only rank a.xml", "- -",
    "--diff a.xml", "--diff a.xml a.xml a.xml", "--fail-above 5 a.xml", "--diff -x a.xml a.xml",
    "--diff --loops a.xml a.xml", "--diff --format pprof a.xml a.xml", "--validate -o x a.xml",
    "--extract -c a.xml", "-c --tree a.xml", "--format callgrind --by rank a.xml",
    "--inverted a.xml", "--format folded --loops a.xml", "--only state=idle a.xml",
    "--source f --disasm g a.xml", "--format csv --tree a.xml", "--format csv --disasm f a.xml"])
def test_wrong_usage(arguments):
    flat("a.xml", SAMPLES)
    result = run("psprocess", *arguments.split(), status=2)
    assert result.stdout == "" and result.stderr.startswith("psprocess: ")


@pytest.mark.parametrize("arguments, remedy", [
    ("--tree a.xml", "psrun -g"), ("--callers main a.xml", "psrun -g"),
    ("--tree counts.xml", "without --count"), ("--format folded counts.xml", "text"),
    ("--diff counts.xml a.xml", "without --count"), ("-m metrics.xml a.xml", "psrun --count")])
def test_views_that_the_documents_cannot_give(arguments, remedy):
    flat("a.xml", SAMPLES)
    Document(counts={"PAPI_TOT_CYC": 1}).write("counts.xml")
    assert remedy in run("psprocess", *arguments.split(), status=1).stderr


@pytest.mark.parametrize("target, shown",
                         [("command", "(still running)"), ("machine", "(unknown)")])
def test_only_a_command_is_known_to_run_on(target, shown):
    document = flat("a.xml", {"main": 1}, target=target, ending="detached")
    assert report(document).fields["Exit Status"] == shown


def test_start_up_code_is_not_taken_for_a_build_without_lines():
    program = Image.binary(build("hot_loop.c"))
    result = report(Document().add(program.at("_start"), 200).write("a.xml"))
    assert result.functions == {"_start": 200}
    assert "no line information" not in result.notes

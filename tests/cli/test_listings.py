"""--disasm, --source, --skid and --stalls, on generated documents with known answers."""
import os
import platform
import re
from collections import namedtuple
from pathlib import Path

import pytest

from binaries import SOURCES, addresses_of, names_program, sample_each, summary
from documents import CLOCK, CYCLES, FAULTS, INSTRUCTIONS, Document, Event, Image, flat
from harness import build, line_of, report, run

Line = namedtuple("Line", "hot samples offset bytes text")
MISSES = Event("PAPI_L2_TCM", 1000, skid="memory")
# Offsets in flow.s's stride.
LOAD, ADD, LEA, DEC, RET = 2, 5, 8, 13, 18


def flow(*flags):
    if platform.machine() != "x86_64":
        pytest.skip("flow.s is for x86-64")
    return Image.binary(build("flow.s", "-shared", "-Wl,--build-id", *flags))


def document_of(image, function, samples, path="a.xml", event=CLOCK, **settings):
    document = Document(event, **settings)
    for offset, count in samples.items():
        document.add(image.at(function, offset), count)
    return document.write(path)


def view(*arguments):
    return run("psprocess", "-b", *arguments).stdout


def instructions(text):
    rows = re.findall(r"^(##|  ) *(\d*) .*?\+0x(\w+) +((?:\w\w )+) +(.*)$", text, re.M)
    return [Line(mark == "##", int(samples or 0), int(offset, 16), code.strip(),
                 " ".join(words.split())) for mark, samples, offset, code, words in rows]


def totals(text):
    """The samples of each block and loop, by its description."""
    rows = re.findall(r"^(?:--|==) *(\d*) .*?((?:Block|Loop) .*)$", text, re.M)
    return {name: int(samples or 0) for samples, name in rows}


def sampled(text):
    return {line.offset: line.samples for line in instructions(text) if line.samples}


def test_instructions_blocks_and_nested_loops():
    text = view("--disasm", "nest", document_of(flow(), "nest", {0: 1, 2: 4, 8: 80, 18: 15}))
    assert instructions(text)[:5] == [
        Line(False, 1, 0, "31 c0", "xor %eax,%eax"),
        Line(False, 4, 2, "48 89 f1", "mov %rsi,%rcx"),
        Line(False, 0, 5, "48 03 07", "add (%rdi),%rax"),
        Line(True, 80, 8, "48 ff c9", "dec %rcx"),
        Line(False, 0, 11, "75 f8", "jne nest+0x5")]
    assert [line.offset for line in instructions(text) if line.hot] == [8, 18]
    assert re.findall(r"call .*?(\S+)$", text, re.M) == ["helper", "puts@plt", "abort@got"]
    assert re.search(rf"^## +80 +80.00% +\[{line_of('flow.s', 'dec %rcx')}\] +nest\+0x8 ", text,
                     re.M)
    assert totals(text) == {
        "Block 1": 1, "Loop 1: blocks 2-4": 99, "Block 2, in loop 1": 4,
        "Loop 2, in loop 1: block 3": 80, "Block 3, in loop 2": 80, "Block 4, in loop 1": 15,
        "Block 5": 0}


def test_a_loop_through_an_indirect_jump():
    text = view("--disasm", "dispatch", document_of(flow(), "dispatch", {2: 3, 9: 4}))
    assert "jmp *(%rsi,%rcx,8) <indirect jump, targets unknown>" in \
        [line.text for line in instructions(text)]
    assert totals(text) == {"Block 1": 0, "Loop 1: 2 of blocks 2-4": 7, "Block 2, in loop 1": 3,
                            "Block 3": 0, "Block 4, in loop 1": 4, "Block 5": 0}


def test_stripped_code():
    original = flow()
    run("strip", "-o", "lean", original.path)
    lean = Image.binary("lean", original.path)
    name = f"lean+{original.symbols['helper'][0]:#x}"
    Document().add(lean.at("helper", 7), 2).add(lean.at("nest")).write("a.xml")
    assert instructions(view("--disasm", name, "a.xml"))[1] == Line(True, 2, 7, "c3", "ret")
    assert f"call   {name}\n" in view("--disasm", "nest", "a.xml")


@pytest.mark.parametrize("flags", [["-O2"], ["-m32"]])
def test_the_bytes_are_objdumps(flags):
    if "-m32" in flags and run("gcc", "-m32", "-x", "c", "-", input="int main(){}",
                               status=None).returncode:
        pytest.skip("gcc cannot build 32-bit programs")
    program = names_program(*flags)
    addresses = addresses_of(program, {"exported"})
    listed = instructions(view("--disasm", "exported", sample_each(program, addresses)))
    dump = run("objdump", "-w", "--disassemble=exported", program).stdout
    expected = re.findall(r"^ +(\w+):\t[^\t]*\t(\S+)", dump, re.M)
    assert [(addresses[0] + line.offset, line.text.split()[0]) for line in listed] == \
        [(int(address, 16), mnemonic) for address, mnemonic in expected]
    assert sum(line.samples for line in listed) == len(addresses)


def test_a_misspelt_function_gets_the_nearest_names():
    document = document_of(flow(), "stride", {ADD: 1})
    assert "nearest name is stride" in run("psprocess", "--disasm", "strife", document,
                                           status=1).stderr


def test_code_that_cannot_be_listed_says_why():
    assert "in no file" in view("--disasm", "relax", flat("a.xml", {"relax": 3}))
    program = names_program()
    sample_each(program, addresses_of(program))
    assert "only where it is inlined" in view("--inline", "--disasm", "middle", "all.xml")


def test_each_event_has_a_column():
    image = flow()
    Document().add(image.at("stride", ADD), 30, event=CYCLES).add(
        image.at("stride", ADD), 10, event=INSTRUCTIONS).write("a.xml")
    for option in ("--disasm", "--source"):
        assert re.search(r"^## +30 +100.00% +10 +100.00% +3.00 .*add +%rcx, ?%rax",
                         view(option, "stride", "a.xml"), re.M)


def source_rows(text):
    rows = re.findall(r"^(##|  ) +(?:(\d+) +[\d.]+% +)?(\d+)(?:  (.*))?$", text, re.M)
    return {int(number): (mark == "##", int(samples or 0), words)
            for mark, samples, number, words in rows}


def test_source_that_is_there_moved_newer_or_gone():
    Path("src").mkdir()
    source = Path("src/a.c")
    source.write_bytes(b"volatile int sink;\r\nint main(void)\r\n{\r\n\tsink = 1;\r\n"
                       b"\t/* \x1b[2J */\r\n\tsink = 2;\r\n}")
    os.utime(source, (1, 1))
    run("gcc", "-g", "-o", "a", source)
    image = Image.binary("a")
    Document().add(image.at_line(4), 95).add(image.at_line(6), 5).write("a.xml")
    expected = {1: (False, 0, "volatile int sink;"), 2: (False, 0, "int main(void)"),
                3: (False, 0, "{"), 4: (True, 95, "        sink = 1;"),
                5: (False, 0, r"        /* \x1b[2J */"), 6: (False, 5, "        sink = 2;"),
                7: (False, 0, "}")}
    text = view("--source", "main", "a.xml")
    assert source_rows(text) == expected and "newer" not in text

    os.renames("src", "moved/src")
    text = view("--source", "main", "a.xml")
    assert "not found" in text and source_rows(text)[4] == (True, 95, "")
    for folder in ("moved", "moved/src"):
        assert source_rows(view("--source", "main", "--source-path", folder, "a.xml")) == expected

    os.utime("moved/src/a.c", ns=(0, image.modified + 10**9))
    assert "moved/src/a.c is newer than the binary" in \
        view("--source", "main", "--source-path", "moved", "a.xml")


def test_source_shows_what_was_inlined_from_other_files():
    program = names_program()
    addresses = addresses_of(program, {"exported"})
    result = report("-b", "--source", "exported", sample_each(program, addresses))
    files = [source_rows(result.section(str(SOURCES / name))) for name in ("first.c", "hot.h")]
    assert sum(row[1] for rows in files for row in rows.values()) == len(addresses)
    hot_line = line_of("names/hot.h", "* innermost")
    inlined = source_rows(view("--inline", "--source", "innermost", "all.xml"))
    assert inlined[hot_line][1] == files[1][hot_line][1] > 0


@pytest.mark.parametrize("event, after, note", [
    (CLOCK, {LOAD: 93, ADD: 6, RET: 1}, "moved 96 of the 100 samples of cpu-clock back to the"),
    (MISSES, {LOAD: 99, RET: 1}, "to the nearest memory access"),
    (FAULTS, {LOAD: 3, ADD: 90, LEA: 6, RET: 1}, "moved no samples of page-faults")])
def test_skid_moves_samples_within_their_block(event, after, note):
    before = {LOAD: 3, ADD: 90, LEA: 6, RET: 1}
    document = document_of(flow(), "stride", before, event=event)
    assert sampled(view("--disasm", "stride", document)) == before
    assert sampled(view("--skid", "--disasm", "stride", document)) == after
    result = summary("--skid", document)
    assert note in result.notes
    load_line = line_of("flow.s", "mov (%rdi), %rcx")
    assert [n for name, n in result.lines.items() if name.endswith(f":{load_line}")] == \
        [after[LOAD]]


def test_skid_leaves_stacks_waiting_threads_and_returns_from_calls():
    image = flow()
    stack = [image.at("nest", 17)]
    document = Document(Event("wall-clock", 1000, "wall-ns"))
    document.add(image.at("stride", ADD), 5, stack=stack).add(image.at("nest", 18), 2)
    document.add(image.at("stride", DEC), 7, stack=stack, state="blocked").write("a.xml")
    assert sampled(view("--skid", "--disasm", "stride", "a.xml")) == {LOAD: 5, DEC: 7}
    assert sampled(view("--skid", "--disasm", "nest", "a.xml")) == {18: 2}
    assert view("--skid", "--format", "folded", "a.xml") == view("--format", "folded", "a.xml")


def stalls_document():
    """stride's loop of six instructions ran two million times."""
    image = flow()
    document = Document()
    for offset, event, count in [(ADD, CYCLES, 60), (LOAD, INSTRUCTIONS, 4), (DEC, INSTRUCTIONS, 8),
                                 (ADD, MISSES, 900), (RET, CYCLES, 20), (RET, INSTRUCTIONS, 2),
                                 (RET, MISSES, 1000)]:
        document.add(image.at("stride", offset), count, event=event)
    return document.write("a.xml")


def stall_rows(text):
    return [line.split() for line in text.splitlines() if re.match(r" *\d+ +[\d.]+% ", line)]


def test_stalls():
    text = view("--stalls", "stride", stalls_document())
    assert "estimates" in text and "40 (cycles for each PAPI_L2_TCM)" in text
    assert [row[:8] for row in stall_rows(text)] == [
        ["60000000", "75.00%", "2000000", "5.00", "5.00%", "60.00%", "35.00%", "2:"],
        ["20000000", "25.00%", "2000000", "10.00", "2.50%", "200.00%", "-102.50%", "3:"],
        ["80000000", "100.00%", "-", "5.71", "4.38%", "95.00%", "0.62%", "(total)"]]


def test_stalls_average_each_event_over_its_runs():
    site = flow().at("stride", ADD)
    for job, event in enumerate([CYCLES, CYCLES, CYCLES, INSTRUCTIONS]):
        Document(event, job=job).add(site, 60 if event is CYCLES else 12).write(f"runs/{job}.xml")
    assert stall_rows(view("--stalls", "stride", "runs"))[0][:4] == [
        "60000000", "100.00%", "2000000", "5.00"]


@pytest.mark.parametrize("vendor, cost", [("Intel", 200), ("AMD", 40), ("Example", None)])
def test_cache_misses_cost_what_they_count_on_that_cpu(vendor, cost):
    site = flow().at("stride", ADD)
    document = Document(CYCLES).add(site, 60).add(site, 12, event=INSTRUCTIONS)
    document.add(site, 1, event=INSTRUCTIONS._replace(name="cache-misses"))
    Path("a.xml").write_text(document.xml().replace(">Example<", f">{vendor}<"))
    costs = re.findall(r"(\d+) \(cycles for each cache-misses", view("--stalls", "stride", "a.xml"))
    assert costs == ([str(cost)] if cost else [])


def test_stall_costs_are_a_data_file():
    document = stalls_document()
    costs = Path("stall-costs.txt")
    command = ["psprocess", "--stall-costs", costs, "--stalls", "stride", document]
    costs.write_text("width|2\r\ncycles|papi_tot_cyc\ninstructions|PAPI_TOT_INS # all\n")
    assert stall_rows(run(*command).stdout)[0][4:6] == ["10.00%", "90.00%"]
    costs.write_text("width|2\nmiss|many|L2|PAPI_L2_TCM\n")
    assert "stall-costs.txt: line 2: " in run(*command, status=1).stderr
    costs.write_text("width|2\ncycles|PAPI_TOT_CYC\ninstructions|PAPI_TOT_INS\0\nwidth|4\n")
    assert "line 3: it has a NUL byte" in run(*command, status=1).stderr


def test_stalls_need_cycles_and_instructions():
    document = document_of(flow(), "stride", {ADD: 1})
    assert "psrun -e cycles,instructions" in run("psprocess", "--stalls", "stride", document,
                                                 status=1).stderr


def test_stalls_on_real_counters(needs):
    needs("-e", "cycles,instructions")
    Path("a.c").write_text('#include "burn.h"\nint main(void) { BURN(300); }\n')
    run("gcc", "-O1", "-g", "-I", SOURCES.parent, "-o", "a", "a.c")
    run("psrun", "-e", "cycles,instructions", "-o", "a.xml", "./a")
    total = stall_rows(view("--stalls", "main", "a.xml"))[-1]
    assert 0.2 < float(total[3]) < 10
    assert sum(float(share[:-1]) for share in total[4:6]) == pytest.approx(100)


def compared(text):
    """The rows of a comparison, without lines, offsets and operands."""
    rows = [line.split() for line in text.splitlines() if re.search(r"\] +\+0x", line)]
    return [" ".join(word for word in row if not re.match(r"\[|\+0x|.*[%(]|stride", word))
            for row in rows]


def test_two_runs_of_one_build_side_by_side():
    image = flow()
    document_of(image, "stride", {ADD: 900, DEC: 50}, "base.xml")
    document_of(image, "stride", {ADD: 150, DEC: 26}, "new.xml", CLOCK._replace(period=2_000_000))
    assert compared(view("--diff", "--disasm", "stride", "base.xml", "new.xml")) == [
        "xor", "mov", "## 0.900 0.300 -0.600 real add", "lea", "nop",
        "## 0.050 0.052 +0.002 noise dec", "jne", "ret"]


def test_bytes_side_by_side_are_called_bytes():
    event = Event("heap-allocated", 4096, "bytes", "none")
    files = [document_of(flow(), "stride", {ADD: 9}, name, event) for name in ("a.xml", "b.xml")]
    assert report("--diff", "--disasm", "stride", *files).fields["Amounts"].startswith("bytes ")


def test_two_builds_side_by_side():
    document_of(flow(), "stride", {ADD: 900, DEC: 50}, "base.xml")
    document_of(flow("-Wa,--defsym,REBUILT=1"), "stride", {ADD: 300, 15: 50}, "new.xml")
    assert compared(view("--diff", "--disasm", "stride", "base.xml", "new.xml")) == [
        "xor xor", "mov mov", "## 0.900 0.300 -0.600 real add | add", "> prefetcht0", "lea lea",
        "nop <", "## 0.050 0.050 +0.000 noise dec dec", "jne jne", "ret ret"]


def test_a_function_that_one_side_lacks():
    document_of(flow(), "stride", {ADD: 900}, "with.xml")
    document_of(flow(), "nest", {0: 900}, "without.xml")
    assert "## 0.900 -0.900 real add <" in \
        compared(view("--diff", "--disasm", "stride", "with.xml", "without.xml"))
    assert "## 0.900 +0.900 real > add" in \
        compared(view("--diff", "--disasm", "stride", "without.xml", "with.xml"))

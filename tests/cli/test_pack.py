"""--pack: one document that gives what the originals gave, with no binaries."""
import gzip
import re
import shutil
from pathlib import Path

import pytest

from documents import CYCLES, WALL, Document, Image, flat
from examples import as_json, stacked
from harness import DATA, PROGRAMS, build, line_of, report, run, validate
from packs import pack, said, tables, write_job

FORMATS = ["json", "csv", "html", "folded", "pprof", "callgrind", "perf-script"]
VIEWS = ["", "--overview", "--activity --by rank", "--by thread --waits", "--by host",
         "--tree --inverted", "--timeline", "--unknown", "--callers relax",
         "--from 0.05 --to 0.2 --activity", "--only rank=2 --only thread=1 --tree",
         "--only state=blocked", "--only module=libmpi", "--focus solve --hide halo --by rank",
         "--event page-faults --by process", "-x",
         *(f"--format {name}" for name in FORMATS)]


def test_a_small_jobs_pack_gives_the_same_bytes_in_every_view_and_format():
    write_job("out", 5, waits=True)
    validate(pack("run.xml.gz", "out"), pack("run.xml", "out"))
    assert gzip.decompress(Path("run.xml.gz").read_bytes()) == Path("run.xml").read_bytes()
    assert run("psprocess", "--pack", "out").stdout == Path("run.xml").read_text()
    for flags in VIEWS:
        assert said(flags, "run.xml.gz") == said(flags, "out"), flags


@pytest.fixture
def recorded(unpacked_libc):
    """A real run of a program of the test's own, which leave() takes away with its source."""
    shutil.copy(PROGRAMS / "hot_loop.c", "hot_loop.c")
    shutil.copy(PROGRAMS / "burn.h", "burn.h")
    run("gcc", "-O2", "-g", "-D_GNU_SOURCE", "-o", "solver", "hot_loop.c")
    program = Image.binary("solver")
    hot = program.at_line(line_of("hot_loop.c", "hot:"))
    Document().add(hot, 900, stack=[program.at("main", 1)]).add(program.at("main"), 100).write(
        "out/0.xml")
    return as_json("out")["summaries"]["function"][0]["label"]


def leave():
    Path("solver").unlink()
    Path("hot_loop.c").unlink()


def test_names_code_and_sources_need_no_files(recorded):
    views = ["", "--inline", "--own-code --tree", f"--source {recorded}", f"--disasm {recorded}",
             "--loops", "--overview", "--format html", "--format callgrind"]
    before = [said(flags, "out") for flags in views]
    assert "hot:" in before[3]
    pack("run.xml.gz", "out")
    leave()
    assert "hot_loop.c" not in said("", "out")
    assert [said(flags, "run.xml.gz") for flags in views] == before
    pack("again.xml.gz", "run.xml.gz")
    assert [said(flags, "again.xml.gz") for flags in views] == before
    assert as_json("--diff", "--disasm", recorded, "run.xml.gz", "again.xml.gz")["listings"][0][
        "pairs"]


@pytest.mark.parametrize("filler", ["====", "='=\""])
def test_a_source_that_looks_like_attributes(filler):
    Path("banners.c").write_text(f"// {filler * 20}\n" * 4000 + "int main(void) {}\n")
    run("gcc", "-g", "-o", "banners", "banners.c")
    Document(arguments=["=" * 120_000]).add(Image.binary("banners").at("main"), 50).write("a.xml")
    before = said("--source main", "a.xml")
    pack("run.xml", "a.xml")
    Path("banners.c").unlink()
    assert said("--source main", "run.xml") == before and filler in before


def test_sources_can_be_left_out_and_given_later(recorded):
    pack("with.xml", "out")
    pack("without.xml", "--no-sources", "out")
    pack("stripped.xml", "--no-sources", "with.xml")
    assert ["hot:" in Path(name).read_text() for name in
            ("with.xml", "without.xml", "stripped.xml")] == [True, False, False]
    Path("home").mkdir()
    shutil.copy("hot_loop.c", "home")
    leave()
    assert "The source was not found" in said(f"--source {recorded}", "without.xml")
    assert "hot:" in said(f"--source {recorded} --source-path home", "without.xml")


def test_a_binary_that_was_missing_is_said_and_can_be_given_later(recorded):
    Path("elsewhere").mkdir()
    Path("solver").rename("elsewhere/solver")
    assert "--search-path" in run("psprocess", "--pack", "-o", "run.xml", "out").stderr
    assert recorded not in report("run.xml").functions
    assert report("--search-path", "elsewhere", "run.xml").functions[recorded] == 900


def test_code_that_is_not_packed_comes_from_the_binary_or_is_said_to_be_missing(unpacked_libc):
    names = [f"step{i}" for i in range(130)]
    Path("many.c").write_text("".join(f"int {name}(int x) {{ return x + {i}; }}\n"
                                      for i, name in enumerate(names)) + "int main(void) {}\n")
    run("gcc", "-g", "-o", "many", "many.c")
    program, document = Image.binary("many"), Document()
    for i, name in enumerate(names):
        document.add(program.at(name), 1000 - i)
    pack("run.xml", document.write("a.xml"))
    listing = said("--disasm step129", "a.xml")
    assert said("--disasm step129", "run.xml") == listing
    Path("many").rename("gone")
    assert "holds the code of its hottest functions only" in said("--disasm step129", "run.xml")
    Path("home").mkdir()
    Path("gone").rename("home/many")
    assert said("--disasm step129 --search-path home", "run.xml") == listing


def test_a_pack_merges_with_psruns_documents(recorded):
    program = Image.binary("solver")
    Document(job="2").add(program.at("main", 4), 7).write("later.xml")
    pack("run.xml", "out")
    assert tables("run.xml", "later.xml") == tables("out", "later.xml")


def test_a_locks_name_is_packed(unpacked_libc):
    Path("locks.c").write_text("struct { long n; char lock[40]; } table; int main(void) {}\n")
    run("gcc", "-g", "-o", "locks", "locks.c")
    address = re.search(r"^0*(\w+) B table$", run("nm", "locks").stdout, re.M)[1]
    Document(WALL).add(Image.binary("locks").at("main"), 50, state="blocked", syscall="futex",
                       ps_lock=hex(int(address, 16) + 8), ps_lockimage=0).write("a.xml")
    pack("run.xml", "a.xml")
    Path("locks").unlink()
    assert "table.lock" in said("--waits", "run.xml")


def test_skid_and_lines_are_settled_when_packing(unpacked_libc):
    program = Image.binary(build("hot_loop.c"))
    document = Document(CYCLES)
    code = run("objdump", "--disassemble=main", program.path).stdout
    for address in re.findall(r"^ +(\w+):\t", code, re.M):
        document.add(program.at(int(address, 16)), int(address, 16) % 50 + 1)
    pack("plain.xml", document.write("a.xml"))
    assert "give it to psprocess --pack" in run("psprocess", "--skid", "plain.xml", status=1).stderr
    pack("run.xml", "--skid", "--lines", "bfd", "a.xml")
    listings = [as_json("--disasm", "main", *inputs)["listings"] for inputs in
                (["run.xml"], ["--skid", "a.xml"], ["a.xml"])]
    assert listings[0] == listings[1] != listings[2]
    notes = report("run.xml").notes
    assert "when they were packed" in notes and "those that BFD gave when the pack" in notes
    assert "when the pack was made" not in report("--lines", "bfd", "run.xml").notes


@pytest.mark.parametrize("name", ["format-1/count.xml", "format-1/mapped.xml", "format-1/wall.xml",
                                  "perfsuite/multi-count.xml", "perfsuite/multi-mapped.xml",
                                  "perfsuite/raw.xml", "format-2/timeline.xml"])
def test_every_kind_of_document_can_be_packed(name):
    validate(pack("run.xml", DATA / name))
    assert said("--format json", "run.xml") == said("--format json", DATA / name)


def test_names_of_any_bytes_survive():
    odd = "a<b>&\"c\"\x01\n\udcff é" + "x" * 300000
    stacked("a.xml", {("main", odd): 5}, arguments=("./solver", " \t"))
    validate(pack("run.xml", "a.xml"))
    assert said("--format json", "run.xml") == said("--format json", "a.xml")


def test_packs_of_several_runs_compare_and_scale():
    for ranks in (2, 4):
        pack(f"{ranks}.xml", write_job(f"np{ranks}", ranks, job=f"of-{ranks}"))
    assert tables("--scaling", "2.xml", "4.xml")["figures"] == \
        tables("--scaling", "np2", "np4")["figures"]
    assert tables("--diff", "2.xml", "4.xml") == tables("--diff", "np2", "np4")


@pytest.mark.parametrize("flags", ["--pack --tree", "--pack --format json", "--pack --only rank=0",
                                   "--pack -c", "--pack --validate", "--pack --inline",
                                   "--pack --from 1", "--no-sources"])
def test_flags_that_do_not_go_with_a_pack_are_refused(flags):
    assert "--pack" in run("psprocess", *flags.split(), flat("a.xml", {"f": 1}), status=2).stderr


@pytest.mark.parametrize("flag", ["-c", "--extract"])
def test_a_pack_is_not_joined_or_split(flag):
    pack("run.xml", flat("a.xml", {"f": 1}))
    assert "--pack merges it" in run("psprocess", flag, "run.xml", status=1).stderr


def column(table, name):
    return rf'(<ps:table name="{table}">.*?<ps:column name="{name}">)([^<]*)'


@pytest.mark.parametrize("pattern, replacement, fault", [
    (column("samples", "stack"), r"\1\2A", "column stack of its samples is too long"),
    (column("samples", "stack"), r"\1A", "column stack of its samples is too short"),
    (column("samples", "stack"), r"\1*", "holds what is no number"),
    (column("runs", "job"), r"\1++C", "column job of its runs holds an impossible value"),
    (column("documents", "tasks"), r"\1e", "a part of a document is missing"),
    (r'<ps:piece value="', r"\g<0>x", "its strings are longer"),
    (r'<ps:table name="header">.*?</ps:table>', "", "it has no header")])
def test_a_damaged_pack_is_refused(pattern, replacement, fault):
    text = Path(pack("run.xml", stacked("a.xml"))).read_text()
    Path("bad.xml").write_text(re.sub(pattern, replacement, text, count=1, flags=re.S))
    for flags in ([], ["--validate"]):
        message = run("psprocess", *flags, "bad.xml", status=1).stderr
        assert "bad.xml" in message and "the pack is damaged" in message and fault in message


def test_tables_and_columns_of_later_releases_are_skipped():
    text = Path(pack("run.xml", stacked("a.xml"))).read_text()
    later = '<ps:column name="later">CEG</ps:column></ps:table>'
    Path("new.xml").write_text(text.replace("</ps:table>", later).replace(
        "<ps:strings>", f'<ps:table name="later">{later}<ps:strings>'))
    assert said("--tree", "new.xml") == said("--tree", "run.xml")

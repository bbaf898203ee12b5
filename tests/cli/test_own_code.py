"""From any sample to the user's own line, in a real C++ program."""
import re
import shutil
import tempfile
from pathlib import Path

import pytest

from examples import as_json, formatted
from harness import PROGRAMS, build, line_of, report, run, scratch

SOURCE = PROGRAMS / "own_code.cc"
MAP, SORT, FIRST, SECOND = (line_of(SOURCE, marker) for marker in (
    "in the map", "in the sort", "first call", "second call"))


@pytest.fixture(scope="module")
def recorded():
    """A document with stacks, and one without."""
    folder = Path(tempfile.mkdtemp(dir=scratch()))
    for name, flags in (("stacks.xml", ["-g"]), ("flat.xml", [])):
        run("psrun", *flags, "-o", folder / name, build(SOURCE, "-O2"),
            env=dict(XDG_CACHE_HOME=str(folder)))
    yield folder / "stacks.xml", folder / "flat.xml"
    shutil.rmtree(folder)


def test_own_code_has_the_lines_that_use_the_libraries(recorded):
    result = report("--own-code", recorded[0])
    result.assert_adds_up()
    shares = {name: count / result.samples for name, count in result.lines.items()}
    assert shares[f"shop::count_words:{SOURCE}:{MAP}"] > 0.5
    assert shares[f"shop::sort_items:{SOURCE}:{SORT}"] > 0.2
    assert "from other code to your lines" in result.notes
    assert report(recorded[0]).files.get(str(SOURCE), 0) < 0.3 * result.samples


def test_without_stacks_it_goes_by_the_inline_chains(recorded):
    plain, own = report(recorded[1]), report("--own-code", recorded[1])
    own.assert_adds_up()
    [holder] = [name for name in plain.functions if name.startswith("shop::count_words")]
    assert own.functions["shop::count_words"] >= 0.9 * plain.functions[holder]
    assert own.files[str(SOURCE)] > 2 * plain.files.get(str(SOURCE), 0)
    assert "have no frame in your sources" in own.notes and "psrun -g" in own.notes


def test_a_folder_says_what_is_own(recorded):
    assert report(f"--own-code={PROGRAMS}/", recorded[0]).lines == report(
        "--own-code", recorded[0]).lines
    result = report("--own-code=/usr/include/c++", recorded[0])
    assert next(iter(result.files)).startswith("/usr/include/c++/")


def test_the_overview_has_own_lines_and_short_names(recorded):
    text = run("psprocess", "--overview", recorded[0]).stdout
    assert re.search(rf"shop::count_words +own_code.cc:{MAP}, [\d.]+% of it in std::", text)
    assert re.search(rf"shop::sort_items +own_code.cc:{SORT}, [\d.]+% of it in std::sort", text)


def inclusive_of(document, name):
    return next(row["inclusive_samples"][0] for row in as_json(document)["summaries"]["inclusive"]
                if name in row["label"])


@pytest.mark.parametrize("flag", ["--source", "--disasm"])
def test_lines_cost_what_they_inline_and_call(recorded, flag):
    text = report(flag, "count_words", recorded[0]).text
    [table] = re.findall(r"^Inclusive Lines of shop::count_words .*?\n\n(.*?)(?:\n\n|\Z)", text,
                         re.M | re.S)
    lines = {int(line): int(count) for count, line in
             re.findall(r"^ *(\d+) +[\d.]+% +\d+ +[\d.]+% +(\d+)", table, re.M)}
    assert sum(lines.values()) == inclusive_of(recorded[0], "count_words")
    assert lines[MAP] > 0.8 * sum(lines.values())
    assert "-> std::map::operator[] (inlined)" in table and max(map(len, table.splitlines())) < 140
    if flag == "--disasm":
        assert re.search(r"^ *\d+ +[\d.]+%  \+0x\w+ +(call|bl) +memcmp@plt", text, re.M)


def test_callers_have_their_call_sites(recorded):
    result = report("--callers", "count_words", recorded[0])
    [table] = re.findall(r"^Call Sites of .*", result.text, re.M)
    sites = re.findall(r"^ *(\d+) .*%  (.*)", result.section(table), re.M)
    assert [name for _, name in sites] == [f"main:{SOURCE}:{FIRST}", f"main:{SOURCE}:{SECOND}"]
    assert sum(int(count) for count, _ in sites) == inclusive_of(recorded[0], "count_words")


def test_a_line_names_its_function(recorded):
    for wanted in (f"own_code.cc:{SORT}", "sort_items", "shop::sort_*"):
        assert "\nCallers of unsigned int shop::sort_items<" in report(
            "--callers", wanted, recorded[0]).text


def test_short_names_reach_the_exports(recorded):
    assert max(map(len, report(recorded[0]).text.splitlines())) > 200
    assert "std::allocator<" not in report("--short-names", "--tree", recorded[0]).text
    assert ";main;shop::sort_items;std::sort;" in formatted("folded", "--short-names", recorded[0])
    assert ") shop::sort_items\n" in formatted("callgrind", "--short-names", recorded[0])


def test_new_trees_start_at_main(recorded):
    assert "__libc_start" in formatted("folded", recorded[0])
    stacks = formatted("folded", "--inverted", recorded[0]).splitlines()
    assert all(re.search(r";main \d+$", stack) for stack in stacks if "shop::" in stack)
    tree = report("--diff", "--tree", recorded[0], recorded[0]).text
    assert re.search(r"noise    main\n.*noise      shop::count_words\n", tree)


def test_a_fortran_program_goes_by_its_name():
    run("psrun", "-g", "-o", "a.xml", build("openmp_sum.f90", "-O0", "-fopenmp"))
    name = re.search(r"^program (\w+)", (PROGRAMS / "openmp_sum.f90").read_text(), re.M)[1]
    assert "\nCallers of MAIN__" in report("--callers", name, "a.xml").text
    assert next(iter(report("--short-names", "a.xml").functions)).startswith(name)

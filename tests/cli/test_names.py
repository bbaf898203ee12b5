"""Functions and lines are right however a binary was built."""
import os
import platform
import re
from collections import Counter
from pathlib import Path

import pytest

from binaries import (FUNCTIONS, SOURCES, addresses_of, assert_agrees_with_llvm, copy_of,
                      every_function, llvm_frames, llvm_lines, names_program, needs_flags,
                      sample_each, summary, unmarked)
from documents import Document, Image, flat
from harness import build, line_of, preloading, require, run

x86_64_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="reads x86-64 stubs")


@pytest.mark.parametrize("command", [
    "gcc", "gcc -no-pie -gdwarf-4", "gcc -static", "gcc -O2 -flto", "gcc -m32",
    "gcc -fuse-ld=gold", "gcc -fuse-ld=lld", "gcc -fuse-ld=mold", "gcc -gz=zlib",
    "clang -O2 -gdwarf-5", "clang -gdwarf-4 -ffunction-sections", "clang -flto -fuse-ld=lld"])
def test_each_build_agrees_with_llvm_symbolizer(command):
    compiler, *flags = command.split()
    if flags:
        needs_flags(compiler, flags)
    assert_agrees_with_llvm(names_program(*flags, compiler=compiler))


def test_sections_compressed_with_zstd():
    result = run("objcopy", "--compress-debug-sections=zstd", names_program(), "zstd", status=None)
    if result.returncode:
        pytest.skip(result.stderr)
    assert_agrees_with_llvm("zstd", names_program())


def test_compressed_sections_reach_a_libdw_that_reads_raw_data():
    needs_flags("gcc", ["-gz=zlib"])
    program = names_program("-gz=zlib")
    addresses = addresses_of(program)
    lines = summary(sample_each(program, addresses), env=preloading("raw_sections.c")).lines
    assert unmarked(lines) == llvm_lines(program, addresses)


def test_another_cpu():
    assert_agrees_with_llvm(names_program(compiler="aarch64-linux-gnu-gcc"))


def test_dwz_with_a_shared_file(folder):
    require("dwz")
    program = copy_of(names_program())
    run("dwz", "-m", "shared.debug", program, copy_of(names_program(), "other"))
    assert_agrees_with_llvm(program, names_program())

    Path("moved").mkdir()
    os.rename("shared.debug", "moved/shared.debug")
    os.mkfifo("shared.debug")
    lacking = summary("--inline", "all.xml")
    assert "dwz moved out was not found" in lacking.notes
    assert lacking.files == summary("--search-path", "moved", "all.xml").files
    assert "innermost" not in lacking.functions
    assert "innermost" in summary("--search-path", "moved", "--inline", "all.xml").functions


@pytest.mark.parametrize("compiler, version", [("gcc", 4), ("gcc", 5), ("clang", 5)])
def test_split_dwarf(compiler, version):
    twin = names_program(compiler=compiler)
    run(compiler, "-O1", "-g", f"-gdwarf-{version}", "-gsplit-dwarf", "-c",
        SOURCES / "first.c", SOURCES / "second.c")
    run(compiler, "-o", "program", "first.o", "second.o")
    assert_agrees_with_llvm("program", twin)

    Path("first.dwo").unlink()
    addresses = addresses_of(twin, {"exported"})
    result = summary("--inline", sample_each("program", addresses))
    assert result.lines == llvm_lines(twin, addresses)
    assert "Inline chains are missing, as split DWARF was not found" in result.notes


def test_code_that_the_linker_discarded_gives_no_lines():
    """Its lines stay in the table, from address 0 up, and so overlap those of live code."""
    Path("gc.c").write_text("volatile int sink;\nint main(void)\n{\nreturn sink;\n}\n"
                            "void unused(void)\n{\n" + "sink++;\n" * 1000 + "}\n")
    run("gcc", "-g", "-pie", "-fPIE", "-ffunction-sections", "-Wl,--gc-sections", "-o", "gc",
        "gc.c")
    result = summary(sample_each("gc", addresses_of("gc")))
    assert {int(name.split(":")[-1]) for name in result.lines} == {3, 4, 5}


def test_stabs():
    needs_flags("gcc", ["-gstabs"])
    run("gcc", "-gstabs", "-o", "program", SOURCES / "first.c", SOURCES / "second.c")
    result = summary(sample_each("program", addresses_of("program", {"hidden"})))
    assert f"hidden:{SOURCES}/first.c:{line_of('names/first.c', '* hidden')}" in result.lines


def test_whole_inline_chains():
    program = names_program()
    addresses = addresses_of(program, {"exported"})
    folded = run("psprocess", "--format", "folded", sample_each(program, addresses)).stdout
    expected = Counter(";".join(name for name, _, _ in reversed(frames))
                       for frames in llvm_frames(program, addresses))
    assert "exported;middle;innermost" in expected
    assert {line.split()[0].replace("_[i]", "") for line in folded.splitlines()} == set(expected)


def test_the_system_debug_files_are_found():
    libc = Path(re.search(r"=> (\S*/libc\.so\S*)", run("ldd", names_program()).stdout)[1]).resolve()
    build_id = Image.binary(libc).build_id
    debug = Path(f"/usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug")
    if not debug.exists():
        pytest.skip("the C library's debug package is not installed")
    addresses = addresses_of(debug, {"_int_malloc", "malloc", "read", "__strlen_sse2"})[::7]
    result = summary(sample_each(libc, addresses, debug))
    assert {"_int_malloc", "malloc", "read"} <= set(result.functions)
    assert ("__strlen_sse2" in result.functions) == (platform.machine() == "x86_64")
    lines = Counter()
    for name, samples in result.lines.items():
        lines[Path(name.split(":", 1)[1]).name] += samples
    assert lines == Counter(f"{Path(frames[0][1]).name}:{frames[0][2]}"
                            for frames in llvm_frames(libc, addresses))


def test_without_g_there_are_functions_and_a_note():
    program = names_program("-g0")
    result = summary(sample_each(program, addresses_of(program, FUNCTIONS - {"twin"})))
    assert set(result.lines) == {f"{name}:??:0" for name in FUNCTIONS - {"twin"}}
    assert f"no line information for {program}. Building with -g" in result.notes


def test_namesakes_get_a_row_each():
    program = names_program()
    result = summary(sample_each(program, addresses_of(program, {"twin"})))
    assert set(result.functions) == {"twin (first.c)", "twin (second.c)"}


@pytest.mark.parametrize("flags", [[], ["-Wl,--no-eh-frame-hdr"], ["-fuse-ld=lld"]])
def test_stripped_code_is_named_by_its_start(flags):
    needs_flags("gcc", flags)
    original = names_program("-rdynamic", "-fno-toplevel-reorder", *flags)
    symbols = Image.binary(original).symbols
    assert symbols["exported"][0] < symbols["hidden"][0]
    run("strip", "-o", "lean", original)
    addresses = addresses_of(original, {"exported", "hidden", "in_header"})
    result = summary(sample_each("lean", addresses, original))
    assert result.functions == {
        "exported": symbols["exported"][1],
        **{f"lean+{symbols[name][0]:#x}": symbols[name][1] for name in ("hidden", "in_header")}}
    assert result.fields["Unknown Samples"].startswith("0 ")
    assert "named by their start" in result.notes


def test_sizes_gaps_and_aliases():
    library = build("names/extents.s", "-shared", "-nostdlib", "-g0")
    start = Image.binary(library).symbols["open_file"][0]
    addresses = range(start, start + 128, 16)
    result = summary(sample_each(library, addresses))
    assert result.functions == {"open_file": 1, f"extents+{start + 16:#x}": 1, "after_gap": 1,
                                "outer": 2, "nested": 1, "no_size": 1, "last": 1}
    assert result.fields["Unknown Samples"].startswith("1 ")

    run("strip", "-o", "extents", library)
    result = summary(sample_each("extents", addresses, library))
    assert result.functions == {"open_file": 1, "after_gap": 1, "outer": 3,
                                **{f"extents+{start + 16 * i:#x}": 1 for i in (1, 6, 7)}}


@x86_64_only
@pytest.mark.parametrize("flags, strip", [
    ([], True), (["-fuse-ld=lld"], True), (["-fuse-ld=mold"], True), (["-fuse-ld=mold"], False),
    (["-fcf-protection", "-Wl,-z,ibtplt"], True), (["-static"], False), (["-m32"], True)])
def test_plt_stubs(flags, strip):
    needs_flags("gcc", flags)
    original = names_program(*flags)
    code = run("objdump", "--disassemble=main", original).stdout
    stub = int(re.search(r"call +(\w+) <(?!__x86)", code)[1], 16)
    program = copy_of(original)
    if strip:
        run("strip", program)
    result = summary(sample_each(program, [stub, stub + 5], original))
    assert result.functions == {"strlen@plt": 2}


def test_cxx_names():
    program = build("names/shapes.cc", "-O2", "-fno-ipa-sra", "-fno-ipa-cp")
    relax = "shapes::Grid<long>::relax(long) const"
    functions = every_function(program)
    assert {relax, "main::{lambda(int)#1}::operator()(int) const"} <= set(functions)
    assert (f"{relax} [clone .cold]" in functions) == (".cold" in run("nm", program).stdout)
    assert "shapes::Grid<long>::touch(long) const" in every_function(program, "--inline")


def test_fortran_names():
    functions = every_function(build("names/solver.f90", "-fopenmp", "-O0"))
    assert {"solver::relax", "solver::relax._omp_fn.0", "dgemm_", "MAIN__"} <= set(functions)


@pytest.mark.parametrize("flags", [[], ["-Csymbol-mangling-version=v0"]])
def test_rust_names(flags):
    require("rustc")
    run("rustc", "-g", "--crate-type=lib", "--emit=obj", *flags, SOURCES / "crab.rs")
    run("gcc", "-shared", "-o", "crab.so", "crab.o")
    assert "crab::grid::relax" in every_function("crab.so")


def test_demangling_keeps_suffixes_and_leaves_other_names_alone():
    long_name = "x" * 3000
    expected = {
        "a": "a", "i": "i", "dgemm_": "dgemm_", "_Zebra": "_Zebra", "_Read": "_Read",
        "_DYNAMIC": "_DYNAMIC", "__NOT_MOD_fortran": "__NOT_MOD_fortran", "f.cold": "f.cold",
        "_Z1fi.constprop.0": "f(int) [clone .constprop.0]", "_Z1gv@plt": "g()@plt",
        "_ZN4core3fmt5write17h0123456789abcdefE.llvm.42": "core::fmt::write.llvm.42",
        "_ZN13a..b$LT$T$GT$1c17h0123456789abcdefE": "a::b<T>::c",
        "_RNvC4crab5relax.cold": "crab::relax.cold", "_D4grid5relaxFiZv": "grid.relax(int)",
        "__heat_flow_MOD_step.part.0": "heat_flow::step.part.0",
        f"_Z3000{long_name}v": f"{long_name}()"}
    result = summary(flat("a.xml", {symbol: i + 1 for i, symbol in enumerate(expected)}))
    assert result.functions == {name: i + 1 for i, name in enumerate(expected.values())}


def test_the_report_is_the_same_on_one_core():
    document = Document()
    for flags in ([], ["-g0"], ["-static"], ["-O2", "-flto"]):
        image = Image.binary(names_program(*flags))
        for address in addresses_of(image.path):
            document.add(image.at(address), stack=[image.at("main")])
    document.write("a.xml")
    command = ["psprocess", "--inline", "--format", "json", "a.xml"]
    one_core = run("taskset", "-c", min(os.sched_getaffinity(0)), *command)
    assert one_core.stdout == run(*command).stdout


def test_a_symbol_that_is_the_head_of_another_has_only_its_own_samples():
    Path("nested.s").write_text(
        ".text\n.globl outer, head\n.type outer, %function\n.type head, %function\n"
        "outer:\nhead: .fill 8\n.size head, 8\n.fill 56\n.size outer, 64\n")
    run("gcc", "-shared", "-nostdlib", "-o", "nested.so", "nested.s")
    image = Image.binary("nested.so")
    Document().add(image.at("head", 4), 1).add(image.at("outer", 40), 99).write("a.xml")
    run("psprocess", "--pack", "-o", "pack.xml", "a.xml")
    assert summary("a.xml").functions == summary("pack.xml").functions == {"outer": 99, "head": 1}


@pytest.mark.parametrize("reader", [[], ["--lines", "bfd"]], ids=["libdw", "bfd"])
def test_a_build_folder_that_is_reached_through_a_symbolic_link(reader):
    home = Path.cwd().resolve()
    (home / "scratch/build").mkdir(parents=True)
    (home / "scratch/a.c").write_text("int main(void) { return 0; }\n")
    (home / "link").symlink_to("scratch/build")
    run("sh", "-c", "cd link && gcc -g -o a ../a.c")
    Document().add(Image.binary("link/a").at("main")).write("a.xml")
    assert summary(*reader, "a.xml").files == {f"{home}/scratch/a.c": 1}

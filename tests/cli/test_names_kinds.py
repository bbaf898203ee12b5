"""Functions whose symbols say too little, and debug information in its rarer forms."""
import os
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from binaries import (SOURCES, addresses_of, assert_agrees_with_llvm, copy_of, every_function,
                      names_program, needs_flags, sample_each, summary, unmarked)
from documents import Image, flat
from harness import build, line_of, require, run


def test_fortran_symbols_of_flang_and_intel():
    expected = {
        "_QMsolverPrelax": "solver::relax", "_QMsolverSimplPsmooth": "solver.impl::smooth",
        "_QMsolverFrelaxB1Psweep": "solver::relax::sweep", "_QFPreport": "report",
        "_QMgridPstep..omp_par.1": "grid::step..omp_par.1", "_QQmain": "_QQmain",
        "_QMsolverEvariable": "_QMsolverEvariable", "_QMP": "_QMP", "_QPrintAll": "_QPrintAll",
        "heat_flow_mp_step_": "heat_flow::step", "mp_mp_mp_sum_": "mp::mp_sum",
        "heat.impl_mp_cool_": "heat.impl::cool", "MAIN_IP_show_": "MAIN::show",
        "heat_mp_step_IP_part_": "heat::step::part", "heat_mp_a_@plt": "heat::a@plt",
        "heat_mp_b_.DIR.OMP.PARALLEL.2": "heat::b.DIR.OMP.PARALLEL.2",
        "big_mp_add": "big_mp_add", "_mp_barrier_": "_mp_barrier_", "Big_mp_add_": "Big_mp_add_",
        "x_mp_": "x_mp_", "GET_IP_address_": "GET_IP_address_"}
    result = summary(flat("a.xml", {symbol: i + 1 for i, symbol in enumerate(expected)}))
    assert result.functions == {name: i + 1 for i, name in enumerate(expected.values())}


@pytest.mark.parametrize("flag", ["-g", "-g0"])
def test_an_external_procedure_is_not_taken_for_intel_s(flag):
    require("gfortran")
    Path("a.f90").write_text("subroutine my_mp_sum()\nprint *, 1\nend\ncall my_mp_sum()\nend\n")
    run("gfortran", flag, "-o", "program", "a.f90")
    assert "my_mp_sum_" in every_function("program")


def test_a_very_long_symbol_and_a_three_way_comparison():
    parts = [f"part{i:05}" * 10 for i in range(400)]
    long_symbol = "_Z1f" + "".join(f"{len(part)}{part}" for part in parts)
    document = flat("a.xml", {long_symbol: 2, "_ZStssIcEiRK1AIT_ES4_": 1})
    assert f"f({', '.join(parts)})" in summary(document).functions
    assert summary("--short-names", document).functions == {"f": 2, "std::operator<=>": 1}


@pytest.mark.parametrize("flags", [[], ["-gdwarf-4", "-flto"]])
def test_each_lambda_and_local_method_has_a_row_with_its_place(flags):
    def at(marker):
        return f"(lambdas.cc:{line_of('names/lambdas.cc', '// ' + marker)})"

    functions = every_function(build("names/lambdas.cc", *flags), "--inline")
    assert {f"pair(long)::{{lambda#1}}::operator() {at('add')}",
            f"pair(long)::{{lambda#2}}::operator() {at('mix')}",
            "pair(long)::{lambda#2}::operator()::{lambda#1}::operator()<long int> " + at("inner"),
            f"main::{{lambda#1}}::operator() {at('flip')}",
            f"step {at('up')}", f"step {at('down')}",
            "(anonymous namespace)::Scale::operator()"} <= set(functions)


def test_lambdas_with_only_line_tables_are_told_apart_by_their_calls():
    program = build("names/lambdas.cc", "-gline-tables-only", compiler="clang++")
    calls = [name for name in every_function(program, "--inline") if "operator()" in name]
    assert len(calls) == 5 and all("[called at lambdas.cc:" in name for name in calls)


@pytest.mark.parametrize("flags", [
    ["-O2"], ["-O0", "-fno-pie", "-no-pie"], ["-O2", "-g0"], ["-O2", "-x", "c++"]], ids=" ".join)
def test_clang_s_regions_are_named_after_their_functions(flags):
    needs_flags("clang", ["-fopenmp"])
    run("clang", "-g", "-fopenmp", *flags, "-o", "program", SOURCES / "regions.c")
    if not re.search(r" \.omp_outlined", run("nm", "program").stdout):
        pytest.skip("this clang names them itself")
    regions = [name for name in every_function("program") if ".omp_" in name]
    owners = Counter(re.match(r"\w*", name)[0] for name in regions if "_debug__" not in name)
    assert owners == {"main" if "-g0" in flags else "smooth": 2, "coarsen": 2}
    if "-g0" not in flags:
        for marker in ("smooth's", "first of coarsen", "second of coarsen"):
            line = line_of("names/regions.c", marker)
            assert any(name.endswith(f" (regions.c:{line})") for name in regions)


@pytest.mark.parametrize("folding, parting", [
    (["-O2"], ["-O2", "-fno-ipa-icf"]),
    (["-ffunction-sections", "-fuse-ld=lld", "-Wl,--icf=all"], ["-fuse-ld=lld"]),
    (["-ffunction-sections", "-fuse-ld=gold", "-Wl,--icf=all"], ["-fuse-ld=gold", "-static"])])
def test_folded_functions_get_a_note(folding, parting):
    def sampled(flags):
        program = build("names/twins.c", *flags)
        return summary(sample_each(program, addresses_of(program, functions)))

    functions = {"idle", "working", "single", "main"}
    needs_flags("gcc", folding)
    assert re.search(r"names: (idle is also working|working is also idle)\. Unless",
                     sampled(folding).notes)
    parted = sampled(parting)
    assert "working" in parted.functions and "share one copy" not in parted.notes


def test_symbols_in_gnu_debugdata():
    require("xz")
    original = names_program("-rdynamic")
    run("objcopy", "--only-keep-debug", original, "mini")
    run("objcopy", "--strip-all", "--keep-symbol=hidden", "mini")
    run("xz", "mini")
    Path("junk").write_bytes(Path("mini.xz").read_bytes()[:-40])
    for content, names in [("mini.xz", {"hidden", "exported"}), ("junk", {"exported"})]:
        run("objcopy", "--strip-all", "--add-section", f".gnu_debugdata={content}", original,
            "lean")
        addresses = addresses_of(original, {"hidden", "exported", "in_header"})
        functions = summary(sample_each("lean", addresses, original)).functions
        assert {name for name in functions if not name.startswith("lean+")} == names


def split_build(compiler, *flags):
    """Leaves program, first.dwo and second.dwo, and gives a twin that is not split."""
    twin = names_program(*flags, compiler=compiler)
    run(compiler, "-O1", "-g", *flags, "-gsplit-dwarf", "-c", *(SOURCES / f"{name}.c"
                                                                for name in ("first", "second")))
    run(compiler, "-o", "program", "first.o", "second.o")
    return twin


@pytest.mark.parametrize("compiler, flags, packer", [
    ("gcc", ["-O2", "-gdwarf-4"], "dwp"), ("clang", ["-O2", "-gdwarf-5"], "llvm-dwp"),
    ("clang", ["-O2", "-gdwarf-4", "-ffunction-sections"], "llvm-dwp")])
def test_a_package_of_split_dwarf(compiler, flags, packer):
    require(packer)
    twin = split_build(compiler, *flags)
    run(packer, "-o", "program.dwp", "second.dwo", "first.dwo")
    for name in ("first.dwo", "second.dwo"):
        os.remove(name)
    assert_agrees_with_llvm("program", twin)

    os.renames("program.dwp", "away/program.dwp")
    assert "or its .dwp with --search-path DIR" in summary("--inline", "all.xml").notes
    assert "innermost" in summary("--inline", "--search-path", "away", "all.xml").functions


def test_split_units_that_are_compressed_moved_or_of_another_build():
    twin = split_build("gcc", "-O2", "-gdwarf-5")
    if run("objcopy", "--compress-debug-sections=zstd", "first.dwo", status=None).returncode == 0:
        assert_agrees_with_llvm("program", twin)
    sample_each("program", addresses_of("program"))
    expected = summary("--inline", "all.xml").lines
    os.renames("first.dwo", "away/first.dwo")
    shutil.copy("second.dwo", "first.dwo")
    assert "is of another build" in summary("--inline", "all.xml").notes
    assert summary("--inline", "--search-path", "away", "all.xml").lines == expected
    assert "BFD does not read split" in summary("--inline", "--lines", "bfd", "all.xml").notes


def test_a_section_that_inflates_to_many_times_its_file():
    """BFD takes it for damaged. glibc's libmvec has one."""
    program = copy_of(names_program())
    expected = summary(sample_each(program, addresses_of(program))).lines
    run("objcopy", "--dump-section", ".debug_str=strings", program)
    Path("strings").write_bytes(Path("strings").read_bytes() + bytes(1 << 20))
    run("objcopy", "--update-section", ".debug_str=strings", program)
    run("objcopy", "--compress-debug-sections=zlib", program)
    result = summary(sample_each(program, addresses_of(program)))
    assert result.lines == expected and "damaged" not in result.notes
    by_bfd = summary("--lines", "bfd", "all.xml")
    assert ("Try without --lines bfd" in by_bfd.notes) == ("??" in by_bfd.files)
    assert " -g" not in by_bfd.notes


def addr2line_frames(program, addresses):
    """For each address, its (function, file, line) frames, innermost first."""
    answers = run("addr2line", "-afi", "-e", program,
                  input="".join(f"{address:#x}\n" for address in addresses)).stdout
    return [[(function, os.path.normpath(file), 0 if line == "?" else int(line))
             for function, file, line in re.findall(r"(.*)\n(.*):(\d+|\?).*\n", answer)]
            for answer in re.split(r"^0x\w+\n", answers, flags=re.M)[1:]]


@pytest.mark.parametrize("command", ["gcc", "gcc -no-pie -gdwarf-4", "clang -O2 -gdwarf-5"])
def test_lines_from_bfd_are_addr2line_s(command):
    compiler, *flags = command.split()
    program = names_program(*flags, compiler=compiler)
    addresses = addresses_of(program)
    frames = addr2line_frames(program, addresses)
    document = sample_each(program, addresses)
    for options, index in [([], -1), (["--inline"], 0)]:
        lines = summary("--lines", "bfd", *options, document).lines
        assert unmarked(lines) == Counter(f"{each[index][0]}:{each[0][1]}:{each[0][2]}"
                                          for each in frames)
    folded = run("psprocess", "--lines", "bfd", "--format", "folded", document).stdout
    chains = Counter()
    for line in folded.splitlines():
        names, count = line.rsplit(" ", 1)
        chains[re.sub(r" \(.*?\)", "", names)] += int(count)
    assert chains == Counter(";".join(name for name, _, _ in reversed(each)) for each in frames)
    listing = run("psprocess", "--lines", "bfd", "--source", "hidden", document).stdout
    assert "sink ^= i" in listing


def test_bfd_follows_a_shared_file_that_has_moved():
    require("dwz")
    program = copy_of(names_program())
    run("dwz", "-m", "shared.debug", program, copy_of(names_program(), "other"))
    document = sample_each(program, addresses_of(program))
    assert "innermost" in summary("--lines", "bfd", "--inline", document).functions
    os.renames("shared.debug", "away/shared.debug")
    assert "dwz moved out" in summary("--lines", "bfd", "--inline", document).notes


def test_bfd_is_asked_about_a_unit_that_states_no_addresses():
    Path("a.s").write_text("""
        .file 1 "/src/kernel.f"
        .text
        .globl kernel
kernel: .loc 1 42
        nop
        .size kernel, . - kernel
        .section .debug_abbrev, "", %progbits
        .byte 1, 0x11, 0, 0x10, 0x17, 0, 0, 0  /* a unit with only DW_AT_stmt_list */
        .section .debug_info, "", %progbits
        .4byte 12
        .2byte 4
        .4byte 0
        .byte 8, 1
        .4byte 0
""")
    run("gcc", "-shared", "-nostdlib", "-o", "a.so", "a.s")
    start = Image.binary("a.so").symbols["kernel"][0]
    assert unmarked(summary(sample_each("a.so", [start])).lines) == {"kernel:/src/kernel.f:42": 1}


def test_the_reader_of_lines_is_one_of_two():
    assert "libdw or bfd" in run("psprocess", "--lines", "llvm", "a.xml", status=2).stderr

"""--loops, against the compilers' own reports and kernels whose limits are known."""
import csv
import json
import platform
import re
from pathlib import Path

import pytest

from documents import Document, Image, flat
from examples import as_json, formatted
from harness import build, line_of, report, run
from kernels import (ALL_LOOPS, C_KERNELS, Kernels, assert_c_limits, assert_widths_as_reported,
                     limits_of, loops_of)

on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="the flags are x86-64's")
STREAMING = ["rows", "polynomial", "divide", "decay", "chase", "atomic", "update"]


def loops(kernels, names=C_KERNELS, **settings):
    return json.loads(run("psprocess", *ALL_LOOPS, kernels.document(names, **settings)).stdout)


def findings(*arguments):
    return [(each["kind"], each["detail"]) for each in as_json(*arguments)["findings"]]


@on_x86
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags", ["-O1", "-O2", "-O3", "-Os", "-O3 -march=haswell",
                                   "-O2 -funroll-loops",
                                   "-O3 -march=skylake-avx512 -mprefer-vector-width=512"])
def test_c_kernels(compiler, flags):
    kernels = Kernels(compiler, *flags.split())
    data = loops(kernels)
    assert_widths_as_reported(kernels, data, STREAMING)
    assert_c_limits(kernels, data)
    if kernels.is_vectorised("rows"):
        assert max(loop["vector_bits"] for loop in loops_of(data, "rows")) == (
            512 if "512" in flags else 256 if "haswell" in flags else 128)
    if "512" in flags:
        assert any(loop["counts"]["gathers"] for loop in loops_of(data, "gather"))


@on_x86
@pytest.mark.parametrize("flags", ["-O1", "-O2", "-O3", "-O3 -march=haswell"])
def test_fortran_kernels(flags):
    kernels = Kernels("gfortran", "-fopenmp", *flags.split(), source="kernels.f90")
    names = ["rows", "columns", "divide", "shaped"]
    data = loops(kernels, names)
    assert_widths_as_reported(kernels, data, ["rows", "divide", "shaped"])
    assert [limits_of(data, name) for name in names] == [{None}, {"order"}, {"division"}, {None}]
    [loop] = loops_of(data, "divide")
    assert loop["limit"]["clause"].startswith("is scalar")
    assert (loop["counts"]["divisions"], loop["counts"]["square_roots"]) == (1, 1)
    assert min(loop["longest_stride"] for loop in loops_of(data, "columns")) in (8000, 16000, 32000)


@pytest.mark.parametrize("compiler, flags, is_stated", [
    ("gcc", "", True), ("gcc", "-O2 -O0", True), ("gcc", "-gno-record-gcc-switches", False),
    ("clang", "", False), ("clang", "-grecord-command-line", True)])
def test_unoptimised_code(compiler, flags, is_stated):
    kernels = Kernels(compiler, *flags.split())
    data = loops(kernels, ["rows", "columns"])
    assert limits_of(data, "rows") == limits_of(data, "columns") == {"unoptimised"}
    assert ("not recorded" not in loops_of(data, "rows")[0]["limit"]["evidence"]) == is_stated
    assert loops_of(data, "columns")[0]["longest_stride"] == 8192
    assert data["findings"][0]["kind"] == "unoptimised"
    assert "kernels.c" in data["findings"][0]["detail"]


@pytest.mark.parametrize("flags", ["-O1", "-Og", "-O0 -O2", "-O2 -flto"])
def test_optimised_code_is_not_called_otherwise(flags):
    kernels = Kernels("gcc", *flags.split())
    assert "unoptimised" not in dict(findings(kernels.document(["rows", "columns"])))


@on_x86
@pytest.mark.parametrize("flags, bits, is_narrow", [
    ("-O3", 512, True), ("-O3", 128, False), ("-O3", None, False),
    ("-O3 -march=haswell", 512, False)])
def test_a_build_for_a_narrower_cpu(flags, bits, is_narrow):
    found = dict(findings(Kernels("gcc", *flags.split()).document(["rows"], vector_bits=bits)))
    assert ("narrow" in found) == is_narrow
    assert not is_narrow or re.search(r"this CPU has 512\..*kernels.c.*-O3", found["narrow"])


def test_the_text_has_the_limit_the_counts_and_the_source():
    kernels = Kernels("gcc", "-O1")
    result = report("--loops", kernels.document(["columns"], vector_bits=256))
    line = kernels.line("columns") + 1
    assert re.search(rf"scalar +order +columns at kernels.c:{line}$",
                     result.section("Loop Summary"), re.M)
    assert result.fields["Likely Limit"] == "It walks memory in the wrong order."
    assert result.fields["Vectors"] == "scalar; the CPU has 256 bits"
    assert result.fields["Strides"] == "3 long (8192 bytes)"
    assert result.fields["Memory"] == "2 loads, 1 store"
    assert re.search(rf"^## +{line} +a\[i\]\[j\] = ", result.text, re.M)
    overview = run("psprocess", "--overview", "a.xml").stdout
    assert f"kernels.c:{line}, a loop in the wrong order" in overview
    records = list(csv.DictReader(formatted("csv", "--loops", "a.xml").splitlines()))
    assert [(each["title"], each["line"]) for each in records if each["table"] == "loop"] == [
        ("order", str(line))]
    assert {each["title"]: each["amount"] for each in records}["long_strides"] == "3"


def test_weak_evidence_names_no_limit():
    kernels = Kernels("gcc", "-O1")
    division = next(each for each in kernels.instructions("divide") if "div" in each.text)
    code = kernels.instructions("divide")
    for site, count in [(division, 20), (code[code.index(division) + 2], 1000)]:
        Document().add(kernels.image.at(site.address), count).write("a.xml")
        assert limits_of(as_json("--loops", "a.xml"), "divide") == {None}


def loop_around(body, before=""):
    """The report on a loop of x86-64 instructions, with samples on every byte."""
    Path("loop.s").write_text(f".text; .globl f; .type f, @function; f: {before}\n"
                              f"1: {body}; dec %rsi; jne 1b; ret; .size f, . - f\n")
    run("gcc", "-shared", "-nostdlib", "-o", "loop.so", "loop.s")
    image, document = Image.binary("loop.so"), Document()
    for offset in range(image.symbols["f"][1]):
        document.add(image.at("f", offset), 100)
    [loop] = as_json("--loops", document.write("a.xml"))["hot_loops"]
    return loop


@on_x86
@pytest.mark.parametrize("access, size", [
    ("movb $0, {}", 1), ("incw {}", 2), ("movl $0, {}", 4), ("movq $0, {}", 8), ("setl {}", 1),
    ("shlq %cl, {}", 8), ("fsts {}", 4), ("fstl {}", 8), ("fildll {}", 8),
    ("pextrb $0, %xmm0, {}", 1), ("cvtss2sd {}, %xmm0", 4), ("cvtsd2ss {}, %xmm0", 8)])
def test_a_stride_is_long_if_the_loop_uses_a_quarter_of_it(access, size):
    for count, stride in [(32 // size, 128), (32 // size + 1, 0)]:
        body = "; ".join(access.format(f"{i * size}(%rdi)") for i in range(count))
        assert loop_around(f"{body}; add $128, %rdi")["longest_stride"] == stride


@on_x86
@pytest.mark.parametrize("operation, is_float", [("pmulld", False), ("mulps", True)])
def test_a_chain_in_vector_registers_may_be_of_integers(operation, is_float):
    limit = loop_around(f"{operation} %xmm1, %xmm0; {operation} %xmm2, %xmm0")["limit"]
    assert limit["kind"] == "dependency"
    assert ("floating-point" in limit["evidence"]) == ("reduction" in limit["advice"]) == is_float


@on_x86
def test_long_doubles_are_not_to_be_vectorised():
    loop = loop_around("fldt (%rdi); " + "fmul %st(1), %st; " * 6 + "fstpt (%rdi); add $16, %rdi")
    assert (loop["counts"]["floating_point"], loop["limit"]) == (6, None)


@on_x86
def test_a_walk_through_the_frame_pointers_register_is_no_spill():
    counts = [loop_around(f"incq 8(%rbp); add $256, {stepped}", "mov %rsp, %rbp")["counts"]
              for stepped in ("%rbp", "%rdi")]
    assert [(each["spills"], each["long_strides"]) for each in counts] == [(0, 1), (1, 0)]


def test_code_without_a_binary_has_no_loops():
    result = report("--loops", flat("a.xml", {"relax": 100}))
    assert "(none)" in result.section("Loop Summary") and "No loop has" not in result.notes
    assert "No loops were sought in 100% of the computing" in result.notes


def test_a_real_run(sampler):
    names = ["rows", "columns", "decay", "sines"]
    run("psrun", "-g", "--class", sampler, "-o", "a.xml", build("kernels.c", "-O2", "-lm"),
        *names, *names)
    data = as_json("--loops", "a.xml")
    assert [limits_of(data, name) for name in names] == [
        {None}, {"order"}, {"dependency"}, {"call"}]
    assert loops_of(data, "sines")[0]["limit"]["clause"].endswith("calling sin")
    assert loops_of(data, "sines")[0]["samples"][0] > data["events"][0]["samples"] / 8
    assert "; the CPU has " in report("--loops", "a.xml").fields["Vectors"]
    line = line_of("kernels.c", " columns:")
    assert re.search(rf"wrong order, at kernels.c:({line}|{line + 1})\.", str(findings("a.xml")))

"""Documents with samples on the loops of tests/programs/kernels.*, and what the compilers say of
those loops. A build is for any CPU that objdump can read."""
import re
from collections import namedtuple
from pathlib import Path

from documents import Document, Image
from harness import PROGRAMS, require, run

Instruction = namedtuple("Instruction", "address text")
# The instructions after which each kernel's samples land, on x86-64 and aarch64.
MEMORY = r"^(?!lea|nop).*(\(%(?!rip)|\[x)"
SLOW = dict(divide="div|sqrt", atomic=r"^lock|^ldadd|^stlxr", polynomial="mul|add.d|fma|fmla",
            decay="add.d|fma|fadd")


class Kernels:
    def __init__(self, compiler, *flags, source="kernels.c"):
        require(compiler)
        self.source = PROGRAMS / source
        self.path = Path("kernels").resolve()
        report = "-Rpass=loop-vectorize" if compiler == "clang" else "-fopt-info-vec-optimized"
        self.remarks = run(compiler, "-g", *flags, report, "-o", self.path, self.source,
                           "-lm").stderr
        self.image = Image.binary(self.path)
        objdump = compiler.replace("gcc", "objdump") if "-" in compiler else "objdump"
        self.code = [Instruction(int(address, 16), text) for address, text in re.findall(
            r"^ +(\w+):\t([^<\n]*)", run(objdump, "-d", "--no-show-raw-insn", self.path).stdout,
            re.M)]

    def line(self, name):
        return next(number for number, text in enumerate(self.source.read_text().splitlines(), 1)
                    if f" {name}:" in text)

    def is_vectorised(self, name):
        return bool(re.search(rf":{self.line(name)}:\d+: .*(loop vectorized|vectorized loop)",
                              self.remarks))

    def instructions(self, name):
        spans = [span for symbol, span in self.image.symbols.items()
                 if re.fullmatch(rf"(__kernels_MOD_)?{name}(\._omp_fn\.\d+)?", symbol)]
        return [each for each in self.code
                if any(start <= each.address < start + size for start, size in spans)]

    def document(self, names, path="a.xml", **settings):
        """Every instruction has samples, and those after a kernel's slow ones many more."""
        document = Document(executable=self.image.path, **settings)
        for name in names:
            code = self.instructions(name)
            for before, each in zip(code, code[1:]):
                is_slow = re.search(SLOW.get(name, MEMORY), before.text)
                document.add(self.image.at(each.address), 400 if is_slow else 10)
        return document.write(path)


def loops_of(data, name):
    """A kernel's loops in a JSON report. A compiler may make several of one."""
    found = [loop for loop in data["hot_loops"]
             if re.match(rf"(kernels::)?{name}\b", loop["label"])]
    assert found, name
    return found


def limits_of(data, name):
    return {loop["limit"] and loop["limit"]["kind"] for loop in loops_of(data, name)}


ALL_LOOPS = "--format", "json", "--loops", "--top", "1000", "-t", "0.001"
C_KERNELS = ["rows", "columns", "sized_columns", "transpose", "records", "polynomial", "divide",
             "decay", "chase", "gather", "atomic", "update"]


def assert_widths_as_reported(kernels, data, names):
    assert {name: any(loop["vector_bits"] != 0 for loop in loops_of(data, name))
            for name in names} == {name: kernels.is_vectorised(name) for name in names}


def assert_c_limits(kernels, data):
    """Of an optimised build."""
    expected = dict(columns="order", sized_columns="order", transpose="stride", records="stride",
                    divide="division", decay="dependency", chase="indirect", atomic="atomic",
                    update="update")
    # A vector that is gathered across an array has no one stride.
    for name in ("columns", "sized_columns", "transpose", "records"):
        if limits_of(data, name) <= {"gather", None} and any(
                loop["counts"]["gathers"] for loop in loops_of(data, name)):
            del expected[name]
    assert {name: kind if kind in limits_of(data, name) else limits_of(data, name)
            for name, kind in expected.items()} == expected
    assert limits_of(data, "rows") == {None}
    assert kernels.is_vectorised("polynomial") or "scalar" in limits_of(data, "polynomial")
    assert {loop["longest_stride"] % 8192 for loop in loops_of(data, "columns")} == {0}
    assert all(loop["counts"]["indirect"] for loop in loops_of(data, "gather"))
    for name in ("rows", "polynomial", "divide", "decay"):
        assert not any(loop["counts"][f"{kind}_strides"] for loop in loops_of(data, name)
                       for kind in ("long", "variable", "unknown")), name

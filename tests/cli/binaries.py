"""Builds of tests/programs/names, and what llvm-symbolizer says of their addresses."""
import json
import os
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from documents import Document, Image
from harness import PROGRAMS, build, line_of, report, require, run

SOURCES = PROGRAMS / "names"
FUNCTIONS = {"main", "exported", "hidden", "in_header", "twin", "second"}


def names_program(*flags, compiler="gcc"):
    return build("names/first.c", SOURCES / "second.c", "-Wl,--build-id", *flags,
                 compiler=compiler)


def copy_of(program, path="program"):
    """A copy that the test may change, with the original's time."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy2(program, path)).resolve()


def addresses_of(program, functions=FUNCTIONS):
    """Every byte of the functions, and of their parts such as hidden.constprop.0."""
    listed = [line.split() for line in run("nm", "-S", program).stdout.splitlines()]
    return sorted({int(words[0], 16) + offset for words in listed
                   if len(words) == 4 and words[3].split(".")[0] in functions
                   for offset in range(int(words[1], 16))})


def sample_each(program, addresses, symbols_from=None, path="all.xml"):
    """Writes a document with one sample at each address."""
    image = Image.binary(program, symbols_from)
    document = Document(executable=image.path)
    for address in addresses:
        document.add(image.at(address))
    return document.write(path)


def summary(*arguments, **options):
    result = report("-b", *arguments, **options)
    result.assert_adds_up()
    return result


def llvm_frames(program, addresses):
    """For each address, its (function, file, line) frames, innermost first."""
    require("llvm-symbolizer")
    answers = run("llvm-symbolizer", "--output-style=JSON", "-e", program,
                  input="".join(f"{address:#x}\n" for address in addresses)).stdout
    return [[(frame["FunctionName"], os.path.normpath(frame["FileName"] or "??"), frame["Line"])
             for frame in json.loads(answer)["Symbol"]] for answer in answers.splitlines()]


def llvm_lines(program, addresses, inline=False):
    """The Function:File:Line summary that sample_each should give."""
    return Counter(f"{frames[0 if inline else -1][0]}:{frames[0][1]}:{frames[0][2]}"
                   for frames in llvm_frames(program, addresses))


def unmarked(table):
    """A table without the marks that tell functions of one name apart."""
    result = Counter()
    for name, samples in table.items():
        result[re.sub(r" \((first\.c|second\.c|first\+0x\w+)\)", "", name)] += samples
    return result


def needs_flags(compiler, flags):
    require(compiler)
    probe = run(compiler, "-g", *flags, "-o", "probe", "-x", "c", "-", input="int main(){}",
                status=None)
    if probe.returncode:
        pytest.skip(f"{compiler} cannot build with {flags}: {probe.stderr}")


def assert_agrees_with_llvm(program, twin=None):
    """twin has the same code, and debug information that llvm-symbolizer can read."""
    twin = twin or program
    addresses = addresses_of(twin)
    document = sample_each(program, addresses, twin)
    plain, inlined = summary(document), summary("--inline", document)
    assert unmarked(plain.lines) == llvm_lines(twin, addresses)
    assert unmarked(inlined.lines) == llvm_lines(twin, addresses, inline=True)
    assert {re.split("[. ]", name)[0] for name in plain.functions} == FUNCTIONS
    assert f"in_header:{SOURCES}/hot.h:{line_of('names/hot.h', 'in header')}" in plain.lines
    assert f"innermost:{SOURCES}/hot.h:{line_of('names/hot.h', '* innermost')}" in inlined.lines
    assert "missing" not in inlined.notes and "no line" not in inlined.notes


def every_function(program, *options):
    image = Image.binary(program)
    addresses = [start + offset for start, size in image.symbols.values() for offset in range(size)]
    return summary(*options, sample_each(program, addresses)).functions

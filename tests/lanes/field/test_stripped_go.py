"""Go's release builds, which have neither symbols nor DWARF."""
import os
import shutil
from collections import Counter

import pytest

from binaries import SOURCES, llvm_frames, sample_each, summary
from documents import Image
from harness import report, require, run, scratch
from stored_stacks import folded, through


def go_build(name, link_flags, *flags):
    require("go")
    run("go", "build", *flags, "-ldflags", link_flags, "-o", name, SOURCES / "nested.go",
        env={"GOCACHE": os.environ.get("GOCACHE", str(scratch() / "go")), "GO111MODULE": "off"})
    return name


@pytest.mark.parametrize("link_flags, flags", [
    ("", []), ("-linkmode=external", []), ("", ["-buildmode=pie"]),
    ("-linkmode=external", ["-buildmode=pie"])])
def test_functions_and_lines_are_those_of_the_full_build(link_flags, flags):
    full = go_build("full", link_flags, *flags)
    run("strip", "-o", "lean", full)
    sampled = [(name.removesuffix(".abi0"), start + size // 2)
               for name, (start, size) in sorted(Image.binary(full).symbols.items())
               if name.startswith(("main.", "runtime.m", "runtime.gc")) and size > 8]
    addresses = [address for _, address in sampled]
    result = summary(sample_each("lean", addresses, full))
    assert {name.split(" (")[0] for name in result.functions} == {name for name, _ in sampled}
    lines = Counter()
    for name, samples in result.lines.items():
        lines[tuple(name.rsplit(":", 2)[1:])] += samples
    assert lines == Counter((frames[0][1], str(frames[0][2]))
                            for frames in llvm_frames(full, addresses))
    assert " -g" not in result.notes and "Inline chains" not in result.notes
    assert "without -ldflags '-s -w'" in summary("--inline", "all.xml").notes
    shutil.copy(full, "lean")
    assert "Inline chains" not in summary("--inline", sample_each("lean", addresses)).notes


@pytest.mark.parametrize("unprivileged", [False, True])
def test_stacks_are_whole(needs, unprivileged):
    needs("--class", "perf", unprivileged=unprivileged)
    stacks = folded("--class", "perf", f"./{go_build('lean', '-s -w')}", unprivileged=unprivileged)
    assert through(stacks, "runtime.goexit", "main.main", "main.caller", "main.leaf") == \
        through(stacks, "main.leaf") > 0.5 * stacks.total()
    assert report("stacks.xml").rows("File")[0].name.endswith("nested.go")

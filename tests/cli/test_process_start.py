"""What class PAPI does without in each new process, for the sake of builds."""
import random
import re
import subprocess
from pathlib import Path

import pytest

from harness import require, run


def test_papi_starts_without_libpfm(needs):
    needs("--class", "papi")
    maps = run("psrun", "-o", "profile.xml", "--class", "papi", "cat", "/proc/self/maps").stdout
    assert "libpapi" in maps and "[perf_event]" in maps and "libpfm" not in maps


def exporting(name, *flags, extra=""):
    """A program with enough dynamic symbols for a real hash table."""
    exports = "".join(f"int exported_{number};" for number in range(100))
    run("gcc", "-rdynamic", "-o", name, "-xc", "-", *flags,
        input=f"{exports} {extra} int main(void) {{ return 0; }}")
    return f"./{name}"


def class_for(program):
    return re.search(r"class (\w+)", run("psrun", "-o", "profile.xml", program).stderr)[1]


@pytest.mark.parametrize("flags", [["-fuse-ld=bfd"], ["-fuse-ld=lld", "-no-pie", "-fno-pic"],
                                   ["-Wl,--hash-style=sysv"]], ids=["bfd", "lld", "sysv"])
def test_telling_symbols_are_found_among_many(needs, flags):
    needs("--class", "papi")
    require("ld.lld")
    assert class_for(exporting("plain", *flags, extra="int ptrace_not;")) == "PAPI"
    assert class_for(exporting(
        "imports", *flags, extra="long ptrace(int); long f(void) { return ptrace(0); }")) == "perf"
    assert class_for(exporting("defines", *flags, extra="void __tsan_init(void) {}")) == "perf"


def test_a_damaged_hash_table_does_not_harm_psrun():
    program = Path(exporting("damaged"))
    sections = subprocess.getoutput(f"readelf -SW {program}")
    start, size = (int(field, 16) for field in
                   re.search(r"GNU_HASH +\w+ (\w+) (\w+)", sections).groups())
    whole = program.read_bytes()
    noise = random.Random(1)
    for kept in (0, 4, 8, 16):
        program.write_bytes(whole[:start + kept] + noise.randbytes(size - kept)
                            + whole[start + size:])
        run("psrun", "-o", f"{kept}.xml", "--class", "itimer", f"./{program}", status=None)
        assert Path(f"{kept}.xml").exists()

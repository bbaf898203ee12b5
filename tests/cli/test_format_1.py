"""Documents that release 0.1.0 wrote, which every later release must open whole.

They are real runs with the paths, names and build IDs changed, so no binary is ever found.
"""
import re

import pytest

from harness import DATA, report, run, validate

SAVED = DATA / "format-1"


def test_they_fit_todays_schemas():
    validate(*SAVED.glob("*.xml"))
    run("psprocess", "--validate", SAVED)


@pytest.mark.parametrize("name", ["flat.xml", "mapped.xml"])
def test_a_flat_profile(name):
    result = report(SAVED / name)
    assert result.modules == {"/opt/demo/demo": 79}
    result.assert_adds_up()
    wanted = {"Host": "node1", "Process ID": "27632", "Command": "./demo", "Annotation": "a note",
              "MD5 Sum": "4a9f82f532b661a45910d8123fbebe9b", "Class": "PAPI", "Period": "1003009",
              "Exit Status": "0", "Run Time": "0.10 (seconds)", "Node CPUs": "2"}
    assert {label: result.fields[label] for label in wanted} == wanted


def test_a_mapped_profile_has_its_names():
    assert report(SAVED / "mapped.xml").lines == {"spin:/opt/demo/demo.c:4": 79}


def test_stacks_threads_and_a_second_event():
    folded = run("psprocess", "--format", "folded", "--only", "thread=1", SAVED / "stacks.xml")
    assert "libc.so.6+0x10900b;libc.so.6+0x88914;demo+0x11ef;demo+0x119e 15\n" in folded.stdout
    assert "57 of 86 samples of cpu-clock (66.28%), 4 of 4 samples of page-faults" in report(
        "--only", "thread=1", SAVED / "stacks.xml").notes


def test_thread_states_and_embedded_symbols():
    result = report(SAVED / "wall.xml")
    assert result.table("Thread State") == {"running": 82, "blocked": 38, "waiting for a CPU": 3}
    assert result.table("System Call")["clock_nanosleep"] == 38
    assert result.functions["__vdso_clock_gettime"] == 1


def test_counts_and_resources():
    result = report(SAVED / "count.xml")
    assert re.search(r"^ +1 CPU time in nanoseconds\.+ +89,961,658$", result.text, re.M)
    assert re.search(r"^ +5 Context switches\.+ +16$", result.text, re.M)
    assert result.fields["Minor page faults"] == "97"

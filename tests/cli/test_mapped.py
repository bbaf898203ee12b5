"""PerfSuite's forms: reading them, mapping with -x for TAU and Eclipse, joining and splitting."""
import re
import shutil
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

from documents import CYCLES, FAULTS, Document, Image, flat
from harness import DATA, build, report, run, validate

PERFSUITE = DATA / "perfsuite"
SUMMARIES = ("Module", "File", "Function", "Function:File:Line")
# TAU and Eclipse match these at any depth, whatever their prefix.
KNOWN_NAMES = {"line", "file", "function", "module", "date", "size", "thread", "pid", "sample",
               "period", "command", "cache", "tlb", "levels", "entries", "hostname", "revision"}


def library(*flags):
    return build("namesakes.c", "-DSECOND", "-shared", "-fPIC", *flags)


def summaries(*arguments):
    result = report(*arguments)
    return [result.section(f"{kind} Summary").strip() for kind in SUMMARIES]


def mapped(*arguments):
    """Writes mapped.xml, checks it against all that the viewers need, and gives its root."""
    run("psprocess", "-x", "-o", "mapped.xml", *arguments)
    validate("mapped.xml")
    root = ElementTree.parse("mapped.xml").getroot()
    if root.tag == "hwpcprofilereport":
        assert any(line.startswith("<!DOCTYPE hwpc")
                   for line in Path("mapped.xml").read_text().splitlines()[:10])
    reports = list(root.iter("hwpcprofilereport"))
    for one in reports:
        check_header(one)
        check_rows(one)
    threads = [(one.findtext(".//pid"), one.findtext(".//thread")) for one in reports]
    assert len(set(threads)) == len(threads)
    assert not {node.tag.split("}")[1] for node in root.iter() if "}" in node.tag} & KNOWN_NAMES
    return root


def check_header(one):
    tags = [node.tag for node in one.iter()]
    for earlier, later in [("pid", "thread"), ("wallclock", "machineinfo"),
                           ("cacheinfo", "tlbinfo")]:
        assert later not in tags or tags.index(earlier) < tags.index(later)
    for date in one.iter("date"):
        assert time.asctime(time.strptime(date.text)) == date.text
    assert int(one.findtext(".//thread")) < 10
    for node in one.iter():
        if node.tag in ("wallclock", "cputime", "clockspeed", "size", "linesize", "memoryinfo"):
            assert node.get("units")
        if node.tag in ("revision", "wallclock", "period", "totalsamples", "line"):
            assert node.text.isdigit()
        if node.tag == "size":
            assert int(node.text) > 0
        if node.tag in ("cache", "tlb"):
            assert int(node.get("level")) > 0


def check_rows(one):
    [profile] = one.iter("hwpcprofile")
    rows = [(function.get("name"), file.get("name"), int(line.get("lineno")))
            for file in profile.iter("file") for function in file for line in function]
    assert len(set(rows)) == len(rows)
    assert sum(int(line.text) for line in profile.iter("line")) == int(
        profile.findtext("totalsamples"))


def test_perfsuites_mapped_profiles_are_read():
    result = report(PERFSUITE / "multi-mapped.xml")
    assert result.lines == {"step_:/src/heat/step.f90:18": 90, "step_:/src/heat/step.f90:22": 50,
                            "??:??:0": 7}
    assert result.modules == {"/opt/heat/heat": 140, "/lib/libm-2.12.so": 7}
    assert (result.fields["Host"], result.fields["User"]) == ("kestrel", "ada")
    assert result.fields["Event"] == "PAPI_TOT_CYC (Total cycles)"
    assert result.fields["Run Time"].startswith("3.00")
    assert report(PERFSUITE / "multi-mapped.xml", "--only", "process=302").samples == 74


def test_perfsuites_raw_profiles_are_read():
    result = report(PERFSUITE / "raw.xml")
    assert result.functions == {"heat+0x401a2c": 200, "libgrid.so+0x11c9": 90}
    # Its timers count microseconds.
    assert re.search(r"\b2\.00+\b.*heat\+", report(PERFSUITE / "raw.xml", "--units", "amount").text)


def test_the_command_of_a_raw_profile_can_be_given_with_e():
    program = library()
    address = Image.binary(program).at("helper").address
    Path("a.xml").write_text((PERFSUITE / "raw.xml").read_text().replace("401a2c", f"{address:x}"))
    assert report("-e", program, "a.xml").functions["helper"] == 200


@pytest.mark.parametrize("name", ["raw.xml", "multi-mapped.xml"])
def test_perfsuites_profiles_can_be_mapped_again(name):
    mapped(PERFSUITE / name)
    assert summaries("mapped.xml") == summaries(PERFSUITE / name)


def test_a_mapped_profile_needs_no_binaries_and_gives_the_same_summaries():
    first = shutil.copy(build("namesakes.c", "-shared", "-fPIC"), "first.so")
    second = shutil.copy(library(), "second.so")
    twin = library("-O2")
    run("strip", "-o", "stripped.so", twin)
    sites = [Image.binary(first).at("helper"), Image.binary(second).at("helper", 1),
             Image.binary("stripped.so", twin).at("helper"), Image("/gone/libz.so").at(0x4920),
             Image("[anonymous]", "anonymous").at(1 << 20), Image("[unmapped]", "unmapped").at(0),
             Image.named("[jit]", "_ZN1a1bEv").at("_ZN1a1bEv"), Image.named("[x]", "<&>").at("<&>")]
    document = Document(remarks=["Some time was not sampled."], arguments=("./a", "b c"))
    for number, site in enumerate(sites):
        document.add(site, 100 + number).add(site, 7, thread=1)
    raw = report(document.write("raw.xml"))
    assert {"helper (first.c)", "helper (second.c)", "a::b()", "??"} < set(raw.functions)
    expected = summaries("raw.xml")
    assert mapped("raw.xml").tag == "hwpcprofilereport"

    for path in (first, second, "stripped.so"):
        Path(path).unlink()
    assert summaries("mapped.xml") == expected
    result = report("mapped.xml")
    for field in ("Command", "Period", "Run Time", "Unknown Samples", "Brand", "Exit Status"):
        assert result.fields[field] == raw.fields[field]
    assert "Some time was not sampled." in result.notes and "first.so" not in result.notes


def test_several_documents_and_events_get_a_report_each():
    image = Image.named("[solver]", "f", "g")
    for rank in range(2):
        document = Document(rank=rank, ranks=2, host=f"node{rank}", pid=7)
        document.add(image.at("f"), 10 + rank, event=CYCLES._replace(period=1000 + rank))
        document.add(image.at("g"), 5, event=FAULTS).write(f"job/{rank}.xml")
    root = mapped("job")
    assert root.tag == "multihwpcprofilereport"
    assert [one.findtext(".//totalsamples") for one in root] == ["10", "5", "11", "5"]
    assert summaries("mapped.xml") == summaries("job")
    second = summaries("mapped.xml", "--only", "rank=1", "--only", "thread=0")
    assert second == summaries("job/1.xml")


def test_c_asks_for_the_multi_form_that_eclipse_takes():
    assert mapped("-c", flat("a.xml", {"f": 1})).tag == "multihwpcprofilereport"


def test_an_empty_profile_maps():
    assert mapped(flat("a.xml", {})).findtext(".//totalsamples") == "0"


def test_a_real_run_maps():
    run("psrun", "-o", "real.xml", "true")
    one = mapped("real.xml")
    seconds = int(one.findtext(".//wallclock")) / float(one.findtext(".//clockspeed")) / 1e6
    assert report("real.xml").fields["Run Time"].startswith(f"{seconds:.2f}")


def canonical(path):
    return ElementTree.canonicalize(from_file=path, strip_text=True, rewrite_prefixes=True)


def test_joined_reports_come_back_whole():
    originals = [flat(f"{rank}.xml", {"a<b\x01": 5 + rank}, rank=rank, ranks=2).resolve()
                 for rank in range(2)]
    run("psprocess", "-c", "-o", "all.xml", *originals)
    validate("all.xml")
    assert summaries("all.xml") == summaries(*originals)
    assert run("psprocess", "-c", "all.xml").stdout == Path("all.xml").read_text()

    run("psprocess", "--extract", "all.xml")
    for original, pid in zip(originals, (4711, 4712)):
        assert canonical(f"solver.0.{pid}.node1.xml") == canonical(original)


@pytest.mark.parametrize("name, parts", [
    ("multi-count.xml", ["heat.0.300.kestrel.xml", "heat.1.300.kestrel.xml"]),
    ("multi-mapped.xml", ["heat.0.301.kestrel.xml", "heat.0.302.kestrel.xml"])])
def test_perfsuites_multi_forms_split_and_join(name, parts, folder):
    run("psprocess", "--extract", PERFSUITE / name)
    assert sorted(path.name for path in folder.iterdir()) == parts
    validate(*parts)
    run("psprocess", "-c", "-o", name, *parts)
    ours, theirs = (re.sub(r"XML Source.*", "", report(path).text)
                    for path in (name, PERFSUITE / name))
    assert ours == theirs


def test_extracting_stays_in_the_folder_and_overwrites_nothing(folder):
    flat("in/a.xml", {"f": 1}, host="../../up", arguments=(".-x y",))
    for _ in range(2):
        run("psprocess", "--extract", "in/a.xml")
    assert sorted(path.name for path in folder.glob("*.xml")) == [
        "_-x_y.0.4711._._.._up-2.xml", "_-x_y.0.4711._._.._up.xml"]


def test_joining_writes_nothing_unless_all_is_good():
    flat("a.xml", {"f": 1})
    Path("b.xml").write_text(Path("a.xml").read_text().replace("samples>1<", "samples>2<"))
    for other, cause in [("b.xml", "add up to 1"), (PERFSUITE / "multi-mapped.xml", "add -x")]:
        result = run("psprocess", "-c", "a.xml", other, status=1)
        assert cause in result.stderr and not result.stdout

"""The files and scripts that PerfSuite's users bring along."""
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import machines
from documents import CYCLES, FAULTS, Document, Image
from harness import report, run, validate

A, B, C = "<cn>24</cn>", "<cn>4</cn>", "<cn>2</cn>"


def test_operators_wrap_their_operands_or_follow_them():
    expected = {
        f"<definition><apply><divide>{A}{B}</divide></apply></definition>": 6,
        f"<definition><apply>{A}{B}<divide/></apply></definition>": 6,
        f"<definition>{A}{B}<minus/>{C}<times/></definition>": 40,
        f"{A}{B}{C}<plus/><divide/>": 4,
        f"<apply>{A}{B}{C}<times/></apply>": 192,
        f"<apply><apply>{B}{A}<minus/></apply><abs/></apply>": 20,
        f"<divide><apply>{A}<minus/></apply><apply><plus/>{B}{C}</apply></divide>": -4}
    Path("m.xml").write_text("<psmetrics>" + "".join(
        f"<metric><name>m{i}</name>{formula}</metric>" for i, formula in enumerate(expected))
        + "</psmetrics>")
    validate("m.xml", schema="metrics.xsd")
    text = report("-m", "m.xml", Document(counts={"cycles": 1}).write("a.xml")).text
    assert [float(value) for value in re.findall(r"^m\d\.+ +(.*)$", text, re.M)] == \
        list(expected.values())


@pytest.mark.parametrize("formula, cause", [
    (f"{A}<divide/>", "<divide> takes two operands, not 1"), ("<plus/>", "or more, not 0"),
    (f"{A}{B}{C}<divide/>", "operands be followed by one"), (A + B, "operands be followed by one")])
def test_an_operator_with_the_wrong_operands(formula, cause):
    Path("m.xml").write_text(f"<psmetrics><metric><name>m</name>{formula}</metric></psmetrics>")
    document = Document(counts={"cycles": 1}).write("a.xml")
    assert cause in run("psprocess", "-m", "m.xml", document, status=1).stderr


def resource_report(content):
    Path("usage.xml").write_text(f'<resourcereport generator="psrun">{content}</resourcereport>')
    return "usage.xml"


def test_a_resource_report_gives_what_it_states_and_no_more():
    document = resource_report(
        '<starttime>Tue Mar  3 09:15:42 2026</starttime><pid>812</pid><samples frequency="2">9'
        '</samples><exitcode type="exit">3</exitcode><maxrss>310.25</maxrss><extra><pid>5</pid>'
        '</extra><machineinfo/><maxvm units="KB">2048</maxvm>')
    validate(document)
    result = report(document)
    assert {"Process ID": "812", "Exit Status": "3", "Date": "Tue Mar 03 09:15:42 UTC 2026",
            "Peak resident memory (MB)": "310.25", "Peak virtual memory (MB)": "2.00",
            "Host": "(unknown)"}.items() <= result.fields.items()
    assert "faults" not in result.text and "seconds" not in result.text
    assert "310.25" in run("psprocess", "--format", "json", document).stdout
    assert "Total cycles" in report(document, Document(counts={"PAPI_TOT_CYC": 1}).write("a")).text
    assert "no multi form" in run("psprocess", "-c", document, status=1).stderr


@pytest.mark.parametrize("content, cause", [
    ("<pid>x</pid>", "pid"), ("<maxrss>lots</maxrss>", "an amount of memory"),
    ('<maxvm units="pages">1</maxvm>', "give KB or MB"), ("<exitcode>256</exitcode>", "past 255")])
def test_a_bad_resource_report(content, cause):
    assert cause in run("psprocess", resource_report(content), status=1).stderr


def test_a_resource_report_may_lack_its_host_and_date():
    document = resource_report("<maxrss>3</maxrss>")
    other = Document(counts={"PAPI_TOT_CYC": 5}).write("counts.xml")
    for arguments in ([], [other], ["--format", "json"], [other, "--format", "json"]):
        assert "(null)" not in run("psprocess", document, *arguments).stdout
    for only in ("host=node1", "process=0@node1", "thread=0@node1"):
        assert "matches no" in run("psprocess", document, "--only", only, status=1).stderr


def test_each_of_psinv_s_caches_and_tlbs_has_four_fields():
    text = run("psinv", "--root", machines.hybrid("root")).stdout
    caches, tlbs = (re.findall(r"^ +(.*?):", part, re.M)
                    for part in text.split("Cache Details -")[1].split("TLB Details -"))
    assert caches == ["Type", "Size", "Line size", "Associativity"] * 7
    assert tlbs == ["Type", "Entries", "Pagesize (KB)", "Associativity"] * 4
    assert ("L2 unified cache of 1280 KB\n        CPUs:           0-3\n"
            "        Instances:      2\n") in text
    assert "L1 data TLB of 48 entries\n        CPUs:           4-7\n" in text


@pytest.mark.parametrize("brand, flags, mhz", [
    ("Xeon Gold 6130 CPU @ 2.10GHz", "", 2100), ("EPYC 7763", "constant_tsc", 2445),
    ("EPYC 7763 @ home", "", 800)])
def test_the_clock_is_the_nominal_one_and_not_the_idle_one(brand, flags, mhz):
    info = Path(machines.two_sockets("root", brand=brand), "proc/cpuinfo")
    info.write_text(info.read_text().replace(
        "2100.000\n", f"800.000\nflags\t: fpu {flags}\nbogomips\t: 4890.85\n"))
    found = json.loads(run("psinv", "--format", "json", "--root", "root").stdout)
    assert found["machine"]["clock_mhz"] == mhz


def test_the_forms_for_tau_and_eclipse_hold_one_event_of_all_threads():
    image = Image.named("[solver]", "f")
    document = Document()
    for thread in range(3):
        document.add(image.at("f"), 10, event=CYCLES, thread=thread)
        document.add(image.at("f"), 7, event=FAULTS, thread=thread)
    document.write("a.xml")
    for flags, tag in [([], "hwpcprofilereport"), (["-c"], "multihwpcprofilereport")]:
        root = ElementTree.fromstring(
            run("psprocess", "-x", *flags, "--event", "page-faults", "a.xml").stdout)
        assert root.tag == tag
        assert [event.get("name") for event in root.iter("hwpcevent")] == ["page-faults"]
        assert [line.text for line in root.iter("line")] == ["21"]

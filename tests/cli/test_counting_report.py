"""The counting report and its metrics, on documents with known counts."""
import re
from pathlib import Path

import pytest

from documents import Count, Document
from harness import ROOT, report, run, validate

COUNTS = {"PAPI_TOT_CYC": 4_000_000_000, "PAPI_TOT_INS": 6_000_000_000, "PAPI_L2_TCM": 5_000_000,
          "PAPI_L2_TCA": 20_000_000, "PAPI_BR_MSP": 7, "PAPI_BR_PRC": 0}


def counted(counts=COUNTS, *options, **settings):
    return report(*options, Document(counts=counts, wall=4, user=2, **settings).write("a.xml"))


def statistics(result):
    return dict(re.findall(r"^(.*?)\.\.+ +(.*)$", result.section("Statistics"), re.M))


def metric_file(*expressions):
    Path("m.xml").write_text("<psmetrics>\n" + "".join(
        f"<metric><name>m{i}</name>{expression}</metric>\n"
        for i, expression in enumerate(expressions)) + "</psmetrics>\n", encoding="utf-8")
    return "m.xml"


def test_layout():
    text = counted().text
    assert ("Index Description                                                  Counter Value\n"
            + "-" * 80 + "\n"
            "    1 Total cycles..............................................   4,000,000,000\n"
            ) in text
    assert (" 1: PAPI_TOT_CYC     2: PAPI_TOT_INS     3: PAPI_L2_TCM      4: PAPI_L2_TCA     \n"
            " 5: PAPI_BR_MSP      6: PAPI_BR_PRC     \n") in text
    assert "\nGraduated instructions per cycle" + "." * 32 + "           1.500\n" in text


def test_stock_metrics_leave_out_missing_events_and_zero_divisors():
    assert statistics(counted()) == {
        "Counting domain": "user", "Multiplexed": "no",
        "Graduated instructions per cycle": "1.500", "Level 2 cache miss ratio": "0.250",
        "Level 2 cache accesses per 1000 instructions": "3.333",
        "Bandwidth used to level 2 cache (MB/s)": "160.000", "MIPS (cycles)": "3,000.000",
        "MIPS (wall clock)": "1,500.000", "CPU time (seconds)": "2.000",
        "Wall clock time (seconds)": "4.000", "% CPU utilization": "50.000"}
    validate(ROOT / "data/metrics.xml", schema="metrics.xsd")


def test_the_kernels_names_serve_for_presets():
    found = statistics(counted({"cycles": 100, "instructions": 250}))
    assert found["Graduated instructions per cycle"] == "2.500"


def test_multiplexing_gives_shares_and_no_false_zero():
    result = counted({"PAPI_TOT_CYC": Count(900, 0.25), "PAPI_TOT_INS": Count(0, 0)},
                     multiplexed=True)
    assert re.search(r"^    2 Instructions completed\.+ +not counted$", result.text, re.M)
    assert re.search(r"^PAPI_TOT_CYC\.+ +25\.00%$", result.text, re.M)
    assert "MIPS (wall clock)" not in statistics(result)
    assert "never got a counter" in result.notes


def test_several_documents():
    for rank, cycles in enumerate([2000, 4000, 9000]):
        Document(counts={"PAPI_TOT_CYC": cycles, "PAPI_TOT_INS": 18000}, rank=rank,
                 ranks=3).write(f"job/{rank}.xml")
    result = report("job")
    assert re.search(r"^    1 Total cycles\.+ +15,000$", result.text, re.M)
    rows = [line.split(None, 4) for line in result.section("Aggregate Statistics").splitlines()]
    assert ["2,000", "5,000.0", "9,000", "3,605.6", "PAPI_TOT_CYC"] in rows
    assert ["2.000", "5.167", "9.000", "3.547", "Graduated instructions per cycle"] in rows


def test_sums_that_overflow_are_refused():
    for rank in range(2):
        Document(counts={"PAPI_TOT_CYC": 2 ** 63}, rank=rank).write(f"job/{rank}.xml")
    assert "64 bits" in run("psprocess", "job", status=1).stderr


def test_own_metrics_in_both_forms():
    result = counted(COUNTS, "-m", metric_file(
        "<divide><ci>papi_tot_ins</ci><ci> PAPI_L2_TCM </ci></divide>",
        "<definition><apply><divide/><ci>PAPI_TOT_INS</ci><cn>1e6</cn></apply></definition>",
        "<abs><minus><cn>2</cn><plus><ci>MHZ</ci><cn>-0.5</cn><ci>L1CACHELINE</ci></plus></minus>"
        "</abs>",
        "<description>Größe&#9;</description><apply><minus/><cn>123456</cn></apply>",
        "<ci>PAPI_L9_TCM</ci>"))
    found = statistics(result)
    assert [found[name] for name in ("m0", "m1", "m2", "Größe")] == \
        ["1,200.000", "6,000.000", "2,061.500", "-123,456.000"]
    assert {len(line) for line in result.section("Statistics").splitlines() if line} == {80}
    assert "m4 is left out, since there is no value for PAPI_L9_TCM" in result.notes


@pytest.mark.parametrize("expression, cause", [
    ("<divide><cn>1</cn></divide>", "<divide> takes two operands, not 1"),
    ("<apply><cn>1</cn><cn>2</cn></apply>", "must begin with an empty operator"),
    ("<apply/>", "must begin with an empty operator"),
    ("<cn>1,5</cn>", "'1,5' is not a number"),
    ("<power><cn>1</cn></power>", "power"),
])
def test_bad_metrics(expression, cause):
    document = Document(counts=COUNTS).write("a.xml")
    error = run("psprocess", "-m", metric_file(expression), document, status=1).stderr
    assert "m.xml: line 2: " in error and cause in error

"""The paths of hardware events, on any machine: mock_counters.c gives software events instead.

Every event but cycles and instructions is then a page fault, so the figures are exact.
"""
import re
from pathlib import Path

import pytest

from harness import build, report, require, run
from recorded import Recorded
from test_guest_unharmed import all_placed, guest

CANNOT_MOCK = 77
PAGES = 2000
SKYLAKE = {"LIBPFM_FORCE_PMU": "skl"}
ZEN_3 = {"LIBPFM_FORCE_PMU": "amd64_fam19h_zen3"}
BOTH_CLASSES = pytest.mark.parametrize("sampler", ["papi", "perf"], indirect=True)


def mocked(*command, mock=(), status=0, **options):
    result = run(build("mock_counters.c"), *mock, *command, status=None, **options)
    if result.returncode == CANNOT_MOCK:
        pytest.skip(f"counters cannot be mocked here: {result.stderr}")
    assert result.returncode == status, result.stderr
    return result


def profile(*arguments, **options):
    mocked("psrun", "-o", "p.xml", *arguments, **options)
    return report("p.xml")


def touching():
    return build("touch_pages.c"), PAGES


def require_preset(name, cpu):
    """Asks PAPI's own tool, so that a preset that psprof overlooks is a failure."""
    require("papi_avail")
    listing = run("papi_avail", "-a", env=cpu, status=None).stdout
    if not re.search(rf"^{name} ", listing, re.M):
        pytest.skip(f"PAPI here has no {name} for {cpu}")


@pytest.fixture(autouse=True)
def one_kind_of_core(needs):
    needs("--class", "perf")
    if len(list(Path("/sys/bus/event_source/devices").glob("*/cpus"))) > 1:
        pytest.skip("the mock stands for a CPU with one kind of core")


@BOTH_CLASSES
def test_the_default_is_cycles(sampler):
    result = profile("--class", sampler, build("steps.c"), "work=200")
    assert result.fields["Event"] == "PAPI_TOT_CYC (Total cycles)"
    assert 100e6 < result.samples * int(result.fields["Period"]) < 400e6
    assert result.share("work") > 0.8


@BOTH_CLASSES
@pytest.mark.parametrize("cpu, preset, terms", [
    (SKYLAKE, "PAPI_L2_LDM", 1), (SKYLAKE, "PAPI_TLB_DM", 2),
    (ZEN_3, "PAPI_TLB_DM", 1),  # whose term has a name of 200 letters
])
def test_a_preset_has_the_samples_of_all_its_terms(sampler, cpu, preset, terms):
    require_preset(preset, cpu)
    result = profile("--class", sampler, "-e", preset, "-t", 1, *touching(), env=cpu)
    assert result.fields["Event"].startswith(preset)
    assert result.functions["touch"] == terms * PAGES


@BOTH_CLASSES
def test_several_events_keep_their_own_thresholds(sampler):
    mocked("psrun", "--class", sampler, "-e", "cache-misses,LLC-loads", "-t1", "-t10", "-o",
           "p.xml", *touching())
    often, seldom = (int(total.text) for total in Recorded("p.xml").root.iter("totalsamples"))
    assert PAGES <= often < PAGES + 300 and seldom == pytest.approx(often / 10, abs=10)


def test_a_difference_is_counted_but_not_sampled():
    require_preset("PAPI_BR_TKN", SKYLAKE)
    refusal = mocked("psrun", "-e", "PAPI_BR_TKN", "true", env=SKYLAKE, status=125).stderr
    terms = refusal.split(" -e ")[-1].strip()
    mocked("psrun", "-e", terms, "-o", "p.xml", "true", env=SKYLAKE)
    assert len(Recorded("p.xml").periods) == 2
    mocked("psrun", "--count", "-e", "PAPI_BR_TKN", "-o", "c.xml", *touching(), env=SKYLAKE)
    assert Recorded("c.xml").counts == {"PAPI_BR_TKN": 0}


def test_the_usual_presets_are_counted_by_their_formulas():
    require_preset("PAPI_DP_OPS", SKYLAKE)
    mocked("psrun", "--count", "-o", "c.xml", *touching(), env=SKYLAKE)
    counts = Recorded("c.xml").counts
    faults = counts["page-faults"]
    assert faults >= PAGES and counts["PAPI_TOT_CYC"] > 0
    assert [counts[name] / faults for name in ("PAPI_L1_DCM", "PAPI_TLB_DM", "PAPI_DP_OPS")] == [
        1, 2, 1 + 2 + 4 + 8]
    assert "Graduated instructions per cycle" in report("c.xml").text


def test_psinv_lists_how_each_preset_can_be_used():
    require_preset("PAPI_BR_TKN", SKYLAKE)
    listing = mocked("psinv", "-p", env=SKYLAKE).stdout
    assert re.search(r"^PAPI_L2_LDM +PAPI perf +Level 2 load misses$", listing, re.M)
    assert re.search(r"^PAPI_BR_TKN +\(counts only\)", listing, re.M)


@pytest.mark.parametrize("flags, precise", [
    (["-e", "MEM_LOAD_RETIRED:L3_MISS"], True), (["-e", "MEM_LOAD_RETIRED:L3_MISS", "-g"], False),
    (["-e", "PAPI_L2_LDM"], False), (["-e", "DTLB_LOAD_MISSES:MISS_CAUSES_A_WALK"], False),
    (["-e", "cache-misses"], False), (["-e", "cycles"], False)])
def test_precision_is_asked_only_of_events_that_have_it(flags, precise):
    """The mock's precise events give no samples, as those without the hardware for it do."""
    result = profile("--class", "perf", *flags, "-t", 10007 if "cycles" in flags else 1,
                     *touching(), env=SKYLAKE, mock=["-p"])
    assert (result.samples == 0) == precise


def test_samples_are_exact_only_if_the_cpu_says_so():
    """Without -p the mock accepts precision and ignores it, as Arm does."""
    assert profile("--class", "perf", "-e", "MEM_LOAD_RETIRED:L3_MISS", "-t", 1, *touching(),
                   env=SKYLAKE).samples >= PAGES
    assert Recorded("p.xml").attribute("profileevent", "{urn:psprof}skid") == "memory"


@pytest.mark.parametrize("sampler, flags", [("papi", []), ("perf", []),
                                            ("perf", ["-g", "--stack-bytes", 256])],
                         indirect=["sampler"])
def test_a_sample_that_skids_into_the_kernel_stays_with_the_program(needs, sampler, flags):
    needs("-d", "all")
    result = profile("--class", sampler, *flags, "-e", "cache-misses", "-t", 1, "dd",
                     "if=/dev/zero", "of=/dev/null", "bs=1M", "count=1", "iflag=fullblock",
                     mock=["-k"])
    assert result.samples > 0 and not any("kernel" in name for name in result.modules), result
    assert all_placed(result) if sampler == "papi" else result.rows("Function")[0].samples > 250


@BOTH_CLASSES
def test_cycles_that_no_sample_stands_for_are_noted(sampler):
    result = profile("--class", sampler, "-t", 1000003, guest("bare_thread.c"))
    missed = Recorded("p.xml").unsampled_work()
    if sampler == "papi":
        assert missed == pytest.approx(0.3, abs=0.08) and "was not sampled" in result.notes
    else:
        assert missed < 0.1 and result.share("in_bare_thread") > 0.6


@pytest.mark.parametrize("event, frequent", [
    ("L1-dcache-loads", True), ("dTLB-stores", True), ("PAPI_LD_INS", True),
    ("MEM_INST_RETIRED:ALL_LOADS", True), ("MEM_LOAD_RETIRED:L1_HIT", True),
    ("L1-dcache-load-misses", False), ("LLC-loads", False), ("PAPI_L2_DCA", False),
    ("L1D:REPLACEMENT", False)])
def test_accesses_have_the_limits_of_frequent_events(needs, event, frequent):
    needs("--class", "papi")
    cpu = {} if "-" in event else SKYLAKE
    result = profile("--class", "perf", "-e", event, "true", env=cpu)
    assert result.fields["Period"] == ("1000003" if frequent else "10007")
    refusal = mocked("psrun", "--class", "papi", "-e", event, "-t", 1, "true", env=cpu,
                     status=125 if frequent else 0).stderr
    assert ("thresholds from 1000" in refusal) == frequent


@pytest.mark.parametrize("cpu", ["snb", "hsw", "skl", "icx", "amd64_fam17h_zen2",
                                 "amd64_fam19h_zen3", "perf"])
def test_every_usual_event_feeds_a_metric(cpu):
    def metrics(text):
        Path("edited.xml").write_text(text)
        return report("edited.xml").section("Statistics")

    mocked("psrun", "--count", "-o", "c.xml", *touching(), env={"LIBPFM_FORCE_PMU": cpu})
    counts = r"(<hwpcevent [^>]*name=\"%s\"[^>]*>)\d+"
    document = re.sub(counts % '[^"]*', r"\g<1>1000000", Path("c.xml").read_text())
    unchanged = metrics(document)
    assert [name for name in Recorded("c.xml").counts
            if metrics(re.sub(counts % name, r"\g<1>7000000000", document)) == unchanged] == []
    assert cpu != "skl" or "MFLOPS" in unchanged


@pytest.mark.parametrize("flaw, cause", [("-s", "stands still"), ("-n", "cannot interrupt")])
def test_useless_counters_are_passed_over(flaw, cause):
    assert profile("true", mock=[flaw]).fields["Event"].startswith("cpu-clock")
    for event in ("cycles", "cache-misses"):
        assert cause in mocked("psrun", "-e", event, "true", mock=[flaw], status=125).stderr


def test_counters_that_stand_still_give_no_false_zeros():
    mocked("psrun", "--count", "-o", "c.xml", "true", mock=["-s"])
    counts = Recorded("c.xml").counts
    assert "page-faults" in counts and not {"PAPI_TOT_INS", "cache-misses"} & set(counts)

"""psrun's flags, variables and configurations that come from PerfSuite."""
import hashlib
from pathlib import Path

import pytest
from harness import Report, build, prefix, report, run, validate
from recorded import PS, Recorded, files

STOCK = "share/psprof/configs"


def write_configuration(root, class_name, *events):
    rows = "".join(f"<ps_hwpc_event {event}/>\n" for event in events)
    Path("config.xml").write_text(f'<{root} class="{class_name}">\n{rows}</{root}>\n')


def test_a_profile_configuration(needs):
    needs("--class", "perf")
    write_configuration("ps_hwpc_profile", "Perf", 'name=" PAGE-faults " threshold="1,000"')
    run("psrun", "-c", "config.xml", "-o", "a.xml", "true")
    assert Recorded("a.xml").periods == {"page-faults": 1000}
    assert Recorded("a.xml").attribute("hwpcprofiledata", "class") == "perf"
    run("psrun", "-c", "config.xml", "-t", 3, "-o", "a.xml", "true")
    assert Recorded("a.xml").periods == {"page-faults": 3}


def test_a_misspelt_event_gets_its_line_and_the_nearest_name():
    write_configuration("ps_hwpc_profile", "PAPI", 'name="PAPI_TOT_CYX"')
    message = run("psrun", "-c", "config.xml", "true", status=125).stderr
    assert "config.xml: line 2: " in message and "PAPI_TOT_CYC" in message


def test_the_stock_configurations():
    validate(*(prefix() / STOCK).iterdir(), schema="configuration.xsd")
    for name in ("itimer.xml", "profil.xml"):
        run("psrun", "-C", "-c", name, "-o", "a.xml", build("steps.c"), "work=60")
        document = Recorded("a.xml")
        assert document.periods == {"ITIMER_PROF": 10000000}
        assert 3 <= document.samples <= 200 * document.cpu_seconds
    run("psrun", "-C", "-c", "null.xml", "-o", "a.xml", "true")
    assert (Recorded("a.xml").root.get("mode"), Recorded("a.xml").counts) == ("count", {})


def test_counting_takes_in_the_children(needs):
    needs("--count")
    pages = build("touch_pages.c")
    run("psrun", "--count", "-o", "a.xml", "sh", "-c", f"{pages} 3000; {pages} 4000")
    validate("a.xml")
    assert 7000 <= Recorded("a.xml").counts["page-faults"] < 8000


def test_events_that_the_machine_lacks_are_named_and_the_rest_counted(needs):
    needs("--count")
    names = ["PAPI_TOT_CYC", "page-faults", "NO_SUCH_EVENT", "PAPI_CA_SNP", "PAPI_L3_TCW"]
    write_configuration("ps_hwpc_eventlist", "PAPI", *(f'name="{name}"' for name in names))
    run("psrun", "-c", "config.xml", "-o", "a.xml", "true")
    document = Recorded("a.xml")
    assert document.counts["page-faults"] > 0
    for name in names:
        assert (name in document.counts) != (document.remark_on(name) is not None)


def test_a_misspelt_event_to_count_gets_the_nearest_name(needs):
    needs("--count")
    refusal = run("psrun", "--count", "-e", "cpu-clock,page-fault", "true", status=125)
    assert "did you mean page-faults" in refusal.stderr
    write_configuration("ps_hwpc_eventlist", "PAPI", 'name="page-fault"')
    assert "0 events counted" in run("psrun", "-c", "config.xml", "-o", "a.xml", "true").stderr
    assert "did you mean page-faults" in report("a.xml").notes


def test_a_document_for_each_process(sampler):
    steps = build("steps.c")
    result = run("psrun", "--class", sampler, "-f", "sh", "-c",
                 f"{steps} work=40; {steps} other=40 sleep=250; exit")
    functions = [report(name).functions.keys() & {"work", "other"} for name in files()]
    assert sorted(map(list, functions)) == [[], ["other"], ["work"]]
    assert {int(name.split(".")[1]) for name in files()} == {Recorded(name).pid for name in files()}
    assert f" {report('.').samples} samples" in result.stderr


def test_a_document_for_each_thread(sampler):
    run("psrun", "--class", sampler, "-p", build("crowded.c"))
    assert [name.split(".")[1] for name in files()] == ["0", "1", "2", "3"]
    assert [Recorded(name).root.findtext("thread") for name in files()] == ["0", "1", "2", "3"]
    assert all(Recorded(name).samples >= 50 for name in files()[1:])


@pytest.mark.parametrize("flags", ["-f", "-p", "-f --class perf", "-f --count"])
def test_several_documents_share_the_cpu_time(needs, flags):
    needs(*flags.split())
    steps = build("steps.c")
    run("psrun", *flags.split(), "sh", "-c", f"{steps} work=120; {steps} work=480; exit")
    shell, short, long = sorted(Recorded(name).cpu_seconds for name in files())
    assert shell < short < long / 1.5 and 0.6 <= shell + short + long < 1


def test_the_text_report_in_place_of_the_document():
    run("psrun", "-F", "text", build("steps.c"), "work=40", "exit=2", status=2)
    [name] = files()
    assert name.endswith(".txt")
    assert Report(Path(name).read_text()).functions["work"] >= 15


def test_the_checksum():
    program = build("steps.c")
    run("psrun", "--md5", "-o", "a.xml", program)
    assert Recorded("a.xml").attribute("command", "md5sum") == \
        hashlib.md5(program.read_bytes()).hexdigest()


@pytest.mark.parametrize("flag, mode", [("--resource", "profile"),
                                        ("--resourceonly=0.01", "count")])
def test_resources(flag, mode):
    run("psrun", flag, "-o", "a.xml", build("touch_pages.c"), 10000)
    document = Recorded("a.xml")
    assert document.root.get("mode") == mode
    assert int(document.attribute(f"{PS}usage", "residentkb")) >= 39000
    assert int(document.attribute(f"{PS}usage", "minorfaults")) >= 10000


def test_the_variables_and_the_flags_that_override_them():
    env = {"PS_HWPC_CONFIG": str(prefix() / STOCK / "itimer.xml"), "PS_HWPC_FILE": "a.xml",
           "PS_HWPC_ANNOTATION": "variable", "PS_HWPC_THRESHOLD": "5000", "PS_HWPC_FORMAT": "XML",
           "PS_HWPC_DOMAIN": "user"}
    run("psrun", "true", env=env)
    assert Recorded("a.xml").periods == {"ITIMER_PROF": 5000000}
    assert Recorded("a.xml").root.findtext("annotation") == "variable"
    run("psrun", "-a", "flag", "-o", "b.xml", "--rate", 100, "true", env=env)
    assert Recorded("b.xml").periods == {"ITIMER_PROF": 10000000}
    assert Recorded("b.xml").root.findtext("annotation") == "flag"
    assert "PS_HWPC_DOMAIN" in run("psrun", "true", env={"PS_HWPC_DOMAIN": "x"}, status=125).stderr


def test_switched_off_psrun_only_runs_the_command():
    result = run("psrun", "echo", "ran", env={"PS_HWPC": "off"})
    assert (result.stdout, result.stderr, files()) == ("ran\n", "", [])

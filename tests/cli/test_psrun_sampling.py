"""psrun's main job: the right samples, in a class that can take them, with the rest explained."""
import os
import re
import shutil
import socket
from pathlib import Path

import pytest
from harness import PROGRAMS, build, line_of, profile, report, run, validate
from recorded import Recorded, files


def without_perf_events():
    return build("deny_perf.c")


def test_a_70_30_split_between_a_program_and_its_library(sampler):
    library = build("split_library.c", "-shared", "-fPIC", name="libsplit.so")
    program = build("split.c", str(library))
    result = profile("--class", sampler, program, 500)
    here = f"in_program:{PROGRAMS}/split.c:{line_of('split.c', 'the 70%')}"
    there = f"in_library:{PROGRAMS}/split_library.c:{line_of('split_library.c', 'the 30%')}"
    assert result.fields["Class"].lower() == sampler
    assert result.lines[here] / result.samples == pytest.approx(0.7, abs=0.1), result
    assert result.lines[there] / result.samples == pytest.approx(0.3, abs=0.1), result
    assert list(result.modules)[:2] == [str(program), str(library)]
    validate("profile.xml")


@pytest.mark.parametrize("sampler", ["papi", "perf"], indirect=True)
def test_each_page_fault_is_one_sample_on_its_line(sampler):
    result = profile("--class", sampler, "-e", "Page-Faults", "-t", 1, build("touch_pages.c"), 3000)
    line = line_of("touch_pages.c", "the faults")
    assert result.lines[f"touch:{PROGRAMS}/touch_pages.c:{line}"] == 3000
    assert result.fields["Lost Samples"] == "0"


@pytest.mark.parametrize("sampler", ["papi", "perf"], indirect=True)
@pytest.mark.parametrize("flags, periods", [(["-t", 7, "--rate", 500], [2000000, 7]),
                                            (["-t", "3e6", "-t", 5], [3000000, 5])])
def test_several_events_each_have_their_period(sampler, flags, periods):
    run("psrun", "-o", "a.xml", "--class", sampler, "-e", "cpu-clock,page-faults", *flags,
        build("touch_pages.c"), 700)
    assert list(Recorded("a.xml").periods.values()) == periods
    assert Recorded("a.xml").samples >= 100


def test_the_closing_line_is_all_that_psrun_prints(needs):
    needs("--class", "perf")
    result = run("psrun", "-a", "first try", build("steps.c"), "work=20")
    [name] = files()
    document = Recorded(name)
    assert name == f"steps.{document.pid}.{socket.gethostname()}.xml"
    assert result.stdout == ""
    assert re.fullmatch(rf"psrun: {document.samples} samples, class \w+, event \S+: {name}\n",
                        result.stderr)
    assert document.root.findtext("annotation") == "first try"
    assert run("psrun", "-q", "true").stderr == ""


def test_class_papi_comes_first(needs):
    needs("--class", "papi")
    assert profile("true").fields["Class"] == "PAPI"


@pytest.mark.parametrize("flag, cause", [("-static", "statically linked"),
                                         ("-static-pie", "statically linked"),
                                         ("-fsanitize=address", "sanitizer")])
def test_a_program_that_cannot_take_the_agent_gets_class_perf(needs, flag, cause):
    needs("--class", "perf")
    program = build("steps.c", flag)
    result = profile(program, "work=50")
    assert result.fields["Class"] == "perf"
    assert result.functions["work"] >= 20
    for named in ("papi", "itimer"):
        refusal = run("psrun", "--class", named, program, "pause", status=125)
        assert cause in refusal.stderr and "--class perf" in refusal.stderr
        assert refusal.stdout == ""
    assert cause in run(without_perf_events(), "psrun", program, status=125).stderr


def test_a_script_is_judged_by_its_interpreter(needs):
    needs("--class", "perf")
    Path("script").write_text(f"#! {build('steps.c', '-static')} work=30\n")
    Path("script").chmod(0o755)
    assert profile("./script").fields["Class"] == "perf"


def test_a_program_that_uses_papi_keeps_it_to_itself():
    program = build("own_papi.c", "-lpapi")
    result = profile(program)
    assert result.fields["Class"] != "PAPI"
    assert result.functions["work"] >= 20
    assert result.run.stdout == run(program).stdout


def test_a_setuid_program_runs_as_it_would(sampler, needs, folder):
    if os.geteuid() != 0:
        pytest.skip("making a setuid program of another user takes root")
    needs("--class", sampler, unprivileged=True)
    shutil.copy(shutil.which("id"), "id")
    # It is the test's own copy, and gains only the rights of another unprivileged user.
    os.chown("id", 65533, -1)
    os.chmod("id", 0o4755)
    if run("./id", "-u", unprivileged=True).stdout != "65533\n":
        pytest.skip("setuid has no effect here")
    result = profile("--class", sampler, "./id", "-u", unprivileged=True)
    assert result.run.stdout == "65533\n"
    assert "setuid" in result.run.stderr and "setuid" in result.notes


def test_without_perf_events_class_itimer_stands_in_and_says_why():
    result = run(without_perf_events(), "psrun", "-o", "a.xml", build("steps.c"), "work=100",
                 unprivileged=True)
    why, closing = result.stderr.splitlines()
    assert why.startswith("psrun: using class itimer: ") and "perf" in why
    assert "class itimer" in closing
    sampled = report("a.xml")
    assert sampled.share("work") > 0.7
    assert "tick" in sampled.notes


@pytest.mark.parametrize("flags", [["--class", "perf"], ["--class", "papi"], ["-e", "page-faults"],
                                   ["-d", "all"], ["--count"]], ids=" ".join)
def test_what_the_user_named_is_never_swapped(flags):
    result = run(without_perf_events(), "psrun", *flags, "echo", "ran", status=125)
    assert result.stdout == "" and "perf" in result.stderr
    assert files() == []


def test_a_hardware_event_is_sampled_or_refused_before_the_start():
    result = run("psrun", "-o", "a.xml", "-e", "PAPI_L2_LDM", "-t", 10000, "echo", "ran",
                 status=None)
    if result.returncode == 0:
        assert Recorded("a.xml").periods == {"PAPI_L2_LDM": 10000}
    else:
        assert (result.returncode, result.stdout, files()) == (125, "", [])
        assert "PAPI_L2_LDM" in result.stderr and "cpu-clock" in result.stderr


def test_time_in_the_kernel_is_sampled_or_noted(sampler):
    result = profile("--class", sampler, "-e", "cpu-clock", build("steps.c"), "work=120",
                     "kernel=120")
    document = Recorded("profile.xml")
    [period] = document.periods.values()
    assert document.samples * period / 1e9 + sum(document.remarks.values()) > 0.2
    if sampler != "itimer":
        assert document.remark_on("outside domain user") > 0.04
        assert "outside domain user" in result.notes


def test_domain_all_chooses_class_perf(needs):
    needs("-d", "all")
    result = profile("-d", "all", build("steps.c"), "kernel=60")
    assert (result.fields["Class"], result.fields["Domain"]) == ("perf", "all")
    assert Recorded("profile.xml").remark_on("outside domain") is None


def test_time_that_no_period_covers_is_noted(needs):
    needs("--class", "perf")
    result = profile("--class", "perf", "-e", "cpu-clock", "--rate", 1, build("steps.c"),
                     "work=150")
    assert result.samples == 0
    document = Recorded("profile.xml")
    assert 0.1 < sum(document.remarks.values()) == pytest.approx(document.cpu_seconds, abs=0.05)
    assert "--rate" in result.notes


@pytest.mark.parametrize("flags", ["--class papi", "--class perf", "--class itimer", "--count"])
def test_the_cpu_time_holds_processes_that_nobody_waits_for(needs, flags):
    needs(*flags.split(), "-e", "cpu-clock")
    run("psrun", *flags.split(), "-e", "cpu-clock", "-o", "a.xml", "sh", "-c",
        f"({build('steps.c')} work=200 &) | cat")
    assert 0.12 < Recorded("a.xml").cpu_seconds < 0.5


@pytest.mark.parametrize("command", [["true"], ["sleep", "0.05"]], ids=" ".join)
def test_an_empty_run_is_valid_and_explained(sampler, command):
    result = profile("--class", sampler, "--rate", 3, *command)
    validate("profile.xml")
    assert result.samples == 0 and result.notes


def test_crowded_threads_are_noted_with_their_affinity(sampler):
    if os.cpu_count() == 1:
        pytest.skip("this machine has one CPU")
    result = profile("--class", sampler, build("crowded.c"))
    tasks = Recorded("profile.xml").tasks
    assert [task["affinity"] for task in tasks] == [result.run.stdout.strip()] * 4
    assert all(float(task["cpu"]) < 0.3 for task in tasks)
    assert "crowded" in result.notes


def test_call_stacks_and_the_wall_clock_reach_their_sources(sampler):
    result = profile("--class", sampler, "--wall", "-g", build("steps.c"), "work=20", "sleep=100")
    assert "wall-clock" in result.fields["Event"]
    assert result.samples > 50
    assert "main;" in run("psprocess", "--format", "folded", "profile.xml").stdout

"""libpshwpc, from C and Fortran, built against the installed tree."""
import re
import shutil
from pathlib import Path

import pytest

from harness import PROGRAMS, build, finish, prefix, profile, report, require, run, start, validate
from recorded import Recorded, files, paused, state_of, wait_until
from test_guest_unharmed import guest, plugin, sampled


def link_flags(*libraries):
    return [f"-I{prefix()}/include", f"-L{prefix()}/lib", f"-Wl,-rpath,{prefix()}/lib",
            *(libraries or ["-lpshwpc"])]


def program():
    return guest("regions.c", *link_flags())


def regions(steps, config=None, env=None, **options):
    """Runs regions.c, and gives the lines that it printed."""
    if config:
        Path("config").write_text(config)
        env = {"PS_HWPC_CONFIG": "config", **(env or {})}
    result = run(program(), *steps.split(), env=env, **options)
    assert result.stderr == ""
    return result.stdout.splitlines()


def counting(*events):
    rows = "".join(f'<ps_hwpc_event name="{event}"/>' for event in events)
    return f"<ps_hwpc_eventlist>{rows}</ps_hwpc_eventlist>"


def sampling(event, threshold, class_name="perf"):
    return (f'<ps_hwpc_profile class="{class_name}">'
            f'<ps_hwpc_event name="{event}" threshold="{threshold}"/></ps_hwpc_profile>')


def faults(line):
    """In hundreds. The program's own first steps cause a few."""
    return int(line.removeprefix("page-faults ")) // 100


@pytest.fixture
def perf_events(needs):
    needs("--count")


@pytest.mark.parametrize("unprivileged", [False, True])
def test_a_region_counts_only_between_start_and_suspend(needs, unprivileged):
    needs("--count", unprivileged=unprivileged)
    lines = regions("init touch=100 start touch=200 read suspend touch=400 outside=400 start "
                    "touch=800 inside=20 stop=out shutdown alone", counting("page-faults"),
                    unprivileged=unprivileged)
    assert [faults(line) for line in lines] == [2]
    [document] = files("out.*")
    validate(document)
    recorded = Recorded(document)
    assert re.fullmatch(rf"out\.{recorded.pid}\.[^/]+\.xml", document)
    assert recorded.counts["page-faults"] // 100 == 10
    cpu = sum(float(recorded.root.findtext(f"cputime/{kind}time")) for kind in ("user", "system"))
    assert 0.015 < cpu < 0.3
    assert "page-faults" in report(document).text.lower().replace(" ", "-")


def test_without_a_configuration_the_usual_events_are_counted(perf_events):
    lines = regions("start inside=5 read stop", env={"PS_HWPC_ANNOTATION": "a <note>"})
    [document] = files("regions.*.xml")
    recorded = Recorded(document)
    assert [line.split()[0] for line in lines] == list(recorded.counts) != []
    assert recorded.root.findtext("annotation") == "a <note>"


def test_reset_and_writing_on_the_way(perf_events):
    Path("deeper").mkdir()
    regions("start touch=100 reset touch=200 write=a%p cd=deeper touch=400 stop=b start touch=800 "
            "stop=b", counting("page-faults"))
    counts = [Recorded(path).counts["page-faults"] // 100 for path in ["a%p", *files("deeper/*")]]
    assert sorted(counts) == [2, 6, 8]


def test_each_thread_and_each_child_has_its_own_region(perf_events):
    assert regions("start touch=100 thread start touch=200 stop=t end thread start end "
                   "thread start touch=400 stop=t end fork start touch=800 stop=c end stop=m",
                   counting("page-faults")) == []
    found = {(path.split(".")[0], Recorded(path).root.findtext("thread")):
             Recorded(path).counts["page-faults"] // 100 for path in files("*.xml")}
    assert found == {("m", "0"): 1, ("t", "1"): 2, ("t", "3"): 4, ("c", "0"): 8}
    assert [path.split(".")[1] for path in files("t.*")] == ["1", "3"]


def test_a_region_is_sampled_exactly(perf_events):
    regions("start touch=50 reset touch=1000 suspend touch=70 thread touch=90 end start "
            "touch=234 stop=out", sampling("page-faults", 1))
    assert report(*files("out.*")).functions["touch"] == 1234


@pytest.mark.parametrize("config", [sampling("cpu-clock", 1000000, "PAPI"),
                                    sampling("ITIMER_PROF", 1000, "itimer")])
def test_any_class_of_configuration_samples(perf_events, config):
    regions(f"outside=20 start inside=50 plugin={plugin()} suspend outside=20 stop=out", config)
    result = report(*files("out.*"))
    result.assert_adds_up()
    assert sampled(result, "inside", 50) and sampled(result, "in_plugin", 50), result
    assert "outside" not in result.functions
    assert "through class perf" in result.notes


def test_the_variables(perf_events):
    regions("start stop=out", env={"PS_HWPC_FILE": "other", "PS_HWPC_FORMAT": "text"})
    [text] = files()
    assert re.fullmatch(r"other\..*\.txt", text) and "Summary Report" in Path(text).read_text()
    assert regions("init start read stop=out shutdown", env={"PS_HWPC": "off"}) == []
    assert files() == [text]


@pytest.mark.parametrize("steps, config, failure", [
    ("init", "<ps_hwpc_eventlist", "init: 3: reading config: line 1"),
    ("start", sampling("page-fautls", 1), "start: 3: .*did you mean page-faults"),
    ("init", sampling("ITIMER_REAL", 1000, "itimer"), "init: 3: .*--wall"),
    ("stop=out", None, "stop=out: 2: .*ps_hwpc_start"),
    ("start shutdown stop=out", None, "stop=out: 2: "),
    ("start write", None, "write: 1: "),
    ("start stop=" + "x" * 5000, None, "stop=x+: 1: .*too long"),
    ("start closeall stop=out", None, "stop=out: 5: .*closed")])
def test_a_failure_is_returned_with_its_cause(perf_events, steps, config, failure):
    [line] = regions(steps, config)
    assert re.match(failure, line), line


def test_a_failed_write_keeps_the_region(perf_events):
    [line] = regions("start touch=300 stop=missing/out stop=out", counting("page-faults"))
    assert line.startswith("stop=missing/out: 4: ") and "missing" in line[20:]
    assert Recorded(*files("out.*")).counts["page-faults"] // 100 == 3


@pytest.mark.parametrize("launcher", [[], ["psrun", "-q", "-o", "p.xml"]], ids=["alone", "psrun"])
def test_the_programs_descriptors_stay_its_own(perf_events, launcher):
    run(*launcher, "sh", "-c", 'exec "$0" start unread stop=out <&- >&-', program())
    assert files("*.xml")
    steps = "start closeall reopen fork reopened start reopened end stop=out shutdown reopened"
    assert "line " not in run(*launcher, program(), *steps.split()).stderr


def test_a_document_has_the_programs_umask_and_any_name(perf_events):
    assert regions("start private write=-") == []
    assert Path("-").stat().st_mode & 0o777 == 0o600


def test_without_perf_events_the_program_runs_on():
    result = run(build("deny_perf.c"), program(), "start", "inside=1")
    assert result.stdout.startswith("start: 3: cannot count events")


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_sanitized_program(perf_events, sanitizer):
    sanitized = guest("regions.c", f"-fsanitize={sanitizer}", *link_flags())
    if run("setarch", "-R", sanitized, status=None).returncode:
        pytest.skip("this sanitizer does not work here")
    result = run("setarch", "-R", sanitized, *"start thread start stop=t end stop=m alone".split())
    assert (result.stdout, result.stderr, len(files())) == ("", "", 2)


def test_the_collector_ends_with_the_program(perf_events):
    require("pgrep")
    process = start(program(), "init", "cue", stdin=-1)
    paused(process)
    pattern = f"--collect-regions .* {process.pid}$"
    [collector] = run("pgrep", "-f", "--", pattern).stdout.split()
    process.kill()
    finish(process, status=-9)
    wait_until(lambda: state_of(collector) == "Z")


def test_under_psrun_suspend_and_start_pause_and_resume(sampler):
    result = profile("--class", sampler, "sh", "-c", '"$0" "$@"; true', program(),
                     *"init suspend outside=60 start inside=60 thread start suspend end inside=40 "
                     "suspend outside=60 stop=out shutdown outside=20".split())
    assert result.run.stdout == ""
    assert sampled(result, "inside", 100) and "outside" not in result.functions, result
    assert "ps_hwpc_suspend" in result.notes
    assert files() == ["profile.xml"]


def test_under_psrun_counting_pauses_too(perf_events):
    result = run("psrun", "--count", "-e", "page-faults", "-o", "c.xml", program(),
                 *"suspend touch=4000 start touch=2000 read".split())
    assert result.stdout.startswith("read: 6: ")
    assert Recorded("c.xml").counts["page-faults"] // 1000 == 2


def test_fortran_with_openmp_and_perfsuites_link_names(perf_events):
    result = run(guest("regions.f90", "-fopenmp", *link_flags("-lpshwpc_r", "-lperfsuite")))
    assert result.stderr == "reset: this thread has not called ps_hwpc_start\n"
    assert len(files("from fortran.*.xml")) == 2
    validate(*files())


@pytest.mark.parametrize("flag", ["-fsecond-underscore", "-fno-underscoring"])
def test_fortran_in_fixed_form_with_other_compilers_names(perf_events, flag):
    run(guest("regions.f", flag, *link_flags()))
    validate("fixed.xml")


def test_pkg_config_in_a_tree_that_was_moved(perf_events):
    require("pkg-config")
    shutil.copytree(prefix(), "moved", symlinks=True)
    flags = run("pkg-config", "--cflags", "--libs", "pshwpc",
                env={"PKG_CONFIG_PATH": str(Path("moved/lib/pkgconfig").resolve())}).stdout.split()
    run("gcc", "-D_GNU_SOURCE", "-pthread", "-o", "regions", PROGRAMS / "guest/regions.c", *flags)
    assert run("./regions", "start", "stop=out").stdout == "" and files("out.*")
    Path("moved/bin/psrun").unlink()
    assert run("./regions", "init").stdout.startswith("init: 5: cannot run ")


def test_the_library_exports_its_interface_alone_and_needs_only_libc():
    library = prefix() / "lib/libpshwpc.so"
    symbols = re.findall(r" T (\S+)", run("nm", "-D", library).stdout)
    assert symbols and all(re.fullmatch(r"psf?_\w+@@PSHWPC_1", symbol) for symbol in symbols)
    dynamic = run("readelf", "-d", library).stdout
    assert "[libpshwpc.so.1]" in dynamic
    assert all(re.match(r"lib(c|dl|pthread)\.|ld-", name)
               for name in re.findall(r"NEEDED.*\[(.*)\]", dynamic))

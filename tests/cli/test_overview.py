"""--overview and psrun --report: one screen, the same findings, and commands that run."""
import json
import random
import re
import shlex
from pathlib import Path

import pytest

from documents import WALL, Document, Image, flat
from examples import as_json, formatted, looping
from harness import DATA, build, run
from parallel import WORKER, findings, job, write


def overview(*arguments):
    text = run("psprocess", "--overview", *arguments).stdout
    lines = text.splitlines()
    assert len(lines) <= 50 and max(len(line.encode()) for line in lines) <= 100, text
    assert text.replace("\n", "").isprintable()
    return text


def hybrid():
    return job("out dir", [[{"solve GOMP_parallel body": work, "solve PMPI_Allreduce": 4000 - work,
                             "output fwrite": 1500},
                            {f"{WORKER} body": work, f"{WORKER} spin": 5500 - work}]
                           for work in (1000, 4000)], wall=5.5)


def test_the_answer_comes_first():
    lines = overview(hybrid()).splitlines()
    assert lines[:3] == ["./solver    2 ranks of 2 threads, 5.50 s", "",
                         "One rank holds the others up: rank 1 has 1.38 times the mean."]
    assert ("Parallel  efficiency 0.59 = load balance 0.73 x communication 1.00 x OpenMP 0.81"
            in lines)
    assert any(re.fullmatch(r" +14%  MPI +### +14% MPI_Allreduce in solve", line) for line in lines)
    assert "Hottest    45%  body  [solver]" in lines


def test_every_format_has_the_same_findings_and_their_commands_run():
    for operand in (hybrid(), looping("loop.xml")):
        text = " ".join(overview("-t", "50", "--top", "1", operand).split())
        page = re.search(r'id="report">(.*?)</script>', formatted("html", operand), re.S)[1]
        data = as_json(operand)
        assert data["findings"] and json.loads(page)["findings"] == data["findings"]
        assert json.loads(page)["overview"] == data["overview"]
        for finding in data["findings"]:
            assert f"{finding['headline']} {finding['detail']}" in text
            if finding["command"]:
                assert finding["command"] in text
                run(*shlex.split(finding["command"]))


def test_what_limits_the_profile_comes_before_the_findings_and_shares_say_what_they_are_of():
    path = flat("a.xml", {"relax": 530, "norm": 470}, wall=2.5, user=1.0, system=1.5,
                remarks=[("Time in the kernel is outside domain user.", 1.5)])
    lines = overview(path).splitlines()
    assert lines[2].startswith("! 1.50 s of CPU time (60.0%) was not sampled.")
    assert "relax has 53% of the sampled time (21% of the CPU time)." in lines[3:]


def test_a_run_that_mostly_waited_is_sent_to_wall():
    assert "! For 90% of the run the program was off the CPU; psrun --wall" in overview(
        flat("a.xml", {"relax": 1000}, wall=10))


def test_a_few_samples_are_no_finding():
    assert findings(write("a.xml", [{"malloc": 3}])) == {}
    assert "! There are no samples" in overview(Document().write("empty.xml"))


@pytest.mark.parametrize("seed", range(6))
def test_it_fits_one_screen_whatever_the_program(seed):
    dice = random.Random(seed)
    long = [letter * dice.randrange(1, 400) for letter in "aé漢\x1b\udcffb"]
    calls = ["PMPI_Barrier", "PMPI_Init", "fwrite", "malloc", "pthread_mutex_lock", "nanosleep",
             "memcpy", "copy_user", "GOMP_parallel spin", f"GOMP_parallel {long[5]}"]
    for rank in range(3):
        opener = {f"{dice.choice(long)} {call}": dice.randrange(4000) * (rank + 1)
                  for call in calls}
        write(f"job/{rank}.xml", [{**opener, **dict.fromkeys(long, 900)},
                                  {f"{WORKER} {long[5]}": 9000}],
              WALL, rank=rank, ranks=9, host=f"node{rank}", arguments=long, ending="signaled",
              status=9 + rank, remarks=[(text, 20.0) for text in long])
    assert "Activity" in overview("job")


@pytest.mark.parametrize("path", [*sorted(DATA.glob("format-*/*.xml")),
                                  *sorted(DATA.glob("perfsuite/*"))],
                         ids=lambda path: f"{path.parent.name}/{path.name}")
def test_any_saved_profile_has_one(path):
    result = run("psprocess", "--format", "json", path, status=None)
    if result.returncode == 0 and json.loads(result.stdout)["kind"] == "profile":
        assert overview(path)
    else:
        assert run("psprocess", "--overview", path, status=1).stderr


def test_hottest_code_is_the_users_own():
    code, libm = Image.named("[solver]", "main", "force"), Image.named("/lib/libm.so.6", "exp")
    Document().add(libm.at("exp"), 900, stack=[code.at("main"), code.at("force")]).add(
        code.at("force"), 100, stack=[code.at("main")]).write("a.xml")
    assert re.search(r"^Hottest +100%  force .*90% of it in exp$", overview("a.xml"), re.M)


@pytest.mark.parametrize("unprivileged", [False, True])
def test_psrun_report_leaves_the_programs_output_and_status(unprivileged):
    result = run("psrun", "--report", "-g", "-o", "a.xml", "sh", "-c",
                 f"{build('planted.c')} work=300; exit 7", status=7, unprivileged=unprivileged)
    assert result.stdout.startswith("rank=0") and len(result.stdout.splitlines()) == 1
    assert result.stderr.endswith(run("psprocess", "--overview", "a.xml").stdout)
    assert re.search(r"^Hottest +\d+%  relax +planted.c:\d+", result.stderr, re.M)


@pytest.mark.parametrize("output", ["out/", "it's.%r.xml", "prefix"])
def test_psrun_report_under_a_launcher_gives_the_command_once(output):
    said = [run("psrun", "-q", "--report", "-o", output, build("planted.c"), "work=30", env={
        "OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_SIZE": "2", "PMIX_NAMESPACE": "9"}).stderr
        for rank in "01"]
    assert said[1] == ""
    assert "2 ranks" in run("sh", "-c", said[0][said[0].index("psprocess"):]).stdout


def test_psrun_report_needs_a_document():
    assert "-F text" in run("psrun", "--report", "-F", "text", "true", status=125).stderr


def test_commands_keep_the_flags_that_the_findings_depend_on():
    Path("it's here").mkdir()
    flags = ["--only", "host=node1", "--event", "cpu-clock", "-e", build("hot_loop.c"),
             "--search-path", "it's here", "--focus", "ma*", "--ignore", "no such", "--hide", "x",
             "--own-code=/", "--lines", "bfd", "--inline"]
    [finding] = findings(*flags, looping("a.xml")).values()
    words = shlex.split(finding["command"])
    assert words[-len(flags) - 1:] == [*map(str, flags), "a.xml"]
    run(*words)
    assert overview(*flags, "a.xml").endswith(": psprocess without --overview\n")


def test_a_command_for_one_rank_replaces_the_reports_ranks():
    found = findings("--only", "Rank=0-1", "--only", "host=node1", hybrid())
    assert found["imbalance"]["command"] == (
        "psprocess --overview --only rank=1 --only host=node1 'out dir'")

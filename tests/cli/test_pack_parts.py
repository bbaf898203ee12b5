"""Packing on a launcher's tasks, and going on past files that cannot be read."""
import gzip
import os
import shutil
from pathlib import Path

import pytest

from documents import Document, Image, flat
from harness import report, run, validate
from packs import pack, pack_part, said, write_job


@pytest.fixture
def parts():
    write_job("out", 7)
    for number in range(3):
        assert pack_part(number, 3, "out").stderr == ""
    return sorted(Path("parts").iterdir())


def test_each_task_packs_its_share(parts):
    validate(*parts)
    assert [report(part).fields["Documents"] for part in parts] == ["2", "2", "3"]
    assert said("--format json", "parts") == said("--format json", "out")


def test_open_mpi_is_the_engine(mpirun):
    write_job("out", 5)
    run(*mpirun, "psprocess", "--pack", "-o", "parts/%r.xml.gz", "out/")
    assert sorted(os.listdir("parts")) == ["0.xml.gz", "1.xml.gz"]
    assert said("--by rank", "parts/") == said("--by rank", "out/")


def test_without_a_launcher_there_is_one_part():
    pack("parts/%r.xml", write_job("out", 2))
    assert os.listdir("parts") == ["0.xml"] and said("", "parts") == said("", "out")


def test_more_tasks_than_files():
    write_job("out", 2)
    for number in range(4):
        pack_part(number, 4, "out")
    validate(*Path("parts").iterdir())
    assert said("", "parts") == said("", "out")
    assert "give all the parts" in run("psprocess", "parts/0.xml.gz", status=1).stderr


def test_a_launcher_that_states_no_size_is_refused():
    arguments = "psprocess", "--pack", "-o", "%r.xml", write_job("out", 2)
    assert "set PMI_SIZE" in run(*arguments, env=dict(PMIX_RANK="1"), status=1).stderr
    run(*arguments, env=dict(PMIX_RANK="1", PMI_SIZE="2"))


def test_a_missing_part_is_noticed_at_every_later_step(parts):
    parts[1].rename("aside.xml.gz")
    note = "Part 1 of 3 is missing, with 2 of the 7 files that the launcher's tasks shared"
    assert note in report("parts").notes
    assert note in " ".join(run("psprocess", "--overview", "parts").stdout.split())
    assert note in run("psprocess", "--pack", "-o", "run.xml", "parts").stderr
    assert note in report("run.xml").notes
    assert "missing" not in report("run.xml", "aside.xml.gz").notes


def test_a_doubled_part_is_refused(parts):
    pack("run.xml", "parts")
    assert "leave one of the two out" in run("psprocess", "run.xml", parts[0], status=1).stderr
    shutil.copy(parts[2], "parts/copy.xml.gz")
    message = run("psprocess", "--keep-going", "parts", status=1).stderr
    assert "copy.xml.gz: part 2 of 3 holds documents that parts/2.xml.gz has too" in message


def test_a_part_of_an_earlier_launch_is_refused(parts):
    for number in range(2):
        pack_part(number, 2, "out")
    assert "left from an earlier launch" in run("psprocess", "parts", status=1).stderr
    parts[2].unlink()
    assert said("", "parts") == said("", "out")


def damage(path, how):
    data = path.read_bytes()
    path.write_bytes({"cut": data[:-40], "empty": b"", "gzip": gzip.compress(data)[:-4],
                      "total": data.replace(b"<totalsamples>", b"<totalsamples>1")}[how])


@pytest.mark.parametrize("how", ["cut", "empty", "gzip", "total"])
def test_keep_going_leaves_out_all_of_a_bad_file_and_names_it(how):
    write_job("out", 3)
    wanted = said("--by rank --timeline", "out/0.xml", "out/2.xml")
    damage(Path("out/1.xml"), how)
    assert "--keep-going reports on the others" in run("psprocess", "out", status=1).stderr
    assert said("--by rank --timeline --keep-going", "out", ignoring=["left out out/1"]) == wanted
    assert "--keep-going left out out/1.xml: line" in report("--keep-going", "out").notes
    assert "left out out/1.xml" in run("psprocess", "--keep-going", "--overview", "out").stdout


def test_the_early_parts_of_a_long_or_joined_file_are_not_counted():
    code, long = Image("[solver]", "jit"), Document(job="long")
    for address in range(20000):
        long.add(code.at(address))
    run("psprocess", "-c", "-o", "joined.xml", flat("a.xml", {"f": 5}), long.write("long.xml"))
    assert report("--keep-going", "joined.xml").samples == 20005
    for name in ("long.xml", "joined.xml"):
        damage(Path(name), "cut")
    assert report("--keep-going", "long.xml", "joined.xml", "a.xml", "absent.xml").samples == 5


def test_keep_going_needs_one_good_file_and_counts_many_bad_ones():
    for number in range(25):
        Path(f"{number}.xml").touch()
    assert "no document could be read" in run("psprocess", "--keep-going", ".", status=1).stderr
    flat("good.xml", {"f": 5})
    notes = report("--keep-going", ".").notes
    assert notes.count("the file is empty") == 20 and "left out 25 files in all" in notes
    assert run("psprocess", "--validate", ".", status=1).stderr.count("the file is empty") == 25


def test_a_pack_remembers_what_was_left_out():
    write_job("out", 2)
    damage(Path("out/1.xml"), "cut")
    for number in range(2):
        pack_part(number, 2, "--keep-going", "out")
    assert said("", "parts") == said("--keep-going", "out")
    assert "left out out/1.xml" in report(pack("run.xml", "parts")).notes

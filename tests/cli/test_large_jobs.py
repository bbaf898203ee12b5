"""Jobs whose ranks are pooled: the tables stay exact, and a pack says what it has lost."""
import gzip
import json
import os
import random
import re
from pathlib import Path

import pytest

from examples import as_json
from harness import locked, report, run, scratch, validate
from packs import LARGE, SLOW_RANK, pack, pack_part, said, tables, write_job
from timed import decode, encode

POOLED = ["pools the stacks"]
# Hiding frames keeps every rank whole, and this hides none.
UNPOOLED = "--hide", "nothing_at_all"


def shared_job(kind="stacks"):
    """A large job and its pack, written once for all tests."""
    folder = scratch() / f"large-{kind}"
    with locked(folder):
        if not (folder / "run.xml.gz").exists():
            write_job(folder / "out", stacks=kind != "flat", waits=kind == "wall")
            pack(folder / "run.xml.gz", folder / "out")
    return folder / "out", folder / "run.xml.gz"


def lanes(*inputs):
    page = run("psprocess", "--format", "html", *inputs).stdout
    data = json.loads(re.search(r'id="report">(.*?)</script>', page, re.S)[1])
    return {thread["label"] for thread in data["timeline"]["timed"]["threads"]}


@pytest.mark.parametrize("kind", ["stacks", "flat", "wall"])
def test_pooled_ranks_give_the_tables_of_whole_ones(kind):
    documents, packed = shared_job(kind)
    validate(packed)
    for flags in (["--by", "rank", "--waits" if kind == "wall" else "--activity"], ["--by", "rank"],
                  ["--by", "rank", "--event", "page-faults", "--activity"]):
        whole = tables(*flags, *UNPOOLED, documents)
        assert len(whole["balances"][0]["groups"]) == LARGE and whole["balances"][0]["functions"]
        assert tables(*flags, documents) == whole, flags
        assert tables(*flags, packed) == whole, flags


def test_only_the_extreme_ranks_have_lanes_of_their_own():
    own = lanes(shared_job()[0])
    assert any(f"rank {SLOW_RANK} " in label for label in own)
    assert any("(pooled ranks)" in label for label in own) and len(own) < 100


def test_the_pack_gives_the_documents_bytes():
    documents, packed = shared_job()
    for flags in ["", "--tree", "--by rank", "--activity", "--timeline", "--format folded",
                  "--format csv --by rank", "--format callgrind", "--hide halo --tree",
                  "--only module=libmpi", "--focus assemble"]:
        assert said(flags, packed, ignoring=[*POOLED, "Only the heaviest"]) == \
            said(flags, documents, ignoring=["Only the heaviest"]), flags


def test_the_slow_rank_is_named_and_whole():
    documents, packed = shared_job()
    overview = run("psprocess", "--overview", packed).stdout
    assert f"rank {SLOW_RANK} has" in overview and "more to do in relax._omp_fn.0" in overview
    command = re.search(r"\$ psprocess (--overview --only \S+)", overview)[1]
    for flags in (command, f"--only rank={SLOW_RANK} --by thread --timeline"):
        assert said(flags, packed) == said(flags, documents)


def test_a_part_of_the_pool_is_refused_with_the_ranks_that_are_whole():
    documents, packed = shared_job()
    whole = re.search(r"whole \(ranks ([\d,-]+)\), and pools the stacks", report(packed).notes)[1]
    assert run("psprocess", "--only", f"rank={whole}", packed).stdout
    for selector in ("rank=0-200", "host=node1", "thread=1"):
        message = run("psprocess", "--only", selector, packed, status=1).stderr
        assert "has pooled; give psrun's documents" in message and whole[:10] in message
        run("psprocess", "--only", selector, documents)


@pytest.mark.parametrize("flags", ["--focus solve", "--to 0.1", "--only activity=compute",
                                   "--only module=libmpi"])
def test_under_a_filter_the_pack_claims_no_balance(flags):
    documents, packed = shared_job()
    data = as_json(*flags.split(), "--activity", packed)
    assert data["overview"]["efficiency"]["parallel"] is None and not data["balances"]
    assert not [finding for finding in data["findings"] if finding["kind"] == "imbalance"]
    assert all("max" not in row for table in data["breakdowns"] for row in table["rows"])
    assert "balance and efficiency are unknown here" in " ".join(data["notes"])
    assert data["events"][0]["samples"] == pytest.approx(
        as_json(*flags.split(), documents)["events"][0]["samples"], rel=0.02)
    assert "give psrun's documents" in run("psprocess", *flags.split(), "--by", "rank", packed,
                                           status=1).stderr
    assert as_json(*flags.split(), "--by", "rank", documents)["balances"][0]["functions"]


@pytest.mark.parametrize("flags", ["--by host", "--by thread", "--by rank --inline",
                                   "--by rank --hide halo"])
def test_loads_are_exact_where_the_spreads_are_not_known(flags):
    documents, packed = shared_job()
    ours, theirs = (as_json(*flags.split(), each) for each in (packed, documents))
    assert ours["balances"][0]["groups"] == theirs["balances"][0]["groups"]
    assert theirs["balances"][0]["functions"] and not ours["balances"][0]["functions"]
    assert "spread of functions and call sites only by rank" in " ".join(ours["notes"])
    assert "Function Balance" not in report(*flags.split(), packed).text


def test_formats_that_list_ranks_give_the_pool_a_name_of_its_own():
    documents, packed = shared_job()
    total = report(documents).samples
    folded = run("psprocess", "--format", "folded", "--by", "rank", packed).stdout
    assert "(pooled ranks);" in folded and f"rank {SLOW_RANK};" in folded
    assert sum(int(line.split()[-1]) for line in folded.splitlines()) == total
    assert "(pooled ranks)" in said("--format pprof --by rank", packed)
    assert "(pooled_ranks)" in said("--format perf-script --to 0.002", packed)
    run("psprocess", "-x", "-o", "mapped.xml", packed)
    mapped = report("mapped.xml")
    assert mapped.functions == report(documents).functions
    assert mapped.fields["CPU Time"] == report(documents).fields["CPU Time"]
    assert report("--unknown", packed).samples == total


def test_the_pools_memory_and_transfers_over_time_add_up():
    slices = as_json("--timeline", shared_job()[1])["timeline"]["slices"]
    early = [each for each in slices if each["to"] <= 0.09]
    assert sum(each.get("written_bytes", 0) for each in slices) == pytest.approx(LARGE << 20,
                                                                                 rel=0.01)
    assert max(each["resident_kb"] for each in early) == pytest.approx(LARGE * 1024, rel=0.01)
    assert max(each.get("resident_kb", 0) for each in slices) == pytest.approx(LARGE * 4096,
                                                                               rel=0.01)


def test_the_result_does_not_depend_on_the_grouping():
    documents, packed = shared_job("wall")
    for number in range(3):
        pack_part(number, 3, documents)
    pack("a.xml", "parts/2.xml.gz", "parts/0.xml.gz")
    pack("tree.xml", "a.xml", "parts/1.xml.gz")
    files = sorted(documents.iterdir())
    pack("odd.xml", *files[1::2])
    pack("mixed.xml", "odd.xml", *files[::2])
    for flags in ("--format json --by rank --activity --waits --timeline", "--format html"):
        wanted = said(flags, packed)
        for grouping in ("parts", "tree.xml", "mixed.xml"):
            assert said(flags, grouping) == wanted, (flags, grouping)


def test_several_runs_are_pooled_only_in_a_pack():
    documents, packed = shared_job()
    write_job("again", 4, job="job-2")
    for name in Path("again").iterdir():
        name.write_text(name.read_text().replace('ranks="4"', f'ranks="{LARGE}"'))
    exact = as_json("--by", "rank", documents, "again")["balances"][0]
    ours = as_json("--by", "rank", pack("both.xml", packed, "again"))["balances"][0]
    assert exact["functions"] and not ours["functions"] and ours["groups"] == exact["groups"]


def test_any_number_in_a_pack_is_refused_or_reported_on():
    text, chance = gzip.decompress(shared_job("wall")[1].read_bytes()).decode(), random.Random(1)
    columns = list(re.finditer(r'(?<=">)[\w+/]+(?=</ps:column>)', text))
    statuses = set()
    for _ in range(int(os.environ.get("PSPROF_TEST_MUTATIONS", 25))):
        found = chance.choice(columns)
        steps = decode(found[0])
        at, added = chance.randrange(len(steps)), chance.choice([1, 2, 4, 300, 1 << 33, 1 << 62])
        steps[at] = (steps[at] + added) % (1 << 64)
        Path("bad.xml").write_text(text[:found.start()] + encode(*steps) + text[found.end():])
        flags = chance.choice(["--format html", "--pack", "--by thread --timeline", "-x"])
        statuses.add(run("psprocess", *flags.split(), "bad.xml", status=None).returncode)
        assert statuses <= {0, 1}, (flags, text[found.start() - 40:found.start()], at, added)
    assert statuses == {0, 1}

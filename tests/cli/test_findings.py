"""Findings appear when their number is large and sure, and not otherwise."""
import json
import random
import re
from pathlib import Path

import pytest

from documents import CLOCK, Document, Image, flat
from examples import as_json, looping, stacked, waiting
from harness import line_of, run
from parallel import findings


def ranks(samples_of_each):
    """Writes a document for each dictionary of samples. poll is in the MPI library."""
    solver, mpi = Image.named("[solver]", "relax"), Image.named("/lib/libmpi.so.40", "poll")
    for rank, samples in enumerate(samples_of_each):
        document = Document(rank=rank, ranks=len(samples_of_each))
        for name, count in samples.items():
            document.add((mpi if name == "poll" else solver).at(name), count)
        document.write(f"job/{rank}.xml")
    return "--by", "rank", "job"


def test_a_hot_function_needs_enough_samples():
    found = findings(flat("many.xml", {"relax": 600, "a": 200, "b": 200}))
    assert found["function"]["headline"] == "relax has 60% of the CPU time."
    assert found["function"]["value"] == 0.6
    assert findings(flat("few.xml", {"relax": 6, "a": 2, "b": 2})) == {}
    overrun = CLOCK._replace(class_name="itimer", interrupts=10)
    assert findings(flat("timer.xml", {"relax": 600, "a": 200, "b": 200}, overrun)) == {}


def test_a_flat_profile():
    assert list(findings(flat("a.xml", {f"f{i}": 100 for i in range(50)}))) == ["flat"]


def test_a_hot_loop():
    [loop] = findings("--disasm", "accumulate", looping("a.xml")).values()
    assert loop["headline"] == "One loop in accumulate has 90% of the CPU time."
    assert f"hot_loop.c:{line_of('hot_loop.c', 'hot:')}." in loop["detail"]


@pytest.mark.parametrize("name, kind", [
    ("_int_malloc", "allocator"), ("__libc_free", "allocator"),
    ("operator new[](unsigned long)", "allocator"), ("__memmove_avx_unaligned_erms", "copying"),
    ("pthread_mutex_lock", "locks"), ("free_energy", None), ("remember_set", None)])
def test_overheads_are_known_by_name_and_hold_their_callees(name, kind):
    found = findings(stacked("a.xml", {("main", name): 150, ("main", name, "inner"): 150,
                                       ("main",): 700}))
    found.pop("function")
    assert {kind: each["value"] for kind, each in found.items()} == ({kind: 0.3} if kind else {})


def test_the_kernel():
    kernel = Image.named("[kernel]", "copy_user", kind="kernel")
    code = Image.named("[solver]", "main")
    Document().add(kernel.at("copy_user"), 400).add(code.at("main"), 600).write("a.xml")
    assert findings("a.xml")["kernel"]["headline"] == "The kernel takes 40% of the CPU time."


def test_waiting():
    [blocked] = findings(waiting("a.xml")).values()
    assert blocked["headline"] == "Threads are blocked for 75% of the wall-clock time."
    assert "nanosleep" in blocked["detail"]


def test_one_rank_holds_the_others_up():
    found = findings(*ranks([{"relax": 2000 if rank == 2 else 1000} for rank in range(4)]))
    assert "rank 2 has 1.60 times the mean." in found["imbalance"]["headline"]
    assert found["imbalance"]["value"] == 0.375


def test_ranks_that_spin_in_mpi_do_not_hide_the_slow_one():
    found = findings(*ranks([{"relax": 1000, "poll": 1000}] * 3 + [{"relax": 2000}]))
    assert "rank 3 has 1.60 times the mean." in found["imbalance"]["headline"]
    assert "more to do in relax" in found["imbalance"]["detail"]
    assert found["mpi"]["value"] == 0.375


def test_the_busiest_of_many_equal_ranks_is_no_finding():
    dice = random.Random(1)
    counts = [round(dice.gauss(100, 10)) for _ in range(200)]
    assert max(counts) > 120
    assert "imbalance" not in findings(*ranks([{"relax": count} for count in counts]))


@pytest.mark.parametrize("others, uneven", [(10, False), (1000, True)])
def test_idle_helper_threads_are_no_imbalance(others, uneven):
    site = Image.named("[solver]", "relax").at("relax")
    document = Document().add(site, 3000).add(site, others, thread=1).add(site, others, thread=2)
    document.write("a.xml")
    assert ("imbalance" in findings("--by", "thread", "a.xml")) == uneven


def test_only_real_changes_are_findings():
    flat("base.xml", {"relax": 1000, "copy": 1000, "old": 500})
    flat("same.xml", {"relax": 1010, "copy": 985, "old": 505}, job="2")
    flat("new.xml", {"relax": 3000, "copy": 1000}, job="3")
    assert findings("--diff", "base.xml", "same.xml") == {}
    assert [each["headline"] for each in as_json("--diff", "base.xml", "new.xml")["findings"]] == [
        "The total grew by 60%.", "relax grew by 200%.", "old is gone."]


@pytest.mark.parametrize("limits", [[], ["-t", "95"], ["--top", "1", "--tree"]])
def test_formats_and_limits_change_no_finding(limits):
    ranks([{"relax": 4000}, {"relax": 1000, "poll": 3000}])
    for operand, kinds in [(looping("a.xml"), ["loop"]), ("job", ["function", "mpi", "imbalance"])]:
        flags = [flag for flag in limits if flag != "--tree" or operand != "job"]
        page = run("psprocess", "--format", "html", *flags, operand).stdout
        in_page = json.loads(re.search(r'id="report">(.*?)</script>', page, re.S)[1])["findings"]
        assert sorted(findings(operand)) == sorted(kinds)
        assert in_page == as_json(*flags, operand)["findings"] == as_json(operand)["findings"]


def test_a_hot_loop_in_inlined_code_is_found_with_inline_too():
    Path("a.c").write_text("""volatile long s;
        static inline __attribute__((always_inline)) long inner(long n, long a, long b, long c) {
            for (long i = 0; i < n; i++) {
                a += s; b += s; c += s;
            }
            return a ^ b ^ c;
        }
        int main(int n, char **words) { return inner(n, 0, 0, 0) == 7; }""")
    run("cc", "-g", "-O2", "a.c")
    Document().add(Image.binary("a.out").at_line(4), 1000).write("a.xml")
    for flags in ([], ["--inline"]):
        assert findings(*flags, "a.xml")["loop"]["headline"].startswith("One loop in main has 100%")

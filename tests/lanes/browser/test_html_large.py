"""Pages that hold only a part of a large profile."""
from browser import column, fixtures
from large_reports import IDLE_RANK, SLOW_RANK, deep_recursion, long_names, many_ranks

browser, page = fixtures()


def test_many_ranks_show_their_extremes_and_one_lane_for_the_rest(page):
    page.open(many_ranks("job"))
    assert "on 11 hosts" in page.texts(".tile *") and "1,100" in page.texts(".tile strong")
    assert "(pooled ranks)" in page.texts(".timeline-labels span")
    assert any("outlines the load of all 1100" in note for note in page.texts(".notes li"))
    page.click("Balance")
    assert page.texts(".chart strong") == [f"rank {SLOW_RANK}: 900.0 ms"]
    page.click("Show more")
    names = column(page.rows("The heaviest and the lightest"), "Name")
    assert (names[0], names[-1]) == (f"rank {SLOW_RANK}", f"rank {IDLE_RANK}")
    assert column(page.rows("Uneven functions"), "Max in")[0] == f"rank {SLOW_RANK}"

    page.visit("#balance?from=0.7")
    assert "balance of the whole run only" in page.texts(".empty")[0]
    page.click("Activity")
    assert "Samples" in page.texts("th") and "Max in" not in page.texts("th")
    page.click("Whole run")
    assert "Max in" in page.texts("th")
    page.back()
    page.click("Overview")
    assert page.rows("Functions")[0]["Function"] == "PMPI_Allreduce"


def test_a_folded_tree_has_true_widths_and_ranges(page):
    page.open(deep_recursion("a.xml"))
    assert "Light calls are folded into (other)" in page.texts(".remark")[0]
    assert {page.point_at_frame(across, 2) for across in (0.25, 0.75)} == {
        ("50.00%", "solve"), ("50.00%", "pack")}
    page.visit("#overview?from=0.5&to=1.5")
    rows = {row["Function"]: (row["Samples"], row["Inclusive"]) for row in page.rows("Functions")}
    assert rows["relax"] == rows["a"] == ("210", "50.00%") and rows["h"] == ("0", "50.00%")


def test_a_range_adds_up_the_functions_that_were_left_out(page):
    page.open(long_names("a.xml"))
    page.visit("#tables?from=1")
    page.press("/", "(other)")
    [rest] = page.rows("Functions")
    assert 0 < int(rest["Samples"].replace(",", "")) < 1500
    page.click("Overview")
    assert "1,500" in page.texts(".tile strong")
    assert "(other)" not in page.texts(".split .name")


def test_a_folded_comparison_shows_the_change(page):
    page.open("--diff", long_names("a.xml"), long_names("b.xml", relax=9000))
    first = page.rows("Changes by function")[0]
    assert (first["Function"], first["Relative"], first["Verdict"]) == ("relax", "+50.0%", "real")
    assert page.point_at_frame(0.3, 3)[1] == "relax"

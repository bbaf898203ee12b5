"""The HTML report's views agree with each other, and stay usable at the extremes."""
import os

import pytest

from browser import column, fixtures
from documents import CYCLES, INSTRUCTIONS, Document, Image, flat
from examples import SELF, STACKS, edited, stacked
from long_code import compiled, long_functions

browser, page = fixtures()


def verdict_at(page, across, depth):
    red, _, blue = page.frame_colour(across, depth)
    return "grew" if red > blue + 15 else "fell" if blue > red + 15 else "noise"


def verdicts(page):
    return {row["Function"]: "noise" if row["Verdict"] == "noise" else
            "grew" if row["Change"].startswith("+") else "fell"
            for row in page.rows("Changes by function")}


def test_the_differential_graph_keeps_namesakes_apart(page):
    one, other = Image.named("[one]", "main", "run", "work"), Image.named("[other]", "run", "work")
    for path, counts in [("base.xml", (300, 700)), ("new.xml", (700, 300))]:
        document = Document(job=path)
        for image, count in zip((one, other), counts):
            document.add(image.at("work"), count, stack=[one.at("main", 8), image.at("run", 8)])
        document.write(path)
    page.open("--diff", "base.xml", "new.xml")
    assert verdicts(page) == {page.point_at_frame(across, 3)[1]: verdict_at(page, across, 3)
                              for across in (0.3, 0.9)} == {
        "work ([one])": "grew", "work ([other])": "fell"}
    assert [page.point_at_frame(across, 2) for across in (0.3, 0.9)] == [
        ("+133.3%", "run ([one])"), ("−57.1%", "run ([other])")]


@pytest.mark.parametrize("flat_side", ["base", "new"])
def test_a_side_without_stacks_is_compared_by_function(page, flat_side):
    sides = [stacked("flat.xml", {**SELF, "relax": 300}, job="2"), stacked("stacks.xml")]
    page.open("--diff", *(sides if flat_side == "base" else sides[::-1]))
    drawn = {page.point_at_frame(across, 1)[1]: verdict_at(page, across, 1)
             for across in (0.2, 0.7, 0.88, 0.98)}
    assert drawn == verdicts(page) == dict(
        relax="grew" if flat_side == "base" else "fell", copy="noise", solve="noise", main="noise")
    assert "no stacks, so callers are left out" in page.texts(".remark")[0]


def test_the_differential_graph_colours_only_what_the_table_calls_real(page):
    def side(path, each, moved):
        return stacked(path, {**{f"main many f{i}": each for i in range(10)},
                              "main left work": moved, "main right work": 1000 - moved}, job=path)

    page.open("--diff", side("base.xml", 100, 300), side("new.xml", 120, 700))
    assert set(verdicts(page).values()) == {"noise"}
    assert {verdict_at(page, across, depth)
            for across in (0.02, 0.3, 0.7, 0.95) for depth in (1, 2, 3)} == {"noise"}
    assert page.point_at_frame(0.7, 2) == ("+133.3%", "left")
    assert page.texts(".flame-detail .badge") == ["self: noise", "inclusive: grew"]


def test_an_inlined_frame_has_the_verdict_of_its_row(page):
    program = edited()
    for path, count in [("base.xml", 300), ("new.xml", 900)]:
        Document(job=path).add(program.at_line(104), count).write(path)
    page.open("--diff", "base.xml", "new.xml")
    assert verdicts(page) == {"grow": "grew"}
    assert page.point_at_frame(0.5, 2)[1] == "step" and verdict_at(page, 0.5, 2) == "grew"


@pytest.mark.parametrize("stack", ["main f{}", "f{}"])
def test_a_flat_profile_s_graph_has_bundles_that_open(page, stack):
    page.open(stacked("a.xml", {stack.format(f"{i:04}"): 1 for i in range(5000)}))
    page.visit("#overview?direction=inverted")
    for _ in range(2):
        assert page.point_at_frame(0.5, 1)[1].endswith(" functions")
        page.point_at_frame(0.5, 1, click=True)
    share, name = page.point_at_frame(0.5, 1)
    assert share == "0.02%" and 2000 < int(name[1:]) < 3000
    page.reload()
    assert page.point_at_frame(0.5, 1) == (share, name)
    page.click("Reset zoom")
    page.press(page.keys.DOWN, page.keys.ENTER, page.keys.DOWN, page.keys.ENTER, page.keys.DOWN)
    assert page.frame() == ("0.02%", "f0000")


def test_a_row_of_lines_opens_its_line(page):
    page.open(long_functions("a.xml"))
    page.visit("#tables/line")
    page.click(next(label for label in column(page.rows("Lines"), "Line")
                    if label.endswith(":590")))
    assert page.texts(".subject h2") == ["second"]
    for pane in ("Source", "Instructions"):
        assert set(page.texts(f"[aria-label={pane}] .marked button")) == {"590"}
        assert page.is_in_view(f"[aria-label={pane}] .marked")


def test_the_line_of_an_inlined_function_opens_in_its_caller(page):
    program = edited()
    page.open("--inline", Document().add(program.at_line(104), 90).write("a.xml"))
    page.visit("#tables/line")
    page.click(page.rows("Lines")[0]["Line"])
    assert page.texts(".subject h2") == ["grow"]
    assert page.texts("[aria-label=Source] .marked button") == ["104"]


def test_the_reason_for_missing_source_is_in_view(page):
    document = long_functions("a.xml")
    os.remove("long.c")
    page.open(document)
    page.click("first")
    assert page.value("arguments[0].scrollTop", page.find(".pane")) > 0
    assert "The source was not found" in page.texts(".remark")[0] and page.is_in_view(".remark")


def test_each_event_s_hottest_function_has_code(page):
    program = compiled("".join(f"int f{i}(int x) {{\nx *= 3;\nreturn x + {i};\n}}\n"
                               for i in range(80)) + "int main(void) {}\n")
    document = Document(CYCLES)
    for i in range(80):
        document.add(program.at_line(4 * i + 2), 100 - i)
    page.open(document.add(program.at_line(4 * 79 + 3), 500, event=INSTRUCTIONS).write("a.xml"))
    page.find("select").send_keys(page.keys.DOWN)
    page.click("Code")
    assert page.texts(".subject h2") == ["f79"]
    assert page.texts("[aria-label=Source] .hot .code") == ["return x + 79;"]


def test_names_come_first_in_a_narrow_window(page):
    code, document = Image.named("[solver]", *SELF), Document()
    for name, count in SELF.items():
        document.add(code.at(name), count).add(code.at(name), 2 * count, thread=1)
    page.open(document.write("a.xml"))
    assert list(page.rows("Functions")[0])[0] == "Self"
    page.resize(400, 2000)
    for view, title, heading in [("Overview", "Functions", "Function"),
                                 ("Tables", "Functions", "Function"),
                                 ("Balance", "Each thread", "Name")]:
        page.click(view)
        assert list(page.rows(title)[0])[0] == heading
        assert page.is_in_view(".data .name") and page.is_in_view(".data td.number")
        assert page.value("document.documentElement.scrollWidth") <= 400


def test_a_pane_is_one_tab_stop_and_its_arrows_reach_the_lines(page):
    keys = page.keys
    page.open(long_functions("a.xml"))
    page.visit("#code?line=150")
    page.value("arguments[0].focus()", page.find("[aria-label=Source]"))
    page.press(keys.DOWN, keys.DOWN, keys.ENTER)
    assert set(page.texts(".marked button")) == {"151"}
    page.press(keys.TAB)
    assert page.value("document.activeElement.ariaLabel") == "Instructions"
    page.press(keys.TAB)
    assert page.value("document.activeElement.closest('.pane')") is None


def test_many_threads_are_one_picture_and_one_table(page):
    code, document = Image.named("[solver]", "relax", "copy"), Document()
    for thread in range(41):
        document.add(code.at("copy" if thread == 40 else "relax"), 100 + thread, thread=thread)
    page.open("--by", "thread", document.write("a.xml"))
    assert [title for title in page.texts(".card h2") if "thread" in title.lower()] == [
        "CPU time by thread", "Thread Summary"]
    assert len(page.texts(".chart svg")) == 1
    title = next(each for each in page.texts("[aria-label=Summary] option") if "Function" in each)
    page.driver.find_element("xpath", f"//option[.='{title}']").click()
    page.reload()
    assert column(page.rows(title), "Function") == ["copy"]


def test_inlined_calls_are_marked_and_explained(page):
    program = edited()
    document = Document().add(program.at_line(104), 300).add(program.at_line(204), 100)
    page.open(document.write("a.xml"))
    assert page.point_at_frame(0.3, 2) == ("75.00%", "step")
    assert page.texts(".flame-detail .badge") == ["inlined: the tables count it in grow"]
    page.click("grow")
    assert page.texts(".tile strong")[0] == "100.00%"
    assert [list(row.values()) for row in page.rows("Calls")] == [["75.00%", "step inlined"]]
    assert page.texts(".inlining")[0].startswith("Self includes 300.0 ms in calls that were inl")
    page.click("step")
    assert column(page.rows("Called by"), "Function") == ["grow inlined"]
    assert page.texts(".inlining")[0].startswith("300.0 ms of this function is inlined in its")
    page.open("--inline", "a.xml")
    page.click("grow")
    assert page.texts(".tile strong")[0] == "25.00%" and page.texts(".inlining") == []


@pytest.mark.parametrize("base, new, headline", [
    (STACKS, {}, "The new runs have no samples."), ({}, STACKS, "The base has no samples."),
    ({"relax": 10**7}, {"relax": 10**7 + 30000}, "The total grew by 0.3%."),
    ({"relax": 10000}, {"relax": 10}, "The total fell by 99.9%.")])
def test_a_change_of_the_total_makes_sense(page, base, new, headline):
    page.open("--diff", stacked("base.xml", base), stacked("new.xml", new, job="2"))
    assert page.texts(".findings h3")[0] == headline


def test_a_small_share_is_not_nothing(page):
    page.open(flat("a.xml", {f"f{i:03}": 30 for i in range(500)}))
    assert page.texts(".findings h3") == [
        "The profile is flat: the top function, f000, has 0.2% of the CPU time."]
    assert "0%" not in page.texts(".split strong")


@pytest.mark.parametrize("nanoseconds, text", [
    (999_990_000, "1.00 s"), (999_940_000, "999.9 ms"), (999_990, "1.0 ms"),
    (999_999_000_000, "1,000 s")])
def test_a_time_that_rounds_up_takes_the_next_unit(page, nanoseconds, text):
    event = Document().event._replace(period=nanoseconds // 10)
    page.open(flat("a.xml", {"relax": 10}, event))
    assert page.texts(".tile strong")[0] == text

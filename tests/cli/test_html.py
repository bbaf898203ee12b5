"""The HTML report, used with the mouse and the keyboard. No test may log or request anything."""
import shutil
from pathlib import Path

import pytest

from browser import column, fixtures
from documents import CYCLES, INSTRUCTIONS, WALL, Count, Document, Image, flat
from examples import SELF, STACKS, looping, namesakes, stacked, stalling, waiting
from harness import build, line_of, run
from kernels import Kernels
from parallel import job, write

MARKUP = "</script><img src=x onerror=alert(1)><!--"

browser, page = fixtures()


def test_the_overview_has_findings_totals_and_notes(page):
    page.open(stacked("a.xml", remarks=["Half the time was not sampled."]))
    assert page.texts(".findings h3") == ["relax has 60% of the CPU time."]
    assert page.texts(".tile strong")[:2] == ["1.00 s", "1,000"]
    assert [(row["Function"], row["Samples"], row["Inclusive"])
            for row in page.rows("Functions")] == [
        ("relax", "600", "60.00%"), ("copy", "250", "25.00%"), ("solve", "100", "85.00%"),
        ("main", "50", "100.00%"), ("report", "0", "10.00%")]
    assert any("Half the time" in note for note in page.texts(".notes li"))
    page.click("Run and machine")
    assert "Example CPU" in page.texts(".fields td")


def test_tables_sort_search_and_grow(page):
    page.open(flat("a.xml", {**SELF, **{f"tiny{i:03}": 1 for i in range(150)}}))
    page.click("Tables")
    assert len(page.rows("Functions")) == 100
    page.click("Show more")
    page.click("Function")
    names = column(page.rows("Functions"), "Function")
    assert len(names) == 154 and names == sorted(names)
    page.click("Samples")
    assert column(page.rows("Functions"), "Samples")[:5] == ["600", "250", "100", "50", "1"]
    page.press(page.keys.ENTER)
    assert column(page.rows("Functions"), "Samples")[0] == "1"
    page.press("/", "LA")
    assert column(page.rows("Functions"), "Function") == ["relax"]
    page.click("Modules")
    assert column(page.rows("Modules"), "Samples") == ["1,150"]


def test_flame_graph_zooms_inverts_and_searches(page):
    page.open(stacked("a.xml"))
    assert page.point_at_frame(0.5, 2) == ("85.00%", "solve")
    assert page.point_at_frame(0.9, 2, click=True) == ("10.00%", "report")
    assert page.point_at_frame(0.1, 3) == ("10.00%", "copy")
    page.click("Reset zoom")
    assert page.point_at_frame(0.1, 3) == ("50.00%", "relax")
    page.click("Inverted")
    assert page.point_at_frame(0.7, 1) == ("25.00%", "copy")
    assert page.point_at_frame(0.8, 2) == ("10.00%", "report")
    page.press("/", "solve")
    assert page.texts(".found") == ["85.00% matches"]
    assert page.frame_colour(0.1, 2) == page.frame_colour(0.9, 1) != page.frame_colour(0.1, 1)


def test_the_keyboard_reaches_and_drives_the_flame_graph(page):
    page.open(stacked("a.xml"))
    keys = page.keys
    page.press("/", keys.TAB, keys.DOWN, keys.DOWN, keys.RIGHT)
    assert page.frame() == ("10.00%", "report")
    page.press(keys.ENTER, keys.LEFT, keys.DOWN)
    assert page.frame() == ("10.00%", "copy")
    page.press(keys.ESCAPE, keys.DOWN, keys.DOWN, "c")
    assert page.texts(".subject h2") == ["solve"]
    assert [list(row.values()) for row in page.rows("Calls")] == [
        ["60.00%", "relax"], ["15.00%", "copy"]]
    assert [list(row.values()) for row in page.rows("Called by")] == [["85.00%", "main"]]
    page.press("1")
    assert page.frame() == ("85.00%", "solve")


def test_a_function_leads_to_its_source_and_instructions(page):
    page.open(looping("a.xml"))
    assert page.texts(".findings h3") == ["One loop in accumulate has 90% of the CPU time."]
    page.click("accumulate")
    line = str(line_of("hot_loop.c", "hot:"))
    source = page.texts("[aria-label=Source] .hot td")
    assert source[:3] == ["900", "100.0%", line] and "</script><img src=x>" in source[3]
    assert page.texts("[aria-label=Instructions] .hot td")[:3] == source[:3]
    assert page.texts(".loop td") == ["900", "100.0%", "in this loop"]
    page.find("[aria-label=Source] .hot button").click()
    assert set(page.texts("[aria-label=Instructions] .marked button")) == {line}


def test_stalls(page):
    page.open("--stalls", "accumulate", stalling("a.xml"))
    page.click("Code")
    whole, block = page.rows("Stalls")
    assert [whole[title] for title in ("Cycles", "CPI", "Executing", "Unexplained")] == [
        "100.00%", "4.00", "6.25%", "93.75%"]
    assert block["CPI"] == "4.00" and "instructions, line" in block["Block"]


def test_a_long_name_is_shortened_in_a_headline(page):
    page.open(flat("a.xml", {f"void grid::relax<{'std::vector<int>, ' * 9}int>(int)": 1000}))
    assert page.texts(".findings h3") == ["grid::relax has 100% of the CPU time."]


def test_markup_in_names_and_paths_stays_text(page):
    moved = Path(f"in{MARKUP}")
    moved.parent.mkdir()
    program = Image.binary(shutil.copy(build("hot_loop.c"), moved))
    code = Image.named(f"[{MARKUP}]", MARKUP, "__proto__", "\u202eevil")
    document = Document(arguments=("./solver", MARKUP), annotation=MARKUP, remarks=[MARKUP])
    document.add(code.at(MARKUP), 900, stack=[code.at("__proto__")]).add(code.at("\u202eevil"), 5)
    document.task(1, name=MARKUP)
    page.open(document.add(program.at("main"), 500, thread=1).write("a.xml"))
    for view in ("Overview", MARKUP, "Balance", "Run and machine", "Tables", "Modules"):
        page.click(view)
        assert MARKUP in page.texts("main")[0] and "\u202e" not in page.texts("main")[0]
        assert page.texts("img") == [] and len(page.texts("script")) == 3
    assert program.path in column(page.rows("Modules"), "Module")


def test_the_policy_stops_markup_and_requests(browser):
    browser.open(stacked("a.xml"))
    assert browser.driver.execute_script(
        "new Image().src = 'beside.png';"
        "try { document.body.innerHTML = '<b>'; } catch (error) { return error.name; }"
    ) == "TypeError"
    browser.settle()
    assert "Content Security Policy" in str(browser.complaints())


def test_a_comparison(page):
    grown = {stack: count for stack, count in STACKS.items() if "report" not in stack}
    page.open("--diff", stacked("base.xml"),
              stacked("new.xml", {**grown, "main solve relax": 1100}, job="2", brand="Other CPU"))
    assert page.texts(".tile strong") == ["1.00 s", "1.50 s", "+50.0%"]
    rows = {row["Function"]: row for row in page.rows("Changes by function")}
    assert [rows["relax"][key] for key in ("Change", "Relative", "Verdict")] == [
        "+600.0 ms", "+100.0%", "real"]
    assert rows["solve"]["Verdict"] == "noise"
    assert any("Other CPU" in line for line in page.texts(".notes li"))
    assert page.point_at_frame(0.5, 3) == ("+120.0%", "relax")
    red, _, blue = page.frame_colour(0.5, 3)
    assert red > blue + 30
    page.click("Base widths")
    assert page.point_at_frame(0.9, 2) == ("−100.0%", "report")
    red, _, blue = page.frame_colour(0.9, 2)
    assert blue > red + 30


def test_the_differential_graph_is_grey_where_the_table_says_noise(page):
    for side, counts in [("base", [1000, 3000, 2000]), ("new", [1500, 3500, 2500])]:
        for run_number, count in enumerate(counts):
            stacked(f"{side}/{run_number}.xml", {"main relax": count}, job=f"{side}{run_number}")
    page.open("--diff", "base", "new")
    assert page.rows("Changes by function")[0]["Verdict"] == "noise"
    assert page.point_at_frame(0.5, 2) == ("+25.0%", "relax")
    red, _, blue = page.frame_colour(0.5, 2)
    assert abs(red - blue) < 15


def test_a_namesake_on_one_side_is_no_change(page):
    page.open(*namesakes())
    assert page.point_at_frame(0.5, 2) == ("0.0%", "relax")


@pytest.mark.parametrize("threads", [4, 1000, 4096])
def test_the_balance(page, threads):
    site, document = Image.named("[solver]", "relax").at("relax"), Document()
    document.task(2, name="slow")
    for thread in range(threads):
        document.add(site, 3000 if thread == 2 else 1000, thread=thread)
    page.open(document.write("a.xml"))
    page.click("See the balance")
    assert page.texts(".tile strong")[::2] == ["1.00 s", "3.00 s"]
    assert "slow" in page.rows("Uneven functions")[0]["Max in"]
    title = "Each thread" if threads <= 1024 else "The heaviest and the lightest"
    assert page.rows(title)[0]["To see it alone"] == "--only thread=4711.2"
    assert len(page.texts(".bars .label, .chart svg")) == (4 if threads == 4 else 1)


def test_programs_are_listed_but_not_to_be_balanced(page):
    page.open("--by", "program", flat("a.xml", {"parse": 900}, arguments=["cc1"], pid=1),
              flat("b.xml", {"link": 100}, arguments=["ld"], pid=2))
    page.click("Balance")
    assert column(page.rows("Each program"), "Name") == ["cc1", "ld"]
    [shown] = page.texts("main")
    assert "would save" not in shown.lower() and "Uneven functions" not in shown


def test_several_events(page):
    code, document = Image.named("[solver]", "slow", "fast"), Document(CYCLES)
    document.add(code.at("slow"), 300).add(code.at("slow"), 100, event=INSTRUCTIONS)
    document.add(code.at("fast"), 100).add(code.at("fast"), 400, event=INSTRUCTIONS, thread=1)
    page.open("--by", "thread", document.write("a.xml"))
    first = page.rows("Functions")[0]
    assert (first["Function"], first["PAPI_TOT_INS"], first["CPI"]) == ("slow", "20.00%", "3")
    page.find("select").send_keys("PAPI_TOT_INS")
    assert page.rows("Functions")[0]["Function"] == "fast"
    assert page.point_at_frame(0.5, 1) == ("80.00%", "fast")
    page.click("Balance")
    assert column(page.rows("Each thread"), "Samples") == ["400", "100"]


def test_wall_clock_states(page):
    page.open(waiting("a.xml"))
    whole = page.find(".states").size["width"]
    assert page.find(".states .blocked").size["width"] == pytest.approx(0.75 * whole, abs=2)
    assert page.find(".states .running").size["width"] == pytest.approx(0.25 * whole, abs=2)
    assert page.rows("System Call Summary")[0]["System Call"] == "nanosleep"


def test_counts(page):
    page.open(Document(counts={"PAPI_TOT_CYC": 4 * 10**9, "PAPI_TOT_INS": 10**9,
                               "PAPI_L1_DCM": Count(0, share=0)}).write("a.xml"))
    assert {row["Event"]: row["Count"] for row in page.rows("Events")} == {
        "PAPI_TOT_CYC": "4,000,000,000", "PAPI_TOT_INS": "1,000,000,000",
        "PAPI_L1_DCM": "not counted"}
    label, track, value = page.driver.find_elements(
        "xpath", "//section[header/h2='Per cycle']/div/span")
    assert (label.text, value.text) == ("Graduated instructions per cycle", "0.25")
    assert track.find_element("tag name", "i").size["width"] == pytest.approx(
        track.size["width"] / 4, abs=2)


def test_the_theme_follows_the_system_and_the_button(page):
    def theme_is_dark():
        shade = page.find("html").value_of_css_property("background-color")
        assert (int(shade.split(",")[1]) < 128) == (sum(page.frame_colour(0.5, 1)) < 384)
        return int(shade.split(",")[1]) < 128

    page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", dict(
        features=[dict(name="prefers-color-scheme", value="dark")]))
    page.open(stacked("a.xml"))
    assert theme_is_dark()
    page.click("Light")
    assert not theme_is_dark()
    page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {})


def test_no_samples(page):
    page.open(Document().write("a.xml"))
    assert page.texts(".empty") == ["There are no samples."] and page.texts(".notes li")


def test_a_deep_tree_takes_no_more_canvas_than_the_window(page):
    page.open(stacked("a.xml", {tuple(f"f{i}" for i in range(2000)): 1}))
    assert page.find("canvas").size["height"] < 1000
    page.click("Inverted")
    assert page.point_at_frame(0.5, 1) == ("100.00%", "f1999")
    page.driver.execute_script("arguments[0].scrollTop = 22 * 1000", page.find(".flame"))
    page.settle()
    assert page.point_at_frame(0.5, 1) == ("100.00%", "f999")


def test_a_parallel_run_opens_with_its_split_and_leads_to_the_slow_rank(page):
    helper = {("start_thread listener poll", "blocked", "poll"): 4000}
    page.open(job("job", [[{MARKUP.replace(" ", "") + " PMPI_Barrier": 3000, "solve": 1000},
                           helper],
                          [{"solve": 4000}, helper]], event=WALL))
    assert page.texts(".findings h3")[0].startswith("One rank holds the others up: rank 1 has 1.60")
    assert page.texts(".split td")[:5] == ["63%", "compute", "", "38%", "MPI"]
    assert "load balance 0.62" in page.texts(".card footer")[0] and page.texts("img") == []
    page.click("See the balance")
    assert page.texts(".tile strong")[:3] == ["1.00 s", "2.50 s", "4.00 s"]
    assert column(page.rows("Each rank"), "Name") == ["rank 1", "rank 0"]
    assert column(page.rows("Uneven functions"), "Function") == ["solve"]
    page.click("Activity")
    [site] = page.rows("Call Site Summary")
    assert [site[title] for title in ("Min", "Max", "Max in")] == ["0.00 s", "3.00 s", "rank 0"]
    assert site["Call Site"].startswith("MPI_Barrier from </script>")


def test_scaling_is_a_chart(page):
    page.open("--scaling", *[job(f"n{size}", [{"solve": 4000 // size, "setup": 1000}] * size,
                                 wall=1 + 4 / size) for size in (1, 2, 4)])
    assert page.texts(".plot circle") == ["1 rank: 1.00", "2 ranks: 1.67", "4 ranks: 2.50",
                                          "1 rank: 1.00", "2 ranks: 0.83", "4 ranks: 0.63"]
    assert column(page.rows("Functions That Grow (seconds of all threads)"), "Growth") == ["3.00 s"]


def test_the_flame_graph_focuses_hides_and_collapses(page):
    page.open(stacked("a.xml"))
    page.click("Collapse recursion")
    assert page.point_at_frame(0.1, 3) == ("60.00%", "relax")
    page.point_at_frame(0.5, 2, click=True)
    page.click("Hide")
    assert page.point_at_frame(0.1, 2) == ("60.00%", "relax")
    page.click("Without solve ×")
    assert page.point_at_frame(0.7, 3, click=True) == ("15.00%", "copy")
    page.press("f")
    assert page.point_at_frame(0.99, 1) == ("25.00%", "copy")
    page.click("Only copy ×")
    assert page.point_at_frame(0.99, 1) == ("100.00%", "main")
    page.open("--inverted", "a.xml")
    assert page.point_at_frame(0.1, 1) == ("60.00%", "relax")


def test_the_flame_graph_starts_at_main_and_collapses_libraries(page):
    page.open(write("a.xml", [{"PMPI_Barrier progress": 10}]))
    assert [page.point_at_frame(0.5, depth)[1] for depth in (1, 3)] == ["main", "progress"]
    page.click("Collapse libraries")
    page.click("Inverted")
    assert page.point_at_frame(0.5, 1)[1] == "PMPI_Barrier"


def test_the_code_has_calls_and_call_sites(page):
    run("psrun", "-g", "-o", "a.xml", build("own_code.cc", "-O2"))
    page.open("a.xml")
    page.click("shop::count_words")
    first, second, hot = (f"own_code.cc:{line_of('own_code.cc', marker)}"
                          for marker in ("first call", "second call", "in the map"))
    assert column(page.rows("Call sites"), "Line") == [first, second]
    assert page.rows("Calls by line")[0]["Line"] == hot
    assert max(float(text.strip("<%")) for text in page.texts("[aria-label=Source] .with-calls")
               if text) > 50
    page.click("main")
    assert page.rows("Calls by line")[0]["Line"] == first


def test_a_finding_leads_to_the_loops(page):
    page.open(Kernels("gcc", "-O1").document(["columns"]))
    assert "wrong order" in page.texts(".findings p")[0]
    page.click("See the loops")
    assert page.rows("Loops")[0]["It most likely"] == "walks memory in the wrong order"
    assert "3 long (8192 bytes)" in page.texts(".fields td")
    assert "a[i][j] = " in page.texts(".hot .code")[0]


def test_callers_in_a_comparison(page):
    page.open("--diff", "--callers", "copy", stacked("base.xml"),
              stacked("new.xml", {**STACKS, "main report copy": 900}, job="2"))
    assert page.rows("Callers of copy")[0]["Change"] == "+800.0 ms"

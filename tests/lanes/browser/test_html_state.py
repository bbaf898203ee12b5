"""The HTML report's address and history: Back, a reload and a mailed link give the same view."""
import pytest

from browser import column, fixtures
from documents import CYCLES, INSTRUCTIONS, Document, Image, flat
from examples import SELF, STACKS, as_json, looping, stacked
from harness import line_of
from long_code import long_functions
from timed import TimedDocument

browser, page = fixtures()


def appearance(page):
    """All that the page shows, with the mouse out of the way."""
    page.actions().move_to_element(page.find("h1")).perform()
    return page.value(
        "[document.body.innerText, document.documentElement.dataset.theme,"
        " [...document.querySelectorAll('input, select')].map((each) => each.value),"
        " [...document.querySelectorAll('[aria-pressed=true], [aria-sort], .marked')]"
        "   .map((each) => each.textContent),"
        " [...document.querySelectorAll('canvas')].map((each) => each.toDataURL())]")


def assert_each_step_is_kept(page, steps):
    seen = [(page.driver.current_url, appearance(page))]
    for step in steps:
        step()
        page.settle()
        seen.append((page.driver.current_url, appearance(page)))
        assert seen[-1][1] != seen[-2][1]
    page.reload()
    assert appearance(page) == seen[-1][1]
    for _, earlier in reversed(seen[:-1]):
        page.back()
        assert appearance(page) == earlier
    for address, shown in seen:
        page.visit(address)
        assert appearance(page) == shown


def two_events():
    code, document = Image.named("[solver]", *SELF, "report"), Document(CYCLES)
    for stack, count in STACKS.items():
        *callers, leaf = map(code.at, stack.split())
        document.add(leaf, count, stack=callers)
        document.add(leaf, 700 - count, stack=callers, event=INSTRUCTIONS)
    return document.write("a.xml")


def test_the_address_holds_the_flame_graph_the_event_and_the_theme(page):
    page.open(two_events())
    assert_each_step_is_kept(page, [
        lambda: page.point_at_frame(0.5, 2, click=True),
        lambda: page.find("select").send_keys(page.keys.DOWN),
        lambda: page.click("Dark"),
        lambda: page.click("Hide"),
        lambda: page.click("Collapse recursion"),
        lambda: page.click("Inverted"),
        lambda: page.point_at_frame(0.1, 1, click=True),
        lambda: page.click("Focus"),
        lambda: page.press("/", "a&b=#?"),
        lambda: page.click("Tables"),
    ])


def test_the_address_holds_a_comparison_s_widths_and_a_frame_of_the_base(page):
    page.open("--diff", stacked("base.xml"), stacked("new.xml", {"main relax": 900}, job="2"))
    assert_each_step_is_kept(page, [lambda: page.click("Base widths"),
                                    lambda: page.point_at_frame(0.95, 2, click=True)])
    assert page.frame() == ("−100.0%", "report")


def test_the_address_holds_the_tables_choices(page):
    page.open(flat("a.xml", {**SELF, **{f"tiny{i:03}": 1 for i in range(150)}}))
    assert_each_step_is_kept(page, [
        lambda: page.click("Tables"),
        lambda: page.click("Function"),
        lambda: (page.press("/", "tiny"), page.click("Show more")),
        lambda: page.click("Lines"),
    ])
    page.click("Functions")
    assert len(page.rows("Functions")) == 150
    page.click("Overview")
    assert page.rows("Functions")[0]["Function"] == "relax"


def test_the_address_holds_the_function_the_line_and_the_folds(page):
    page.open(long_functions("a.xml"))
    assert_each_step_is_kept(page, [
        lambda: page.click("second"),
        lambda: (page.find("[aria-label=Source] .hot button").click(),
                 page.find("[aria-label=Source] .fold button").click()),
        lambda: page.find("select").send_keys(page.keys.UP),
    ])
    assert page.texts(".subject h2") == ["first"] and page.texts(".marked") == []


def choose_end(page, title, seconds):
    box = page.find(f"[aria-label='{title}, in seconds']")
    box.send_keys(page.keys.CONTROL, "a", page.keys.NULL, str(seconds), page.keys.ENTER)
    page.settle()


def test_a_zoom_and_a_function_outlast_a_change_of_range(page):
    code, document = Image.named("[solver]", "main", "read", "solve", "relax"), TimedDocument()
    main, solve = code.at("main", 8), code.at("solve", 8)
    document.during(0, 1, code.at("read"), stack=[main])
    document.during(1, 1.5, code.at("relax"), stack=[main, solve])
    page.open(document.write("a.xml"))
    assert page.point_at_frame(0.9, 2, click=True) == ("33.33%", "solve")
    choose_end(page, "From", 0.5)
    assert page.point_at_frame(0.1, 3) == ("50.00%", "relax")
    choose_end(page, "To", 0.9)
    assert page.point_at_frame(0.1, 2) == ("100.00%", "read")
    page.click("Whole run")
    assert page.point_at_frame(0.1, 3) == ("33.33%", "relax")
    page.click("Code")
    choose_end(page, "From", 0.9)
    assert page.texts(".subject h2") == ["read"] and page.texts(".tile strong")[0] == "16.67%"


def test_a_link_has_the_choices_made_after_it_was_drawn(page):
    page.open(stacked("a.xml"))
    page.point_at_frame(0.9, 2, click=True)
    page.visit(page.find("td a").get_attribute("href"))
    page.click("Overview")
    assert page.point_at_frame(0.1, 2) == ("10.00%", "report")


@pytest.mark.parametrize("reloads", [False, True])
def test_back_restores_the_scrolling_and_the_focus(page, reloads):
    def position():
        return page.value("[scrollY, document.activeElement.textContent,"
                          " [...document.querySelectorAll('.pane')].map((each) => each.scrollTop)]")

    page.resize(1280, 500)
    page.open(long_functions("a.xml"))
    page.value("arguments[0].focus()", page.find(".data a"))
    in_overview = position()
    page.press(page.keys.ENTER)
    page.value("arguments[0].scrollTop = 77", page.find(".pane"))
    page.value("arguments[0].focus()", page.find(".data a"))
    in_code = position()
    assert in_overview[0] > 0 and in_code[0] > 0 and in_code[2][0] == 77
    page.press(page.keys.ENTER)
    assert page.texts(".subject h2") == ["main"] and position()[0] == 0
    page.back()
    if reloads:
        page.reload()
    assert position() == in_code
    page.back()
    assert position() == in_overview


def test_the_code_menu_names_the_function_shown_and_its_arrows_skip_none(page):
    def shown():
        assert page.texts("select :checked") == page.texts(".subject h2")
        return page.texts(".subject h2")[0]

    page.open(long_functions("a.xml"))
    page.click("Code")
    page.value("arguments[0].focus()", page.find("select"))
    names = [shown()]
    for key in (page.keys.DOWN, page.keys.DOWN, page.keys.UP, page.keys.UP, page.keys.DOWN):
        page.press(key)
        names.append(shown())
    assert names == ["first", "second", "third", "second", "first", "second"]
    page.back()
    assert shown() == "first"
    page.press(page.keys.DOWN)
    assert shown() == "second"


def test_a_held_key_does_not_use_up_the_history(page):
    page.open(stacked("a.xml"))
    page.point_at_frame(0.5, 2, click=True)
    page.press(*[page.keys.DOWN, page.keys.UP] * 150, "c")
    page.reload()
    assert page.texts(".subject h2") == ["solve"]


def test_old_and_damaged_addresses_open(page):
    page.open(looping("a.xml"))
    page.visit("#tables/line")
    assert column(page.rows("Lines"), "Line")[0].endswith(f":{line_of('hot_loop.c', 'hot:')}")
    labels = [function["label"] for function in as_json("a.xml")["functions"]]
    page.visit(f"#code/{labels.index('main')}")
    assert page.texts(".subject h2") == ["main"]
    page.visit("#nothing?event=9&zoom=99.x&frame=-1&focus=99&hide=1e9&ranks=7.3&from=x&to=-1&%"
               "&overview.functions.sort=-&overview.functions.rows=NaN")
    assert page.point_at_frame(0.5, 1) == ("100.00%", "main")
    assert column(page.rows("Functions"), "Function") == ["accumulate", "main"]

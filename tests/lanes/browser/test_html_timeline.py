"""The HTML report's timeline, and the views of a range beside those of --from and --to."""
import json
import random
import re
from pathlib import Path

import pytest

from browser import column, fixtures
from documents import CLOCK, CYCLES, INSTRUCTIONS, WALL, Image, flat
from examples import as_json
from harness import build, run
from timed import TimedDocument

browser, page = fixtures()

MARKUP = "</script><img src=x onerror=alert(1)>"
CODE = Image.named("[solver]", "main", "setup", "solve", "output", "relax", "copy", "body", MARKUP)
LIBC = Image.named("/lib/libc.so.6", "libc_start_main", "start_thread", "write", "nanosleep",
                   "poll", "fwrite")
MPI = Image.named("/lib/libmpi.so.40", "PMPI_Allreduce", "progress", "listener")
GOMP = Image.named("/lib/libgomp.so.1", "GOMP_parallel", "pool")
COMPUTE, WAITING, WRITING = [232, 112, 42], [63, 127, 198], [155, 107, 204]
PLOT = ".timeline-plot"


def call(names, root="libc_start_main main"):
    """The arguments for a sample with this stack, outermost first."""
    *stack, site = [next(image for image in (CODE, LIBC, MPI, GOMP) if name in image.symbols)
                    .at(name, 8) for name in f"{root} {names}".split()]
    return site, stack


def fill(document, start, end, names, root="libc_start_main main", **settings):
    site, stack = call(names, root)
    return document.during(start, end, site, stack=stack, **settings)


def phased(path, **settings):
    """A second of set-up, two of solving and one of output."""
    document = TimedDocument(**settings)
    for start, end, names in [(0, 1, "setup copy"), (1, 3, "solve relax"), (3, 4, "output write")]:
        fill(document, start, end, names)
    document.used(0, 1, resident_kb=1024, cpu_ms=1000).used(1, 3, resident_kb=4096, cpu_ms=2000)
    return document.used(3, 4, resident_kb=4096, written_bytes=2 << 20, writes=50).write(path)


def mixed_job(folder, event, stride, **settings):
    """Ranks on two hosts that start apart, with recursion, waits, a helper and OpenMP workers."""
    chance = random.Random(7)
    stacks = ["solve relax", "solve solve relax", "solve copy", "setup copy", "output write",
              "solve PMPI_Allreduce progress", "output PMPI_Allreduce progress"]
    for rank in range(3):
        document = TimedDocument(event, stride=stride, rank=rank, ranks=3, job=folder,
                                 host=f"node{rank % 2}", start=1772529340 + rank // 2, **settings)
        for ms in range(0, 2000, stride):
            site, stack = call(chance.choice(stacks[:4 + rank + ms // 1000]))
            document.at(ms / 1000, site, stack=stack)
        fill(document, 2, 2.2, "solve GOMP_parallel body")
        fill(document, 2, 2.6 + rank / 10, "body", root="start_thread pool", thread=2)
        if event == WALL:
            site, stack = call("solve nanosleep")
            document.at(2.2, site, 701, span=0.7013, stack=stack, state="blocked",
                        syscall="nanosleep")
            site, stack = call("listener poll", root="start_thread")
            document.at(0, site, 2903, span=2.9, stack=stack, thread=1, state="blocked",
                        syscall="poll")
        document.write(f"{folder}/{rank}.xml")
    return folder


def move_to(actions, page, across, down=10):
    size = page.find(PLOT).size
    return actions.move_to_element_with_offset(
        page.find(PLOT), round((across - 0.5) * size["width"]), round(down - size["height"] / 2))


def drag(page, start, end):
    """Between two fractions of the chart's width."""
    pressed = move_to(page.actions(), page, start).click_and_hold()
    move_to(pressed, page, end).release().perform()
    page.settle()


def shifted(page, *keys):
    page.actions().key_down(page.keys.SHIFT).send_keys(*keys).key_up(page.keys.SHIFT).perform()
    page.settle()


def reading_at(page, across, down):
    move_to(page.actions(), page, across, down).perform()
    return page.texts(".timeline-reading")[0].split(" s ", 1)[1]


def colour_at(page, across, down):
    return page.driver.execute_script(
        "const [canvas, across, y] = arguments;"
        "const copy = new OffscreenCanvas(1, 1).getContext('2d');"
        "copy.drawImage(canvas, Math.round(-across * canvas.width), -y * devicePixelRatio);"
        "return [...copy.getImageData(0, 0, 1, 1).data.slice(0, 3)]",
        page.find(f"{PLOT} canvas"), across, down)


def flags(page):
    return " ".join(page.texts(".timeline-range code")).split()


def ends(page):
    return [float(word) for word in flags(page)[1::2]]


def functions(page):
    return {row["Function"]: int(row["Samples"].replace(",", ""))
            for row in page.rows("Functions") if row["Samples"] != "0"}


def cards(page):
    """The cells of the view's tables and tiles, by their card's title."""
    return dict(page.value(
        "[...document.querySelectorAll('.view .card, .view .tiles')].map((card) => ["
        "  card.matches('.tiles') ? 'tiles' : card.querySelector('h2').textContent,"
        "  [...card.querySelectorAll('.data tr, .listing tr, .tile')]"
        "    .map((row) => [...row.children].map((cell) => cell.textContent))])"
        ".filter(([, rows]) => rows.length > 0)"))


def assert_range_is_as_flags_give_it(page, arguments, start, end, views):
    """views has the titles of the cards to compare in each. One named "code NAME" is a function."""
    def collect(query):
        for view, titles in views.items():
            route, _, name = view.partition(" ")
            page.visit(f"#{'tables' if name else route}{query}")
            if name:
                page.click(name)
            shown = cards(page)
            yield from ((view, title, shown[title]) for title in titles)

    page.open(*arguments)
    whole, dragged = list(collect("")), list(collect(f"?from={start}&to={end}"))
    assert flags(page) == ["--from", str(start), "--to", str(end)]
    page.open(*flags(page), *arguments)
    assert dragged == list(collect(""))
    assert [one[:2] for one, other in zip(whole, dragged) if one == other] == []


TABLES = {"tables": ["Functions"], "tables/line": ["Lines"], "tables/file": ["Files"],
          "tables/module": ["Modules"]}


def test_a_drag_selects_a_range_and_the_views_follow(page):
    page.open(phased("a.xml"))
    assert flags(page) == [] and functions(page) == {"relax": 2000, "copy": 1000, "write": 1000}
    drag(page, 0.625, 0.125)
    assert ends(page) == pytest.approx([0.5, 2.5], abs=0.011)
    assert functions(page) == {row["label"]: row["samples"][0] for row in
                               as_json(*flags(page), "a.xml")["summaries"]["function"]}
    assert page.point_at_frame(0.1, 2)[1] == "solve" and page.point_at_frame(0.9, 2)[1] == "setup"
    assert page.texts(".findings") == [] and page.texts(".timeline .badge") == []
    page.click("Tables")
    assert functions(page).keys() == {"relax", "copy"}
    page.click("Whole run")
    assert flags(page) == [] and functions(page)["write"] == 1000


def test_an_end_can_be_moved_and_a_click_outside_gives_the_range_up(page):
    page.open(phased("a.xml"))
    page.visit("#tables?from=1&to=2")
    drag(page, 0.5, 0.875)
    assert ends(page) == [1, pytest.approx(3.5, abs=0.011)]
    drag(page, 0.5, 0.5)
    assert ends(page)[0] == 1
    drag(page, 0.1, 0.1)
    assert flags(page) == []


def test_the_keyboard_reads_and_selects(page):
    page.open(phased("a.xml"))
    keys = page.keys
    page.value("arguments[0].focus()", page.find(PLOT))
    page.press(keys.PAGE_DOWN * 2)
    assert page.texts(".timeline-reading") == ["0.8 s 100% compute"] and flags(page) == []
    shifted(page, keys.PAGE_DOWN, keys.ARROW_RIGHT, keys.ARROW_RIGHT, keys.ARROW_LEFT)
    assert ends(page) == [0.8, 1.24] and functions(page) == {"relax": 240, "copy": 200}
    shifted(page, keys.END)
    assert functions(page) == {"relax": 2000, "copy": 200, "write": 1000}
    page.press(keys.ARROW_LEFT, keys.ARROW_DOWN * 3)
    assert page.texts(".timeline-reading") == ["3.96 s 0 B/s read, 2 MB/s written, 50 calls/s"]
    page.press(keys.ESCAPE)
    assert flags(page) == []


def test_the_ends_can_be_typed(page):
    page.open(phased("a.xml"))
    page.find("[aria-label='From, in seconds']").send_keys("2.75", page.keys.ENTER)
    assert flags(page) == ["--from", "2.75"] and functions(page) == {"write": 1000, "relax": 250}
    for wrong in ("1", "soon"):
        page.find("[aria-label='To, in seconds']").send_keys(
            page.keys.BACKSPACE, wrong, page.keys.ENTER)
        assert flags(page) == ["--from", "2.75"] and page.find(".timeline [aria-invalid=true]")


def test_the_address_holds_the_range_and_the_colours(page):
    page.open(phased("a.xml"))
    drag(page, 0.05, 0.2)
    first = flags(page), functions(page)
    drag(page, 0.3, 0.7)
    page.click("By function")
    second = flags(page), functions(page), page.texts(".timeline-legend span")
    assert first[1].keys() == {"copy"} and second[1].keys() == {"relax"} and "output" in second[2]
    page.reload()
    assert (flags(page), functions(page), page.texts(".timeline-legend span")) == second
    address = page.driver.current_url
    page.back()
    assert "output" not in page.texts(".timeline-legend span")
    page.back()
    assert (flags(page), functions(page)) == first
    page.visit(address)
    assert (flags(page), functions(page), page.texts(".timeline-legend span")) == second


@pytest.mark.parametrize("query", ["from=9&to=10", "from=2&to=1", "from=1.0001&to=1.0002"])
def test_a_range_without_samples_says_so_in_every_view(page, query):
    page.open(mixed_job("job", CLOCK, 1))
    for view in ("overview", "tables", "code", "activity", "balance"):
        page.visit(f"#{view}?{query}")
        assert cards(page) == {} and "no samples" in page.texts(".view .empty")[0]


def test_phases_are_shown_and_select_their_ranges(page):
    page.open(phased("a.xml"))
    phases = as_json("a.xml")["timeline"]["phases"]
    assert page.texts(".timeline .phase") == column(phases, "name") and len(phases) == 3
    page.find(".timeline .phase:nth-child(2)").click()
    assert ends(page) == [phases[1]["from"], phases[1]["to"]]
    assert functions(page) == {"relax": 2000}
    page.press(page.keys.ENTER)
    assert flags(page) == []


def test_a_spike_is_marked_and_one_click_explains_it(page):
    document = fill(fill(TimedDocument(WALL), 0, 2, "solve relax"), 2.06, 4, "solve relax")
    site, stack = call("solve nanosleep")
    document.at(2, site, 60, span=0.06, stack=stack, state="blocked", syscall="nanosleep")
    page.open(document.write("a.xml"))
    assert colour_at(page, 0.25, 20) == COMPUTE != colour_at(page, 2.03 / 4, 20)
    page.find(".timeline .spike").click()
    assert next(iter(functions(page))) == "nanosleep"
    assert re.match(r"Spike at .* sleep: .*nanosleep", page.texts(".timeline-remarks")[0])


def test_the_chart_shows_activities_functions_memory_and_output(page):
    page.open(phased("a.xml"))
    assert [colour_at(page, across, 20) for across in (0.1, 0.5, 0.9)] == [
        COMPUTE, COMPUTE, WRITING]
    assert colour_at(page, 0.1, 46) == colour_at(page, 0.5, 46) == COMPUTE
    assert [reading_at(page, across, 68) for across in (0.1, 0.5)] == [
        "1 MB resident, 1.0 CPUs in use", "4 MB resident, 1.0 CPUs in use"]
    page.click("By function")
    assert len({tuple(colour_at(page, across, 46)) for across in (0.1, 0.5, 0.9)}) == 3
    assert reading_at(page, 0.1, 46) == "thread 0: 100% copy"
    page.visit("#overview?from=2.5&to=3.5")
    page.click("Zoom")
    page.driver.refresh()
    page.settle()
    assert [colour_at(page, across, 20) for across in (0.45, 0.55)] == [COMPUTE, WRITING]
    page.click("Zoom out")
    page.click("Dark")
    assert colour_at(page, 0.55, 20) == [238, 131, 64]


@pytest.mark.parametrize("stride", [1, 8])
@pytest.mark.parametrize("event", [WALL, CLOCK], ids=["wall", "cpu"])
def test_a_range_of_a_job_has_the_figures_of_from_and_to(page, event, stride):
    states = ["System Call Summary", "Function:State Summary"] * (event == WALL)
    assert_range_is_as_flags_give_it(page, [mixed_job("job", event, stride)], 0.7003, 3.4567, {
        **TABLES, "overview": ["tiles", *states], "code solve": ["tiles", "Called by", "Calls"],
        "activity": ["Activity Summary", "Call Site Summary"],
        "balance": ["tiles", "Uneven functions", "Each rank"]})


def test_a_range_keeps_the_calls_apart_that_a_filter_hides(page):
    document = fill(fill(TimedDocument(), 0, 1, "output write"), 1, 2, "output nanosleep")
    fill(fill(document, 0, 1, "output fwrite", thread=1), 1, 3, "output", thread=1)
    assert_range_is_as_flags_give_it(
        page, ["--hide", "write", "--hide", "fwrite", document.write("a.xml")], 0.5, 1.75,
        {"tables": ["Functions"], "activity": ["Call Site Summary"]})
    assert len(page.rows("Call Site Summary")) == 3


def test_a_range_has_the_rest_in_the_row_of_hidden_ones(page):
    page.open("--top", "1", phased("a.xml"))
    page.visit("#tables?from=0.5&to=3.25")
    assert functions(page) == {"relax": 2000, "(other)": 750}


def test_a_range_of_a_real_program_has_the_source_of_from_and_to(page):
    run("psrun", "-g", "-o", "a.xml", build("own_code.cc", "-O2"))
    middle = round(as_json("a.xml")["timeline"]["to"] * 0.6, 3)
    for arguments in (["a.xml"], ["--inline", "a.xml"]):
        assert_range_is_as_flags_give_it(page, arguments, 0.001, middle, {
            "tables": ["Functions"], "tables/line": ["Lines"],
            "code main": ["tiles", "Source", "Instructions", "Calls by line"]})


def test_hardware_events_have_a_timeline_each(page):
    for rank in range(2):
        document = TimedDocument(CYCLES, rank=rank, ranks=2, host=f"node{rank}")
        fill(fill(document, 0, 1, "setup copy"), 1, 2 - rank / 4, "solve relax")
        fill(document, 1, 1.5, "solve relax", event=INSTRUCTIONS).write(f"job/{rank}.xml")
    assert_range_is_as_flags_give_it(page, ["job"], 0.5, 1.25, {
        "tables": ["Functions"], "balance": ["Each rank"]})
    page.open("job")
    assert reading_at(page, 0.25, 20) == "100% compute"
    page.visit("#tables?event=1&from=0.5&to=1.25")
    assert [reading_at(page, across, 20) for across in (0.25, 0.6)] == [
        "no samples", "100% compute"]
    assert functions(page) == {"relax": 500}


def test_what_cannot_follow_a_range_is_left_out_or_marked(page):
    page.open(mixed_job("job", CLOCK, 8, remarks=["Half was not sampled."]))
    assert page.texts(".findings li") != [] and "efficiency" in page.texts(".view")[0]
    page.visit("#overview?from=1&to=2")
    assert page.texts(".findings li") == [] and "efficiency" not in page.texts(".view")[0]
    assert [note.split(": ")[0] for note in page.texts(".notes li") if "Half" in note] == [
        "Of the whole run"]
    page.click("Activity")
    assert page.texts(".view h2") == ["Activity Summary", "Call Site Summary"]
    page.click("Run and machine")
    assert "of the whole run" in page.texts(".view > p")[0]


def test_thinned_figures_are_called_estimates(page):
    page.open(phased("a.xml", stride=10))
    assert page.texts(".timeline .badge") == []
    page.visit("#tables?from=1&to=2")
    assert page.texts(".timeline .badge") == [
        "Estimates from 100 timed samples: shares ±9.8 points"]
    assert any("100 timed samples" in note and "9.8 points" in note
               for note in as_json(*flags(page), "a.xml")["notes"])


def test_hundreds_of_ranks_take_no_more_room(page):
    for rank in range(240):
        document = TimedDocument(stride=100, rank=rank, ranks=240, host=f"node{rank // 100}")
        fill(document, 0, 1, "setup copy")
        fill(document, 1, 2, "solve relax" if rank < 60 else "solve PMPI_Allreduce progress")
        document.write(f"job/{rank}.xml")
    page.open("job")
    assert "240 ranks" in page.texts(".timeline-labels span")
    assert page.find(".timeline").size["height"] < 260
    assert [colour_at(page, 0.75, down) for down in (45, 80)] == [COMPUTE, WAITING]
    assert re.fullmatch(r"rank \d+ to rank \d+: 100% MPI", reading_at(page, 0.75, 80))
    assert reading_at(page, 0.75, 20) == "75% MPI, 25% compute"
    page.visit("#balance?from=1&to=2")
    assert page.texts(".tile strong")[1:3] == ["250.0 ms", "1.00 s"]


def test_it_fits_a_narrow_window_and_names_stay_text(page):
    page.open(fill(TimedDocument(), 0, 1, "setup").during(1, 2, CODE.at(MARKUP)).write("a.xml"))
    page.resize(400, 800)
    page.visit("#overview?from=0.25&to=1.5&colour=function")
    assert MARKUP in page.texts(".timeline-legend span")
    assert page.value("document.documentElement.scrollWidth") <= 400
    assert page.find(PLOT).size["width"] > 250 and page.is_in_view(".view > *")


def test_there_is_no_timeline_without_times_or_in_a_comparison(page):
    page.open(flat("flat.xml", {"relax": 10}))
    page.visit("#tables?from=1&to=2")
    assert page.texts(".timeline") == [] and functions(page) == {"relax": 10}
    assert "timeline" not in as_json("flat.xml")
    page.open("--diff", phased("a.xml"), phased("b.xml", job="job-2"))
    assert page.texts(".timeline") == []


def test_the_timed_samples_do_not_depend_on_the_order_of_reading():
    def timeline(*documents):
        text = run("psprocess", "--format", "html", *documents).stdout
        return json.loads(re.search(r'id="report">(.*?)</script>', text, re.S)[1])["timeline"]

    documents = sorted(Path(mixed_job("job", WALL, 4)).iterdir())
    assert timeline(*documents)["timed"] == timeline(*reversed(documents))["timed"]
    assert "timed" not in as_json("job")["timeline"]

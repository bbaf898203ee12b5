"""The heap in the HTML report."""
import re

from browser import fixtures
from harness import build, line_of, run

browser, page = fixtures()


def test_a_finding_of_the_heap_leads_to_its_line_in_its_event(page):
    run("psrun", "--heap", "-o", "heap.xml", build("heap/uses.c", "-ldl", "-lm"), "steady")
    page.open("heap.xml")
    [overview] = page.texts("main")
    line = line_of("heap/uses.c", "the held line")
    assert re.search(rf"Heap: at peak.*hold uses.c:{line}, 50 MB", overview, re.S)
    assert re.search(r"Heap\s*5\d(\.\d)? MB\s*Memory", page.texts(".timeline")[0])
    page.click("See the code")
    assert page.value("document.querySelector('select').selectedOptions[0].text") == "leaked"
    assert re.search(r"50 MB.*the held line", page.texts("main")[0], re.S)

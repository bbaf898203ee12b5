"""speedscope's own importer reads --format perf-script, in Chromium, from local files."""
import base64
import os
import re
from pathlib import Path

import pytest

from browser import Browser
from harness import HANG_SECONDS, build, report, run


def sandwich(browser, text):
    """Each function's total and self percentages, as speedscope's table has them."""
    loader = Path("profile.js").resolve()
    loader.write_text(f"speedscope.loadFileFromBase64('run.perf', "
                      f"'{base64.b64encode(text.encode()).decode()}')")
    page = Path(os.environ["PSPROF_SPEEDSCOPE"], "index.html").as_uri()
    browser.driver.implicitly_wait(HANG_SECONDS / 4)
    browser.driver.get(f"{page}#localProfilePath={loader}&view=sandwich")
    browser.find("tr td")
    rows = browser.driver.execute_script(
        "return [...document.querySelectorAll('tr:has(td)')]"
        ".map((row) => [...row.cells].map((cell) => cell.textContent))")
    return {name: [float(re.search(r"([\d.]+)%", cell)[1]) for cell in cells]
            for *cells, name in rows}


def test_speedscope_gives_the_report_s_shares():
    run("psrun", "-g", "--wall", "-o", "run.xml", build("steps.c"), "work=600", "sleep=400",
        "other=200")
    ours = report("run.xml")
    browser = Browser()
    try:
        theirs = sandwich(browser, run("psprocess", "--format", "perf-script", "run.xml").stdout)
    finally:
        browser.driver.quit()
    assert theirs["main"][0] > 90
    for row in ours.rows("Function")[:3]:
        assert theirs[row.name][1] == pytest.approx(row.self_percent, abs=8)

"""The size of the HTML report of large profiles, and the time to its first view."""
import importlib
import os
import random
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jobs
from measure import MB, Unavailable, run, spread, table

RANKS = 10000
# The browser opens local files only.
BROWSER_FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                 "--disable-background-networking", "--disable-component-update", "--disable-sync",
                 "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND",
                 "--window-size=1280,1000"]
# Two frames after the page has loaded, its charts have their sizes and are drawn.
FIRST_VIEW = """const done = arguments[0];
requestAnimationFrame(() => requestAnimationFrame(() =>
  done(document.querySelector('.flame canvas') && performance.now())));"""


def write_wide(path: str, functions: int, name_bytes: int, stacks: int, depth: int,
               seed: int) -> str:
    """A document of stacks that are drawn at random, each with a timed sample."""
    generator = random.Random(seed)
    run(["psrun", "--class", "itimer", "-o", path, "true"])
    symbols = "".join(f'<ps:symbol start="{16 * i + 16:x}" length="10" '
                      f'name="f{i}_{"x" * name_bytes}"/>\n' for i in range(functions))
    sites = "".join(f'<ps:site image="0" pc="{16 * i + 20:x}"/>\n' for i in range(functions))
    calls = "".join("<ps:calls>" + " ".join(
        str(int(functions * generator.random() ** 4)) for _ in range(depth)) + "</ps:calls>\n"
        for _ in range(stacks))
    samples = "".join(f'<sample pc="{16 * generator.randrange(functions) + 16:x}" '
                      f'ps:caller="{(i + 1) * depth - 1}">1</sample>\n' for i in range(stacks))
    moments = "".join(jobs.vlq(20) + jobs.vlq(i) for i in range(stacks))
    text = Path(path).read_text()
    for pattern, replacement in [
        (r"<ps:images.*?(?=<hwpcprofiledata)", ""),
        (r'interrupts="\d+"', f'interrupts="{stacks}"'),
        (r"<totalsamples>.*", f"<totalsamples>{stacks}</totalsamples></profileinfo>\n"
         f'<module file="[code]" offset="0" ps:image="0"><samples ps:task="0">\n{samples}'
         '</samples></module></hwpcprofiledata>\n<ps:timeline stride="1">'
         f"<ps:moments>{moments}</ps:moments></ps:timeline></hwpcreport>\n"),
        (r"(?=<hwpcprofiledata)", f'<ps:images><ps:image path="[code]" kind="jit">\n{symbols}'
         f"</ps:image></ps:images>\n<ps:stacks>\n{sites}{calls}</ps:stacks>\n"),
    ]:
        text = re.sub(pattern, replacement, text, count=1, flags=re.S)
    Path(path).write_text(text)
    return path


@contextmanager
def browser() -> Iterator[Any]:
    try:
        webdriver = importlib.import_module("selenium.webdriver")
    except ImportError as missing:
        raise Unavailable("selenium is not installed") from missing
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        raise Unavailable("chromium or chromedriver is not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    # Chromium's sandbox does not start as root.
    for flag in BROWSER_FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    driver = webdriver.Chrome(options=options, service=service)
    try:
        yield driver
    finally:
        driver.quit()


def first_view_seconds(driver: Any, page: Path) -> float:
    """From the start of the navigation, by the page's own clock."""
    driver.get("about:blank")
    driver.get(page.resolve().as_uri())
    milliseconds = driver.execute_async_script(FIRST_VIEW)
    if not milliseconds:
        raise Unavailable(f"{page} shows no flame graph")
    return float(milliseconds) / 1000


def measure_page(driver: Any, title: str, arguments: list[str], rounds: int) -> list[str]:
    page = Path("report.html")
    seconds = run(["psprocess", "--format", "html", "-o", str(page), *arguments]).seconds
    return [title, f"{seconds:.1f}", f"{page.stat().st_size / MB:.1f}",
            spread(first_view_seconds(driver, page) for _ in range(rounds))]


def pages(rounds: int) -> None:
    with browser() as driver:
        jobs.write_job(Path("job"), RANKS)
        deep = [write_wide(f"deep{seed}.xml", 50, 8, 4000, 500, seed) for seed in (1, 2)]
        wide = write_wide("wide.xml", 100000, 200, 100000, 10, 1)
        table("The HTML report of large profiles",
              ["profile", "psprocess, s", "page, MB", "first view, s"],
              [measure_page(driver, title, arguments, rounds) for title, arguments in {
                  f"{RANKS:,} ranks": ["job"],
                  "a call tree of 2 million nodes": deep[:1],
                  "two such trees compared": ["--diff", *deep],
                  "100,000 functions with names of 200 bytes": [wide]}.items()])
    shutil.rmtree("job")

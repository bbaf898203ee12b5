"""HTML reports in a headless Chromium, which opens local files only."""
import json
import os
import shutil
from pathlib import Path

import pytest

from harness import require, run, scratch

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND",
         "--window-size=1280,1000",
         # A third of the CPU time would go to new renderers, and to an address bar that none sees.
         "--disable-site-isolation-trials",
         "--disable-features=RenderDocument,ProactivelySwapBrowsingInstance,BackForwardCache,"
         "SpareRendererForSitePerProcess,InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,"
         "WebUIOmniboxAimPopup,WebUIOmniboxFullPopup"]
FLAME_ROW_HEIGHT = 22


def fixtures():
    """A test file's browser, and that browser as a page which may not log or request anything."""
    @pytest.fixture(scope="module")
    def browser():
        browser = Browser()
        yield browser
        browser.driver.quit()

    @pytest.fixture
    def page(browser):
        yield browser
        browser.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
        assert browser.complaints() == []

    return browser, page


def column(rows, title):
    return [row[title] for row in rows]


class Browser:
    def __init__(self):
        webdriver = pytest.importorskip("selenium.webdriver")
        require("chromium", "chromedriver")
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        # Chromium's sandbox does not start as root.
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", dict(browser="ALL", performance="ALL"))
        home = str(scratch() / "chromium")
        service = webdriver.chrome.service.Service(shutil.which("chromedriver"), env={
            **os.environ, "HOME": home, "XDG_CONFIG_HOME": home, "XDG_CACHE_HOME": home})
        self.driver = webdriver.Chrome(options=options, service=service)
        self.actions = lambda: webdriver.ActionChains(self.driver, duration=0)
        self.keys = webdriver.Keys

    def open(self, *arguments):
        """Shows psprocess's report."""
        run("psprocess", "--format", "html", "-o", "report.html", *arguments)
        self.visit(Path("report.html").resolve().as_uri())

    def visit(self, address):
        """Loads an address afresh, as from a mail. One that starts with # is in this report."""
        if address.startswith("#"):
            address = self.driver.current_url.split("#")[0] + address
        self.driver.get("about:blank")
        self.driver.get(address)
        self.settle()

    def back(self):
        self.driver.back()
        self.settle()

    def reload(self):
        self.driver.refresh()
        self.settle()

    def resize(self, width, height):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", dict(
            width=width, height=height, deviceScaleFactor=1, mobile=False))
        self.settle()

    def value(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def is_in_view(self, selector):
        """Whether the first such element's start is in the window, with nothing over it."""
        return self.driver.execute_script(
            "const {left, top, height} = arguments[0].getClientRects()[0];"
            "return arguments[0].contains(document.elementFromPoint(left + 2, top + height / 2))",
            self.find(selector))

    def settle(self):
        """Lets the page handle its events and draw."""
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def complaints(self):
        """The console's messages, and requests for anything but a report, since the last call."""
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        requests = [event["params"] for event in events
                    if event["method"] == "Network.requestWillBeSent"]
        return self.driver.get_log("browser") + [
            each["request"]["url"] for each in requests
            if each["documentURL"].startswith("file:")
            and not each["request"]["url"].split("#")[0].endswith("/report.html")]

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)",
            selector)

    def rows(self, title):
        """The table in the card with this title, as a dictionary for each row."""
        header, *rows = self.driver.execute_script(
            "return [...arguments[0].querySelectorAll('tr')]"
            ".map((row) => [...row.cells].map((cell) => cell.textContent))",
            self.driver.find_element("xpath", f"//section[header/h2='{title}']"))
        return [dict(zip(header, row)) for row in rows]

    def click(self, text):
        """Clicks the last link or button with this text."""
        self.driver.find_elements("xpath", f"//*[self::a or self::button][.='{text}']")[-1].click()
        self.settle()

    def press(self, *keys):
        self.actions().send_keys(*keys).perform()
        self.settle()

    def point_at_frame(self, across, depth, click=False):
        """Moves the mouse to a row of the flame graph, at a fraction of its width."""
        canvas = self.find(".flame canvas")
        # The driver measures from the middle of what is in view.
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'nearest'})",
                                   self.find(".flame"))
        size = canvas.size
        actions = self.actions().move_to_element_with_offset(
            canvas, (across - 0.5) * size["width"],
            (depth + 0.5) * FLAME_ROW_HEIGHT - size["height"] / 2)
        (actions.click() if click else actions).perform()
        return self.frame()

    def frame(self):
        """The figure and the name that the flame graph describes."""
        return tuple(self.texts(".flame-detail strong, .flame-detail .name"))

    def frame_colour(self, across, depth):
        """The red, green and blue near the top of a frame, above its text."""
        return self.driver.execute_script(
            "const [canvas, across, y] = arguments;"
            "const copy = new OffscreenCanvas(1, 1).getContext('2d');"
            "copy.drawImage(canvas, Math.round(-across * canvas.width), -y * devicePixelRatio);"
            "return [...copy.getImageData(0, 0, 1, 1).data.slice(0, 3)]",
            self.find(".flame canvas"), across, depth * FLAME_ROW_HEIGHT + 3)

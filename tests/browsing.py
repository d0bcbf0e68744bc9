"""Drives pages in headless Chromium, and starts the playground's server."""

import contextlib
import os
import re
import shutil

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

PROJECTOR, PHONE = (1280, 720), (390, 844)


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in (
        "headless",
        "disable-gpu",
        "disable-quic",
        "no-first-run",
        "disable-background-networking",
        "disable-component-update",
        "disable-sync",
    ):
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


@contextlib.contextmanager
def serving(clscope, *words, **options):
    """Gives the server's process, with its `address`. It must end cleanly."""
    port = [] if "--port" in words else ["--port", "0"]
    with clscope.start("serve", "--no-open", *port, *words, **options) as server:
        try:
            found = re.search(r"http://127\.0\.0\.1:\d+/\?token=\w+", server.stdout.readline())
            assert found, server.stderr.read()
            server.address = found[0]
            yield server
        finally:
            server.terminate()
    assert server.returncode == 0


class Page:
    def __init__(self, browser, clscope):
        self.browser, self.clscope = browser, clscope
        self.path = clscope.folder / "report.html"
        self.resize(PROJECTOR)
        self.set_scheme("light")

    def resize(self, size):
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def set_scheme(self, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def visit(self, address):
        self.browser.get("about:blank")
        self.browser.get(address)

    def open(self, command, *words, **options):
        self.clscope(command, "--html", self.path, *words, **options)
        self.visit(self.path.as_uri())

    def results(self):
        return self.script("return JSON.parse(document.getElementById('results').textContent)")

    def matmul(self, command, *words):
        self.open(command, *words, "-D", "N=64", self.clscope.source / "examples/matmul.toml")

    def script(self, code, *arguments):
        return self.browser.execute_script(code, *arguments)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector="main"):
        return self.one(selector).text

    def values(self, selector, attribute="textContent"):
        return self.script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".map((each) => each.getAttribute(arguments[1]) ?? each[arguments[1]])",
            selector,
            attribute,
        )

    def button(self, text):
        return self.browser.find_element(By.XPATH, f"//button[normalize-space()='{text}']")

    def show(self, view):
        self.button(view).send_keys(Keys.ENTER)
        assert not re.search(r"NaN|undefined|Infinity(?! Cache)|\[object", self.text())

    def view(self):
        return self.text(".report nav [aria-current=true]")

    def can_be_seen(self, element):
        """Whether its middle is on the screen, with nothing over it."""
        return self.script(
            "const box = arguments[0].getBoundingClientRect();"
            "const top = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);"
            "return arguments[0].contains(top)",
            element,
        )

    def wait_for(self, condition):
        wait = WebDriverWait(self.browser, 60, 0.02, [StaleElementReferenceException])
        return wait.until(lambda _: condition())

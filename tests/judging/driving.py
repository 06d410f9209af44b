"""The real command as a process, and its page in a browser."""

import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait


class Server:
    def __init__(self, *arguments):
        command = [sys.executable, "-m", "workbench", "judge", *map(str, arguments), "--no-browser"]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        self.address = self.process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:"), self.process.communicate()[1]

    def kill(self):
        self.process.kill()
        self.process.communicate()


@dataclass
class Page:
    browser: Any

    def open(self, address, name="me"):
        """The name is given if the page asks for one."""
        self.browser.get(address)
        if self.settled().question == "naming" and name:
            self.find("#your-name").clear()
            self.find("#your-name").send_keys(name, Keys.ENTER)
        return self.settled()

    def settled(self):
        """The page has done all that it was told, or waits for a reply."""
        script = """return document.body.ariaBusy == "false"
            || Boolean(document.querySelector("dialog.question[open]"))"""
        WebDriverWait(self.browser, 60, 0.01).until(lambda browser: browser.execute_script(script))
        return self

    @property
    def question(self):
        return self.browser.execute_script('return document.querySelector("dialog[open]")?.id')

    @contextmanager
    def on_phone(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": True}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        try:
            yield
        finally:
            self.browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})

    def can_tap(self, selector):
        """Whether all of it is on the screen, with nothing over it."""
        script = """const element = document.querySelector(arguments[0]);
            const {left, right, top, bottom} = element.getBoundingClientRect();
            const at = (x, y) => element.contains(document.elementFromPoint(x, y));
            const [x, y] = [(left + right) / 2, (top + bottom) / 2];
            return at(x, top + 1) && at(x, bottom - 1) && at(left + 3, y) && at(right - 3, y);"""
        return self.browser.execute_script(script, selector)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()
        return self.settled()

    def click(self, selector):
        self.find(selector).click()
        return self.settled()

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.browser.execute_script(script, selector)

    def text(self, selector):
        return self.find(selector).text

    @property
    def current(self):
        """The phrase in question, if any."""
        return next(iter(self.texts("#phrases [aria-current]")), None)

    def judge(self, is_good):
        """All the document's unjudged phrases, by the keyboard."""
        while self.current:
            self.press("g" if is_good(self.current) else "b")
        return self

    def select(self, part):
        """As dragging over it does. It must lie outside the highlights."""
        script = """const node = [...document.getElementById("text").childNodes]
                .find((node) => node.data?.includes(arguments[0]));
            const start = node.data.indexOf(arguments[0]);
            getSelection().setBaseAndExtent(node, start, node, start + arguments[0].length);"""
        self.browser.execute_script(script, part)
        return self

"""The real command as a process, and its page in a browser."""

import subprocess
import sys
from dataclasses import dataclass
from typing import Any

from selenium.webdriver import ActionChains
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

    def open(self, address):
        self.browser.get(address)
        return self.settled()

    def settled(self):
        busy = "return document.body.ariaBusy"
        wait = WebDriverWait(self.browser, 60, 0.01)
        wait.until(lambda browser: browser.execute_script(busy) == "false")
        return self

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
        """As dragging over it does. No phrase may be highlighted."""
        script = """const node = document.getElementById("text").firstChild;
            const start = node.data.indexOf(arguments[0]);
            getSelection().setBaseAndExtent(node, start, node, start + arguments[0].length);"""
        self.browser.execute_script(script, part)
        return self

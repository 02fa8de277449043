"""A tab of headless Chromium, worked by keyboard through the DevTools protocol."""

import itertools
import json
import subprocess

from .chromium import chromium
from .process import Process, wait_until

# Chromium reads commands from descriptor 3, and answers on 4.
WITH_PIPES = ["sh", "-c", 'exec "$@" 3<&0 4>&1 0</dev/null 1>&2', "sh"]
KEYS = {
    "Enter": {"windowsVirtualKeyCode": 13, "text": "\r"},
    "Tab": {"windowsVirtualKeyCode": 9},
}


class Browser(Process):
    def __init__(self, folder):
        command = [*WITH_PIPES, *chromium(folder / "profile"), "--remote-debugging-pipe"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        super().__init__(command, folder / "chromium.log", **pipes)
        self.ids, self.unread, self.session, self.events = itertools.count(), b"", {}, []

    def start(self):
        super().start()
        tab = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", **tab, flatten=True)
        for domain in ["Page", "Runtime", "Network"]:
            self.send(f"{domain}.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def send(self, method, **params):
        command = {"id": next(self.ids), "method": method, "params": params} | self.session
        self.child.stdin.write(json.dumps(command).encode() + b"\0")
        self.child.stdin.flush()
        while (message := self.receive()).get("id") != command["id"]:
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def receive(self):
        while b"\0" not in self.unread:
            more = self.child.stdout.read1()
            assert more, "Chromium exited"
            self.unread += more
        message, _, self.unread = self.unread.partition(b"\0")
        return json.loads(message)

    def heard(self, method):
        """The parameters of each event of this kind so far."""
        return [event["params"] for event in self.events if event.get("method") == method]

    def evaluate(self, expression):
        reply = self.send("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def visit(self, url, now, width=320):
        """Opens a page on a phone's screen, with `Date.now` stopped at an ISO time."""
        screen = {"width": width, "height": 640, "deviceScaleFactor": 1, "mobile": True}
        self.send("Emulation.setDeviceMetricsOverride", **screen)
        clock = f"Date.now = () => Date.parse({json.dumps(now)})"
        self.send("Page.addScriptToEvaluateOnNewDocument", source=clock)
        loads = len(self.heard("Page.loadEventFired"))
        self.send("Page.navigate", url=url)
        # Events are read only while a command waits for its answer.
        wait_until(lambda: self.send("Page.enable") or self.heard("Page.loadEventFired")[loads:])

    def texts(self, selector):
        """The text of each matching element that is drawn."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{found}.filter(e => e.checkVisibility()).map(e => e.textContent)")

    def wait_for(self, selector, text):
        def appears():
            return any(text in found for found in self.texts(selector))

        try:
            wait_until(appears)
        except AssertionError:
            raise AssertionError(f"no {text!r} in {self.texts('main')}") from None

    def press(self, *keys):
        for key in keys:
            down = KEYS.get(key, {"text": key})
            self.send("Input.dispatchKeyEvent", type="keyDown", key=key, **down)
            self.send("Input.dispatchKeyEvent", type="keyUp", key=key)

    def use_button(self, label):
        """Tabs forward to a button, and presses it."""
        for _ in range(10):
            self.press("Tab")
            if self.texts("button:focus") == [label]:
                return self.press("Enter")
        raise AssertionError(f"Tab does not reach {label}")

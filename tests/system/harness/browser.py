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
    "Escape": {"windowsVirtualKeyCode": 27},
}
# Stands in for a page's clock and timers, which then move only at `passTime`.
CLOCK = """(now) => {
  const timers = new Map();
  let lastId = 0;
  const set = (repeats) => (run, wait) => {
    timers.set(++lastId, { run, wait, repeats, due: now + wait });
    return lastId;
  };
  Date.now = () => now;
  [window.setTimeout, window.setInterval] = [set(false), set(true)];
  window.clearTimeout = window.clearInterval = (id) => timers.delete(id);
  window.passTime = (wait) => {
    now += wait;
    for (const [id, timer] of timers) {
      if (timer.due > now) continue;
      if (timer.repeats) timer.due = now + timer.wait;
      else timers.delete(id);
      timer.run();
    }
  };
}"""


class Browser(Process):
    def __init__(self, folder):
        command = [*WITH_PIPES, *chromium(folder / "profile"), "--remote-debugging-pipe"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        super().__init__(command, folder / "chromium.log", **pipes)
        self.ids, self.unread, self.session, self.events = itertools.count(), b"", {}, []
        self.clock = None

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
        options = {"returnByValue": True, "awaitPromise": True}
        reply = self.send("Runtime.evaluate", expression=expression, **options)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def visit(self, url, now=None):
        """Loads a page afresh on a narrow phone's screen, with its clock stopped at an ISO time."""
        screen = {"width": 320, "height": 640, "deviceScaleFactor": 1, "mobile": True}
        self.send("Emulation.setDeviceMetricsOverride", **screen)
        if now:
            if self.clock:
                self.send("Page.removeScriptToEvaluateOnNewDocument", **self.clock)
            source = f"({CLOCK})(Date.parse({json.dumps(now)}))"
            self.clock = self.send("Page.addScriptToEvaluateOnNewDocument", source=source)
        # By way of a blank page, since an address that differs only after its # loads nothing.
        for address in ["about:blank", url]:
            self.load("Page.navigate", url=address)

    def load(self, method, **params):
        loads = len(self.heard("Page.loadEventFired"))
        self.send(method, **params)
        # Events are read only while a command waits for its answer.
        wait_until(lambda: self.send("Page.enable") or self.heard("Page.loadEventFired")[loads:])

    def pass_time(self, seconds):
        """Moves the page's clock on, and runs each timer that is then due once, as after a sleep."""
        self.evaluate(f"passTime({seconds * 1000})")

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
            shown = self.evaluate("document.body.innerText")
            raise AssertionError(f"no {text!r} in {selector} of {shown!r}") from None

    def press(self, *keys):
        for key in keys:
            down = KEYS.get(key, {"text": key})
            self.send("Input.dispatchKeyEvent", type="keyDown", key=key, **down)
            self.send("Input.dispatchKeyEvent", type="keyUp", key=key)

    def use(self, selector):
        """Tabs forward to a button or a link, and presses it."""
        for _ in range(50):
            if self.evaluate(f"document.activeElement.matches({json.dumps(selector)})"):
                return self.press("Enter")
            self.press("Tab")
        raise AssertionError(f"Tab does not reach {selector}")

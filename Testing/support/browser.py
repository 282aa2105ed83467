"""Real browsers, worked through WebDriver BiDi: Firefox directly, and Chromium through its driver."""

import base64
import contextlib
import itertools
import json
import os
import re
import shutil
import subprocess
import time

import websocket

BROWSERS = {"chromium": "chromedriver", "firefox": "firefox-esr"}  # with the program that each needs
KEYS = {
    "Tab": "\ue004",
    "Enter": "\ue007",
    "Escape": "\ue00c",
    "Backspace": "\ue003",
    "Left": "\ue012",
    "Up": "\ue013",
    "Right": "\ue014",
    "Down": "\ue015",
}
A4_CM = {"width": 21.0, "height": 29.7}
_PATIENCE_SECONDS = 180
_QUIET_CHROMIUM = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


class Browser:
    """One tab. Clicks and keys are the browser's own events, as a person's are."""

    def __init__(self, address, capabilities):
        self._socket = websocket.create_connection(address, timeout=_PATIENCE_SECONDS, suppress_origin=True)
        self._numbers = itertools.count(1)
        self.errors = []  # of the page's scripts, and of its content policy
        self.send("session.new", capabilities={"alwaysMatch": capabilities})
        self.send("session.subscribe", events=["log.entryAdded"])
        self._tab = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while True:
            reply = json.loads(self._socket.recv())
            if reply.get("method") == "log.entryAdded" and reply["params"]["level"] == "error":
                self.errors.append(reply["params"]["text"])
            if reply.get("id") == number:
                assert reply["type"] == "success", reply
                return reply["result"]

    def open(self, path, anchor="", width=1280, height=900):
        self.send("browsingContext.navigate", context=self._tab, url="about:blank", wait="complete")
        self.send(
            "browsingContext.setViewport", context=self._tab, viewport={"width": width, "height": height}
        )
        self.send("browsingContext.navigate", context=self._tab, url=path.as_uri() + anchor, wait="complete")

    def value(self, expression):
        """What a JavaScript expression gives, once the page has answered the last event."""
        settled = (
            f"new Promise((go) => setTimeout(go, 30)).then(() => JSON.stringify(({expression}) ?? null))"
        )
        reply = self.send(
            "script.evaluate", expression=settled, target={"context": self._tab}, awaitPromise=True
        )
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return json.loads(reply["result"]["value"])

    def texts(self, selector):
        """Of the elements that can be seen."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.value(
            f"{found}.filter((one) => one.checkVisibility()).map((one) => one.innerText.trim())"
        )

    def click(self, selector):
        element = f"document.querySelector({json.dumps(selector)})"
        self.value(f"{element}.scrollIntoView({{block: 'center'}})")
        box = self.value(f"{element}.getClientRects()[0]")
        middle = {"x": round(box["x"] + box["width"] / 2), "y": round(box["y"] + box["height"] / 2)}
        actions = [{"type": "pointerMove", **middle}]
        actions += [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self._perform("pointer", actions)

    def focus(self, selector):
        self.value(f"document.querySelector({json.dumps(selector)}).focus()")

    def press(self, *keys):
        """Each is a letter, or a name in `KEYS`."""
        actions = []
        for key in keys:
            actions += [{"type": kind, "value": KEYS.get(key, key)} for kind in ("keyDown", "keyUp")]
        self._perform("key", actions)

    def screenshot(self, path, origin="viewport"):
        reply = self.send("browsingContext.captureScreenshot", context=self._tab, origin=origin)
        path.write_bytes(base64.b64decode(reply["data"]))

    def print(self, path):
        """As a PDF on A4 without backgrounds, which is what the print dialog starts with."""
        reply = self.send("browsingContext.print", context=self._tab, page=A4_CM, shrinkToFit=False)
        path.write_bytes(base64.b64decode(reply["data"]))

    def _perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.send("input.performActions", context=self._tab, actions=[source])


def is_installed(name):
    return bool(shutil.which(BROWSERS[name]))


@contextlib.contextmanager
def started(name, folder):
    """That browser without a window, with its profile and its log in `folder`."""
    profile = folder / f"{name}-profile"
    profile.mkdir(exist_ok=True)
    if name == "firefox":
        command = ["firefox-esr", "--headless", "--profile", profile, "--remote-debugging-port=0"]
        capabilities = {}
    else:
        command = ["chromedriver", "--port=0"]
        arguments = [*_QUIET_CHROMIUM.split(), f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            arguments.append("--no-sandbox")  # it refuses to start as root otherwise
        capabilities = {"goog:chromeOptions": {"args": arguments}, "webSocketUrl": True}
    log = folder / f"{name}.log"
    with log.open("w") as stream:
        process = subprocess.Popen(command, stdout=stream, stderr=stream)
    try:
        browser = Browser(f"ws://127.0.0.1:{_announced_port(log)}/session", capabilities)
        try:
            yield browser
        finally:
            browser.send("session.end")
    finally:
        process.terminate()
        process.wait()


def _announced_port(log):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        if found := re.search(
            r"(?:successfully on port |listening on ws://127.0.0.1:)(\d+)", log.read_text()
        ):
            return found[1]
        time.sleep(0.1)
    raise TimeoutError(log.read_text())

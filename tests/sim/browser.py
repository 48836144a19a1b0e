"""One tab of a headless Chromium or Firefox, driven with real keys and pointers."""
import json
import os
import select
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

OPTIONS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
           "--disable-background-networking", "--disable-component-update", "--disable-sync",
           "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
           *(["--no-sandbox"] if os.geteuid() == 0 else [])]
TIMEOUT = 120
CTRL = 2
FIREFOX_PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0,
                       "network.captive-portal-service.enabled": False,
                       "network.connectivity-service.enabled": False}
FIREFOX_KEYS = {"Escape": "\ue00c", "ArrowRight": "\ue014", "Enter": "\ue006", "Tab": "\ue004",
                "Control": "\ue009"}
CHROMIUM_KEYS: dict[str, dict[str, Any]] = {"Enter": {"text": "\r", "windowsVirtualKeyCode": 13},
                                            "Tab": {"windowsVirtualKeyCode": 9}}
CATCH_ERRORS = "<script>errors = []; onerror = (message) => { errors.push(message); }</script>"


class Browser(ABC):
    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def open(self, page: Path, width: int = 1280) -> None: ...

    @abstractmethod
    def value(self, expression: str) -> Any:
        """Evaluates it once the next frame is drawn, since input arrives with frames."""

    @abstractmethod
    def point_at(self, x: float, y: float) -> None: ...

    @abstractmethod
    def click(self, selector: str) -> None: ...

    @abstractmethod
    def pinch(self, selector: str, pixels: int) -> None: ...

    @abstractmethod
    def press(self, *keys: str) -> None: ...

    @abstractmethod
    def fill(self, selector: str, text: str) -> None: ...

    def each(self, selector: str, expression: str = "e.textContent") -> list[Any]:
        """The expression's value for each element e that the selector finds."""
        return list(self.value(
            f"[...document.querySelectorAll({json.dumps(selector)})].map((e) => {expression})"))

    def boxes(self, selector: str) -> list[dict[str, float]]:
        return self.each(selector, "e.getBoundingClientRect().toJSON()")

    def middle(self, selector: str) -> dict[str, float]:
        """Of the first such element, after scrolling to it."""
        self.value(f"document.querySelector({json.dumps(selector)})"
                   ".scrollIntoView({block: 'center'})")
        box = self.boxes(selector)[0]
        return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


class Chromium(Browser):
    """Over its DevTools pipe."""

    def __init__(self, profile: Path) -> None:
        # Chromium reads commands on descriptor 3 and answers on 4.
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", *OPTIONS,
             f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0)
        self._unread = b""
        self._events: list[str] = []
        self._session: dict[str, str] = {}
        tab = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def close(self) -> None:
        assert self._process.stdin and self._process.stdout
        self._process.stdin.close()
        self._process.wait(TIMEOUT)
        self._process.stdout.close()

    def _receive(self) -> Any:
        """Fails on an error in the page's script, and on anything that the browser logs."""
        assert self._process.stdout
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], TIMEOUT)[0], "Chromium is silent"
            more = self._process.stdout.read(1 << 16)
            assert more, "Chromium ended"
            self._unread += more
        text, self._unread = self._unread.split(b"\0", 1)
        message = json.loads(text)
        assert message.get("method") not in ("Runtime.exceptionThrown", "Log.entryAdded"), message
        self._events.append(message.get("method", ""))
        return message

    def call(self, method: str, **params: Any) -> Any:
        assert self._process.stdin
        request = {"id": len(self._events), "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        while (answer := self._receive()).get("id") != request["id"]:
            pass
        assert "result" in answer, answer
        return answer["result"]

    def open(self, page: Path, width: int = 1280, media: dict[str, str] | None = None) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=900,
                  deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[
            {"name": name, "value": value} for name, value in (media or {}).items()])
        seen = len(self._events)
        self.call("Page.navigate", url=page.as_uri())
        while "Page.loadEventFired" not in self._events[seen:]:
            self._receive()

    def value(self, expression: str) -> Any:
        later = f"new Promise(requestAnimationFrame).then(() => {expression})"
        result = self.call("Runtime.evaluate", expression=later, awaitPromise=True,
                           returnByValue=True)
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def _mouse(self, action: str, **params: Any) -> None:
        self.call("Input.dispatchMouseEvent", type=f"mouse{action}", **params)

    def point_at(self, x: float, y: float) -> None:
        self._mouse("Moved", x=x, y=y)

    def pinch(self, selector: str, pixels: int) -> None:
        self._mouse("Wheel", deltaX=0, deltaY=pixels, modifiers=CTRL, **self.middle(selector))

    def click(self, selector: str) -> None:
        point = self.middle(selector)
        for action in ("Pressed", "Released"):
            self._mouse(action, button="left", clickCount=1, **point)

    def press(self, *keys: str) -> None:
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key,
                      **CHROMIUM_KEYS.get(key, {}))

    def fill(self, selector: str, text: str) -> None:
        self.each(selector, "(e.focus(), e.select())")
        self.call("Input.insertText", text=text)


class Firefox(Browser):
    """Over Marionette, whose messages are JSON after their length and a colon."""

    def __init__(self, profile: Path) -> None:
        self._profile = profile
        (profile / "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n'
            for name, value in FIREFOX_PREFERENCES.items()))
        self._process = subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile],
            env={"PATH": os.environ["PATH"], "HOME": str(profile)},
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        port, deadline = profile / "MarionetteActivePort", time.monotonic() + TIMEOUT
        while not (port.exists() and port.read_text()):
            assert self._process.poll() is None and time.monotonic() < deadline, "no Firefox"
            time.sleep(0.05)
        with socket.create_connection(("127.0.0.1", int(port.read_text())), TIMEOUT) as link:
            self._stream = link.makefile("rwb")
        self._receive()
        self.call("NewSession")

    def close(self) -> None:
        self._stream.close()
        self._process.terminate()
        self._process.wait(TIMEOUT)

    def _receive(self) -> Any:
        length = b""
        while (digit := self._stream.read(1)) != b":":
            assert digit, "Firefox ended"
            length += digit
        return json.loads(self._stream.read(int(length)))

    def call(self, command: str, **params: Any) -> Any:
        request = json.dumps([0, 0, f"WebDriver:{command}", params]).encode()
        self._stream.write(b"%d:%s" % (len(request), request))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return result

    def open(self, page: Path, width: int = 1280) -> None:
        watched = self._profile / "watched.html"
        watched.write_text(page.read_text().replace("<head>", f"<head>{CATCH_ERRORS}", 1))
        self.call("SetWindowRect", width=width, height=1000)
        self.call("Navigate", url=watched.as_uri())

    def value(self, expression: str) -> Any:
        """Fails on an error in the page's script."""
        value, errors = self.call("ExecuteScript", args=[], script=(
            "return new Promise(requestAnimationFrame)"
            f".then(async () => [await ({expression}), errors])"))["value"]
        assert not errors, errors
        return value

    def _act(self, **sources: list[dict[str, Any]]) -> None:
        self.call("PerformActions", actions=[
            {"type": kind, "id": kind, "actions": actions} for kind, actions in sources.items()])

    def point_at(self, x: float, y: float) -> None:
        self._act(pointer=[{"type": "pointerMove", "x": round(x), "y": round(y)}])

    def click(self, selector: str) -> None:
        self.point_at(**self.middle(selector))
        self._act(pointer=[{"type": f"pointer{way}", "button": 0} for way in ("Down", "Up")])

    def pinch(self, selector: str, pixels: int) -> None:
        point = {axis: round(place) for axis, place in self.middle(selector).items()}
        self._act(key=[{"type": "keyDown", "value": FIREFOX_KEYS["Control"]}])
        self._act(wheel=[{"type": "scroll", "deltaX": 0, "deltaY": pixels, **point}])
        self.call("ReleaseActions")

    def press(self, *keys: str) -> None:
        self._act(key=[{"type": f"key{way}", "value": FIREFOX_KEYS.get(key, key)}
                       for key in keys for way in ("Down", "Up")])

    def fill(self, selector: str, text: str) -> None:
        self.each(selector, "(e.focus(), e.select(), "
                            f"document.execCommand('insertText', false, {json.dumps(text)}))")

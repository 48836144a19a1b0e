"""One tab of a headless Chromium, driven over its DevTools pipe with real keys and pointers."""
import json
import os
import select
import subprocess
from pathlib import Path
from typing import Any

OPTIONS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
           "--disable-background-networking", "--disable-component-update", "--disable-sync",
           "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
           *(["--no-sandbox"] if os.geteuid() == 0 else [])]
TIMEOUT = 120
CTRL = 2


class Browser:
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
        """Evaluates it once the next frame is drawn, since input arrives with frames."""
        later = f"new Promise(requestAnimationFrame).then(() => {expression})"
        result = self.call("Runtime.evaluate", expression=later, awaitPromise=True,
                           returnByValue=True)
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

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

    def mouse(self, action: str, **params: Any) -> None:
        self.call("Input.dispatchMouseEvent", type=f"mouse{action}", **params)

    def click(self, selector: str) -> None:
        point = self.middle(selector)
        for action in ("Pressed", "Released"):
            self.mouse(action, button="left", clickCount=1, **point)

    def press(self, *keys: str) -> None:
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key)

    def fill(self, selector: str, text: str) -> None:
        self.each(selector, "(e.focus(), e.select())")
        self.call("Input.insertText", text=text)

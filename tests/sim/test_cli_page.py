"""The page that --html writes, as Chromium sees it."""
import html
import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

from command import generate, run, stock_dumps
from simulator import Simulate

CHROMIUM = ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
            "--disable-background-networking", "--disable-component-update", "--disable-sync",
            "--host-resolver-rules=MAP * ~NOTFOUND", "--enable-logging=stderr", "--dump-dom",
            "--window-size=1280,900", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
HOSTILE = "</title></svg><img src=x onerror=alert(1)><script>alert('&amp;')</script>{0}"

# Uses the page as a reader would, and leaves what it saw in the title.
PROBE = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const seen = {first: document.body.firstElementChild.firstElementChild.textContent};
for (const selector of ["img", "script", ".fabric", ".plot", "circle", ".links path", "g.loop"]) {
  seen[selector] = all(selector).length;
}
seen.names = all("circle").map((circle) => circle.textContent);
seen.overflows = document.documentElement.scrollWidth > innerWidth;
all("circle")[0].dispatchEvent(new MouseEvent("click", {bubbles: true}));
seen.picked = all(".picked path").length;
all("#find")[0].value = "SWITCH3";
all("#find")[0].dispatchEvent(new Event("input"));
seen.found = all(".found").map((circle) => circle.textContent);
const view = all(".fabric")[0].viewBox.baseVal, width = view.width;
all(".fabric")[0].dispatchEvent(new WheelEvent("wheel", {ctrlKey: true, deltaY: -1}));
seen.zoomed = view.width < width;
document.title = JSON.stringify(seen);
</script>"""


def browse(page: Path) -> Any:
    assert not re.search(r"https?:|href=|url\(", page.read_text())
    page.write_text(page.read_text().replace("</body>", PROBE + "</body>"))
    done = subprocess.run([*CHROMIUM, f"--user-data-dir={page.parent}/profile", page.as_uri()],
                          capture_output=True, text=True, timeout=120, check=True)
    assert ":CONSOLE" not in done.stderr
    return json.loads(html.unescape(re.findall("<title>(.*?)</title>", done.stdout)[0]))


def test_a_comparison_with_a_loop_and_a_hostile_name(simulate: Simulate, tmp_path: Path) -> None:
    switch = json.loads(run("generate", "ring:8", "hosts=2", "--json").stdout)["switches"][0]
    names = tmp_path / "names"
    names.write_text(f'{switch["guid"]} "{HOSTILE}"\n')
    page = tmp_path / "page.html"
    dumps = stock_dumps(simulate, generate(tmp_path, "ring:8 hosts=2"))
    assert run("compare", dumps, "--clients", "any-sl", "--html", page,
               "--node-name-map", names).returncode == 1
    seen = browse(page)
    assert seen["first"].startswith("Not sound")
    assert (seen["img"], seen["script"]) == (0, 2) and f"{HOSTILE}, 2 hosts" in seen["names"]
    assert (seen[".fabric"], seen[".plot"], seen["circle"], seen["g.loop"]) == (2, 3, 16, 8)
    assert seen["picked"] == 4 and seen["found"] == ["switch3, 2 hosts"] * 2 and seen["zoomed"]


def test_a_tree_before_and_after_a_switch_fails(tmp_path: Path) -> None:
    page = tmp_path / "page.html"
    assert run("route", generate(tmp_path, "fattree3:8 aggregation=1"), "--fail", "switch70",
               "--html", page).returncode == 0
    assert len(set(re.findall(r'<circle .*? cy="(.*?)"', page.read_text()))) == 3
    seen = browse(page)
    assert seen["first"].startswith("Sound") and not seen["overflows"]
    assert (seen["circle"], seen[".links path"], seen["g.loop"]) == (80 + 79, 256 + 248, 0)

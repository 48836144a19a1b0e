"""The page that --html writes, as a reader uses it in Chromium."""
import re
from collections.abc import Iterator
from pathlib import Path

import pytest

from browser import CTRL, Browser
from command import generate, report, run, stock_dumps
from simulator import Simulate, Topology

MARKUP = "<!--<script></script></svg><img src=x onerror=alert(1)>&amp;{0}"
CELLS = "[...e.cells].map((cell) => cell.textContent)"


@pytest.fixture(scope="module")
def browser(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Browser]:
    opened = Browser(tmp_path_factory.mktemp("profile"))
    yield opened
    opened.close()


def page_of(folder: Path, *args: str | Path, sound: bool = True) -> Path:
    page = folder / "page.html"
    done = run(*args, "--html", page)
    assert done.returncode == (0 if sound else 1), done.stderr
    assert not re.search(r"https?:|href=|url\(", page.read_text(encoding="utf-8"))
    return page


def in_frame(browser: Browser, selector: str) -> list[bool]:
    frame = browser.boxes(".fabric")[0]
    return [frame["left"] <= box["left"] and box["right"] <= frame["right"]
            and frame["top"] <= box["top"] and box["bottom"] <= frame["bottom"]
            for box in browser.boxes(selector)]


def test_searching_zooming_and_picking(browser: Browser, tmp_path: Path) -> None:
    fabric = generate(tmp_path, "fattree:12x2 hosts=2")
    browser.open(page_of(tmp_path, "route", fabric))

    def drawn() -> dict[str, float]:
        return browser.boxes(".links")[0]

    # The leaf has two hosts, and then a cable to each spine. 22 hosts send to its two.
    browser.fill("#find", "SWITCH1")
    assert browser.each("#outcome") == ["switch1"] and len(browser.each(".found")) == 1
    assert browser.each(".selected tr", CELLS)[1:4] == [
        ["switch1", "3", "switch12", "2", "4xEDR", "22", "22"],
        ["switch1", "4", "switch13", "2", "4xEDR", "22", "22"],
        ["switch1", "1", "node2 HCA-1", "1", "4xEDR", "", ""]]
    browser.fill("#find", "node2")
    assert browser.each("#outcome") == ["node2 HCA-1"]
    browser.fill("#find", "itch1")
    assert browser.each("#outcome") == ["5 matches"]
    browser.fill("#find", "nonsense")
    assert browser.each("#outcome") == ["No match"] and not browser.each(".found")

    browser.click("circle.spine")
    assert len(browser.each(".selected tr")) == 1 + 12
    whole = drawn()
    browser.press("Escape", *"++++")
    zoomed = drawn()
    assert zoomed["width"] > 4 * whole["width"] and not browser.each(".found")
    browser.press("ArrowRight")
    assert drawn()["left"] < zoomed["left"]
    browser.fill("#find", "switch7")
    assert in_frame(browser, ".found") == [True] and drawn()["width"] > 4 * whole["width"]
    browser.click(".reset")
    assert drawn()["width"] == whole["width"]
    browser.mouse("Wheel", deltaX=0, deltaY=-2, modifiers=CTRL, **browser.middle(".fabric"))
    assert 1 < drawn()["width"] / whole["width"] < 1.05


def test_weak_and_slow_cables_are_marked(browser: Browser, tmp_path: Path) -> None:
    fabric = tmp_path / "fabric.topo"
    fabric.write_text(str(Topology("S0-S1 S1-S2 S2-S0 S2-S3 H0-S0 H1-S1 H2-S3 H3-S3")
                          .add("H4-S3", link="1xSDR")))
    browser.open(page_of(tmp_path, "route", fabric, "--weakest", "--top", "2"))
    assert browser.each(".mark.shown", "e.classList[1]") == ["slow", "weak"]
    assert browser.each(".mark.weak", "e.dataset.ends.split(',').length") == [2]
    browser.click("button[data-mark*=Weakest]")
    row = browser.each(".selected tr", CELLS)[1]
    assert {row[0], row[2]} == {"S2", "S3"} and in_frame(browser, ".found") == [True, True]
    browser.mouse("Moved", **browser.middle(".picked"))
    assert re.fullmatch(r"S. port \d to S. port \d, \w+: 6 pairs out, 6 back",
                        browser.each(".tip")[0])

    even = round(report("route", fabric)["routing"]["metrics"]["even_load"])
    assert f" {even} (even load)" in browser.each(".legend span")
    assert len(set(browser.each(".links path", "getComputedStyle(e).stroke"))) >= 3
    assert len(browser.each(".plot .even")) == 1
    assert "All-to-all, slowest flow" in browser.each(".overview td")


def test_a_comparison_with_several_loops(browser: Browser, simulate: Simulate,
                                         tmp_path: Path) -> None:
    dumps = stock_dumps(simulate, generate(tmp_path, "dragonfly:4x2"))
    browser.open(page_of(tmp_path, "compare", dumps, "--clients", "any-sl", sound=False))
    assert browser.each("h1")[0].startswith("The tables in force: Not sound")
    assert (len(browser.each(".fabric")), len(browser.each("circle"))) == (2, 72)
    loops = browser.each("input.loop", "e.dataset.mark")
    assert len(loops) > 1
    for loop in reversed(loops):
        browser.click(f'input[data-mark="{loop}"]')
        assert browser.each(".mark.shown", "e.dataset.mark") == [loop]
        assert len(browser.each(".arrows *")) == len(browser.each(f'button[data-mark="{loop}"]'))


def test_failures_that_split_the_fabric(browser: Browser, tmp_path: Path) -> None:
    browser.open(page_of(tmp_path, "route", generate(tmp_path, "ring:8 hosts=1"),
                         "--fail", "switch0", "--fail", "switch4:2", sound=False))
    assert re.match("After the failure: Not sound: the fabric is split", browser.each("h1")[0])
    assert browser.each(".fabric", "e.querySelectorAll('.links path').length") == [8, 5]
    # The switch takes its host's cable and two others with it.
    assert browser.each(".absent.shown", "e.dataset.ends.split(',').length") == [3 + 1]
    browser.fill("#find", "switch0")
    assert len(browser.each(".found")) == 1


def test_drains_and_jobs(browser: Browser, tmp_path: Path) -> None:
    fabric = generate(tmp_path, "fattree:4x3 hosts=2")
    (tmp_path / "drain").write_text("switch6\nswitch0:3\n")
    (tmp_path / "jobs").write_text("node[0-5]\n")
    browser.open(page_of(tmp_path, "route", fabric, "--drain", tmp_path / "drain",
                         "--jobs", tmp_path / "jobs"))
    assert browser.each("h1")[0].startswith("After the drain: Sound")
    assert browser.each(".mark.drained.shown", "e.dataset.ends.split(',').length") == [4 + 1]
    rows = [row[:3] for row in browser.each("tr", CELLS)]
    assert ["2", "switch0 port 3 to switch4 port 1", "drained"] in rows
    assert ["1", "node[0-5]", "6"] in rows
    assert ["Step", "What is sent"] in rows
    assert any(text.startswith("Proved: ") for text in browser.each("section p"))


def test_two_dumps_that_each_have_a_switch_of_their_own(browser: Browser, tmp_path: Path) -> None:
    fabric = generate(tmp_path, "fattree:4x3 hosts=2")
    for spine in ("switch5", "switch6"):
        assert run("route", fabric, "--fail", spine, "--out", tmp_path / spine).returncode == 0
    browser.open(page_of(tmp_path, "compare", tmp_path / "switch5", tmp_path / "switch6"))
    assert browser.each(".absent.shown", "e.dataset.ends.split(',').length") == [4, 4]
    for name, found in [("switch6", [1, 0]), ("switch5", [0, 1]), ("switch4", [1, 1])]:
        browser.fill("#find", name)
        assert browser.each("#outcome") == [name]
        assert browser.each(".fabric", "e.querySelectorAll('.found').length") == found


def test_lost_pairs_and_odd_names_on_a_narrow_screen(browser: Browser, tmp_path: Path) -> None:
    fabric, tables = generate(tmp_path, "fattree:6x3"), tmp_path / "tables"
    assert run("route", fabric, "--out", tables).returncode == 0
    dump = tables / "opensm-lfts.dump"
    dump.write_text(re.sub(r"(?m)^0x000a .*\n", "", dump.read_text(), count=2))
    guids = re.findall(r'(?m)^Switch.*?"S-(\w+)"', fabric.read_text())
    names = [MARKUP, "B\xfcro", *(f"{'rack-' * 40}{guid}" for guid in guids[2:])]
    (tmp_path / "names").write_text(
        "".join(f'0x{guid} "{name}"\n' for guid, name in zip(guids, names)), encoding="latin-1")
    page = page_of(tmp_path, "verify", tables, "--node-name-map", tmp_path / "names", sound=False)

    browser.open(page, width=360)
    assert "Unreachable pairs" in browser.each("h2")
    browser.fill("#find", MARKUP)
    assert browser.each("#outcome") == [MARKUP] and not browser.each("img")
    assert browser.value("document.documentElement.scrollWidth <= innerWidth")
    assert min(box["height"] for box in browser.boxes("svg text")) >= 11
    assert set(in_frame(browser, ".names text")) == {True}
    assert browser.each(".scroll", "(e.scrollLeft = 50, e.scrollLeft)")[-1] == 50

    for media in ({"prefers-color-scheme": "dark"},
                  {"prefers-color-scheme": "dark", "forced-colors": "active"}):
        browser.open(page, media=media)
        paper, ink, swatch = (
            sum(map(int, re.findall(r"\d+", browser.each(where, f"getComputedStyle(e).{what}")[0])))
            for where, what in [("body", "backgroundColor"), (".names text", "fill"),
                                ("i.load4", "backgroundColor")])
        assert paper < 150 < swatch < 600 < ink

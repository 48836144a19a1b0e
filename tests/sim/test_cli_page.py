"""The page that --html writes, as a reader uses it in Chromium and in Firefox."""
import html
import json
import math
import re
from collections.abc import Iterator
from pathlib import Path

import pytest

from browser import CATCH_ERRORS, Browser, Chromium, Firefox
from command import generate, report, run, stock_dumps
from simulator import Simulate, Topology

MARKUP = "<!--<script></script></svg><img src=x onerror=alert(1)>&amp;{0}"
CELLS = "[...e.cells].map((cell) => cell.textContent)"


@pytest.fixture(scope="module")
def chromium(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Chromium]:
    opened = Chromium(tmp_path_factory.mktemp("chromium"))
    yield opened
    opened.close()


@pytest.fixture(scope="module")
def firefox(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Firefox]:
    opened = Firefox(tmp_path_factory.mktemp("firefox"))
    yield opened
    opened.close()


@pytest.fixture(params=["chromium", "firefox"])
def browser(request: pytest.FixtureRequest) -> Browser:
    opened: Browser = request.getfixturevalue(request.param)
    return opened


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
    browser.pinch(".fabric", -2)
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
    browser.point_at(**browser.middle(".picked"))
    assert re.fullmatch(r"S. port \d to S. port \d, \w+: 6 pairs out, 6 back",
                        browser.each(".tip")[0])

    even = round(report("route", fabric)["routing"]["metrics"]["even_load"])
    assert f" {even} (even load)" in browser.each(".legend span")
    assert len(set(browser.each(".links path", "getComputedStyle(e).stroke"))) >= 3
    assert len(browser.each(".plot .even")) == 1
    assert "All-to-all, slowest flow" in browser.each(".overview td")


def test_a_comparison_with_several_loops(chromium: Chromium, simulate: Simulate,
                                         tmp_path: Path) -> None:
    dumps = stock_dumps(simulate, generate(tmp_path, "dragonfly:4x2"))
    chromium.open(page_of(tmp_path, "compare", dumps, "--clients", "any-sl", sound=False))
    assert chromium.each("h1")[0].startswith("The tables in force: Not sound")
    assert (len(chromium.each(".fabric")), len(chromium.each("circle"))) == (2, 72)
    loops = chromium.each("input.loop", "e.dataset.mark")
    assert len(loops) > 1
    for loop in reversed(loops):
        chromium.click(f'input[data-mark="{loop}"]')
        assert chromium.each(".mark.shown", "e.dataset.mark") == [loop]
        assert len(chromium.each(".arrows *")) == len(chromium.each(f'button[data-mark="{loop}"]'))


def test_failures_that_split_the_fabric(browser: Browser, tmp_path: Path) -> None:
    browser.open(page_of(tmp_path, "route", generate(tmp_path, "ring:8 hosts=1"),
                         "--fail", "switch0", "--fail", "switch4:2", sound=False))
    assert browser.each("h1")[0].startswith(
        "After the failure: 1 host is lost: node0. The rest is not sound: the fabric is split")
    assert browser.each(".fabric", "e.querySelectorAll('.links path').length") == [8, 5]
    # The switch takes its host's cable and two others with it.
    assert browser.each(".absent.shown", "e.dataset.ends.split(',').length") == [3 + 1]
    browser.fill("#find", "switch0")
    assert len(browser.each(".found")) == 1


def test_drains_and_jobs(chromium: Chromium, tmp_path: Path) -> None:
    fabric = generate(tmp_path, "fattree:4x3 hosts=2")
    (tmp_path / "drain").write_text("switch6\nswitch0:3\n")
    (tmp_path / "jobs").write_text("node[0-5]\n")
    chromium.open(page_of(tmp_path, "route", fabric, "--drain", tmp_path / "drain",
                          "--jobs", tmp_path / "jobs"))
    assert chromium.each("h1")[0].startswith("After the drain: Sound")
    assert chromium.each(".mark.drained.shown", "e.dataset.ends.split(',').length") == [4 + 1]
    rows = [row[:3] for row in chromium.each("tr", CELLS)]
    assert ["2", "switch0 port 3 to switch4 port 1", "drained"] in rows
    assert ["Show", "line 1", "node[0-5]"] in rows
    assert ["Step", "What is sent"] in rows
    assert any(text.startswith("Proved: ") for text in chromium.each("section p"))


def test_two_dumps_that_each_have_a_switch_of_their_own(chromium: Chromium, tmp_path: Path) -> None:
    fabric = generate(tmp_path, "fattree:4x3 hosts=2")
    for spine in ("switch5", "switch6"):
        assert run("route", fabric, "--fail", spine, "--out", tmp_path / spine).returncode == 0
    chromium.open(page_of(tmp_path, "compare", tmp_path / "switch5", tmp_path / "switch6"))
    assert chromium.each(".absent.shown", "e.dataset.ends.split(',').length") == [4, 4]
    for name, found in [("switch6", [1, 0]), ("switch5", [0, 1]), ("switch4", [1, 1])]:
        chromium.fill("#find", name)
        assert chromium.each("#outcome") == [name]
        assert chromium.each(".fabric", "e.querySelectorAll('.found').length") == found


def test_lost_pairs_and_odd_names_on_a_narrow_screen(chromium: Chromium, tmp_path: Path) -> None:
    fabric, tables = generate(tmp_path, "fattree:6x3"), tmp_path / "tables"
    assert run("route", fabric, "--out", tables).returncode == 0
    dump = tables / "opensm-lfts.dump"
    dump.write_text(re.sub(r"(?m)^0x000a .*\n", "", dump.read_text(), count=2))
    guids = re.findall(r'(?m)^Switch.*?"S-(\w+)"', fabric.read_text())
    names = [MARKUP, "B\xfcro", *(f"{'rack-' * 40}{guid}" for guid in guids[2:])]
    (tmp_path / "names").write_text(
        "".join(f'0x{guid} "{name}"\n' for guid, name in zip(guids, names)), encoding="latin-1")
    page = page_of(tmp_path, "verify", tables, "--node-name-map", tmp_path / "names", sound=False)

    chromium.open(page, width=360)
    assert "Unreachable pairs" in chromium.each("h2")
    chromium.fill("#find", MARKUP)
    assert chromium.each("#outcome") == [MARKUP] and not chromium.each("img")
    assert chromium.value("document.documentElement.scrollWidth <= innerWidth")
    assert min(box["height"] for box in chromium.boxes("svg text")) >= 11
    assert set(in_frame(chromium, ".names text")) == {True}
    assert chromium.each(".scroll", "(e.scrollLeft = 50, e.scrollLeft)")[-1] == 50

    for media in ({"prefers-color-scheme": "dark"},
                  {"prefers-color-scheme": "dark", "forced-colors": "active"}):
        chromium.open(page, media=media)
        paper, ink, swatch = (
            sum(map(int, re.findall(r"\d+",
                                    chromium.each(where, f"getComputedStyle(e).{what}")[0])))
            for where, what in [("body", "backgroundColor"), (".names text", "fill"),
                                ("i.load4", "backgroundColor")])
        assert paper < 150 < swatch < 600 < ink


def test_lost_and_cut_off_hosts_are_marked(chromium: Chromium, tmp_path: Path) -> None:
    fabric = generate(tmp_path, "fattree:4x2 hosts=4")
    chromium.open(page_of(tmp_path, "route", fabric, "--fail", "switch0:5", "--fail", "switch0:6",
                          sound=False))
    assert chromium.each(".lost.shown", "e.dataset.ends.split(',').length") == [1]
    chromium.click("button[data-caption='Part 2']")
    assert "node0 HCA-1" in chromium.each(".selected td")
    assert "node4 HCA-1" not in chromium.each(".selected td")
    chromium.open(page_of(tmp_path, "route", fabric, "--fail", "switch0"))
    assert chromium.each("header", "e.className") == ["bad"] and chromium.each(".lost.shown")


def test_choosing_a_job_by_keyboard(browser: Browser, tmp_path: Path) -> None:
    fabric = generate(tmp_path, "fattree:4x1 hosts=4")
    (tmp_path / "jobs").write_text("quick: node[8-11]\n<b>slow: node[0-7]\n")
    browser.open(page_of(tmp_path, "route", fabric, "--jobs", tmp_path / "jobs"))
    assert [row[1] for row in browser.each(".jobs tr", CELLS)] == ["Job", "<b>slow", "quick"]
    for _ in range(10):
        if browser.value("document.activeElement.ariaLabel") != "Show <b>slow":
            browser.press("Tab")
    browser.press("Enter")
    assert browser.each("#outcome") == ["Job <b>slow: 8 servers, limited by 4 links"]
    ends = [row[2] for row in browser.each(".selected tr", CELLS)[1:]]
    assert [end for end in ends if "node" in end] == [f"node{n} HCA-1" for n in range(8)]
    assert browser.each(".seats, .picked", "e.getAttribute('d').split('M').length - 1") == [2, 4]
    browser.press("Escape")
    assert not browser.each(".found")


def test_the_pointer_picks_the_nearest_cable(browser: Browser, tmp_path: Path) -> None:
    """Cables within a row sag, and those from one leaf lie a few pixels apart."""
    fabric = tmp_path / "fabric.topo"
    leaves = " ".join(f"H{n}-S{n} S{n}-S8 S{n}-S9 S{n}-S10 S{n}-S11" for n in range(8))
    fabric.write_text(str(Topology(f"{leaves} S0-S3 S0-S4 S0-S7")))
    browser.open(page_of(tmp_path, "route", fabric))
    browser.middle(".fabric")
    switches = json.loads(browser.each("figure script")[0])
    traced = browser.each(".links path[d*=Q]", """[e.dataset.ends, [...Array(1000).keys()]
        .map((i) => e.getPointAtLength(e.getTotalLength() * i / 1000))
        .map((point) => point.matrixTransform(e.getScreenCTM())).map(({x, y}) => [x, y])]""")
    curves = {frozenset(switches[int(end)]["name"] for end in ends.split()): points
              for ends, points in traced}
    judged = 0
    for points in curves.values():
        for x, y in points[200:900:150]:
            at = round(x), round(y)
            away = {ends: min(math.dist(at, point) for point in curve)
                    for ends, curve in curves.items()}
            first, second = sorted(away, key=away.__getitem__)[:2]
            if away[second] - away[first] > 1:
                browser.point_at(*at)
                assert set(re.findall(r"S\d+", browser.each(".tip")[0])) == first
                judged += 1
    assert judged > 8


def test_a_guid_is_found_as_the_tools_print_it(browser: Browser, tmp_path: Path) -> None:
    fabric = generate(tmp_path, "fattree:4x2")
    browser.open(page_of(tmp_path, "route", fabric))
    for name in ("switch3", "node5 HCA-1"):
        guid = re.findall(rf'(?m)^\w+\s+\d+ ".-(\w+)"\s+# "{name}"', fabric.read_text())[0]
        short = guid.lstrip("0")
        assert short != guid
        for text in (f"0x{short}", short.upper(), f"0x{guid}", ":".join(re.findall("....", guid))):
            browser.fill("#find", text)
            assert browser.each("#outcome") == [name]


def test_paper_gets_the_whole_page(chromium: Chromium, tmp_path: Path) -> None:
    """Printing lays the page out anew without running its script, as this does within a frame."""
    (tmp_path / "jobs").write_text("".join(f"node[{n},{n + 30}]\n" for n in range(30)))
    chromium.open(page_of(tmp_path, "route", generate(tmp_path, "fattree:16x2"),
                          "--jobs", tmp_path / "jobs"))
    chromium.call("Emulation.setEmulatedMedia", media="print")
    assert chromium.value("""(document.body.style.width = '680px',
        [...document.querySelectorAll('circle, td, .plot')].filter((e) =>
            e.getBoundingClientRect().right > document.body.getBoundingClientRect().right).length
        )""") == 0
    assert not any(chromium.each(".scroll", "e.scrollHeight > e.clientHeight + 1"))


def test_a_frame_that_has_no_width_at_first(browser: Browser, tmp_path: Path) -> None:
    page = page_of(tmp_path, "route", generate(tmp_path, "fattree:4x2")).read_text()
    watched = html.escape(page.replace("<head>", f"<head>{CATCH_ERRORS}", 1))
    (tmp_path / "outer.html").write_text(
        f'<head></head><iframe style="width:0; height:2000px" srcdoc="{watched}"></iframe>')
    browser.open(tmp_path / "outer.html")
    names = "frames[0].document.querySelectorAll('.names text').length"
    assert browser.value(names) == 0
    browser.each("iframe", "e.style.width = '900px'")
    assert any(browser.value(names) == 6 for _ in range(200))
    assert browser.value("frames[0].errors.length") == 0


def test_firefox_in_the_dark_on_a_narrow_screen(firefox: Firefox, tmp_path: Path) -> None:
    """Its windows have a least width, but a frame has none, and passes its colour scheme on."""
    (tmp_path / "jobs").write_text("7: node[0-5]\n8: node[6-15] pp=2\n")
    page = page_of(tmp_path, "route", generate(tmp_path, "fattree:4x2"), "--fail", "switch4",
                   "--jobs", tmp_path / "jobs").read_text()
    (tmp_path / "outer.html").write_text(
        '<head></head><iframe style="width:360px; height:900px; color-scheme:dark" '
        f'srcdoc="{html.escape(page)}"></iframe>')
    firefox.open(tmp_path / "outer.html")
    assert firefox.value("frames[0].document.documentElement.scrollWidth") <= 360
    paper, ink = (sum(map(int, re.findall(r"\d+", firefox.value(
        f"frames[0].getComputedStyle(frames[0].document.querySelector('{where}')).{what}"))))
        for where, what in [("body", "backgroundColor"), (".names text", "fill")])
    assert paper < 150 and ink > 600

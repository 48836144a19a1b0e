"""What the reports say of completion time, of who is lost, of the cabling and of growth."""
import os
import re
import select
import subprocess
from pathlib import Path

import pytest

from command import generate, report, run
from simulator import BUILD, Topology
from test_site_inputs import as_ibdiagnet

TREE = "fattree:4x2 hosts=4"  # switch4 and switch5 are the spines, at ports 5 and 6 of each leaf


def section(text: str, title: str) -> str:
    return text.split(f"\n{title}\n")[1].split("\n\n")[0]


def tables_of(folder: Path, fabric: Path) -> Path:
    assert run("route", fabric, "--out", folder / "tables").returncode == 0
    return folder / "tables"


def test_every_command_leads_with_completion_time(tmp_path: Path) -> None:
    fabric = generate(tmp_path, TREE)
    tables = tables_of(tmp_path, fabric)
    for command, source in [("route", fabric), ("verify", tables), ("compare", tables)]:
        completion = report(command, source)["routing"]["completion"]
        flood = completion["patterns"]["flood"]
        # Four hosts send 12 of their 15 flows over two uplinks.
        assert flood["share"] == flood["ceiling"] == pytest.approx(2 * 15 / (4 * 12))
        assert completion["of"] == "fabric" and flood["limit_count"] == 16
        text = run(command, source).stdout
        assert text.split("\n\n")[2].startswith("Completion time")
        first = flood["limits"][0]["from"]
        assert f"{first['name']} port {first['port']}" in text.split("Links that set it")[1]


def test_jobs_are_ranked_with_the_slowest_first(tmp_path: Path) -> None:
    fabric, jobs = generate(tmp_path, "fattree:4x1 hosts=4"), tmp_path / "jobs"
    jobs.write_text("7: node8 node9 node10\n8: node[0-7] pp=2\n")
    tables = tables_of(tmp_path, fabric)
    for args in (["route", fabric], ["verify", tables], ["compare", tables],
                 ["compare", tables, tables]):
        result = report(*map(str, args), "--jobs", jobs)
        assert result["routing"]["completion"]["of"] == "jobs"
        job = result["jobs"]["each"][1]
        assert job["id"] == "8"
        assert job["after"]["completion"]["pipeline"]["share"] == pytest.approx(0.25)
    rows = section(run("verify", tables, "--jobs", jobs).stdout, "Jobs").splitlines()[-2:]
    assert [row.split()[:2] for row in rows] == [["8", "node[0-7]"], ["7", "node[8-10]"]]
    assert re.search(r"0.25 \(0.25\) +switch\d port \d", rows[0])


def test_a_split_names_its_parts(tmp_path: Path) -> None:
    args = ["route", str(generate(tmp_path, TREE)), "--fail", "switch0:5", "--fail", "switch0:6"]
    assert [part["hosts"]["hostlist"] for part in report(*args)["routing"]["parts"]] == [
        "node[4-15]", "node[0-3]"]
    text = run(*args).stdout
    assert text.splitlines()[0].endswith("Cut off: node[0-3].")
    assert "node[4-15]" in section(text, "Parts of the fabric")
    assert all(row.endswith("96 pairs cut off") for row in section(text, "Checks").splitlines()[1:])
    assert section(text, "Completion time").count("never ends") == 4


def test_a_dead_leaf_names_its_hosts_and_gains_nothing(tmp_path: Path) -> None:
    args = ["route", str(generate(tmp_path, TREE)), "--fail", "switch0"]
    result, text = report(*args), run(*args).stdout
    assert result["lost_hosts"] == {"count": 4, "hostlist": "node[0-3]"}
    assert text.startswith("4 hosts are lost: node[0-3].")
    assert "node[0-3]" in section(text, "Lost hosts")
    assert result["before"]["metrics"]["pairs"] == 16 * 15
    before, after = result["before_same_hosts"]["metrics"], result["routing"]["metrics"]
    assert before["pairs"] == after["pairs"] == 12 * 11
    assert after["bandwidth"] <= before["bandwidth"]
    rails = generate(tmp_path, TREE + " rails=2")
    lost = report("route", rails, "--fail", "switch1")["lost_hosts"]
    assert lost["hostlist"] == "node[0-3] HCA-2"


def test_a_cable_that_splits_the_fabric_is_a_loss(tmp_path: Path) -> None:
    fabric = generate(tmp_path, "mesh:4 hosts=8")
    result = report("route", fabric, "--weakest")
    cables = result["weakest"]["cables"]
    assert all(cable["bandwidth"] < result["routing"]["metrics"]["bandwidth"] for cable in cables)
    assert {cable["cut_off_hosts"]["hostlist"] for cable in cables[1:]} == {
        "node[0-7]", "node[24-31]"}
    text = run("route", fabric, "--weakest").stdout
    assert "node[0-7]" in section(text, "Weakest cables")
    assert "+" not in section(text, "Weakest cables")
    assert "switch" in section(text, "Busiest links")


def test_compare_tells_the_switch_over_from_a_rebalance(tmp_path: Path) -> None:
    text = run("compare", tables_of(tmp_path, generate(tmp_path, TREE))).stdout
    assert "At the switch-over, the plugin keeps the routes between hosts." in text
    assert "A rebalance, when you ask for it, changes 0.00%" in text


def test_a_spine_that_the_tables_leave_idle_stays_so_at_the_switch_over(tmp_path: Path) -> None:
    fabric, tables = generate(tmp_path, "fattree:8x4 hosts=4"), tmp_path / "tables"
    assert run("route", fabric, "--drain", "-", "--out", tables, stdin="switch8\n").returncode == 0
    result = report("compare", tables)
    start = result["switch_over"]
    assert start["keeps_routes"] and start["change"]["entries"] == 0 < result["change"]["entries"]
    assert start["idle_cables"] == 7  # the spine's own LID needs the eighth
    assert "It leaves 7 cables idle" in " ".join(run("compare", tables).stdout.split())
    assert report("compare", tables, "--grow", fabric)["change"]["entries"] == 0


def test_growth_shows_what_moves_and_what_jobs_gain(tmp_path: Path) -> None:
    today = generate(tmp_path, "fattree:4x1 hosts=4").rename(tmp_path / "today.topo")
    planned, jobs = generate(tmp_path, "fattree:4x4 hosts=4 seed=2"), tmp_path / "jobs"
    jobs.write_text("node[0-15]\n")
    for command, source in [("route", today), ("compare", tables_of(tmp_path, today))]:
        result = report(command, source, "--grow", planned, "--jobs", jobs)
        assert len(result["cables_new"]) == 12 and not result["cables_gone"]
        assert result["change"]["entries"] > 0 and result["schedule"]["proved"]
        before, after = (result["jobs"][side]["completion"]["flood"]
                         for side in ("before", "after"))
        assert before["ceiling"] < 0.4 and after["share"] > 2 * before["share"]
        assert result["rebalance"]["completion"]["flood"]["share"] == pytest.approx(1)
    assert report("route", today, "--grow", today)["change"]["entries"] == 0
    planned.write_text(str(Topology("S0-S1 H0-S0 H1-S1")))
    done = run("route", today, "--grow", planned)
    assert done.returncode == 2 and "none of today's switches" in done.stderr


def test_verify_checks_the_cabling_and_the_plan(tmp_path: Path) -> None:
    fabric = generate(tmp_path, "fattree:6x4 hosts=4")
    assert run("route", fabric, "--fail", "switch2:6", "--out", tmp_path / "tables").returncode == 0
    alone = report("verify", tmp_path / "tables")
    assert alone["sound"]
    assert [one["kind"] for one in alone["routing"]["cabling"]] == ["fewer_uplinks"]
    planned = report("verify", tmp_path / "tables", "--plan", fabric)
    assert not planned["sound"] and planned["routing"]["sound"]
    assert [one["kind"] for one in planned["differences_from_plan"]] == ["missing"]
    text = run("verify", tmp_path / "tables", "--plan", fabric).stdout
    assert "1 difference from the plan" in text.splitlines()[0]
    assert "switch2" in section(text, "Cabling")
    assert "switch2" in section(text, "Differences from the plan")
    assert report("verify", tables_of(tmp_path, fabric), "--plan", fabric)["sound"]


def test_adaptive_routing_is_never_plainly_sound(tmp_path: Path) -> None:
    folder = as_ibdiagnet(tables_of(tmp_path, generate(tmp_path, TREE)), tmp_path / "ibdiagnet2")
    (folder / "ibdiagnet2.log").write_text("Adaptive Routing is enabled on 6 switches\n")
    assert report("verify", folder)["routing"]["has_unjudged_routes"]
    text = run("verify", folder, "--html", tmp_path / "page.html").stdout
    assert text.startswith("Sound as far as checked") and "Adaptive" in section(text, "Not checked")
    assert "static routes sound" in section(text, "Checks")
    assert '<header class="warning">' in (tmp_path / "page.html").read_text()


def test_a_terminal_shows_what_takes_long(tmp_path: Path) -> None:
    """The tables come from a pipe that is held open until the terminal has shown something."""
    tables = tables_of(tmp_path, generate(tmp_path, TREE))
    screen, terminal = os.openpty()
    with subprocess.Popen([BUILD.command, "verify", tables / "opensm-subnet.lst", "--tables", "-"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=terminal) as slow:
        shown = os.read(screen, 100) if select.select([screen], [], [], 60)[0] else b""
        output, _ = slow.communicate((tables / "opensm-lfts.dump").read_bytes())
    os.close(screen)
    os.close(terminal)
    assert shown.startswith(b"\rReading the dumps (") and output.startswith(b"Sound")

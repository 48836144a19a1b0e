"""What route and compare say of a change before it is made: drains, and the order of updates."""
from pathlib import Path

from command import generate, report, run, stock_dumps
from simulator import Simulate

TREE = "fattree:4x3 hosts=3"  # switch4 to switch6 are the spines, at ports 4 to 6 of each leaf


def test_a_drained_spine_carries_as_little_as_a_dead_one(tmp_path: Path) -> None:
    fabric, drain = generate(tmp_path, TREE), tmp_path / "drain"
    drain.write_bytes(b"\xef\xbb\xbf# new fans\r\nswitch6")
    drained = report("route", fabric, "--drain", drain)
    assert drained["drains"] == [{"line": 2, "entry": "switch6", "state": "drained", "reason": ""}]
    assert drained["sound"] and drained["routing"]["switches"] == 7
    assert drained["change"]["entries"] > 0
    dead = report("route", fabric, "--fail", "switch6")["routing"]["metrics"]
    assert drained["routing"]["metrics"]["max_load"] == dead["max_load"]
    assert dead["max_load"] > drained["before"]["metrics"]["max_load"]


def test_drains_that_cannot_be_in_force_are_findings(tmp_path: Path) -> None:
    fabric, drain = generate(tmp_path, TREE), tmp_path / "drain"
    drain.write_text("switch0:6\nswitch0:4\nswitch0:5\nswitch1\nnonsense\n")
    result = report("route", fabric, "--drain", drain, "--fail", "switch0:6")
    assert [one["state"] for one in result["drains"]] == [
        "unplugged", "drained", "refused", "refused", "unknown"]
    assert not result["sound"] and result["routing"]["sound"]
    done = run("route", fabric, "--drain", "-", stdin="switch1\n")
    assert done.returncode == 1 and "1 drain is not in force" in done.stdout.splitlines()[0]
    assert "it would cut off host" in done.stdout
    assert run("route", fabric, "--drain", tmp_path / "missing").returncode == 2


def test_a_repair_has_a_proved_schedule(tmp_path: Path) -> None:
    fabric = generate(tmp_path, "torus:5x5 hosts=1")
    schedule = report("route", fabric, "--fail", "switch0:2")["schedule"]
    assert schedule["proved"] and schedule["hazard"] is None
    assert sum(schedule["batches"]) == schedule["entries_moved"] > 0
    text = run("route", fabric, "--fail", "switch0:2").stdout.split("Update schedule")[1]
    assert "Proved: no mix" in text and f"batch 1: {schedule['batches'][0]} entries" in text
    assert "schedule" not in report("route", fabric)


def test_sound_tables_stay_until_a_rebalance_that_is_proved(tmp_path: Path) -> None:
    fabric, tables = generate(tmp_path, "fattree:8x4 hosts=4"), tmp_path / "tables"
    (tmp_path / "drain").write_text("switch8\n")
    assert run("route", fabric, "--drain", tmp_path / "drain", "--out", tables).returncode == 0
    schedule = report("compare", tables)["schedule"]
    assert schedule["waits_for_rebalance"] and schedule["proved"]
    assert sum(schedule["batches"]) == schedule["entries_moved"] > 0


def test_tables_that_loop_are_replaced_at_once(simulate: Simulate, tmp_path: Path) -> None:
    dumps = stock_dumps(simulate, generate(tmp_path, "ring:8 hosts=1"))
    schedule = report("compare", dumps, "--vls", "1")["schedule"]
    assert (schedule["proved"], schedule["hazard"]) == (False, "old_tables_loop")
    assert not schedule["waits_for_rebalance"] and schedule["entries_moved"] > 0
    text = " ".join(run("compare", dumps, "--vls", "1").stdout.split())
    assert "the plugin replaces these tables" in text
    assert "the old tables can hold a credit loop" in text

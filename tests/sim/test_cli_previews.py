"""What route and compare say of a change before it is made: drains, and the order of updates."""
from pathlib import Path

from command import generate, report, run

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

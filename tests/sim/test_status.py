"""The status files, and the plugin's part of a dump folder."""
import json
import os
import re
import time
from pathlib import Path
from typing import Any

from command import run
from operate import osmlash
from simulator import Simulate, ring
from topology import fat_tree


def status(folder: Path) -> Any:
    return json.loads((folder / "osmlash-status.json").read_text())


def samples(folder: Path) -> dict[str, float]:
    """The Prometheus file, in which each sample must follow its help and its type."""
    text = (folder / "osmlash.prom").read_text()
    metric = (r"# HELP osmlash_(\w+) .+\n# TYPE osmlash_\1 (?:gauge|counter)\n"
              r"(?:osmlash_\1\b.* (\S+)\n)+")
    assert re.sub(metric, "", text) == ""
    return {name: float(value) for name, value in re.findall(metric, text)}


def test_the_status_follows_the_sweeps(simulate: Simulate) -> None:
    sim = simulate(ring(5))
    sm = sim.opensm("-R", "lash")
    first = status(sm.folder)
    assert (first["format_version"], first["sm_state"], first["engine"]) == (1, "master", "lash")
    assert first["subnet_up"] and (first["switches"], first["hosts"]) == (5, 5)
    assert abs(first["time"] - time.time()) < 600
    routing = first["routing"]
    assert (routing["clients"], routing["vls"], routing["sls"]) == ("any-sl", 2, 1)
    assert routing["seconds"] > 0
    assert not routing["repaired"] and routing["errors"] == []

    sim.change(sm, 'Unlink "H3"[1]')
    second, metrics = status(sm.folder), samples(sm.folder)
    assert second["hosts"] == metrics["hosts"] == 4
    assert second["sweeps"] == metrics["sweeps_total"] > first["sweeps"]
    assert second["routing"]["repaired"] and metrics["routing_repaired"] == metrics["routed"] == 1
    assert metrics["routing_vls"] == second["routing"]["vls"]
    assert not (sm.folder / "osmlash-lanes.dump").exists()


def test_another_engine_and_a_standby_claim_no_routing(simulate: Simulate) -> None:
    sim = simulate(ring(3))
    master = sim.opensm("-R", "minhop", conf=["sm_priority 9"])
    assert (status(master.folder)["engine"], status(master.folder)["routing"]) == ("minhop", None)
    assert samples(master.folder)["routed"] == 0

    standby = sim.opensm("-R", "lash", host="H1", wait=False)
    standby.wait_for("Entering STANDBY state")
    standby.process.wait_until(lambda: status(standby.folder)["sm_state"] == "standby",
                               "the status says standby")
    waiting = status(standby.folder)
    assert (waiting["subnet_up"], waiting["engine"], waiting["routing"]) == (False, None, None)


def test_a_missing_folder_is_logged_once_and_used_when_it_appears(simulate: Simulate,
                                                                  tmp_path: Path) -> None:
    folder = tmp_path / "textfiles"
    sm = simulate(ring(3)).opensm(options=f"osmlash.status_dir={folder}")
    sm.hangup()
    assert len(sm.lines("osmlash: warning: cannot write .*textfiles")) == 1
    folder.mkdir()
    sm.hangup()
    assert sorted(file.name for file in folder.iterdir()) == ["osmlash-status.json", "osmlash.prom"]
    assert samples(folder)["subnet_up"] == 1


def test_the_heartbeat_goes_on_between_sweeps_and_ends_with_opensm(simulate: Simulate) -> None:
    sim = simulate(ring(5))
    sm = sim.opensm("-R", "lash", conf=["sweep_interval 1"])
    first = status(sm.folder)
    sm.process.wait_until(lambda: status(sm.folder)["heartbeat"] > first["heartbeat"] + 1, "beats")
    assert status(sm.folder)["sweeps"] == first["sweeps"]
    # Each link of a ring of five carries one pair of neighbours and two other pairs.
    assert samples(sm.folder)["busiest_link_pairs"] == samples(sm.folder)["even_link_pairs"] == 3
    assert osmlash(sm, "status").startswith("ok: ")

    sm.kill()
    assert "opensm has died" in osmlash(sm, "status", code=2)
    sm.start()
    sm.wait_up()
    assert json.loads(osmlash(sm, "status", "--json"))["health"] == "ok"
    sm.stop()
    assert {samples(sm.folder)[name] for name in ("up", "master", "subnet_up", "routed")} == {0}
    sim.opensm("-R", "lash", plugin=False, folder=sm.folder)
    assert "has not loaded the plugin" in osmlash(sm, "status", code=2)


def test_the_command_trusts_no_status_that_is_old_or_damaged(simulate: Simulate,
                                                             tmp_path: Path) -> None:
    good = status(simulate(ring(3)).opensm("-R", "lash").folder)
    assert "has no status" in run("status", "--cache-dir", tmp_path).stdout
    for text, expected in [(json.dumps(good | {"heartbeat": 1}), "no heartbeat for"),
                           (json.dumps(good)[:99], "is not a status"),
                           ("[" * 99999 + "]" * 99999, "is not a status")]:
        (tmp_path / "osmlash-status.json").write_text(text)
        done = run("status", "--cache-dir", tmp_path)
        assert done.returncode == 2 and expected in done.stdout + done.stderr


def test_a_master_that_does_not_sweep_is_critical(simulate: Simulate) -> None:
    sim = simulate(ring(3))
    sm = sim.opensm("-R", "lash", conf=["sweep_interval 1"])

    def wait_for(sweeping: str) -> None:
        sm.process.wait_until(lambda: status(sm.folder)["sweeping"] == sweeping, sweeping, 60)

    sm.console("sweep off")
    wait_for("off")
    assert "`sweep on`" in run("status", "--cache-dir", sm.folder).stdout
    sm.console("sweep on")
    wait_for("on")

    # OpenSM notes a new cable in this file, without its lock, and waits for a reader.
    trap = sm.folder / "neighbors.tmp"
    os.mkfifo(trap)
    sim.console('Link "S0"[5] "S1"[5]')
    wait_for("stuck")
    done = run("status", "--cache-dir", sm.folder)
    assert done.returncode == 2 and "stopped sweeping" in done.stdout
    assert samples(sm.folder)["sweeping"] == 0
    trap.read_bytes()
    wait_for("on")


def test_the_cabling_is_compared_with_its_peers_and_with_a_plan(simulate: Simulate,
                                                                tmp_path: Path) -> None:
    plan = tmp_path / "plan.topo"
    plan.write_text(str(fat_tree(4, 3)))
    sim = simulate(fat_tree(4, 3))
    sm = sim.opensm("-R", "lash", options=f"osmlash.plan={plan}")

    def wait_for(faults: bool) -> None:
        sm.process.wait_until(lambda: bool(samples(sm.folder)["cabling_faults"]) == faults,
                              "the cabling was checked", 20)

    sim.change(sm, 'Unlink "S1"[3]', 'Unlink "S2"[4]', 'Link "S1"[3] "S5"[3]',
               'Link "S2"[4] "S4"[2]')
    wait_for(True)
    assert {"miswired", "uneven_uplinks"} <= {one["kind"] for one in status(sm.folder)["cabling"]}
    assert "not where they belong" in osmlash(sm, "status", code=1)
    plan.write_text(sim.run("ibnetdiscover").stdout)
    wait_for(False)
    osmlash(sm, "status")
    plan.write_text("nonsense")
    wait_for(True)
    assert "plan.topo" in osmlash(sm, "status", code=1)

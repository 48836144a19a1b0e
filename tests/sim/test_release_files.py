"""What earlier releases stored still opens. 1.0.0 wrote tests/fixtures/v1/ with -D 0x43, on
ring(12) after a cable from S0 to S2 had failed; the LID record is from an uncabled H0. 1.1.0
wrote tests/fixtures/v2/ on fat_tree(4, 3), with S6 drained and port 3 of S1 down."""
import json
import re
import shutil
from pathlib import Path
from typing import Any

from command import report
from devices import Devices
from operate import used_by_hosts
from oracle import assert_sound, routings, verbs
from partition_views import pkeys
from simulator import ROOT, Simulate
from test_status import samples, status
from topology import Topology, fat_tree, ring

V1 = ROOT / "tests/fixtures/v1"
V2 = ROOT / "tests/fixtures/v2"


def host_sls(devices: Devices) -> list[str]:
    lids = [devices.lids[f"H{n}", 1].start for n in range(12)]
    return ["".join(str(devices.path_sls.get((a, b), "-")) for b in lids) for a in lids]


def test_a_site_on_path_sl_keeps_its_sls_and_on_the_old_default_moves_to_any_sl(
        simulate: Simulate, tmp_path: Path) -> None:
    shutil.copy(V1 / "osmlash-routing.cbor", tmp_path)
    sim = simulate(ring(12))
    sm = sim.opensm("-R", "lash", folder=tmp_path, options="osmlash.clients=path-sl")
    for _ in range(2):  # then from the file that this release wrote
        assert host_sls(assert_sound(sim, sm).devices) == (V1 / "path-sls.txt").read_text().split()
        sm.restart()
    sm.stop()
    shutil.copy(V1 / "osmlash-routing.cbor", tmp_path)
    sm = sim.opensm("-R", "lash", folder=tmp_path)
    assert routings(sm.log)[-1].clients == "any-sl" and not sm.lines("osmlash: warning:")
    assert_sound(sim, sm)


def test_the_files_of_1_1_0_keep_the_baseline_the_drains_and_the_jobs(simulate: Simulate,
                                                                      tmp_path: Path) -> None:
    for file in V2.iterdir():
        shutil.copy(file, tmp_path)
    sim = simulate(fat_tree(4, 3))
    sim.console('Unlink "S1"[3]')
    sm = sim.opensm("-R", "lash", folder=tmp_path, options=f"osmlash.jobs={tmp_path}/jobs")
    assert verbs(sm.log) == {"repaired"} and sm.lines("jobs: 2 running")
    now = status(tmp_path)
    assert [part["ends"][0]["name"] for part in now["down"] + now["drains"]] == ["S1", "S6"]
    assert "S6" not in {node for node, _ in used_by_hosts(assert_sound(sim, sm))}


def test_the_last_good_partitions(simulate: Simulate) -> None:
    sim = simulate(ring(3))
    sm = sim.opensm()
    sm.stop()
    [stored] = sm.folder.glob("osmlash-partitions-*.last-good")  # named after the file's path
    assert re.fullmatch(r"osmlash-partitions-[0-9a-f]{16}\.last-good", stored.name)
    shutil.copy(V1 / "osmlash-partitions.last-good", stored)
    sm.write_partitions("broken")
    sm.restart()
    assert pkeys(sim, "H1") == [{0xffff, 0x8010}]


def test_the_loopback_lids(simulate: Simulate, tmp_path: Path) -> None:
    shutil.copy(V1 / "osmlash-loopback-lids", tmp_path)
    simulate(Topology("H0")).opensm(folder=tmp_path, wait=False).wait_for("now has LID 9", 0, 20)


def test_the_lanes_dump() -> None:
    routing = report("verify", V1 / "dumps", "--clients", "path-sl")
    assert routing["sound"] and "osmlash-lanes.dump" not in json.dumps(routing)


def fields(value: Any, path: str = "") -> set[tuple[str, type]]:
    if not isinstance(value, dict):
        return {(path, type(value))}
    return {field for key in value for field in fields(value[key], f"{path}.{key}")}


def test_the_status_has_all_that_it_had(simulate: Simulate, tmp_path: Path) -> None:
    for name in ("osmlash-status.json", "osmlash.prom"):
        shutil.copy(V1 / name, tmp_path)
    simulate(ring(5)).opensm("-R", "lash", folder=tmp_path)
    assert status(tmp_path)["switches"] == samples(tmp_path)["switches"] == 5
    assert fields(status(V1)) <= fields(status(tmp_path))
    assert samples(V1).keys() <= samples(tmp_path).keys()

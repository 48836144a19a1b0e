"""What 1.0.0 stored still opens. It wrote tests/fixtures/v1/ with default options and -D 0x43, on
ring(12) after a cable from S0 to S2 had failed; the LID record is from an uncabled H0."""
import json
import re
import shutil
from pathlib import Path
from typing import Any

from command import report
from devices import Devices
from oracle import assert_sound, routings
from partition_views import pkeys
from simulator import ROOT, Simulate
from test_repair import ask_by_file
from test_status import samples, status
from topology import Topology, ring

V1 = ROOT / "tests/fixtures/v1"


def host_sls(devices: Devices) -> list[str]:
    lids = [devices.lids[f"H{n}", 1].start for n in range(12)]
    return ["".join(str(devices.path_sls.get((a, b), "-")) for b in lids) for a in lids]


def test_a_site_on_the_old_default_keeps_its_sls_until_it_rebalances(simulate: Simulate,
                                                                     tmp_path: Path) -> None:
    shutil.copy(V1 / "osmlash-routing.cbor", tmp_path)
    sim = simulate(ring(12))
    sm = sim.opensm("-R", "lash", folder=tmp_path)
    for _ in range(2):  # then from the file that this release wrote
        assert routings(sm.log)[-1].clients == "path-sl"
        assert host_sls(assert_sound(sim, sm).devices) == (V1 / "path-sls.txt").read_text().split()
        assert len(sm.lines("osmlash: warning: .*rebalance")) == 1
        sm.restart()
    assert routings(ask_by_file(sm))[-1].clients == "any-sl"
    assert_sound(sim, sm)
    sm.restart()
    assert routings(sm.log)[-1].clients == "any-sl" and not sm.lines("osmlash: warning:")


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

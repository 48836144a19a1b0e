"""Several OpenSMs with one cache folder, as Debian's package runs them."""
import json
from pathlib import Path

import pytest

from oracle import assert_sound
from partition_views import pkeys
from simulator import OpenSm, Simulate, Simulator
from test_repair import PATH_SL, QUICK_FAILOVER, fail_over
from topology import Topology, ring

OTHER_PORT = "0x0002ca0000000101"


def elsewhere(topology: Topology) -> str:
    """The same cabling with other GUIDs."""
    return str(topology).replace("guid=0x2c9", "guid=0x2ca")


def start(sim: Simulator, cache: Path, *conf: str) -> OpenSm:
    cache.mkdir(exist_ok=True)
    return sim.opensm("-R", "lash", options=PATH_SL, conf=conf, env={"OSM_CACHE_DIR": str(cache)})


@pytest.mark.parametrize("together", [True, False], ids=["together", "in turn"])
def test_each_subnet_keeps_its_sls(simulate: Simulate, tmp_path: Path, together: bool) -> None:
    cache = tmp_path / "cache"
    topology = ring(10).add("S0-S2")
    subnets = []
    for sim in (simulate(topology), simulate(elsewhere(topology))):
        sm = start(sim, cache)
        sim.change(sm, 'Unlink "S0"[4]')
        subnets.append((sim, sm, assert_sound(sim, sm).devices.path_sls))
        if not together:
            sm.stop()
    for _, sm, _ in subnets:
        sm.stop()
    for sim, sm, path_sls in reversed(subnets):
        sm.restart()
        assert assert_sound(sim, sm).devices.path_sls == path_sls


def test_each_has_its_own_status_whichever_starts_first(simulate: Simulate, tmp_path: Path) -> None:
    cache = tmp_path / "cache"
    first, second = start(simulate(ring(3)), cache), start(simulate(elsewhere(ring(4))), cache)
    first.stop()
    second.restart()
    first.restart()
    assert {file.name: json.loads(file.read_text())["switches"] for file in cache.glob("*.json")
            } == {"osmlash-status.json": 3, f"osmlash-status-{OTHER_PORT}.json": 4}
    assert "\nosmlash_switches 3" in (cache / "osmlash.prom").read_text()
    assert (f'\nosmlash_switches{{port="{OTHER_PORT}"}} 4'
            in (cache / f"osmlash-{OTHER_PORT}.prom").read_text())


def test_each_falls_back_on_the_partitions_that_it_had(simulate: Simulate, tmp_path: Path) -> None:
    cache, file = tmp_path / "cache", tmp_path / "partitions.conf"
    file.write_text("Default=0x7fff:ALL=full;\nred=0x10:ALL=full;\n")
    sim = simulate(ring(3))
    first = start(sim, cache, f"partition_config_file {file}")
    file.write_text("Default=0x7fff:ALL=full;\nblue=0x20:ALL=full;\n")
    start(simulate(elsewhere(ring(3))), cache, f"partition_config_file {file}")
    file.write_text("broken")
    first.restart()
    assert pkeys(sim, "H1") == [{0xffff, 0x8010}]


def test_a_standby_in_the_same_folder_follows_its_master(simulate: Simulate,
                                                         tmp_path: Path) -> None:
    cache = tmp_path / "cache"
    sim = simulate(ring(10).add("S0-S2"))
    master = start(sim, cache, "sm_priority 9")
    sim.change(master, 'Unlink "S0"[4]')
    path_sls = assert_sound(sim, master).devices.path_sls
    master.console("sweep off")
    standby = sim.opensm("-R", "lash", host="H5", options=PATH_SL, conf=QUICK_FAILOVER,
                         env=master.settings.env, wait=False)
    standby.wait_for("Entering STANDBY state")
    standby.settle()
    assert json.loads((cache / "osmlash-status.json").read_text())["sm_state"] == "master"
    fail_over(master, standby)
    assert assert_sound(sim, standby).devices.path_sls == path_sls

"""The command beside a real opensm: scans of the subnet, dumps, and tables for the file engine."""
from pathlib import Path
from typing import Any

import pytest

from command import generate, loops, parsed, report
from devices import Devices
from packets import BROADCAST, SET, WIRETAP, Attribute, directed, exchange, group_lid, membership
from simulator import Simulate, Simulator, Topology, ring

DUMPS = ("-D", "0x43")


def scan(sim: Simulator, *options: str, command: str = "verify", host: str | None = None) -> Any:
    return parsed(sim.osmlash(command, "--live", "--json", *options, host=host, check=False))


def findings(routing: Any) -> Any:
    """Without the pairs that hold a loop's links, since any of several may be named."""
    return {name: check | {"loop": [step | {"pair": None} for step in check["loop"]]}
            for name, check in routing["checks"].items()}


def join_all_hosts(sim: Simulator, fabric: Topology, group: bytes = BROADCAST,
                   sl: int | None = None) -> None:
    for host in fabric.hosts:
        request = membership(SET, sim.lid("H0"), fabric.guid(host) + 1, group, sl)
        group_lid(exchange(sim, [request], host)[0])


@pytest.mark.parametrize("engine, expected", [
    (("-R", "minhop"), {"path_sl", "sl0", "replies", "multicast"}),
    (("-R", "dfsssp", "-Q"), {"sl0"}),
    (("-R", "lash"), {"sl0"}),
])
def test_a_scan_agrees_with_the_dumps(simulate: Simulate, engine: tuple[str, ...],
                                      expected: set[str]) -> None:
    fabric = ring(7).add("H7-S3")
    sim = simulate(fabric)
    # Given VLs to spare, dfsssp answers each query with a random one of several SLs.
    sm = sim.opensm(*engine, *DUMPS, options="osmlash.clients=path-sl",
                    conf=["max_op_vls 2"] if "dfsssp" in engine else [])
    join_all_hosts(sim, fabric)
    sm.hangup()
    live = scan(sim, host="H4")["routing"]
    dumped = report("verify", sm.folder)["routing"]
    assert live["not_checked"] == [] and loops(live) >= expected
    assert ("path_sl" in loops(live)) == ("path_sl" in expected)
    assert findings(live) == findings(dumped) and live["metrics"] == dumped["metrics"]


def test_a_scan_sets_nothing(simulate: Simulate) -> None:
    sim = simulate(ring(3))
    sim.opensm(plugin=False)
    done = sim.osmlash("compare", "--live", preload=[WIRETAP])
    assert done.stdout.startswith("Sound") and "In force" in done.stdout
    assert (sim.folder / "wiretap.log").read_text() == ""


def test_a_scan_sees_what_the_devices_hold_not_what_the_sm_believes(simulate: Simulate) -> None:
    sim = simulate(Topology("H0-S0 H1-S1 H2-S1 S0-S1"))
    sim.opensm(plugin=False)
    devices = Devices(sim)
    table = bytearray(devices.forwarding.get(("S0", lid), 255) for lid in range(64))
    table[sim.lid("H2")] = 255
    exchange(sim, [directed(devices.routes["S0"], Attribute.FORWARDING, 0, bytes(table)),
                   directed(devices.routes["H1"], Attribute.SL2VL, 0, b"\xff" * 8)])
    hosts = scan(sim)["routing"]["checks"]["path_sl"]
    assert [(pair["source"]["name"], pair["destination"]["name"])
            for pair in hosts["lost_examples"]] == [("H0", "H2")]
    assert hosts["drops"] == 1 and "H1" in hosts["drop_examples"][0]


def test_a_scan_follows_a_multicast_group_on_its_own_sl(simulate: Simulate) -> None:
    fabric = Topology("H0-S0:1 H1-S1:1 S0:20-S1:20", switch_ports=36)
    sim = simulate(fabric)
    sm = sim.opensm(plugin=False)
    join_all_hosts(sim, fabric, bytes.fromhex("ff15") + bytes(14), sl=5)
    sm.settle()
    assert scan(sim)["sound"]
    drop_sl5 = bytes.fromhex("00000f0000000000")
    exchange(sim, [directed([1], Attribute.SL2VL, 1 << 8 | 20, drop_sl5)])
    checks = scan(sim)["routing"]["checks"]
    assert checks["replies"]["sound"] and checks["multicast"]["drops"] == 1


@pytest.mark.parametrize("engine, short_cut", [
    (("-R", "lash"), "each pair of switches"),
    (("-R", "nue", "-Q"), "each destination"),
])
def test_short_cuts_find_the_sls_of_a_large_subnet(
        simulate: Simulate, tmp_path: Path, engine: tuple[str, ...], short_cut: str) -> None:
    sim = simulate(generate(tmp_path, "ring:10 hosts=22").read_text())
    sm = sim.opensm(*engine, *DUMPS, options="osmlash.clients=path-sl", conf=["nue_max_num_vls 4"])
    live = scan(sim)["routing"]
    assert short_cut in live["not_checked"][0] and live["metrics"]["sls"] > 1
    assert live["metrics"] == report("verify", sm.folder)["routing"]["metrics"]


def test_a_scan_says_when_the_sm_is_missing(simulate: Simulate) -> None:
    sim = simulate(ring(3))
    done = sim.osmlash("verify", "--live", check=False)
    assert done.returncode == 2 and "no subnet manager" in done.stderr
    sim.opensm(plugin=False).stop()
    sim.console('Unlink "S1"[1]')
    sim.console('ReLink "S1"[1]')
    routing = scan(sim, host="H1")["routing"]
    assert not routing["path_sls_known"] and routing["checks"]["path_sl"]["lost_pairs"] == 2
    assert "not Active" in routing["not_checked"][0] and "SA" in routing["not_checked"][1]


def test_the_file_engine_loads_what_route_wrote(simulate: Simulate, tmp_path: Path) -> None:
    fabric = generate(tmp_path, "torus:4x4 hosts=2 cut=5")
    report("route", fabric, "--vls", "1", "--out", tmp_path / "out")
    sim = simulate(fabric.read_text())
    sm = sim.opensm("-R", "file", "-U", str(tmp_path / "out/opensm-lfts.dump"), plugin=False)
    assert sm.lines("file tables configured on all switches")
    both = scan(sim, "--vls", "1", command="compare")
    assert both["sound"] and both["change"]["entries"] == 0

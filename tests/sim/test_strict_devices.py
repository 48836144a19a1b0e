"""Tables go out safely to devices that take Sets for all ports, refuse some, or die."""
import re
from pathlib import Path

import pytest

from devices import Devices
from oracle import assert_sound, routings
from packets import WIRETAP, Attribute
from simulator import OpenSm, Simulate, Simulator
from strict import STRICT, WIDE_WRITES, Fault, set_faults, sweep, writes
from test_status import samples, status
from topology import Topology, fat_tree, ring

QOS = pytest.mark.parametrize("qos", [[], ["qos TRUE"]], ids=["plain", "qos"])


def crowded_ring() -> Topology:
    """S3 has 12 cables, and so well over a hundred tables."""
    return ring(5).add(" ".join(f"H{n}-S3" for n in range(5, 14)))


def start(sim: Simulator, conf: list[str], *faults: Fault) -> OpenSm:
    folder = sim.folder / "opensm"
    set_faults(folder, *faults)
    sm = sim.opensm("-R", "lash", conf=conf, preload=[WIRETAP, STRICT], folder=folder,
                    wait=False)
    sm.wait_for("SUBNET UP|Errors during initialization")
    sm.settle()
    return sm


def lacking(folder: Path) -> dict[str, list[str]]:
    return {device["name"]: device["tables"]
            for device in status(folder)["devices_without_tables"]}


@pytest.mark.parametrize("topology, conf", [
    (crowded_ring(), []),
    (crowded_ring(), ["qos TRUE"]),
    (fat_tree(3, 2).add("H6-S1", "1xSDR"), ["qos TRUE"]),
], ids=["plain", "qos", "qos on one VL"])
def test_a_restart_changes_no_vl_even_for_a_moment(simulate: Simulate, topology: Topology,
                                                   conf: list[str]) -> None:
    sim = simulate(topology)
    sm = start(sim, [WIDE_WRITES, *conf])
    tables = assert_sound(sim, sm).devices.sl2vl
    before = len(writes(sm))
    sm.stop()
    for stored in sm.folder.glob("osmlash-routing*"):
        stored.unlink()
    sm.restart()
    sent = [write for write in writes(sm)[before:] if write.attribute == Attribute.SL2VL]
    # Two VLs are read back, since the proof needs them. With one, wide writes are quicker.
    assert any(write.is_wide for write in sent) == (routings(sm.log)[0].vls == 1)
    assert [(node, port, out) for (node, port, out), vls in tables.items() for write in sent
            if node in topology.switches and port != out and write.guid == topology.guid(node)
            and write.covers(port, out) and write.vls != vls] == []


@QOS
def test_writes_are_single_unless_opensm_is_told_otherwise(simulate: Simulate,
                                                           qos: list[str]) -> None:
    sim = simulate(ring(5))
    sm = start(sim, qos)
    assert not any(write.is_wide for write in writes(sm))
    assert_sound(sim, sm)


@QOS
def test_a_refused_wide_write_is_made_up_for_at_once(simulate: Simulate, qos: list[str]) -> None:
    sim = simulate(ring(5))
    Devices(sim).preload_sl2vl([15] * 16)
    sm = start(sim, [WIDE_WRITES, "suppress_sl2vl_mad_status_errors TRUE", *qos],
               Fault("refuse-wide"))
    assert any(write.fate == "refused" for write in writes(sm))
    assert_sound(sim, sm)


@QOS
@pytest.mark.parametrize("fault", [Fault("lose", attribute=Attribute.SL2VL, after=40),
                                   Fault("die", after=40)], ids=["deaf", "dead"])
def test_a_switch_that_falls_silent_is_given_up_until_the_next_sweep(
        simulate: Simulate, fault: Fault, qos: list[str]) -> None:
    topology = crowded_ring()
    sim = simulate(topology)
    Devices(sim).preload_sl2vl([15] * 16)
    sm = start(sim, qos, fault._replace(guid=topology.guid("S3")))
    assert 0 < sum(write.fate == "unanswered" for write in writes(sm)) <= 64
    assert {node for (node, port, out), vls in Devices(sim).sl2vl.items()
            if port != out and vls[0] == 15} == {"S3"}
    assert list(lacking(sm.folder)) == ["S3"]

    set_faults(sm.folder)
    sweep(sm, "light")
    assert_sound(sim, sm, lost_tables=True)
    assert lacking(sm.folder) == {}


@pytest.mark.parametrize("node, attribute, tables, sweeps", [
    ("S3", Attribute.SL2VL, "sl2vl", 15),
    ("H3", Attribute.VL_ARBITRATION, "arbitration", 1),
    ("S3", Attribute.FORWARDING, "forwarding", 1),
])
def test_a_device_that_refuses_is_named_until_it_is_mended(
        simulate: Simulate, node: str, attribute: Attribute, tables: str, sweeps: int) -> None:
    topology = ring(5)
    sim = simulate(topology)
    sm = start(sim, [], Fault("refuse", topology.guid(node), attribute))
    before = len(writes(sm))
    for _ in range(sweeps):
        assert re.search(f'osmlash: error: .*"{node}"', sweep(sm, "light"))
    assert lacking(sm.folder) == {node: [tables]}
    assert any(f'"{node}"' in error for error in status(sm.folder)["routing"]["errors"])
    assert samples(sm.folder)["devices_without_tables"] == 1
    assert f'name="{node}"' in (sm.folder / "osmlash.prom").read_text()
    assert {write.guid for write in writes(sm)[before:]
            if write.attribute != Attribute.FORWARDING} <= {topology.guid(node)}

    set_faults(sm.folder)
    assert re.search(f'osmlash: "{node}".* no longer', sweep(sm, "light"))
    assert lacking(sm.folder) == {} and status(sm.folder)["routing"]["errors"] == []
    assert samples(sm.folder)["devices_without_tables"] == 0
    assert_sound(sim, sm, lost_tables=True)


def test_a_devices_name_stays_text_in_the_metrics(simulate: Simulate) -> None:
    topology = ring(5)
    sim = simulate(str(topology).replace('Switch\t8 "S3"', 'Switch\t8 "S3" # "a\\b é}"'))
    sm = start(sim, [], Fault("refuse", topology.guid("S3")))
    assert samples(sm.folder)["device_without_tables"] == 1
    assert (sm.folder / "osmlash.prom").read_bytes().isascii()

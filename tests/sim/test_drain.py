"""Taking cables and switches out of service. In fat_tree(4, 3), S4 to S6 are the spines, and ports
3 to 5 of a leaf lead to them."""
import json
from pathlib import Path

import pytest

from devices import Devices
from operate import host_paths, osmlash, used_by_hosts
from oracle import Group, assert_sound
from packets import BROADCAST, SET, Attribute, exchange, group_lid, membership
from simulator import OpenSm, Simulate, Simulator
from strict import STRICT, Fault, set_faults
from test_status import samples, status
from topology import Topology, fat_tree, ring, torus


def join_all(sim: Simulator, sm: OpenSm, topology: Topology) -> Group:
    sm_lid = sim.lid("H0")
    answers = [exchange(sim, [membership(SET, sm_lid, topology.guid(host) + 1, BROADCAST, None)],
                        host)[0] for host in topology.hosts]
    sm.settle()
    return Group(group_lid(answers[0]), 0, frozenset(topology.hosts))


@pytest.mark.parametrize("topology, clients", [(fat_tree(4, 3), "any-sl"), (torus(3, 3), "any-sl"),
                                               (ring(8), "path-sl")],
                         ids=["tree", "torus", "path-sl"])
def test_a_drained_cable_can_be_replaced_unnoticed(simulate: Simulate, topology: Topology,
                                                   clients: str) -> None:
    sim = simulate(topology)
    sm = sim.opensm("-R", "lash", options=f"osmlash.clients={clients}")
    group = join_all(sim, sm, topology)
    first = assert_sound(sim, sm, [group]).devices
    near = next((node, port) for (node, lid), ports in first.multicast.items() for port in ports
                if lid == group.lid and first.peer[node, port][0] in topology.switches)
    far = first.peer[near]

    assert "safe to pull" in osmlash(sm, "drain", "%s:%d" % near)
    drained = assert_sound(sim, sm, [group])
    assert not {near, far} & {end for end, _ in drained.buffers}
    assert drained.devices.path_sls == first.path_sls
    for _ in range(2):
        sim.change(sm, 'Unlink "%s"[%d]' % near)
        assert Devices(sim).forwarding == drained.devices.forwarding
        now = status(sm.folder)
        assert (now["drains"][0]["state"], now["down"]) == ("unplugged", [])
        sim.change(sm, 'ReLink "%s"[%d]' % near)
        assert Devices(sim).forwarding == drained.devices.forwarding

    assert "no longer drained" in osmlash(sm, "undrain", "%s[%d]" % far)
    assert assert_sound(sim, sm, [group]).devices.forwarding == first.forwarding
    assert (sm.folder / "osmlash-drain").read_text() == ""


def test_a_drained_switch_stays_managed_and_drained_over_a_restart(simulate: Simulate) -> None:
    topology = fat_tree(4, 3)
    sim = simulate(topology)
    sm = sim.opensm("-R", "lash")
    group = join_all(sim, sm, topology)
    first = assert_sound(sim, sm, [group]).devices
    spine = next(node for node in ("S4", "S5", "S6") if first.multicast[node, group.lid])
    result = json.loads(osmlash(sm, "drain", spine, "--json"))
    assert result["ok"] and result["entries_moved"] == samples(sm.folder)["entries_moved_total"] > 0
    traffic = assert_sound(sim, sm, [group])  # which also reaches each switch
    assert spine not in {node for node, _ in used_by_hosts(traffic)}
    assert not traffic.devices.multicast[spine, group.lid]
    paths = host_paths(traffic)

    sm.restart()
    assert host_paths(assert_sound(sim, sm)) == paths
    sim.change(sm, f'Unlink "{spine}"')
    assert host_paths(assert_sound(sim, sm)) == paths
    metrics = samples(sm.folder)
    assert (metrics["switches_drained"], metrics["switches_down"]) == (1, 0)
    sim.change(sm, f'ReLink "{spine}"')
    osmlash(sm, "undrain", hex(topology.guid(spine)))
    assert assert_sound(sim, sm).devices.forwarding == first.forwarding


def test_a_drain_that_cannot_be_is_refused_whole(simulate: Simulate) -> None:
    sm = simulate(fat_tree(4, 3)).opensm("-R", "lash")
    for places, reason in [("S1", 'cut off host "H2" and 1 more'), ("S1:1", 'cut off host "H2"'),
                           ("S1:3 S1:4 S1:5", 'S1:5: it would cut off switch "S1"'),
                           ("S4 S9", "S9: no such node"), ("S1:8", "no cable")]:
        assert reason in osmlash(sm, "drain", *places.split(), code=1)
    assert "is not in" in osmlash(sm, "undrain", "S4", code=1)
    assert "S4 can be drained" in osmlash(sm, "drain", "S4", "--dry-run")
    assert not (sm.folder / "osmlash-drain").exists()


def test_the_file_is_followed_as_it_is_edited(simulate: Simulate, tmp_path: Path) -> None:
    file, shared = tmp_path / "drain", tmp_path / "shared"
    file.symlink_to(shared.name)
    sim = simulate(fat_tree(4, 3))
    sm = sim.opensm("-R", "lash", options=f"osmlash.drain={file}")
    with sm.sweep() as since:
        shared.write_bytes(b"\xef\xbb\xbf# ticket 7\r\nS1:3\r\nS77\r\nS0")
    assert ("S1", 3) not in used_by_hosts(assert_sound(sim, sm))
    assert sm.lines(r'cable "S1" port 3 to "S4" port 2 .* is drained; .* moves [1-9]', since)
    assert sm.lines("warning: .*drain:3: S77 is not drained: no such node", since)
    assert sm.lines('warning: .*drain:4: S0 is not drained: it would cut off host "H0"', since)
    assert "NOT S77, line 3" in osmlash(sm, "status", code=1)

    osmlash(sm, "undrain", "S77", "S0")
    osmlash(sm, "drain", "S4:2", "S6")
    assert file.is_symlink() and file.read_bytes() == b"\xef\xbb\xbf# ticket 7\r\nS1:3\r\nS6\r\n"
    with sm.sweep():
        shared.write_text("S2:3\n", encoding="utf-16")
    assert sm.lines("warning: .*UTF-16.* the drains in force stay")
    assert [drain["entry"] for drain in status(sm.folder)["drains"]] == ["S1:3", "S6"]
    with sm.sweep():
        shared.unlink()
    assert {("S1", 3), ("S1", 5)} <= used_by_hosts(assert_sound(sim, sm))


def test_a_drain_yields_when_it_is_the_only_way(simulate: Simulate) -> None:
    sim = simulate(fat_tree(3, 2))
    sm = sim.opensm("-R", "lash")
    osmlash(sm, "drain", "S1:3")
    assert 'S1:3 is not drained: it would cut off switch "S1"' in sim.change(sm, 'Unlink "S1"[4]')
    assert ("S1", 3) in used_by_hosts(assert_sound(sim, sm))
    assert samples(sm.folder)["drain_errors"] == 1
    sim.change(sm, 'ReLink "S1"[4]')
    assert ("S1", 3) not in used_by_hosts(assert_sound(sim, sm))


def test_it_is_not_safe_to_pull_until_the_tables_are_in_place(simulate: Simulate) -> None:
    topology = fat_tree(4, 3)
    sim = simulate(topology)
    set_faults(sim.folder / "sm")
    sm = sim.opensm("-R", "lash", preload=[STRICT], folder=sim.folder / "sm")
    sm.console("sweep off")
    assert "not in force yet" in osmlash(sm, "drain", "S1:3", "--wait", "1", code=2)
    set_faults(sm.folder, Fault("refuse", topology.guid("S1"), Attribute.FORWARDING))
    sm.console("sweep on")
    output = osmlash(sm, "drain", "S1:3", code=1)
    assert '"S1"' in output and "not safe to pull" in output and "is drained" not in output
    assert "routes still use it" in osmlash(sm, "status", code=2)
    assert samples(sm.folder)["drain_errors"] == 1
    set_faults(sm.folder)
    assert "and safe to pull" in osmlash(sm, "drain", "S1:3")
    assert ("S1", 3) not in used_by_hosts(assert_sound(sim, sm, errors=True))

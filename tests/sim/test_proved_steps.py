"""The proof covers multicast, SL2VL tables, SLs and new cables, as the replay shows."""
import shutil
import struct
from pathlib import Path

import pytest

from command import run
from devices import FIRST_MULTICAST_LID, Devices
from operate import osmlash, used_by_hosts
from oracle import assert_sound, routings
from packets import Attribute
from replay import Replay
from simulator import Simulate
from strict import STRICT, Fault, Write, set_faults, sweep, writes
from test_drain import join_all
from test_release_files import V1
from test_status import samples
from topology import ring, torus


def test_the_replay_finds_a_loop_of_multicast_or_of_lanes(simulate: Simulate) -> None:
    topology = ring(8)
    sim = simulate(topology)
    sm = sim.opensm("-R", "lash", preload=[STRICT])
    group = join_all(sim, sm, topology)
    devices = Devices(sim)
    assert group.lid == FIRST_MULTICAST_LID and routings(sm.log)[-1].vls == 2
    sent = writes(sm)
    for attribute, modifier, data in [
            (Attribute.MULTICAST_FORWARDING, 0, struct.pack(">H62x", 0b1110)),  # all cables
            (Attribute.SL2VL, 0x30000, bytes(64))]:  # VL 0 between all ports
        replay = Replay(topology)
        replay.judge(sent, devices, {})
        harm = [Write(topology.guid(switch), attribute, modifier, "taken", 0, data)
                for switch in topology.switches]
        with pytest.raises(AssertionError, match="credit loop"):
            replay.judge(harm, devices, {})


@pytest.mark.parametrize("engine", ["minhop", "updn"])
def test_a_takeover_reckons_with_the_old_multicast_tables(simulate: Simulate, engine: str) -> None:
    topology = torus(4, 3)
    sim = simulate(topology)
    stock = sim.opensm("-R", engine, plugin=False, preload=[STRICT])
    join_all(sim, stock, topology)
    old_groups = [write for write in writes(stock)
                  if write.attribute == Attribute.MULTICAST_FORWARDING]
    replay = Replay(topology)
    replay.skip(stock)
    stock.stop()
    sm = sim.opensm("-R", "lash", folder=stock.folder, options="osmlash.max_vls=1",
                    preload=[STRICT])
    devices = assert_sound(sim, sm).devices
    replay.moved(sm, devices)
    with pytest.raises(AssertionError, match="credit loop"):  # had they stayed
        replay.judge(old_groups, devices, {})


@pytest.mark.parametrize("kind", ["refuse", "lose"])
def test_routes_that_need_new_lanes_are_not_sent_after_a_failed_sl2vl_write(
        simulate: Simulate, kind: str) -> None:
    topology = ring(8)
    sim = simulate(topology)
    sm = sim.opensm("-R", "lash", options="osmlash.max_vls=1", preload=[STRICT])
    replay = Replay(topology)
    replay.skip(sm)
    sm.stop()
    set_faults(sm.folder, Fault("refuse" if kind == "refuse" else "lose", topology.guid("S3"),
                                Attribute.SL2VL))
    sm = sim.opensm("-R", "lash", folder=sm.folder, preload=[STRICT], wait=False)
    sm.wait_for("SUBNET UP|Errors during initialization")
    sm.settle()
    # The first plan, which leads through S3, is given up for one that does not.
    assert [routing.verb for routing in routings(sm.log)[:2]] == ["routed", "repaired"]
    assert bool(sm.lines("the rest of the update waits")) == (kind == "lose")
    traffic = assert_sound(sim, sm, sls=[0], lost_tables=True)
    replay.moved(sm, traffic.devices)
    others = [host for host in topology.hosts if host != "H3"]
    assert "S3" not in {node for source in others for target in others if source != target
                        for (node, _), _ in traffic.path(
                            (source, 1), traffic.devices.lids[target, 1].start, 0)}

    set_faults(sm.folder)
    sweep(sm)
    traffic = assert_sound(sim, sm, lost_tables=True)
    assert replay.moved(sm, traffic.devices) > 0 and traffic.switch_vls == {0, 1}
    assert not sm.lines("without a route")


def test_a_path_sl_routing_of_1_0_0_moves_to_any_sl_under_live_connections(
        simulate: Simulate, tmp_path: Path) -> None:
    topology = ring(12)
    sim = simulate(topology)
    shutil.copy(V1 / "osmlash-routing.cbor", tmp_path)
    sm = sim.opensm("-R", "lash", folder=tmp_path, options="osmlash.clients=path-sl",
                    preload=[STRICT])
    old_sls = Devices(sim).path_sls
    assert len(set(old_sls.values())) > 1
    replay = Replay(topology)
    replay.skip(sm)
    sm.stop()
    shutil.copy(V1 / "osmlash-routing.cbor", tmp_path)
    sm = sim.opensm("-R", "lash", folder=tmp_path, preload=[STRICT])
    assert routings(sm.log)[-1].clients == "any-sl" and not sm.lines("osmlash: warning:")
    assert replay.moved(sm, assert_sound(sim, sm).devices, old_sls) > 0


def test_a_planned_change_takes_the_last_resort_only_by_force(simulate: Simulate) -> None:
    topology = ring(20)
    sim = simulate(topology)
    sm = sim.opensm("-R", "lash", options="osmlash.clients=path-sl osmlash.max_vls=3",
                    preload=[STRICT])
    before = Devices(sim)
    sls = before.path_sls
    replay = Replay(topology)
    replay.skip(sm)
    cable = next(f"{switch}:1" for switch in topology.switches if "lose their routes" in run(
        "drain", f"{switch}:1", "--dry-run", "--cache-dir", sm.folder).stdout)
    assert "--force" in osmlash(sm, "drain", cable, code=1)
    # Nor does a line in the file take it.
    (sm.folder / "osmlash-drain").write_text(cable + "\n")
    assert "a planned change is not made" in sm.hangup()
    assert "--force" in run("status", "--cache-dir", sm.folder).stdout
    assert writes(sm) == [] and samples(sm.folder)["lids_withdrawn_total"] == 0

    assert "safe to pull" in osmlash(sm, "drain", cable, "--force")
    traffic = assert_sound(sim, sm)
    replay.moved(sm, traffic.devices, sls)
    assert (cable[:-2], 1) not in used_by_hosts(traffic)
    metrics = samples(sm.folder)
    assert 0 < metrics["lids_withdrawn_total"] < len(before.lids)
    assert metrics["withdrawn_seconds_total"] > 0
    assert sm.lines(f"{metrics['lids_withdrawn_total']:.0f} LIDs were without a route for up to")
    assert "--force" not in run("status", "--cache-dir", sm.folder).stdout

"""No loop while tables change, no drift, and a new subnet manager that moves nothing."""
import os
import random

import pytest

from devices import Devices
from oracle import assert_sound, routings, verbs
from packets import WIRETAP, Attribute, sets_sent
from replay import Replay
from simulator import OpenSm, Simulate, Simulator
from strict import STRICT, Fault, set_faults, sweep
from test_repair import ask_by_file, fail_over, start_standby
from test_status import status
from topology import Topology, fat_tree, ring, torus

NO_HOLDS = "osmlash.flap_hold=0"
SHAPES = pytest.mark.parametrize("topology", [fat_tree(5, 3), torus(4, 3)], ids=["tree", "torus"])
ACTIVE = 4


class Watched:
    """A fabric on which every change is judged, the moments in between too."""

    def __init__(self, simulate: Simulate, topology: Topology) -> None:
        self.sim = simulate(topology)
        self.replay = Replay(topology)
        self.sm = self.sim.opensm("-R", "lash", "--priority", "9", options=NO_HOLDS,
                                  preload=[STRICT])
        self.judge()
        self.first = self.forwarding

    def judge(self) -> int:
        devices = assert_sound(self.sim, self.sm, lost_tables=True).devices
        self.forwarding = devices.forwarding
        assert not self.sm.lines("without a route")
        return self.replay.moved(self.sm, devices)

    def change(self, *commands: str) -> int:
        self.sim.change(self.sm, *commands)
        self.sm.console("resweep light")  # a trap can be lost on a broken route
        self.sm.settle()
        return self.judge()


def cables_of(topology: Topology, switch: str, verb: str) -> list[str]:
    return [f'{verb} "{switch}"[{port}]' for port, ((peer, _), _) in topology.nodes[switch].items()
            if peer in topology.switches]


@SHAPES
def test_faults_leave_no_trace_and_their_order_does_not_matter(simulate: Simulate,
                                                               topology: Topology) -> None:
    fabric = Watched(simulate, topology)
    cables = ['"S1"[3]', '"S2"[4]', '"S4"[3]']
    outcomes = []
    for order in (cables, cables[::-1]):
        assert all(fabric.change(f"Unlink {cable}") > 0 for cable in order)
        outcomes.append(fabric.forwarding)
        for cable in (*order[1:], order[0]):
            fabric.change(f"ReLink {cable}")
        assert fabric.forwarding == fabric.first
    assert outcomes[0] == outcomes[1]
    assert fabric.sm.lines(r"moving \d+ entries in \d+ batches")


@SHAPES
@pytest.mark.parametrize("switch", ["S0", "S6"], ids=["own", "other"])
def test_a_switch_that_is_cut_off_is_remembered(simulate: Simulate, topology: Topology,
                                                switch: str) -> None:
    fabric = Watched(simulate, topology)
    fabric.change(*cables_of(topology, switch, "Unlink"))
    assert routings(fabric.sm.log)[-1].switches == (1 if switch == "S0" else
                                                    len(topology.switches) - 1)
    fabric.change(*cables_of(topology, switch, "ReLink"))
    assert fabric.forwarding == fabric.first


def test_the_log_counts_the_sls_in_use_and_they_return(simulate: Simulate) -> None:
    topology = ring(8)
    sim = simulate(topology)
    sm = sim.opensm("-R", "lash", options="osmlash.clients=path-sl")
    before = assert_sound(sim, sm).devices.path_sls
    sim.change(sm, *cables_of(topology, "S0", "Unlink"))
    assert routings(sm.log)[0].sls > routings(sm.log)[-1].sls == 1
    sim.change(sm, *cables_of(topology, "S0", "ReLink"))
    assert assert_sound(sim, sm).devices.path_sls == before


@SHAPES
def test_a_rebalance_has_no_loop_in_between(simulate: Simulate, topology: Topology) -> None:
    fabric = Watched(simulate, topology)
    fabric.change('Unlink "S1"[3]', 'Unlink "S2"[4]')
    assert "routed" in verbs(ask_by_file(fabric.sm))
    assert fabric.judge() > 0


def test_a_returning_cable_is_active_before_a_route_moves_onto_it(simulate: Simulate) -> None:
    sim = simulate(fat_tree(5, 3))
    sm = sim.opensm("-R", "lash", preload=[WIRETAP])
    sim.change(sm, 'Unlink "S1"[3]')
    before = len(sets_sent(sm))
    sim.change(sm, 'ReLink "S1"[3]')
    steps = [packet.attribute for packet in sets_sent(sm)[before:]
             if packet.attribute == Attribute.FORWARDING or packet.port_state == ACTIVE]
    assert steps[:3] == [Attribute.PORT_INFO, Attribute.PORT_INFO, Attribute.FORWARDING]


@pytest.mark.parametrize("kind", ["refuse", "lose"])
def test_a_batch_that_does_not_land_holds_up_the_next(simulate: Simulate, kind: str) -> None:
    topology = torus(4, 3)
    fabric = Watched(simulate, topology)
    set_faults(fabric.sm.folder, Fault("refuse" if kind == "refuse" else "lose",
                                       topology.guid("S5"), Attribute.FORWARDING))
    fabric.sim.console('Unlink "S5"[1]')
    sweep(fabric.sm)
    assert bool(fabric.sm.lines("the rest of the update waits")) == (kind == "lose")
    assert [device["name"] for device in status(fabric.sm.folder)["devices_without_tables"]] == [
        "S5"]
    set_faults(fabric.sm.folder)
    sweep(fabric.sm)
    assert fabric.judge() > 0
    fabric.change('ReLink "S5"[1]')
    assert fabric.forwarding == fabric.first


@SHAPES
@pytest.mark.parametrize("successor", ["restart", "restart without the file", "standby"])
def test_a_new_manager_moves_nothing(simulate: Simulate, topology: Topology,
                                     successor: str) -> None:
    fabric = Watched(simulate, topology)
    fabric.change('Unlink "S1"[3]', 'Unlink "S2"[4]')
    before = fabric.forwarding
    if successor == "standby":
        standby = start_standby(fabric.sim, fabric.sm, "H5")
        fail_over(fabric.sm, standby)
        fabric.sm = standby
    else:
        fabric.sm.stop()
        if successor != "restart":
            (fabric.sm.folder / "osmlash-routing.cbor").unlink()
        fabric.sm.restart()
    assert fabric.judge() == 0
    assert fabric.forwarding == before
    assert bool(fabric.sm.lines("routes that the switches hold")) == (successor != "restart")
    fabric.change('ReLink "S1"[3]', 'ReLink "S2"[4]')
    assert successor != "restart" or fabric.forwarding == fabric.first


def after_stock(sim: Simulator, engine: str) -> tuple[Devices, OpenSm]:
    stock = sim.opensm("-R", engine, plugin=False)
    before = Devices(sim)
    assert before.forwarding
    stock.stop()
    return before, sim.opensm("-R", "lash", folder=stock.folder, options="osmlash.max_vls=1")


def test_takes_over_from_ftree_without_moving_a_route(simulate: Simulate) -> None:
    sim = simulate(fat_tree(6, 2))
    before, sm = after_stock(sim, "ftree")
    now = assert_sound(sim, sm).devices.forwarding
    assert {port for entry, port in before.forwarding.items() if now[entry] != port} == {255}
    assert sm.lines("keeping the routes that the switches hold") and verbs(sm.log) == {"kept"}


def test_replaces_tables_that_can_loop_and_breaks_the_loops_first(simulate: Simulate) -> None:
    sim = simulate(ring(6))
    _, sm = after_stock(sim, "minhop")
    assert_sound(sim, sm)
    assert sm.lines("are replaced, since they can hold a credit loop")
    assert sm.lines("the old tables can hold a credit loop, which the first steps break")


def test_a_replaced_switch_takes_over_the_routes(simulate: Simulate) -> None:
    topology = fat_tree(5, 3).add("S8")
    fabric = Watched(simulate, topology)
    fabric.change('Unlink "S6"')
    fabric.change(*(f'Link "S{leaf}"[4] "S8"[{leaf + 1}]' for leaf in range(5)))
    hosts = [fabric.sim.lid(host) for host in topology.hosts]
    assert all(fabric.forwarding[switch.replace("S6", "S8"), lid] == port
               for (switch, lid), port in fabric.first.items() if lid in hosts)


@SHAPES
def test_a_boot_in_waves_ends_as_if_routed_whole(simulate: Simulate, topology: Topology) -> None:
    sim = simulate(topology)
    cables = [end for end, far in topology.cables if "H0" not in (end[0], far[0])]
    random.Random(1).shuffle(cables)
    for node, port in cables:
        sim.console(f'Unlink "{node}"[{port}]')
    sm = sim.opensm("-R", "lash", preload=[STRICT])
    for wave in range(4):
        sim.change(sm, *(f'ReLink "{node}"[{port}]' for node, port in cables[wave::4]))
        sm.hangup()
    devices = assert_sound(sim, sm).devices
    Replay(topology).moved(sm, devices)
    assert not sm.lines("without a route")
    # The torus needs two VLs only while some cables are missing.
    vls = [routing.vls for routing in routings(sm.log)]
    assert (max(vls), vls[-1]) == (2 if len(topology.switches) == 12 else 1, 1)
    booted = devices.forwarding
    ask_by_file(sm)
    assert Devices(sim).forwarding == booted


def test_a_stored_file_of_the_wrong_size_is_not_read(simulate: Simulate) -> None:
    sim = simulate(ring(4))
    sm = sim.opensm("-R", "lash")
    sm.stop()
    os.truncate(sm.folder / "osmlash-routing.cbor", 900 << 20)
    sm.restart()
    assert_sound(sim, sm)
    assert sm.lines("ignoring .*osmlash-routing.cbor: its size is not the one")

"""Who is protected from credit loops: clients on any SL, and members of multicast groups."""
import random

import pytest

from oracle import ALL_SLS, Group, Traffic, assert_sound, routings
from packets import (BROADCAST, DELETE, SET, WIRETAP, Attribute, exchange, group_lid, membership,
                     sets_sent)
from simulator import Simulate
from topology import fat_tree, ring, torus


def host_hops(traffic: Traffic) -> int:
    """Links between switches on the paths of all pairs of hosts."""
    hosts = {end: lids.start for end, lids in traffic.devices.lids.items() if end[1]}
    return sum(len(traffic.path(source, hosts[target], 0)) - 2
               for source in hosts for target in hosts if source != target)


def shortest_ring_hops(size: int) -> int:
    return size * sum(min(step, size - step) for step in range(size))


def test_any_sl_is_safe_on_every_sl(simulate: Simulate) -> None:
    sim = simulate(torus(5, 5))
    sm = sim.opensm("-R", "lash", options="osmlash.clients=any-sl")
    assert routings(sm.log)[0].clients == "any-sl"
    assert_sound(sim, sm, sls=ALL_SLS)
    assert not sm.lines("osmlash: warning:")


def test_path_sl_gives_shortest_paths_and_one_sl_for_both_ways(simulate: Simulate) -> None:
    sim = simulate(ring(12))
    traffic = assert_sound(sim, sim.opensm("-R", "lash", options="osmlash.clients=path-sl"))
    assert host_hops(traffic) == shortest_ring_hops(12)
    sls = traffic.devices.path_sls
    assert all(sl == sls[target, source] for (source, target), sl in sls.items())


def test_the_default_protects_every_client_even_on_longer_paths(simulate: Simulate) -> None:
    sim = simulate(ring(12))
    sm = sim.opensm("-R", "lash")
    assert routings(sm.log)[0].clients == "any-sl" and not sm.lines("osmlash: warning:")
    assert_sound(sim, sm)


def test_auto_is_refused_and_every_client_is_protected(simulate: Simulate) -> None:
    sim = simulate(ring(12))
    sm = sim.opensm("-R", "lash", options="osmlash.clients=auto")
    assert sm.lines('osmlash: error: ignoring option "osmlash.clients=auto"')
    assert routings(sm.log)[0].clients == "any-sl"
    assert_sound(sim, sm, errors=True)


def test_one_vl_is_used_where_it_serves_as_well(simulate: Simulate) -> None:
    sim = simulate(fat_tree(4, 2))
    sm = sim.opensm("-R", "lash", preload=[WIRETAP])
    assert routings(sm.log)[0].vls == 1
    assert assert_sound(sim, sm, sls=[0]).switch_vls == {0}
    assert Attribute.SL2VL not in {packet.attribute for packet in sets_sent(sm)}


@pytest.mark.parametrize("options", ["clients=any-sl", "clients=path-sl", "max_vls=1"])
def test_multicast_adds_no_loop_as_members_come_and_go(simulate: Simulate, options: str) -> None:
    topology = torus(5, 3)
    sim = simulate(topology)
    sm = sim.opensm("-R", "lash", options=f"osmlash.{options}")
    sm_lid = sim.lid("H0")
    sl_of = {BROADCAST: 0} | {bytes.fromhex(f"ff15{sl:028x}"): sl for sl in (1, 2, 5)}
    groups = {gid: Group(0, sl, frozenset()) for gid, sl in sl_of.items()}

    def toggle(host: str, gids: list[bytes]) -> None:
        packets = [membership(DELETE, sm_lid, topology.guid(host) + 1, gid, None)
                   if host in groups[gid].members else
                   membership(SET, sm_lid, topology.guid(host) + 1, gid,
                              None if gid == BROADCAST else sl_of[gid]) for gid in gids]
        for gid, answer in zip(gids, exchange(sim, packets, host)):
            lid = group_lid(answer) or groups[gid].lid  # the answer to a leave has none
            groups[gid] = Group(lid, sl_of[gid], groups[gid].members ^ {host})

    def check() -> None:
        sm.settle()
        assert_sound(sim, sm, [group for group in groups.values() if group.members])

    for host in topology.hosts:
        toggle(host, list(groups))
    check()
    dice = random.Random(1)
    for host in dice.sample(topology.hosts, 12):
        toggle(host, dice.sample(list(groups), 3))
    check()
    sim.change(sm, 'Unlink "S0"[1]', 'Unlink "S7"[3]')
    check()

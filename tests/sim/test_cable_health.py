"""Cables with errors, as OpenSM's own performance manager reads them. In fat_tree(4, 4), ports 3 to
6 of a leaf lead to the spines S4 to S7."""
from collections import Counter

import pytest

from devices import Devices
from lab.counters import FULL, PERFMGR, Counters
from operate import osmlash, used_by_hosts
from oracle import assert_sound
from simulator import Simulate
from test_status import samples, status
from topology import fat_tree

BAD = ("S1", 3)


@pytest.mark.races
def test_a_cable_that_stays_bad_is_held_until_it_is_released(simulate: Simulate) -> None:
    sim = simulate(fat_tree(4, 4))
    sm = sim.opensm("-R", "lash", conf=PERFMGR)
    first = Devices(sim).forwarding
    counters = Counters(sim, sm)
    counters.start()
    counters.read({BAD: FULL})
    sm.process.wait_until(lambda: samples(sm.folder)["cables_erring"] == 1, "a warning", 20)
    assert 'cable "S1" port 3 to "S4" port 2' in osmlash(sm, "status", code=1)
    assert Devices(sim).forwarding == first
    counters.read({BAD: 5000})
    counters.set(BAD, 0)  # as ibclearerrors does
    counters.read({BAD: 900})
    sm.process.wait_until(lambda: status(sm.folder)["held"], "a hold", 20)
    sm.settle()
    assert BAD not in used_by_hosts(assert_sound(sim, sm))

    sm.kill()
    sm.restart()
    assert [hold["cause"] for hold in status(sm.folder)["held"]] == ["errors"]
    assert BAD not in used_by_hosts(assert_sound(sim, sm))
    osmlash(sm, "release", "S1:3")
    assert Devices(sim).forwarding == first


def test_old_and_allowed_errors_raise_no_warning(simulate: Simulate) -> None:
    topology = fat_tree(4, 4)
    sim = simulate(topology)
    sm = sim.opensm("-R", "lash", conf=PERFMGR)
    counters = Counters(sim, sm)
    counters.set(BAD, 30_000)
    counters.start()
    for _ in range(6):
        counters.read({end: 1 for cable in topology.cables for end in cable})
    counters.read_until(lambda _: True, "the status followed")
    assert osmlash(sm, "status").startswith("ok") and not sm.lines("errors a minute")


def test_errors_everywhere_hold_no_more_than_the_cap(simulate: Simulate) -> None:
    topology = fat_tree(4, 4)
    sim = simulate(topology)
    sm = sim.opensm("-R", "lash", conf=PERFMGR)
    counters = Counters(sim, sm)
    counters.start()
    errors = {near: 1000 for near, _ in topology.cables}
    counters.read_until(lambda now: len(now["held"]) == 16, "all had stayed bad", errors)
    sm.settle()
    out = [hold for hold in status(sm.folder)["held"] if not hold["in_use"]]
    assert set(Counter(end["name"] for hold in out for end in hold["ends"]).values()) == {1}
    tables = assert_sound(sim, sm).devices.forwarding
    counters.read({end: 9000 for end in list(errors)[::-2]})
    counters.read_until(lambda _: True, "the status followed", errors)
    assert Devices(sim).forwarding == tables


def test_without_perfmgr_the_status_says_how_to_turn_it_on(simulate: Simulate) -> None:
    sm = simulate(fat_tree(2, 2)).opensm("-R", "lash,no_fallback")
    assert "`perfmgr TRUE`" in osmlash(sm, "status")
    assert sm.lines("osmlash: .*'no_fallback'\" is harmless")

"""Cables that go, return and flap. In fat_tree(4, 3), port 3 of leaf S1 leads to spine S4."""
import pytest

from devices import Devices
from operate import osmlash, used_by_hosts
from oracle import assert_sound
from simulator import OpenSm, Simulate, Simulator
from test_status import samples, status
from topology import fat_tree

CABLE = r'osmlash: .*cable "S1" port 3 to "S4" port 2 \(0x\w{16}, 0x\w{16}\)'


def change(sim: Simulator, sm: OpenSm, command: str) -> None:
    """OpenSM ignores a switch's traps after a burst of them, and then needs its periodic sweep."""
    with sm.sweep():
        sim.console(command)
        sm.console("resweep light")


def flap(sim: Simulator, sm: OpenSm, place: str = '"S1"[3]') -> None:
    change(sim, sm, f"Unlink {place}")
    change(sim, sm, f"ReLink {place}")


def test_twenty_flaps_move_routes_three_times(simulate: Simulate) -> None:
    sim = simulate(fat_tree(4, 3))
    sm = sim.opensm("-R", "lash")
    tables = [Devices(sim).forwarding]
    for command in ['Unlink "S1"[3]', 'ReLink "S1"[3]'] * 20:
        change(sim, sm, command)
        tables.append(Devices(sim).forwarding)
    assert tables[0] == tables[2] != tables[1] and tables[3:] == [tables[1]] * 38
    moved = sum(tables[1][entry] != port for entry, port in tables[0].items())
    assert sm.lines(f"{CABLE} went down; this sweep moves {moved} entries")
    assert sm.lines(f"{CABLE} returned; this sweep moves {moved} entries")
    assert sm.lines(f"{CABLE} has failed 3 times and is held out of use for 600 s")
    metrics = samples(sm.folder)
    assert (metrics["cables_held"], metrics["entries_moved_total"]) == (1, 3 * moved)
    assert "20 failures" in osmlash(sm, "status", code=1)

    assert "nothing there is held" in osmlash(sm, "release", "S2", code=1)
    assert "is released" in osmlash(sm, "release", "S4:2")
    assert assert_sound(sim, sm).devices.forwarding == tables[0]
    osmlash(sm, "status")


@pytest.mark.races
def test_a_hold_ends_by_itself(simulate: Simulate) -> None:
    sim = simulate(fat_tree(4, 3))
    sm = sim.opensm("-R", "lash", options="osmlash.flap_hold=2")
    flap(sim, sm)
    flap(sim, sm)
    sm.wait_for(f"{CABLE} is no longer held; this sweep moves [1-9]")
    sm.settle()
    assert ("S1", 3) in used_by_hosts(assert_sound(sim, sm))


def test_reboots_are_no_flaps(simulate: Simulate) -> None:
    topology = fat_tree(4, 3)
    sim = simulate(topology)
    sm = sim.opensm("-R", "lash")
    first = Devices(sim).forwarding
    for place in ('"S1"[3]', '"S4"', '"S1"', '"H5"', '"H5"'):
        flap(sim, sm, place)
        assert status(sm.folder)["held"] == []
    assert assert_sound(sim, sm).devices.forwarding == first
    assert sm.lines(rf'switch "S4" \({topology.guid("S4"):#018x}\) went down; .* moves [1-9]')
    assert sm.lines('switch "S4" .* returned')
    assert len(sm.lines('cable "S2" port 2 to "H5" port 1 .* went down')) == 2


def test_what_is_down_or_slow_is_shown_until_it_is_released(simulate: Simulate) -> None:
    topology = fat_tree(4, 3).add("S2-S4", "1xSDR")
    sim = simulate(topology)
    sm = sim.opensm("-R", "lash")
    sim.change(sm, 'Unlink "S1"[3]')
    sim.change(sm, 'Unlink "S6"')
    assert len(sm.lines('warning: cable "S2" port 6 .* slow: it runs at 1xSDR, .* 4xSDR')) == 1
    metrics = samples(sm.folder)
    assert (metrics["cables_down"], metrics["switches_down"], metrics["cables_slow"]) == (1, 1, 1)
    screen = osmlash(sm, "status", code=1)
    assert all(text in screen for text in ('switch "S6"', 'cable "S1" port 3', "1xSDR", "To do"))

    down = status(sm.folder)["down"]
    sm.restart()
    assert status(sm.folder)["down"] == down
    osmlash(sm, "release", "S6")
    assert [[end["name"] for end in part["ends"]] for part in status(sm.folder)["down"]
            ] == [["S1", "S4"]]
    osmlash(sm, "release", "--all")
    assert status(sm.folder)["down"] == []

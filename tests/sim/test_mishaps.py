"""Situations in which stock engines have been reported to crash or to fill the log."""
from concurrent.futures import ThreadPoolExecutor

import pytest

from oracle import assert_sound, routings
from packets import Attribute, exchange, path_query, succeeded
from simulator import Simulate
from topology import fat_tree, ring

SWEEP_ENDED = "SUBNET UP|Errors during initialization"


@pytest.mark.parametrize("from_the_start", [False, True], ids=["later", "from the start"])
@pytest.mark.parametrize("silent, attribute", [
    ('"S3"', 0),
    ('"S3"', Attribute.SWITCH_INFO),
    ('"S3"', Attribute.PORT_INFO),
    ('"S3"', Attribute.FORWARDING),
    ('"H3"', Attribute.PORT_INFO),
], ids=["switch", "SwitchInfo", "PortInfo", "forwarding table", "host port"])
def test_a_node_stops_answering(simulate: Simulate, silent: str, attribute: int,
                                from_the_start: bool) -> None:
    sim = simulate(ring(8))
    silence = f"Error {silent} 100 {attribute:d}"
    if from_the_start:
        sim.console(silence)
    sm = sim.opensm("-R", "lash", wait=not from_the_start)
    since = 0 if from_the_start else len(sm.log)
    sim.console(silence)
    sim.console('Unlink "S6"[1]')
    sm.wait_for(SWEEP_ENDED, since)
    sim.console(f"Error {silent} 0")
    sim.change(sm, 'ReLink "S6"[1]')
    sm.hangup()
    assert routings(sm.log)[-1][1:3] == (8, 8)
    assert_sound(sim, sm, lost_tables=True)


def test_path_queries_for_a_switch_that_is_being_added(simulate: Simulate) -> None:
    sim = simulate(ring(8))
    sm = sim.opensm("-R", "lash", options="osmlash.clients=path-sl")
    own, switch, host = sim.lid("H0"), sim.lid("S4"), sim.lid("H4")
    queries = [path_query(own, *pair) for pair in ((own, switch), (switch, own), (host, switch))]
    outcomes = set()
    with ThreadPoolExecutor(1) as pool:
        flapping = pool.submit(lambda: [sim.change(sm, f'{verb} "S4"[1]', f'{verb} "S4"[2]')
                                        for verb in ("Unlink", "ReLink") * 4])
        while not flapping.done():
            outcomes |= set(map(succeeded, exchange(sim, queries * 100)))
        flapping.result()
    assert outcomes == {False, True}
    assert_sound(sim, sm, lost_tables=True)  # S4 can go in the middle of a sweep


def test_a_leaf_is_plugged_in_later(simulate: Simulate) -> None:
    sim = simulate(fat_tree(4, 2))
    sim.console('Unlink "S3"')
    sm = sim.opensm("-R", "lash")
    assert routings(sm.log)[-1][1:3] == (5, 6)
    sim.change(sm, 'ReLink "S3"')
    assert routings(sm.log)[-1][1:3] == (6, 8)
    assert_sound(sim, sm)


def test_an_uncabled_manager_does_not_fill_the_log(simulate: Simulate) -> None:
    sim = simulate(ring(5))
    sm = sim.opensm("-R", "lash")
    sim.console('Unlink "H0"')
    counts = []
    for _ in range(8):
        sm.console("resweep heavy")
        sm.settle()
        counts.append(len(sm.lines("osmlash:")))
    assert sm.lines("SM port is down")
    assert counts[-1] == counts[1]
    sim.console('ReLink "H0"')
    sm.hangup()
    assert_sound(sim, sm)

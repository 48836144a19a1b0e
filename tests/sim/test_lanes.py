"""SL2VL and VL arbitration tables reach the devices without -Q."""
import re

import pytest

from devices import Devices
from oracle import Traffic, assert_sound, routings
from packets import WIRETAP, Attribute, sets_sent
from simulator import Simulate
from topology import fat_tree, ring

CLIENTS = pytest.mark.parametrize("clients", ["any-sl", "path-sl"])
TABLES = {Attribute.SL2VL, Attribute.VL_ARBITRATION, Attribute.FORWARDING}
ACTIVE = 4


def numbers_after(label: str, text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", re.findall(f"{label}(.*)", text)[0])]


@CLIENTS
@pytest.mark.parametrize("preloaded", [list(range(15, -1, -1)), [0] * 16], ids=["reversed", "zero"])
def test_replaces_hostile_tables(simulate: Simulate, preloaded: list[int], clients: str) -> None:
    sim = simulate(ring(8))
    Devices(sim).preload_sl2vl(preloaded)
    stock = sim.opensm("-R", "lash", plugin=False)
    assert Traffic(Devices(sim)).faults != []
    stock.stop()

    sm = sim.opensm("-R", "lash", options=f"osmlash.clients={clients}")
    traffic = assert_sound(sim, sm)
    assert len(traffic.switch_vls) > 1
    for node, port, out in [("S3", 3, 1), ("S3", 2, 1), ("S3", 0, 2), ("S3", 1, 3), ("H3", 0, 1)]:
        lid = sim.lid(node)
        device = sim.run("smpquery", "sl2vl", str(lid), str(out)).stdout
        cache = sim.run("saquery", "SL2VL", f"{lid}/{port}/{out}" if node == "S3" else str(lid))
        assert (numbers_after(rf"in +{port}, out +\d+:", device)
                == numbers_after(r"\tVL:", cache.stdout) == traffic.devices.sl2vl[node, port, out])


def test_a_single_lane_routing_survives_hostile_tables(simulate: Simulate) -> None:
    sim = simulate(fat_tree(4, 2))
    Devices(sim).preload_sl2vl(range(15, -1, -1))
    assert_sound(sim, sim.opensm("-R", "lash"), sls=[0])


@CLIENTS
def test_no_lane_in_use_is_starved(simulate: Simulate, clients: str) -> None:
    sim = simulate(ring(8))
    traffic = assert_sound(sim, sim.opensm("-R", "lash", options=f"osmlash.clients={clients}"))
    high, low = (traffic.devices.arbitration(priority) for priority in (True, False))
    for end in traffic.devices.peer:
        used = {vl for at, vl in traffic.buffers if at == end}
        assert used <= high[end] or (used <= low[end] and not used & high[end]), end


def test_tables_go_out_before_any_port_is_active(simulate: Simulate) -> None:
    sent = sets_sent(simulate(ring(8)).opensm("-R", "lash", preload=[WIRETAP]))
    first_active = [packet.port_state for packet in sent].index(ACTIVE)
    assert TABLES <= {packet.attribute for packet in sent[:first_active]}
    assert not TABLES & {packet.attribute for packet in sent[first_active:]}


def test_the_other_effects_of_qos_stay_off(simulate: Simulate) -> None:
    answers = []
    for plugin in (False, True):
        sim = simulate(ring(8))
        sm = sim.opensm("-R", "lash", plugin=plugin,
                        partitions="Default=0x7fff,ipoib,sl=3:ALL=full;\n")
        assert plugin == bool(routings(sm.log))
        answers.append([sim.run("saquery", what).stdout for what in ("-c", "MCMR")])
    assert answers[0] == answers[1]


@pytest.mark.parametrize("args", ["", "-A", "-Q"])
def test_an_unchanged_fabric_is_sent_no_table(simulate: Simulate, args: str) -> None:
    sim = simulate(ring(8))
    sm = sim.opensm("-R", "lash", *args.split(), preload=[WIRETAP])
    before = len(sets_sent(sm))
    sm.hangup()
    sm.hangup()
    assert [packet for packet in sets_sent(sm)[before:] if packet.attribute in TABLES] == []
    assert_sound(sim, sm)


@pytest.mark.parametrize("node", ["S3", "H3"])
@pytest.mark.parametrize("attribute", [Attribute.SL2VL, Attribute.VL_ARBITRATION])
def test_a_lost_table_is_sent_again(simulate: Simulate, node: str, attribute: Attribute) -> None:
    sim = simulate(ring(8))
    Devices(sim).preload_sl2vl([15] * 16)
    sim.console(f'Error "{node}" 100 {attribute:d}')
    sm = sim.opensm("-R", "lash", wait=False)
    sm.wait_for("SUBNET UP|Errors during initialization")
    sim.console(f'Error "{node}" 0')
    sm.console("resweep light")  # as the periodic sweep would
    sm.settle()
    devices = assert_sound(sim, sm, errors=True).devices
    weighted = devices.arbitration(high=False)
    assert weighted[node, 1] == weighted[node.replace("3", "4"), 1]


def test_a_switch_that_lost_its_tables_while_away_gets_them_back(simulate: Simulate) -> None:
    sim = simulate(ring(8))
    sm = sim.opensm("-R", "lash")
    sim.change(sm, 'Unlink "S3"[1]', 'Unlink "S3"[2]')
    Devices(sim, "H3").preload_sl2vl([15] * 16)
    sim.change(sm, 'ReLink "S3"')
    assert_sound(sim, sm)


@CLIENTS
def test_a_host_with_a_single_vl_does_not_lower_the_budget(simulate: Simulate,
                                                           clients: str) -> None:
    sim = simulate(ring(8).add("H8-S2", "1xSDR"))
    sm = sim.opensm("-R", "lash", options=f"osmlash.clients={clients}", preload=[WIRETAP])
    traffic = assert_sound(sim, sm)
    assert traffic.devices.data_vls["S2", 4] == 1
    assert len(traffic.switch_vls) > 1


def test_a_switch_link_with_a_single_vl_is_respected(simulate: Simulate) -> None:
    sim = simulate(ring(8).add("S8:1-S2", "1xSDR").add("S8-S6 H8-S8"))
    sm = sim.opensm("-R", "lash", preload=[WIRETAP])
    assert assert_sound(sim, sm).devices.data_vls["S8", 1] == 1

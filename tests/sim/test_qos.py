"""Life beside OpenSM's own QoS settings."""
import pytest

from devices import Devices
from oracle import Traffic, assert_sound, routings
from packets import WIRETAP, Attribute, sets_sent
from simulator import Simulate
from topology import fat_tree, ring

DROPS = ["qos TRUE", "qos_max_vls 2", "qos_sl2vl 0,1" + ",15" * 14]


def vls_of_sl(traffic: Traffic, sl: int) -> set[int]:
    """The VLs that this SL takes between switches, on the paths between hosts."""
    hosts = {end: lids.start for end, lids in traffic.devices.lids.items() if end[1]}
    return {vl for source in hosts for target in hosts
            for _, vl in traffic.path(source, hosts[target], sl)[1:-1]}


def test_qos_options_do_nothing_while_qos_is_off(simulate: Simulate) -> None:
    filled = [f"qos_{kind}{option}" for kind in ("", "ca_", "swe_", "sw0_", "rtr_")
              for option in ("max_vls 1", "high_limit 255", "vlarb_high 0:255", "vlarb_low 0:0",
                             "sl2vl 0" + ",15" * 15)]
    tables = []
    for conf in (["qos FALSE"], ["qos FALSE", *filled]):
        sim = simulate(ring(5))
        devices = assert_sound(sim, sim.opensm("-R", "lash", conf=conf)).devices
        tables.append((devices.sl2vl, devices.arbitration(True), devices.arbitration(False)))
    assert tables[0] == tables[1]


@pytest.mark.parametrize("clients", ["any-sl", "path-sl"])
@pytest.mark.parametrize("conf", [["qos TRUE"], ["qos TRUE", "qos_sl2vl 0,1,2,3"]],
                         ids=["defaults", "four entries"])
def test_the_two_writers_agree(simulate: Simulate, conf: list[str], clients: str) -> None:
    sim = simulate(ring(8))
    sm = sim.opensm("-R", "lash", conf=conf, options=f"osmlash.clients={clients}",
                    preload=[WIRETAP])
    before = len(sets_sent(sm))
    sm.hangup()
    assert Attribute.SL2VL not in {packet.attribute for packet in sets_sent(sm)[before:]}
    assert_sound(sim, sm)


def test_each_class_keeps_lanes_of_its_own(simulate: Simulate) -> None:
    sim = simulate(ring(5))
    sm = sim.opensm("-R", "lash", conf=["qos TRUE", "qos_sl2vl " + ",".join(["0,1,2,3"] * 4)])
    traffic = assert_sound(sim, sm)
    lanes = [vls_of_sl(traffic, sl) for sl in range(4)]
    assert sum(map(len, lanes)) == len(set().union(*lanes)) == 8


def test_one_lane_leaves_the_operators_tables_as_they_are(simulate: Simulate) -> None:
    tables = []
    for plugin in (False, True):
        sim = simulate(fat_tree(4, 2))
        sm = sim.opensm("-R", "lash", plugin=plugin, conf=[*DROPS, "qos_vlarb_low 0:64,1:192"])
        devices = Devices(sim)
        tables.append((devices.sl2vl, devices.arbitration(True), devices.arbitration(False)))
    assert_sound(sim, sm, sls=[0, 1])
    assert tables[0] == tables[1]


def test_deliberate_drops_stay(simulate: Simulate) -> None:
    sim = simulate(ring(5))
    traffic = assert_sound(sim, sim.opensm("-R", "lash", conf=DROPS), sls=[0, 1])
    assert {tuple(table[2:]) for table in traffic.devices.sl2vl.values()} == {(15,) * 14}


def test_the_sl_of_a_partition_is_kept(simulate: Simulate) -> None:
    sim = simulate(ring(5))
    sm = sim.opensm("-R", "lash", "-Q", partitions="Default=0x7fff,ipoib,sl=3:ALL=full;\n")
    assert set(assert_sound(sim, sm).devices.path_sls.values()) == {3}


def test_the_sl_of_a_policy_is_kept(simulate: Simulate) -> None:
    sim = simulate(ring(5))
    sm = sim.opensm("-R", "lash", "-Q")
    (sm.folder / "qos-policy.conf").write_text("qos-ulps\ndefault : 2\nend-qos-ulps\n")
    sm.hangup()
    assert set(assert_sound(sim, sm).devices.path_sls.values()) == {2}


@pytest.mark.parametrize("sl2vl", ["0" + ",15" * 15, "0" + ",0" * 15, "15" + ",1" * 15],
                         ids=["drops layers", "merges layers", "drops SL 0"])
def test_routing_wins_over_a_setting_that_would_break_it(simulate: Simulate, sl2vl: str) -> None:
    sim = simulate(ring(12))
    sm = sim.opensm("-R", "lash", conf=["qos TRUE", f"qos_sl2vl {sl2vl}"],
                    options="osmlash.clients=path-sl")
    assert routings(sm.log)[0].sls > 1
    assert_sound(sim, sm)
    assert sm.lines("osmlash: warning: .*qos_sl2vl")


def test_a_lane_that_the_operator_gave_no_weight_is_not_starved(simulate: Simulate) -> None:
    sim = simulate(ring(5))
    sm = sim.opensm("-R", "lash", conf=["qos TRUE", "qos_sl2vl 0" + ",0" * 15,
                                        "qos_vlarb_high 0:0", "qos_vlarb_low 0:64"])
    traffic = assert_sound(sim, sm)
    high, low = (traffic.devices.arbitration(priority) for priority in (True, False))
    assert len(traffic.switch_vls) > 1
    assert [(end, vl) for end, vl in traffic.buffers if vl not in high[end] | low[end]] == []

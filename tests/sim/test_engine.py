"""The plugin serves `-R lash` however it is asked for, and nothing else."""
import pytest

from devices import Devices
from oracle import ALL_SLS, Traffic, assert_sound, routings, verbs
from packets import WIRETAP, Attribute, sets_sent
from simulator import ROOT, Simulate
from topology import Topology, fat_tree, ring, torus


def test_the_oracle_finds_the_faults_of_stock_engines(simulate: Simulate) -> None:
    sim = simulate(ring(6))
    sm = sim.opensm("-R", "lash", plugin=False)
    assert Traffic(Devices(sim)).faults == []
    assert "credit loop" in Traffic(Devices(sim), unasked_sls=[0]).faults[0]
    assert "drops packets" in Traffic(Devices(sim), ALL_SLS).faults[0]
    sm.console("sweep off")
    sim.console('Unlink "S2"[1]')
    assert any("does not reach" in fault for fault in Traffic(Devices(sim)).faults)


@pytest.mark.parametrize("args, conf", [
    ("-R lash", ""),
    ("-R lash,no_fallback", ""),
    ("-R ftree,lash", ""),
    ("-R lash,minhop", ""),
    ("-R lash -A", ""),
    ("", "routing_engine lash"),
])
def test_serves_lash_across_sighup(simulate: Simulate, args: str, conf: str) -> None:
    sim = simulate(ring(8))
    sm = sim.opensm(*args.split(), conf=[conf], options="osmlash.clients=path-sl")
    first = routings(sm.log)[0]
    assert (first.verb, first.switches, first.hosts) == ("routed", 8, 8)
    assert sm.status()["Routing Engine"] == "lash"
    before = assert_sound(sim, sm).devices
    assert len(set(before.path_sls.values())) == first.sls > 1

    assert verbs(sm.hangup()) <= {"kept"}
    assert assert_sound(sim, sm).devices.path_sls == before.path_sls


def test_the_example_configuration_works(simulate: Simulate) -> None:
    sim = simulate(ring(5))
    sm = sim.opensm(conf=(ROOT / "opensm.conf.example").read_text().splitlines())
    assert_sound(sim, sm)


@pytest.mark.parametrize("engines", ["minhop", "updn", "ftree,lash"])
def test_leaves_another_engine_alone(simulate: Simulate, engines: str) -> None:
    tables = []
    for plugin in (False, True):
        sim = simulate(fat_tree(4, 2))
        sm = sim.opensm("-R", engines, plugin=plugin, preload=[WIRETAP])
        assert routings(sm.log) == []
        assert Attribute.SL2VL not in {sent.attribute for sent in sets_sent(sm)}
        tables.append(Devices(sim).forwarding)
    assert tables[0] == tables[1]


@pytest.mark.parametrize("clients", ["any-sl", "path-sl"])
def test_honours_lash_start_vl(simulate: Simulate, clients: str) -> None:
    sim = simulate(ring(8))
    sm = sim.opensm("-R", "lash", conf=["lash_start_vl 3"], options=f"osmlash.clients={clients}")
    assert min(assert_sound(sim, sm).switch_vls) == 3


def test_names_its_bad_options_and_ignores_those_of_others(simulate: Simulate) -> None:
    sim = simulate(ring(8))
    sm = sim.opensm("-R", "lash", other_plugins=["osmlash_probe"],
                    options="--db other.db osmlash.max_vls=1 osmlash.colour=red osmlash.threads=x")
    assert (sm.folder / "probe.json").exists()
    complaints = "\n".join(sm.lines("osmlash: error:"))
    assert "osmlash.colour" in complaints and "osmlash.threads" in complaints
    assert "other.db" not in complaints
    assert assert_sound(sim, sm, sls=[0], errors=True).switch_vls == {0}


@pytest.mark.parametrize("max_op_vls, vls", [(1, 1), (2, 2), (3, 4), (4, 8)])
def test_stays_within_max_op_vls(simulate: Simulate, max_op_vls: int, vls: int) -> None:
    sim = simulate(torus(5, 4))
    sm = sim.opensm("-R", "lash", conf=[f"max_op_vls {max_op_vls}"])
    assert routings(sm.log)[0].vls <= vls
    assert set(assert_sound(sim, sm).devices.data_vls.values()) == {vls}


def test_spreads_the_lids_of_a_port_over_the_spines(simulate: Simulate) -> None:
    sim = simulate(fat_tree(3, 4))
    devices = assert_sound(sim, sim.opensm("-R", "lash", "--lmc", "2")).devices
    assert {devices.forwarding["S0", lid] for lid in devices.lids["H5", 1]} == {3, 4, 5, 6}


def test_uses_all_parallel_cables_and_favours_the_fast_one(simulate: Simulate) -> None:
    hosts = " ".join(f"H{n}-S{n // 10}" for n in range(20))
    sim = simulate(Topology(hosts).add("S0:11-S1:11 S0:12-S1:12").add("S0:13-S1:13", "4xQDR"))
    devices = assert_sound(sim, sim.opensm("-R", "lash")).devices
    ports = [devices.forwarding["S0", devices.lids[f"H{n}", 1].start] for n in range(10, 20)]
    assert ports.count(13) > ports.count(11) + ports.count(12)
    assert set(ports) == {11, 12, 13}


@pytest.mark.parametrize("cables, host", [
    ("H0-S0 H1-S0", "H0"),
    ("H0-S0 S0-S0 H1-S0", "H0"),
    ("H0-S0 S0-S1 S1-S1 S1-S2 S2-S0 H1-S1", "H0"),
    ("S0-S1 S1-S2 S2-S0", "S0"),
    (" ".join(f"S{n}-S{(n + 1) % 6} H{n}-S{n}" for n in range(6)), "S2"),
], ids=["one switch", "self-cabled", "self-cabled in a ring", "no host", "SM on a switch"])
def test_routes_odd_fabrics(simulate: Simulate, cables: str, host: str) -> None:
    sim = simulate(Topology(cables))
    sm = sim.opensm("-R", "lash,no_fallback", host=host)
    sm.hangup()
    assert_sound(sim, sm)


def test_two_hosts_back_to_back(simulate: Simulate) -> None:
    sim = simulate(Topology("H0-H1"))
    sm = sim.opensm("-R", "lash,no_fallback")
    sm.hangup()
    assert Traffic(Devices(sim)).faults == []
    assert not sm.lines("osmlash: error:")

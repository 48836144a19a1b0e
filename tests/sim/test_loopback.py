"""LIDs for uncabled ports, under the simulator and the real opensm."""
import re
from collections.abc import Sequence
from pathlib import Path

import pytest

from fake_host import STAND_IN, FakeHost, Port, active
from simulator import OpenSm, Simulate, Simulator, Topology

GIVEN = "osmlash: loopback: uncabled .* now has"
POLL = ["sweep_interval 1"]
# Programs attach to port 1, so it is port 2 of H0 that has the cable.
HALF_CABLED = Topology("H0:2-S0 H1-S0 H2-S0")
PLUG_IN = 'Link "H0"[1] "S0"[8]'


def ibstat(sim: Simulator) -> tuple[int, ...]:
    """The base LID, LMC and SM LID of H0's first port."""
    text = sim.run("ibstat", host="H0").stdout
    return tuple(int(re.findall(rf"{field}: (\d+)", text)[0])
                 for field in ("Base lid", "LMC", "SM lid"))


def fabric_lids(sim: Simulator) -> list[int]:
    """Those of HALF_CABLED, without the port that starts uncabled."""
    return [sim.lid("H0", 2), *map(sim.lid, ("H1", "H2", "S0"))]


def assert_joined(sim: Simulator) -> None:
    assert "State: Active" in sim.run("ibstat", host="H0").stdout
    assert sorted([sim.lid("H0"), *fabric_lids(sim)]) == [1, 2, 3, 4, 5]


def start_uncabled(sim: Simulator, *args: str, conf: Sequence[str] = ()) -> OpenSm:
    manager = sim.opensm(*args, conf=conf, host="H0", wait=False)
    manager.wait_for(GIVEN)
    return manager


def start_beside(sim: Simulator, host: FakeHost, *args: str, conf: Sequence[str] = (),
                 wait: bool = True) -> OpenSm:
    """An opensm on H0's simulated port, which sees the adapters of `host` as well."""
    return sim.opensm(*args, conf=conf, host="H0", preload=[STAND_IN], env=host.env, wait=wait)


def test_command_on_a_lone_adapter(simulate: Simulate) -> None:
    sim = simulate(Topology("H0"))
    assert ibstat(sim) == (0, 0, 0)
    assert "now has LID 1" in sim.osmlash("loopback").stdout
    assert "already has" in sim.osmlash("loopback").stdout
    assert ibstat(sim) == (1, 0, 1)
    sim.osmlash("loopback", "--clear")
    assert ibstat(sim) == (0, 0, 0)


def test_command_then_the_cable_goes_in(simulate: Simulate) -> None:
    sim = simulate(HALF_CABLED)
    master = sim.opensm(host="H1", plugin=False)
    before = fabric_lids(sim)
    assert ibstat(sim) == (0, 0, 0)
    sim.osmlash("loopback", host="H0")
    assert ibstat(sim) == (5, 0, 5)
    sim.change(master, PLUG_IN)
    assert_joined(sim)
    assert fabric_lids(sim) == before


def test_plugin_on_a_lone_adapter_keeps_watch_quietly(simulate: Simulate) -> None:
    sim = simulate(Topology("H0"))
    assert ibstat(sim) == (0, 0, 0)
    sm = start_uncabled(sim, "-l", "2", conf=POLL)
    assert ibstat(sim) == (4, 2, 4)
    since = len(sm.log)
    for _ in range(3):
        sm.console("resweep heavy")
        sm.settle()
    assert not sm.lines("osmlash", since)
    sim.console('Clear "H0"[1]')
    sm.wait_for(GIVEN, since)
    assert ibstat(sim) == (4, 2, 4)


def test_a_single_sweep_is_enough(simulate: Simulate, tmp_path: Path) -> None:
    host = FakeHost(tmp_path, {"mlx5_0.1": Port(m_key=7, protection=2)})
    sim = simulate(Topology("H0-S0"))
    sm = start_beside(sim, host, "--once", conf=["m_key 7", *POLL], wait=False)
    sm.ended = True
    sim.process.wait_until(lambda: sm.process.exit_code is not None, "opensm left")
    assert sm.process.exit_code == 0 and host["mlx5_0.1"].lid == 3


def test_turned_off(simulate: Simulate) -> None:
    sim = simulate(Topology("H0"))
    sm = sim.opensm(options="osmlash.loopback=off", wait=False)
    sm.wait_for("SM port is down")
    sm.settle()
    sm.stop()
    assert ibstat(sim) == (0, 0, 0)


def test_plugin_joins_another_master_and_takes_over(simulate: Simulate) -> None:
    sim = simulate(HALF_CABLED)
    master = sim.opensm("-p", "9", host="H1", plugin=False)
    before = fabric_lids(sim)
    assert ibstat(sim) == (0, 0, 0)
    sm = start_uncabled(sim, conf=[*POLL, "sminfo_polling_timeout 200", "polling_retry_number 2"])
    assert ibstat(sim) == (5, 0, 5)
    sim.change(master, PLUG_IN)
    sm.wait_for("Entering STANDBY")
    assert_joined(sim)
    master.stop()
    sm.wait_for("SUBNET UP")
    assert_joined(sim)
    assert fabric_lids(sim) == before


@pytest.mark.parametrize("args", [[], ["-r"]])
def test_plugin_becomes_master_when_the_cable_goes_in(simulate: Simulate, args: list[str]) -> None:
    sim = simulate(HALF_CABLED)
    sm = start_uncabled(sim, *args)
    assert ibstat(sim) == (1, 0, 1)
    sim.console(PLUG_IN)
    sm.hangup()
    assert_joined(sim)
    assert sim.lid("H0") == 1


def test_a_lid_chosen_blind_does_not_displace_a_running_host(simulate: Simulate) -> None:
    sim = simulate(Topology("H0 H1-S0 H2-S0"))
    sim.opensm(host="H1", plugin=False).stop()
    before = [sim.lid(node) for node in ("H1", "H2", "S0")]
    sm = start_uncabled(sim)
    assert sim.lid("H0") in before
    sim.console(PLUG_IN)
    assert "joins it with LID 4" in sm.hangup()
    assert [sim.lid(node) for node in ("H1", "H2", "S0", "H0")] == [*before, 4]


@pytest.mark.races
def test_all_adapters_beside_a_master(simulate: Simulate, tmp_path: Path) -> None:
    sim = simulate(Topology("H0-S0 H1-S0 H2"))
    host = FakeHost(tmp_path, {"mlx5_0.1": Port(), "mlx5_0.2": Port(lid=8, lmc=1, sm_lid=8),
                               "mlx5_1.1": Port(ethernet=1), "mlx5_1.2": active(40),
                               "mlx5_2.1": Port(m_key=7)})
    sm = start_beside(sim, host, "-l", "1", "-R", "updn", conf=POLL)
    sm.wait_for("no LID for mlx5_2 port 1: .*M_Key")
    assert sorted(map(sim.lid, ("H0", "H1", "S0"))) == [2, 4, 6]
    given = host["mlx5_0.1"].address
    assert given == (10, 1, sim.lid("H0"))

    # Neither of these causes a heavy sweep.
    since = len(sm.log)
    host["mlx5_0.1"] = Port()
    host["mlx5_3.1"] = Port()
    sm.wait_for("mlx5_0 port 1 now has", since)
    sm.wait_for("mlx5_3 port 1 now has", since)
    assert host["mlx5_0.1"].address == given and not sm.lines("SUBNET UP", since)

    sim.change(sm, 'Link "H2"[1] "S0"[8]')
    lids = [*map(sim.lid, ("H0", "H1", "H2", "S0")),
            *(host[name].lid for name in ("mlx5_0.1", "mlx5_0.2", "mlx5_3.1"))]
    assert len({lid // 2 for lid in lids}) == len(lids)
    assert [host[name].sets for name in ("mlx5_0.2", "mlx5_1.1", "mlx5_1.2")] == [0, 0, 0]
    assert len(sm.lines("M_Key")) == 1


def test_lids_outlast_a_reboot_with_the_sm_port_down(simulate: Simulate, tmp_path: Path) -> None:
    sim = simulate(Topology("H0"))
    host = FakeHost(tmp_path, {"mlx5_1.1": Port()})
    sm = start_beside(sim, host, wait=False)
    sm.wait_for("mlx5_1 port 1 now has LID 2")
    sm.stop()
    assert not (sm.folder / "guid2lid").read_text()  # it may be another opensm's
    sim.console('Clear "H0"[1]')
    host["mlx5_1.1"] = host["mlx5_0.1"] = Port()
    sm.start()
    sm.wait_for("mlx5_1 port 1 now has")
    assert [sim.lid("H0"), host["mlx5_1.1"].lid, host["mlx5_0.1"].lid] == [1, 2, 3]


def test_a_fabric_found_after_a_restart_leaves_our_lids_free(
        simulate: Simulate, tmp_path: Path) -> None:
    sim = simulate(Topology("H0 H1-S0"))
    sm = start_beside(sim, FakeHost(tmp_path, {"mlx5_0.1": Port()}), wait=False)
    sm.wait_for("mlx5_0 port 1 now has LID 2")
    sm.stop()
    sim.console(PLUG_IN)
    sm.start()
    sm.wait_up()
    assert sorted(map(sim.lid, ("H0", "H1", "S0"))) == [1, 3, 4]


def test_a_damaged_record_is_named_and_replaced(simulate: Simulate, tmp_path: Path) -> None:
    record = tmp_path / "osmlash-loopback-lids"
    record.write_text("osmlash-loopback 1\n0x12 zero\n")
    sm = simulate(Topology("H0")).opensm(folder=tmp_path, wait=False)
    sm.wait_for(GIVEN)
    sm.stop()
    assert sm.lines(f"warning: .*{record}")
    assert record.read_text() == "osmlash-loopback 1\n0x0002c90000000101 1\n"


def twin_of_h2(topology: Topology, folder: Path) -> FakeHost:
    """A stand-in's port cannot be cabled, so it shares its GUID with H2, which can."""
    return FakeHost(folder, {"mlx5_0.1": Port(guid=topology.guid("H2") + 1)})


def plug_in_twin(sim: Simulator, sm: OpenSm, host: FakeHost) -> None:
    sim.console(f'Baselid "H2"[1] {host["mlx5_0.1"].lid}')
    sim.change(sm, 'Link "H2"[1] "S0"[7]')


@pytest.mark.parametrize("grown", [False, True])
def test_no_duplicate_after_reassignment(simulate: Simulate, tmp_path: Path, grown: bool) -> None:
    topology = Topology("H0-S0 H1 H2")
    sim = simulate(topology)
    host = twin_of_h2(topology, tmp_path)
    sm = start_beside(sim, host, "-r")
    sm.wait_for("now has LID 3")
    sm.stop()
    if grown:
        sim.console('Link "H1"[1] "S0"[8]')
    sm.start()
    sm.wait_up()
    if grown:
        sm.wait_for("LID 3, which now belongs to a port of the fabric")
    else:
        sim.change(sm, 'Link "H1"[1] "S0"[8]')
    plug_in_twin(sim, sm, host)
    assert sorted(map(sim.lid, ("H0", "H1", "H2", "S0"))) == [1, 2, 3, 4]
    assert sim.lid("H2") == (4 if grown else 3)
    assert host["mlx5_0.1"].sets == 1


def test_a_standby_keeps_its_lid_through_a_failover(simulate: Simulate, tmp_path: Path) -> None:
    topology = Topology("H0-S0 H1-S0 H2 H3")
    sim = simulate(topology)
    master = sim.opensm("-p", "9", host="H1", plugin=False)
    host = twin_of_h2(topology, tmp_path)
    sm = start_beside(sim, host, conf=["sminfo_polling_timeout 200", "polling_retry_number 2"],
                      wait=False)
    sm.wait_for(GIVEN)
    assert sm.lines("Entering STANDBY") and host["mlx5_0.1"].address == (4, 0, sim.lid("H1"))
    master.stop()
    sm.wait_up()
    sim.change(sm, 'Link "H3"[1] "S0"[8]')
    plug_in_twin(sim, sm, host)
    assert (sim.lid("H2"), sim.lid("H3")) == (4, 5)

"""Changes to the fabric, restarts and failovers disturb as little as they can."""
import re
import shutil
import signal

import pytest

from command import run
from devices import Devices
from oracle import Traffic, assert_sound, verbs
from packets import WIRETAP, Attribute, sets_sent
from simulator import OpenSm, Simulate, Simulator
from topology import End, fat_tree, ring, torus

PATH_SL = "osmlash.clients=path-sl"
CLIENTS = pytest.mark.parametrize("clients", ["any-sl", "path-sl"])
QUICK_FAILOVER = ["sminfo_polling_timeout 100", "polling_retry_number 2"]


def tables(devices: Devices) -> tuple[object, ...]:
    return devices.forwarding, devices.path_sls, devices.sl2vl


def carries_host_traffic(traffic: Traffic, cable: End) -> bool:
    hosts = {end: lids.start for end, lids in traffic.devices.lids.items() if end[1]}
    return any(end == cable for source in hosts for lid in hosts.values()
               for end, _ in traffic.path(source, lid, 0))


@CLIENTS
@pytest.mark.parametrize("args", ["", "-A"])
def test_a_failed_cable_changes_no_sl(simulate: Simulate, args: str, clients: str) -> None:
    sim = simulate(torus(5, 4))
    sm = sim.opensm("-R", "lash", *args.split(), options=f"osmlash.clients={clients}")
    before = assert_sound(sim, sm).devices
    assert verbs(sim.change(sm, 'Unlink "S7"[1]')) - {"kept"} == {"repaired"}
    assert assert_sound(sim, sm).devices.path_sls == before.path_sls

    assert "routed" not in verbs(sim.change(sm, 'ReLink "S7"[1]'))
    traffic = assert_sound(sim, sm)
    assert traffic.devices.path_sls == before.path_sls
    assert carries_host_traffic(traffic, ("S7", 1))


def test_only_destinations_that_used_the_cable_are_moved(simulate: Simulate) -> None:
    sim = simulate(fat_tree(6, 3))
    sm = sim.opensm("-R", "lash")
    before = assert_sound(sim, sm).devices
    cable = [("S2", 4), before.peer["S2", 4]]
    affected = {lid for (node, lid), out in before.forwarding.items() if (node, out) in cable}
    sim.change(sm, 'Unlink "S2"[4]')
    after = assert_sound(sim, sm).devices
    assert {lid for (_, lid), _ in before.forwarding.items() ^ after.forwarding.items()} == affected


@pytest.mark.parametrize("args", ["", "-A"])
def test_hosts_come_and_go_without_moving_a_route(simulate: Simulate, args: str) -> None:
    sim = simulate(torus(5, 3).add("H15"))
    sm = sim.opensm("-R", "lash", *args.split(), options=PATH_SL, preload=[WIRETAP])
    before = assert_sound(sim, sm).devices
    sent_before = len(sets_sent(sm))
    for command in ('Unlink "H3"', 'Link "H15"[1] "S9"[6]', 'ReLink "H3"'):
        assert "routed" not in verbs(sim.change(sm, command))
        now = assert_sound(sim, sm).devices
        assert all(before.forwarding.get(entry, out) == out
                   for entry, out in now.forwarding.items())
        assert all(before.path_sls.get(pair, sl) == sl for pair, sl in now.path_sls.items())

    def concerns_a_changed_port(route: str, modifier: int) -> bool:
        node = "H0"
        for port in route.split(",")[1:]:
            node = now.peer[node, int(port)][0]
        ports = {(node, modifier & 0xff), (node, modifier >> 8 & 0xff)}
        return node in ("H3", "H15") or bool(ports & {("S3", 5), ("S9", 6)})

    assert [packet for packet in sets_sent(sm)[sent_before:]
            if packet.attribute in (Attribute.SL2VL, Attribute.VL_ARBITRATION)
            and not concerns_a_changed_port(packet.route, packet.modifier)] == []


def test_a_returned_spine_is_put_back_to_use(simulate: Simulate) -> None:
    sim = simulate(fat_tree(6, 2))
    sm = sim.opensm("-R", "lash")
    sim.change(sm, 'Unlink "S7"')
    assert_sound(sim, sm)
    sim.change(sm, 'ReLink "S7"')
    traffic = assert_sound(sim, sm)
    assert all(carries_host_traffic(traffic, (f"S{leaf}", 4)) for leaf in range(6))


def ask_by_file(sm: OpenSm) -> str:
    request = sm.folder / "osmlash-rebalance"
    request.touch()
    log = sm.hangup()
    assert not request.exists()
    return log


def ask_by_console(sm: OpenSm) -> str:
    since = len(sm.log)
    sm.console("reroute")
    sm.wait_for("lash tables configured", since)
    sm.settle()
    return sm.log[since:]


@pytest.mark.parametrize("args", ["", "-A"])
@pytest.mark.parametrize("by_console", [False, True], ids=["file", "console"])
def test_a_rebalance_routes_afresh(simulate: Simulate, by_console: bool, args: str) -> None:
    sim = simulate(torus(4, 3))
    sm = sim.opensm("-R", "lash", *args.split())
    fresh = tables(Devices(sim))
    sim.change(sm, 'Unlink "S7"[1]', 'Unlink "S2"[3]')
    sim.change(sm, 'ReLink "S7"[1]', 'ReLink "S2"[3]')
    assert "routed" in verbs(ask_by_console(sm) if by_console else ask_by_file(sm))
    assert tables(assert_sound(sim, sm).devices) == fresh
    assert verbs(sm.hangup()) <= {"kept"}


def test_tables_do_not_depend_on_discovery_order_or_threads(simulate: Simulate) -> None:
    """The fabric is large enough for the router, the checker and the hop tables to use threads."""
    sim = simulate(run("generate", "fattree3:18", "hosts=9", "cut=1").stdout)
    hosts = re.findall(r'^Ca\s+\d+ "(\S+)"', sim.topology_file.read_text(), re.M)
    dumps = []
    for threads, host in ((1, hosts[0]), (4, hosts[-1])):
        sm = sim.opensm("-R", "lash", options=f"osmlash.threads={threads}", host=host)
        assert "routed" in verbs(ask_by_file(sm))
        # The stored file ends with the forwarding tables.
        dumps.append((sm.folder / "osmlash-routing.cbor").read_bytes()[-405 * 1458:])
        sm.stop()
    assert dumps[0] == dumps[1]


@pytest.mark.parametrize("repaired", [False, True])
def test_a_restart_keeps_the_sls(simulate: Simulate, repaired: bool) -> None:
    sim = simulate(ring(10).add("S0-S2"))
    sm = sim.opensm("-R", "lash", options=PATH_SL)
    if repaired:
        sim.change(sm, 'Unlink "S0"[4]')
    before = assert_sound(sim, sm).devices.path_sls
    assert len(set(before.values())) > 1
    sm.restart()
    assert assert_sound(sim, sm).devices.path_sls == before


def test_survives_damage_to_all_that_it_stored(simulate: Simulate) -> None:
    sim = simulate(ring(8))
    sm = sim.opensm("-R", "lash", options=PATH_SL)
    before = assert_sound(sim, sm).devices.path_sls
    sm.stop()
    for stored in sm.folder.glob("osmlash*"):
        stored.write_bytes(stored.read_bytes()[:40] + b"\xff" * 9)
    sm.restart()
    assert assert_sound(sim, sm, errors=True).devices.path_sls == before


def start_standby(sim: Simulator, master: OpenSm, host: str, priority: int = 0) -> OpenSm:
    # A manager that is starting can drop the master's query, and ibsim would never time it out.
    master.console("sweep off")
    like = master.settings
    standby = sim.opensm("-R", "lash", "--priority", str(priority), host=host,
                         options=like.options, preload=like.preload,
                         conf=[*like.conf, *QUICK_FAILOVER], wait=False)
    standby.wait_for("Entering STANDBY state")
    return standby


def fail_over(master: OpenSm, standby: OpenSm) -> None:
    # ibsim never times out a packet that it handed to a dying client, so the standby must not poll.
    master.settle()
    standby.process.send_signal(signal.SIGSTOP)
    master.settle()
    master.kill()
    with standby.sweep():
        standby.process.send_signal(signal.SIGCONT)


def test_a_failover_keeps_the_sls(simulate: Simulate) -> None:
    sim = simulate(ring(8))
    master = sim.opensm("-R", "lash", "--priority", "9", options=PATH_SL)
    before = assert_sound(sim, master).devices.path_sls
    standby = start_standby(sim, master, "H5")
    assert verbs(standby.log) == set()

    fail_over(master, standby)
    assert assert_sound(sim, standby).devices.path_sls == before


def test_a_manager_that_takes_over_again_follows_the_shared_routing(simulate: Simulate) -> None:
    sim = simulate(ring(10).add("S0-S2"))
    first = sim.opensm("-R", "lash", "--priority", "9", options=PATH_SL, conf=QUICK_FAILOVER)
    first.console("sweep off")
    # It must not poll: a standby that sees a lower master sends a trap, which ibsim never answers.
    second = sim.opensm("-R", "lash", "--priority", "5", host="H5", options=PATH_SL, wait=False,
                        conf=["sminfo_polling_timeout 600000"])
    second.wait_for("Entering STANDBY state")
    second.settle()
    first.console("priority 1")
    first.console("sweep on")
    first.console("resweep heavy")
    second.wait_up()
    first.wait_for("Entering STANDBY state")

    sim.change(second, 'Unlink "S0"[4]')
    repaired = tables(assert_sound(sim, second).devices)
    shutil.copy(second.folder / "osmlash-routing.cbor", first.folder)
    fail_over(second, first)
    assert first.lines("starting from the state stored")
    assert tables(assert_sound(sim, first).devices) == repaired

"""Random faults, returns and failovers on strict devices. Every step must leave sound tables that
depend only on what is down, and with one layer no moment in between may have a loop.
OSMLASH_SOAK_STEPS and _SEED vary the run."""
import os
import random
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from devices import Devices
from oracle import assert_sound
from packets import Attribute, exchange, path_query
from replay import Replay
from simulator import BUILD, OpenSm, Simulate, Simulator
from strict import STRICT, WIDE_WRITES, Fault, set_faults, sweep, writes
from test_repair import fail_over, start_standby
from test_status import status
from topology import End, Topology, torus

STEPS = int(os.environ.get("OSMLASH_SOAK_STEPS", 12))
SEED = int(os.environ.get("OSMLASH_SOAK_SEED", 1))
MOST_FAULTS = 5
TOP_PRIORITY = 15
# All in the first half, so that the last manager shows whether memory grows.
FAILOVER_COUNT = min(1 + STEPS // 200, TOP_PRIORITY)
FAILOVERS = {STEPS // 2 * n // (FAILOVER_COUNT + 1) for n in range(1, FAILOVER_COUNT + 1)}
MEMORY_SLACK_KIB = 2048
# Both managers are on this switch. It never fails, or they would each take a part of the fabric.
HOME = "S0"


class Faults:
    """Fails and returns cables, switches and hosts. A cable is out while any fault covers it."""

    def __init__(self, topology: Topology, dice: random.Random) -> None:
        self._dice = dice
        self._cables = [(near, far) for near, far in topology.cables
                        if not (near[0] in topology.hosts and far[0] == HOME)]
        self._kinds: list[list[End | str]] = [
            [near for near, _ in self._cables if near[0] in topology.switches],
            [name for name in topology.switches if name != HOME],
            [near[0] for near, _ in self._cables if near[0] in topology.hosts]]
        self._failed: list[End | str] = []

    @property
    def state(self) -> frozenset[tuple[End, End]]:
        return frozenset(self._cables_out())

    def _cables_out(self) -> list[tuple[End, End]]:
        return [(near, far) for near, far in self._cables
                if {near, near[0], far[0]} & set(self._failed)]

    def next_commands(self) -> list[str]:
        before = self._cables_out()
        if self._dice.randrange(MOST_FAULTS) < len(self._failed):
            self._failed.remove(self._dice.choice(self._failed))
        else:
            self._failed.append(self._dice.choice(self._dice.choice(self._kinds)))
        after = self._cables_out()
        return ([f'Unlink "{a}"[{m}]' for (a, m), far in after if ((a, m), far) not in before]
                + [f'Link "{a}"[{m}] "{b}"[{n}]' for (a, m), (b, n) in before
                   if ((a, m), (b, n)) not in after])


def disturb(sim: Simulator, sm: OpenSm, commands: list[str], lossy: str | None) -> None:
    if lossy:
        sim.console(f'Error "{lossy}" 20')
    since = len(sm.log)
    for command in commands:
        sim.console(command)
    if lossy:
        sm.console("resweep heavy")
        sm.wait_for("SUBNET UP|Errors during initialization", since)
        sim.console(f'Error "{lossy}" 0')
    # A trap can be lost on a broken route. OpenSM's periodic sweep, which is off, makes up for it.
    sm.console("resweep heavy" if lossy else "resweep light")
    sm.settle()


def misbehave(sim: Simulator, sm: OpenSm, commands: list[str], switch: str, fault: Fault) -> None:
    """The switch is reset, so that it needs all its tables, and takes them badly for a while."""
    cables = re.findall(r'\t\[([1-9]\d*)\]\t"(\w+)"\[(\d+)\]', sim.console(f'Dump "{switch}"'))
    disturb(sim, sm, [f'Unlink "{switch}"[{port}]' for port, _, _ in cables], None)
    set_faults(sm.folder, fault)
    disturb(sim, sm, [*(f'Link "{switch}"[{port}] "{peer}"[{far}]' for port, peer, far in cables),
                      *commands], None)
    before = len(writes(sm))
    sweep(sm)
    failed = [write for write in writes(sm)[before:] if write.fate != "taken" and not write.is_wide]
    # By GUID, since OpenSM can miss a description while cables change.
    named = {int(device["guid"], 16) for device in status(sm.folder)["devices_without_tables"]}
    print(f"  {len(failed)} writes failed; without tables: {named}")
    assert named == {fault.guid} if failed else named <= {fault.guid}
    set_faults(sm.folder)
    sweep(sm)


def device_fault(dice: random.Random, guid: int) -> Fault:
    table = dice.choice([0, Attribute.SL2VL, Attribute.VL_ARBITRATION, Attribute.FORWARDING])
    return dice.choice([Fault("refuse", guid, table), Fault("lose", guid, table, dice.randrange(9)),
                        Fault("refuse-wide", guid), Fault("die", guid, 0, dice.randrange(1, 15))])


def hand_over(sim: Simulator, sm: OpenSm) -> OpenSm:
    """To a standby that shares the stored baseline."""
    # One that outranks its master sends a trap, which ibsim never answers.
    standby = start_standby(sim, sm, "H15" if sm.settings.host == "H0" else "H0",
                            TOP_PRIORITY - len(sim.managers))
    shutil.copy(sm.folder / "osmlash-routing.cbor", standby.folder)
    fail_over(sm, standby)
    return standby


def routes(devices: Devices) -> int:
    return hash((frozenset(devices.forwarding.items()), frozenset(devices.path_sls.items())))


@pytest.mark.races
@pytest.mark.parametrize("clients, qos", [("any-sl", "TRUE"), ("path-sl", "FALSE")])
def test_soak(simulate: Simulate, clients: str, qos: str) -> None:
    dice = random.Random(f"{SEED} {clients}")
    topology = torus(5, 3).add(f"H15-{HOME} S3-S4")
    faults = Faults(topology, dice)
    options = f"osmlash.clients={clients} osmlash.flap_hold=0"
    sim = simulate(topology)
    sm = sim.opensm("-R", "lash", "--priority", str(TOP_PRIORITY), options=options, host="H0",
                    preload=[STRICT], conf=[WIDE_WRITES, f"qos {qos}"])
    lids = [sim.lid(node) for node in topology.nodes]
    memory: list[int] = []
    replay = Replay(topology)
    replay.skip(sm)
    routes_when = {faults.state: routes(Devices(sim))}

    with ThreadPoolExecutor(1) as pool:
        for step in range(STEPS):
            if step in FAILOVERS:
                sm = hand_over(sim, sm)
                assert replay.moved(sm, Devices(sim, sm.settings.host or "H0")) == 0
            assert sm.settings.host is not None
            sm_lid = sim.lid(sm.settings.host)
            queries = [path_query(sm_lid, *dice.sample(lids, 2)) for _ in range(300)]
            asking = pool.submit(exchange, sim, queries, sm.settings.host)
            commands = faults.next_commands()
            lossy = dice.choice(topology.switches[1:]) if dice.random() < 0.2 else None
            if step % 3 == 1:
                switch = dice.choice(topology.switches[1:])
                fault = device_fault(dice, topology.guid(switch))
                print(step, commands, switch, fault)
                misbehave(sim, sm, commands, switch, fault)
            else:
                print(step, commands, lossy)
                disturb(sim, sm, commands, lossy)
            if dice.random() < 0.2:
                sm.hangup()
            assert all(asking.result()), "a PathRecord query got no answer"
            devices = assert_sound(sim, sm, lost_tables=True).devices
            assert routes_when.setdefault(faults.state, routes(devices)) == routes(devices)
            # The guarantee is void while a switch lacks its tables, or may forward unseen.
            is_covered = step % 3 != 1 and not lossy
            if clients == "any-sl" and is_covered:
                replay.moved(sm, devices)
            replay.skip(sm)
            assert status(sm.folder)["devices_without_tables"] == []
            memory.append(sm.process.resident_kib())

    print(f"{len(routes_when)} states in {STEPS} steps")
    print(f"resident: {memory[STEPS // 2]} KiB halfway, {memory[-1]} KiB at the end")
    if not BUILD.runtimes:  # sanitizers hold on to freed memory
        assert memory[-1] <= memory[STEPS // 2] + MEMORY_SLACK_KIB

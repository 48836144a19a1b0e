"""A cluster's life at random: drains, holds, jobs, new racks, restarts, handovers and deaths, with
and without files. OSMLASH_SOAK_STEPS and _SEED vary the run."""
import random
import shutil
from collections.abc import Callable
from pathlib import Path

import pytest

from devices import Devices
from operate import host_paths, osmlash, used_by_hosts
from oracle import assert_sound
from replay import Replay
from simulator import OpenSm, Simulate, Simulator
from strict import STRICT
from test_jobs_file import replace
from test_repair import fail_over, start_standby
from test_soak import SEED, STEPS
from test_status import status
from topology import End, fat_tree

LEAVES = 6
FIRST_LEAVES = 4
# The first spine is left alone, so that there is always another way. The last is drained whole.
SPINES = [f"S{LEAVES + n}" for n in range(4)]
FILES = ("osmlash-routing.cbor", "osmlash-drain")


class Cluster:
    def __init__(self, simulate: Simulate, folder: Path) -> None:
        self.dice = random.Random(SEED)
        self.topology = fat_tree(LEAVES, len(SPINES))
        self.sim: Simulator = simulate(self.topology)
        self.leaves = FIRST_LEAVES
        for leaf in range(FIRST_LEAVES, LEAVES):
            self.sim.console(f'Unlink "S{leaf}"')
        self.jobs = folder / "jobs"
        self.jobs.write_text("")
        self.sm = self.sim.opensm("-R", "lash", host="H0", preload=[STRICT],
                                  options=f"osmlash.jobs={self.jobs} osmlash.flap_hold=86400")
        self.sm.kill()
        self.sm.restart()  # which ends the boot
        self.out: dict[End, str] = {}  # "drained", "held" or "cut"; port 0 is a whole switch
        self.replay = Replay(self.topology)
        self.replay.skip(self.sm)

    def check(self) -> None:
        traffic = assert_sound(self.sim, self.sm)
        self.replay.moved(self.sm, traffic.devices)
        used = used_by_hosts(traffic)
        used |= {traffic.devices.peer[end] for end in used} | {(node, 0) for node, _ in used}
        assert not used & set(self.out)
        now = status(self.sm.folder)
        assert not now["refusal"] and now["lids_withdrawn"] == 0
        for part in (*now["found_idle"], *now["held"], *now["drains"], *now["down"]):
            ends = {(end["name"], port) for end in part["ends"] for port in (end["port"], 0)}
            if not ends & set(self.out):
                # In so small a tree, the jobs' routes can leave a whole cable idle.
                assert part in now["found_idle"] and self.jobs.read_text(), part
                osmlash(self.sm, "release", place(max(ends)))

    def _pick(self, state: str | None) -> End | None:
        # A spine with few cables left may carry nothing, and then looks drained as a whole.
        ports = [port for port in (4, 5)
                 if state or sum(port == other for _, other in self.out) < self.leaves - 3]
        cables = [(f"S{leaf}", port) for leaf in range(self.leaves) for port in ports]
        parts = cables + [(SPINES[-1], 0)] * 3
        parts = [part for part in parts if self.out.get(part) == state]
        return self.dice.choice(parts) if parts else None

    def _note_return(self, cable: End) -> None:
        del self.out[cable]
        if any((end["name"], end["port"]) == cable
               for hold in status(self.sm.folder)["held"] for end in hold["ends"]):
            self.out[cable] = "held"

    def drain(self) -> None:
        if part := self._pick(None):
            osmlash(self.sm, "drain", place(part), "--force")
            self.out[part] = "drained"

    def put_back(self) -> None:
        if part := self._pick(self.dice.choice(["drained", "held"])):
            osmlash(self.sm, "undrain" if self.out.pop(part) == "drained" else "release",
                    place(part))

    def flap(self) -> None:
        if (cable := self._pick(None)) and cable[1]:
            for _ in range(2):
                self._change(plug(cable, "Unlink"))
                self.replay.moved(self.sm, Devices(self.sim, self.sm.settings.host or "H0"))
                self._change(plug(cable, "ReLink"))
                self.replay.moved(self.sm, Devices(self.sim, self.sm.settings.host or "H0"))
            self.out[cable] = "held"

    def cut_or_mend(self, change: Callable[[str], None] | None = None) -> None:
        change = change or self._change
        if cable := self._pick(self.dice.choice([None, "cut"])):
            if cable in self.out:
                change(plug(cable, "ReLink"))
                self._note_return(cable)
            elif cable[1]:
                change(plug(cable, "Unlink"))
                self.out[cable] = "cut"

    def _change(self, *commands: str) -> None:
        for command in commands:
            self.sim.console(command)
        self.sm.hangup()  # OpenSM ignores a switch's traps after a burst of them

    def change_jobs(self) -> None:
        hosts = [f"H{n}" for n in self.dice.sample(range(2 * self.leaves), 7)]
        lines = [" ".join(part) + "\n" for part in (hosts[:3], hosts[3:])]
        replace(self.jobs, "".join(lines[:self.dice.randrange(3)]))
        self.sm.hangup()

    def add_rack(self) -> None:
        if self.leaves == LEAVES:
            return
        before = host_paths(assert_sound(self.sim, self.sm))
        self._change(f'ReLink "S{self.leaves}"')
        self.leaves += 1
        if not self.jobs.read_text():
            assert before.items() <= host_paths(assert_sound(self.sim, self.sm)).items()

    def restart(self) -> None:
        self._succeed(lambda _: self._restart())

    def fault_while_off(self) -> None:
        self.cut_or_mend(self._restart)

    def _restart(self, *commands: str) -> None:
        self.sm.kill()
        for command in commands:
            self.sim.console(command)
        if self.dice.random() < 0.4:
            print("  without files")
            for name in FILES:
                (self.sm.folder / name).unlink(missing_ok=True)
        self.sm.restart()

    def die(self) -> None:
        self._succeed(lambda old: fail_over(old, self._standby(old)))

    def hand_over(self) -> None:
        def step_down(old: OpenSm) -> None:
            new = self._standby(old)
            new.settle()
            for command in ("priority 1", "sweep on", "resweep heavy"):
                old.console(command)
            new.wait_up()
            old.wait_for("Entering STANDBY state")
            old.kill()
        self._succeed(step_down)

    def _standby(self, master: OpenSm) -> OpenSm:
        master.console("priority 9")
        self.sm = start_standby(self.sim, master, "H3" if master.settings.host == "H0" else "H0", 5)
        files = self.dice.choice([FILES, FILES[:1], ()])
        print("  with", files)
        for name in files:
            if (master.folder / name).exists():
                shutil.copy(master.folder / name, self.sm.folder)
        return self.sm

    def _succeed(self, replace_master: Callable[[OpenSm], None]) -> None:
        """A new master moves nothing, unless it finds better routes for the jobs."""
        before = Devices(self.sim, self.sm.settings.host or "H0").forwarding
        replace_master(self.sm)
        if not self.jobs.read_text():
            assert Devices(self.sim, self.sm.settings.host or "H0").forwarding == before


def place(part: End) -> str:
    return f"{part[0]}:{part[1]}" if part[1] else part[0]


def plug(cable: End, verb: str) -> str:
    return f'{verb} "{cable[0]}"[{cable[1]}]'


@pytest.mark.races
def test_soak_of_operations(simulate: Simulate, tmp_path: Path) -> None:
    cluster = Cluster(simulate, tmp_path)
    actions: list[Callable[[], None]] = [
        cluster.drain, cluster.put_back, cluster.put_back, cluster.flap, cluster.cut_or_mend,
        cluster.change_jobs, cluster.add_rack, cluster.restart, cluster.fault_while_off,
        cluster.die, cluster.hand_over, cluster.drain]
    for step in range(STEPS):
        if step % len(actions) == 0:
            cluster.dice.shuffle(actions)
        action = actions[step % len(actions)]
        print(step, action.__name__, cluster.out)
        action()
        cluster.check()

"""`osmlash job` names each planted cause for the jobs that it slows, and for no other."""
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from command import run
from lab.counters import PERFMGR, Counters
from operate import osmlash
from simulator import OpenSm, Simulate, Simulator, Topology
from test_jobs_file import logged_after
from test_status import samples, status

BYSTANDERS = "apart: H8 H12\nclose: H[16-19]\nalone: H20\n"
VICTIM = "4711: H[0-1,4-5]\n"


def tree(spines: int = 2, first_uplink: str = "4xSDR") -> Topology:
    """Leaf Sn has hosts H4n to H4n+3, and uplinks from port 5 on."""
    topology = Topology(" ".join(f"H{n}-S{n // 4}" for n in range(24)))
    for leaf in range(6):
        for spine in range(spines):
            topology.add(f"S{leaf}-S{6 + spine}", "4xSDR" if leaf or spine else first_uplink)
    return topology


@dataclass
class Cluster:
    sim: Simulator
    sm: OpenSm
    counters: Counters
    jobs: Path

    def causes(self) -> dict[str, Any]:
        """Each job's first."""
        answer = json.loads(run("job", "--json", "--cache-dir", self.sm.folder).stdout)
        speeds = [job["speed"] for job in answer["jobs"]]
        assert speeds == sorted(speeds)
        return {job["id"]: job["causes"][0] for job in answer["jobs"] if job["causes"]}

    def assert_blames(self, kind: str, *jobs: str) -> Any:
        self.sm.process.wait_until(self.causes, "a cause was named", 20)
        causes = self.causes()
        assert {job: cause["kind"] for job, cause in causes.items()} == dict.fromkeys(jobs, kind)
        cause = causes[jobs[0]]
        text = osmlash(self.sm, "job", jobs[0], code=1)
        assert cause["text"] in text.splitlines()[0] and cause["remedy"] in text
        return cause


Start = Callable[[Topology | str, str], Cluster]


@pytest.fixture
def start(simulate: Simulate, tmp_path: Path) -> Start:
    def started(topology: Topology | str, jobs: str) -> Cluster:
        (tmp_path / "jobs").write_text(jobs)
        sim = simulate(topology)
        sm = sim.opensm("-R", "lash", conf=PERFMGR, options=f"osmlash.jobs={tmp_path}/jobs")
        return Cluster(sim, sm, Counters(sim, sm), tmp_path / "jobs")
    return started


def ends_of(cause: Any) -> set[tuple[str, int]]:
    return {(end["name"], end["port"]) for cable in cause["cables"] for end in cable["ends"]}


def test_a_drain_a_fault_a_neighbour_and_congestion_are_blamed_in_turn(start: Start) -> None:
    cluster = start(tree(), VICTIM + BYSTANDERS)
    sim, sm, counters = cluster.sim, cluster.sm, cluster.counters
    counters.start()
    assert osmlash(sm, "job").startswith("The fabric slows 0 of 4")
    assert osmlash(sm, "job", "4711").startswith("Nothing in the fabric slows job 4711.")
    assert "runs on one server" in osmlash(sm, "job", "H20")
    assert "history --job 9" in osmlash(sm, "job", "9", code=2)

    assert "Job 4711" in osmlash(sm, "drain", "S0:5")
    assert ends_of(cluster.assert_blames("drain", "4711")) == {("S0", 5), ("S6", 1)}
    osmlash(sm, "undrain", "S0:5")
    sim.change(sm, 'Unlink "S1"[6]')
    assert "S1 port 6" in cluster.assert_blames("down_cable", "4711")["text"]
    sim.change(sm, 'ReLink "S1"[6]')

    logged_after(sm, cluster.jobs, VICTIM + "4712: H[2-3,6-7]\n" + BYSTANDERS, "jobs: 4 running")
    assert cluster.assert_blames("shared_links", "4711", "4712")["jobs"] == ["4712"]
    logged_after(sm, cluster.jobs, VICTIM + BYSTANDERS, "jobs: 3 running")
    sm.process.wait_until(lambda: not cluster.causes(), "the job had its links back", 20)

    counters.set(("S1", 1), 3_000_000_000, "PortXmitWait")
    counters.read()
    assert ends_of(cluster.assert_blames("congestion", "4711")) == {("S1", 1), ("H4", 1)}


def test_an_erring_cable_is_blamed_and_then_its_hold(start: Start) -> None:
    cluster = start(tree(), VICTIM + BYSTANDERS)
    cluster.counters.start()
    cluster.counters.read({("S6", 1): 3000})
    assert ends_of(cluster.assert_blames("erring_cable", "4711")) == {("S0", 5), ("S6", 1)}
    cluster.sm.process.wait_until(lambda: status(cluster.sm.folder)["erring"], "the status knew")
    assert "it carries job 4711\n" in osmlash(cluster.sm, "status", code=1)
    cluster.counters.read_until(lambda now: now["held"], "a hold", {("S6", 1): 3000})
    cluster.assert_blames("held_cable", "4711")


def test_a_slow_cable_is_blamed(start: Start) -> None:
    cluster = start(tree(first_uplink="1xSDR"), VICTIM + BYSTANDERS)
    assert ends_of(cluster.assert_blames("slow_cable", "4711")) == {("S0", 5), ("S6", 1)}


def test_a_placement_across_leaves_is_blamed(start: Start) -> None:
    start(tree(spines=1), VICTIM + BYSTANDERS).assert_blames("placement", "4711")


def test_a_dead_rail_is_blamed_and_shows_in_the_status(start: Start) -> None:
    ports = " ".join(f"H{n}:{rail + 1}-S{rail}" for n in range(6) for rail in range(2))
    cluster = start(Topology(f"{ports} S0-S2 S1-S2"), "4711: H[1-3]\n4712: H[4-5]\n")
    sm = cluster.sm
    osmlash(sm, "status")
    cluster.sim.change(sm, 'Unlink "H2"[2]')
    assert "H2 has lost its adapter" in cluster.assert_blames("dead_rail", "4711")["text"]
    sm.process.wait_until(lambda: samples(sm.folder)["jobs_with_dead_rail"] == 1, "a metric", 20)
    assert "job 4711: H2 has lost" in osmlash(sm, "status", code=1)

    cluster.sim.change(sm, 'ReLink "H2"[2]', 'Unlink "H5"')
    cluster.assert_blames("dead_rail", "4712")
    sm.process.wait_until(lambda: "job 4712: H5" in str(status(sm.folder)["dead_rails"]), "H5", 20)


def test_a_drain_shows_its_cost_and_needs_force_beyond_half(start: Start) -> None:
    sm = start(tree(spines=4), "4711: H[0-7]\n").sm
    cost = json.loads(osmlash(sm, "drain", "S6", "S7", "--json"))["rehearsal"]["cost"]
    assert cost["fabric"]["after"] < cost["fabric"]["now"] and cost["jobs"][0]["id"] == "4711"
    refusal = osmlash(sm, "drain", "S8", code=1)
    assert "the fabric would lose 7" in refusal and "job 4711 would lose" in refusal
    assert len(status(sm.folder)["drains"]) == 2
    assert "safe to pull" in osmlash(sm, "drain", "S8", "--force")
    assert re.match("Job 4711 loses .*: S[6-8] is drained", osmlash(sm, "job", "4711", code=1))


def test_without_a_jobs_file_it_says_how_to_get_one(simulate: Simulate) -> None:
    assert "osmlash.jobs=" in osmlash(simulate(tree()).opensm("-R", "lash"), "job", code=2)

"""When no routing can be made, the last good one stays whole."""
from pathlib import Path

import pytest

from operate import osmlash
from oracle import Group, assert_sound, verbs
from packets import BROADCAST, SET, exchange, group_lid, membership
from simulator import BUILD, BUILD_DIR, Simulate
from strict import sweep
from test_jobs_file import logged_after
from topology import fat_tree, ring


@pytest.mark.skipif(bool(BUILD.runtimes), reason="sanitizers bring their own operator new")
@pytest.mark.parametrize("engines", ["lash", "lash,ftree"])
def test_paths_sls_and_multicast_outlast_a_failure(simulate: Simulate, engines: str) -> None:
    topology = ring(8)
    sim = simulate(topology)
    sm = sim.opensm("-R", engines, options="osmlash.clients=path-sl",
                    preload=[BUILD_DIR / "libshort_memory.so"])
    before = assert_sound(sim, sm).devices
    assert len(set(before.path_sls.values())) > 1

    (sm.folder / "short-memory").touch()
    assert "osmlash: error: routing failed" in sweep(sm)
    (sm.folder / "short-memory").unlink()
    since = len(sm.log)
    answers = [exchange(sim, [membership(SET, before.sm_lid, topology.guid(host) + 1, BROADCAST,
                                         None)], host)[0] for host in topology.hosts]
    sm.settle()
    group = Group(group_lid(answers[0]), 0, frozenset(topology.hosts))
    during = assert_sound(sim, sm, [group], errors=True).devices
    assert (during.forwarding, during.path_sls) == (before.forwarding, before.path_sls)
    assert verbs(sm.log[since:]) == set()

    assert verbs(sweep(sm, "light")) == {"kept"}
    assert assert_sound(sim, sm, [group], errors=True).devices.multicast == during.multicast


@pytest.mark.skipif(bool(BUILD.runtimes), reason="sanitizers bring their own operator new")
def test_a_failed_search_for_jobs_changes_nothing(simulate: Simulate, tmp_path: Path) -> None:
    jobs = tmp_path / "jobs"
    jobs.write_text("")
    sim = simulate(fat_tree(4, 3))
    sm = sim.opensm("-R", "lash", options=f"osmlash.jobs={jobs}",
                    preload=[BUILD_DIR / "libshort_memory.so"])
    osmlash(sm, "drain", "S6")
    drained = assert_sound(sim, sm).devices.forwarding
    (sm.folder / "short-memory-jobs").touch()
    logged_after(sm, jobs, "H0 H2\nH1 H4\n", "error: new jobs keep their usual routes")
    assert assert_sound(sim, sm, errors=True).devices.forwarding == drained
    logged_after(sm, jobs, "H0 H2\nH1 H6\n", "jobs: 2 running")

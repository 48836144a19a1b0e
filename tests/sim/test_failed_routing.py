"""When no routing can be made, the last good one stays whole."""
import pytest

from oracle import Group, assert_sound, verbs
from packets import BROADCAST, SET, exchange, group_lid, membership
from simulator import BUILD, BUILD_DIR, Simulate
from strict import sweep
from topology import ring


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

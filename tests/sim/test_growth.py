"""Fabrics that grow, are recabled, or learn their hosts' names late."""
from pathlib import Path

from devices import Devices
from operate import host_paths, used_by_hosts
from oracle import assert_sound
from simulator import Simulate
from strict import STRICT, Fault, set_faults
from test_repair import ask_by_file
from topology import fat_tree


def test_a_new_rack_gets_the_routes_of_a_full_routing(simulate: Simulate) -> None:
    topology = fat_tree(8, 2)
    sim = simulate(topology)
    rack = [f"H{n}" for n in range(12, 16)]
    for node in rack:
        sim.console(f'Unlink "{node}"')
    for node in ("S6", "S7"):
        sim.console(f'Unlink "{node}"')
    sm = sim.opensm("-R", "lash")
    sm.restart()  # which ends the boot
    before = host_paths(assert_sound(sim, sm))
    sim.change(sm, 'ReLink "S6"', 'ReLink "S7"')
    for host in rack:
        sim.change(sm, f'ReLink "{host}"')
    grown = host_paths(assert_sound(sim, sm))
    assert before.items() <= grown.items() and not sm.lines("osmlash: routed")
    ask_by_file(sm)
    assert host_paths(assert_sound(sim, sm)) == grown


def test_cables_that_are_swapped_back_give_the_first_tables(simulate: Simulate) -> None:
    sim = simulate(fat_tree(4, 3))
    sm = sim.opensm("-R", "lash")
    sm.restart()
    first = Devices(sim).forwarding
    unlink = ['Unlink "S1"[3]', 'Unlink "S2"[4]']
    sim.change(sm, *unlink, 'Link "S1"[3] "S5"[3]', 'Link "S2"[4] "S4"[2]')
    assert_sound(sim, sm)
    sim.change(sm, *unlink, 'Link "S1"[3] "S4"[2]', 'Link "S2"[4] "S5"[3]')
    assert assert_sound(sim, sm).devices.forwarding == first


def test_names_that_come_after_the_boot_set_the_ranks_and_the_jobs(simulate: Simulate,
                                                                   tmp_path: Path) -> None:
    topology = fat_tree(6, 2)
    sim = simulate(topology)
    (tmp_path / "jobs").write_text("H0 H2\n")
    set_faults(tmp_path, *(Fault("nameless", topology.guid(host)) for host in topology.hosts))
    sm = sim.opensm("-R", "lash", options=f"osmlash.jobs={tmp_path}/jobs", preload=[STRICT],
                    folder=tmp_path)
    sm.restart()
    nameless = Devices(sim).forwarding
    set_faults(tmp_path)
    sm.console("update_desc")
    sm.wait_for("jobs: 1 running", timeout=20)
    sm.settle()
    named = assert_sound(sim, sm).devices.forwarding
    ask_by_file(sm)
    assert Devices(sim).forwarding == named != nameless


def test_a_cable_that_will_not_become_active_gets_no_route(simulate: Simulate) -> None:
    topology = fat_tree(4, 3)
    sim = simulate(topology)
    sm = sim.opensm("-R", "lash", preload=[STRICT])
    first = Devices(sim).forwarding
    sim.change(sm, 'Unlink "S1"[3]')
    repaired = Devices(sim).forwarding
    set_faults(sm.folder, Fault("stuck"))
    sim.change(sm, 'ReLink "S1"[3]')
    assert Devices(sim).forwarding == repaired
    set_faults(sm.folder)
    sm.hangup()
    traffic = assert_sound(sim, sm)
    assert ("S1", 3) in used_by_hosts(traffic) and traffic.devices.forwarding == first

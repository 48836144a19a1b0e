"""What outlasts a restart or a failover. In fat_tree(4, 3), S4 to S6 are the spines, and ports 3 to
5 of a leaf lead to them."""
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest

from command import run
from devices import Devices
from operate import osmlash, used_by_hosts
from oracle import assert_sound, verbs
from packets import Attribute
from simulator import OpenSm, Simulate, Simulator
from strict import STRICT, Fault, Write, set_faults, take_writes
from test_control import address_of
from test_flaps import flap
from test_jobs_file import logged_after
from test_repair import QUICK_FAILOVER, fail_over, start_standby
from test_status import samples, status
from topology import fat_tree


def forwarding_writes(sm: OpenSm) -> list[Write]:
    return [write for write in take_writes(sm) if write.attribute == Attribute.FORWARDING]


def idle(sm: OpenSm) -> list[list[str]]:
    return [[end["name"] for end in part["ends"]] for part in status(sm.folder)["found_idle"]]


def switches_in_use(sim: Simulator, sm: OpenSm) -> set[str]:
    return {node for node, _ in used_by_hosts(assert_sound(sim, sm))}


def test_a_successor_without_files_keeps_a_drain(simulate: Simulate) -> None:
    sim = simulate(fat_tree(4, 3))
    master = sim.opensm("-R", "lash", "--priority", "9")
    first = Devices(sim).forwarding
    osmlash(master, "drain", "S1:3")
    standby = start_standby(sim, master, "H5")
    fail_over(master, standby)
    sim.change(standby, 'Unlink "S1"[4]')
    assert ("S1", 3) not in used_by_hosts(assert_sound(sim, standby))
    assert idle(standby) == [["S1", "S4"]] and samples(standby.folder)["found_idle"] == 1
    assert "Found idle" in osmlash(standby, "status", code=1)
    sim.change(standby, 'ReLink "S1"[4]')
    assert "put back to use" in osmlash(standby, "release", "--all")
    assert assert_sound(sim, standby).devices.forwarding == first
    osmlash(standby, "status")


def test_a_job_is_told_of_a_switch_that_was_found_idle(simulate: Simulate, tmp_path: Path) -> None:
    sim = simulate(fat_tree(4, 2))
    former = sim.opensm("-R", "lash")
    osmlash(former, "drain", "S5", "--force")
    former.stop()
    (tmp_path / "jobs").write_text("4711: H[0-7]\n")
    sm = sim.opensm("-R", "lash", host="H5", options=f"osmlash.jobs={tmp_path}/jobs")
    answer = osmlash(sm, "job", "4711", code=1)
    assert "S5 was left idle by an earlier master" in answer and "osmlash release" in answer


def test_a_former_master_with_its_old_files_keeps_a_drain(simulate: Simulate) -> None:
    sim = simulate(fat_tree(4, 3))
    former = sim.opensm("-R", "lash")
    former.stop()
    other = sim.opensm("-R", "lash", host="H5")
    osmlash(other, "drain", "S5")
    other.stop()
    former.restart()
    assert "S5" not in switches_in_use(sim, former) and idle(former) == [["S5"]]
    osmlash(former, "undrain", "S5")
    assert "S5" in switches_in_use(sim, former)


def test_a_standby_in_the_same_folder_goes_on_with_the_drains(simulate: Simulate,
                                                              tmp_path: Path) -> None:
    sim = simulate(fat_tree(4, 3))
    shared = {"OSM_CACHE_DIR": str(tmp_path)}
    master = sim.opensm("-R", "lash", "--priority", "9", env=shared)
    assert run("drain", "S5", "--cache-dir", tmp_path).returncode == 0
    master.console("sweep off")
    standby = sim.opensm("-R", "lash", host="H5", conf=QUICK_FAILOVER, env=shared, wait=False)
    standby.wait_for("Entering STANDBY state")
    fail_over(master, standby)
    assert "S5" not in switches_in_use(sim, standby) and not standby.lines("found idle")
    assert run("undrain", "S5", "--cache-dir", tmp_path).returncode == 0
    assert (tmp_path / "osmlash-drain").read_text() == ""
    assert "S5" in switches_in_use(sim, standby)


def test_holds_and_releases_outlast_a_restart(simulate: Simulate) -> None:
    sim = simulate(fat_tree(4, 3))
    sm = sim.opensm("-R", "lash")
    flap(sim, sm)
    flap(sim, sm)
    sim.change(sm, 'Unlink "S2"[4]')
    osmlash(sm, "release", "S2:4")
    held = status(sm.folder)["held"]
    sm.kill()
    sm.restart()
    assert (status(sm.folder)["held"], status(sm.folder)["down"]) == (held, []) and held
    assert ("S1", 3) not in used_by_hosts(assert_sound(sim, sm))


def test_a_former_master_does_not_trust_its_cache(simulate: Simulate) -> None:
    sim = simulate(fat_tree(4, 3))
    first = sim.opensm("-R", "lash", "--priority", "9", conf=QUICK_FAILOVER, preload=[STRICT])
    first.console("sweep off")
    second = sim.opensm("-R", "lash", "--priority", "5", host="H5", wait=False,
                        conf=["sminfo_polling_timeout 600000"])
    second.wait_for("Entering STANDBY state")
    second.settle()
    for command in ("priority 1", "sweep on", "resweep heavy"):
        first.console(command)
    second.wait_up()
    first.wait_for("Entering STANDBY state")
    sim.change(second, 'Unlink "S1"[3]')
    osmlash(second, "rebalance")
    take_writes(first)
    fail_over(second, first)
    assert forwarding_writes(first) == []
    assert_sound(sim, first)


@pytest.mark.parametrize("ports", ["usual", "early"])
def test_a_small_job_and_a_restart_write_few_blocks(simulate: Simulate, tmp_path: Path,
                                                    ports: str) -> None:
    """An early port turns Active by itself, and OpenSM then caches it as Armed."""
    jobs = tmp_path / "jobs"
    jobs.write_text("")
    sim = simulate(run("generate", "fattree3:8", "hosts=4").stdout)
    set_faults(tmp_path, *[Fault("early")] * (ports == "early"))
    sm = sim.opensm("-R", "lash", options=f"osmlash.jobs={jobs}", preload=[STRICT], folder=tmp_path)
    blocks = {(write.guid, write.modifier): write.data for write in forwarding_writes(sm)}
    assert len(blocks) == 320
    logged_after(sm, jobs, "node0 node20 node100\nnode1 node24 node104\n", "jobs: 2 running")
    written = forwarding_writes(sm)
    assert 0 < len(written) <= 32
    assert all(write.data.count(255) == blocks[write.guid, write.modifier].count(255)
               for write in written)
    sm.restart()
    assert forwarding_writes(sm) == [] and verbs(sm.log) == {"kept"}


@pytest.mark.parametrize("files", ["with files", "without"])
def test_a_spine_that_is_mended_or_undrained_meanwhile_is_used(simulate: Simulate,
                                                               files: str) -> None:
    sim = simulate(fat_tree(4, 2))
    sm = sim.opensm("-R", "lash")
    first = Devices(sim).forwarding
    sim.change(sm, 'Unlink "S5"')
    sm.stop()
    sim.console('ReLink "S5"')
    if files == "without":
        (sm.folder / "osmlash-routing.cbor").unlink()
    sm.restart()
    assert assert_sound(sim, sm).devices.forwarding == first

    osmlash(sm, "drain", "S5")
    sm.stop()
    if files == "without":
        (sm.folder / "osmlash-routing.cbor").unlink()
        sm.restart()
        osmlash(sm, "undrain", "S5")
    else:
        (sm.folder / "osmlash-drain").write_text("")
        sm.restart()
    assert assert_sound(sim, sm).devices.forwarding == first
    osmlash(sm, "status")


def test_a_switch_that_does_not_show_its_table_is_asked_again(simulate: Simulate) -> None:
    sim = simulate(fat_tree(4, 3))
    sm = sim.opensm("-R", "lash")
    first = Devices(sim).forwarding
    sm.stop()
    sim.console(f'Error "S5" 100 {Attribute.FORWARDING:d}')
    sm.start()
    sm.wait_for('osmlash: error: "S5"')
    sm.wait_for("osmlash: repaired")
    sm.settle()
    sim.console('Error "S5" 0')
    hosts = [sim.lid(f"H{n}") for n in range(8)]
    tables = Devices(sim).forwarding
    assert {tables[f"S{leaf}", lid] for leaf in range(4) for lid in hosts} == {1, 2, 3, 5}
    sm.hangup()
    assert assert_sound(sim, sm, lost_tables=True).devices.forwarding == first
    osmlash(sm, "status")


@pytest.fixture
def small_folder(tmp_path: Path) -> Iterator[Path]:
    folder = tmp_path / "small"
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", folder]).returncode != 0:
        pytest.skip("no file system can be mounted here")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_cache_folder_that_was_full_at_the_start(simulate: Simulate, small_folder: Path) -> None:
    (small_folder / "ballast").write_bytes(bytes(shutil.disk_usage(small_folder).free))
    sm = simulate(fat_tree(4, 3)).opensm("-R", "lash", env={"OSM_CACHE_DIR": str(small_folder)})
    assert sm.lines("cannot reach this opensm")
    (small_folder / "ballast").unlink()
    sm.process.wait_until(lambda: run("rebalance", "--cache-dir", small_folder).returncode == 0,
                          "the command was answered", 20)
    assert run("status", "--cache-dir", small_folder).returncode == 0


def test_silent_callers_delay_no_command_and_drafts_do_not_pile_up(simulate: Simulate) -> None:
    sm = simulate(fat_tree(4, 3)).opensm("-R", "lash")
    (sm.folder / "osmlash-routing.cbor.draft-Ab12Cd").touch()
    with ExitStack() as stack:
        for _ in range(50):
            stack.enter_context(socket.socket(socket.AF_UNIX)).connect(
                address_of(sm.folder / "osmlash.control"))
        osmlash(sm, "drain", "S5", "--wait", "30")
    assert list(sm.folder.glob("osmlash-routing*draft*")) == []

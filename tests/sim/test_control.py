"""osmlash rebalance, the socket behind it, and options that change while opensm runs."""
import contextlib
import json
import os
import shutil
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest

from command import run
from devices import Devices
from operate import osmlash, used_by_hosts
from oracle import assert_sound, routings, verbs
from partition_views import pkeys
from simulator import OpenSm, Simulate
from test_repair import start_standby
from test_shared_cache import OTHER_PORT, elsewhere, start
from test_status import status
from topology import fat_tree, ring, torus


def test_a_dry_run_tells_what_the_rebalance_then_does(simulate: Simulate) -> None:
    sim = simulate(torus(4, 3))
    sm = sim.opensm("-R", "lash")
    sim.change(sm, 'Unlink "S7"[1]', 'Unlink "S2"[3]')
    before, since = Devices(sim).forwarding, len(sm.log)
    preview = json.loads(osmlash(sm, "rebalance", "--dry-run", "--json"))
    assert f"move {preview['entries_moved']} entries" in osmlash(sm, "rebalance", "--dry-run")
    assert Devices(sim).forwarding == before and not verbs(sm.log[since:])
    assert 0 < preview["now"]["bandwidth"] <= 1 and not preview["changes_sls"]

    result = json.loads(osmlash(sm, "rebalance", "--json"))
    after = assert_sound(sim, sm).devices.forwarding
    moved = sum(after[entry] != port for entry, port in before.items())
    assert verbs(sm.log[since:]) == {"routed"}
    assert moved == result["entries_moved"] == preview["entries_moved"] > 0


def test_the_command_reaches_the_right_opensm(simulate: Simulate, tmp_path: Path) -> None:
    cache = tmp_path / ("long" * 30)  # more than a socket's address holds
    first, second = start(simulate(ring(3)), cache), start(simulate(elsewhere(ring(4))), cache)
    unclear = run("rebalance", "--cache-dir", cache)
    assert unclear.returncode == 2 and f"--guid {OTHER_PORT}" in unclear.stderr
    assert run("rebalance", "--cache-dir", cache, "--guid", OTHER_PORT).returncode == 0
    assert [len(sm.lines("osmlash: routed")) for sm in (first, second)] == [1, 2]
    assert len(json.loads(run("status", "--cache-dir", cache, "--json").stdout)["instances"]) == 2

    first.kill()
    assert run("rebalance", "--cache-dir", cache).returncode == 0
    assert run("status", "--cache-dir", cache).returncode == 2
    assert run("status", "--cache-dir", cache, "--guid", OTHER_PORT).returncode == 0


def test_only_a_master_that_routes_takes_commands(simulate: Simulate) -> None:
    sim = simulate(ring(3))
    master = sim.opensm("-R", "minhop", "--priority", "9")
    assert "routing_engine lash" in osmlash(master, "rebalance", code=2)
    assert "minhop routes, not osmlash" in osmlash(master, "status", code=2)
    standby = start_standby(sim, master, "H1")
    standby.settle()
    assert "not the master" in osmlash(standby, "drain", "S0:1", code=2)
    assert "standby" in osmlash(standby, "status")
    standby.stop()
    assert "no opensm with the plugin" in osmlash(standby, "rebalance", code=2)


def address_of(file: Path) -> str:
    return f"\0osmlash/{file.stat().st_dev}/{file.stat().st_ino}/{file.read_text().strip()}"


def ask(question: bytes, reads: bool = True) -> Any:
    """Of the opensm whose folder is the working one."""
    with socket.socket(socket.AF_UNIX) as caller:
        caller.connect(address_of(Path("osmlash.control")))
        caller.sendall(question)
        caller.shutdown(socket.SHUT_WR)
        return json.loads(caller.makefile().read()) if reads else None


def test_the_socket_is_private_and_outlasts_bad_callers(simulate: Simulate,
                                                        monkeypatch: pytest.MonkeyPatch) -> None:
    sm = simulate(ring(3)).opensm("-R", "lash")
    monkeypatch.chdir(sm.folder)
    assert stat.S_IMODE(Path("osmlash.control").stat().st_mode) == 0o600
    for question in (b"\xff", b"[]", b'{"command": "fly"}', b'{"command": "drain", "places": 3}'):
        ask(question, reads=False)
        assert "error" in ask(question)
    osmlash(sm, "rebalance")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_another_user_gets_no_answer(simulate: Simulate) -> None:
    sm = simulate(ring(3)).opensm("-R", "lash")
    address = address_of(sm.folder / "osmlash.control")
    with socket.socket(socket.AF_UNIX) as caller:
        os.seteuid(65534)
        try:
            caller.connect(address)
        finally:
            os.seteuid(0)
        with contextlib.suppress(ConnectionError):
            caller.sendall(b'{"command": "hello"}')
            caller.shutdown(socket.SHUT_WR)
            assert caller.recv(1) == b""
    osmlash(sm, "rebalance")


def test_a_copy_of_the_cache_folder_leads_to_no_opensm(simulate: Simulate, tmp_path: Path) -> None:
    start(simulate(ring(3)), tmp_path / "cache")
    copy = shutil.copytree(tmp_path / "cache", tmp_path / "copy")
    assert "no opensm with the plugin" in run("rebalance", "--cache-dir", copy).stderr
    start(simulate(ring(3)), copy)
    assert run("rebalance", "--cache-dir", copy).returncode == 0


@pytest.mark.races
def test_commands_come_while_the_fabric_changes(simulate: Simulate,
                                                monkeypatch: pytest.MonkeyPatch) -> None:
    sim = simulate(fat_tree(4, 3))
    sm = sim.opensm("-R", "lash", conf=["sweep_interval 1"])
    monkeypatch.chdir(sm.folder)
    commands = ["preview", "drain", "release", "rebalance", "undrain", "outcome"]

    def pester() -> list[Any]:
        return [ask(json.dumps({"command": command, "places": ["S1:3"]}).encode())
                for command in commands]

    with ThreadPoolExecutor(1) as pool:
        for step, change in enumerate(['Unlink "S1"[3]', 'ReLink "S1"[3]'] * 3):
            answers = pool.submit(pester)
            Path("osmlash-drain").write_text(f"S{4 + step % 3}\n")
            sim.change(sm, change)
            assert not any("error" in answer for answer in answers.result())
    sm.hangup()
    assert "S6" not in {node for node, _ in used_by_hosts(assert_sound(sim, sm))}


def set_options(sm: OpenSm, words: str) -> str:
    sm.write_conf([f"event_plugin_options {words}"])
    return sm.hangup()


@pytest.mark.races
def test_routing_options_take_effect_on_sighup(simulate: Simulate) -> None:
    sim = simulate(ring(8))
    sm = sim.opensm("-R", "lash")
    assert verbs(set_options(sm, "osmlash.max_vls=8 osmlash.clients=any-sl")) == {"kept"}
    log = set_options(sm, "osmlash.clients=path-sl")
    assert "osmlash.clients is now path-sl" in log and "osmlash.max_vls is back at" in log
    assert routings(log)[-1].clients == "path-sl" and status(sm.folder)["lids_withdrawn"] == 0
    assert_sound(sim, sm)
    assert routings(set_options(sm, "osmlash.max_vls=1"))[-1].vls == 1
    assert_sound(sim, sm)

    log = set_options(sm, "osmlash.max_vls=two osmlash.loopback=off")
    assert verbs(log) == {"kept"} and 'ignoring option "osmlash.max_vls=two"' in log
    assert "osmlash.loopback needs a restart" in log and "error" not in sm.hangup()
    assert routings(set_options(sm, "(null)"))[-1].vls == 2


def test_the_other_options_do_too(simulate: Simulate, tmp_path: Path) -> None:
    (tmp_path / "drain").write_text("S1:3\n")
    sim = simulate(fat_tree(3, 2))
    sm = sim.opensm("-R", "lash", options="osmlash.partitions=off",
                    partitions="Default=0x7fff:ALL=full;\nred=0x10:ALL=full;\n")
    set_options(sm, f"osmlash.drain={tmp_path}/drain osmlash.status_dir={tmp_path}")
    assert not (sm.folder / "osmlash.prom").exists() and "Drained" in osmlash(sm, "status")

    sm.write_partitions("broken")
    sm.conf_file.write_text("")  # as an editor leaves it for a moment
    assert "the options in force stay" in sm.hangup()
    assert pkeys(sim, "H1") == [{0xffff, 0x8010}] and status(tmp_path)["partitions"]["fell_back"]
    assert ("S1", 3) not in used_by_hosts(assert_sound(sim, sm, errors=True))
    assert "partitions.conf is faulty" in osmlash(sm, "status", code=1)

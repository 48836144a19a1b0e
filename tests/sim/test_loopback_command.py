"""`osmlash loopback` on hosts with several adapters, and with adapters that misbehave."""
import json
from dataclasses import replace
from pathlib import Path

import pytest

from fake_host import FakeHost, Port, active


def results(host: FakeHost, *args: str, code: int = 0) -> list[str]:
    run = host.osmlash("loopback", "--json", *args)
    assert run.returncode == code, run.stdout + run.stderr
    return [port["result"] for port in json.loads(run.stdout)["ports"]]


@pytest.fixture
def host(tmp_path: Path) -> FakeHost:
    """Two adapters of two ports. One port is configured already, and one shows LID 65535."""
    return FakeHost(tmp_path, {"mlx5_0.1": Port(), "mlx5_0.2": Port(lid=2, sm_lid=9),
                               "mlx5_1.1": Port(lid=65535, physical_state=3), "mlx5_1.2": Port()})


def addresses(host: FakeHost) -> list[tuple[int, int, int]]:
    return [host[file.name].address for file in sorted(host.folder.iterdir())]


def sets(host: FakeHost) -> list[int]:
    return [host[file.name].sets for file in sorted(host.folder.iterdir())]


def test_every_port_gets_a_lid_once(host: FakeHost) -> None:
    assert host.osmlash("loopback").stdout.splitlines() == [
        "mlx5_0 port 1: now has LID 1, SM LID 1",
        "mlx5_0 port 2: left alone: it already has LID 2, SM LID 9",
        "mlx5_1 port 1: now has LID 3, SM LID 3",
        "mlx5_1 port 2: now has LID 4, SM LID 4"]
    assert results(host) == ["has-lid"] * 4
    assert addresses(host) == [(1, 0, 1), (2, 0, 9), (3, 0, 3), (4, 0, 4)]
    assert sets(host) == [1, 0, 1, 1]


def test_dry_run_foretells_the_real_run(host: FakeHost) -> None:
    dry = json.loads(host.osmlash("loopback", "--lmc", "1", "--dry-run", "--json").stdout)
    assert dry["ports"][0] == {
        "ca": "mlx5_0", "port": 1, "guid": "0x0002c90300000001", "result": "would-assign",
        "message": "would get LIDs 4-5 (LMC 1), SM LID 4", "lid": 0, "lmc": 0, "sm_lid": 0,
        "wanted": {"lid": 4, "lmc": 1, "sm_lid": 4}}
    assert results(host, "--clear", "--dry-run") == ["no-lid", "would-clear", "no-lid", "no-lid"]
    assert sets(host) == [0] * 4
    host.osmlash("loopback", "--lmc", "1")
    assert [lid for lid, _, _ in addresses(host)] == [4, 2, 6, 8]
    assert [port["wanted"]["lid"] for port in dry["ports"] if port["wanted"]] == [4, 6, 8]


def test_chosen_port_and_lids(host: FakeHost) -> None:
    chosen = ["--ca", "mlx5_1", "--port", "2"]
    assert results(host, *chosen, "--lid", "2", code=1) == ["no-free-lid"]
    for result in ("assigned", "has-lid"):
        assert results(host, *chosen, "--lid", "0x10", "--lmc", "2", "--sm-lid", "7") == [result]
    assert host["mlx5_1.2"].address == (16, 2, 7)
    other = host.osmlash("loopback", *chosen, "--lid", "32")
    assert other.returncode == 1 and "--replace" in other.stderr
    assert results(host, "--port", "1", "--lid", "15") == ["assigned"] * 2
    assert [lid for lid, _, _ in addresses(host)] == [15, 2, 20, 16]
    assert results(host, "--ca", "mlx5_1", "--clear") == ["cleared"] * 2
    assert addresses(host) == [(15, 0, 15), (2, 0, 9), (0, 0, 0), (0, 0, 0)]


@pytest.mark.parametrize("args", [[], ["--clear"]])
def test_linked_and_ethernet_ports_are_never_written(tmp_path: Path, args: list[str]) -> None:
    lid = 5 if args else 0
    host = FakeHost(tmp_path, {
        "a.1": active(lid), "a.2": Port(state=2, physical_state=5, lid=lid),
        "b.1": Port(physical_state=4, lid=lid), "b.2": Port(ethernet=1, lid=lid),
        "c.1": replace(active(lid), listed_down=1)})
    assert results(host, *args) == ["linked", "linked", "linked", "ethernet", "linked"]
    assert host.osmlash("loopback", "--replace", "--lid", "9").returncode == 1
    assert sets(host) == [0] * 5


def test_lids_avoid_the_fabric_behind_another_port(tmp_path: Path) -> None:
    host = FakeHost(tmp_path, {"a.1": Port(), "b.1": active(7, fabric_lids=130)})
    assert results(host) == ["assigned", "linked"]
    assert host["a.1"].lid == 131


@pytest.mark.parametrize(("port", "result", "words"), [
    (Port(no_permission=1), "no-permission", "as root"),
    (Port(no_module=1), "no-umad", "modprobe ib_umad"),
    (Port(virtual_function=1), "unavailable", "virtual function"),
    (Port(silent=1), "silent", "does not answer"),
    (Port(m_key=7), "m-key-refused", "--m-key"),
    (Port(m_key=7, protection=1), "m-key-refused", "--m-key"),
    (Port(m_key=7, protection=2), "silent", "M_Key"),
    (Port(rejects=1), "rejected", "status 0x001c"),
    (Port(forgets=1), "rejected", "reads back LID 0")])
def test_a_failure_names_its_cause_and_spares_the_next_port(
        tmp_path: Path, port: Port, result: str, words: str) -> None:
    host = FakeHost(tmp_path, {"a.1": port, "a.2": Port()})
    assert results(host, code=1) == [result, "assigned"]
    assert words in host.osmlash("loopback").stdout.splitlines()[0]
    assert host["a.1"].lid == 0


def test_a_driver_that_refuses_lid_0_can_still_change_its_lid(tmp_path: Path) -> None:
    host = FakeHost(tmp_path, {"qib0.1": Port(lid=5, sm_lid=5, unicast_only=1),
                               "qib0.2": Port(lid=6, sm_lid=6, unicast_only=1)})
    run = host.osmlash("loopback", "--clear", "--port", "1")
    assert run.returncode == 1 and "keeps LID 5: its driver refuses LID 0" in run.stdout
    assert results(host, "--replace", "--lid", "9") == ["assigned", "has-lid"]
    assert results(host, "--replace", "--lid", "9") == ["has-lid"] * 2
    assert addresses(host) == [(9, 0, 9), (6, 0, 6)]


def test_the_right_m_key_is_accepted_and_kept(tmp_path: Path) -> None:
    host = FakeHost(tmp_path, {"a.1": Port(m_key=0xfedcba9876543210, protection=2)})
    assert results(host, "--m-key", "0xfedcba9876543210") == ["assigned"]
    assert host["a.1"].m_key == 0xfedcba9876543210


def test_reading_back_decides_when_an_answer_is_lost(tmp_path: Path) -> None:
    assert results(FakeHost(tmp_path, {"a.1": Port(loses_answers=1)})) == ["assigned"]


@pytest.mark.parametrize(("args", "words"), [
    (["--ca", "mlx4_0"], "this host has mlx5_0 port 1"), (["--ca", ""], "empty"),
    (["--port", "3"], "no port matches"), (["--port", ""], "--port"), (["--lid", "0"], "--lid"),
    (["--lid", "49152"], "--lid"), (["--lmc", "8"], "--lmc"), (["--sm-lid", "-1"], "--sm-lid"),
    (["--lid", "6", "--lmc", "2"], "multiple of 4"), (["--clear", "--lid", "4"], "excludes")])
def test_misuse_changes_nothing(host: FakeHost, args: list[str], words: str) -> None:
    run = host.osmlash("loopback", *args)
    assert run.returncode == 2 and words in run.stderr
    assert sets(host) == [0] * 4


def test_a_host_without_adapters(tmp_path: Path) -> None:
    run = FakeHost(tmp_path, {}).osmlash("loopback")
    assert run.returncode == 1 and "no InfiniBand adapter" in run.stderr

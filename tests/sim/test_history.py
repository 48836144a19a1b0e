"""`osmlash history`. In fat_tree(4, 2), ports 3 and 4 of a leaf lead to the spines S4 and S5."""
import json
from pathlib import Path
from typing import Any

import pytest

from command import run
from operate import osmlash
from simulator import OpenSm, Simulate
from test_jobs_file import logged_after
from topology import fat_tree


def records(sm: OpenSm, *filters: str) -> list[Any]:
    return list(json.loads(osmlash(sm, "history", "--json", *filters))["records"])


def events(sm: OpenSm, *filters: str) -> list[str]:
    return [record["event"] for record in records(sm, *filters) if "routed" not in record["event"]]


def test_it_tells_who_did_what_to_which_job(simulate: Simulate, tmp_path: Path,
                                            monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("SUDO_USER", "operator")
    jobs = tmp_path / "jobs"
    jobs.write_text("4711: H[0-3]\n4712: H[4-7]\n")
    sim = simulate(fat_tree(4, 2))
    sm = sim.opensm("-R", "lash", options=f"osmlash.jobs={jobs}")
    osmlash(sm, "drain", "S1:3", "--reason", 'ticket "7"\nbent')
    drained, rerouted = records(sm)[1:3]
    assert (drained["event"], drained["user"], drained["jobs"]) == ("drained", "operator", ["4711"])
    assert (rerouted["event"], rerouted["reason"]) == ("rerouted", 'ticket "7"\nbent')
    assert rerouted["jobs"] == ["4711"]
    assert 'as operator asked ("ticket "7"\\x0abent"); job 4711' in osmlash(sm, "history")

    sm.restart()
    osmlash(sm, "undrain", "S4:2")
    sim.change(sm, 'Unlink "S2"[4]')
    sim.change(sm, 'ReLink "S2"[4]')
    logged_after(sm, jobs, "4712: H[4-7]\n", "jobs: 1 running")
    sm.stop()
    assert events(sm) == ["master", "drained", "master", "undrained", "down", "up"]
    assert events(sm, "--job", "4711") == ["job_started", "drained", "job_started", "job_ended"]
    assert events(sm, "--job", "4712")[-1] == "down" and events(sm, "--job", "471") == []
    guid = hex(fat_tree(4, 2).guid("S5"))
    assert events(sm, "--place", "S2") == events(sm, "--place", f"{guid}:3") == ["down", "up"]
    assert events(sm, "--place", "S2:3") == events(sm, "--until", "1h") == []
    assert events(sm, "--since", "2020-01-01 12:00") == events(sm)
    assert "is no time" in osmlash(sm, "history", "--since", "12/01/2020", code=2)


def test_a_torn_record_loses_nothing_else(simulate: Simulate) -> None:
    sm = simulate(fat_tree(4, 2)).opensm("-R", "lash")
    osmlash(sm, "drain", "S1:3")
    sm.kill()
    file = sm.folder / "osmlash-history.jsonl"
    file.write_bytes(file.read_bytes()[:-30])
    sm.restart()
    osmlash(sm, "undrain", "S1:3")
    assert events(sm) == ["master", "drained", "master", "undrained"]
    assert "1 damaged" in osmlash(sm, "history")


def test_a_folder_without_a_history_is_named(tmp_path: Path) -> None:
    done = run("history", "--cache-dir", tmp_path)
    assert done.returncode == 2 and f"{tmp_path} has no history" in done.stderr

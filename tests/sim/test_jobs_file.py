"""The jobs file, as the plugin follows it and as `route` and `compare` read it."""
from pathlib import Path

from command import generate, report, run
from devices import Devices
from operate import osmlash
from oracle import assert_sound
from simulator import OpenSm, Simulate
from test_status import samples
from topology import fat_tree

HEAVY_SWEEP = "HEAVY SWEEP COMPLETE"


def replace(file: Path, text: str) -> None:
    file.with_suffix(".new").write_text(text)
    file.with_suffix(".new").replace(file)


def logged_after(sm: OpenSm, file: Path, text: str, pattern: str) -> str:
    since = len(sm.log)
    replace(file, text)
    sm.wait_for(pattern, since)
    sm.settle()
    return sm.log[since:]


def test_a_change_is_routed_without_a_heavy_sweep(simulate: Simulate, tmp_path: Path) -> None:
    jobs = tmp_path / "jobs"
    jobs.write_text("H[0,2]\n")
    sm = simulate(fat_tree(3, 2)).opensm("-R", "lash", "-D", "0x07", options=f"osmlash.jobs={jobs}")
    assert sm.lines("osmlash: jobs: 1 running, 1 started") and sm.lines(HEAVY_SWEEP)

    log = logged_after(sm, jobs, "H[1,3-4]\nH[0,2]\n", "jobs: 2 running, 1 started, 0 ended")
    assert "REROUTE COMPLETE" in log and "osmlash: routed" not in log
    # Neither the order of the lines nor a job on one server calls for routing.
    quiet = logged_after(sm, jobs, "H0 H2\nH5 stranger\nH1 H3 H4\n", "stranger")
    assert "REROUTE" not in quiet
    log += logged_after(sm, jobs, "", "jobs: 0 running, 0 started, 2 ended")
    assert HEAVY_SWEEP not in log + quiet


def test_a_ring_gets_links_of_its_own_and_gives_them_back(simulate: Simulate,
                                                          tmp_path: Path) -> None:
    jobs = tmp_path / "jobs"
    jobs.write_text("")
    sim = simulate(fat_tree(3, 2))
    sm = sim.opensm("-R", "lash", options=f"osmlash.jobs={jobs}")
    base = Devices(sim).forwarding
    targets = [sim.lid("H2"), sim.lid("H4")]
    assert len({base["S0", lid] for lid in targets}) == 1

    logged_after(sm, jobs, "H0 H2\nH1 H4\n", "moving")
    routed = assert_sound(sim, sm).devices.forwarding
    assert len({routed["S0", lid] for lid in targets}) == 2
    assert {lid for _, lid in dict(routed.items() - base.items())} <= set(targets)
    sm.restart()
    assert Devices(sim).forwarding == routed
    logged_after(sm, jobs, "", "moving")
    assert Devices(sim).forwarding == base


def test_a_fault_is_reported_once_and_keeps_the_jobs(simulate: Simulate, tmp_path: Path) -> None:
    jobs = tmp_path / "jobs"
    sm = simulate(fat_tree(3, 2)).opensm("-R", "lash", options=f"osmlash.jobs={jobs}")
    assert sm.lines(f"warning: the jobs stay as they were: cannot read {jobs}")
    logged_after(sm, jobs, "H[0-2]\nH3 H9 H4\n", "jobs: 2 running")

    since = len(sm.log)
    logged_after(sm, jobs, "H[0-2]\nH[3-", f"stay as they were: {jobs}:2: .*no closing bracket")
    logged_after(sm, jobs, "H0 H1 H", f"stay as they were: {jobs}:1: .*cut short")
    assert f"{jobs}:1: " in osmlash(sm, "status", code=1)
    assert samples(sm.folder)["jobs_file_errors"] == 1
    jobs.unlink()
    sm.hangup()
    sm.hangup()
    assert len(sm.lines("warning: the jobs stay as they were", since)) == 3
    assert not sm.lines("osmlash: jobs:", since)
    assert len(sm.lines(f'warning: {jobs}:2: server "H9" is not in the fabric')) == 1
    logged_after(sm, jobs, "H0 H1\n", "jobs: 1 running")
    assert "Jobs file" not in osmlash(sm, "status")


def test_route_and_compare_show_each_job(tmp_path: Path) -> None:
    fabric = generate(tmp_path, "fattree:8x4 hosts=4 rails=2")
    jobs = tmp_path / "jobs"
    jobs.write_text("node[0-2,9-12]\nnode3\nnode[4-8],node99\n")
    assert run("route", fabric, "--out", tmp_path / "tables").returncode == 0
    routed = report("route", fabric, "--jobs", jobs)["jobs"]
    assert [(job["line"], job["servers"], job["rails"]) for job in routed["each"]] == [
        (1, 7, 2), (3, 5, 2)]
    assert 0 < routed["before"]["ring"] <= routed["after"]["ring"] <= 1
    assert routed["warnings"] == [
        f'{jobs}:3: server "node99" is not in the fabric, and is left out']
    assert report("compare", tmp_path / "tables", "--jobs", jobs)["jobs"] == routed
    failed = report("route", fabric, "--jobs", jobs, "--fail", "node4 HCA-1", "--fail",
                    "node4 HCA-2")
    assert failed["jobs"]["each"][1]["servers"] == 4
    assert "node[0-2,9-12]" in run("route", fabric, "--jobs", "-", stdin=jobs.read_text()).stdout

    refused = run("route", fabric, "--jobs", "-", stdin="node1 node2\nnode[1-99999999]\n")
    assert refused.returncode == 2 and ":2: the limit is" in refused.stderr

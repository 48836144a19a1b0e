"""The Slurm hook and the hostlist notation, against Slurm's own programs."""
import os
import subprocess
from contextlib import closing
from pathlib import Path

from command import generate, report
from simulator import ROOT, Simulate
from slurm import Slurm
from topology import fat_tree

HOOK = ROOT / "slurm/osmlash-slurm-hook"


def script(path: Path, text: str) -> Path:
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def mock_logger(folder: Path) -> None:
    script(folder / "logger", f'echo "$@" >>{folder}/syslog')


def test_jobs_reach_the_plugin_as_they_start_and_end(simulate: Simulate, tmp_path: Path) -> None:
    jobs = tmp_path / "jobs"
    jobs.touch()
    sm = simulate(fat_tree(3, 2)).opensm("-R", "lash", options=f"osmlash.jobs={jobs}")
    mock_logger(tmp_path)
    hook = script(tmp_path / "hook",
                  f"PATH={tmp_path} SLURM_CONF={tmp_path}/slurm/slurm.conf exec {HOOK} {jobs}")
    with closing(Slurm(tmp_path / "slurm", "H0 H1 H2 H3 H5", f"PrologSlurmctld={hook}",
                       f"EpilogSlurmctld={hook}")) as slurm:
        slurm.start()
        first = slurm.allocate("H[0-2]")
        sm.wait_for("osmlash: jobs: 1 running, 1 started, 0 ended")
        second = slurm.allocate("H3,H5")
        sm.wait_for("osmlash: jobs: 2 running, 1 started, 0 ended")
        assert sorted(jobs.read_text().splitlines()) == [f"{first}: H[0-2]", f"{second}: H[3,5]"]
        slurm.run("scancel", first)
        sm.wait_for("osmlash: jobs: 1 running, 0 started, 1 ended")
        assert jobs.read_text() == f"{second}: H[3,5]\n"
    assert not (tmp_path / "syslog").exists()


def test_a_failing_squeue_leaves_the_file_alone(tmp_path: Path) -> None:
    jobs = tmp_path / "jobs"
    jobs.write_text("a b\n")
    mock_logger(tmp_path)
    script(tmp_path / "squeue", "echo 'n[1-'; echo 'no controller' >&2; exit 1")
    env = {"PATH": str(tmp_path)}
    assert subprocess.run([HOOK, jobs], env=env).returncode == 1
    assert subprocess.run([HOOK, tmp_path / "no/folder"], env=env).returncode == 1
    assert jobs.read_text() == "a b\n"
    assert "stays as it was: no controller" in (tmp_path / "syslog").read_text()


def test_a_prolog_ends_before_squeue_answers(tmp_path: Path) -> None:
    """squeue waits at a pipe until the prolog has ended, and the logger tells of its failure."""
    os.mkfifo(tmp_path / "go")
    os.mkfifo(tmp_path / "syslog")
    mock_logger(tmp_path)
    script(tmp_path / "squeue", f"cat {tmp_path}/go >&2; exit 1")
    done = subprocess.run([HOOK, tmp_path / "jobs"], capture_output=True, timeout=15,
                          env={"PATH": str(tmp_path), "SLURM_JOB_ID": "7"})
    assert done.returncode == 0
    (tmp_path / "go").write_text("too late")
    assert "stays as it was: too late" in (tmp_path / "syslog").read_text()


def test_nodes_are_in_the_controllers_order_if_that_gives_the_ranks(tmp_path: Path) -> None:
    """Slurm has had SwitchAsNodeRank only since 23.02, so its programs are mocks here."""
    jobs = tmp_path / "jobs"
    mock_logger(tmp_path)
    script(tmp_path / "squeue", f"cat {tmp_path}/queue")
    script(tmp_path / "scontrol", f'for last; do :; done; cat "{tmp_path}/$last"')
    (tmp_path / "nodes").write_text("".join(
        f"NodeName={name} CPUAlloc=0 Reason=NodeName=x\n"
        for name in "n10 r1-n2 n08 login n11 r1-n1 n09 n07".split()))

    def written(setting: str, queue: str) -> str:
        (tmp_path / "config").write_text(f"TopologyParam           = {setting}\n")
        (tmp_path / "queue").write_text(queue)
        subprocess.run([HOOK, jobs], env={"PATH": str(tmp_path)}, check=True)
        return jobs.read_text()

    queue = "12_3: login,n[07-09,11]\n4: n10,r1-n[1-2]\n"
    assert written("(null)", queue) == queue
    for setting in ("RouteTree,SwitchAsNodeRank", "blockasnoderank"):
        assert written(setting, queue) == "12_3: n08,login,n11,n09,n07\n4: n10,r1-n2,r1-n1\n"
    assert written("SwitchAsNodeRank", "") == written("(null)", "") == ""


def test_hostlists_expand_as_in_scontrol(tmp_path: Path) -> None:
    """The order of a ring's ranks shows in its figures, and an absent server in a warning."""
    fabric = generate(tmp_path, "fattree:16x2 hosts=16")
    lists = ["node[8-11,200,3]", "node[1-2][0-2]", "node[1-2][3-4][5-7]", "node1,,node70 node2",
             "node1[08-11]", "node[1-003],node90", "node[098-101]", "x[1-2]y[3-4],node[5-6]"]
    with closing(Slurm(tmp_path / "slurm", "unused")) as slurm:
        expanded = [slurm.run("scontrol", "show", "hostnames", one).split() for one in lists]

    def jobs_of(lines: list[str]) -> object:
        (tmp_path / "jobs").write_text("".join(line + "\n" for line in lines))
        jobs = report("route", fabric, "--jobs", tmp_path / "jobs")["jobs"]
        return [job | {"hostlist": None} for job in jobs["each"]], jobs["warnings"]

    assert jobs_of(lists) == jobs_of([" ".join(names) for names in expanded])

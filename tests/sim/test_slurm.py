"""The Slurm hook and the hostlist notation, against Slurm's own programs."""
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
        slurm.allocate("H3,H5")
        sm.wait_for("osmlash: jobs: 2 running, 1 started, 0 ended")
        assert sorted(jobs.read_text().split()) == ["H[0-2]", "H[3,5]"]
        slurm.run("scancel", first)
        sm.wait_for("osmlash: jobs: 1 running, 0 started, 1 ended")
        assert jobs.read_text() == "H[3,5]\n"
    assert not (tmp_path / "syslog").exists()


def test_a_failing_squeue_harms_neither_the_file_nor_the_job(tmp_path: Path) -> None:
    jobs = tmp_path / "jobs"
    jobs.write_text("a b\n")
    mock_logger(tmp_path)
    script(tmp_path / "squeue", "echo 'n[1-'; echo 'no controller' >&2; exit 1")
    env = {"PATH": str(tmp_path)}
    assert subprocess.run([HOOK, jobs], env=env | {"SLURM_JOB_ID": "7"}).returncode == 0
    assert subprocess.run([HOOK, jobs], env=env).returncode == 1
    assert subprocess.run([HOOK, tmp_path / "no/folder"], env=env).returncode == 1
    assert jobs.read_text() == "a b\n"
    assert (tmp_path / "syslog").read_text().count("stays as it was: no controller") == 2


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

"""osmlash topology, and what a real slurmctld makes of its output."""
import re
from contextlib import closing
from pathlib import Path

import pytest

from command import generate, run
from simulator import Simulate
from slurm import Slurm


def lines_of(*args: str | Path, stdin: str = "") -> list[str]:
    done = run("topology", *args, stdin=stdin)
    assert done.returncode == 0, done.stderr
    return [line.removeprefix("SwitchName=") for line in done.stdout.splitlines()[1:]]


def test_slurm_keeps_a_job_on_one_leaf_or_in_one_pod(tmp_path: Path) -> None:
    """Neither the names nor their order tell where a server is."""
    text = generate(tmp_path, "fattree3:4 hosts=2 rails=2").read_text()
    place = [5, 0, 3, 6, 1, 4, 7, 2]
    text = re.sub(r'"node(\d) ', lambda old: f'"n{place[int(old[1])]}.ib.example ', text)
    text = text.replace('"switch0"', '"MF0;rack1:MQM8700/U1"')
    text = re.sub('"switch[24]"', '"Quantum Mellanox Technologies"', text)
    done = run("topology", "-", stdin=text)
    assert "SwitchName=rack1 Nodes=n[0,5]\n" in done.stdout and not done.stderr
    with closing(Slurm(tmp_path / "slurm", " ".join(f"n{i}" for i in range(8)),
                       "TopologyPlugin=topology/tree")) as slurm:
        (slurm.folder / "topology.conf").write_text(done.stdout)
        slurm.start()
        shown = slurm.run("scontrol", "show", "topology")
        assert re.findall(r"Level=(\d)", shown) == ["0"] * 4 + ["1"] and "Nodes=n[0-7]" in shown
        for _ in range(4):
            slurm.run("salloc", "--no-shell", "--immediate", "--nodes=2")
        assert sorted(slurm.run("squeue", "-aho", "%N").split()) == [
            "n[0,5]", "n[1,4]", "n[2,7]", "n[3,6]"]
        assert not re.search("(?i)lack access|invalid hostnames|multiple leaf", slurm.log())


@pytest.mark.parametrize("shape, upper", [
    ("fattree:4x2", ["level1-1 Switches=switch[0-3]"]),
    ("fattree3:4 cut=10", [f"level1-{pod + 1} Switches=switch[{2 * pod}-{2 * pod + 1}]"
                           for pod in range(4)] + ["level2-1 Switches=level1-[1-4]"]),
    ("dragonflyplus:2x3", ["level1-1 Switches=switch[0-2]", "level1-2 Switches=switch[3-5]",
                           "level2-1 Switches=level1-[1-2]"]),
    ("dragonfly:3x1", [f"level1-{group + 1} Switches=switch[{3 * group}-{3 * group + 2}]"
                       for group in range(4)] + ["level2-1 Switches=level1-[1-4]"]),
    ("torus:4x4", ["level1-1 Switches=switch[0-15]"]), ("mesh:1", [])])
def test_the_levels_are_the_pods_or_groups(tmp_path: Path, shape: str, upper: list[str]) -> None:
    lines = lines_of(generate(tmp_path, shape))
    assert lines[0] == "switch0 Nodes=node[0-3]"
    assert [line for line in lines if "Nodes=" not in line] == upper


def test_a_server_stays_with_its_neighbours_when_its_first_adapter_is_astray(
        tmp_path: Path) -> None:
    text = generate(tmp_path, "fattree:8x2 rails=4 aggregation=1").read_text()
    expected = ["switch0 Nodes=node[0-3]", "switch4 Nodes=node[4-7]",
                "level1-1 Switches=switch[0,4]"]
    assert lines_of("-", stdin=text) == expected
    assert lines_of("-", stdin=text.replace("node1 HCA-1", "localhost HCA-1")) == expected
    assert lines_of("-", stdin=text.replace("node5 HCA-1", "node5 HCA-9")) == expected


def test_names_stay_text_and_slurms_own_spelling_wins(tmp_path: Path) -> None:
    text = generate(tmp_path, "fattree:2x1").read_text()
    text = text.replace("node1 ", "x,Nodes=node[0-9] ").replace("node2 ", "NODE2.example ")
    text = text.replace('"switch1"', '"a Nodes=b #\x1b"')
    done = run("topology", "-", stdin=text)
    assert done.stdout.splitlines()[1:3] == ["SwitchName=switch0 Nodes=NODE2,node[0,3]",
                                             "SwitchName=a_Nodes_b___ Nodes=node[4-7]"]
    assert 'Slurm cannot have a node of that name: "x,Nodes' in done.stderr

    done = run("topology", "-", "--nodes", "node[0-3]\nlogin", stdin=text)
    assert done.stdout.splitlines()[1:] == ["SwitchName=switch0 Nodes=node[2,0,3]"]
    assert 'no such server: "node1" and 1 more' in done.stderr
    for wrong in ("- --nodes n[1-", "- --nodes login", ""):
        done = run("topology", *wrong.split(), stdin=text)
        assert (done.returncode, done.stdout) == (2, "")


def test_the_live_subnet_and_a_folder_give_the_same(simulate: Simulate, tmp_path: Path) -> None:
    fabric = generate(tmp_path, "fattree:4x2 hosts=2 rails=2")
    sim = simulate(fabric.read_text())
    sm = sim.opensm("-D", "0x43", plugin=False)
    assert sim.osmlash("topology", "--live").stdout == run("topology", fabric).stdout
    assert lines_of(sm.folder) == lines_of(fabric)

"""ibdmchk, an independent checker, must reach the verdicts of `osmlash verify`."""
import json
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from devices import Devices
from simulator import BUILD, Simulate, Topology, ring
from topology import fat_tree, torus


class Verdict(NamedTuple):
    """For traffic between hosts, each pair on its path's SL."""
    lost: bool
    loop: bool


SOUND, LOOP = Verdict(lost=False, loop=False), Verdict(lost=False, loop=True)


def output(*command: str | Path, cwd: Path) -> str:
    return subprocess.run(command, cwd=cwd, capture_output=True, errors="replace",
                          timeout=120).stdout


def by_ibdmchk(folder: Path) -> Verdict:
    # It crashes after its verdict, so only the text counts. Multicast is left out.
    text = output("stdbuf", "-oL", "ibdmchk", "-s", "opensm-subnet.lst", "-f", "opensm.fdbs", "-m",
                  "/dev/null", "-c", "ibdmchk.psl", "-d", "ibdmchk.slvl", cwd=folder)
    if re.search(r"Found \d+ missing paths", text):
        return Verdict(lost=True, loop=False)
    assert "no credit loops found" in text or "credit loops in routing" in text, text
    return Verdict(lost=False, loop="credit loops in routing" in text)


def by_osmlash(folder: Path) -> Verdict:
    report = json.loads(output(BUILD.command, "verify", folder, "--json", cwd=folder))
    check = report["routing"]["checks"]["path_sl"]
    return Verdict(lost=check["lost_pairs"] > 0, loop=bool(check["loop"]))


def route(folder: Path, fabric: Topology, *options: str) -> Path:
    (folder / "fabric.topo").write_text(str(fabric))
    output(BUILD.command, "route", "fabric.topo", "--out", "out", *options, cwd=folder)
    return folder / "out"


def edit(file: Path, pattern: str, replacement: str) -> None:
    text, count = re.subn(pattern, replacement, file.read_text(), flags=re.M)
    assert count > 0
    file.write_text(text)


@pytest.mark.parametrize("fabric, engine, expected", [
    (ring(7), "minhop", LOOP),
    (fat_tree(4, 2), "minhop", SOUND),
    (torus(5, 3), "dfsssp -Q", SOUND),
    (ring(7), "lash", SOUND),
], ids=["minhop-ring", "minhop-tree", "dfsssp", "lash"])
def test_on_what_opensm_programmed(simulate: Simulate, fabric: Topology, engine: str,
                                   expected: Verdict) -> None:
    """ibdmchk gets its SLs and VLs from the SA and the devices, and we from the plugin's file."""
    sim = simulate(fabric)
    sm = sim.opensm("-R", *engine.split(), "-D", "0x43", options="osmlash.clients=path-sl")
    devices = Devices(sim)
    owner = {lids.start: name for (name, _), lids in devices.lids.items()}
    (sm.folder / "ibdmchk.psl").write_text("".join(
        f"{fabric.guid(owner[source]):#018x} {target} {sl}\n"
        for (source, target), sl in devices.path_sls.items()))
    (sm.folder / "ibdmchk.slvl").write_text("".join(
        f"{fabric.guid(name):#018x} {in_port} {out_port} "
        + " ".join(f"0x{vls[sl]:x}{vls[sl + 1]:x}" for sl in range(0, 16, 2)) + "\n"
        for (name, in_port, out_port), vls in devices.sl2vl.items() if name in fabric.switches))
    assert by_ibdmchk(sm.folder) == by_osmlash(sm.folder) == expected


@pytest.mark.parametrize("options", ["--vls 1", "--clients any-sl", "--clients path-sl"])
def test_on_what_route_wrote(tmp_path: Path, options: str) -> None:
    folder = route(tmp_path, torus(5, 5), *options.split())
    assert by_ibdmchk(folder) == by_osmlash(folder) == SOUND


def test_on_lanes_merged_into_one(tmp_path: Path) -> None:
    folder = route(tmp_path, ring(5))
    edit(folder / "ibdmchk.slvl", r" 0x\w\w\b", " 0x00")
    edit(folder / "osmlash-lanes.dump", r"^(switch|host) .*\n", "")
    assert by_ibdmchk(folder) == by_osmlash(folder) == LOOP


def test_on_a_missing_route(tmp_path: Path) -> None:
    folder = route(tmp_path, ring(3), "--vls", "1")
    (folder / "opensm-lfts.dump").unlink()
    edit(folder / "opensm.fdbs", r"^0x0006 : 003 .*", "0x0006 : UNREACHABLE")
    assert by_ibdmchk(folder) == by_osmlash(folder) == Verdict(lost=True, loop=False)

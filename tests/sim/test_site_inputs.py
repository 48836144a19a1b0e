"""Kinds of input that real sites have, each with its right result."""
import json
import re
from pathlib import Path
from typing import Any

from command import generate, loops, report, run
from simulator import BUILD_DIR, Simulate


def renamed(fabric: Path, pattern: str, name: str) -> tuple[Path, Path]:
    """The fabric with other descriptions, and the name map that brings back the old ones."""
    text = fabric.read_text()
    names = re.findall(rf'^Ca\t1 "H-(\w+)"\s+# ("{pattern}")', text, re.M)
    fabric.with_suffix(".new").write_text(re.sub(f'"{pattern}"', f'"{name}"', text))
    fabric.with_suffix(".map").write_text("".join(f"0x{guid} {old}\n" for guid, old in names))
    return fabric.with_suffix(".new"), fabric.with_suffix(".map")


def shift(result: Any) -> float:
    return float(result["routing"]["metrics"]["shift"])


def as_ibdiagnet(folder: Path, to: Path) -> Path:
    to.mkdir()
    (to / "ibdiagnet2.lst").write_text((folder / "opensm-subnet.lst").read_text())
    tables = (folder / "opensm.fdbs").read_text()
    (to / "ibdiagnet2.fdbs").write_text(
        re.sub(r"(dump_ucast_routes.*)", r"osm_ucast_mgr_\1\nPLFT_NUM: 0", tables))
    return to


def test_routes_for_nameless_hosts_suit_their_true_names(tmp_path: Path) -> None:
    fabric, names = renamed(generate(tmp_path, "fattree3:6 hosts=3"), r"node\d+ HCA-1",
                            "MT4129 ConnectX7   Mellanox Technologies")
    assert shift(report("route", fabric, "--out", tmp_path / "out")) == 1
    assert shift(report("verify", tmp_path / "out", "--node-name-map", names)) == 1


def test_a_name_map_can_tell_that_an_adapter_is_no_host(tmp_path: Path) -> None:
    fabric, names = renamed(generate(tmp_path, "fattree:4x2 hosts=2 aggregation=1"),
                            r"switch\d Aggregation Node", "sharp")
    assert report("route", fabric, "--out", tmp_path / "out")["routing"]["hosts"] == 14
    assert report("verify", tmp_path / "out", "--node-name-map", names)["routing"]["hosts"] == 8


def test_the_plugin_ranks_no_aggregation_node_that_a_name_map_has_renamed(simulate: Simulate,
                                                                          tmp_path: Path) -> None:
    fabric = generate(tmp_path, "fattree:4x2 hosts=2 aggregation=1")
    _, names = renamed(fabric, r"switch\d Aggregation Node", "")
    names.write_text(names.read_text().replace(" Aggregation Node", "-sharp"))
    sm = simulate(fabric.read_text()).opensm("-R", "lash", conf=[f"node_name_map_name {names}"])
    assert sm.lines("routed 6 switches and 8 hosts")
    assert "sharp" not in (sm.folder / "opensm-ftree-ca-order.dump").read_text()


def test_ibdiagnets_folder_serves_every_command(tmp_path: Path) -> None:
    fabric = generate(tmp_path, "fattree:4x2")
    report("route", fabric, "--out", tmp_path / "out")
    folder = as_ibdiagnet(tmp_path / "out", tmp_path / "ibdiagnet2")
    done = run("verify", folder)
    assert done.returncode == 0 and "Sound as far as checked" in done.stdout
    assert report("compare", folder)["osmlash"]["hosts"] == 16
    assert report("route", folder)["routing"]["hosts"] == 16
    assert run("topology", folder).stdout == run("topology", fabric).stdout

    (folder / "ibdiagnet2.log").write_text("Adaptive Routing is enabled on 6 switches\n")
    done = run("path", "NODE0", "node9.cluster.example", "--dump", folder)
    assert done.returncode == 0 and "node9 HCA-1" in done.stdout
    assert "Adaptive routing is on" in done.stdout


def test_path_names_an_ambiguous_server_and_prefers_an_exact_one(tmp_path: Path) -> None:
    text = generate(tmp_path, "fattree:4x2").read_text()
    run("route", "-", "--out", tmp_path / "out",
        stdin=text.replace("node1 ", "node0.a ").replace("node2 ", "io.a ").replace(
            "node3 ", "io.b "))
    assert "node0.a" not in run("path", "node0", "node9", "--dump", tmp_path / "out").stdout
    done = run("path", "io", "node9", "--dump", tmp_path / "out")
    assert done.returncode == 2 and "io.a" in done.stderr and "io.b" in done.stderr


def test_a_sound_private_table_does_not_hide_the_loop_of_the_first(simulate: Simulate,
                                                                   tmp_path: Path) -> None:
    sim = simulate(generate(tmp_path, "ring:5 hosts=1").read_text())
    sm = sim.opensm("-D", "0x43", plugin=False)
    report("route", sm.folder, "--vls", "1", "--out", tmp_path / "out")
    folder = as_ibdiagnet(sm.folder, tmp_path / "looping")
    sound = as_ibdiagnet(tmp_path / "out", tmp_path / "sound")
    assert report("verify", sound)["sound"]
    with open(folder / "ibdiagnet2.fdbs", "a") as tables:
        tables.write((sound / "ibdiagnet2.fdbs").read_text().replace("NUM: 0", "NUM: 1"))
    result = report("verify", folder)
    assert "sl0" in loops(result["routing"]) and "other than table 0" in json.dumps(result)


def test_a_live_scan_asks_mellanox_switches_about_adaptive_routing(simulate: Simulate,
                                                                   tmp_path: Path) -> None:
    sim = simulate(generate(tmp_path, "fattree:2x1 hosts=1").read_text().replace(
        "devid=0x0", "devid=0xd2f2"))
    sim.opensm("-R", "lash", plugin=False)
    assert "did not tell whether it is on" in sim.osmlash("verify", "--live").stdout
    off, on = (sim.osmlash("verify", "--live", preload=[BUILD_DIR / "libadaptive_switches.so"],
                           env={"ADAPTIVE": bits}).stdout for bits in ("6", "7"))
    assert off.startswith("Sound:")
    assert on.startswith("Sound as far as checked") and "is on in 3 of 3 switches" in on

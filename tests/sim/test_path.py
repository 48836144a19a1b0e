"""osmlash path, compare of two dumps, and the answer to an unknown command."""
import json
import re
from pathlib import Path
from typing import Any

from command import generate, report, run
from simulator import Simulate, ring


def path(*args: str | Path) -> Any:
    done = run("path", *args, "--json")
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def dumps_of(folder: Path, words: str, *options: str) -> Path:
    folder.mkdir(exist_ok=True)
    report("route", generate(folder, words), "--out", folder, *options)
    return folder


def test_a_live_path_is_the_one_that_the_devices_hold(simulate: Simulate) -> None:
    sim = simulate(ring(8))
    sm = sim.opensm("-R", "lash", "-D", "0x43")
    vls = set()
    for source, destination in [("H1", "H4"), ("H6", "H1"), ("H3", "H0"), ("H4", "H7")]:
        live = json.loads(sim.osmlash("path", source, destination, "--json").stdout)
        assert live["delivered"] and not live["not_checked"]
        assert live["hops"] == path(source, destination, "--dump", sm.folder)["hops"]
        traced = sim.run("ibtracert", str(sim.lid(source)), str(sim.lid(destination))).stdout
        assert [(int(out), int(to), name) for out, to, name in
                re.findall(r'\[(\d+)\] -> .*\[(\d+)\] lid .* "(\w+)"', traced)] == [
            (hop["from"]["port"], hop["to"]["port"], hop["to"]["name"]) for hop in live["hops"]]
        for before, hop in zip(live["hops"], live["hops"][1:]):
            table = sim.run("smpquery", "sl2vl", str(sim.lid(hop["from"]["name"])),
                            str(hop["from"]["port"])).stdout
            assert re.search(rf"in +{before['to']['port']}, out +\d+: \| *{hop['vl']}\|", table)
            vls.add(hop["vl"])
    assert vls == {0, 1}


def test_a_cables_users_are_the_pairs_whose_paths_cross_it(tmp_path: Path) -> None:
    dumps = dumps_of(tmp_path, "fattree:3x2 hosts=2")
    paths = {(a, b): path(f"node{a}", f"node{b}", "--dump", dumps)["hops"]
             for a in range(6) for b in range(6) if a != b}
    for cable in ("switch0:3", "node2 HCA-1:1"):
        for way in path("--through", cable, "--dump", dumps)["directions"]:
            crossing = {pair: hop for pair, hops in paths.items() for hop in hops
                        if hop["from"] == way["from"]}
            assert crossing and set(crossing) == {
                (int(sender["name"][4]), int(receiver["name"][4])) for group in way["groups"]
                for sender in group["senders"] for receiver in group["receivers"]}
            assert {hop["load"] or way["pairs"] for hop in crossing.values()} == {len(crossing)}
    assert "From node0 HCA-1" in run("path", "--through", "switch0:3", "--dump", dumps).stdout


def test_a_lost_path_says_where(tmp_path: Path) -> None:
    dumps = dumps_of(tmp_path, "mesh:3 hosts=1")
    whole = path("node0", "node2", "--dump", dumps)
    tables = dumps / "opensm-lfts.dump"
    text = tables.read_text()
    entry = rf"(?s)(\('switch1'\).*?{whole['destination_lid']:#06x}) \d+"
    for port, words in [(255, "switch1 has no entry"), (99, "has no cable"), (1, "ends at node1"),
                        (0, "ends at switch1"), (whole["hops"][1]["to"]["port"], "circles")]:
        tables.write_text(re.sub(entry, rf"\1 {port}", text, count=1))
        done = run("path", "node0", str(whole["destination_lid"]), "--dump", dumps)
        assert done.returncode == 1 and words in done.stdout.splitlines()[0]
    for misuse in (["node0"], ["node0", "nobody"], ["--through", "switch0"]):
        assert run("path", *misuse, "--dump", dumps).returncode == 2


def test_two_dumps_are_compared(tmp_path: Path) -> None:
    first = dumps_of(tmp_path / "a", "fattree:4x2")
    second = dumps_of(tmp_path / "b", "fattree:4x2", "--fail", "switch0:5")
    both = report("compare", first, second)
    assert both["change"] == report("route", first / "fabric.topo", "--fail", "switch0:5")["change"]
    [gone] = both["cables_gone"]
    assert {gone[end]["name"] for end in gone} == {"switch0", "switch4"} and not both["cables_new"]
    text = run("compare", second, first, "--html", tmp_path / "page.html").stdout
    assert f"Cables only in {first}" in text and "switch0 port 5" in text
    assert "The second dump" in (tmp_path / "page.html").read_text()


def test_an_unknown_command_suggests_the_nearest() -> None:
    for typed, advice in [("verfy", "'verify'"), ("partitions", "'check-partitions'"),
                          ("xyzzy", "--help")]:
        done = run(typed, "--json")
        assert done.returncode == 2 and advice in done.stderr

"""What the InfiniBand tools print for a simulated fabric reads as that fabric."""
import json
import re
from pathlib import Path
from typing import Any

from command import generate, loops, report, run
from simulator import Simulate, Topology, ring
from topology import fat_tree


def saved(folder: Path, name: str, text: str) -> Path:
    (folder / name).write_text(text)
    return folder / name


def judged(*args: str | Path) -> Any:
    routing = report("verify", *args)["routing"]
    return (routing["switches"], routing["hosts"], routing["cables"],
            loops(routing) - {"multicast"}, routing["checks"]["replies"]["lost_pairs"],
            routing["metrics"]["pairs_by_hops"])


def each_cable_once(subnet_list: str) -> str:
    def ends(line: str) -> list[str]:
        return re.findall(r"NodeGUID:\w+|PN:\w+", line)
    return "".join(line for line in subnet_list.splitlines(True) if ends(line)[:2] < ends(line)[2:])


def test_every_form_of_fabric_and_tables_gives_one_verdict(simulate: Simulate,
                                                           tmp_path: Path) -> None:
    sim = simulate(ring(5).add("H5:1-S0 H5:2-S2"))
    sm = sim.opensm("-D", "0x43", "--lmc", "1", plugin=False)
    expected = judged(sm.folder)
    assert expected[:5] == (5, 7, 5, {"path_sl", "sl0", "replies"}, 0)

    subnet_list = (sm.folder / "opensm-subnet.lst").read_text()
    fabrics = [subnet_list, each_cable_once(subnet_list)] + [
        sim.run(*tool.split()).stdout for tool in (
            "ibnetdiscover", "ibnetdiscover -p", "iblinkinfo", "iblinkinfo --line",
            "iblinkinfo -p --switches-only", "iblinkinfo --line --switches-only")]
    tables = saved(tmp_path, "fts", sim.run("dump_fts").stdout)
    for text in fabrics:
        assert judged(saved(tmp_path, "fabric", text), "--tables", tables) == expected, text

    fabric = saved(tmp_path, "fabric", fabrics[2])
    for command in (["ibroute"], ["ibroute", "-n"], ["ibroute", "-a"]):
        text = "".join(sim.run(*command, str(sim.lid(f"S{n}"))).stdout for n in range(5))
        assert judged(fabric, "--tables", saved(tmp_path, "routes", text)) == expected, command
    assert report("compare", fabric, "--tables", tables)["osmlash"]["sound"]

    old = tmp_path / "old"
    old.mkdir()
    saved(old, "subnet.lst", fabrics[1])
    for kind in ("fdbs", "mcfdbs"):
        saved(old, f"osm.{kind}", (sm.folder / f"opensm.{kind}").read_text())
    assert judged(old) == expected


def test_a_healthy_ftree_fabric_is_called_so(simulate: Simulate) -> None:
    sim = simulate(fat_tree(4, 2))
    sm = sim.opensm("-R", "ftree,no_fallback", "-D", "0x43", plugin=False)
    text = " ".join(run("verify", sm.folder).stdout.split())
    assert text.startswith("Hosts are sound") and "connect_roots" in text
    assert "Adaptive routing is not judged" in text
    sm.stop()

    tables = sm.folder / "opensm-lfts.dump"
    tables.write_text(re.sub(r"(?m)^0x0001 .*\n", "", tables.read_text(), count=1))
    assert run("verify", sm.folder).stdout.startswith("Not sound")
    connected = sim.opensm("-R", "ftree,no_fallback", "-D", "0x43", plugin=False,
                           conf=["connect_roots TRUE"])
    assert report("verify", connected.folder)["routing"]["checks"]["replies"]["lost_pairs"] == 0


def test_hosts_are_counted_without_a_switch(tmp_path: Path) -> None:
    def routing(cables: str) -> Any:
        return report("route", saved(tmp_path, "fabric", str(Topology(cables))))["routing"]

    assert (routing("H0-H1")["sound"], routing("H0-H1")["hosts"]) == (True, 2)
    assert routing("H0-H1 H2-S0")["cut_off_pairs"] == 4
    assert "H0 has no cabled port" in routing("H0")["verdict"]
    assert routing("S0-S1")["verdict"] == "Not sound: there is no host."


def test_nodes_beyond_a_subnet_managers_reach_are_a_warning(simulate: Simulate,
                                                            tmp_path: Path) -> None:
    for length in (62, 63):
        chain = Topology(f"H0-S0 H1-S{length - 1} "
                         + " ".join(f"S{n}-S{n + 1}" for n in range(length - 1)))
        found = simulate(chain).opensm().folder / "osmlash-status.json"
        warnings = report("route", saved(tmp_path, "chain", str(chain)))["routing"]["warnings"]
        assert len(warnings) == 2 - json.loads(found.read_text())["hosts"] == length - 62


def test_an_unknown_speed_is_called_unknown(tmp_path: Path) -> None:
    known = generate(tmp_path, "fattree:4x2")
    fabric = saved(tmp_path, "odd", re.sub(r'(?m)^(\[5\].*"switch4".*|\[1\].*"switch0".*)EDR$',
                                           r"\1???", known.read_text()))
    routing = report("route", fabric)["routing"]
    assert "is unknown" in routing["warnings"][0] and not routing["slow_cables"]
    assert routing["metrics"]["bandwidth_gbps"] is None
    usual = report("route", known)["routing"]
    assert routing["metrics"]["max_load"] == usual["metrics"]["max_load"]


def findings(text: str, *args: str | Path) -> list[tuple[str, str, str]]:
    result = json.loads(run("check-partitions", "-", "--json", *args, stdin=text).stdout)
    return [(one["kind"], one["text"], one["message"]) for one in result["findings"]]


def test_members_are_checked_against_the_fabric(tmp_path: Path) -> None:
    net = Topology("H0-S0 H1-S0 Aggregation-S0").add("H2-S0", "4x???")
    fabric = saved(tmp_path, "fabric", str(net).replace('"Aggregation"', '"Aggregation Node"'))
    node, port, switch = hex(net.guid("H0")), net.guid("H0") + 1, hex(net.guid("S0"))
    by_node, absent = findings(f"a=1:{node},{port:#x},{switch},0x99;", "--fabric", fabric)
    assert by_node[:2] == ("node-guid", node) and f"write {port:#018x}" in by_node[2]
    assert absent[:2] == ("absent-member", "0x99")

    unknown, slow = findings("a=1,ipoib,rate=16:ALL;", "--fabric", fabric)
    assert unknown[0] == "unknown-speed" and '1 of 3 members is unknown' in unknown[2]
    assert '"H2"' in unknown[2] and "2 of 2 members are too slow" in slow[2]

    for keyword in ("ALL_VCAS", "all_vcas"):
        [(_, _, message)] = findings(f"a=1:{keyword};")
        assert "NVIDIA" in message and "ALL_CAS" not in message


def test_a_port_in_too_many_partitions_is_a_warning(simulate: Simulate) -> None:
    def partitions(count: int, member: str) -> str:
        return "".join(f"p{n}={n}:{member};\n" for n in range(1, count + 1))

    assert not findings(partitions(127, "ALL"))
    assert [one[:2] for one in findings(partitions(200, "ALL"))] == [("pkey-table", "p128=128")]
    assert "port 0x0000000000000007" in findings(partitions(8, "7"), "--port-pkeys", "8")[0][2]
    sm = simulate(ring(3)).opensm(partitions=partitions(64, "ALL_CAS"))
    assert len(sm.lines("osmlash: warning: .* in 65 partitions, .* table holds 64")) == 1

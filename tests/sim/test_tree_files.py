"""The files that sites bring from ftree."""
from pathlib import Path

from oracle import assert_sound
from simulator import OpenSm, Simulate
from topology import fat_tree, ring


def rank_order(sm: OpenSm) -> list[list[str]]:
    lines = (sm.folder / "opensm-ftree-ca-order.dump").read_text().splitlines()
    return [line.split("\t") for line in lines]


def test_hosts_are_ranked_by_name_and_take_the_spines_in_turn(simulate: Simulate) -> None:
    sim = simulate(fat_tree(6, 2))
    sm = sim.opensm("-R", "lash")
    assert rank_order(sm) == [[f"0x{sim.lid(f'H{n}'):04x}", f"H{n}"] for n in range(12)]
    forwarding = assert_sound(sim, sm).devices.forwarding
    assert [forwarding["S0", sim.lid(f"H{n}")] for n in range(2, 12)] in ([3, 4] * 5, [4, 3] * 5)


def test_the_files_set_the_order_and_who_is_ranked(simulate: Simulate, tmp_path: Path) -> None:
    topology = fat_tree(3, 2)
    conf = []
    for option, nodes in {"guid_routing_order_file": "H3 H2", "cn_guid_file": "H0 H1 H2 H3 H4",
                          "io_guid_file": "H1", "root_guid_file": "S3 S4"}.items():
        (tmp_path / option).write_text("".join(f"{topology.guid(node) + node.count('H'):#x}\r\n"
                                               for node in nodes.split()))
        conf.append(f"{option} {tmp_path / option}")
    sim = simulate(topology)
    sm = sim.opensm("-R", "lash", conf=conf)
    assert [name for _, name in rank_order(sm)] == ["H3", "H2", "H0", "H4"]
    forwarding = assert_sound(sim, sm).devices.forwarding
    assert forwarding["S2", sim.lid("H3")] == forwarding["S2", sim.lid("H0")]
    assert not sm.lines("osmlash: warning")


def test_a_file_that_is_faulty_or_idle_is_named_once(simulate: Simulate, tmp_path: Path) -> None:
    (tmp_path / "roots").write_text("0x1\nspine2\n")
    (tmp_path / "compute").write_text("0x1\n")
    sim = simulate(ring(5))
    sm = sim.opensm("-R", "lash", conf=[f"root_guid_file {tmp_path}/roots",
                                        f"cn_guid_file {tmp_path}/compute"])
    sm.hangup()
    assert len(sm.lines("ignoring root_guid_file: .*roots:2: ")) == 1
    assert len(sm.lines("cn_guid_file has no effect, since the fabric is no fat tree")) == 1

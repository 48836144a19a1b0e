"""Partitions and multicast groups as the simulated fabric shows them."""
import re
from ipaddress import IPv6Address

from simulator import BUILD_DIR, OpenSm, Simulator

BROADCAST = "ff12:401b:ffff::ffff:ffff"
Groups = dict[str, dict[str, int]]


def pkey_table(sim: Simulator, lid: int) -> list[int]:
    rows = re.findall(r"^ *\d+: (.*)$", sim.run("smpquery", "pkeys", str(lid)).stdout, re.M)
    assert rows
    return [int(key, 16) for row in rows for key in row.split()]


def pkeys(sim: Simulator, *nodes: str) -> list[set[int]]:
    return [set(pkey_table(sim, sim.lid(node))) - {0} for node in nodes]


def join(sim: Simulator, host: str, mgid: str = BROADCAST, rate: int | None = None) -> str:
    """Joins a group of the default partition: "joined rate=R mtu=M" or "refused STATUS"."""
    insisted = [str(rate)] if rate else []
    return sim.run(BUILD_DIR / "join_group", mgid, "0xffff", *insisted, host=host).stdout.strip()


def groups(sm: OpenSm) -> Groups:
    """The groups by MGID, from the dump that `sa_db_dump TRUE` writes."""
    found = {}
    for line in re.findall(r"^MC Group.*", (sm.folder / "opensm-sa.dump").read_text(), re.M):
        field = {name: int(value.replace(":0x", ""), 16)
                 for name, value in re.findall(r"(\w+)=(\S+)", line)}
        found[str(IPv6Address(field["mgid"]))] = {
            "pkey": field["pkey"] & 0x7fff, "rate": field["rate"] & 0x3f,
            "mtu": field["mtu"] & 0x3f, "sl": field["sl_flow_hop"] >> 28, "qkey": field["qkey"],
            "tclass": field["tclass"], "flow_label": field["sl_flow_hop"] >> 8 & 0xfffff}
    return found

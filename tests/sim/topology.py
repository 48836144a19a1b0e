"""Small fabrics, written in a line or two.

    Topology("H0-S0 S0-S1 S0-S1 H1-S1")      two switches, two cables between them, two hosts
    Topology("H0:2-S0:5 H1")                 with port numbers, and a host that has no cable

A name that starts with S is a switch. Ports not given are the lowest free ones. Programs run on
the first node named, unless they are given another.
"""
from typing import Self

End = tuple[str, int]


class Topology:
    def __init__(self, cables: str = "", switch_ports: int = 8, host_ports: int = 1) -> None:
        self._least_ports = {True: switch_ports, False: host_ports}
        self.nodes: dict[str, dict[int, tuple[End, str]]] = {}
        self.cables: list[tuple[End, End]] = []
        self.add(cables)

    def add(self, cables: str, link: str = "4xSDR") -> Self:
        for word in cables.split():
            if "-" not in word:
                self.nodes.setdefault(word, {})
                continue
            near, far = (self._claim(end) for end in word.split("-"))
            self.nodes[near[0]][near[1]] = (far, link)
            self.nodes[far[0]][far[1]] = (near, link)
            self.cables.append((near, far))
        return self

    @property
    def switches(self) -> list[str]:
        return [name for name in self.nodes if name.startswith("S")]

    @property
    def hosts(self) -> list[str]:
        return [name for name in self.nodes if not name.startswith("S")]

    def guid(self, node: str) -> int:
        """The node's GUID, which a switch's ports share. A host's port n has this plus n."""
        return 0x0002c90000000000 + 0x100 * (list(self.nodes).index(node) + 1)

    def _claim(self, end: str) -> End:
        name, _, number = end.partition(":")
        ports = self.nodes.setdefault(name, {})
        port = int(number) if number else min(set(range(1, len(ports) + 2)) - set(ports))
        assert port not in ports, f"{end} has two cables"
        ports[port] = ((name, port), "")
        return name, port

    def __str__(self) -> str:
        lines = []
        for name, ports in self.nodes.items():
            is_switch = name.startswith("S")
            count = max([self._least_ports[is_switch], *ports])
            lines += [f"{'switchguid' if is_switch else 'caguid'}={self.guid(name):#x}",
                      f'{"Switch" if is_switch else "Ca"}\t{count} "{name}"']
            for port, ((peer, peer_port), link) in sorted(ports.items()):
                own_lid = "" if is_switch else "lid 0 lmc 0 "
                lines.append(f'[{port}]\t"{peer}"[{peer_port}]\t# {own_lid}"{peer}" lid 0 {link}')
            lines.append("")
        return "\n".join(lines) + "\n"


def ring(size: int) -> Topology:
    """Port 1 of switch Sn leads to port 2 of the next, and port 3 to host Hn."""
    return Topology(" ".join(f"H{n}-S{n}:3 S{n}:1-S{(n + 1) % size}:2" for n in range(size)))


def torus(width: int, height: int) -> Topology:
    """Switch Sn has host Hn on port 5. Port 1 leads along its row and port 3 to the next row."""
    count = width * height
    return Topology(" ".join(
        f"H{n}-S{n}:5 S{n}:1-S{n - n % width + (n + 1) % width}:2 S{n}:3-S{(n + width) % count}:4"
        for n in range(count)))


def fat_tree(leaves: int, spines: int) -> Topology:
    """Leaf Sn has hosts H2n and H2n+1 on ports 1 and 2. The spines follow the leaves."""
    hosts = [f"H{n}-S{n // 2}" for n in range(2 * leaves)]
    return Topology(" ".join(hosts + [f"S{leaf}-S{leaves + spine}"
                                      for leaf in range(leaves) for spine in range(spines)]))

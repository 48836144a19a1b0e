"""A routing as OpenSM dumps it. SimGrid's routes come from here, and from no code of osmlash."""
import re
from dataclasses import dataclass
from pathlib import Path

from bench.job_mixes import Job, natural
from lab.process import LabError

FILES = ("opensm-subnet.lst", "opensm-lfts.dump")
_END = re.compile(r"\{ (CA|SW|RT)\S* .*? NodeGUID:(\w+) .*?\{(.*?)\} LID:(\w+) PN:(\w+) \}")
_RATE = re.compile(r"PHY=(\d+)x .*SPD=(?:FDR)?([\d.]+)")
_MAX_HOPS = 64

Port = tuple[int, int]  # a node's GUID and a port's number. It stands for the link that leaves it


@dataclass(frozen=True)
class Host:
    name: str
    port: Port
    lid: int


class Routing:
    def __init__(self, folder: Path) -> None:
        self.peer: dict[Port, Port] = {}
        self.gbps: dict[Port, float] = {}
        hosts = set()
        for line in (folder / FILES[0]).read_text(errors="replace").splitlines():
            ends = _END.findall(line)
            rate = _RATE.search(line)
            ports = [(int(guid, 16), int(number, 16)) for _, guid, _, _, number in ends]
            for (kind, _, name, lid, _), port, peer in zip(ends, ports, reversed(ports)):
                self.peer[port] = peer
                self.gbps[port] = int(rate[1]) * float(rate[2]) if rate else 1
                if kind == "CA" and "Aggregation Node" not in name:
                    hosts.add(Host(name, port, int(lid, 16)))
        self.hosts = sorted(hosts, key=lambda host: (natural(host.name), host.port))
        self.entries: dict[int, dict[int, int]] = {}
        table: dict[int, int] = {}
        for line in (folder / FILES[1]).read_text(errors="replace").splitlines():
            if line.startswith("0x"):
                table[int(line[:6], 16)] = int(line[7:10])
            elif heading := re.match(r"Unicast lids .*? guid (\w+)", line):
                table = self.entries.setdefault(int(heading[1], 16), {})

    def route(self, source: Host, target: Host) -> list[Port]:
        links = [source.port]
        while (arrival := self.peer.get(links[-1])) != target.port:
            out = arrival and self.entries.get(arrival[0], {}).get(target.lid)
            if not arrival or not out or len(links) > _MAX_HOPS:
                raise LabError(f"no route from {source.name} to {target.name}")
            links.append((arrival[0], out))
        return links

    def rails(self, job: Job) -> list[list[Host]]:
        """The n-th adapters of the job's servers, where there are two or more."""
        adapters: dict[str, list[Host]] = {server: [] for server in job}
        for host in self.hosts:
            adapters.get(host.name.partition(" ")[0], []).append(host)
        rails = [[own[n] for own in adapters.values() if n < len(own)]
                 for n in range(max(map(len, adapters.values())))]
        return [rail for rail in rails if len(rail) > 1]

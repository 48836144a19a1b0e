"""What the simulated devices hold, read from them and not from OpenSM. For up to 15 ports."""
import re
import struct
from collections.abc import Sequence
from functools import cached_property

from packets import SMP_DATA, Attribute, directed, exchange, path_query, path_sl, succeeded
from simulator import Simulator
from topology import End

FIRST_MULTICAST_LID = 0xc000
Turn = tuple[str, int, int]  # node, in-port, out-port; a host's packets come in by port 0


class Devices:
    """The part of the fabric that `origin`, where the master runs, is cabled to."""

    def __init__(self, sim: Simulator, origin: str = "H0") -> None:
        self._sim = sim
        self._origin = origin
        self.peer: dict[End, End] = {}
        self.lids: dict[End, range] = {}  # of each endpoint: a host's port, or a switch's port 0
        self.inactive: list[End] = []
        self.routes: dict[str, list[int]] = {origin: []}
        self._discover()

    def _discover(self) -> None:
        blocks = dict(re.findall(r'^(?:Switch|Ca) \d+ "(\w+)"(.*?)\n\n',
                                 self._sim.console("Dump") + "\n\n", re.M | re.S))
        waiting = [self._origin]
        for node in waiting:
            for number, peer, peer_port, rest in re.findall(r'\t\[(\d+)\]\t"(.*)"\[(\d+)\](.*)',
                                                            blocks[node]):
                end = (node, int(number))
                if address := re.search(r"lid (\d+) lmc (\d+)", rest):
                    self.lids[end] = range(int(address[1]), int(address[1]) + 2 ** int(address[2]))
                if end[1] == 0:
                    continue
                self.peer[end] = (peer, int(peer_port))
                if "Active" not in rest:
                    self.inactive.append(end)
                if peer not in self.routes:
                    self.routes[peer] = [*self.routes[node], end[1]]
                    waiting.append(peer)

    @property
    def switches(self) -> list[str]:
        return [node for node, port in self.lids if port == 0]

    @property
    def turns(self) -> list[Turn]:
        """Every way from a port that receives or originates packets to a cabled port."""
        ins = {node: [0] for node in self.routes}
        for node, port in self.peer:
            if (node, 0) in self.lids:
                ins[node].append(port)
        return [(node, port, out) for node, out in self.peer for port in ins[node]]

    def _get(self, attribute: Attribute, wanted: Sequence[tuple[str, int]]) -> list[bytes]:
        answers = exchange(self._sim, (directed(self.routes[node], attribute, modifier)
                                       for node, modifier in wanted), self._origin)
        assert all(map(succeeded, answers))
        return [answer[SMP_DATA] for answer in answers]

    def preload_sl2vl(self, vls: Sequence[int]) -> None:
        table = bytes(high << 4 | low for high, low in zip(vls[::2], vls[1::2]))
        sets = (directed(self.routes[node], Attribute.SL2VL, port << 8 | out, table)
                for node, port, out in self.turns)
        assert all(map(succeeded, exchange(self._sim, sets, self._origin)))

    @cached_property
    def sl2vl(self) -> dict[Turn, list[int]]:
        turns = self.turns
        tables = self._get(Attribute.SL2VL, [(node, port << 8 | out) for node, port, out in turns])
        return {turn: [int(digit, 16) for digit in table[:8].hex()]
                for turn, table in zip(turns, tables)}

    @cached_property
    def forwarding(self) -> dict[tuple[str, int], int]:
        """The out-port of each switch for each LID in use."""
        used = [lid for lids in self.lids.values() for lid in lids]
        wanted = [(node, block) for node in self.switches for block in range(max(used) // 64 + 1)]
        blocks = dict(zip(wanted, self._get(Attribute.FORWARDING, wanted)))
        return {(node, lid): blocks[node, lid // 64][lid % 64]
                for node in self.switches for lid in used}

    @cached_property
    def multicast(self) -> dict[tuple[str, int], list[int]]:
        """The ports of each switch in each of the first 32 groups."""
        blocks = self._get(Attribute.MULTICAST_FORWARDING, [(node, 0) for node in self.switches])
        return {(node, FIRST_MULTICAST_LID + n): [port for port in range(16) if mask >> port & 1]
                for node, block in zip(self.switches, blocks)
                for n, mask in enumerate(struct.unpack(">32H", block))}

    @cached_property
    def data_vls(self) -> dict[End, int]:
        infos = self._get(Attribute.PORT_INFO, list(self.peer))
        return {end: min(15, 2 ** ((info[43] >> 4) - 1)) for end, info in zip(self.peer, infos)}

    def arbitration(self, high: bool) -> dict[End, set[int]]:
        """The VLs that have some weight in each port's high-priority or low-priority table."""
        tables = self._get(Attribute.VL_ARBITRATION,
                           [(node, (3 if high else 1) << 16 | port) for node, port in self.peer])
        return {end: {vl for vl, weight in zip(table[::2], table[1::2]) if weight}
                for end, table in zip(self.peer, tables)}

    @property
    def sm_lid(self) -> int:
        return next(lids.start for end, lids in self.lids.items() if end[0] == self._origin)

    @cached_property
    def path_sls(self) -> dict[tuple[int, int], int]:
        """The subnet administrator's answer for each base LID and each LID of another endpoint."""
        pairs = [(source.start, lid) for source in self.lids.values()
                 for lids in self.lids.values() if lids != source for lid in lids]
        sm_lid = self.sm_lid
        answers = exchange(self._sim, (path_query(sm_lid, *pair) for pair in pairs), self._origin)
        return dict(zip(pairs, map(path_sl, answers)))

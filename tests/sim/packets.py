"""Management packets that the routing tests send themselves, and those that opensm sent."""
import struct
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from simulator import BUILD_DIR, OpenSm, Simulator

WIRETAP = BUILD_DIR / "libwiretap.so"

GET, SET, TRAP, DELETE = 0x01, 0x02, 0x05, 0x15
PERMISSIVE_LID = 0xffff
SMP_DATA = slice(64, 128)
SA_RECORD = 56  # where the record starts in an SA packet
BROADCAST = bytes.fromhex("ff12401bffff000000000000ffffffff")

Packet = tuple[int, bytes]  # destination LID, first bytes


class Attribute(IntEnum):
    NOTICE = 0x02
    SWITCH_INFO = 0x12
    PORT_INFO = 0x15
    SL2VL = 0x17
    VL_ARBITRATION = 0x18
    FORWARDING = 0x19
    MULTICAST_FORWARDING = 0x1b
    PATH_RECORD = 0x35
    MEMBER_RECORD = 0x38


class Sent(NamedTuple):
    attribute: int
    route: str  # such as "0,1,3"
    modifier: int
    port_state: int


def sets_sent(manager: OpenSm) -> list[Sent]:
    """Every Set so far, by an opensm that was started with preload=[WIRETAP]."""
    lines = (manager.folder / "wiretap.log").read_text().splitlines()
    return [Sent(int(attribute), route, int(modifier), int(state))
            for attribute, route, modifier, state in map(str.split, lines)]


def exchange(sim: Simulator, packets: Iterable[Packet], host: str | None = None) -> list[bytes]:
    """The answers, in order; an empty one where none came."""
    lines = "".join(f"{lid} {' '.join(map(str, data))}\n" for lid, data in packets)
    answers = sim.run(BUILD_DIR / "send_mad", host=host, stdin=lines).stdout
    return [bytes(map(int, line.split())) for line in answers.splitlines()]


def succeeded(answer: bytes) -> bool:
    return bool(answer) and int.from_bytes(answer[4:6]) & 0x7fff == 0


def _header(kind: int, version: int, method: int, attribute: int, modifier: int = 0,
            hops: int = 0) -> bytes:
    return struct.pack(">4BHBBQHHI", 1, kind, version, method, 0, 0, hops, 1, attribute, 0,
                       modifier)


def directed(route: Sequence[int], attribute: Attribute, modifier: int,
             data: bytes | None = None) -> Packet:
    """A Get, or with `data` a Set. It goes by out-ports, so it needs no forwarding tables."""
    return PERMISSIVE_LID, (
        _header(0x81, 1, GET if data is None else SET, attribute, modifier, len(route))
        + struct.pack(">QHH28x64s", 0, PERMISSIVE_LID, PERMISSIVE_LID, data or b"")
        + bytes([0, *route]))


def integrity_trap(sm_lid: int, lid: int, port: int) -> Packet:
    """Trap 129: this port has passed its threshold of link errors."""
    return sm_lid, (_header(0x01, 1, TRAP, Attribute.NOTICE)
                    + struct.pack(">40xB2xBHH4xHB", 0x81, 2, 129, lid, lid, port))


def _sa_request(sm_lid: int, method: int, attribute: int, mask: int, record: bytes) -> Packet:
    return sm_lid, _header(0x03, 2, method, attribute) + struct.pack(">24xQ", mask) + record


def path_query(sm_lid: int, source: int, destination: int) -> Packet:
    return _sa_request(sm_lid, GET, Attribute.PATH_RECORD, 0x30,
                       struct.pack(">40xHH", destination, source))


def path_sl(answer: bytes) -> int:
    assert succeeded(answer), "no PathRecord"
    return answer[SA_RECORD + 53] & 15


def membership(method: int, sm_lid: int, port_guid: int, group: bytes, sl: int | None) -> Packet:
    """A join (SET) or a leave (DELETE). With `sl`, a join creates the group if need be."""
    record = struct.pack(">16sQQIHBBHBBIB", group, 0xfe80 << 48, port_guid, 0x0b1b, 0, 0, 0, 0xffff,
                         0, 0, (sl or 0) << 28, 0x21)
    return _sa_request(sm_lid, method, Attribute.MEMBER_RECORD,
                       0x10083 if sl is None else 0x130c7, record)


def group_lid(answer: bytes) -> int:
    assert succeeded(answer), "the join or leave was refused"
    return int.from_bytes(answer[SA_RECORD + 36:SA_RECORD + 38])

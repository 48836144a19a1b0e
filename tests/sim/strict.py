"""Devices that refuse, lose and die, for an opensm that was started with preload=[STRICT]."""
import time
from pathlib import Path
from typing import Literal, NamedTuple

from packets import Attribute
from simulator import BUILD_DIR, OpenSm

STRICT = BUILD_DIR / "libstrict_devices.so"
WIDE_WRITES = "use_optimized_slvl TRUE"
ALL_OUT, ALL_IN = 0x10000, 0x20000


class Fault(NamedTuple):
    """The first three concern Sets of tables. A device that dies answers nothing at all. A nameless
    one gives a made-up description. An early one refuses Set(Active) because its port is so
    already, and a stuck one although it is not."""
    kind: Literal["refuse", "refuse-wide", "lose", "die", "nameless", "early", "stuck"]
    guid: int = 0  # 0: every device
    attribute: int = 0  # 0: SL2VL, arbitration, forwarding and multicast
    after: int = 0  # Sets of tables that the device takes first


class Write(NamedTuple):
    guid: int
    attribute: int
    modifier: int
    fate: str  # taken, refused or unanswered
    in_flight: int  # other packets, when it was sent
    data: bytes

    @property
    def vls(self) -> list[int]:
        """If it is an SL2VL table."""
        return [int(digit, 16) for digit in self.data[:8].hex()]

    @property
    def is_wide(self) -> bool:
        return self.attribute == Attribute.SL2VL and bool(self.modifier & (ALL_IN | ALL_OUT))

    def covers(self, port: int, out: int) -> bool:
        return ((self.modifier & ALL_IN != 0 or self.modifier >> 8 & 0xff == port)
                and (self.modifier & ALL_OUT != 0 or self.modifier & 0xff == out))


def set_faults(folder: Path, *faults: Fault) -> None:
    """Replaces the faults that the opensm in this folder meets. It need not have started yet."""
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / "strict.draft"
    draft.write_text("\n".join([str(time.time_ns()), *(" ".join(
        [fault.kind, *(f"{number:d}" for number in fault[1:])]) for fault in faults), ""]))
    draft.replace(folder / "strict.rules")


def _sets(manager: OpenSm) -> list[Write]:
    lines = (manager.folder / "strict.log").read_text().splitlines()
    return [Write(int(guid), int(attribute), int(modifier), fate, int(others),
                  bytes(map(int, data)))
            for guid, attribute, modifier, fate, others, *data in map(str.split, lines)]


def writes(manager: OpenSm) -> list[Write]:
    """Every Set of a table so far, across restarts."""
    return [one for one in _sets(manager) if one.attribute != Attribute.PORT_INFO]


def take_writes(manager: OpenSm) -> list[Write]:
    """The same, which are then forgotten."""
    return [one for one in take_sets(manager) if one.attribute != Attribute.PORT_INFO]


def take_sets(manager: OpenSm) -> list[Write]:
    """With those that make a port active."""
    taken = _sets(manager)
    (manager.folder / "strict.log").write_text("")
    return taken


def sweep(manager: OpenSm, kind: str = "heavy") -> str:
    """Sweeps, whether that ends well or not, and returns what was logged. A light sweep stands for
    OpenSM's periodic one, which becomes heavy if the last one left something to do."""
    since = len(manager.log)
    manager.console(f"resweep {kind}")
    manager.settle()
    return manager.log[since:]

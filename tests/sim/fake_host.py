"""A host with adapters that the simulator cannot provide, through a stand-in for libibumad."""
import os
import subprocess
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from simulator import BUILD, BUILD_DIR

STAND_IN = BUILD_DIR / "libfake_umad.so"


@dataclass(frozen=True)
class Port:
    """By default uncabled, and without a LID."""
    guid: int = 0
    state: int = 1
    physical_state: int = 2
    lid: int = 0
    lmc: int = 0
    sm_lid: int = 0
    ethernet: int = 0
    fabric_lids: int = 0  # its neighbour is a switch that forwards LIDs 1 to this
    listed_down: int = 0  # listed as uncabled whatever its state, as if just plugged in
    m_key: int = 0
    protection: int = 0
    # Faults.
    no_permission: int = 0
    no_module: int = 0
    virtual_function: int = 0
    silent: int = 0
    rejects: int = 0
    unicast_only: int = 0  # refuses any other LID, as qib does
    forgets: int = 0
    loses_answers: int = 0
    # Counters.
    gets: int = 0
    sets: int = 0
    violations: int = 0

    @property
    def address(self) -> tuple[int, int, int]:
        return self.lid, self.lmc, self.sm_lid


def active(lid: int, fabric_lids: int = 0) -> Port:
    return Port(state=4, physical_state=5, lid=lid, sm_lid=1, fabric_lids=fabric_lids)


class FakeHost:
    """Ports are named as in host["mlx5_0.1"]."""

    def __init__(self, folder: Path, ports: dict[str, Port]) -> None:
        self.folder = folder / "adapters"
        self.folder.mkdir()
        self.env = {"FAKE_UMAD": str(self.folder)}
        self._guids: dict[str, int] = {}
        for name, port in ports.items():
            self[name] = port

    def __getitem__(self, name: str) -> Port:
        lines = (self.folder / name).read_text().splitlines()
        return Port(**{key: int(value) for key, value in map(str.split, lines)})

    def __setitem__(self, name: str, port: Port) -> None:
        guid = self._guids.setdefault(name, port.guid or 0x0002c90300000001 + len(self._guids))
        draft = self.folder / "new"
        draft.write_text("".join(f"{key} {value}\n"
                                 for key, value in asdict(replace(port, guid=guid)).items()))
        draft.rename(self.folder / name)

    def osmlash(self, *args: str | Path) -> "subprocess.CompletedProcess[str]":
        env = {name: value for name, value in os.environ.items() if name != "IBSIM_SOCKNAME"}
        env |= self.env | {"LD_PRELOAD": ":".join([*BUILD.runtimes, str(STAND_IN)])}
        result = subprocess.run([BUILD.command, *args], env=env, capture_output=True,
                                errors="replace", timeout=60)
        assert "Sanitizer" not in result.stderr and "runtime error" not in result.stderr
        return result

"""Fabrics as the user names them: a dump, perhaps gzipped, or a shape for `osmlash generate`."""
import gzip
import random
import re
import subprocess
import zlib
from collections import Counter
from pathlib import Path

from lab.build import Build
from lab.process import LabError

HELP = "the output of ibnetdiscover, perhaps gzipped, or a shape for `osmlash generate`"


def _output_of(command: list[str | Path], text: bytes = b"") -> str:
    result = subprocess.run(command, input=text, capture_output=True)
    if result.returncode != 0:
        raise LabError(result.stderr.decode(errors="replace").strip().removeprefix("osmlash: "))
    return result.stdout.decode(errors="replace")


def load(name: str, build: Build) -> str:
    """The fabric in the form that ibsim reads."""
    path = Path(name)
    if re.match(r"\w+:", name) and not path.exists():
        return _output_of([build.command, "generate", *name.split()])
    try:
        text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    except (OSError, EOFError, zlib.error) as problem:
        raise LabError(f"cannot read {name}: {getattr(problem, 'strerror', '') or problem}")
    return _output_of([build.tools_folder / "osmlash-retype", name], text)


def _switch_cables(topology: str) -> list[tuple[str, str, str]]:
    """Each from both of its ends, as switch, port and the other switch."""
    switches = re.findall(r'^Switch\s+\d+ "(\S+)".*\n((?:\[.*\n)*)', topology, re.M)
    return [(switch, port, peer) for switch, lines in switches
            for port, peer in re.findall(r'^\[(\d+)\]\s+"(S-\w+)"', lines, re.M) if peer != switch]


def manager_node(topology: str) -> str:
    """The first host that ibsim can attach a program to, which needs port 1, or else a switch."""
    for pattern in (r'^Ca\s+\d+ "(\S+)".*\n\[1\]', r'^Switch\s+\d+ "(\S+)"'):
        if match := re.search(pattern, topology, re.M):
            return match[1]
    raise LabError("the fabric has no switch, and no host with a cable in port 1")


def tree_options(topology: str, folder: Path) -> list[str]:
    """Writes the roots and compute-node files that ftree and updn need on an imperfect tree, and
    gives the options that name them. The roots are the switches farthest from any host."""
    adapters = re.findall(r'^Ca\s(.*)\n((?:\[.*\n)*)', topology, re.M)
    hosts = [cable for heading, lines in adapters if "Aggregation Node" not in heading
             for cable in re.findall(r'^\[\d+\]\((\w+)\)\s+"(S-\w+)"', lines, re.M)]
    cables = _switch_cables(topology)
    reached = {leaf for _, leaf in hosts}
    roots: set[str] = set()
    while level := {peer for switch, _, peer in cables if switch in reached} - reached:
        reached |= level
        roots = level
    if not roots:
        return []
    (folder / "roots").write_text("".join(f"0x{root[2:]}\n" for root in sorted(roots)))
    (folder / "compute-nodes").write_text("".join(f"0x{port}\n" for port, _ in hosts))
    return ["--root_guid_file", f"{folder}/roots", "--cn_guid_file", f"{folder}/compute-nodes"]


def spare_cable(topology: str, seed: int = 1) -> str | None:
    """A random cable between two switches that both have others, as ibsim's console names it."""
    cables = _switch_cables(topology)
    count = Counter(switch for switch, _, _ in cables)
    spare = [f'"{switch}"[{port}]' for switch, port, peer in cables
             if count[switch] > 1 and count[peer] > 1]
    return random.Random(seed).choice(spare) if spare else None

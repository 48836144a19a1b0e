"""The commands that an operator gives a running plugin, and what they lead to."""
from pathlib import Path

from command import run
from oracle import Traffic
from simulator import OpenSm


def osmlash(sm: OpenSm, *args: str | Path, code: int = 0) -> str:
    """What the command prints, once the sweeps that it caused are over."""
    done = run(*args, "--cache-dir", sm.folder)
    assert done.returncode == code, done.stdout + done.stderr
    if not sm.ended:
        sm.settle()
    return done.stdout + done.stderr


def host_paths(traffic: Traffic) -> dict[tuple[str, str], list[tuple[str, int]]]:
    """The out-ports from each host to each other."""
    hosts = {end: lids.start for end, lids in traffic.devices.lids.items() if end[1]}
    return {(source[0], target[0]): [end for end, _ in traffic.path(source, lid, 0)]
            for source in hosts for target, lid in hosts.items() if source != target}


def used_by_hosts(traffic: Traffic) -> set[tuple[str, int]]:
    return {end for path in host_paths(traffic).values() for end in path}

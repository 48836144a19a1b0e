"""The outside judge: MPI collectives over a routing's tables, in SimGrid."""
import re
import shutil
import subprocess
from pathlib import Path
from statistics import median_high

from bench.dumps import Host, Port, Routing
from bench.job_mixes import Job
from lab.process import LabError, last_lines

# The program's collective, and SimGrid's algorithm for an all-to-all.
PATTERNS = {"flood": ("alltoall", "basic_linear"), "pairwise": ("alltoall", "ring"),
            "ring": ("ring", "ring")}
# Above SimGrid's eager threshold, so that a message waits for its receiver.
MESSAGE_BYTES = 1 << 18
# Links are shared max-min fairly, with none of the corrections that fit TCP, and nothing is copied.
SETTINGS = ["network/model:CM02", "network/crosstraffic:no", "network/TCP-gamma:0",
            "smpi/simulate-computation:no", "smpi/privatization:no", "smpi/wtime:0",
            "smpi/shared-malloc-blocksize:67108864", "contexts/stack-size:128"]


def is_installed() -> bool:
    return all(shutil.which(program) for program in ("smpicc", "smpirun"))


def _run(command: list[str | Path], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        raise LabError(f"{command[0]} failed:\n{last_lines(done.stderr)}")
    return done.stdout


def _platform(routing: Routing, rails: list[list[Host]]) -> str:
    """One link for each direction of a cable, and routes only within a rail."""
    ranks = {host: rank for rank, host in enumerate(host for rail in rails for host in rail)}
    links: dict[Port, int] = {}
    routes = [f'<route src="{ranks[a]}" dst="{ranks[b]}" symmetrical="NO">'
              + "".join(f'<link_ctn id="{links.setdefault(port, len(links))}"/>'
                        for port in routing.route(a, b)) + "</route>"
              for rail in rails for a in rail for b in rail if a != b]
    return "\n".join([
        '<?xml version="1.0"?><!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">',
        '<platform version="4.1"><zone id="fabric" routing="Full">',
        *(f'<host id="{rank}" speed="1Pf"/>' for rank in ranks.values()),
        *(f'<link id="{number}" bandwidth="{routing.gbps[port]}Gbps" latency="0s"/>'
          for port, number in links.items()),
        *routes, "</zone></platform>\n"])


class SimGrid:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        _run(["smpicc", "-O1", Path(__file__).with_name("collectives.c"), "-o", "collectives"],
             folder)

    def shares(self, routing: Routing, jobs: list[Job]) -> dict[str, float]:
        """For each pattern, the mean over all ranks of their job's speed, as a share of its
        adapters' rate. A job is as fast as its slowest rank."""
        by_job = [rails for job in jobs if (rails := routing.rails(job))]
        rails = [rail for own in by_job for rail in own]
        ranks = sum(map(len, rails))
        (self._folder / "platform.xml").write_text(_platform(routing, rails))
        (self._folder / "hosts").write_text("".join(f"{rank}\n" for rank in range(ranks)))
        shares = {}
        for pattern in PATTERNS:
            seconds = iter(self._seconds(pattern, [len(rail) for rail in rails]))
            total = 0.0
            for own in by_job:
                gbps = median_high(routing.gbps[host.port] for rail in own for host in rail)
                ideal = (max(map(len, own)) - 1) * MESSAGE_BYTES * 8 / (gbps * 1e9)
                total += sum(map(len, own)) * ideal / max(next(seconds) for _ in own)
            shares[pattern] = total / ranks
        return shares

    def _seconds(self, pattern: str, sizes: list[int]) -> list[float]:
        """Until the last rank of each rail is done."""
        collective, algorithm = PATTERNS[pattern]
        settings = [f"--cfg={setting}" for setting in (*SETTINGS, f"smpi/alltoall:{algorithm}")]
        output = _run(["smpirun", "-np", str(sum(sizes)), "-platform", "platform.xml", "-hostfile",
                       "hosts", "--log=root.thresh:critical", *settings, "./collectives",
                       collective, str(MESSAGE_BYTES), *map(str, sizes)], self._folder)
        seconds = [0.0] * len(sizes)
        for rail, time in re.findall(r"^finished (\d+) (\S+)", output, re.M):
            seconds[int(rail)] = max(seconds[int(rail)], float(time))
        return seconds

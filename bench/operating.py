"""What answers and counters cost in a running opensm with many jobs."""
import random
import re
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from lab import fabrics
from lab.build import Build
from lab.counters import PERFMGR, Counters
from lab.ibsim import Ibsim
from lab.opensm import OpenSm, Settings
from lab.table import markdown

JOBS = 500
CUTS = 3
ROUNDS = 5
HEAD = ["Fabric", "`job`, s", "`job ID`, s", "`history`, s", "`history --job`, s",
        "CPU time added to readings", "Repair, ms", "Repair among readings, ms"]


def _cpu_seconds(manager: OpenSm, threads: str) -> float:
    tasks = Path(f"/proc/{manager.process.pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks
               if (task / "comm").read_text().startswith(threads)) / 1e9


def _share_of_readings(sim: Ibsim, manager: OpenSm) -> float:
    """The CPU time of the plugin's threads over that of OpenSM's, while it reads the counters."""
    counters = Counters(sim, manager)
    before = [_cpu_seconds(manager, threads) for threads in ("osmlash", "opensm")]
    for _ in range(ROUNDS):
        counters.read()
        time.sleep(0.6)
    return ((_cpu_seconds(manager, "osmlash") - before[0])
            / (_cpu_seconds(manager, "opensm") - before[1]))


def _repair_seconds(sim: Ibsim, manager: OpenSm, cable: str, among_readings: bool) -> float:
    """By the plugin's own clock."""
    since = len(manager.log)
    if among_readings:
        manager.console("perfmgr sweep")
    sim.console(f"Unlink {cable}")
    manager.console("resweep heavy")
    line = manager.wait_for(r"osmlash: repaired.* in [\d.]+ s", since)
    manager.settle()
    sim.console(f"ReLink {cable}")
    manager.hangup()
    return float(re.findall(r" in ([\d.]+) s", line)[0])


def _command_seconds(build: Build, manager: OpenSm, *args: str) -> float:
    def once() -> float:
        start = time.monotonic()
        done = subprocess.run([build.command, *args, "--cache-dir", manager.folder],
                              capture_output=True, text=True)
        assert done.returncode < 2, done.stderr
        return time.monotonic() - start
    return median(once() for _ in range(3))


def _fill_history(manager: OpenSm, most_bytes: int) -> None:
    for file in manager.folder.glob("osmlash-history*.jsonl"):
        text = file.read_bytes()
        for name in (file.name, file.name + ".1"):
            file.with_name(name).write_bytes(text * (most_bytes // len(text)))


def _cells(topology: str, build: Build, folder: Path) -> list[str]:
    servers = sorted(set(re.findall(r'(?m)^Ca\s.*# "(?!.*Aggregation Node)([^ "]+)', topology)))
    dice = random.Random(1)
    jobs = folder / "jobs"
    jobs.write_text("".join(f"{n}: {' '.join(dice.sample(servers, dice.randint(2, 4)))}\n"
                            for n in range(JOBS)))
    host = fabrics.manager_node(topology)
    with Ibsim(topology, folder, build) as sim:
        manager = sim.start(Settings(["-R", "lash"], PERFMGR, host=host,
                                     options=f"osmlash.jobs={jobs} osmlash.flap_hold=0"))
        manager.wait_up()
        share = _share_of_readings(sim, manager)
        cables = [fabrics.spare_cable(topology, seed) or "" for seed in range(CUTS)]
        repairs = [median(_repair_seconds(sim, manager, cable, reads) for cable in cables)
                   for reads in (False, True)]
        _fill_history(manager, 4 << 20)
        commands = [["job"], ["job", "7"], ["history"], ["history", "--job", "7"]]
        return [*(f"{_command_seconds(build, manager, *args):.2f}" for args in commands),
                f"{share:.1%}",
                *(f"{1000 * seconds:.0f}" for seconds in repairs)]


def operating_table(topologies: dict[str, str], build: Build, folder: Path) -> str:
    return markdown(HEAD, [[name, *_cells(topology, build, Path(tempfile.mkdtemp(dir=folder)))]
                           for name, topology in topologies.items()])

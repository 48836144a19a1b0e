"""Routes a fabric with one engine, pulls a cable, and collects the probe's figures."""
import json
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

from lab import fabrics
from lab.build import Build
from lab.ibsim import Ibsim
from lab.opensm import OpenSm, Settings
from lab.process import LabError, TimedOut, read_text

OURS = "osmlash"
# Stock engines that use several VLs need -Q, or their SL2VL tables are not sent.
ENGINES = {OURS: "-R lash", "lash": "-R lash -Q", "dfsssp": "-R dfsssp -Q",
           "nue": "-R nue -Q --nue_max_num_vls 8", "minhop": "-R minhop",
           "ftree": "-R ftree", "updn": "-R updn"}
JOB_SIZE = 64
NEED_TREE_FILES = ("ftree", "updn")


@dataclass(frozen=True)
class Sweep:
    """One line of probe.json."""
    engine: str
    switches: int
    hosts: int
    seconds: float  # in the engine's callbacks
    mib: float
    packets: int  # since the start
    bandwidth: float
    shift: float  # the mean flow of an all-to-all
    max_load: int
    stretch: float
    vls: int
    lost_pairs: int
    loop_hosts: bool  # between hosts on their path's SL
    loop_all: bool  # with replies and switches too
    loop_sl0: bool  # between hosts on SL 0
    entries_changed: float = 0  # percent, since the sweep before
    sls_changed: float = 0
    # From the start of routing to the last acknowledged forwarding block; not in the first sweep.
    seconds_until_written: float | None = None


@dataclass
class Trial:
    first: Sweep | None = None
    repaired: Sweep | None = None  # after the cable failed
    rebalanced: Sweep | None = None  # a full routing without that cable; ours only
    first_seconds: float = 0  # by the plugin's own clock
    job_share: float | None = None  # a new job's routing time over the first routing's; ours only
    failure: str = ""  # why the figures end early
    log: str = ""  # up to the rebalance


def _sweeps(manager: OpenSm) -> list[Sweep]:
    lines = read_text(manager.folder / "probe.json").split("\n")[:-1]
    return [Sweep(**json.loads(line)) for line in lines]


def _sweep_after(manager: OpenSm, seen: int) -> Sweep:
    manager.process.wait_until(lambda: len(_sweeps(manager)) > seen, "a routing")
    return _sweeps(manager)[seen]


def _routing_seconds(manager: OpenSm) -> float:
    manager.settle()
    status = json.loads((manager.folder / "osmlash-status.json").read_text())
    return float(status["routing"]["seconds"])


def _start_job(manager: OpenSm, topology: str, jobs: Path) -> None:
    servers = fabrics.servers(topology)
    jobs.write_text(" ".join(random.Random(1).sample(servers, min(JOB_SIZE, len(servers)))) + "\n")
    manager.hangup()


def _follow(trial: Trial, engine: str, sim: Ibsim, manager: OpenSm, cable: str | None) -> None:
    first = _sweep_after(manager, 0)
    if first.engine not in (*ENGINES[engine].split(), "none"):
        trial.failure = f"fell back to {first.engine}"
        return
    if engine == OURS and first.switches and not manager.lines("osmlash: routed"):
        raise LabError("the plugin did not route:\n" + "\n".join(manager.lines("osmlash")))
    trial.first = first
    if engine == OURS and first.switches:
        trial.first_seconds = _routing_seconds(manager)
    if cable is None:
        return
    manager.settle()
    seen = len(_sweeps(manager))
    sim.console(f"Unlink {cable}")
    manager.console("resweep light")  # in case the switches' traps have no route left
    repaired = _sweep_after(manager, seen)
    if repaired.engine != first.engine:
        trial.failure = f"fell back to {repaired.engine}"
        return
    trial.repaired = repaired
    if engine == OURS:
        manager.settle()
        trial.log = manager.log
        seen = len(_sweeps(manager))
        (manager.folder / "osmlash-rebalance").touch()
        manager.console("resweep heavy")
        trial.rebalanced = _sweep_after(manager, seen)


def run_trial(topology: str, engine: str, build: Build, timeout: float, cable: str | None,
              options: str = "", conf: tuple[str, ...] = (), with_job: bool = False) -> Trial:
    """`timeout` is for each sweep, the probe's own work included."""
    trial = Trial()
    plugins = [OURS, "osmlash_probe"] if engine == OURS else ["osmlash_probe"]
    with (tempfile.TemporaryDirectory(prefix="osmlash-") as folder,
          Ibsim(topology, Path(folder), build) as sim):
        args = ENGINES[engine].split()
        if engine in NEED_TREE_FILES:
            args += fabrics.tree_options(topology, Path(folder))
        jobs = Path(folder) / "jobs"
        if with_job:
            jobs.touch()
            options += f" osmlash.jobs={jobs}"
        manager = sim.start(Settings(args, conf, plugins, options,
                                     host=fabrics.manager_node(topology)))
        manager.process.timeout = timeout
        try:
            _follow(trial, engine, sim, manager, cable)
            if with_job and trial.rebalanced:
                manager.settle()
                _start_job(manager, topology, jobs)
                trial.job_share = _routing_seconds(manager) / trial.first_seconds
        except TimedOut:
            trial.failure = f"over {timeout:g} s"
        except LabError:
            if engine == OURS:
                raise
            trial.failure = "crashed"
        trial.log = trial.log or manager.log
    return trial

"""Routes a fabric with one engine, pulls a cable, and collects the probe's figures."""
import json
import shutil
import tempfile
from collections.abc import Sequence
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

    @property
    def loops(self) -> str:
        kinds = {"hosts": self.loop_hosts, "all": self.loop_all and not self.loop_hosts,
                 "SL 0": self.loop_sl0}
        return ", ".join(kind for kind, found in kinds.items() if found) or "none"


@dataclass
class Trial:
    first: Sweep | None = None
    repaired: Sweep | None = None  # after the cable failed
    rebalanced: Sweep | None = None  # a full routing without that cable; ours only
    failure: str = ""  # why the figures end early
    log: str = ""  # up to the rebalance


def _sweeps(manager: OpenSm) -> list[Sweep]:
    lines = read_text(manager.folder / "probe.json").split("\n")[:-1]
    return [Sweep(**json.loads(line)) for line in lines]


def _sweep_after(manager: OpenSm, seen: int) -> Sweep:
    manager.process.wait_until(lambda: len(_sweeps(manager)) > seen, "a routing")
    return _sweeps(manager)[seen]


def _follow(trial: Trial, engine: str, sim: Ibsim, manager: OpenSm, cable: str | None) -> None:
    first = _sweep_after(manager, 0)
    if first.engine not in (*ENGINES[engine].split(), "none"):
        trial.failure = f"fell back to {first.engine}"
        return
    if engine == OURS and first.switches and not manager.lines("osmlash: routed"):
        raise LabError("the plugin did not route:\n" + "\n".join(manager.lines("osmlash")))
    trial.first = first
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
              options: str = "", conf: tuple[str, ...] = (), dumps: Sequence[Path] = ()) -> Trial:
    """`timeout` is for each sweep, the probe's own work included. `dumps` get copies of OpenSM's
    files of their names; writing those slows it down."""
    trial = Trial()
    plugins = [OURS, "osmlash_probe"] if engine == OURS else ["osmlash_probe"]
    with (tempfile.TemporaryDirectory(prefix="osmlash-") as folder,
          Ibsim(topology, Path(folder), build) as sim):
        args = ENGINES[engine].split()
        if engine in NEED_TREE_FILES:
            args += fabrics.tree_options(topology, Path(folder))
        if dumps:
            args += ["-D", "0x43"]
        manager = sim.start(Settings(args, conf, plugins, options,
                                     host=fabrics.manager_node(topology)))
        manager.process.timeout = timeout
        try:
            _follow(trial, engine, sim, manager, cable)
            for copy in dumps if trial.first else ():
                manager.settle()
                shutil.copy(manager.folder / copy.name, copy)
        except TimedOut:
            trial.failure = f"over {timeout:g} s"
        except LabError:
            if engine == OURS:
                raise
            trial.failure = "crashed"
        trial.log = trial.log or manager.log
    return trial

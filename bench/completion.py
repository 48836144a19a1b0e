"""How soon collectives finish under each engine, by SimGrid and by osmlash's own estimate."""
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from bench import job_mixes, simgrid
from bench.dumps import FILES, Routing
from lab.build import Build
from lab.process import LabError
from lab.trial import OURS, run_trial

WITH_JOBS = ["Fabric", "Engine", "Flood", "Pairwise", "Ring", "Estimate", "Error", "One by one",
             "Tree", "Loops"]
WITHOUT_JOBS = ["Fabric", "Engine", "Flood", "Pairwise", "Ring", "Tree", "Random pairs", "Loops"]
LEGEND = """\
- Flood, Pairwise, Ring, Tree: the time of a collective at the adapters' full rate over the time
  that it takes. Flood is an all-to-all with all partners at once, pairwise one with a partner at a
  time, and tree NCCL's double binary tree. A job is as fast as its slowest rank.
- With jobs: the mean over all ranks and over the mixes of jobs, which run at once, each rail by
  itself. osmlash is told the jobs. Flood, Pairwise and Ring are SimGrid's; Estimate is osmlash's
  own for those three, and Error the most by which it differs in any mix. Tree is an estimate.
- One by one: the estimate if the jobs start one after another, and running ones keep their routes.
- Without jobs: estimates for all hosts as one job, in the order of their names."""


@dataclass(frozen=True)
class Setup:
    build: Build
    folder: Path
    judge: simgrid.SimGrid | None
    mixes: int
    timeout: float
    conf: tuple[str, ...]


def _report(setup: Setup, *arguments: str | Path) -> Any:
    """Tables that the checker faults, as those of most stock engines, have figures too."""
    done = subprocess.run([setup.build.command, *arguments, "--json"], capture_output=True)
    if not done.stdout:
        raise LabError(done.stderr.decode(errors="replace").strip())
    return json.loads(done.stdout)["routing"]


def _estimates(report: Any) -> dict[str, float]:
    return {name: one["share"] for name, one in report["completion"]["patterns"].items()}


def _figures(setup: Setup, engine: str, dumps: Path, jobs: Path | None = None) -> Any:
    """For osmlash this also makes the dumps, with the code and the result of its plugin."""
    told: list[str | Path] = ["--jobs", jobs] if jobs else []
    if engine == OURS:
        return _report(setup, "route", setup.folder / "fabric", "--out", dumps, *told)
    return _report(setup, "verify", dumps, *told)


def _means(mixes: list[dict[str, float]]) -> str:
    return " / ".join(f"{mean(mix[name] for mix in mixes):.2f}"
                      for name in simgrid.PATTERNS) if mixes else ""


def _with_jobs(setup: Setup, engine: str, dumps: Path, names: list[str]) -> list[str]:
    estimates = []
    judged = []
    one_by_one = []
    for seed in range(1, setup.mixes + 1):
        jobs = job_mixes.busy_cluster(names, seed)
        (setup.folder / "jobs").write_text(job_mixes.jobs_file(jobs))
        estimates.append(_estimates(_figures(setup, engine, dumps, setup.folder / "jobs")))
        if engine == OURS:
            one_by_one.append(json.loads(setup.build.tool_output(
                "osmlash-start-jobs", setup.folder / "fabric", setup.folder / "jobs")))
        if setup.judge and min(estimates[-1].values()) > 0:
            judged.append(setup.judge.shares(Routing(dumps), jobs))
    tree = f"{mean(mix['tree'] for mix in estimates):.2f}"
    if len(judged) < len(estimates):
        return ["", "", "", _means(estimates), "", _means(one_by_one), tree]
    error = max(abs(ours[name] / theirs[name] - 1)
                for ours, theirs in zip(estimates, judged) for name in simgrid.PATTERNS)
    return [*(f"{mean(mix[name] for mix in judged):.2f}" for name in simgrid.PATTERNS),
            _means(estimates), f"{error:.1%}", _means(one_by_one), tree]


def completion_cells(setup: Setup, topology: str, engine: str) -> tuple[list[str], list[str]]:
    """The engine's row with jobs, which is empty if no server has a name, and that without."""
    dumps = setup.folder / f"dumps-{engine}"
    dumps.mkdir(exist_ok=True)
    (setup.folder / "fabric").write_text(topology)
    loops = "none"
    if engine != OURS:
        trial = run_trial(topology, engine, setup.build, setup.timeout, None, conf=setup.conf,
                          dumps=[dumps / name for name in FILES])
        if trial.first is None:
            return [trial.failure], [trial.failure]
        loops = trial.first.loops
    report = _figures(setup, engine, dumps)
    alone = [f"{_estimates(report).get(name, 0):.3f}" for name in (*simgrid.PATTERNS, "tree")]
    alone += [f"{report['metrics']['bandwidth']:.3f}", loops]
    names = job_mixes.servers(topology)
    mixed = [*_with_jobs(setup, engine, dumps, names), loops] if len(names) > 1 else []
    print(engine, *mixed, "|", *alone, sep="  ", file=sys.stderr)
    return mixed, alone

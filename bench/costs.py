"""What osmlash's updates and commands cost, without the simulator."""
import json
import os
import subprocess
from pathlib import Path
from statistics import median

from bench import job_mixes
from lab.build import Build
from lab.process import LabError
from lab.table import markdown

NEW_JOB_SERVERS = 64
UPDATES = ["Fabric", "minhop", "No jobs", "Jobs on every host", "New job", "One cut",
           "Entries moved", "Rebalance batches"]
LEGEND = f"""\
- The updates' times are seconds to route, prove and schedule, and in brackets their share of
  minhop's first routing in OpenSM. One cut is compared with osmlash's own routing without jobs.
- New job: {NEW_JOB_SERVERS} random servers on an idle fabric.
- One cut, Entries moved: the median over 25 cables.
- Rebalance batches: from the repaired tables without one of them to a full routing."""
LARGE_TREE = "fattree3:36 hosts=18"
WEAKEST_OF = "torus:8x8x8"


def update_cells(topology: str, minhop: float | None, repeat: int, build: Build,
                 folder: Path) -> list[str]:
    names = job_mixes.servers(topology)
    files = {"fabric": topology, "all": job_mixes.jobs_file(job_mixes.full_cluster(names, 1)),
             "new": job_mixes.jobs_file([job_mixes.scattered_job(names, NEW_JOB_SERVERS, 1)])}
    for name, text in files.items():
        (folder / name).write_text(text)
    runs = [json.loads(build.tool_output("osmlash-time-updates", *map(folder.joinpath, files)))
            for _ in range(repeat)]
    medians = {key: median(value for run in runs for value in run[key]) for key in runs[0]}

    def cell(key: str, whole: float | None) -> str:
        if key not in medians:
            return ""
        return f"{medians[key]:.3f}" + (f" ({medians[key] / whole:.2f})" if whole else "")

    return [f"{minhop:.3f}" if minhop else "",
            *(cell(key, minhop) for key in ("no_jobs", "all_jobs", "new_job")),
            cell("one_cut", medians["no_jobs"]),
            *(f"{medians[key]:.0f}" for key in ("moved_by_cut", "rebalance_batches")
              if key in medians)]


def _cost_of(arguments: list[str], build: Build, folder: Path) -> list[str]:
    process = subprocess.Popen([build.command, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise LabError(f"osmlash {' '.join(arguments)} ended with {process.returncode}")
    return [" ".join(arguments), f"{usage.ru_utime + usage.ru_stime:.1f}",
            f"{usage.ru_maxrss / 1024:.0f}"]


def command_table(shapes: list[str], build: Build, folder: Path) -> str:
    """The default tree's dumps take 1.7 GB in the folder."""
    large, weakest = [*shapes, *shapes][:2] if shapes else (LARGE_TREE, WEAKEST_OF)
    for name, shape in (("LARGE", large), ("SMALL", weakest)):
        with open(folder / name, "w") as file:
            if subprocess.run([build.command, "generate", *shape.split()], stdout=file).returncode:
                raise LabError(f"cannot generate {shape}")
    commands = ["route LARGE", "route LARGE --out DIR", "verify DIR", "compare DIR",
                "route SMALL --weakest"]
    rows = [_cost_of(command.split(), build, folder) for command in commands]
    return (f"LARGE is {large}, and SMALL is {weakest}.\n\n"
            + markdown(["Command", "CPU seconds", "Peak MiB"], rows))

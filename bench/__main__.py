"""Measures osmlash beside OpenSM's own engines, in the real opensm on simulated fabrics, and prints
Markdown tables: how soon collectives finish with and without jobs, the first sweep, the sweep after
one cable fails, and what updates cost."""
import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median

from bench import completion, costs, simgrid
from bench.growth import growth_table
from bench.operating import operating_table
from lab import fabrics
from lab.build import Build
from lab.process import LabError, run_main
from lab.table import markdown
from lab.trial import ENGINES, Sweep, Trial, run_trial

FABRICS = ["fattree:16x16 hosts=16", "fattree:16x16 hosts=16 tangle=1",
           "fattree3:10 hosts=5 cut=1 off=3 tangle=1",
           "fattree:32x16 hosts=16 rails=8 cut=1 off=3 tangle=1", "fattree:16x8 hosts=16 tangle=1",
           "dragonfly:6x2 hosts=3", "hyperx:8x6 hosts=5", "torus:4x4x4 hosts=4"]
PARTS = ["completion", "sweeps", "updates"]
FIRST = ["Fabric", "Engine", "Seconds", "MiB", "Packets", "VLs", "Bandwidth", "All-to-all",
         "Stretch", "Lost pairs", "Loops"]
REPAIRED = ["Fabric", "Engine", "Seconds", "Until written", "Entries changed", "SLs changed",
            "Bandwidth", "All-to-all", "Routed afresh", "Loops"]
LEGEND = """\
- Seconds and MiB: time in the engine's routing callbacks, and the rise of peak memory there.
- Packets: subnet management packets until the subnet is up.
- Bandwidth: the mean share of a link that a flow gets, over 200 random pairings of the hosts.
- All-to-all: the same share when rank i sends to rank i + k, over 200 random k. Ranks follow names.
- Stretch: path length over the shortest possible.
- Lost pairs: pairs without a route, switches included.
- Loops: `hosts`, between hosts on their path's SL; `all`, only once replies and switches are
  counted; `SL 0`, between hosts that all use SL 0.
- Until written: seconds from the start of routing until the last forwarding block is acknowledged.
- Routed afresh: the bandwidth of a full routing of the fabric without that cable.
- ftree and updn get files that list the hosts and, as roots, the switches farthest from them."""


def first_cells(trial: Trial) -> list[str]:
    if (sweep := trial.first) is None:
        return [trial.failure]
    return [f"{sweep.seconds:.3f}", f"{sweep.mib:.1f}", str(sweep.packets), str(sweep.vls),
            f"{sweep.bandwidth:.3f}", f"{sweep.shift:.3f}", f"{sweep.stretch:.3f}",
            str(sweep.lost_pairs), sweep.loops]


def repaired_cells(trial: Trial) -> list[str]:
    if (sweep := trial.repaired) is None:
        return [trial.failure]
    written = sweep.seconds_until_written
    return [f"{sweep.seconds:.3f}", "" if written is None else f"{written:.3f}",
            f"{sweep.entries_changed:.2f}%", f"{sweep.sls_changed:.2f}%",
            f"{sweep.bandwidth:.3f}", f"{sweep.shift:.3f}",
            f"{trial.rebalanced.bandwidth:.3f}" if trial.rebalanced else "", sweep.loops]


def with_median_time(sweeps: list[Sweep | None]) -> Sweep | None:
    done = [sweep for sweep in sweeps if sweep]
    written = [sweep.seconds_until_written for sweep in done if sweep.seconds_until_written]
    return sweeps[0] and replace(sweeps[0], seconds=median(sweep.seconds for sweep in done),
                                 seconds_until_written=median(written) if written else None)


def summary(trials: list[Trial]) -> Trial:
    return replace(trials[0], first=with_median_time([trial.first for trial in trials]),
                   repaired=with_median_time([trial.repaired for trial in trials]))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("fabrics", nargs="*", metavar="FABRIC",
                        help=f"{fabrics.HELP} (default: eight generated fabrics)")
    parser.add_argument("-e", "--engine", action="append", choices=ENGINES,
                        help="run only this engine; may be repeated")
    parser.add_argument("--only", action="append", choices=PARTS,
                        help="print only these tables; may be repeated")
    parser.add_argument("--mixes", type=int, default=3, choices=range(1, 100), metavar="N",
                        help="mixes of jobs on each fabric (default: %(default)s)")
    parser.add_argument("--no-simgrid", action="store_true",
                        help="give only the estimates: SimGrid is slow on jobs of over 150 servers")
    parser.add_argument("--timeout", type=float, default=60, metavar="SECONDS",
                        help="for each sweep (default: %(default)s)")
    parser.add_argument("--options", default="", help="for the plugin, as in osmlash.threads=1")
    parser.add_argument("--conf", action="append", default=[], metavar="LINE",
                        help="for opensm.conf, as in 'max_op_vls 2'; may be repeated")
    parser.add_argument("--seed", type=int, default=1, help="picks the cable that fails")
    parser.add_argument("--no-fault", action="store_true", help="fail no cable")
    parser.add_argument("--growth", action="store_true",
                        help="time only osmlash, without the simulator, on shapes of growing size")
    parser.add_argument("--commands", action="store_true",
                        help="measure only the command's time and memory, on a very large tree")
    parser.add_argument("--operating", action="store_true",
                        help="measure only what answers and counters cost in a running opensm")
    parser.add_argument("--repeat", type=int, default=1, choices=range(1, 100), metavar="N",
                        help="give the median time of N runs")
    return parser.parse_args()


def print_completion(topologies: dict[str, str], args: argparse.Namespace, build: Build,
                     folder: Path) -> None:
    if not (args.no_simgrid or simgrid.is_installed()):
        raise LabError("SimGrid is missing: install libsimgrid-dev, or pass --no-simgrid")
    setup = completion.Setup(build, folder, None if args.no_simgrid else simgrid.SimGrid(folder),
                             args.mixes, args.timeout, tuple(args.conf))
    mixed = []
    alone = []
    for name, topology in topologies.items():
        for engine in args.engine or ENGINES:
            with_jobs, without = completion.completion_cells(setup, topology, engine)
            mixed.append([name, engine, *with_jobs])
            alone.append([name, engine, *without])
    print(f"With a mix of jobs:\n\n{markdown(completion.WITH_JOBS, mixed, labels=2)}\n")
    print(f"Without jobs:\n\n{markdown(completion.WITHOUT_JOBS, alone, labels=2)}\n")


def print_sweeps(topologies: dict[str, str], args: argparse.Namespace, build: Build) -> None:
    first: list[list[str]] = []
    repaired: list[list[str]] = []
    for name, topology in topologies.items():
        cable = None if args.no_fault else fabrics.spare_cable(topology, args.seed)
        for engine in args.engine or ENGINES:
            trial = summary([run_trial(topology, engine, build, args.timeout, cable, args.options,
                                       tuple(args.conf)) for _ in range(args.repeat)])
            first.append([name, engine, *first_cells(trial)])
            if cable and trial.first:
                repaired.append([name, engine, *repaired_cells(trial)])
            print(*first[-1], sep="  ", file=sys.stderr)
    print(f"First sweep:\n\n{markdown(FIRST, first, labels=2)}\n")
    if repaired:
        print(f"After one cable fails:\n\n{markdown(REPAIRED, repaired, labels=2)}\n")


def print_updates(topologies: dict[str, str], args: argparse.Namespace, build: Build,
                  folder: Path) -> None:
    rows = []
    for name, topology in topologies.items():
        minhop = summary([run_trial(topology, "minhop", build, args.timeout, None)
                          for _ in range(args.repeat)]).first
        rows.append([name, *costs.update_cells(topology, minhop.seconds if minhop else None,
                                               args.repeat, build, folder)])
    print(f"Updates:\n\n{markdown(costs.UPDATES, rows)}\n")


def main() -> int:
    args = parse_arguments()
    build = Build.from_environment()
    with tempfile.TemporaryDirectory(prefix="osmlash-") as temporary:
        folder = Path(temporary)
        if args.growth or args.commands:
            print(growth_table(args.fabrics, args.repeat, build) if args.growth
                  else costs.command_table(args.fabrics, build, folder))
            return 0
        topologies = {Path(name).name: fabrics.load(name, build)
                      for name in args.fabrics or FABRICS}
        if args.operating:
            print(operating_table(topologies, build, folder))
            return 0
        parts = args.only or PARTS
        if "completion" in parts:
            print_completion(topologies, args, build, folder)
        if "sweeps" in parts:
            print_sweeps(topologies, args, build)
        if "updates" in parts:
            print_updates(topologies, args, build, folder)
    print(completion.LEGEND, LEGEND, costs.LEGEND, sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(run_main(main))

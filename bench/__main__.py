"""Measures osmlash beside OpenSM's own engines, in the real opensm on simulated fabrics, and prints
two Markdown tables: the first sweep, and the sweep after one cable fails."""
import argparse
import sys
from dataclasses import replace
from pathlib import Path
from statistics import median

from bench.growth import growth_table
from lab import fabrics
from lab.build import Build
from lab.process import run_main
from lab.table import markdown
from lab.trial import ENGINES, Sweep, Trial, run_trial

FABRICS = ["fattree:18x9 hosts=18 trunk=2", "fattree3:16 hosts=8 cut=2 dead=2",
           "hyperx:12x8 hosts=7 cut=2", "dragonfly:8x4 hosts=4", "dragonflyplus:9x8 hosts=8",
           "random:256x8 hosts=4", "torus:6x6x6 hosts=4"]
FIRST = ["Fabric", "Engine", "Seconds", "MiB", "Packets", "VLs", "Bandwidth", "All-to-all",
         "Stretch", "Lost pairs", "Loops"]
REPAIRED = ["Fabric", "Engine", "Seconds", "Until written", "Entries changed", "SLs changed",
            "Bandwidth", "All-to-all", "Routed afresh", "New job", "Loops"]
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
- New job: the time to route and check a job on 64 random servers, over that for the first routing.
  Both are from the plugin's status file, so they leave out copying from and to OpenSM.
- ftree and updn get files that list the hosts and, as roots, the switches farthest from them."""


def loops(sweep: Sweep) -> str:
    kinds = {"hosts": sweep.loop_hosts, "all": sweep.loop_all and not sweep.loop_hosts,
             "SL 0": sweep.loop_sl0}
    return ", ".join(kind for kind, found in kinds.items() if found) or "none"


def first_cells(trial: Trial) -> list[str]:
    if (sweep := trial.first) is None:
        return [trial.failure]
    return [f"{sweep.seconds:.3f}", f"{sweep.mib:.1f}", str(sweep.packets), str(sweep.vls),
            f"{sweep.bandwidth:.3f}", f"{sweep.shift:.3f}", f"{sweep.stretch:.3f}",
            str(sweep.lost_pairs), loops(sweep)]


def repaired_cells(trial: Trial) -> list[str]:
    if (sweep := trial.repaired) is None:
        return [trial.failure]
    written = sweep.seconds_until_written
    return [f"{sweep.seconds:.3f}", "" if written is None else f"{written:.3f}",
            f"{sweep.entries_changed:.2f}%", f"{sweep.sls_changed:.2f}%",
            f"{sweep.bandwidth:.3f}", f"{sweep.shift:.3f}",
            f"{trial.rebalanced.bandwidth:.3f}" if trial.rebalanced else "",
            "" if trial.job_share is None else f"{trial.job_share:.2f}", loops(sweep)]


def with_median_time(sweeps: list[Sweep | None]) -> Sweep | None:
    done = [sweep for sweep in sweeps if sweep]
    written = [sweep.seconds_until_written for sweep in done if sweep.seconds_until_written]
    return sweeps[0] and replace(sweeps[0], seconds=median(sweep.seconds for sweep in done),
                                 seconds_until_written=median(written) if written else None)


def summary(trials: list[Trial]) -> Trial:
    shares = [trial.job_share for trial in trials if trial.job_share is not None]
    return replace(trials[0], job_share=median(shares) if shares else None,
                   first=with_median_time([trial.first for trial in trials]),
                   repaired=with_median_time([trial.repaired for trial in trials]))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("fabrics", nargs="*", metavar="FABRIC",
                        help=f"{fabrics.HELP} (default: seven generated fabrics)")
    parser.add_argument("-e", "--engine", action="append", choices=ENGINES,
                        help="run only this engine; may be repeated")
    parser.add_argument("--timeout", type=float, default=60, metavar="SECONDS",
                        help="for each sweep (default: %(default)s)")
    parser.add_argument("--options", default="", help="for the plugin, as in osmlash.threads=1")
    parser.add_argument("--conf", action="append", default=[], metavar="LINE",
                        help="for opensm.conf, as in 'max_op_vls 2'; may be repeated")
    parser.add_argument("--seed", type=int, default=1, help="picks the cable that fails")
    parser.add_argument("--no-fault", action="store_true", help="fail no cable")
    parser.add_argument("--growth", action="store_true",
                        help="time only osmlash, without the simulator, on shapes of growing size")
    parser.add_argument("--repeat", type=int, default=1, choices=range(1, 100), metavar="N",
                        help="give the median time of N runs")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    build = Build.from_environment()
    if args.growth:
        print(growth_table(args.fabrics, args.repeat, build))
        return 0
    topologies = {name: fabrics.load(name, build) for name in args.fabrics or FABRICS}
    first: list[list[str]] = []
    repaired: list[list[str]] = []
    for name, topology in topologies.items():
        cable = None if args.no_fault else fabrics.spare_cable(topology, args.seed)
        for engine in args.engine or ENGINES:
            trial = summary([run_trial(topology, engine, build, args.timeout, cable, args.options,
                                       tuple(args.conf), with_job=True)
                             for _ in range(args.repeat)])
            labels = [Path(name).name, engine]
            first.append(labels + first_cells(trial))
            if cable and trial.first:
                repaired.append(labels + repaired_cells(trial))
            print(*first[-1], sep="  ", file=sys.stderr)
    print(f"First sweep:\n\n{markdown(FIRST, first, labels=2)}\n")
    if repaired:
        print(f"After one cable fails:\n\n{markdown(REPAIRED, repaired, labels=2)}\n")
    print(LEGEND)
    return 0


if __name__ == "__main__":
    sys.exit(run_main(main))

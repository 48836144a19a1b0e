"""Brings a simulated fabric up under the real opensm, first stock and then with osmlash, pulls a
cable, and shows the difference. Then a cable goes bad under a job. It touches no real port and
needs no privileges."""
import argparse
import re
import sys
from collections.abc import Callable

from lab import fabrics
from lab.bad_cable import show_a_bad_cable
from lab.build import Build
from lab.process import run_main
from lab.table import markdown
from lab.trial import OURS, Sweep, Trial, run_trial

BUILT_IN = "fattree3:12 hosts=6 cut=3 aggregation=1"
TITLES = {"minhop": "stock, default", "lash": "stock -R lash -Q", OURS: "osmlash -R lash"}


def _loop(found: bool) -> str:
    return "CREDIT LOOP" if found else "safe"


Rows = dict[str, Callable[[Sweep], str]]
FIRST: Rows = {
    "Hosts that ask for their path's SL": lambda sweep: _loop(sweep.loop_hosts),
    "The same, with replies and switches": lambda sweep: _loop(sweep.loop_all),
    "Hosts that always use SL 0 (NCCL, UCX)": lambda sweep: _loop(sweep.loop_sl0),
    "Pairs without a route": lambda sweep: f"{sweep.lost_pairs:,}",
    "Share of a link that a flow gets": lambda sweep: f"{sweep.bandwidth:.3f}",
    "Host pairs on the busiest link": lambda sweep: f"{sweep.max_load:,}",
    "VLs in use": lambda sweep: str(sweep.vls),
    "Routing time": lambda sweep: f"{sweep.seconds:.3f} s",
}
REPAIRED: Rows = {
    "One cable fails: routes moved": lambda sweep: f"{sweep.entries_changed:.2f}%",
    "One cable fails: path SLs changed": lambda sweep: f"{sweep.sls_changed:.2f}%",
}


def _rows(rows: Rows, sweeps: list[Sweep | None]) -> list[list[str]]:
    return [[title, *(show(sweep) if sweep else "-" for sweep in sweeps)]
            for title, show in rows.items() if any(sweeps)]


def _summary(trial: Trial) -> str:
    if trial.first is None:
        return trial.failure
    up = f"subnet up with {trial.first.switches} switches and {trial.first.hosts} hosts"
    return f"{up}; after the cable failed: {trial.failure}" if trial.failure else up


def main(build: Build, program: str) -> int:
    parser = argparse.ArgumentParser(prog=program, description=__doc__)
    parser.add_argument("fabric", nargs="?", default=BUILT_IN, metavar="FABRIC",
                        help=f"{fabrics.HELP} (default: %(default)s)")
    parser.add_argument("--timeout", type=float, default=120, metavar="SECONDS",
                        help="how long a stock engine may take for a sweep (default: %(default)s)")
    args = parser.parse_args()

    topology = fabrics.load(args.fabric, build)
    cable = fabrics.spare_cable(topology)
    print(f"Fabric: {args.fabric}, simulated by ibsim\n")
    trials = {}
    for engine, title in TITLES.items():
        print(f"{title}: ", end="", flush=True)
        timeout = max(args.timeout, 3600) if engine == OURS else args.timeout
        trials[engine] = run_trial(topology, engine, build, timeout, cable)
        print(_summary(trials[engine]))

    print("\nFrom OpenSM's log:")
    for line in re.findall(r"-> (osmlash: .*)", trials[OURS].log):
        print(f"  {line}")
    print("\n" + markdown(["", *TITLES.values()],
                          _rows(FIRST, [trial.first for trial in trials.values()])
                          + _rows(REPAIRED, [trial.repaired for trial in trials.values()])))
    show_a_bad_cable(build)
    ours = trials[OURS].first
    return 0 if ours and not (ours.loop_all or ours.lost_pairs) else 1


if __name__ == "__main__":
    sys.exit(run_main(lambda: main(Build.from_environment(), "./run demo")))

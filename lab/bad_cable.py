"""The demo's last part: a cable goes bad under a job, and the plugin tells of it and mends it."""
import re
import subprocess
import tempfile
import textwrap
from pathlib import Path

from lab import fabrics
from lab.build import Build
from lab.counters import PERFMGR, Counters, Port
from lab.ibsim import Ibsim
from lab.opensm import Settings

FABRIC = "fattree:4x4 hosts=3"
JOBS = "4711: node[0-5]\n4712: node[6-11]\n"


def _uplink_of_first_job(sim: Ibsim, topology: str) -> Port:
    """The one from node0 to node3."""
    lids = [re.findall(rf'"node{n} .*\n.*?lid (\d+)', topology)[-1] for n in (0, 3)]
    trace = sim.run("ibtracert", *lids).stdout
    leaf, port = re.findall(r"switch port {0x(\w+)}.*\n\[(\d+)\]", trace)[0]
    return f"S-{int(leaf, 16):016x}", int(port)


def show_a_bad_cable(build: Build) -> None:
    topology = fabrics.load(FABRIC, build)
    with (tempfile.TemporaryDirectory(prefix="osmlash-") as folder,
          Ibsim(topology, Path(folder), build) as sim):
        (sim.folder / "jobs").write_text(JOBS)
        manager = sim.start(Settings(["-R", "lash"], PERFMGR, host=fabrics.manager_node(topology),
                                     options=f"osmlash.jobs={folder}/jobs"))

        def show(story: str, *args: str) -> None:
            done = subprocess.run([build.command, *args, "--cache-dir", manager.folder],
                                  capture_output=True, text=True)
            print(f"\n{story}\n\n  $ osmlash {' '.join(args)}")
            print(textwrap.indent(done.stdout + done.stderr, "  "), end="")

        manager.wait_up()
        counters = Counters(sim, manager)
        counters.start()
        show(f"Two jobs run on a small tree ({FABRIC}).", "job")
        errors = {_uplink_of_first_job(sim, topology): 40}
        counters.read({port: 5 * count for port, count in errors.items()})
        manager.wait_for("errors a minute")
        show("A cable goes bad.", "job", "4711")
        counters.read_until(lambda status: status["held"], "the cable was held", errors)
        manager.settle()
        show("The errors go on, so the plugin moves the job off that cable.", "job", "4711")
        show("What happened to the job?", "history", "--job", "4711")

"""A Slurm cluster on loopback, with a key of its own."""
import getpass
import os
import re
import signal
import socket
import subprocess
from pathlib import Path

from lab.process import Process


def reserved_port() -> socket.socket:
    """Nobody else is given its number, yet a daemon that names it can listen there."""
    held = socket.socket()
    held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    held.bind(("127.0.0.1", 0))
    return held


def addresses_of(port: int) -> list[str]:
    return re.findall(rf": (\w+):{port:04X} \S+ 0A ", Path("/proc/net/tcp").read_text())


class Slurm:
    def __init__(self, folder: Path, nodes: str, *settings: str) -> None:
        folder.mkdir()
        self.folder = folder
        self._nodes = nodes.split()
        self._held = [reserved_port() for _ in range(len(self._nodes) + 1)]
        self._ports = [held.getsockname()[1] for held in self._held]
        self._daemons: list[Process] = []
        # Slurm's programs listen on the address of the host's name.
        self._env = {"PATH": f"{os.defpath}:/usr/sbin", "SLURM_CONF": str(folder / "slurm.conf"),
                     "LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_HOSTNAME": "localhost"}
        user = getpass.getuser()
        (folder / "slurm.conf").write_text("\n".join([
            "ClusterName=test", "SlurmctldHost=localhost(127.0.0.1)",
            f"SlurmctldPort={self._ports[0]}",
            "CommunicationParameters=NoCtldInAddrAny,NoInAddrAny",
            f"AuthInfo=socket={folder}/munge", f"SlurmUser={user}", f"SlurmdUser={user}",
            f"StateSaveLocation={folder}", f"SlurmdSpoolDir={folder}/%n", "MailProg=/bin/true",
            f"SlurmctldPidFile={folder}/pid", f"SlurmdPidFile={folder}/%n.pid",
            "ProctrackType=proctrack/pgid", "PartitionName=all Nodes=ALL Default=YES Hidden=YES",
            *(f"NodeName={node} NodeHostname=localhost NodeAddr=127.0.0.1 Port={port}"
              for node, port in zip(self._nodes, self._ports[1:])), *settings, ""]))

    def start(self) -> None:
        self.run("mungekey", f"--keyfile={self.folder}/munge.key")
        munged = self._start("munged", "munged", "--foreground", "--force",
                             f"--socket={self.folder}/munge", f"--key-file={self.folder}/munge.key",
                             "--pid-file=munge.pid", "--seed-file=munge.seed", "--origin=127.0.0.1")
        munged.wait_until((self.folder / "munge").exists, "it listens")
        controller = self._start("slurmctld", "slurmctld", "-D")
        controller.wait_until(lambda: addresses_of(self._ports[0]), "it listens")
        for node in self._nodes:
            self._start(node, "slurmd", "-D", "-N", node)
        controller.wait_until(lambda: self.run("sinfo", "-aho", "%T") == "idle\n", "all are idle")
        assert all(addresses_of(port) == ["0100007F"] for port in self._ports)

    def _start(self, name: str, *command: str) -> Process:
        self._daemons.append(Process(name, command, self._env, self.folder, 60))
        return self._daemons[-1]

    def run(self, *command: str) -> str:
        done = subprocess.run(command, env=self._env, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    def log(self) -> str:
        return "".join(daemon.output for daemon in self._daemons)

    def allocate(self, hostlist: str) -> str:
        """Starts a job that only holds these nodes, and returns its id."""
        said = self.run("salloc", "--no-shell", "--immediate", f"--nodelist={hostlist}")
        return str(re.findall(r"Granted job allocation (\d+)", said)[0])

    def close(self) -> None:
        for daemon in reversed(self._daemons):
            daemon.end(signal.SIGKILL)
        for held in self._held:
            held.close()

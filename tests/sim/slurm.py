"""A Slurm controller on the loopback interface. Its nodes have no daemons, so jobs only hold them."""
import getpass
import os
import re
import signal
import socket
import subprocess
from pathlib import Path

from lab.process import Process

PATH = f"{os.defpath}:/usr/sbin"


def bound_socket() -> socket.socket:
    held = socket.socket()
    held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    held.bind(("127.0.0.1", 0))
    return held


class Slurm:
    """Holds two ports until it is closed: the controller's, and one that refuses for the nodes."""

    def __init__(self, folder: Path, nodes: str, *settings: str) -> None:
        folder.mkdir()
        self.folder = folder
        self._ports = [bound_socket(), bound_socket()]
        self.port, node_port = (held.getsockname()[1] for held in self._ports)
        self._controller: Process | None = None
        self.env = {"PATH": PATH, "SLURM_CONF": str(folder / "slurm.conf")}
        (folder / "slurm.conf").write_text("\n".join([
            "ClusterName=test", "SlurmctldHost=localhost(127.0.0.1)", f"SlurmctldPort={self.port}",
            f"SlurmdPort={node_port}", "CommunicationParameters=NoCtldInAddrAny,NoInAddrAny",
            "AuthType=auth/none", "CredType=cred/none", f"SlurmUser={getpass.getuser()}",
            f"StateSaveLocation={folder}", f"SlurmctldPidFile={folder}/pid", "MailProg=/bin/true",
            "SlurmdTimeout=0", "ReturnToService=2", "MessageTimeout=2",
            "ProctrackType=proctrack/pgid", "NodeName=DEFAULT State=UNKNOWN",
            *(f"NodeName={node} NodeAddr=127.0.0.1" for node in nodes.split()),
            "PartitionName=all Nodes=ALL Default=YES Hidden=YES", *settings, ""]))

    def start(self) -> None:
        # It listens on the address of the host's name.
        as_localhost = {"LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_HOSTNAME": "localhost"}
        self._controller = Process("slurmctld", ["slurmctld", "-D", "-i"], self.env | as_localhost,
                                   self.folder, 120)
        self._controller.wait_until(self._addresses, "it listens")
        assert self._addresses() == ["0100007F"]

    def _addresses(self) -> list[str]:
        sockets = Path("/proc/net/tcp").read_text()
        return re.findall(rf": (\w+):{self.port:04X} \S+ 0A ", sockets)

    def run(self, *command: str) -> str:
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    def allocate(self, hostlist: str) -> str:
        """Starts a job on these nodes, and returns its id."""
        said = self.run("salloc", "--no-shell", "--immediate", f"--nodelist={hostlist}")
        return str(re.findall(r"Granted job allocation (\d+)", said)[0])

    def close(self) -> None:
        if self._controller:
            self._controller.end(signal.SIGKILL)
        for held in self._ports:
            held.close()

"""`osmlash dat-conf`, and what the real libdat makes of its file."""
import os
import subprocess
import sys
from pathlib import Path

import pytest

from fake_host import FakeHost, Port, active

# libdat reads the file when it is loaded, so this needs a process of its own.
LIST_PROVIDERS = """
import ctypes
infos = [ctypes.create_string_buffer(512) for _ in range(64)]  # each starts with the name
count = ctypes.c_int()
pointers = (ctypes.c_void_p * len(infos))(*map(ctypes.addressof, infos))
library = ctypes.CDLL("libdat2.so.2")
assert library.dat_registry_list_providers(len(infos), ctypes.byref(count), pointers) == 0
print(*(info.value.decode() for info in infos[:count.value]))
"""


@pytest.fixture
def host(tmp_path: Path) -> FakeHost:
    return FakeHost(tmp_path, {"mlx5_0.1": Port(), "mlx5_0.2": active(3),
                               "mlx5_1.1": Port(ethernet=1)})


@pytest.fixture
def command(host: FakeHost, tmp_path: Path) -> list[str]:
    net = tmp_path / "net"
    for name, kind, port, state in (("eth0", 1, "mlx5_1.1", "up"), ("ib0", 32, "mlx5_0.1", "down"),
                                    ("ib1", 32, "mlx5_0.2", "up"),
                                    ("ib1.8001", 32, "mlx5_0.2", "up")):
        address = bytes.fromhex("80000208fe80000000000000") + host[port].guid.to_bytes(8)
        (net / name).mkdir(parents=True)
        for file, value in (("type", kind), ("address", address.hex(":")), ("operstate", state)):
            (net / name / file).write_text(f"{value}\n")
    (net / "ib1.8001" / "parent").write_text("ib1\n")
    (net / "bonding_masters").write_text("\n")
    return ["dat-conf", "--net-dir", str(net)]


def entries(text: str) -> dict[str, str]:
    """The adapter parameters of each entry, by name."""
    return {line.split()[0]: line.split('"')[1] for line in text.splitlines() if line[0] != "#"}


def test_libdat_lists_every_entry(host: FakeHost, command: list[str], tmp_path: Path) -> None:
    file = tmp_path / "dat.conf"
    run = host.osmlash(*command, "-o", file)
    assert run.returncode == 0 and "warning" not in run.stderr
    written = entries(file.read_text())
    assert written.items() >= {
        "ofa-v2-cma": "ib1 0", "ofa-v2-ib0": "ib0 0", "ofa-v2-ib1.8001": "ib1.8001 0",
        "ofa-v2-mlx5_0-1": "mlx5_0 1", "ofa-v2-ucm-ib1": "mlx5_0 2"}.items()
    assert "ofa-v2-scm-ib1.8001" not in written and "eth0" not in file.read_text()
    listed = subprocess.run([sys.executable, "-c", LIST_PROVIDERS], check=True, text=True,
                            env=os.environ | {"DAT_OVERRIDE": str(file)}, capture_output=True)
    assert listed.stdout.split() == list(written)


def test_names_in_libdapls_own_file_mean_the_same(host: FakeHost, command: list[str]) -> None:
    written = entries(host.osmlash(*command).stdout)
    assert [written[f"ofa-v2-mlx5_0-{name}"] for name in ("1s", "2s", "1u")] == [
        "mlx5_0 1", "mlx5_0 2", "mlx5_0 1"]


def test_missing_libraries_are_named(host: FakeHost, command: list[str]) -> None:
    run = host.osmlash(*command, "--dat", "1.2")
    assert run.returncode == 0 and entries(run.stdout)["OpenIB-cma"] == "ib1 0"
    assert "libdaplcma.so.1 is not installed" in run.stderr
    assert "libdaplscm.so.1 is not installed" in run.stderr


def test_no_earlier_file_is_lost(host: FakeHost, command: list[str], tmp_path: Path) -> None:
    file, link = tmp_path / "dat.conf", tmp_path / "link"
    file.write_text("the operator's\n")
    file.chmod(0o640)
    link.symlink_to(file)
    for version in ("1.2", "2.0", "2.0"):
        assert host.osmlash(*command, "--dat", version, "-o", link).returncode == 0
    assert link.is_symlink() and file.stat().st_mode & 0o777 == 0o640
    assert sorted(path.name for path in tmp_path.glob("dat.conf*")) == [
        "dat.conf", "dat.conf.bak", "dat.conf.bak.1"]
    assert (tmp_path / "dat.conf.bak").read_text() == "the operator's\n"
    assert "OpenIB-cma" in (tmp_path / "dat.conf.bak.1").read_text()
    assert file.read_text() == host.osmlash(*command).stdout


def test_bad_destinations_are_refused(host: FakeHost, command: list[str], tmp_path: Path) -> None:
    os.mkfifo(tmp_path / "pipe")
    for name, words in (("pipe", "not a regular file"), ("no/dat.conf", "cannot write")):
        run = host.osmlash(*command, "-o", tmp_path / name)
        assert run.returncode == 2 and words in run.stderr


def test_a_host_without_adapters_keeps_its_file(tmp_path: Path) -> None:
    file = tmp_path / "dat.conf"
    file.write_text("the operator's\n")
    run = FakeHost(tmp_path, {}).osmlash("dat-conf", "--net-dir", tmp_path, "-o", file)
    assert run.returncode == 1 and "no InfiniBand adapter" in run.stderr
    assert file.read_text() == "the operator's\n"

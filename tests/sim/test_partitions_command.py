"""`osmlash check-partitions` and `osmlash rates`, as a user or a script runs them."""
import json
import subprocess
from pathlib import Path

from simulator import BUILD, Topology

RESERVED = b"# ours\nDefault=0x7fff,ipoib,rate=1:ALL=full; # all\n"


def osmlash(*args: str | Path, stdin: bytes = b"") -> tuple[int, str, str]:
    done = subprocess.run([BUILD.command, *args], input=stdin, capture_output=True, timeout=60)
    return done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode()


def test_a_message_shows_the_line(tmp_path: Path) -> None:
    file = tmp_path / "partitions.conf"
    file.write_bytes(RESERVED)
    code, out, _ = osmlash("check-partitions", file)
    assert code == 1
    assert out.startswith(f"{file}:2:22: error: 'rate=1' is a reserved code")
    assert out.splitlines()[1:3] == ["    2 | Default=0x7fff,ipoib,rate=1:ALL=full; # all",
                                     "      |                      ^~~~~~"]


def test_exit_codes(tmp_path: Path) -> None:
    assert osmlash("check-partitions", "-", stdin=b"a=1,mut=5:ALL;")[0] == 0
    assert osmlash("check-partitions", "-", stdin=b"a=1:node1;")[0] == 1
    misuses: list[list[str]] = [[], [str(tmp_path)], [f"{tmp_path}/absent"], ["/dev/zero"],
                                ["-", "--fabric", f"{tmp_path}/absent"], ["-", "--opensm", "4"]]
    for misuse in misuses:
        code, out, err = osmlash("check-partitions", *misuse)
        assert (code, out) == (2, "") and err


def test_fix_prints_only_the_file() -> None:
    _, out, err = osmlash("check-partitions", "-", "--fix", stdin=RESERVED)
    assert out.encode() == RESERVED.replace(b"rate=1", b"rate=2")
    assert "reserved" in err


def test_a_dump_limits_the_repair(tmp_path: Path) -> None:
    dump = tmp_path / "fabric.topo"
    dump.write_text(str(Topology().add("H0-S0 H1-S0", link="4xEDR").add("H2-S0", link="4xQDR")))
    _, out, _ = osmlash("check-partitions", "-", "--fix", "--fabric", dump, "--port-mtu", "2048",
                        stdin=b"a=1,ipoib,rate=100,mtu=4096:ALL;")
    assert out == "a=1,ipoib,rate=7,mtu=4:ALL;"


def test_hostile_bytes_stay_text() -> None:
    text = b"\xff\x1b[2J=1,\xfe\x1b=3:ALL;"
    assert "\x1b" not in osmlash("check-partitions", "-", stdin=text)[1]
    report = json.loads(osmlash("check-partitions", "-", "--json", stdin=text)[1])
    assert [(f["kind"], f["line"]) for f in report["findings"]] == [("unknown-flag", 1)]


def test_the_release_decides_the_rates() -> None:
    assert [osmlash("check-partitions", "-", "--opensm", release, stdin=b"a=1,rate=23:ALL;")[0]
            for release in ("3.3.23", "3.3.24")] == [1, 0]


def test_rates() -> None:
    rows = [row.split()[:3] for row in osmlash("rates")[1].splitlines()]
    assert ["rate=16", "100", "Gb/s"] in rows
    table = json.loads(osmlash("rates", "--json")[1])
    assert [rate["code"] for rate in table["rates"]] == list(range(2, 25))
    assert table["mtus"][-1] == {"code": 5, "bytes": 4096}

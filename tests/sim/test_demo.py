"""The demo and the benchmark, run as a user runs them."""
import gzip
import re
import subprocess
import sys
from pathlib import Path

from simulator import ROOT, ring


def run(module: str, *args: str | Path) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([sys.executable, "-m", module, *args], cwd=ROOT, capture_output=True,
                          text=True, timeout=300)


def rows(text: str, label: str) -> list[list[str]]:
    return [[cell.strip() for cell in line.split("|")[2:-1]]
            for line in text.splitlines() if line.startswith(f"| {label}")]


def test_the_demo_shows_the_difference_on_a_captured_dump(tmp_path: Path) -> None:
    capture = "Welcome\r\n$ ibnetdiscover\r\n" + str(ring(5)).replace("\n", "\r\n")
    dump = tmp_path / "my fabric.topo.gz"
    dump.write_bytes(gzip.compress(capture.encode()))
    result = run("lab.demo", dump)
    assert result.returncode == 0, result.stderr
    assert "osmlash: routed 5 switches and 5 hosts" in result.stdout
    assert rows(result.stdout, "Hosts that ask") == [["CREDIT LOOP", "safe", "safe"]]
    assert rows(result.stdout, "Hosts that always") == [["CREDIT LOOP", "CREDIT LOOP", "safe"]]
    assert re.search(r"(?s)slows 0 of 2.*Job 4711 loses.*errors a minute.*Nothing in the fabric"
                     r".*is held out of use; job 4711", result.stdout)


def test_the_demo_names_what_is_wrong_with_its_input(tmp_path: Path) -> None:
    cut = tmp_path / "cut.topo"
    cut.write_text(str(ring(5))[:300])
    for fabric, message in [(cut, r"cut\.topo:\d+: "), (tmp_path / "none", "No such file"),
                            ("blob:3", "blob")]:
        result = run("lab.demo", str(fabric))
        assert result.returncode == 2
        assert re.match(f"error: .*{message}", result.stderr)


def test_the_benchmark_has_a_row_for_each_engine() -> None:
    result = run("bench", "fattree:6x3 hosts=3 cut=5 aggregation=1", "--only", "sweeps")
    assert result.returncode == 0, result.stderr
    table = rows(result.stdout, "fattree")
    engines = ["osmlash", "lash", "dfsssp", "nue", "minhop", "ftree", "updn"]
    assert [row[0] for row in table] == engines * 2  # none fell back on this damaged tree
    first, repaired = table[0], table[len(engines)]
    assert 0 < float(first[5]) <= 1 and 0 < float(first[6]) <= 1 and first[-1] == "none"
    assert repaired[3] != "0.00%" and repaired[4] == "0.00%"
    assert all(float(row[1]) <= float(row[2]) for row in table[len(engines):])


def test_the_benchmark_has_simgrid_judge_a_mix_of_jobs() -> None:
    result = run("bench", "fattree:8x4 hosts=4 tangle=1", "-e", "osmlash", "-e", "minhop",
                 "--mixes", "1", "--only", "completion", "--only", "updates")
    assert result.returncode == 0, result.stderr
    ours, minhop, _, _, updates = rows(result.stdout, "fattree")
    assert [ours[0], minhop[0]] == ["osmlash", "minhop"]
    assert all(float(a) >= float(b) > 0 for a, b in zip(ours[1:4], minhop[1:4]))
    assert float(ours[1]) > float(minhop[1]) and ours[3] == "1.00"
    assert all(float(row[5].rstrip("%")) < 10 for row in (ours, minhop))
    assert all(float(cell.split()[0]) >= 0 for cell in updates)


def test_the_benchmark_reports_a_fallback() -> None:
    result = run("bench", "ring:8", "-e", "lash", "--conf", "lash_start_vl 7", "--only", "sweeps")
    assert rows(result.stdout, "ring")[0][:2] == ["lash", "fell back to minhop"]

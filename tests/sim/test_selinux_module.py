"""The RPM's SELinux module, as the policy tools read it."""
import subprocess
from pathlib import Path

from simulator import ROOT


def test_it_compiles_and_widens_only_what_opensm_may_do(tmp_path: Path) -> None:
    module, package = tmp_path / "osmlash.mod", tmp_path / "osmlash.pp"
    subprocess.run(["checkmodule", "-M", "-m", "-o", module, ROOT / "rpm/osmlash.te"], check=True)
    subprocess.run(["semodule_package", "-o", package, "-m", module, "-f", ROOT / "rpm/osmlash.fc"],
                   check=True)
    rules = subprocess.run(["/usr/libexec/selinux/hll/pp", package], check=True, text=True,
                           stdout=subprocess.PIPE).stdout
    allowed = {tuple(rule.split()[1:4]) for rule in rules.splitlines() if rule.startswith("(allow")}
    assert {rule for rule in allowed if not rule[1].startswith("osmlash_")} == {
        ("opensm_t", "opensm_cache_t", "(lnk_file"), ("opensm_t", "self", "(unix_stream_socket"),
        ("osmlash_tmpfs_t", "tmpfs_t", "(filesystem")}
    assert '(filecon "/var/lib/osmlash(/.*)?"' in rules

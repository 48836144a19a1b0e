# shellcheck shell=bash disable=SC2034  # ./run reads the lists
# The Debian packages that ./run needs, and a way to install them that leaves real fabrics alone.

build_packages=(g++ make cmake libboost-dev libcli11-dev libfmt-dev nlohmann-json3-dev
  libhwy-dev libopensm-dev libibumad-dev libibmad-dev libibnetdisc-dev libgraphviz-dev pkgconf)
simulator_packages=(opensm ibsim-utils infiniband-diags python3)
# The tests need only their programs. Each package has a service of its name, which is masked.
monitoring_packages=(prometheus prometheus-node-exporter)
test_packages=("${build_packages[@]}" "${simulator_packages[@]}" libgtest-dev libgmock-dev
  python3-pytest ibutils libdapl2 slurm-wlm libnss-wrapper chromium firefox-esr checkpolicy
  semodule-utils policycoreutils libsimgrid-dev "${monitoring_packages[@]}")
lint_packages=(git clang-format clang-tidy shellcheck flake8 mypy)
debian_packages=(build-essential debhelper)

opensm_defaults=/etc/default/opensm

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# Debian's opensm starts a subnet manager on every port, at installation and at each boot, unless
# this file says otherwise. dpkg keeps a file that is already there.
keep_opensm_off_real_ports() {
  echo "Setting PORTS=NONE in $opensm_defaults, so that opensm starts on no real port."
  as_root install --mode=644 --backup=numbered /dev/stdin "$opensm_defaults" <<'EOF'
# The ports to run opensm on: NONE, ALL, or port GUIDs as `ibstat -p` lists them.
PORTS=NONE
EOF
}

# Otherwise it would listen on the network, now and after each boot.
keep_service_off() {
  command -v systemctl >/dev/null || return 0
  echo "Masking $1.service; \`systemctl unmask $1\` undoes that."
  as_root systemctl mask "$1.service" || echo "Leaving $1.service as it is." >&2
}

install_packages() {
  local package plan missing=()
  if ! command -v apt-get >/dev/null; then
    echo "No apt-get here. Going on as if you had the equivalents of: $*" >&2
    return
  fi
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  local install=(apt-get install --yes --no-install-recommends --no-remove
    --option Dpkg::Options::=--force-confold "${missing[@]}")
  echo "Installing ${missing[*]}"
  as_root apt-get update
  plan=$("${install[@]}" --simulate)
  if grep --quiet '^Inst opensm ' <<<"$plan"; then
    if is_installed opensm; then
      echo "That would upgrade opensm, which restarts it. Upgrade it yourself first." >&2
      return 1
    fi
    keep_opensm_off_real_ports
  fi
  for package in "${missing[@]}"; do
    if [[ " ${monitoring_packages[*]} " == *" $package "* ]]; then keep_service_off "$package"; fi
  done
  # needrestart, where installed, would restart an opensm whose libraries were upgraded.
  as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 "${install[@]}"
}

#!/usr/bin/env bash
# Usage: lint.sh BUILD_FOLDER, which must be configured with the tests. Runs every check, and fails
# at the end if any did.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

failed=()
check() { # 'PATTERN...' COMMAND...
  local patterns
  read -ra patterns <<<"$1"
  shift
  echo "== $*"
  git ls-files -z --cached --others --exclude-standard -- "${patterns[@]}" | xargs -0 "$@" ||
    failed+=("$*")
}

check '*.cpp *.h' clang-format --dry-run --Werror
check 'run .ci/run *.sh *.bash' shellcheck
check '*.py' flake8
check '*.py' mypy --strict
echo "== clang-tidy"
run-clang-tidy -quiet -j "$(nproc)" -extra-arg=-fno-caret-diagnostics -p "$1" || failed+=(clang-tidy)

for command in "${failed[@]}"; do
  echo "failed: $command" >&2
done
((${#failed[@]} == 0))

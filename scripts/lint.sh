#!/usr/bin/env bash
# Usage: lint.sh BUILD_FOLDER ALONE_FOLDER. Both must be configured with the tests, and the second
# without the unity build. Runs every check, and fails at the end if any did.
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
check 'run .ci/run *.sh *.bash slurm/*' shellcheck
check '*.py' flake8
check '*.py' mypy --strict
echo "== clang-tidy"
run-clang-tidy -quiet -j "$(nproc)" -extra-arg=-fno-caret-diagnostics -p "$1" || failed+=(clang-tidy)
echo "== each file alone"
python3 scripts/compile_alone.py "$2" || failed+=(compile_alone.py)

for command in "${failed[@]}"; do
  echo "failed: $command" >&2
done
((${#failed[@]} == 0))

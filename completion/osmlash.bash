# shellcheck shell=bash
# Completion for osmlash. Commands and flags come from its --help, so they match its version.

_osmlash() {
  local program=$1 word=$2 previous=$3 choices=
  if ((COMP_CWORD == 1)); then
    choices="--help --version $("$program" --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z][a-z-]*\).*/\1/p')"
  elif [[ $previous == --clients ]]; then
    choices="any-sl path-sl"
  elif [[ $previous == --dat ]]; then
    choices="1.2 2.0"
  elif [[ $previous == --ca ]]; then
    choices=$(ls /sys/class/infiniband 2>/dev/null)
  elif [[ $word == -* ]]; then
    choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
      sed -n 's/^  \(-.,\)\?\(--[a-z][a-z-]*\).*/\2/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _osmlash osmlash

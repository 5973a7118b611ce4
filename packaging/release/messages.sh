# shellcheck shell=bash
# Progress and errors. Both go to standard error, so that functions can return values on standard output.

say() {
  printf 'release: %s\n' "$*" >&2
}

# fail CAUSE NEXT_STEP
fail() {
  printf 'release: error: %s\n  %s\n' "$1" "$2" >&2
  exit 1
}

# logged LOG COMMAND...: runs a noisy command quietly, and shows the end of its output if it fails.
logged() {
  local log=$1
  shift
  "$@" >>"$log" 2>&1 </dev/null && return
  tail -n 30 "$log" >&2
  return 1
}

#!/usr/bin/env bash
# Usage: run.sh FUZZER SECONDS TARGET...
# Runs each target in turn. What it learns stays beside FUZZER, for the next run to start from.
set -euo pipefail

readonly fuzzer=$1 seconds=$2
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
work=$(dirname "$fuzzer")
readonly here work

# The readers of arrays make several temporary files for each input.
if [[ -z ${TMPDIR:-} && -w /dev/shm ]]; then
  export TMPDIR=/dev/shm
fi

status=0
printf '%-14s %12s %8s\n' target executions edges
for target in "${@:3}"; do
  mkdir -p "$work/corpus/$target"
  log=$work/$target.log
  more=("$here/inputs/$target")
  if [[ $target == file || $target == text ]]; then
    more+=("$here/../data/files")
  fi
  if [[ -f $here/inputs/$target.dict ]]; then
    more+=("-dict=$here/inputs/$target.dict")
  fi
  if SAMEBITS_FUZZ_TARGET=$target UBSAN_OPTIONS=print_stacktrace=1 "$fuzzer" \
    "-max_total_time=$seconds" -max_len=4096 -timeout=20 -rss_limit_mb=2048 -malloc_limit_mb=64 \
    "-artifact_prefix=$work/$target-" "$work/corpus/$target" "${more[@]}" >"$log" 2>&1; then
    awk -v target="$target" '$2 == "DONE" { printf "%-14s %12d %8d\n", target, substr($1, 2), $4 }' "$log"
  else
    status=1
    echo "$target FAILED; see $log"
    grep -E 'what\(\)|Assertion|^SUMMARY|Test unit written' "$log" || true
  fi
done
if ((status != 0)); then
  echo "To repeat a failure: SAMEBITS_FUZZ_TARGET=TARGET $fuzzer INPUT"
  echo "Once it is mended, keep the input in $here/inputs/TARGET."
fi
exit $status

#!/usr/bin/env bash
# sanitized.sh address|thread COMMAND...: runs a test, and fails it if a sanitizer finds anything in
# any of its processes. The exit status would not tell, since tests expect children to fail and
# workers to crash, so every process logs its findings to one folder.
set -euo pipefail

logs=$(mktemp -d)
trap 'rm -r "$logs"' EXIT

# Tests that limit or measure memory look at this.
export SAMEBITS_SANITIZE=$1
# The standard library's assertions abort.
common="log_path='$logs/process':exitcode=66:handle_abort=1"
# CUDA's driver maps memory in ASan's shadow gap.
export ASAN_OPTIONS=$common:detect_stack_use_after_return=1:protect_shadow_gap=0:${ASAN_OPTIONS:-}
# Beside GCC's ASan, UBSan logs only its summary. The rest goes to standard error.
export UBSAN_OPTIONS=$common:print_summary=1:print_stacktrace=1:report_error_type=1:${UBSAN_OPTIONS:-}
export TSAN_OPTIONS=$common:halt_on_error=1:${TSAN_OPTIONS:-}

status=0
"${@:2}" || status=$?
if [[ -n $(ls "$logs") ]]; then
  cat "$logs"/* >&2
  exit 66
fi
exit "$status"

#pragma once

#include <signal.h>

/// Dies of the signal, past any handler: to a sanitizer, a crash on purpose is no finding.
static inline void crash(int number) {
  signal(number, SIG_DFL);
  raise(number);
}

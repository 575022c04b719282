// The example plug-in, with the fault that the environment variable FAULT names.

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "crash.h"

static int has_fault(const char* name) {
  const char* fault = getenv("FAULT");  // NOLINT(concurrency-mt-unsafe): nothing sets it.
  return fault != NULL && strcmp(fault, name) == 0;
}

/// Four terms of the series of atanh, good to about five digits.
static float series_log(float x) {
  int exponent = 0;
  const float fraction = frexpf(x, &exponent);
  const float t = (fraction - 1) / (fraction + 1);
  const float t2 = t * t;
  return 2 * t * (1 + t2 * (1.0F / 3 + t2 * (0.2F + t2 / 7))) + (float)exponent * 0.69314718F;
}

static float (*chosen_log)(float) = logf;

#define logf chosen_log
#define samebits_plugin sound_plugin
#include "example.c"  // NOLINT(bugprone-suspicious-include)
#undef samebits_plugin

static void hang(void) {
  printf("hanging %d\n", (int)getpid());
  for (;;) {
    pause();
  }
}

/// What goes wrong before the answer, for 5 elements only unless the name says otherwise.
static int misbehave(const samebits_plugin_request* request) {
  if (has_fault("always-hang")) {
    hang();
  }
  if (has_fault("chatter")) {
    printf("{\"error\": \"not a reply\"}\n%*s", 100000, "no newline");
    fputs("and more\n", stderr);
    (void)getchar();
  }
  if (has_fault("decline-all") || (has_fault("only-empty") && request->outputs[0]->count > 0) ||
      (has_fault("decline-one") && strcmp(request->name, "triton.rand") == 0)) {
    return SAMEBITS_PLUGIN_UNSUPPORTED;
  }
  if (request->outputs[0]->count != 5) {
    return SAMEBITS_PLUGIN_DONE;
  }
  if (has_fault("hang") || (has_fault("fork-and-crash") && fork() == 0)) {
    hang();
  }
  if (has_fault("crash") || has_fault("fork-and-crash")) {
    crash(SIGSEGV);
  }
  if (has_fault("exit")) {
    _Exit(0);
  }
  snprintf(request->reason, request->reason_bytes, "not five \xff");
  if (has_fault("decline")) {
    return SAMEBITS_PLUGIN_UNSUPPORTED;
  }
  return has_fault("fail") ? SAMEBITS_PLUGIN_FAILED : SAMEBITS_PLUGIN_DONE;
}

static int faulty_fill(const samebits_plugin_request* request) {
  const int status = misbehave(request);
  if (status != SAMEBITS_PLUGIN_DONE || has_fault("write-nothing")) {
    return status;
  }
  fill(request);
  const samebits_plugin_array* out = request->outputs[0];
  if (has_fault("overrun")) {
    ((uint32_t*)out->data)[out->count + 100] = 0;
  }
  static int answers = 0;
  if (has_fault("wrong-at-first") && answers++ == 0) {
    ((uint32_t*)out->data)[0] = 0;
  }
  if (has_fault("last-bit") && out->count > 0) {
    ((uint32_t*)out->data)[0] ^= 1;
  }
  return status;
}

/// Not a fault: triton.randint for any part of the tensor, with any strides.
static int fill_part(const samebits_plugin_request* request) {
  const samebits_plugin_array* out = request->outputs[0];
  const uint64_t seed = integer(request, "seed");
  int64_t extents[3] = {1, 1, 1};
  char* text = (char*)samebits_plugin_find_parameter(request, "shape")->text;
  for (size_t dim = 0; dim < out->rank; ++dim) {
    extents[dim] = strtoll(text + (dim > 0), &text, 10);
  }
  for (int64_t i = 0; i < out->count; ++i) {
    int64_t index = request->first;
    int64_t place = 0;
    int64_t left = i;
    int64_t step = 1;
    for (size_t dim = out->rank; dim-- > 0; left /= out->shape[dim], step *= extents[dim]) {
      const int64_t at = left % out->shape[dim];
      index += (at + (request->origin != NULL ? request->origin[dim] : 0)) * step;
      place += at * out->strides[dim];
    }
    uint32_t words[4] = {(uint32_t)index, 0, 0, 0};
    philox(words, (uint32_t)seed, (uint32_t)(seed >> 32), 10);
    ((uint32_t*)out->data)[place] = words[0];
  }
  return SAMEBITS_PLUGIN_DONE;
}

__attribute__((visibility("default"))) const samebits_plugin_description* samebits_plugin(void) {
  static const char* const misspelt[] = {"triton.randn round", NULL};
  static const char* const unknown[] = {"triton.gauss", NULL};
  static const char* const unreached[] = {"umulhi uint32", "triton.randn float16", NULL};
  static const char* const versions[] = {"firmware 7.1 beta", NULL};
  static samebits_plugin_description plugin;
  plugin = *sound_plugin();
  plugin.fill = faulty_fill;
  plugin.device = "Faulty 9000";
  plugin.versions = versions;
  if (has_fault("crash-on-load")) {
    crash(SIGABRT);
  }
  if (has_fault("cheap-series")) {
    chosen_log = series_log;
  }
  if (has_fault("parts")) {
    plugin.flags = SAMEBITS_PLUGIN_STRIDES | SAMEBITS_PLUGIN_SLICES | SAMEBITS_PLUGIN_SHARDS;
    plugin.fill = fill_part;
  }
  if (has_fault("misspelt") || has_fault("unknown")) {
    plugin.supports = has_fault("misspelt") ? misspelt : unknown;
  }
  plugin.supports = has_fault("unreached") ? unreached : plugin.supports;
  plugin.flags |= has_fault("nvidia") ? SAMEBITS_PLUGIN_NVIDIA : 0;
  plugin.triton = has_fault("triton-3.1") ? "3.1" : NULL;
  plugin.version += has_fault("version") ? 1 : 0;
  plugin.size = has_fault("no-size") ? 0 : plugin.size;
  return has_fault("no-device") ? NULL : &plugin;
}

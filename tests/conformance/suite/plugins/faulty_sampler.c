// The example sampler, with the fault that the variable FAULT names.

#include <samebits/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "crash.h"

#define samebits_plugin sound_plugin
#include "sampler.c"  // NOLINT(bugprone-suspicious-include)
#undef samebits_plugin

static samebits_plugin_generator global_generator;

static int has_fault(const char* name) {
  const char* fault = getenv("FAULT");  // NOLINT(concurrency-mt-unsafe)
  return fault != NULL && strcmp(fault, name) == 0;
}

static int faulty_sample(const samebits_plugin_request* request,
                         samebits_plugin_generator* generator) {
  const int64_t count = request->outputs[0]->count;
  if (count == 5 && has_fault("crash")) {
    crash(SIGABRT);
  }
  while (count == 5 && has_fault("hang")) {
    pause();
  }
  global_generator.offset += has_fault("default") ? 4U : 0U;
  const char* block = samebits_plugin_find_parameter(request, "configuration")->text;
  generator->offset += has_fault("block") && strcmp(block, "large") == 0 ? 4U : 0U;
  if (has_fault("first-only") && count > 0) {
    *(float*)request->outputs[0]->data = -5;
    return SAMEBITS_PLUGIN_DONE;
  }
  if (has_fault("idle")) {
    return SAMEBITS_PLUGIN_DONE;
  }
  const int status = sample(request, generator);
  generator->offset -= has_fault("overlap") && count > 8 ? 4U : 0U;
  for (int64_t i = 0; has_fault("wide") && i < count; ++i) {
    ((float*)request->outputs[0]->data)[i] *= 2;
  }
  return status;
}

static int faulty_transform(const samebits_plugin_request* request) {
  const samebits_plugin_array* out = request->outputs[0];
  while (has_fault("hang-in-transform")) {
    fputs("hanging\n", stderr);
    pause();
  }
  transform(request);
  for (int64_t i = 0; i < out->count && has_fault("clamp"); ++i) {
    ((float*)out->data)[i] = fminf(((float*)out->data)[i], 16);
  }
  return SAMEBITS_PLUGIN_DONE;
}

static samebits_plugin_generator default_generator(void) { return global_generator; }

__attribute__((visibility("default"))) const samebits_plugin_description* samebits_plugin(void) {
  static const char* const blocks[] = {"small", "large", NULL};
  static const char* const without_rate[] = {"sample.exponential float32",
                                             "transform64.exponential float32 rate", NULL};
  static samebits_plugin_description plugin;
  plugin = *sound_plugin();
  plugin.flags = has_fault("strides") ? SAMEBITS_PLUGIN_STRIDES : 0;
  plugin.supports = has_fault("no-rate") ? without_rate : plugin.supports;
  plugin.sample = faulty_sample;
  plugin.transform = faulty_transform;
  plugin.configurations = blocks;
  plugin.default_generator = default_generator;
  return &plugin;
}

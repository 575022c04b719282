// A plug-in with a sampler of its own, which follows no recipe: exponentials from SplitMix64.
//
//     samebits audit --backend sampler.so --distribution exponential --rate 2

#include <math.h>
#include <samebits/plugin.h>

static uint64_t mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

static uint64_t word_at(uint64_t seed, uint64_t counter) {
  const uint64_t step = 0x9E3779B97F4A7C15;
  return mix(mix(seed + step) + step * counter);
}

static float exponential(uint64_t word, double rate) {
  return (float)(-log1p(-(double)(word >> 11) * 0x1p-53) / rate);
}

static int sample(const samebits_plugin_request* request, samebits_plugin_generator* generator) {
  const samebits_plugin_array* out = request->outputs[0];
  const double rate = samebits_plugin_find_parameter(request, "rate")->real;
  for (int64_t i = 0; i < out->count; ++i) {
    ((float*)out->data)[i] =
        exponential(word_at(generator->seed, generator->offset + (uint64_t)i), rate);
  }
  generator->offset += (uint64_t)out->count;
  return SAMEBITS_PLUGIN_DONE;
}

static int transform(const samebits_plugin_request* request) {
  const samebits_plugin_array* out = request->outputs[0];
  const double rate = samebits_plugin_find_parameter(request, "rate")->real;
  for (int64_t i = 0; i < out->count; ++i) {
    ((float*)out->data)[i] = exponential(((const uint64_t*)request->inputs[0]->data)[i], rate);
  }
  return SAMEBITS_PLUGIN_DONE;
}

const samebits_plugin_description* samebits_plugin(void) {
  static const char* const supports[] = {
      "sample.exponential float32 rate",
      "transform64.exponential float32 rate",
      NULL,
  };
  static const samebits_plugin_description plugin = {
      .size = sizeof(samebits_plugin_description),
      .version = SAMEBITS_PLUGIN_VERSION,
      .supports = supports,
      .sample = sample,
      .transform = transform,
  };
  return &plugin;
}

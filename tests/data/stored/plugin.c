// A plug-in as version 1 of samebits/plugin.h compiles it. It has that layout written out, so that
// it stands for a library that was built then, whatever becomes of the header.

#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct Array {
  size_t size;
  void* data;
  const char* dtype;
  int64_t count;
  size_t rank;
  const int64_t *shape, *strides;
  void* storage;
  size_t storage_bytes;
};

struct Parameter {
  size_t size;
  const char *name, *text;
  uint64_t integer;
  double real;
};

struct Request {
  size_t size;
  const char* name;
  size_t parameter_count;
  const struct Parameter* const* parameters;
  size_t input_count;
  const struct Array* const* inputs;
  size_t output_count;
  const struct Array* const* outputs;
  int64_t first;
  const int64_t* origin;
  char* reason;
  size_t reason_bytes;
};

struct Plugin {
  size_t size;
  uint32_t version, flags;
  const char* const* supports;
  const char* triton;
  int (*operations[3])(const struct Request*);  // To fill, evaluate and conjugate.
  void* for_audits[4];
  const char* device;
  const char* const* versions;
};

// It has the fault that waivers.toml accepts.
static int signed_umulhi(const struct Request* request) {
  const int32_t* x = request->inputs[0]->data;
  const int32_t* y = request->inputs[1]->data;
  uint32_t* high = request->outputs[0]->data;
  for (int64_t i = 0; i < request->outputs[0]->count; ++i) {
    high[i] = (uint32_t)((uint64_t)((int64_t)x[i] * y[i]) >> 32);
  }
  return 0;
}

static int conjugate(const struct Request* request) {
  uint64_t sign = 0;
  for (size_t i = 0; i < request->parameter_count; ++i) {
    if (strcmp(request->parameters[i]->name, "conjugate") == 0) {
      sign = request->parameters[i]->integer << 63;
    }
  }
  const struct Array* out = request->outputs[0];
  if (strcmp(out->dtype, "complex128") != 0) {
    static const char kReason[] = "it has only doubles";
    memcpy(request->reason, kReason, request->reason_bytes < sizeof kReason ? 0 : sizeof kReason);
    return 1;
  }
  for (int64_t i = 0; i < 2 * out->count; ++i) {
    ((uint64_t*)out->data)[i] = ((const uint64_t*)request->inputs[0]->data)[i] ^ (i % 2 ? sign : 0);
  }
  return 0;
}

const struct Plugin* samebits_plugin(void) {
  static const char* const kSupports[] = {"umulhi uint32 int32", "conj conjugate", NULL};
  static const char* const kVersions[] = {"firmware 7.1", NULL};
  static const struct Plugin kPlugin = {.size = sizeof kPlugin,
                                        .version = 1,
                                        .supports = kSupports,
                                        .operations = {NULL, signed_umulhi, conjugate},
                                        .device = "Abacus 2",
                                        .versions = kVersions};
  return &kPlugin;
}

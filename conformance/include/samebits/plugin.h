#pragma once

// What a shared library exports to be tested with `samebits run --backend FILE.so`.
//
// This header is C99 and needs nothing else of samebits. A plug-in defines samebits_plugin(), which
// says what it supports; every other case is skipped. Its functions are called from one thread, in
// a process of their own. All memory is the host's, and lasts until the function returns.
//
// Each struct starts with its size. Fields are only ever added at the end, so a plug-in goes on
// working with later releases; the version changes only if that promise has to be broken.

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C.

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SAMEBITS_PLUGIN_VERSION 1

/// Element (i, j, ...) lies i * strides[0] + j * strides[1] + ... elements from `data`.
typedef struct samebits_plugin_array {
  size_t size;
  /// Aligned at least for the type, or for its parts if it is complex.
  void* data;
  /// As NumPy and PyTorch name it: "uint32", "bfloat16", "float32", "complex64" and so on.
  const char* dtype;
  /// The number of elements, which may be 0.
  int64_t count;
  size_t rank;
  const int64_t* shape;
  /// Packed and row-major, unless the plug-in has SAMEBITS_PLUGIN_STRIDES.
  const int64_t* strides;
  /// All the memory around the elements. An output's is poisoned and has guard bands: to have a
  /// device's stray and missing writes found, copy all of it there and back.
  void* storage;
  size_t storage_bytes;
} samebits_plugin_array;

/// Named as on the command line. A number comes in all three forms.
typedef struct samebits_plugin_parameter {
  size_t size;
  const char* name;
  const char* text;
  /// Two's complement.
  uint64_t integer;
  double real;
} samebits_plugin_parameter;

typedef struct samebits_plugin_request {
  size_t size;
  /// A recipe such as "triton.randn", a primitive such as "umulhi", or "conj".
  const char* name;
  /// With the defaults filled in. A recipe always has "seed", "offset", "count" and "shape".
  size_t parameter_count;
  const samebits_plugin_parameter* const* parameters;
  /// A primitive's operands, what is to be conjugated, or a recipe's inputs in the order of
  /// `samebits list recipes`. A recipe's are packed float64, with the whole tensor's shape. Where
  /// only a part is wanted, an extent of 1 may stand for all of its dimension.
  size_t input_count;
  const samebits_plugin_array* const* inputs;
  /// One, except for Philox's four.
  size_t output_count;
  const samebits_plugin_array* const* outputs;
  /// The row-major index of the first element wanted. 0 without SAMEBITS_PLUGIN_SLICES.
  int64_t first;
  /// The index of a shard's corner, or null. Always null without SAMEBITS_PLUGIN_SHARDS.
  const int64_t* origin;
  /// Room to say why, for an answer other than SAMEBITS_PLUGIN_DONE.
  char* reason;
  size_t reason_bytes;
} samebits_plugin_request;

/// PyTorch's CUDA generator. It never grows, and so has no size.
typedef struct samebits_plugin_generator {
  uint64_t seed;
  uint64_t offset;
} samebits_plugin_generator;

/// What a function of the plug-in returns.
enum {
  SAMEBITS_PLUGIN_DONE = 0,
  /// The case is skipped.
  SAMEBITS_PLUGIN_UNSUPPORTED = 1,
  /// The case is an error.
  SAMEBITS_PLUGIN_FAILED = 2
};

/// With none of these, a plug-in is asked only for whole, packed tensors of at most 2^24 elements.
enum {
  /// Arrays may have any strides, negative ones too.
  SAMEBITS_PLUGIN_STRIDES = 1,
  /// The output may be a row-major range of a far larger tensor.
  SAMEBITS_PLUGIN_SLICES = 2,
  /// The output may be a box within the tensor.
  SAMEBITS_PLUGIN_SHARDS = 4,
  /// It computes on an NVIDIA GPU, and so owes exact bits unless the user says otherwise.
  SAMEBITS_PLUGIN_NVIDIA = 8
};

typedef struct samebits_plugin_description {
  /// sizeof(samebits_plugin_description)
  size_t size;
  /// SAMEBITS_PLUGIN_VERSION
  uint32_t version;
  uint32_t flags;
  /// A line for each thing it computes, and then null. A line has the name, the dtypes (of a
  /// primitive's operands, or else of the output; none means all) and the parameters that it heeds:
  /// "flaggems.cauchy float32 median sigma". Every recipe heeds the seed, the offset and the size.
  /// A case that needs any other parameter away from its default is skipped.
  const char* const* supports;
  /// The Triton release that it follows, such as "3.1". Null means the newest.
  const char* triton;
  /// Each may be null if `supports` has no use for it.
  int (*fill)(const samebits_plugin_request* request);
  int (*evaluate)(const samebits_plugin_request* request);
  int (*conjugate)(const samebits_plugin_request* request);

  // The next four are for `samebits audit --backend FILE.so`. The parameters are the
  // distribution's.

  /// For a line such as "sample.normal float32 mean std". It fills the output and adds what it used
  /// to the offset, which is then rounded up to a multiple of 4.
  int (*sample)(const samebits_plugin_request* request, samebits_plugin_generator* generator);
  /// For a line such as "transform2x32.normal float32": value i from word i of each input.
  /// The other kinds are transform32, transform64 and transform2x64.
  int (*transform)(const samebits_plugin_request* request);
  /// Null, or the names of the ways to launch `sample` and then null. It gets one of them as the
  /// text of the parameter "configuration".
  const char* const* configurations;
  /// Null, or the state of the generator that `sample` would use if it were given none.
  samebits_plugin_generator (*default_generator)(void);

  // These are for the report, where waivers, diffs and merges go by them. Each may be null.

  /// What computes the answers, such as the card's name.
  const char* device;
  /// A line such as "driver 7.1.2" for each software that decides the bits, and then null.
  const char* const* versions;

  /// The release of PyTorch that it follows, such as "2.16". Null means 2.11. A request has the
  /// parameter "torch" only where this release would give another answer.
  const char* torch;
} samebits_plugin_description;

/// The one symbol that a plug-in exports. It is called once in each process, so it may open the
/// device; null means that it could not.
#ifdef __GNUC__
__attribute__((visibility("default")))
#endif
const samebits_plugin_description* samebits_plugin(void);

/// Null if the request has no such parameter.
static inline const samebits_plugin_parameter* samebits_plugin_find_parameter(
    const samebits_plugin_request* request, const char* name) {
  for (size_t i = 0; i < request->parameter_count; ++i) {
    if (strcmp(request->parameters[i]->name, name) == 0) {
      return request->parameters[i];
    }
  }
  return NULL;
}

#ifdef __cplusplus
}
#endif

// NOLINTEND(modernize-*, readability-identifier-naming)

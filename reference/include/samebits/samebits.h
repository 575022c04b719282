#pragma once

// The reference for C99, and for any language that calls C.
//
// A call that can fail returns a status, and describes a failure in `error` unless that is null.
// After SAMEBITS_INVALID_ARGUMENT it has changed nothing else. No exception leaves a call. There is
// no global state, and threads may share a recipe.

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C.

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum samebits_status {
  SAMEBITS_OK = 0,
  SAMEBITS_INVALID_ARGUMENT = 1,
  SAMEBITS_OUT_OF_MEMORY = 2,
  SAMEBITS_INTERNAL_ERROR = 3
} samebits_status;

typedef struct samebits_error {
  /// One line, terminated, cut short if it must be.
  char message[1024];
} samebits_error;

/// Named and written as on the command line: {"seed", "42"}, {"shape", "1,4,64,64"}.
typedef struct samebits_parameter {
  const char* name;
  const char* value;
} samebits_parameter;

/// A named stream with its parameters: one tensor, as a pure function of the index.
typedef struct samebits_recipe samebits_recipe;

/// What a recipe gives. The pointers last as long as the recipe.
typedef struct samebits_description {
  /// Such as "float32".
  const char* dtype;
  size_t element_bytes;
  int64_t count;
  size_t rank;
  const int64_t* shape;
  /// Where the call leaves its generator. Null for a recipe that has none.
  const uint64_t* next_offset;
} samebits_description;

/// A box of a tensor, and where its elements go. Each array has `rank` numbers.
typedef struct samebits_shard {
  size_t rank;
  const int64_t* origin;
  const int64_t* shape;
  /// The output's strides, in elements, none negative. Null means packed and row-major.
  const int64_t* strides;
} samebits_shard;

/// A tensor that a recipe reads, such as each element's probability. It belongs to the whole
/// tensor, whatever part is filled: it has that shape, or one that broadcasts to it as in NumPy.
typedef struct samebits_input {
  /// As `samebits list recipes` has it, such as "p".
  const char* name;
  /// "float16", "bfloat16", "float32" or "float64".
  const char* dtype;
  /// It must not overlap the output.
  const void* data;
  size_t data_bytes;
  size_t rank;
  const int64_t* shape;
  /// In elements, none negative. Null means packed and row-major.
  const int64_t* strides;
} samebits_input;

/// PyTorch's CUDA generator. After torch.manual_seed(1234) on an A100 it is {1234, 0, "a100"}.
typedef struct samebits_generator {
  uint64_t seed;
  /// A multiple of 4.
  uint64_t offset;
  /// Null leaves the GPU to each call's parameters.
  const char* gpu;
} samebits_generator;

enum { SAMEBITS_RNG_STATE_BYTES = 16 };

/// Such as "1.0.0".
const char* samebits_version(void);

/// Sets `*recipe`, which the caller destroys.
samebits_status samebits_recipe_create(const char* name, const samebits_parameter* parameters,
                                       size_t parameter_count, samebits_recipe** recipe,
                                       samebits_error* error);

/// Null is allowed.
void samebits_recipe_destroy(samebits_recipe* recipe);

samebits_status samebits_recipe_describe(const samebits_recipe* recipe,
                                         samebits_description* description, samebits_error* error);

/// Writes the `count` elements from `first` on, in row-major order, to `out`, which has room for
/// `out_bytes`. At most `threads` threads work, and 0 means one per core.
samebits_status samebits_fill_slice(const samebits_recipe* recipe, int64_t first, int64_t count,
                                    void* out, size_t out_bytes, unsigned threads,
                                    samebits_error* error);

/// Fills a box of the tensor, at a cost proportional to the box.
samebits_status samebits_fill_shard(const samebits_recipe* recipe, const samebits_shard* shard,
                                    void* out, size_t out_bytes, unsigned threads,
                                    samebits_error* error);

/// As samebits_fill_slice and samebits_fill_shard, for a recipe that has inputs.
samebits_status samebits_fill_slice_with_inputs(const samebits_recipe* recipe,
                                                const samebits_input* inputs, size_t input_count,
                                                int64_t first, int64_t count, void* out,
                                                size_t out_bytes, unsigned threads,
                                                samebits_error* error);
samebits_status samebits_fill_shard_with_inputs(const samebits_recipe* recipe,
                                                const samebits_input* inputs, size_t input_count,
                                                const samebits_shard* shard, void* out,
                                                size_t out_bytes, unsigned threads,
                                                samebits_error* error);

/// As samebits_recipe_create, for the tensor that a `torch.*` or `flaggems.*` call draws next. The
/// generator supplies the seed, the offset and the GPU, and moves on.
samebits_status samebits_generator_next(samebits_generator* generator, const char* name,
                                        const samebits_parameter* parameters,
                                        size_t parameter_count, samebits_recipe** recipe,
                                        samebits_error* error);

/// Writes the SAMEBITS_RNG_STATE_BYTES of torch.cuda.get_rng_state().
samebits_status samebits_generator_get_rng_state(const samebits_generator* generator, uint8_t* out,
                                                 size_t out_bytes, samebits_error* error);

/// Takes what torch.cuda.set_rng_state() does: those bytes, or the 8 of a seed alone.
samebits_status samebits_generator_set_rng_state(samebits_generator* generator,
                                                 const uint8_t* state, size_t state_bytes,
                                                 samebits_error* error);

/// Sets `*backend` to the one that PyTorch's scaled_dot_product_attention picks: "math",
/// "efficient", "flash" or "cudnn", in static storage. The parameters are those of the recipe
/// torch.attention, and need no seed.
samebits_status samebits_attention_backend(const samebits_parameter* parameters,
                                           size_t parameter_count, const char** backend,
                                           samebits_error* error);

/// Sets `*scale` to what `backend` multiplies the kept weights by, for inputs of `dtype`.
samebits_status samebits_attention_scale(const char* backend, double p, const char* dtype,
                                         double* scale, samebits_error* error);

/// One block of Philox. The usual `rounds` is 10. `out` may be `counter`.
samebits_status samebits_philox4x32(const uint32_t counter[4], const uint32_t key[2], int rounds,
                                    uint32_t out[4], samebits_error* error);
samebits_status samebits_philox4x64(const uint64_t counter[4], const uint64_t key[2], int rounds,
                                    uint64_t out[4], samebits_error* error);

/// A thread's state in cuRAND's device API. It may be copied, and owns nothing.
typedef struct samebits_curand_state {
  uint64_t words[12];
} samebits_curand_state;

/// As curand_init, for the generator "philox" or "xorwow". The functions below take a state that
/// this has set, and are cuRAND's of the same names.
samebits_status samebits_curand_init(const char* generator, uint64_t seed, uint64_t subsequence,
                                     uint64_t offset, samebits_curand_state* state,
                                     samebits_error* error);
void samebits_curand_skipahead(uint64_t words, samebits_curand_state* state);
void samebits_curand_skipahead_sequence(uint64_t count, samebits_curand_state* state);
uint32_t samebits_curand(samebits_curand_state* state);
float samebits_curand_uniform(samebits_curand_state* state);
double samebits_curand_uniform_double(samebits_curand_state* state);
float samebits_curand_normal(samebits_curand_state* state);
double samebits_curand_normal_double(samebits_curand_state* state);
float samebits_curand_log_normal(samebits_curand_state* state, float mean, float std);
double samebits_curand_log_normal_double(samebits_curand_state* state, double mean, double std);
samebits_status samebits_curand_poisson(samebits_curand_state* state, double rate, uint32_t* count,
                                        samebits_error* error);

#ifdef __cplusplus
}
#endif

// NOLINTEND(modernize-*, readability-identifier-naming)

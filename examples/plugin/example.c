// A samebits plug-in to copy: put calls of your own kernels where this has loops.
//
//     cc -std=c99 -O2 -shared -fPIC -I conformance/include example.c -lm -o example.so
//     samebits run --backend example.so
//
// Its integers and uniforms are exact. Its transforms use libm, so they reach the level `bounded`.

#include <math.h>
#include <samebits/plugin.h>
#include <stdint.h>
#include <string.h>

static const float kPi = 3.14159265358979F;

static uint32_t umulhi(uint32_t a, uint32_t b) { return (uint32_t)((uint64_t)a * b >> 32); }

/// Philox4x32: turns the counter into its block.
static void philox(uint32_t c[4], uint32_t key0, uint32_t key1, uint64_t rounds) {
  for (; rounds > 0; --rounds) {
    const uint32_t next[4] = {umulhi(0xCD9E8D57, c[2]) ^ c[1] ^ key0, 0xCD9E8D57 * c[2],
                              umulhi(0xD2511F53, c[0]) ^ c[3] ^ key1, 0xD2511F53 * c[0]};
    memcpy(c, next, sizeof next);
    key0 += 0x9E3779B9;
    key1 += 0xBB67AE85;
  }
}

static float uniform(uint32_t word) { return (float)(word >> 31 ? ~word : word) * 0x1.fffffep-32F; }

/// Output j of a block's two Box-Muller pairs.
static float normal(const uint32_t words[4], uint64_t j) {
  const float radius = sqrtf(-2 * logf(fmaxf(uniform(words[j & 2]), 1e-7F)));
  const float angle = 2 * kPi * uniform(words[j | 1]);
  return radius * (j % 2 == 0 ? cosf(angle) : sinf(angle));
}

static float cauchy(uint32_t word) {
  return tanf(kPi * (fminf(fmaxf(uniform(word), 1e-7F), 1 - 1e-7F) - 0.5F));
}

static uint64_t integer(const samebits_plugin_request* request, const char* name) {
  return samebits_plugin_find_parameter(request, name)->integer;
}

static float real(const samebits_plugin_request* request, const char* name) {
  return (float)samebits_plugin_find_parameter(request, name)->real;
}

static void fill_triton(const samebits_plugin_request* request) {
  const samebits_plugin_array* out = request->outputs[0];
  const uint64_t seed = integer(request, "seed");
  const uint64_t offset = integer(request, "offset");
  const uint64_t rounds = integer(request, "rounds");
  const uint64_t counter_mask = integer(request, "offset-bits") == 64 ? UINT64_MAX : UINT32_MAX;
  const uint64_t outputs = strstr(request->name, "4x") != NULL ? 4 : 1;
  const int gives_words = strstr(request->name, "randint") != NULL;
  const int gives_normals = strstr(request->name, "randn") != NULL;
  for (uint64_t i = 0; i < (uint64_t)out->count; ++i) {
    const uint64_t counter = (offset + i / outputs) & counter_mask;
    uint32_t words[4] = {(uint32_t)counter, (uint32_t)(counter >> 32), 0, 0};
    philox(words, (uint32_t)seed, (uint32_t)(seed >> 32), rounds);
    const uint64_t j = i % outputs;
    if (gives_words) {
      ((uint32_t*)out->data)[i] = words[j];
    } else {
      ((float*)out->data)[i] = gives_normals ? normal(words, j) : uniform(words[j]);
    }
  }
}

static void fill_cauchy(const samebits_plugin_request* request) {
  const samebits_plugin_array* out = request->outputs[0];
  const uint64_t seed = integer(request, "seed");
  const uint64_t offset = integer(request, "offset");
  const uint64_t block = integer(request, "block");
  const float median = real(request, "median");
  const float sigma = real(request, "sigma");
  for (uint64_t i = 0; i < (uint64_t)out->count; ++i) {
    const uint64_t counter = offset + i / (4 * block) * block + i % block;
    uint32_t words[4] = {(uint32_t)counter, (uint32_t)(offset >> 32), 0, 0};
    philox(words, (uint32_t)seed, (uint32_t)(seed >> 32), 10);
    ((float*)out->data)[i] = median + sigma * cauchy(words[i / block % 4]);
  }
}

/// A recipe with an input, which has an element for each of the output's.
static void fill_bernoulli(const samebits_plugin_request* request) {
  const samebits_plugin_array* out = request->outputs[0];
  const double* p = request->inputs[0]->data;
  const uint64_t seed = integer(request, "seed");
  const uint64_t counter = integer(request, "offset") / 4;
  for (uint64_t i = 0; i < (uint64_t)out->count; ++i) {
    uint32_t words[4] = {(uint32_t)counter, (uint32_t)(counter >> 32), (uint32_t)(i / 4), 0};
    philox(words, (uint32_t)seed, (uint32_t)(seed >> 32), 10);
    ((float*)out->data)[i] = (float)words[i % 4] * 0x1p-32F + 0x1p-33F <= (float)p[i] ? 1 : 0;
  }
}

static int fill(const samebits_plugin_request* request) {
  if (strcmp(request->name, "flaggems.cauchy") == 0) {
    fill_cauchy(request);
  } else if (strcmp(request->name, "torch.bernoulli_tensor") == 0) {
    fill_bernoulli(request);
  } else {
    fill_triton(request);
  }
  return SAMEBITS_PLUGIN_DONE;
}

static uint32_t operand(const samebits_plugin_request* request, size_t n, int64_t i) {
  return ((const uint32_t*)request->inputs[n]->data)[i];
}

/// The layers below the recipes. They show which is the first to go wrong.
static int evaluate(const samebits_plugin_request* request) {
  const samebits_plugin_array* out = request->outputs[0];
  for (int64_t i = 0; i < out->count; ++i) {
    if (strcmp(request->name, "umulhi") == 0) {
      ((uint32_t*)out->data)[i] = umulhi(operand(request, 0, i), operand(request, 1, i));
    } else if (strcmp(request->name, "uniform.triton") == 0) {
      ((float*)out->data)[i] = uniform(operand(request, 0, i));
    } else if (strcmp(request->name, "math.log") == 0) {
      ((float*)out->data)[i] = logf(((const float*)request->inputs[0]->data)[i]);
    } else {
      uint32_t words[4];
      for (size_t n = 0; n < 4; ++n) {
        words[n] = operand(request, n, i);
      }
      philox(words, operand(request, 4, i), operand(request, 5, i), integer(request, "rounds"));
      for (size_t n = 0; n < 4; ++n) {
        ((uint32_t*)request->outputs[n]->data)[i] = words[n];
      }
    }
  }
  return SAMEBITS_PLUGIN_DONE;
}

/// On the bits, so that zeros change sign and NaNs keep their payloads.
static int conjugate(const samebits_plugin_request* request) {
  const samebits_plugin_array* out = request->outputs[0];
  for (int64_t i = 0; i < 2 * out->count; ++i) {
    ((uint32_t*)out->data)[i] = operand(request, 0, i) ^ (uint32_t)(i % 2) << 31;
  }
  return SAMEBITS_PLUGIN_DONE;
}

const samebits_plugin_description* samebits_plugin(void) {
  static const char* const supports[] = {
      "umulhi uint32 int32",
      "philox4x32 rounds",
      "uniform.triton",
      "math.log float32",
      "triton.randint rounds offset-bits",
      "triton.randint4x rounds offset-bits",
      "triton.rand rounds offset-bits",
      "triton.rand4x rounds offset-bits",
      "triton.randn rounds offset-bits",
      "triton.randn4x rounds offset-bits",
      "flaggems.cauchy float32 median sigma block",
      "torch.bernoulli_tensor float32",
      "conj complex64",
      NULL,
  };
  static const samebits_plugin_description plugin = {
      .size = sizeof(samebits_plugin_description),
      .version = SAMEBITS_PLUGIN_VERSION,
      .supports = supports,
      .fill = fill,
      .evaluate = evaluate,
      .conjugate = conjugate,
  };
  return &plugin;
}

// Triton's tl.randint, tl.rand and tl.randn, and the layers below them.

// A fused multiply-add would change the uniforms' last bits.
#pragma OPENCL FP_CONTRACT OFF

uint4 philox(uint4 c, uint2 key, ulong rounds) {
  for (; rounds > 0; --rounds) {
    c = (uint4)(mul_hi(0xCD9E8D57U, c.z) ^ c.y ^ key.x, 0xCD9E8D57U * c.z,
                mul_hi(0xD2511F53U, c.x) ^ c.w ^ key.y, 0xD2511F53U * c.x);
    key += (uint2)(0x9E3779B9U, 0xBB67AE85U);
  }
  return c;
}

float to_uniform(uint word) { return convert_float(word >> 31 ? ~word : word) * 0x1.fffffep-32F; }

/// With 32-bit offsets.
uint4 block_at(ulong seed, ulong offset, ulong rounds) {
  const uint4 counter = (uint4)((uint)(offset + get_global_id(0)), 0, 0, 0);
  return philox(counter, (uint2)((uint)seed, (uint)(seed >> 32)), rounds);
}

kernel void triton_randint(global uint* out, ulong seed, ulong offset, ulong rounds) {
  out[get_global_id(0)] = block_at(seed, offset, rounds).x;
}

kernel void triton_rand(global float* out, ulong seed, ulong offset, ulong rounds) {
  out[get_global_id(0)] = to_uniform(block_at(seed, offset, rounds).x);
}

kernel void triton_randn(global float* out, ulong seed, ulong offset, ulong rounds) {
  const uint4 words = block_at(seed, offset, rounds);
  const float radius = sqrt(-2 * log(fmax(to_uniform(words.x), 1e-7F)));
  out[get_global_id(0)] = radius * cos(2 * M_PI_F * to_uniform(words.y));
}

kernel void umulhi(global uint* out, global const uint* a, global const uint* b) {
  out[get_global_id(0)] = mul_hi(a[get_global_id(0)], b[get_global_id(0)]);
}

kernel void uniform_triton(global float* out, global const uint* words) {
  out[get_global_id(0)] = to_uniform(words[get_global_id(0)]);
}

kernel void math_log(global float* out, global const float* x) {
  out[get_global_id(0)] = log(x[get_global_id(0)]);
}

kernel void math_cos(global float* out, global const float* x) {
  out[get_global_id(0)] = cos(x[get_global_id(0)]);
}

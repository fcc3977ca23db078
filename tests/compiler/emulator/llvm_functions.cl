// Functions that clang compiles both for gfx1030 and for the host. llvm_code_test.cc runs each on the same inputs, and
// compares the results and the memory. They avoid what C leaves undefined, and the bits of a NaN.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

// `memory` is 64 bytes that belong to this call alone.
#define FUNCTION(name) ulong name(ulong a, ulong b, global uint* memory)
#define INLINE static inline __attribute__((always_inline))
#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max

INLINE ulong mix_in(ulong sum, ulong value) { return sum * 0x9e3779b97f4a7c15 + value; }
#define USE(value) sum = mix_in(sum, (value))

INLINE ulong bits16(half x) { return x != x ? 1 : as_ushort(x); }
INLINE ulong bits32(float x) { return x != x ? 1 : as_uint(x); }
INLINE ulong bits64(double x) { return x != x ? 1 : as_ulong(x); }

FUNCTION(integers32) {
  uint x = a, y = b, z = a >> 32;
  ulong sum = 0;
  USE(x + y + z); USE(x - y); USE(x * y); USE((ulong)x * y >> 32); USE((long)(int)x * (int)y);
  USE((x & 0xffffff) * (y & 0xffffff) + z); USE(((int)(x << 8) >> 8) * (long)((int)(y << 8) >> 8));
  USE(MIN(MIN(x, y), z)); USE(MAX(MAX((int)x, (int)y), (int)z)); USE(MAX(MIN((int)x, 50), -9));
  USE(__builtin_elementwise_add_sat(x, y)); USE(__builtin_elementwise_sub_sat(x, z));
  USE(__builtin_elementwise_add_sat((int)y, (int)z)); USE(__builtin_elementwise_sub_sat((int)x, (int)y));
  USE((x ^ y) + z); USE((x << 3) + y); USE((y + z) << 5);
  return sum;
}

FUNCTION(bit_fields) {
  uint x = a, y = b, z = a >> 32;
  ulong sum = 0;
  USE(x << y); USE(x >> y); USE((int)x >> y); USE(x >> 5 & 0x7ff); USE((int)(x << 7) >> 20);
  USE((x & y) | (~x & z)); USE((x & y) | z); USE(x ^ y ^ z); USE(~(y ^ z)); USE(x << 9 | z);
  USE(__builtin_rotateright32(x, y)); USE(__builtin_bswap32(z)); USE(__builtin_bitreverse32(y));
  USE(__builtin_popcount(x) + z); USE(x ? __builtin_clz(x) : -1); USE(y ? __builtin_ctz(y) : -1);
  return sum;
}

FUNCTION(integers64) {
  ulong sum = 0;
  USE(a + b); USE(a - b); USE(a * b); USE(a << b); USE(a >> b); USE((long)a >> b);
  USE(MIN(a, b)); USE(MAX((long)a, (long)b)); USE(a == b); USE(a | 1 ? __builtin_clzl(a | 1) : 0);
  return sum;
}

FUNCTION(integers16) {
  ushort x = a, y = b, z = a >> 32;
  ulong sum = 0;
  USE((ushort)(x + y)); USE((short)(x - z)); USE((ushort)((uint)x * y + z)); USE((ushort)(x << (y & 15)));
  USE((ushort)(x >> (z & 15))); USE((short)((short)x >> (y & 15))); USE(MIN(x, y)); USE(MAX((short)y, (short)z));
  USE((short)x < (short)y); USE(y >= z);
  return sum;
}

FUNCTION(division) {
  ulong sum = 0;
  USE((uint)a / MAX((uint)b, 1U)); USE((uint)a % MAX((uint)b >> 20, 1U)); USE((int)a / ((int)b << 1 | 2));
  USE(a / MAX(b, 1UL)); USE((long)a % (long)(b >> 30 | 2)); USE((uint)a / 7);
  return sum;
}

FUNCTION(floats32) {
  float x = as_float((uint)a), y = as_float((uint)b), z = as_float((uint)(a >> 32));
  ulong sum = 0;
  int exponent;
  USE(bits32(x + y)); USE(bits32(x - __builtin_fabsf(z))); USE(bits32(-x * y)); USE(bits32(__builtin_fmaf(x, y, z)));
  USE(bits32(__builtin_fmaf(x, 3.25f, z))); USE(bits32(__builtin_fmaf(z, y, 7.5f)));
  USE(bits32(__builtin_floorf(x))); USE(bits32(__builtin_ceilf(y))); USE(bits32(__builtin_truncf(z)));
  USE(bits32(__builtin_rintf(x))); USE(bits32(__builtin_ldexpf(x, (char)b)));
  USE(bits32(__builtin_fminf(x + 1, y + 1))); USE(bits32(__builtin_fmaxf(x + 1, z + 1)));
  USE(x < y); USE(x >= z); USE(x != y); USE(!(y > z)); USE(__builtin_isunordered(x, y));
  USE(__builtin_isnormal(x)); USE(__builtin_isinf(y));
  if (__builtin_isfinite(x)) { USE(bits32(__builtin_frexpf(x, &exponent))); USE(exponent); }
  return sum;
}

FUNCTION(floats64) {
  double x = as_double(a), y = as_double(b);
  ulong sum = 0;
  USE(bits64(x + y)); USE(bits64(x * -y)); USE(bits64(__builtin_fma(x, y, 3.0))); USE(bits64(x * 0.1));
  USE(bits64(__builtin_floor(x))); USE(bits64(__builtin_ceil(y))); USE(bits64(__builtin_trunc(x)));
  USE(bits64(__builtin_rint(y))); USE(bits64(__builtin_ldexp(x, (short)b))); USE(bits64(__builtin_fmin(x + 1, y + 1)));
  USE(x <= y); USE(x == y); USE(!(x < y)); USE(__builtin_isnormal(y));
  return sum;
}

FUNCTION(floats16) {
  half x = as_half((ushort)a), y = as_half((ushort)b);
  ulong sum = 0;
  USE(bits16(x + y)); USE(bits16(x - y)); USE(bits16(x * y)); USE(bits16(y * 1.25h)); USE(x < y); USE(x != y);
  USE(bits32(x)); USE(bits16(as_float((uint)b))); USE(bits16((short)a)); USE(bits16((ushort)b));
  USE(bits16(__builtin_elementwise_floor(x))); USE(bits16(__builtin_elementwise_rint(y)));
  return sum;
}

FUNCTION(conversions) {
  float x = as_float((uint)a);
  double y = as_double(b);
  ulong sum = 0;
  USE(bits32((int)a)); USE(bits32((uint)b)); USE(bits32((long)a)); USE(bits32(b)); USE(bits32((uchar)(a >> 8)));
  USE(bits64((int)a)); USE(bits64((uint)b)); USE(bits64((long)a)); USE(bits32(y)); USE(bits64(x));
  if (__builtin_fabsf(x) < 2e9f) { USE((int)x); USE((uint)__builtin_fabsf(x)); }
  if (__builtin_fabsf(x) < 9e18f) USE((long)x);
  if (__builtin_fabs(y) < 2e9) USE((int)y);
  if (__builtin_fabs(y) < 9e18) USE((long)y);
  return sum;
}

FUNCTION(control_flow) {
  ulong sum = 0;
  for (uint i = 0; i < a % 19; ++i) {
    if ((b >> i & 3) == 0) continue;
    switch (b >> 2 * i & 7) {
      case 1: USE(i);  // Falls through.
      case 2: memory[i % 16] += i; break;
      case 5: if (sum & 16) return sum; break;
      default:
        for (uint rest = (uchar)(a >> i); rest != 0; rest &= rest - 1) {
          if (rest % 7 == 3) goto done;
          USE(rest);
        }
    }
  }
  USE(1);
done:
  return sum;
}

FUNCTION(global_memory) {
  ulong sum = 0;
  USE(((global char*)memory)[a & 63]); USE(((global uchar*)memory)[b & 63]);
  USE(((global short*)memory)[a & 31]); USE(((global ushort*)memory)[b & 31]);
  ((global uint4*)memory)[a & 3] = ((global uint4*)memory)[b & 3];
  ((global uchar*)memory)[a >> 8 & 63] = b;
  ((global ushort*)memory)[b >> 8 & 31] = a;
  ((global ulong*)memory)[a >> 16 & 7] = sum;
  return sum;
}

FUNCTION(atomics) {
  global uint* word = memory + (a & 7);
  global ulong* pair = (global ulong*)memory + 4 + (b & 3);
  ulong sum = 0;
  USE(__sync_fetch_and_add(word, b)); USE(__sync_fetch_and_xor(word, a)); USE(__sync_fetch_and_umax(word, b));
  USE(__sync_fetch_and_min((global int*)word, a)); USE(__sync_fetch_and_and(word, b)); USE(__sync_swap(word, a));
  USE(__sync_val_compare_and_swap(word, a ^ (b & 1), b)); USE(__sync_fetch_and_or(pair, a));
  USE(__sync_fetch_and_sub(pair, b)); USE(__sync_swap(pair, b)); USE(__sync_val_compare_and_swap(pair, b ^ (a & 1), a));
  return sum;
}

FUNCTION(private_arrays) {
  volatile uint words[8];
  volatile char bytes[8];
  for (uint i = 0; i < 8; ++i) words[i] = bytes[i] = a >> 8 * i;
  words[b & 7] = b >> 3;
  return mix_in(words[a & 7], bytes[b >> 3 & 7]);
}

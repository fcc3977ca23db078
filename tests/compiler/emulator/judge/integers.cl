// Integer arithmetic and bits.
#define LOW24(v) ((v) & 0xffffff)
#define SIGNED24(v) ((int)((v) << 8) >> 8)
#define ADD_SAT __builtin_elementwise_add_sat
#define SUB_SAT __builtin_elementwise_sub_sat
#define MEDIAN(a, b, c) MAX(MIN(a, b), MIN(MAX(a, b), c))

#define LOGIC \
  CHECK(x & y); CHECK(x | y); CHECK(x ^ y); CHECK(~x); CHECK(x & ~y); CHECK(x | ~y); \
  CHECK(~(x & y)); CHECK(~(x | y)); CHECK(~(x ^ y)); CHECK((x & y) | (~x & z)); CHECK((uint)x > 1000 ? y : z)

KERNEL(sums32, uint) {
  CHECK(x + y); CHECK(x - y); CHECK(x - SCALAR(0x12345U)); CHECK(HIDDEN(x) + 1000); CHECK(HIDDEN(x) - 1000);
  CHECK(x + y + z); CHECK((x ^ y) + z); CHECK((x + y) << z); CHECK((x << y) + z);
  CHECK((x << 1) + y); CHECK((x << 2) + y); CHECK((x << 3) + y); CHECK((x << 4) + y);
  CHECK(ADD_SAT(x, y)); CHECK(SUB_SAT(x, y)); CHECK(ADD_SAT((int)x, (int)y)); CHECK(SUB_SAT((int)x, (int)y));
  CHECK(x + y < x); CHECK(z + (x < y)); CHECK(z - (x < y));
  CHECK(x + 64); CHECK(x - 16); CHECK(x + 0x3f800000); CHECK(HIDDEN(-30000)); CHECK(HIDDEN(0x80000000));
}

KERNEL(products32, uint) {
  CHECK(x * y); CHECK(HIDDEN(x) * -1001); CHECK((uint)((ulong)x * y >> 32)); CHECK((int)((long)(int)x * (int)y >> 32));
  CHECK(LOW24(x) * LOW24(y)); CHECK(LOW24(x) * LOW24(y) + z); CHECK((ulong)LOW24(x) * LOW24(y));
  CHECK((uint)SIGNED24(x) * SIGNED24(y)); CHECK((uint)SIGNED24(x) * SIGNED24(y) + z);
  CHECK((long)SIGNED24(x) * SIGNED24(y));
  CHECK((ulong)x * y + HIDDEN((ulong)z << 32 | x)); CHECK((long)(int)x * (int)y + HIDDEN((ulong)z << 32 | x));
  CHECK(x / MAX(y, 1U)); CHECK(x % MAX(y >> 20, 1U)); CHECK((int)x / (int)(y << 2 | 2)); CHECK(x / 7); CHECK((int)x % 7);
}

KERNEL(order32, uint) {
  CHECK(MIN(x, y)); CHECK(MAX(x, y)); CHECK(MIN(MIN(x, y), z)); CHECK(MAX(MAX(x, y), z)); CHECK(MEDIAN(x, y, z));
  CHECK(MIN(MAX(x, 9U), 50U)); CHECK(MIN(MAX((int)x, -9), 50)); CHECK(ABS((int)x | 1));
  CHECK(MIN((int)x, (int)y)); CHECK(MAX((int)x, (int)y)); CHECK(MEDIAN((int)x, (int)y, (int)z));
  CHECK(MIN(MIN((int)x, (int)y), (int)z)); CHECK(MAX(MAX((int)x, (int)y), (int)z));
}

KERNEL(bits32, uint) {
  LOGIC;
  CHECK((x & y) | z); CHECK(x | y | z); CHECK(x ^ y ^ z); CHECK(x << y | z);
  CHECK(x << y); CHECK(x >> y); CHECK((int)x >> y);
  CHECK(x >> 5 & 0x7ff); CHECK((int)(x << 7) >> 20); CHECK(x >> y & ((1U << z) - LATE(1))); CHECK(((1U << x) - LATE(1)) << y);
  CHECK((int)(char)x); CHECK((int)(short)x); CHECK(as_uint((ushort2)((ushort)x, (ushort)y)));
  CHECK(HIDDEN(x) | 1 << 20); CHECK(HIDDEN(x) & ~(1 << 21)); CHECK(x & 1 << 9 ? y : z); CHECK((x & 1 << 9) == 0);
  CHECK(__builtin_rotateright32(x, y)); CHECK((uint)(((ulong)x << 32 | y) >> 11));
  CHECK(__builtin_bswap32(x)); CHECK(__builtin_bitreverse32(x));
  CHECK(__builtin_popcount(x)); CHECK(__builtin_popcount(x) + y);
  CHECK(x ? __builtin_clz(x) : -1); CHECK(x ? __builtin_ctz(x) : -1);
  CHECK(x ? __builtin_clz(x) : 32); CHECK(x ? __builtin_ctz(x) : 32);
}

INLINE uint permute_bytes(ulong bytes, uint selectors) {
  uint result = 0;
  for (uint i = 0; i < 32; i += 8) {
    uint selector = selectors >> i & 255;
    uint byte = selector < 8 ? bytes >> 8 * selector : selector < 12 ? -(bytes >> (16 * selector - 113) & 1) : -(selector > 12);
    result |= (byte & 255) << i;
  }
  return result;
}

INLINE uint join(uint low, uint high) { return (low & 0xffff) | high << 16; }
INLINE int to_short(int x) { return MIN(MAX(x, -32768), 32767); }
INLINE uint whole_quads(uint mask) {
  for (uint quad = 15; quad != 0; quad <<= 4) mask |= mask & quad ? quad : 0;
  return mask;
}

int first_unlike_sign(int) INTRINSIC("amdgcn.sffbh.i32");
uint scalar_whole_quads(uint) INTRINSIC("amdgcn.s.wqm.i32");

KERNEL(builtins32, uint) {
  // LLVM hands a width to s_bfe as it is, and that does not take it modulo 32.
  CHECK(EITHER(__builtin_amdgcn_ubfe(x, y, UNIFORM ? z % 32 : z), x >> y & ((1U << z) - 1)));
  CHECK(EITHER(__builtin_amdgcn_sbfe(x, y, UNIFORM ? z % 32 : z), z % 32 ? (int)((uint)((int)x >> y) << -z) >> -z : 0));
  CHECK(EITHER(__builtin_amdgcn_alignbit(x, y, z), (uint)(((ulong)x << 32 | y) >> z % 32)));
  CHECK(EITHER(__builtin_amdgcn_alignbyte(x, y, z % 4), (uint)(((ulong)x << 32 | y) >> z % 4 * 8)));
  CHECK(EITHER(__builtin_amdgcn_perm(x, y, z & 0x1f0f0f0f), permute_bytes((ulong)x << 32 | y, z & 0x1f0f0f0f)));
  CHECK(EITHER(as_uint(__builtin_amdgcn_cvt_pk_u16(x, y)), join(MIN(x, 65535U), MIN(y, 65535U))));
  CHECK(EITHER(as_uint(__builtin_amdgcn_cvt_pk_i16(x, y)), join(to_short(x), to_short(y))));
  CHECK(EITHER(first_unlike_sign(x), x + 1 < 2 ? -1 : __builtin_clz((int)x < 0 ? ~x : x)));
#if UNIFORM
  CHECK(EITHER(scalar_whole_quads(x), whole_quads(x)));
#endif
}

KERNEL(integers64, ulong) {
  LOGIC;
  CHECK(x + y); CHECK(x - y); CHECK(x - SCALAR(0x1234567890UL)); CHECK(x * y);
  CHECK(x << y); CHECK(x >> y); CHECK((long)x >> y); CHECK(MIN(x, y)); CHECK(MAX((long)x, (long)y));
  CHECK(__builtin_bitreverse64(x)); CHECK(__builtin_popcountl(x));
  CHECK(x ? __builtin_clzl(x) : 64); CHECK(x ? __builtin_ctzl(x) : 64);
  CHECK(HIDDEN(-7L)); CHECK(HIDDEN(0x76543210L)); CHECK(HIDDEN(0xfedcba98L)); CHECK(HIDDEN(0x4000000000000000L));
}

KERNEL(division64, ulong) {
  CHECK(x / MAX(y, 1UL)); CHECK((long)x % (long)(y >> 30 | 2));
}

#if !UNIFORM
// C would widen the operands first.
ushort add_sat_u16(ushort, ushort) INTRINSIC("uadd.sat.i16");
ushort sub_sat_u16(ushort, ushort) INTRINSIC("usub.sat.i16");
short add_sat_i16(short, short) INTRINSIC("sadd.sat.i16");
short sub_sat_i16(short, short) INTRINSIC("ssub.sat.i16");

KERNEL(integers16, ushort) {
  CHECK((ushort)(x + y)); CHECK((ushort)(x - y)); CHECK((ushort)((uint)x * y)); CHECK((ushort)((uint)x * y + z));
  CHECK((ushort)(x - 3)); CHECK((ushort)(x + 0x3c00)); CHECK((uint)(ushort)(x + y)); CHECK((int)(short)(x - y));
  CHECK((ushort)(x << (y & 15))); CHECK((ushort)(x >> (y & 15))); CHECK((short)((short)x >> (y & 15)));
  CHECK((ushort)MIN(x, y)); CHECK((ushort)MAX(x, y));
  CHECK((short)MIN((short)x, (short)y)); CHECK((short)MAX((short)x, (short)y));
  CHECK(add_sat_u16(x, y)); CHECK(sub_sat_u16(x, y)); CHECK(add_sat_i16(x, y)); CHECK(sub_sat_i16(x, y));
}
#endif

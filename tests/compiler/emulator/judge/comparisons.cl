// Every condition at every type: as a value, and as a branch, for which LLVM writes exec or scc.
#define BOTH(condition) CHECK(condition); CHECK_BRANCH(condition)
#define ORDER(a, b) BOTH(a < b); BOTH(a <= b); BOTH(a > b); BOTH(a >= b); BOTH(a == b); BOTH(a != b)

#define FLOAT_CONDITIONS \
  ORDER(x, y); BOTH(!(x < y)); BOTH(!(x <= y)); BOTH(!(x > y)); BOTH(!(x >= y)); \
  BOTH(x < y || x > y); BOTH(!(x < y || x > y)); BOTH(__builtin_isunordered(x, y)); BOTH(!__builtin_isunordered(x, y)); \
  BOTH(-x < ABS(y)); BOTH(x < 2); BOTH(x >= 100); \
  CLASS(1); CLASS(2); CLASS(4); CLASS(8); CLASS(16); CLASS(32); CLASS(64); CLASS(128); CLASS(256); CLASS(512)
#define CLASS(mask) BOTH(__builtin_isfpclass(x, mask))

KERNEL(compare_u32, uint) { ORDER(x, y); }
KERNEL(compare_i32, int) { ORDER(x, y); }
KERNEL(compare_u64, ulong) { ORDER(x, y); BOTH(x < 1000); }
KERNEL(compare_i64, long) { ORDER(x, y); BOTH(x < -1000); BOTH(x > -5); }
KERNEL(compare_f32, float) { FLOAT_CONDITIONS; }

#if UNIFORM
// s_cmpk. Half of the operands lie next to the constant.
KERNEL(compare_with_u16, uint) {
  x = HIDDEN(y & 1 ? x : 39999 + z % 3);
  ORDER(x, LATER(40000));
}
KERNEL(compare_with_i16, int) {
  x = HIDDEN(y & 1 ? x : -1001 + (z & 3));
  ORDER(x, (int)LATER(-1000));
}
#else
KERNEL(compare_u16, ushort) { ORDER(x, y); }
KERNEL(compare_i16, short) { ORDER(x, y); }
KERNEL(compare_f16, half) { FLOAT_CONDITIONS; }
KERNEL(compare_f64, double) { FLOAT_CONDITIONS; }
#endif

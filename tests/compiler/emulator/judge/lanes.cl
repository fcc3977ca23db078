// Exchanges between lanes. The host reads the other lane's operands from the input.
#define LANE (item->id % 32)
#define OF(lane, index) OPERAND(uint, item->id - LANE + (lane), index)
#define X_OF(lane) OF(lane, 0)
#define Y_OF(lane) OF(lane, 1)
#define FIRST(value) __builtin_amdgcn_readfirstlane(value)

uint write_lane(uint value, uint lane, uint old) INTRINSIC("amdgcn.writelane.i32");

// The lanes whose z has none of these bits.
INLINE uint lanes_without(Item* item, uint bits) {
  uint mask = 0;
  for (uint lane = 0; lane < 32; ++lane) mask |= (uint)((OF(lane, 2) & bits) == 0) << lane;
  return mask;
}

// x of a lane, or `otherwise` if it is not among `active`.
#define FROM(lane, otherwise) (active >> (lane) & 1 ? X_OF(lane) : (otherwise))
#define ROW (LANE & 16)
#define PLACE (LANE % 16)
#define IN_ROW(place, otherwise) ((place) < 16 ? FROM(ROW + (place), otherwise) : (otherwise))
#define DPP(control, place) \
  CHECK(EITHER(__builtin_amdgcn_update_dpp(y, x, control, 15, 15, false), IN_ROW(place, y))); \
  CHECK(EITHER(__builtin_amdgcn_update_dpp(y, x, control, 15, 15, true), IN_ROW(place, 0)))
#define SELECTED(low, high) (((ulong)(high) << 32 | (low)) >> 4 * PLACE & 15)

#define EXCHANGES(active_lanes) \
  uint active = EITHER(__builtin_amdgcn_read_exec_lo(), active_lanes), leader = __builtin_ctz(active); \
  CHECK(active); \
  CHECK(EITHER(__builtin_amdgcn_ballot_w32((z & 2) == 0), active & lanes_without(item, 2))); \
  CHECK(EITHER(__builtin_amdgcn_mbcnt_lo(x, y), __builtin_popcount(x & ((1U << LANE) - 1)) + y)); \
  CHECK(EITHER(FIRST(x), X_OF(leader))); \
  CHECK(EITHER(__builtin_amdgcn_readlane(x, 31 - __builtin_clz(active)), X_OF(31 - __builtin_clz(active)))); \
  CHECK(EITHER(write_lane(FIRST(x), FIRST(y) % 32, z), LANE == Y_OF(leader) % 32 ? X_OF(leader) : z)); \
  CHECK(EITHER(__builtin_amdgcn_ds_bpermute(y % 32 * 4, x), FROM(y % 32, 0))); \
  CHECK(EITHER(__builtin_amdgcn_ds_bpermute(y % 16 * 4 + 20, x), FROM(y % 16 + 5, 0))); \
  CHECK(EITHER(__builtin_amdgcn_ds_swizzle(x, 0x8000 | 0x1b), FROM(LANE ^ 3, 0))); \
  CHECK(EITHER(__builtin_amdgcn_ds_swizzle(x, 0x1d | 4 << 5 | 17 << 10), FROM(((LANE & 0x1d) | 4) ^ 17, 0))); \
  CHECK(EITHER(__builtin_amdgcn_permlane16(z, x, FIRST(x), FIRST(y), false, false), \
               FROM(ROW + SELECTED(X_OF(leader), Y_OF(leader)), z))); \
  CHECK(EITHER(__builtin_amdgcn_permlanex16(z, x, FIRST(x), FIRST(y), false, true), \
               FROM((ROW ^ 16) + SELECTED(X_OF(leader), Y_OF(leader)), 0))); \
  DPP(0xb1, PLACE ^ 1); DPP(0xaa, (PLACE & 12) + 2); DPP(0x103, PLACE + 3); DPP(0x112, PLACE - 2); \
  DPP(0x125, (PLACE - 5) % 16); DPP(0x140, 15 - PLACE); DPP(0x141, PLACE ^ 7); DPP(0x156, 6); DPP(0x169, PLACE ^ 9); \
  CHECK(EITHER(__builtin_amdgcn_update_dpp(y, x, 0xb1, 2, 5, false), ROW && !(LANE & 4) ? FROM(LANE ^ 1, y) : y))

KERNEL(all_lanes, uint) { EXCHANGES(~0U); }

KERNEL(some_lanes, uint) {
  if (z & 1) return;
  EXCHANGES(lanes_without(item, 1));
}

// LLVM's own scan over the wave, of DPP and v_permlanex16_b32 with all lanes enabled, behind one atomic.
KERNEL(scan, uint) {
  local uint* total = (local uint*)item->lds + item->id / 32 % 2;
  if (PHASE(0)) *total = 7;
  if (PHASE(1) && z & 1) CHECK(__sync_fetch_and_add(total, x));
  if (PHASE(2)) CHECK(*total);
}

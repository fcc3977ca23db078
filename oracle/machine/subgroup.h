// One subgroup of a tracked launch: all that an interpreter does beyond computing values and following branches.
//
// Execution always follows the nominal values. When another run might do something else (after an undecided branch,
// say), the interpreter says so, and the machine forgets whatever that could change.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/envelope/first_run.h"
#include "oracle/machine/aliases.h"
#include "oracle/machine/garbage.h"
#include "oracle/machine/lanes.h"
#include "oracle/machine/memory.h"
#include "oracle/machine/program_traits.h"
#include "oracle/machine/rays.h"
#include "runtime/device/case.h"

namespace shrike::oracle {

// Whether Vulkan's memory model lets a barrier order an access after earlier ones of other invocations, and before
// later ones. Our compiler must order every access.
struct Ordering {
  bool follows = true;
  bool precedes = true;
  // Whether unordered stores of one value are allowed, as they are if atomic, or to a patch's outputs.
  bool may_coincide = true;
};

struct Address {
  // What another run might have in its place.
  enum class Doubt : uint8_t { kNone, kOffset, kRegion };
  // On a robust device, the kind of descriptor against whose range the access is checked.
  enum class Checked : uint8_t { kNot, kStorageBuffer, kUniformBuffer, kImage };
  // An offset for an index that is outside its array. No device checks for that.
  static constexpr uint64_t kOutOfBounds = uint64_t{1} << 62;

  Region region;
  uint64_t offset = 0;
  Doubt doubt = Doubt::kNone;
  Ordering ordering = {};
  Checked checked = Checked::kNot;

  Address operator+(uint64_t bytes) const { return {region, offset + bytes, doubt, ordering, checked}; }
  // Whether a robust device is certain to check an access of this size, which passes the end of its region.
  bool IsCaught(uint64_t size) const {
    return checked != Checked::kNot && doubt == Doubt::kNone && region.memory != Region::kNowhere &&
           offset < kOutOfBounds && offset + size > region.size;
  }
};

// What the subgroups of a launch share.
struct LaunchState {
  const Case& launch;
  const ProgramTraits& traits;
  const RunOptions& options;
  Memory memory;
  Garbage garbage;
  AliasLedger aliases;
  uint64_t fuel_used = 0;
  std::optional<Fault> fault;
  bool out_of_fuel = false;
  // Whether all that the program can write has been spoiled.
  bool spoiled = false;
  bool extreme_floats = false;
  // The number of barriers so far.
  uint32_t time = 0;
};

// A workgroup, a tessellation control patch, or else one subgroup.
struct InvocationGroup {
  std::array<uint32_t, 3> id = {};
  uint32_t first_invocation = 0;
  uint32_t invocations = 0;
  // For each MemoryClass, the time of the last barrier that ordered it.
  std::array<uint32_t, kMemoryClassCount> synchronized = {};
};

class Subgroup {
 public:
  // A workgroup barrier that the subgroup has reached.
  struct Arrival {
    uint64_t site = 0;
    bool whole = false;
    MemoryClasses classes = 0;
    MemoryClasses fenced = 0;
    MemoryClasses unfenced = 0;
  };

  // Gives the lanes' outputs and private memory their first state.
  Subgroup(LaunchState& state, const InvocationGroup& group, uint32_t index);

  const Case& launch() const { return state_.launch; }
  const RunOptions& options() const { return state_.options; }
  const Memory& memory() const { return state_.memory; }
  AliasLedger& aliases() { return state_.aliases; }
  // Whether the run is held to Vulkan's rules alone, and not to our compiler's.
  bool for_others() const { return options().precision == Precision::kVulkan; }
  // Whether another run has the same invocations in the same lanes.
  bool packed() const { return !for_others() || options().device.packs_subgroups; }

  uint32_t size() const { return launch().subgroup_size; }
  // The lanes that exist. There are fewer than size() in a partial subgroup.
  LaneMask launched() const { return LanesBelow(lane_count_); }
  LaneMask helpers() const { return helpers_; }
  LaneMask lost() const { return lost_; }

  // SubgroupId and NumSubgroups.
  uint32_t index() const { return index_; }
  uint32_t subgroup_count() const { return (group_.invocations + size() - 1) / size(); }
  const std::array<uint32_t, 3>& workgroup_id() const { return group_.id; }
  uint32_t LocalIndex(uint32_t lane) const { return index_ * size() + lane; }
  std::array<uint32_t, 3> LocalId(uint32_t lane) const;
  uint32_t Invocation(uint32_t lane) const { return group_.first_invocation + LocalIndex(lane); }

  // Regions. Memory has those that are the same for every lane.
  Region Private(uint32_t lane) const { return memory().OfPrivate(LocalIndex(lane)); }
  Region Inputs(uint32_t lane) const { return memory().OfRecord(launch().inputs, Invocation(lane)); }
  Region Outputs(uint32_t lane) const { return memory().OfRecord(launch().outputs, Invocation(lane)); }
  Region VertexInputs(uint32_t lane, uint64_t vertex) const;
  // Tessellation control and mesh. A mesh has only the vertices and primitives that its counts give it.
  Region VertexOutputs(uint32_t lane, uint64_t vertex) const;
  Region PatchOutputs(uint32_t lane) const { return memory().OfRecord(launch().patch_outputs, Primitive(lane)); }
  Region PrimitiveOutputs(uint64_t primitive) const;
  Region Payload(uint32_t lane) const { return memory().OfRecord(launch().payloads, Primitive(lane)); }
  Address AtDeviceAddress(const Value& address) const;
  // Fragment: the lanes that must be in uniform control flow for a derivative in `lane`.
  LaneMask DerivativeGroup(uint32_t lane);

  // Accesses of 8 to 64 bits (access.cc). Atomic loads and stores are these too. Helpers write only their own memory.
  Value Load(uint32_t lane, const Address& address, unsigned width);
  void Store(uint32_t lane, const Address& address, const Value& value);
  // Returns the old value, which means nothing unless `result_used`. Only kCompareExchange reads `comparator`.
  Value Atomic(uint32_t lane, const Address& address, AtomicOp op, const Value& operand, const Value& comparator,
               bool result_used);
  // Accounts for an access that is undecided or out of bounds. Returns whether the nominal access can be made.
  bool Admit(uint32_t lane, const Address& address, uint32_t size, bool writes);
  ByteSpan Nominal(const Region& region) const;
  // A robust device drops a write outside a descriptor, but a compiler may still give the lane's later reads its value.
  void DropWrite(uint32_t lane, const Region& region) { dropped_writes_[region.memory] |= LaneBit(lane); }
  bool HasDroppedWrite(uint32_t lane, const Region& region) const;
  // See FirstRun::extreme_floats.
  void NoteExtremeFloat() { state_.extreme_floats = true; }

  // Barriers. A fence lends its classes to the next barrier, as GLSL's memoryBarrierBuffer(); barrier(); expects.
  void Fence(MemoryClasses classes);
  void SubgroupBarrier(LaneMask active, MemoryClasses classes);
  // The interpreter must then return from Resume. `site` tells the program's barriers apart.
  void WorkgroupBarrier(LaneMask active, MemoryClasses classes, uint64_t site);

  // The stages' own instructions (stage.cc). Lanes that terminate are demoted, and then run no more.
  void Demote(LaneMask lanes);
  void EmitVertex(uint32_t lane, uint32_t stream);
  void EndPrimitive(uint32_t lane, uint32_t stream);
  void Print(uint32_t lane, uint32_t format, Values arguments);
  void AppendToLog(uint32_t lane, const Value& word);
  // The size of a mesh, or the mesh workgroups of a task, as the first lane has them (mesh.cc).
  void SetGroupCounts(LaneMask active, Values counts);
  // The task passes no payload on, so what it has written there is no result.
  void WithholdPayload() { withholds_payload_ = true; }
  // ray_stages.cc.
  void Serve(uint32_t lane, const RayRequest& request, Values operands, std::span<Value> results);
  void JudgeHit(LaneMask lanes, HitVerdict verdict);

  // Returns false when there is none left. The interpreter must then return from Resume.
  bool SpendFuel();
  // An arbitrary value. In a run without garbage its nominal bits are `plain`.
  Value Undefined(unsigned width, uint64_t plain = 0);

  // The loss of knowledge. A cause is a literal, such as "undecided branch".
  // From here on the lanes may do anything that the program can: their outputs and all that it writes are unknown.
  void Lose(LaneMask lanes, std::string_view cause);
  // The same, for something that the nominal run must not do either.
  void Fail(LaneMask lanes, Fault::Kind kind, std::string_view cause);
  // The lanes may or may not run code that makes these writes. The interpreter forgets what else that code changes.
  void MayWrite(LaneMask lanes, const WriteSet& writes, std::string_view cause);
  // For that purpose. Bytes of the lane's own outputs or private memory become unknown until they are next written.
  void Forget(const Region& region, ByteRange range);

  // For the scheduler.
  std::optional<Arrival> TakeArrival();
  void Finish();

 private:
  class Port;

  // A workgroup counts as one.
  uint32_t Primitive(uint32_t lane) const;
  Region CallLog(uint32_t lane) const { return memory().OfRecord(launch().calls, Invocation(lane)); }
  Region MeshRecord(const std::optional<RecordTable>& table, uint32_t most, uint32_t count_slot, uint64_t index) const;
  // All that the invocations of a task or a mesh write together.
  std::array<Region, 4> WorkgroupOutputs() const;
  void StartWorkgroupOutputs();
  void UndefinePayload();
  Region Emitted(uint32_t lane, uint32_t vertex) const;
  bool IsOwn(const Region& region) const;
  std::optional<Accessor> AccessorOf(uint32_t lane, const Address& address, bool writes) const;
  // Whether an access to the region may be made again by a second run of the same invocation.
  bool MayRepeat(const Region& region) const;
  void Write(uint32_t lane, const Address& address, const Value& value, AtomicOp op);
  void NoteFault(uint32_t lane, Fault::Kind kind, std::string_view check, const std::string& place);
  void SpoilProgramWrites();

  void StartOutputs();
  bool MayShareAPrimitive(uint32_t quad, uint32_t other) const;
  void Undefine(const Region& region, std::span<const ByteRange> ranges);
  // The device's words in a record. Those past its end read as 0.
  uint32_t LoadWord(const Region& record, uint32_t offset) const;
  void StoreOwn(const Region& record, uint32_t offset, const Value& value);

  LaunchState& state_;
  const InvocationGroup& group_;
  uint32_t index_;
  uint32_t lane_count_;
  LaneMask helpers_ = 0;
  LaneMask lost_ = 0;
  bool has_set_counts_ = false;
  bool withholds_payload_ = false;
  std::map<MemoryId, LaneMask> dropped_writes_;
  // For each quad, its derivative group, or 0 until that is needed.
  std::vector<LaneMask> derivative_groups_;

  std::array<uint32_t, kMemoryClassCount> synchronized_ = {};
  // Since the last workgroup barrier: the classes that were fenced, and those written after their last fence.
  MemoryClasses fenced_ = 0;
  MemoryClasses unfenced_ = 0;
  std::optional<Arrival> arrival_;
};

}  // namespace shrike::oracle

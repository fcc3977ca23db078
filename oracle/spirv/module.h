// A SPIR-V module as one entry point sees it: specialized, with its types, constants and variables worked out.
// Reflection and the reference interpreter both read it. Ids that do not name what is asked for are Rejected, so call
// the accessors inside a Guard.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "oracle/spirv/instruction.h"
#include "oracle/spirv/type.h"
#include "runtime/base/error.h"
#include "runtime/device/case.h"

namespace shrike::oracle {

struct Constant;  // See constant.h.

// A variable declared outside functions.
struct GlobalVariable {
  // Where the variable lives. The record tables are those of Case.
  enum class Home : uint8_t {
    kPrivate,
    kComputed,  // A built-in that is in no record: compute and subgroup built-ins, and HelperInvocation.
    kWorkgroup,
    kPushConstants,
    kBuffer,
    kOpaque,  // An image, a sampler, both, a scene, or a heap.
    kInputs,
    kVertexInputs,
    kOutputs,
    kPatchOutputs,
    kPrimitiveOutputs,
    kPayload,
  };

  Id id = 0;
  spv::StorageClass storage = spv::StorageClass::Private;
  Home home = Home::kPrivate;
  // The whole pointee.
  const SpirvType* type = nullptr;
  // Whether the outermost array picks a descriptor, or a vertex's record, rather than a place in memory.
  bool arrayed = false;
  // Of that array: 1 if there is none, 0 for a runtime array.
  uint32_t array_length = 1;
  // The pointee, or one element of it if `arrayed`. It starts at `offset` in its record or in workgroup memory.
  const Layout* layout = nullptr;
  uint32_t offset = 0;

  uint32_t set = 0;
  uint32_t binding = 0;
  // A storage buffer, in either spelling.
  bool is_storage_buffer = false;
  std::optional<spv::BuiltIn> built_in;
  Id initializer = 0;
  // Whether a function that the entry point can reach names the variable.
  bool used = false;

  bool IsHeap() const { return home == Home::kOpaque && set == kDeviceSet; }
};

struct FunctionBody {
  Id id = 0;
  // From OpFunction up to, but without, OpFunctionEnd.
  std::span<const Instruction> instructions;
};

struct ExecutionMode {
  spv::ExecutionMode mode = spv::ExecutionMode::Max;
  std::span<const uint32_t> operands;
};

enum class InstructionSet : uint8_t { kGlsl, kTrinary, kDebugPrintf, kNonSemantic };
constexpr bool IsArithmetic(InstructionSet set) {
  return set == InstructionSet::kGlsl || set == InstructionSet::kTrinary;
}

class SpirvModule {
 public:
  // Expects a module that passed validation, and survives one that did not.
  static Result<SpirvModule> Parse(const SpirvProgram& program);

  SpirvModule(SpirvModule&&) noexcept;
  SpirvModule& operator=(SpirvModule&&) noexcept;
  ~SpirvModule();

  Stage stage() const;
  uint32_t id_bound() const;
  std::span<const Instruction> instructions() const;
  // The functions that the entry point can reach, each after those that it calls. The entry point is the last.
  std::span<const FunctionBody> functions() const;
  // Those that the entry point uses, and the inputs, outputs and zeroed workgroup variables that it lists.
  std::span<const GlobalVariable> variables() const;
  std::span<const ExecutionMode> modes() const;
  // 1, 1, 1 in a stage without workgroups.
  std::array<uint32_t, 3> workgroup_size() const;
  // Blocks in workgroup memory all start at 0; other variables follow one another.
  uint32_t workgroup_bytes() const;

  const ExecutionMode* FindMode(spv::ExecutionMode mode) const;
  // The decoration's first operand, or 0 if it has none.
  std::optional<uint32_t> Decoration(Id target, spv::Decoration decoration) const;
  std::optional<uint32_t> MemberDecoration(Id structure, uint32_t member, spv::Decoration decoration) const;

  const Instruction& Definition(Id id) const;
  const SpirvType& Type(Id type) const;
  const SpirvType& TypeOf(Id value) const;
  InstructionSet SetOf(Id import) const;
  // A constant, specialization constant or OpUndef outside functions.
  const Constant* FindConstant(Id id) const;
  // The zero-extended bits of a scalar constant, unless it is undefined.
  std::optional<uint64_t> ScalarConstant(Id id) const;

  // What a pointer of this type points at, where nothing more is known: a matrix is taken to be column-major.
  // Layouts are made on demand, so only one thread at a time may ask.
  const Layout& PointeeLayout(const SpirvType& pointer) const;
  const Layout& LayoutIn(spv::StorageClass storage, const SpirvType& type) const;
  // The stride of OpPtrAccessChain and OpPtrDiff. Memory without an explicit layout ignores ArrayStride.
  uint64_t PointerStride(const SpirvType& pointer) const;

  struct Tables;

 private:
  explicit SpirvModule(std::unique_ptr<Tables> tables);

  std::unique_ptr<Tables> tables_;
};

}  // namespace shrike::oracle

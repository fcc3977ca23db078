// A valid module, indexed: its instructions, decorations and constants, and the modes of one entry point.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "runtime/device/case.h"

namespace shrike::validate::interface {

using Id = uint32_t;

struct Instruction {
  spv::Op op = spv::Op::OpNop;
  Id type = 0;
  Id result = 0;
  // The words after the type and the result.
  std::span<const uint32_t> operands;
  // Those of them that are ids.
  std::span<const Id> ids;
  // An untyped variable is read as an OpVariable. This is then the type of its data, if it names one.
  Id data_type = 0;

  template <typename Enum>
  Enum As(size_t operand) const {
    return static_cast<Enum>(operands[operand]);
  }
  // Whether the opcode's name starts so: "OpImage".
  bool InFamily(std::string_view prefix) const { return std::string_view(spv::OpToString(op)).starts_with(prefix); }
};

// Whether each invocation has a copy of this variable that no other sees.
inline bool IsPrivateMemory(const Instruction& variable) {
  return variable.As<spv::StorageClass>(0) == spv::StorageClass::Function ||
         variable.As<spv::StorageClass>(0) == spv::StorageClass::Private;
}

inline std::optional<Id> InitializerOf(const Instruction& variable) {
  return variable.ids.empty() ? std::nullopt : std::optional(variable.ids.front());
}

struct Mode {
  spv::ExecutionMode mode;
  std::span<const uint32_t> operands;
};

class Module {
 public:
  // Both must outlive this. `pinned` replaces the defaults of the constants that it names.
  Module(const SpirvProgram& program, const Specialization& pinned);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  const SpirvProgram& program() const { return program_; }
  const Specialization& pinned() const { return pinned_; }
  std::span<const Instruction> instructions() const { return instructions_; }
  // The instructions before the first function.
  std::span<const Instruction> declarations() const { return instructions().first(declarations_); }
  const Instruction& entry_point() const { return *entry_point_; }
  std::span<const Mode> modes() const { return modes_; }

  size_t IndexOf(const Instruction& instruction) const { return &instruction - instructions_.data(); }
  const Instruction& operator[](Id id) const { return instructions_[definitions_[id]]; }
  const Instruction& TypeOf(Id value) const { return (*this)[(*this)[value].type]; }
  const Instruction& Pointee(const Instruction& variable) const;
  const Instruction& WithoutArrays(const Instruction& type) const;
  // The width of a float type, or of the floats in a vector or matrix. Otherwise 0.
  uint32_t FloatWidth(Id type) const;
  // The bits of a scalar constant. A specialization constant has its pinned value or its default.
  std::optional<uint64_t> ValueOf(Id constant) const;

  // The first operand of a decoration, or 0 if it has none.
  std::optional<uint32_t> Find(Id id, spv::Decoration decoration, std::optional<uint32_t> member = {}) const;
  bool Has(Id id, spv::Decoration decoration, std::optional<uint32_t> member = {}) const {
    return Find(id, decoration, member).has_value();
  }
  // Whether anything at all has the decoration.
  bool Mentions(spv::Decoration decoration) const { return mentioned_.contains(decoration); }
  bool Declares(spv::Capability capability) const { return capabilities_.contains(capability); }
  const Mode* FindMode(spv::ExecutionMode mode) const;
  // The flags that FPFastMathDefault gives floats of this width.
  std::optional<uint32_t> DefaultFastMath(uint32_t width) const;

  // For a message: `%12 ("tint")`, `%31 (OpFMul)` or `OpStore at word 212`.
  std::string Describe(const Instruction& instruction) const;

 private:
  void Parse();
  void Declare(const Instruction& instruction);
  void Decorate(Id id, std::optional<uint32_t> member, std::span<const uint32_t> decoration);
  void DecorateAsGroup(Id id, std::optional<uint32_t> member, Id group);

  const SpirvProgram& program_;
  const Specialization& pinned_;
  std::vector<Instruction> instructions_;
  std::vector<Id> ids_;
  std::vector<uint32_t> definitions_;
  size_t declarations_ = 0;
  const Instruction* entry_point_ = nullptr;
  std::vector<Mode> modes_;
  std::unordered_map<uint64_t, uint32_t> decorations_;
  std::set<spv::Decoration> mentioned_;
  std::set<spv::Capability> capabilities_;
};

}  // namespace shrike::validate::interface

// Stage inputs and outputs, and payloads: the SPIR-V variables that make up each record.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/spirv/writer/access.h"
#include "compiler/spirv/writer/built_ins.h"

namespace shrike::spirv::writer {

constexpr bool IsInRecord(ir::Mode mode) { return IsStageIo(mode) || mode == ir::Mode::kPayload; }

class Records {
 public:
  // Declares every input and output of the shader.
  explicit Records(Context& context);

  // Whether one SPIR-V variable has the structure of this one, so that Locate can follow its derefs.
  bool IsWhole(ir::VarId var) const { return whole_[var].id != 0; }
  // The indices start with the vertex, in a mode that has one.
  Cell Locate(ir::VarId var, const ir::Type& leaf, std::span<const Term> indices);
  // Accesses one scalar by its byte in the record.
  Term AccessAt(ir::Mode mode, const Term& vertex, const Term& offset, const Access& access);

  Term LoadSystemValue(ir::SystemValue value, uint32_t component);
  bool Declares(spv::BuiltIn built_in) const { return built_ins_.contains(built_in); }
  // 0 if the shader has none.
  Id payload() const { return payload_; }

 private:
  struct Declared {
    Id id = 0;
    std::optional<spv::BuiltIn> built_in;
    spv::StorageClass storage = spv::StorageClass::Input;
    // Whether it holds Booleans as they are, and not as words.
    bool is_logical = false;
  };
  // A scalar inside a variable.
  struct Slot {
    Declared variable;
    std::vector<Term> indices{};
    Form form{};
  };
  // A variable, or a part of one.
  struct Piece {
    ir::Mode mode;
    uint32_t offset;
    ir::TypeId type;
  };

  void DeclareBuiltIns(ir::VarId var);
  void DeclarePacked(ir::VarId var);
  bool IsPacked(ir::TypeId id) const;
  uint32_t AlignmentOf(ir::TypeId id) const;
  Declared DeclareBuiltIn(const BuiltInSlot& slot, ir::Mode mode, ir::ScalarKind kind, uint32_t words);
  Declared DeclareAtLocations(const Piece& piece, ir::Interpolation interpolation);
  Declared Declare(const Piece& piece, std::optional<spv::BuiltIn> built_in, ir::Interpolation interpolation);
  void AddSlots(const Piece& piece, Slot slot);
  Id TypeOf(ir::TypeId type, bool is_built_in);

  const ir::Type& LeafOf(ir::TypeId type) const;
  std::optional<uint32_t> CountLocations(ir::TypeId id) const;
  std::vector<uint32_t> ScalarOffsets(const Piece& piece) const;
  bool FitsOneVariable(const Piece& piece) const;
  std::optional<ir::FeedbackOutput> CaptureOf(ir::Mode mode, uint32_t offset) const;
  bool IsCapturedAsOne(const Piece& piece) const;
  Cell CellOf(const Declared& variable, Form form, std::span<const Term> indices);

  Context& context_;
  const ir::Shader& shader_;
  Module& module_;
  // The shader's types, and those of built-ins.
  ir::TypeTable types_;
  ir::IdMap<ir::VarId, Declared> whole_;
  std::map<std::pair<ir::Mode, uint32_t>, Slot> slots_;
  std::set<spv::BuiltIn> built_ins_;
  Id payload_ = 0;
  std::map<ir::SystemValue, Id> system_values_;
};

}  // namespace shrike::spirv::writer

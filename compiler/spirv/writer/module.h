// A module under construction: its sections, its types and constants, and what it needs of a device.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <spirv/unified1/spirv.hpp11>
#include <string_view>
#include <type_traits>
#include <vector>

#include "compiler/ir/shader.h"

namespace shrike::spirv::writer {

using Id = uint32_t;

// An id, a literal or an enumerator.
struct Word {
  // NOLINTBEGIN(google-explicit-constructor)
  Word(uint32_t number) : value(number) {}
  template <typename Enum>
    requires std::is_enum_v<Enum>
  Word(Enum enumerator) : value(static_cast<uint32_t>(enumerator)) {}
  // NOLINTEND(google-explicit-constructor)

  uint32_t value;

  auto operator<=>(const Word&) const = default;
};
using Words = std::vector<Word>;

// `words`, then a literal string.
Words WithString(Words words, std::string_view text);

// A scalar or vector type.
struct Form {
  ir::ScalarKind kind = ir::ScalarKind::kUint;
  ir::Shape shape;

  Form scalar() const { return {kind, {shape.bits, 1}}; }
};

inline constexpr Form kWord = {ir::ScalarKind::kUint, {32, 1}};
inline constexpr Form kAddress = {ir::ScalarKind::kUint, {64, 1}};
inline constexpr Form kTruth = {ir::ScalarKind::kBool, {1, 1}};

// In the order of the binary, after the capabilities and extensions.
enum class Section : uint8_t { kImports, kEntryPoint, kModes, kStrings, kNames, kDecorations, kGlobals, kFunctions };

class Module {
 public:
  // NewId gives none of the `reserved` ids.
  explicit Module(std::set<Id> reserved) : reserved_(std::move(reserved)) {}

  Id NewId();
  void Add(Section section, spv::Op op, const Words& operands);

  // With the extension or the version that it takes.
  void Require(spv::Capability capability);
  // Left out if the module's version is at least 1.`core_since`.
  void RequireExtension(std::string_view name, uint32_t core_since = UINT32_MAX);
  void RequireVersion(uint32_t minor);
  bool Has(spv::Capability capability) const { return capabilities_.contains(capability); }
  Id Import(std::string_view instruction_set);

  void Name(Id id, std::string_view name);
  void Decorate(Id id, spv::Decoration decoration, const Words& operands = {});

  // These give equal ids for equal arguments.
  Id Type(spv::Op op, const Words& operands = {});
  Id TypeOf(Form form);
  Id PointerTo(spv::StorageClass storage, Id pointee);
  // Length 0 gives a runtime array, and stride 0 one without a layout.
  Id ArrayOf(Id element, uint32_t length, uint32_t stride = 0);
  Id Constant(spv::Op op, Id type, const Words& operands = {});
  Id Constant(Form form, const ir::Constant& bits);

  // A type of its own, for the caller to decorate.
  Id NewStruct(Words members);
  Id AddGlobal(spv::StorageClass storage, Id pointee, Id initializer = 0);
  // Since 1.4, an entry point lists all that it uses. Before that, it lists only inputs and outputs.
  void ListInInterface(Id variable, spv::StorageClass storage) { interface_[variable] = storage; }

  std::vector<uint32_t> Finish(spv::ExecutionModel model, Id entry, std::string_view name);

 private:
  // `type` is 0 for a type. A `stride` is a decoration that tells otherwise equal arrays apart.
  Id Intern(spv::Op op, Id type, const Words& operands, uint32_t stride = 0);

  std::set<Id> reserved_;
  Id last_id_ = 0;
  uint32_t version_ = 0;
  std::set<spv::Capability> capabilities_;
  std::map<std::string_view, uint32_t> extensions_;
  std::map<std::string_view, Id> imports_;
  std::map<Words, Id> interned_;
  std::map<Id, spv::StorageClass> interface_;
  std::map<Section, std::vector<uint32_t>> sections_;
};

}  // namespace shrike::spirv::writer

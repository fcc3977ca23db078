// The parts of the validator. Each may rely on all those before it having found nothing.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/ir/shader.h"
#include "compiler/ir/text.h"

namespace shrike::validate {

// What an error is about: an instruction, one of its sources, or (by default) the shader as a whole.
struct Subject {
  Subject() = default;
  Subject(ir::InstrId whole) : instr(whole) {}
  Subject(ir::InstrId user, uint32_t position) : instr(user), src(static_cast<int>(position)) {}

  ir::InstrId instr;
  int src = -1;
};

class ErrorList {
 public:
  // Returns `holds`. The unformatted `rule` names the check.
  template <typename... Args>
  [[gnu::always_inline]] bool Require(bool holds, Subject subject, fmt::format_string<Args...> rule, Args&&... args) {
    if (!holds) [[unlikely]] {
      Fail(subject, rule.str, args...);
    }
    return holds;
  }

  bool empty() const { return notes_.empty(); }
  const std::vector<ir::Note>& notes() const { return notes_; }
  std::string_view first_rule() const { return first_rule_; }

 private:
  // By value, so that a check that holds stores nothing.
  template <typename... Args>
  [[gnu::cold, gnu::noinline]] void Fail(Subject subject, fmt::string_view rule, Args... args) {
    Add(subject, rule, fmt::make_format_args(args...));
  }
  void Add(Subject subject, fmt::string_view rule, fmt::format_args args);

  std::vector<ir::Note> notes_;
  std::string_view first_rule_;
};

// The code of all functions in program order. CheckTree lists it once, so that no other part follows links.
struct Outline {
  struct Instr {
    ir::InstrId id;
    // An index in `blocks`. The condition of an if counts as the last instruction of the block before it.
    uint32_t block = 0;
    const ir::Instr* node = nullptr;
  };
  struct Src {
    // An index in `instrs`.
    uint32_t user = 0;
    uint32_t position = 0;
    const ir::Src* node = nullptr;
  };
  struct Block {
    ir::NodeId id;
    ir::FunctionId function;
  };
  static constexpr uint32_t kAbsent = UINT32_MAX;

  // The index in `instrs` or in `blocks`, for any handle.
  uint32_t Find(ir::InstrId id) const { return id.index < instr_indices.size() ? instr_indices[id.index] : kAbsent; }
  uint32_t Find(ir::NodeId id) const { return id.index < block_indices.size() ? block_indices[id.index] : kAbsent; }

  std::vector<Instr> instrs;
  std::vector<Src> srcs;
  std::vector<Block> blocks;
  std::vector<uint32_t> instr_indices;
  std::vector<uint32_t> block_indices;
};

// The control-flow tree and the instruction lists: what printing needs.
Outline CheckTree(const ir::Shader& shader, ErrorList& errors);
void CheckUseLists(const ir::Shader& shader, const Outline& outline, ErrorList& errors);
void CheckDeclarations(const ir::Shader& shader, const Outline& outline, ErrorList& errors);
// Jumps, phis and dominance.
void CheckFlow(const ir::Shader& shader, const Outline& outline, ErrorList& errors);
// Each instruction against its op's row.
void CheckShapes(const ir::Shader& shader, const Outline& outline, ErrorList& errors);
// What rows cannot say about derefs, memory accesses, registers, calls and intrinsics.
void CheckIntrinsics(const ir::Shader& shader, const Outline& outline, ErrorList& errors);
void CheckTextures(const ir::Shader& shader, const Outline& outline, ErrorList& errors);

// A bit for each attribute in which they differ.
inline uint32_t DifferingAttributes(const ir::Attributes& a, const ir::Attributes& b) {
  // Mostly there is none, which whole words show more quickly. The last overlaps its neighbour, to end before padding.
  constexpr size_t kBytes = offsetof(ir::Attributes, relaxed) + sizeof(ir::Attributes::relaxed);
#define SHRIKE_ASSERT_INSIDE(name, field, type) static_assert(offsetof(ir::Attributes, field) < kBytes);
  SHRIKE_ATTRIBUTES(SHRIKE_ASSERT_INSIDE)
#undef SHRIKE_ASSERT_INSIDE
  const auto word = [](const ir::Attributes& attrs, size_t offset) {
    uint64_t bits = 0;
    std::memcpy(&bits, std::as_bytes(std::span(&attrs, 1)).data() + std::min(offset, kBytes - sizeof(bits)),
                sizeof(bits));
    return bits;
  };
  uint64_t other_bits = 0;
#pragma clang loop unroll(full)
  for (size_t offset = 0; offset < kBytes; offset += sizeof(uint64_t)) other_bits |= word(a, offset) ^ word(b, offset);
  if (other_bits == 0) return 0;

  uint32_t differing = 0;
#define SHRIKE_COMPARE(name, field, type) \
  differing |= uint32_t{a.field != b.field} << static_cast<int>(ir::Attribute::k##name);
  SHRIKE_ATTRIBUTES(SHRIKE_COMPARE)
#undef SHRIKE_COMPARE
  return differing;
}

// Whether shaders of this stage have such memory.
bool StageHasMode(Stage stage, ir::Mode mode);

}  // namespace shrike::validate

// Lowered accesses to stage inputs and outputs, and the variables that declare them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "compiler/ir/builder.h"

namespace shrike::passes {

inline constexpr uint32_t kBytesInLocation = LocationOffset(1) - LocationOffset(0);

// The loads, stores and interpolations, in program order.
std::vector<ir::InstrId> RecordAccesses(const ir::Shader& shader, ir::Mode mode);

// The bytes of the record that an access takes, if its offset is constant.
struct RecordBytes {
  uint32_t offset = 0;
  uint32_t size = 0;

  bool Overlaps(RecordBytes other) const { return offset - other.offset < other.size || other.offset - offset < size; }
  bool Contains(RecordBytes part) const { return part.size <= size && part.offset - offset <= size - part.size; }
};
std::optional<RecordBytes> BytesAccessed(const ir::Shader& shader, ir::InstrId access);
inline RecordBytes BytesOfLocation(uint32_t location) { return {LocationOffset(location), kBytesInLocation}; }

// Replaces an access with one for each component.
std::vector<ir::InstrId> SplitIntoScalars(ir::Shader& shader, ir::InstrId access);

// Gives an access a constant offset.
void SetRecordOffset(ir::Shader& shader, ir::InstrId access, uint32_t offset);

// Bytes that are found `distance` further on, if `condition` holds or is absent.
struct RecordMove {
  RecordBytes from;
  uint32_t distance = 0;
  ir::Value condition = {};
};
// Makes an access at any offset follow the moves, component by component.
void FollowMoves(ir::Shader& shader, ir::InstrId access, std::span<const RecordMove> moves);

// Whole words of the invocation's own record.
ir::Value LoadRecordWords(ir::Builder& b, ir::Mode mode, uint32_t offset, uint32_t words);
void StoreOutputWords(ir::Builder& b, uint32_t offset, ir::Operand words);

// Adds a variable, in place of those of its mode that lie within `size` bytes from its offset. None may have derefs.
void Redeclare(ir::Shader& shader, ir::Variable variable, uint32_t size);
ir::TypeId WordVector(ir::Shader& shader, ir::ScalarKind kind, uint32_t components);

ir::Builder AtEntryStart(ir::Shader& shader);
// The entry point must have no returns.
ir::Builder AtEntryEnd(ir::Shader& shader);

}  // namespace shrike::passes

// A per-vertex variable loses its outer array, whose index becomes the selector. A struct, or an array of structs, is
// split into one IR variable for each member, since members have their own built-ins, locations and interpolation.
#include "compiler/spirv/stage_variables.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "compiler/spirv/built_ins.h"
#include "runtime/base/error.h"

namespace shrike::spirv {
namespace {

using spv::Decoration;
using Rate = BuiltInSlot::Rate;

std::optional<spv::BuiltIn> BuiltInOf(const DecorationSet& decorations) {
  const std::optional<uint32_t> number = decorations.Find(Decoration::BuiltIn);
  if (!number) return std::nullopt;
  return static_cast<spv::BuiltIn>(*number);
}

// How often a variable or member exists, in a stage that has vertices and patches.
Rate RateOf(const DecorationSet& decorations, Stage stage) {
  if (decorations.Has(Decoration::PerPrimitiveEXT)) return Rate::kInvocation;
  if (const auto built_in = BuiltInOf(decorations)) {
    const BuiltInSlot* slot = FindSlot(*built_in, stage);
    return slot != nullptr ? slot->rate : Rate::kInvocation;
  }
  return decorations.Has(Decoration::Patch) ? Rate::kPatch : Rate::kVertex;
}

ir::Mode ModeOf(Stage stage, spv::StorageClass storage, Rate rate, bool is_per_vertex) {
  if (storage == spv::StorageClass::Output) {
    if (stage == Stage::kMesh) return rate == Rate::kVertex ? ir::Mode::kVertexOutput : ir::Mode::kPrimitiveOutput;
    if (stage != Stage::kTessControl) return ir::Mode::kOutput;
    return rate == Rate::kPatch ? ir::Mode::kPatchOutput : ir::Mode::kVertexOutput;
  }
  const bool has_vertices = TraitsOf(stage).reads_vertices || (is_per_vertex && stage == Stage::kFragment);
  return has_vertices && rate == Rate::kVertex ? ir::Mode::kVertexInput : ir::Mode::kInput;
}

ir::Interpolation InterpolationOf(const DecorationSet& decorations) {
  if (decorations.Has(Decoration::PerPrimitiveEXT)) return ir::Interpolation::kPerPrimitive;
  if (decorations.Has(Decoration::Flat)) return ir::Interpolation::kFlat;
  return decorations.Has(Decoration::NoPerspective) ? ir::Interpolation::kNoPerspective : ir::Interpolation::kSmooth;
}

class StageVariable {
 public:
  StageVariable(Context& context, Id id, spv::StorageClass storage, const Type& type)
      : context_(context), shader_(context.shader), id_(id), type_(&type) {
    const Type& block = type.without_arrays();
    const Stage stage = shader_.info.stage;
    const DecorationSet& own = context.DecorationsOf(id);
    const DecorationSet& first = block.kind == Type::Kind::kStruct ? context.module.decorations.Of(block.id, 0) : own;
    const Rate rate = RateOf(own, stage) == Rate::kVertex ? RateOf(first, stage) : RateOf(own, stage);
    mode_ = ModeOf(stage, storage, rate, own.Has(Decoration::PerVertexKHR) || first.Has(Decoration::PerVertexKHR));
    if (storage == spv::StorageClass::Output && (stage == Stage::kTask || kRayStages.contains(stage)))
      Reject("a {} shader has no outputs", StageName(stage));
    if (type.unsized) Reject("a stage input or output holds a runtime array");
    if (HasSelector(mode_)) {
      if (type.kind != Type::Kind::kArray) Reject("a per-vertex variable is not an array");
      type_ = type.element;
    }
  }

  Variable Declare() {
    const DecorationSet& decorations = context_.DecorationsOf(id_);
    location_ = decorations.Find(Decoration::Location);
    const Type& block = type_->without_arrays();
    if (block.kind != Type::Kind::kStruct || block.length == 0) {
      return DeclarePiece(*type_, decorations, context_.module.DebugName(id_));
    }
    for (const Type* array = type_; array != &block; array = array->element) {
      arrays_.push_back({array->length, context_.layouts.Stride(*array->element, Layout::kLocations)});
    }
    Variable split = EmptyPiece();
    for (uint32_t i = 0; i < block.length; ++i) {
      const DecorationSet& own = context_.module.decorations.Of(block.id, i);
      if (own.Has(Decoration::Location)) location_ = own.Find(Decoration::Location);
      DecorationSet inherited = decorations;
      inherited.AddAll(own);
      if (decorations.Has(Decoration::Offset) && !own.Has(Decoration::Offset) && i > 0) {
        inherited.Add(Decoration::Offset, capture_end_);
      }
      split.members.push_back(
          DeclarePiece(*block.members[i], inherited, fmt::format("{}.{}", context_.module.DebugName(id_), i)));
    }
    return split;
  }

 private:
  struct OuterArray {
    uint32_t length;
    uint32_t stride;
  };

  Variable EmptyPiece() const {
    const bool selects = HasSelector(mode_);
    return {.outer_arrays = static_cast<uint32_t>(arrays_.size()) + selects, .selects = selects};
  }

  Variable DeclarePiece(const Type& type, const DecorationSet& decorations, std::string name) {
    context_.Spend(8);
    Variable piece = EmptyPiece();
    ir::Variable variable{.name = std::move(name), .mode = mode_};
    const std::optional<spv::BuiltIn> built_in = BuiltInOf(decorations);
    const Stage stage = shader_.info.stage;
    const BuiltInSlot* slot = built_in ? FindSlot(*built_in, stage) : nullptr;
    if (built_in && slot == nullptr) {
      CheckComputed(context_, *built_in);
      if (mode_ != ir::Mode::kInput || !arrays_.empty() || !type.is_numeric()) {
        Reject("the built-in {} is not a scalar or vector input", NameOf(*built_in));
      }
      piece.computed = built_in;
      return piece;
    }
    if (slot != nullptr) {
      PlaceBuiltIn(type, *slot, variable);
    } else if (stage == Stage::kMesh ? mode_ == ir::Mode::kInput
                                     : !TraitsOf(stage).has_records || kRayStages.contains(stage)) {
      Reject("a {} shader has no such variables but built-ins", StageName(stage));
    } else {
      PlaceAtLocation(type, decorations, variable);
    }
    if (mode_ == ir::Mode::kInput && shader_.info.stage == Stage::kFragment) {
      variable.interpolation = InterpolationOf(decorations);
    }
    if (mode_ == ir::Mode::kOutput && context_.captures_outputs) Capture(variable, decorations);
    piece.var = shader_.variables.Add(std::move(variable));
    return piece;
  }

  void PlaceBuiltIn(const Type& type, const BuiltInSlot& slot, ir::Variable& variable) {
    const Type& scalar = type.kind == Type::Kind::kMatrix ? *type.element : type.without_arrays();
    if (!arrays_.empty() || !scalar.is_numeric() || ir::MemoryBytes(scalar.shape.bits) != 4) {
      Reject("the built-in {} is not made of 32-bit values", NameOf(slot.built_in));
    }
    variable.type = context_.layouts.Lower(type, Layout::kNatural);
    variable.offset = slot.offset;
    if (shader_[variable.type].size > 4 * slot.words) {
      Unsupported("the built-in {} has more than the limit of {} values", NameOf(slot.built_in), slot.words);
    }
  }

  void PlaceAtLocation(const Type& type, const DecorationSet& decorations, ir::Variable& variable) {
    if (!location_) Reject("a stage input or output has no location");
    const uint32_t component = decorations.Find(Decoration::Component).value_or(0);
    if (component > 3) Reject("no location has a component {}", component);
    const uint64_t location =
        uint64_t{*location_} + (decorations.Find(Decoration::Index).value_or(0) != 0 ? kSecondSourceLocation : 0);
    variable.type = context_.layouts.Lower(type, Layout::kLocations);
    for (const OuterArray& array : std::views::reverse(arrays_)) {
      variable.type = shader_.types.Array(variable.type, array.length, array.stride);
    }
    const ir::Type& lowered = shader_[variable.type];
    if (location >= kMaxLocations ||
        LocationOffset(location, component) + std::max(lowered.size, lowered.scalars) > LocationOffset(kMaxLocations)) {
      Unsupported("a stage input or output lies past the limit of {} locations", kMaxLocations);
    }
    variable.offset = LocationOffset(location, component);
    *location_ += context_.layouts.Stride(type, Layout::kLocations) / kLocationBytes;
  }

  void Capture(const ir::Variable& variable, const DecorationSet& decorations) {
    const std::optional<uint32_t> offset = decorations.Find(Decoration::Offset);
    if (!offset) return;
    ir::FeedbackOutput output{.stream = decorations.Find(Decoration::Stream).value_or(0),
                              .buffer = decorations.Find(Decoration::XfbBuffer).value_or(0),
                              .buffer_offset = *offset,
                              .buffer_stride = decorations.Find(Decoration::XfbStride).value_or(0)};
    CaptureBlocks(shader_[variable.type], variable.offset, arrays_.size(), output);
  }

  // Each element of an array of blocks goes to the next buffer.
  void CaptureBlocks(const ir::Type& type, uint32_t offset, size_t outer_arrays, ir::FeedbackOutput& output) {
    if (outer_arrays == 0) {
      capture_end_ = output.buffer_offset;
      CaptureScalars(type, offset, output);
      ++output.buffer;
      return;
    }
    for (uint32_t i = 0; i < type.length; ++i) {
      CaptureBlocks(shader_[type.element], offset + type.child(i).offset, outer_arrays - 1, output);
    }
  }

  // Scalars are packed in the buffer, and neighbours in both the record and the buffer share an entry.
  void CaptureScalars(const ir::Type& type, uint32_t offset, ir::FeedbackOutput output) {
    context_.Spend();
    for (uint32_t i = 0; i < type.num_children(); ++i) {
      CaptureScalars(shader_[type.child(i).type], offset + type.child(i).offset, output);
    }
    if (type.kind != ir::Type::Kind::kScalar) return;
    output.record_offset = offset;
    output.bytes = type.size;
    output.buffer_offset = (capture_end_ + type.size - 1) / type.size * type.size;
    capture_end_ = output.buffer_offset + type.size;
    std::vector<ir::FeedbackOutput>& outputs = shader_.info.feedback;
    if (!outputs.empty() && outputs.back().buffer == output.buffer &&
        outputs.back().record_offset + outputs.back().bytes == offset &&
        outputs.back().buffer_offset + outputs.back().bytes == output.buffer_offset) {
      outputs.back().bytes += output.bytes;
    } else {
      outputs.push_back(output);
    }
  }

  Context& context_;
  ir::Shader& shader_;
  const Id id_;
  // Without the array of vertices.
  const Type* type_;
  ir::Mode mode_;
  // The arrays around a split struct, outermost first.
  std::vector<OuterArray> arrays_;
  // Where the next member goes, in the record and in the feedback buffer, unless it says otherwise.
  std::optional<uint32_t> location_;
  uint32_t capture_end_ = 0;
};

}  // namespace

Variable DeclareStageVariable(Context& context, Id id, spv::StorageClass storage, const Type& type) {
  return StageVariable(context, id, storage, type).Declare();
}

}  // namespace shrike::spirv

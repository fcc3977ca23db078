// Within a block, two lowered accesses whose bytes touch or overlap become one. A load moves up to the earlier one, and
// a store down to the later one, past whatever cannot tell. No gap is ever bridged, so the bytes accessed stay the
// same.
#include <algorithm>
#include <optional>
#include <vector>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/alias.h"
#include "compiler/passes/memory/memory.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::Op;

class AccessVectorizer {
 public:
  explicit AccessVectorizer(PassContext& context)
      : shader_(context.shader), max_bytes_(context.options[0]), aliases_(shader_) {}

  bool Run() {
    for (const ir::FunctionId function : shader_.functions.ids()) {
      for (const ir::NodeId block : Blocks(shader_, shader_[function].body)) {
        window_.clear();
        for (const InstrId instr : Instrs(shader_, block)) Visit(instr);
      }
    }
    return changed_;
  }

 private:
  // How many accesses apart two may be.
  static constexpr size_t kWindow = 64;

  struct Entry {
    InstrId instr;
    MemoryEffects effects;
    // Only for a candidate.
    std::optional<PlainAccess> access;
  };

  void Visit(InstrId id) {
    const Op op = shader_[id].op;
    Entry entry = {id, aliases_.EffectsOf(id), aliases_.AsPlainAccess(id)};
    // No load may move above a terminate, for one.
    if (!entry.access && !IsRemovable(shader_, id)) return window_.clear();
    if (entry.effects.reads.empty() && entry.effects.writes.empty()) return;
    if (op != Op::kLoad && op != Op::kStore) entry.access.reset();
    if (window_.size() == kWindow) window_.erase(window_.begin());
    window_.push_back(std::move(entry));
    for (std::optional<size_t> merged = window_.size() - 1; merged;) merged = MergeWithEarlier(*merged);
  }

  // Gives the merged access's position.
  std::optional<size_t> MergeWithEarlier(size_t later) {
    const std::optional<PlainAccess> second = window_[later].access;
    for (size_t earlier = later; second && earlier-- > 0;) {
      const std::optional<PlainAccess> first = window_[earlier].access;
      if (!first || shader_[window_[earlier].instr].attrs.access != shader_[window_[later].instr].attrs.access)
        continue;
      std::optional<PlainAccess> both = Union(*first, *second);
      if (!both || !MayCross(both->data ? *first : *second, earlier + 1, later)) continue;
      Entry& stays = window_[both->data ? later : earlier];
      const int64_t shift = both->place.offset - (both->data ? second : first)->place.offset;
      if (both->data) {
        both->data = MergeData(stays.instr, *both, *first, *second);
        shader_.Erase(window_[earlier].instr);
      } else {
        const InstrId load = Widen(stays.instr, both->shape);
        ReplaceWithPart(stays.instr, *first, load, *both);
        ReplaceWithPart(window_[later].instr, *second, load, *both);
        stays.instr = load;
      }
      if (shift != 0) {
        SetAddress(shader_, stays.instr, shader_.operand(stays.instr, 0), shader_[stays.instr].attrs.base + shift);
      }
      stays.access = both;
      stays.effects = {};
      (both->data ? stays.effects.writes : stays.effects.reads).Add(both->place);
      window_.erase(window_.begin() + static_cast<ptrdiff_t>(both->data ? earlier : later));
      changed_ = true;
      return both->data ? later - 1 : earlier;
    }
    return std::nullopt;
  }

  std::optional<PlainAccess> Union(PlainAccess a, const PlainAccess& b) const {
    if (a.place.object != b.place.object || a.shape.bits != b.shape.bits || !a.data != !b.data) return std::nullopt;
    const int64_t start = std::min(a.place.offset, b.place.offset);
    const int64_t size = std::max(a.place.offset + a.place.size, b.place.offset + b.place.size) - start;
    if (size > a.place.size + b.place.size || size > std::min(max_bytes_, ir::kMaxComponents * a.stride) ||
        (a.place.offset - b.place.offset) % a.stride != 0) {
      return std::nullopt;
    }
    a.place.offset = start;
    a.place.size = size;
    a.shape.components = size / a.stride;
    return a;
  }

  bool MayCross(const PlainAccess& moved, size_t begin, size_t end) const {
    for (size_t i = begin; i < end; ++i) {
      const auto& [reads, writes] = window_[i].effects;
      if (writes.MayTouch(moved.place) || (moved.data && reads.MayTouch(moved.place))) return false;
    }
    return true;
  }

  static uint32_t FirstComponent(const PlainAccess& part, const PlainAccess& whole) {
    return (part.place.offset - whole.place.offset) / whole.stride;
  }

  ir::Value MergeData(InstrId store, const PlainAccess& both, const PlainAccess& first, const PlainAccess& second) {
    std::vector<ir::Operand> components(both.shape.components);
    for (const PlainAccess* part : {&first, &second}) {
      for (uint32_t i = 0; i < part->shape.components; ++i) {
        const Scalar scalar = Resolve(shader_, part->data, i);
        components[FirstComponent(*part, both) + i] = ir::Channel(scalar.value, scalar.component);
      }
    }
    const ir::Value data = ir::Builder::Replacing(shader_, store).Vec(components);
    shader_.SetSrc(store, 2, data);
    return data;
  }

  InstrId Widen(InstrId load, ir::Shape shape) {
    return ir::Builder::Replacing(shader_, load)
        .Emit(Op::kLoad, shape, {shader_.operand(load, 0), shader_.operand(load, 1)}, shader_[load].attrs);
  }

  // With a vec and not a swizzle, so that scalar code stays scalar.
  void ReplaceWithPart(InstrId old, const PlainAccess& part, ir::Value load, const PlainAccess& both) {
    std::vector<ir::Operand> components(part.shape.components);
    for (uint32_t i = 0; i < components.size(); ++i) components[i] = ir::Channel(load, FirstComponent(part, both) + i);
    const ir::Value value = part.shape == both.shape ? load : ir::Builder::Replacing(shader_, old).Vec(components);
    shader_.Replace(old, value);
    for (Entry& entry : window_) {
      if (entry.access && entry.access->data == old) entry.access->data = value;
    }
  }

  ir::Shader& shader_;
  uint32_t max_bytes_;
  AliasAnalysis aliases_;
  // The latest instructions that access memory.
  std::vector<Entry> window_;
  bool changed_ = false;
};

}  // namespace

bool OptLoadStoreVectorize(PassContext& context) { return AccessVectorizer(context).Run(); }

}  // namespace shrike::passes

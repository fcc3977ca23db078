#include "compiler/spirv/writer/origins.h"

#include <algorithm>
#include <set>
#include <vector>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "runtime/base/error.h"

namespace shrike::spirv::writer {
namespace {

using ir::InstrId;
using ir::Mode;
using ir::Op;
using ir::Value;

// Spreads a mark from buffers' addresses through arithmetic and an invocation's own memory, until nothing changes.
class AddressFlow {
 public:
  explicit AddressFlow(const ir::Shader& shader) : shader_(shader) {}

  ir::IdMap<Value, bool> Run() {
    const std::vector<InstrId> instrs = AllInstrsAndConditions(shader_);
    do {
      changed_ = false;
      for (const InstrId instr : instrs) Visit(instr);
    } while (changed_);
    return std::move(marked_);
  }

 private:
  bool IsMarked(InstrId instr, uint32_t position) const { return marked_[shader_.operand(instr, position)]; }
  void Mark(bool& mark) { changed_ |= !std::exchange(mark, true); }

  // The mark of the variable or scratch memory that an access goes to, if no other invocation sees that.
  bool* OwnMemory(InstrId instr) {
    const Op op = shader_[instr].op;
    if (op == Op::kLoad || op == Op::kStore) return shader_[instr].attrs.mode == Mode::kScratch ? &scratch_ : nullptr;
    if (op != Op::kLoadDeref && op != Op::kStoreDeref) return nullptr;
    const ir::Pointee pointee = PointeeOf(shader_, shader_.operand(instr, 0));
    return IsLocal(pointee.mode) && pointee.var ? &variables_[pointee.var] : nullptr;
  }

  void Visit(InstrId id) {
    const ir::Instr& instr = shader_[id];
    const bool* memory = OwnMemory(id);
    if (TakesBufferAddress(shader_, id) || (memory != nullptr && *memory && instr.shape.bits == 64)) Mark(marked_[id]);
    for (uint32_t i = 0; i < instr.num_srcs; ++i) {
      if (IsMarked(id, i)) Follow(id, i);
    }
  }

  void Follow(InstrId id, uint32_t position) {
    const ir::Instr& instr = shader_[id];
    const Op op = instr.op;
    if (op == Op::kIeq || op == Op::kIne || (op == Op::kIsub && IsMarked(id, 0) && IsMarked(id, 1))) return;
    const bool moves = op == Op::kPhi || op == Op::kMov || op == Op::kBcsel || IsVec(op);
    const bool points = instr.kind() == ir::OpKind::kDeref || op == Op::kDerefAddress;
    if (moves || points || op == Op::kIadd || (op == Op::kIsub && position == 0)) return Mark(marked_[id]);
    const bool accesses = instr.info().has(ir::Attribute::kAccess) || instr.info().has(ir::Attribute::kAtomic);
    if (accesses && position == 0) return;
    if (bool* memory = OwnMemory(id)) return Mark(*memory);
    Unsupported("a {} of the device address of a buffer", instr.info().name);
  }

  const ir::Shader& shader_;
  ir::IdMap<Value, bool> marked_;
  ir::IdMap<ir::VarId, bool> variables_;
  bool scratch_ = false;
  bool changed_ = false;
};

// For an instruction that makes a handle.
std::optional<HandleOrigin> OriginAt(const ir::Shader& shader, Value value) {
  const ir::Instr& instr = shader[value];
  if (instr.op == Op::kDescriptor) return HandleOrigin{{instr.attrs.set, instr.attrs.binding}};
  if (instr.op != Op::kLoadDeref) return std::nullopt;
  const ir::Pointee pointee = PointeeOf(shader, shader.operand(value, 0));
  if (pointee.mode != Mode::kImage || !pointee.var) return std::nullopt;
  return HandleOrigin{BindingOf(shader[pointee.var]), pointee.var};
}

}  // namespace

Origins::Origins(const ir::Shader& shader) : shader_(shader) {
  for (const InstrId id : AllInstrs(shader)) {
    const ir::Instr& instr = shader[id];
    if (instr.op != Op::kMov && !IsVec(instr.op)) continue;
    for (uint32_t i = 0; i < instr.shape.components; ++i) {
      const Scalar source = instr.op == Op::kMov ? Source({id, i}, 0) : Source({id, 0}, i);
      copied_[id][i] = source;
    }
  }
}

Scalar Origins::Resolve(Scalar scalar) const {
  const Scalar copied = copied_[scalar.value][scalar.component];
  return copied.value ? copied : scalar;
}

Scalar Origins::Source(Scalar result, uint32_t position) const {
  const ir::Src& src = shader_.src(result.value, position);
  return Resolve({src.value, src.swizzle[result.component]});
}

std::optional<HandleOrigin> Origins::OfHandle(Value handle) const {
  std::optional<HandleOrigin> found;
  std::set<Scalar> seen;
  for (std::vector<Scalar> pending = {Resolve({handle})}; !pending.empty();) {
    const Scalar scalar = pending.back();
    pending.pop_back();
    const ir::Instr& instr = shader_[scalar.value];
    if (!seen.insert(scalar).second || instr.op == Op::kUndef) continue;
    if (instr.op == Op::kPhi || instr.op == Op::kBcsel) {
      for (uint32_t i = instr.op == Op::kBcsel ? 1 : 0; i < instr.num_srcs; ++i) pending.push_back(Source(scalar, i));
      continue;
    }
    std::optional<HandleOrigin> origin = OriginAt(shader_, scalar.value);
    if (!origin || (found && found->binding != origin->binding)) return std::nullopt;
    if (found && found->var != origin->var) origin->var = {};
    found = origin;
  }
  return found;
}

bool TakesBufferAddress(const ir::Shader& shader, InstrId instr) {
  return shader[instr].op == Op::kBufferAddress ||
         (shader[instr].op == Op::kDerefAddress && HasDescriptor(PointeeOf(shader, shader.operand(instr, 0)).mode));
}

ir::IdMap<Value, bool> FindMadeUpAddresses(const ir::Shader& shader) { return AddressFlow(shader).Run(); }

}  // namespace shrike::spirv::writer

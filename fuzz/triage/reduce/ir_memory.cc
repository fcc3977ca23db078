// Tactics that shorten the way from memory to the wrong value, and from there back to memory.
#include <algorithm>
#include <map>

#include "compiler/ir/clone.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "fuzz/triage/reduce/ir_edit.h"

namespace shrike::fuzz {
namespace {

using ir::Op;

// A store has its data last.
uint32_t DataPosition(const ir::Shader& shader, ir::InstrId store) { return shader[store].num_srcs - 1; }

bool IsVisibleStore(const ir::Shader& shader, ir::InstrId instr) {
  if (shader[instr].op != Op::kStore && shader[instr].op != Op::kStoreDeref) return false;
  const ir::Mode mode =
      shader[instr].op == Op::kStore ? shader[instr].attrs.mode : PointeeOf(shader, shader.operand(instr, 0)).mode;
  return IsInterface(mode) || mode == ir::Mode::kGlobal;
}

// Copies an instruction to `place`, after the pure instructions that lead to its first `sources` sources.
ir::InstrId CopyWithSources(ir::Shader& shader, ir::InstrId instr, uint32_t sources, ir::Cursor place,
                            ir::CloneMap& map) {
  for (uint32_t position = 0; position < sources; ++position) {
    const ir::Value source = shader.operand(instr, position);
    if (source && !map.values.Get(source) && shader[source].info().is(ir::op_property::kPure))
      CopyWithSources(shader, source, shader[source].num_srcs, place, map);
  }
  return CopyInstr(shader, instr, place, map);
}

ir::Value Reshape(ir::Builder& b, ir::Operand scalar, ir::Shape shape) {
  if (b.shape(scalar).bits != shape.bits)
    scalar = b.Convert(b.shape(scalar).bits == 1 ? Op::kB2i : Op::kU2u, scalar, shape.bits);
  const uint8_t component = scalar.swizzle[0];
  return b.Materialize({scalar.value, {component, component, component, component}, shape.components});
}

// Where a chain of derefs with constant indices leads.
struct FixedPlace {
  ir::VarId var;
  uint32_t element = 0;
  uint32_t offset = 0;

  auto operator<=>(const FixedPlace&) const = default;
};

std::optional<FixedPlace> FindFixedPlace(const ir::Shader& shader, ir::Value deref) {
  const ir::Instr& instr = shader[deref];
  if (instr.op == Op::kDerefVar) {
    const ir::Value selector = shader.operand(deref, 0);
    const std::optional<uint64_t> element = selector ? AsConstant(shader, selector) : 0;
    return element ? std::optional(FixedPlace{instr.attrs.var, static_cast<uint32_t>(*element)}) : std::nullopt;
  }
  if (instr.op != Op::kDerefMember && instr.op != Op::kDerefArray) return std::nullopt;
  const ir::Value parent = shader.operand(deref, 0);
  const std::optional<uint64_t> index =
      instr.op == Op::kDerefMember ? instr.attrs.index : AsConstant(shader, shader.operand(deref, 1));
  std::optional<FixedPlace> place = index ? FindFixedPlace(shader, parent) : std::nullopt;
  if (place) place->offset += shader[PointeeOf(shader, parent).type].child(*index).offset;
  return place;
}

// A variable for the one scalar or vector at a place, which starts with the same bytes.
ir::VarId SplitOff(IrEdit& edit, const FixedPlace& place, ir::TypeId type) {
  ir::Variable var = edit.shader[place.var];
  const uint32_t size = edit.shader[type].size;
  const auto cut = [&](ByteSpan bytes, size_t offset) {
    return offset + size <= bytes.size() ? Bytes(bytes.begin() + offset, bytes.begin() + offset + size) : Bytes(size);
  };
  if (var.mode != ir::Mode::kStorage && var.mode != ir::Mode::kUniform) {
    var.type = type;
    if (IsStageInput(var.mode) || IsStageOutput(var.mode)) var.offset += place.offset;
    if (!var.initializer.empty()) var.initializer = cut(var.initializer, place.offset);
    return edit.shader.variables.Add(var);
  }
  const Case& launch = edit.attempt.job().cases.at(0);
  const Descriptor& descriptor = launch.descriptors[launch.FindDescriptor(var.set, var.binding, place.element).value()];
  const ir::VarId buffer =
      edit.AddBuffer(type, cut(launch.contents[descriptor.memory.value()], size_t{descriptor.offset} + place.offset));
  edit.shader[buffer].mode = var.mode;
  return buffer;
}

}  // namespace

ir::InstrId MoveLastStoreUp(IrEdit& edit) {
  ir::Shader& shader = edit.shader;
  const auto last = std::find_if(edit.instrs.rbegin(), edit.instrs.rend(),
                                 [&](ir::InstrId instr) { return IsVisibleStore(shader, instr); });
  if (last == edit.instrs.rend()) return {};
  const ir::InstrId store = *last;
  const uint32_t data = DataPosition(shader, store);
  const ir::Shape shape = shader.shape(shader.operand(store, data));
  for (const ir::InstrId value : edit.instrs) {
    if (!edit.IsData(value) || shader[value].op == Op::kConst) continue;
    for (uint32_t component = 0; component < shader.shape(value).components; ++component) {
      if (!edit.Take()) continue;
      ir::Builder b(shader, After(shader, value));
      const ir::Value stored = shader.shape(value) == shape ? value : Reshape(b, ir::Channel(value, component), shape);
      ir::CloneMap map;
      const ir::InstrId copy = CopyWithSources(shader, store, data, b.cursor, map);
      shader.SetSrc(copy, data, stored);
      shader.Erase(store);
      return copy;
    }
  }
  return {};
}

// A store of a vector keeps one component, which it takes from the source of a vec if there is one.
void NarrowStores(IrEdit& edit) {
  ir::Shader& shader = edit.shader;
  for (const ir::InstrId store : edit.instrs) {
    if (shader[store].op != Op::kStore && shader[store].op != Op::kStoreDeref) continue;
    const ir::Value data = shader.operand(store, DataPosition(shader, store));
    const ir::Shape shape = shader.shape(data);
    for (uint32_t component = 0; shape.components > 1 && component < shape.components; ++component) {
      if (!edit.Take()) continue;
      ir::Builder b(shader, Before(shader, store));
      const ir::Operand scalar =
          IsVec(shader[data].op) ? OperandOf(shader, data, component) : ir::Channel(data, component);
      shader.SetSrc(store, DataPosition(shader, store), b.Materialize(scalar));
      if (shader[store].op == Op::kStoreDeref)
        shader.SetSrc(store, 0, b.DerefChild(shader.operand(store, 0), component));
    }
  }
}

// Each fixed place that is accessed becomes a variable of its own, which needs no chain of derefs.
void FlattenAccesses(IrEdit& edit) {
  ir::Shader& shader = edit.shader;
  std::map<FixedPlace, ir::VarId> variables;
  for (const ir::InstrId deref : edit.instrs) {
    if (shader[deref].op != Op::kDerefMember && shader[deref].op != Op::kDerefArray) continue;
    const ir::Pointee pointee = PointeeOf(shader, deref);
    const std::optional<FixedPlace> place = FindFixedPlace(shader, deref);
    const bool leads_on = std::ranges::any_of(
        Uses(shader, deref), [&](ir::SrcId use) { return shader[shader[use].user].kind() == ir::OpKind::kDeref; });
    if (!place || leads_on || !shader[pointee.type].is_leaf()) continue;
    const auto [entry, is_new] = variables.try_emplace(*place);
    if (is_new && edit.Take()) entry->second = SplitOff(edit, *place, pointee.type);
    if (!entry->second) continue;
    const ir::Value selector = HasSelector(pointee.mode)
                                   ? edit.Constant(deref, {32, 1}, {HasDescriptor(pointee.mode) ? 0 : place->element})
                                   : ir::Value();
    shader.ReplaceUses(deref, ir::Builder(shader, Before(shader, deref)).DerefVar(entry->second, selector));
  }
}

// A value that must not be a constant is loaded from a buffer that holds what it was.
void ReplaceByInput(IrEdit& edit) {
  ir::Shader& shader = edit.shader;
  for (const ir::InstrId value : edit.instrs) {
    if (!edit.IsData(value) || shader[value].num_srcs == 0 || shader.shape(value).bits == 1 || !edit.Take()) continue;
    const ir::Shape shape = shader.shape(value);
    const uint32_t size = shape.bits / 8;
    Bytes contents(std::max(size * shape.components, 4U));
    for (uint32_t index = 0; index < shape.components; ++index)
      StoreBits(contents, index * size, size, edit.Observe(value).first[index]);
    const bool lowered = Holds(passes::Property::kNoDerefs, shader);
    const ir::VarId buffer = edit.AddBuffer(shader.types.Holding(shape), contents);
    const ir::Value zero = edit.Constant(value, {32, 1}, {});
    ir::Builder b(shader, After(shader, value));
    const ir::Value place = lowered ? b.Emit(Op::kDescriptor, {32, 1}, {zero}, {.binding = shader[buffer].binding})
                                    : b.DerefVar(buffer, zero);
    shader.Replace(
        value, lowered ? b.Emit(Op::kLoad, shape, {zero, place}, {.mode = ir::Mode::kStorage}) : b.LoadDeref(place));
    return;
  }
}

}  // namespace shrike::fuzz

// A table moves from an invocation's own memory to the shader's constant data. It is a function or private variable
// that is read through a dynamic index, and each of whose bytes is only ever given one constant. Where the stores stand
// does not matter: a load that comes before them gives an undefined value, which may as well be that constant.
#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/alias.h"
#include "compiler/passes/common/deref.h"
#include "compiler/passes/common/lower_derefs.h"
#include "compiler/passes/variables/variables.h"

namespace shrike::passes {
namespace {

constexpr uint32_t kTableAlignment = 16;
constexpr size_t kMaxConstantDataBytes = 1 << 20;

struct ConstantTable {
  bool is_constant = true;
  bool is_indexed = false;
  std::vector<ir::InstrId> stores;
  // By offset, those that stores give.
  std::map<uint32_t, uint8_t> bytes;
};

// Returns whether the store agrees with all before it.
bool AddToTable(const ir::Shader& shader, const PlainAccess& store, const Bytes& initializer, ConstantTable& table) {
  if (store.place.indices != 0) return false;
  for (uint32_t i = 0; i < store.shape.components; ++i) {
    if (shader[Resolve(shader, store.data, i).value].op == ir::Op::kUndef) continue;
    const std::optional<uint64_t> bits = ResolveConstant(shader, store.data, i);
    if (!bits) return false;
    for (uint32_t k = 0; k < ir::MemoryBytes(store.shape.bits); ++k) {
      const uint32_t offset = store.component(i).offset + k;
      const auto byte = static_cast<uint8_t>(*bits >> (8 * k));
      const uint8_t first = initializer.empty() ? byte : initializer[offset];
      if (table.bytes.try_emplace(offset, first).first->second != byte) return false;
    }
  }
  return true;
}

std::map<ir::VarId, ConstantTable> FindConstantTables(const ir::Shader& shader, uint32_t min_bytes) {
  AliasAnalysis aliases(shader);
  std::map<ir::VarId, ConstantTable> tables;
  for (const ir::InstrId id : AllInstrs(shader)) {
    for (uint32_t i = 0; shader[id].kind() == ir::OpKind::kIntrinsic && i < shader[id].num_srcs; ++i) {
      const ir::Value deref = shader.operand(id, i);
      if (!deref || shader.shape(deref) != ir::kPointer) continue;
      const ir::Pointee pointee = PointeeOf(shader, deref);
      if (!IsLocal(pointee.mode) || shader[shader[pointee.var].type].size < min_bytes) continue;
      ConstantTable& table = tables[pointee.var];
      const std::optional<PlainAccess> access = aliases.AsPlainAccess(id);
      table.is_constant = table.is_constant && access &&
                          (!access->data || AddToTable(shader, *access, shader[pointee.var].initializer, table));
      if (access && access->data) table.stores.push_back(id);
      table.is_indexed |= access && !access->place.fixed;
    }
  }
  return tables;
}

}  // namespace

bool OptLargeConstants(PassContext& context) {
  ir::Shader& shader = context.shader;
  Bytes& data = shader.info.constant_data;
  std::map<Bytes, uint32_t> placed;
  VariableOffsets offsets;
  std::vector<ir::VarId> moved;
  for (const auto& [var, table] : FindConstantTables(shader, context.options[0])) {
    if (!table.is_constant || !table.is_indexed) continue;
    Bytes bytes = shader[var].initializer;
    bytes.resize(shader[shader[var].type].size);
    for (const auto& [offset, byte] : table.bytes) bytes[offset] = byte;
    if (!placed.contains(bytes)) {
      const size_t start = (data.size() + kTableAlignment - 1) / kTableAlignment * kTableAlignment;
      if (start + bytes.size() > kMaxConstantDataBytes) continue;
      data.resize(start);
      data.insert(data.end(), bytes.begin(), bytes.end());
      placed[bytes] = start;
    }
    offsets[var] = placed[bytes];
    for (const ir::InstrId store : table.stores) EraseWithDerefs(shader, store);
    shader[var].mode = ir::Mode::kConstant;
    moved.push_back(var);
  }
  if (moved.empty()) return false;
  LowerDerefs(shader, [](ir::Mode mode) { return mode == ir::Mode::kConstant; }, offsets);
  for (const ir::VarId var : moved) shader.variables.Erase(var);
  return true;
}

}  // namespace shrike::passes

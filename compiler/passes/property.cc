#include "compiler/passes/property.h"

#include <algorithm>
#include <array>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/control_flow/control_flow.h"
#include "compiler/passes/memory/memory.h"
#include "compiler/passes/numeric/numeric.h"
#include "compiler/passes/textures/textures.h"
#include "compiler/passes/width/width.h"
#include "runtime/base/error.h"

namespace shrike::passes {
namespace {

using ir::Instr;
using ir::Op;
using ir::Shader;

template <bool (*kBreaks)(const Instr&)>
bool NoInstr(const Shader& shader) {
  return std::ranges::none_of(AllInstrs(shader), [&](ir::InstrId instr) { return kBreaks(shader[instr]); });
}

template <InstrPredicate kBreaks>
bool NoMatch(const Shader& shader) {
  return std::ranges::none_of(AllInstrs(shader), [&](ir::InstrId instr) { return kBreaks(shader, instr); });
}

template <bool (*kBreaks)(ir::Mode)>
bool NoDerefIn(const Shader& shader) {
  return std::ranges::none_of(AllInstrs(shader), [&](ir::InstrId instr) {
    return shader[instr].kind() == ir::OpKind::kDeref && kBreaks(PointeeOf(shader, instr).mode);
  });
}

bool HasOneFunction(const Shader& shader) { return shader.functions.ids().size() == 1; }

bool HasNoInitializers(const Shader& shader) {
  return std::ranges::all_of(shader.variables.ids(), [&](ir::VarId var) { return shader[var].initializer.empty(); });
}

bool IsReturn(const Instr& instr) { return instr.op == Op::kReturn; }
bool IsCopy(const Instr& instr) { return instr.op == Op::kCopyDeref; }
bool CanBeLowered(ir::Mode mode) { return !KeepsDerefs(mode); }
bool IsImageMode(ir::Mode mode) { return mode == ir::Mode::kImage; }
bool IsDerivedSystemValue(const Instr& instr) {
  return instr.op == Op::kSystemValue && !IsBasicSystemValue(instr.attrs.value);
}
bool IsVectorAlu(const Instr& instr) {
  return instr.kind() == ir::OpKind::kAlu && instr.shape.components > 1 && !IsVec(instr.op);
}
bool IsPhi(const Instr& instr) { return instr.op == Op::kPhi; }
bool IsVecInstr(const Instr& instr) { return IsVec(instr.op); }
bool IsRegisterDeclaration(const Instr& instr) { return instr.op == Op::kDeclReg; }
bool IsVectorPhi(const Instr& instr) { return instr.op == Op::kPhi && instr.shape.components > 1; }
bool IsVectorConstant(const Instr& instr) {
  return (instr.op == Op::kConst || instr.op == Op::kUndef) && instr.shape.components > 1;
}

struct PropertyInfo {
  Property property;
  std::string_view name;
  bool (*holds)(const Shader&);
};

constexpr auto kProperties = std::to_array<PropertyInfo>({
    {Property::kNoReturns, "no_returns", NoInstr<IsReturn>},
    {Property::kNoCalls, "no_calls", HasOneFunction},
    {Property::kNoInitializers, "no_initializers", HasNoInitializers},
    {Property::kNoCopies, "no_copies", NoInstr<IsCopy>},
    {Property::kNoIoDerefs, "no_io_derefs", NoDerefIn<ir::IsStageIo>},
    {Property::kNoImageDerefs, "no_image_derefs", NoDerefIn<IsImageMode>},
    {Property::kNoDerefs, "no_derefs", NoDerefIn<CanBeLowered>},
    {Property::kBasicSystemValues, "basic_system_values", NoInstr<IsDerivedSystemValue>},
    {Property::kScalarAlu, "scalar_alu", NoInstr<IsVectorAlu>},
    {Property::kScalarPhis, "scalar_phis", NoInstr<IsVectorPhi>},
    {Property::kLoopClosed, "loop_closed", IsLoopClosed},
    {Property::kScalarConstants, "scalar_constants", NoInstr<IsVectorConstant>},
    {Property::kNoWideMoves, "no_wide_moves", NoMatch<IsWideMove>},
    {Property::kWordBooleans, "word_booleans", NoMatch<IsLastingBit>},
    {Property::kNoPhis, "no_phis", NoInstr<IsPhi>},
    {Property::kNoVecs, "no_vecs", NoInstr<IsVecInstr>},
    {Property::kNoRegisters, "no_registers", NoInstr<IsRegisterDeclaration>},
    {Property::kNoDivision, "no_division", NoMatch<IsDivision>},
    {Property::kNoInt64Arithmetic, "no_int64_arithmetic", NoMatch<IsInt64Arithmetic>},
    {Property::kNoNarrowArithmetic, "no_narrow_arithmetic", NoMatch<IsNarrowArithmetic>},
    {Property::kNoReductions, "no_reductions", NoMatch<IsReduction>},
    {Property::kNoProjectors, "no_projectors", NoMatch<IsProjective>},
    {Property::kNoFloatAtomics, "no_float_atomics", NoMatch<IsAtomicOnFloatsInMemory>},
});

const PropertyInfo& Info(Property property) {
  const auto* found = std::ranges::find(kProperties, property, &PropertyInfo::property);
  SHRIKE_CHECK(found != kProperties.end());
  return *found;
}

}  // namespace

std::string_view PropertyName(Property property) { return Info(property).name; }

bool Holds(Property property, const Shader& shader) { return Info(property).holds(shader); }

}  // namespace shrike::passes

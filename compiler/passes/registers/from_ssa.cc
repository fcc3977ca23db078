// Gives each phi web (phi_webs.cc) a register. A value that lives in one is stored right after its definition and
// loaded right before each user, so a back end can fold both into its operands. What coalescing left of a phi becomes
// parallel copies, at the end of each predecessor and at the start of the phi's block, which are then put in sequence.
// Constants, undefs and derefs stay as they are.
#include <map>
#include <vector>

#include "compiler/ir/control_flow.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/registers/phi_webs.h"
#include "compiler/passes/registers/registers.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::NodeId;
using ir::Op;
using ir::Value;

struct RegisterCopy {
  Value to;
  Value from;
};

class SsaLeaver {
 public:
  explicit SsaLeaver(PassContext& context)
      : context_(context), shader_(context.shader), dominance_(context.analyses.dominance()), declarer_(shader_) {}

  bool Run() {
    const std::vector<InstrId> instrs = AllInstrsAndConditions(shader_);
    std::vector<InstrId> phis = instrs;
    std::erase_if(phis, [&](InstrId instr) { return shader_[instr].op != Op::kPhi; });
    if (!AssignRegisters(instrs) && phis.empty()) return false;
    for (const NodeId block : dominance_.blocks()) CopyAtStart(block);
    for (const InstrId instr : instrs) {
      if (shader_[instr].op != Op::kPhi) LoadAndStore(instr);
    }
    CopyOnEdges(phis);
    for (const InstrId phi : phis) {
      for (uint32_t i = 0; i < shader_[phi].num_srcs; ++i) shader_.SetValue(shader_[phi].src_id(i), {});
    }
    for (const InstrId phi : phis) shader_.Erase(phi);
    return true;
  }

 private:
  // Returns whether any value got one.
  bool AssignRegisters(const std::vector<InstrId>& instrs) {
    const PhiWebs webs = FindPhiWebs(shader_, context_.analyses);
    const bool all_values = context_.options[0] != 0;
    uint32_t count = 0;
    for (const InstrId instr : instrs) {
      non_loads_before_[instr] = count;
      count += shader_[instr].op == Op::kLoadReg ? 0 : 1;
    }
    std::map<uint32_t, Value> registers;
    const auto of_web = [&](uint32_t web, Value value) {
      if (!registers[web]) registers[web] = declarer_.Declare(shader_.shape(value));
      return registers[web];
    };
    bool assigned = false;
    for (const Value value : instrs) {
      if (webs.of_slot[value] != 0) slots_[value] = of_web(webs.of_slot[value], value);
      if (webs.of_value[value] != 0) {
        homes_[value] = of_web(webs.of_value[value], value);
      } else if (all_values && LacksRegister(value)) {
        homes_[value] = declarer_.Declare(shader_.shape(value));
      }
      assigned = assigned || homes_[value];
    }
    return assigned;
  }

  // False for a value that only goes from a register to the next instruction, or from an instruction to a register.
  bool LacksRegister(Value value) const {
    const ir::Instr& instr = shader_[value];
    if (!instr.first_use || instr.shape == ir::kPointer) return false;
    if (instr.op == Op::kConst || instr.op == Op::kUndef || instr.op == Op::kDeclReg) return false;
    const InstrId user = shader_[instr.first_use].user;
    if (instr.op == Op::kPhi || shader_[user].op == Op::kPhi || !IsUsedOnlyBy(shader_, value, user)) return true;
    if (UseBlock(shader_, instr.first_use) != instr.block) return true;
    if (instr.op == Op::kLoadReg) return non_loads_before_[user] != non_loads_before_[value];
    return shader_[user].op != Op::kStoreReg || shader_.operand(user, 1) == value ||
           non_loads_before_[user] != non_loads_before_[value] + 1;
  }

  void LoadAndStore(InstrId instr) {
    std::map<Value, Value> loads;
    for (uint32_t i = 0; i < shader_[instr].num_srcs; ++i) {
      const ir::SrcId use = shader_[instr].src_id(i);
      const Value value = shader_[use].value;
      if (!homes_.Get(value)) continue;
      ir::Builder builder(shader_, BeforeUse(shader_, use));
      if (!loads[value]) loads[value] = BuildLoadReg(builder, {homes_[value]});
      shader_.SetValue(use, loads[value]);
    }
    if (!homes_[instr]) return;
    ir::Builder builder(shader_, After(shader_, instr));
    BuildStoreReg(builder, {homes_[instr]}, instr);
  }

  // From the slots to the phis. An unreachable phi has no slot.
  void CopyAtStart(NodeId block) {
    ir::Builder builder(shader_, StartOf(shader_, block));
    std::vector<RegisterCopy> copies;
    for (const Value phi : Phis(shader_, block)) {
      if (!shader_.has_uses(phi)) continue;
      if (!homes_[phi]) {
        shader_.ReplaceUses(phi,
                            slots_[phi] ? BuildLoadReg(builder, {slots_[phi]}) : builder.Undef(shader_.shape(phi)));
      } else if (slots_[phi]) {
        copies.push_back({homes_[phi], slots_[phi]});
      }
    }
    CopyInParallel(builder, std::move(copies));
  }

  // From the phis' sources to the slots.
  void CopyOnEdges(const std::vector<InstrId>& phis) {
    ir::IdMap<NodeId, std::vector<RegisterCopy>> from_registers;
    ir::IdMap<NodeId, std::vector<RegisterCopy>> from_values;
    for (const Value phi : phis) {
      for (uint32_t i = 0; i < shader_[phi].num_srcs; ++i) {
        const ir::Src& src = shader_.src(phi, i);
        if (!dominance_.reachable(src.predecessor) || shader_[src.value].op == Op::kUndef) continue;
        const Value home = homes_[src.value];
        (home ? from_registers : from_values)[src.predecessor].push_back({slots_[phi], home ? home : src.value});
      }
    }
    for (const NodeId block : dominance_.blocks()) {
      ir::Builder builder(shader_, EndOf(shader_, block));
      CopyInParallel(builder, std::move(from_registers[block]));
      for (const auto [slot, value] : from_values[block]) BuildStoreReg(builder, {slot}, value);
    }
  }

  // A copy may run once no other still reads its destination. Those that never may form cycles, each of which is
  // opened by saving one register in a spare.
  void CopyInParallel(ir::Builder& builder, std::vector<RegisterCopy> copies) {
    const auto move = [&](Value to, Value from) { BuildStoreReg(builder, {to}, BuildLoadReg(builder, {from})); };
    std::erase_if(copies, [](RegisterCopy copy) { return copy.to == copy.from; });
    std::map<Value, Value> pending;
    std::map<Value, uint32_t> readers;
    for (const auto [to, from] : copies) {
      pending[to] = from;
      ++readers[from];
    }
    const auto run_from = [&](Value to) {
      while (pending.contains(to) && readers[to] == 0) {
        const Value from = pending.extract(to).mapped();
        move(to, from);
        --readers[from];
        to = from;
      }
    };
    for (const RegisterCopy copy : copies) run_from(copy.to);
    for (const auto [to, from] : copies) {
      if (!pending.contains(to)) continue;
      Value& spare = spares_[shader_[to].attrs.type];
      if (!spare) spare = declarer_.Declare(shader_[to].attrs.type);
      move(spare, from);
      pending.erase(to);
      --readers[from];
      run_from(from);
      move(to, spare);
    }
  }

  PassContext& context_;
  ir::Shader& shader_;
  const analysis::Dominance& dominance_;
  RegisterDeclarer declarer_;
  ir::IdMap<InstrId, uint32_t> non_loads_before_;
  // The register that a value lives in, and the one that the edges to a phi write.
  ir::IdMap<Value, Value> homes_;
  ir::IdMap<Value, Value> slots_;
  ir::IdMap<ir::TypeId, Value> spares_;
};

}  // namespace

bool FromSsa(PassContext& context) { return SsaLeaver(context).Run(); }

}  // namespace shrike::passes

#include "oracle/reference/functions.h"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>
#include <utility>

#include "oracle/reference/block_order.h"
#include "oracle/reference/families.h"
#include "oracle/reference/interpreter.h"
#include "oracle/reference/relaxed.h"

namespace shrike::oracle::reference {
namespace {

using enum spv::Op;

// DecodeCooperative and DecodeOnBfloats take instructions from the families after them, when those have their types.
constexpr std::array kFamilies = {DecodeMemory,     DecodePointer,  DecodeCooperative, DecodeOnBfloats, DecodeComposite,
                                  DecodeArithmetic, DecodeExtended, DecodeVariable,    DecodeImage,     DecodeAtomic,
                                  DecodeSubgroup,   DecodeStage,    DecodeRay,         DecodeUntyped};

// The active lanes in which a branch's operand is not known.
LaneMask Undecided(Interpreter& in, Register selector) {
  LaneMask lanes = 0;
  for (const uint32_t lane : in.lanes()) {
    if (!in.at(selector, lane).exact()) lanes |= LaneBit(lane);
  }
  return lanes;
}

struct Switch {
  Register selector = 0;
  // Each target has one edge. The default's is the first.
  std::vector<Edge> edges;
  std::map<uint64_t, uint32_t> cases;
  uint32_t merge = 0;

  void operator()(Interpreter& in) const {
    in.Doubt(Undecided(in, selector));
    for (LaneMask rest = in.active(); rest != 0;) {
      const uint64_t value = in.at(selector, FirstLane(rest)).bits;
      LaneMask same = 0;
      for (const uint32_t lane : EachLane(rest)) same |= in.at(selector, lane).bits == value ? LaneBit(lane) : 0;
      // Lanes with different selectors may meet in a case.
      if (same != in.active()) in.LoosenUntil(merge);
      const auto found = cases.find(value);
      in.Take(edges[found == cases.end() ? 0 : found->second], same);
      rest &= ~same;
    }
  }
};

class FunctionDecoder {
 public:
  // `callees` has the index of each function that is already decoded.
  FunctionDecoder(Decoder& decoder, const FunctionBody& body, const std::map<Id, uint32_t>& callees,
                  const WatchList& watched)
      : decoder_(decoder),
        module_(decoder.module()),
        body_(body),
        callees_(callees),
        watched_(watched),
        sources_(OrderBlocks(module_, body)) {}

  Function Run() && {
    decoder_.StartFunction(body_);
    function_.result = decoder_.ReserveFor(decoder_.ResultType(body_.instructions.front()));
    for (const Instruction& instruction : body_.instructions) {
      if (instruction.op == OpFunctionParameter) ReserveResult(instruction, function_.parameters);
    }
    function_.blocks.resize(sources_.size());
    for (uint32_t index = 0; index < sources_.size(); ++index) DeclareBlock(index);
    for (current_ = 0; current_ < sources_.size(); ++current_) {
      function_.blocks[current_].merge = MergeOf(sources_[current_]);
      decoder_.StartBlock(function_.blocks[current_]);
      Observe(module_.Definition(sources_[current_].label));
      if (current_ == 0) StartBody();
      for (const Instruction& instruction : sources_[current_].instructions) Decode(instruction);
    }
    return std::move(function_);
  }

 private:
  // Parameters and phis are written before their own instruction, so they share no registers.
  void ReserveResult(const Instruction& instruction, Registers& all) {
    const Registers registers = decoder_.ReserveFor(decoder_.ResultType(instruction));
    all.insert(all.end(), registers.begin(), registers.end());
    decoder_.Alias(instruction, registers);
  }

  void DeclareBlock(uint32_t index) {
    const Id label = sources_[index].label;
    indices_[label] = index;
    const auto does_nothing = [](const Instruction& one) {
      return one.op == OpUnreachable || one.op == OpLine || one.op == OpNoLine;
    };
    if (!std::ranges::all_of(sources_[index].instructions, does_nothing)) {
      function_.blocks[index].number = decoder_.program().labels.size();
      decoder_.program().labels.push_back(label);
    }
    for (const Instruction& phi : sources_[index].instructions) {
      if (phi.op != OpPhi) continue;
      ReserveResult(phi, function_.blocks[index].phis);
      for (size_t i = 0; i < phi.operands.size(); i += 2) incoming_[{phi[i + 1], label}].push_back(phi[i]);
    }
  }

  std::optional<uint32_t> MergeOf(const SourceBlock& block) const {
    const auto merge = block.construct_ends.empty() ? indices_.end() : indices_.find(block.construct_ends[0]);
    return merge == indices_.end() ? std::nullopt : std::optional(merge->second);
  }

  Edge EdgeTo(Id label) {
    Edge edge = {.target = indices_.at(label)};
    edge.phis = function_.blocks[edge.target].phis;
    edge.sources = decoder_.Concatenate(incoming_[{sources_[current_].label, label}]);
    if (edge.sources.size() != edge.phis.size()) Reject("the phis of %{} do not fit its predecessors", label);
    function_.blocks[current_].successors.push_back(edge.target);
    return edge;
  }

  void Observe(const Instruction& instruction) {
    if (watched_) EmitObservation(decoder_, instruction, watched_(instruction));
  }

  void Decode(const Instruction& instruction) {
    TypeUntypedOperands(decoder_, instruction);
    Observe(instruction);
    const bool relaxed = IsRelaxed(module_, instruction.result);
    if (relaxed) RelaxOperands(decoder_, instruction);
    EmitObligations(decoder_, instruction);
    const auto decodes = [&](const auto& family) { return family(decoder_, instruction); };
    if (!DecodeControl(instruction) && !std::ranges::any_of(kFamilies, decodes))
      Unsupported("{}", instruction.Describe());
    if (relaxed) (instruction.op == OpPhi ? RelaxInPlace : RelaxResult)(decoder_, instruction);
    decoder_.FinishInstruction(instruction);
  }

  void StartBody() {
    if (body_.id == module_.functions().back().id) InitializeGlobals(decoder_);
    for (const Instruction& parameter : body_.instructions) {
      if (parameter.op == OpFunctionParameter && IsRelaxed(module_, parameter.result))
        RelaxInPlace(decoder_, parameter);
    }
  }

  bool DecodeControl(const Instruction& instruction) {
    switch (instruction.op) {
      case OpNop:
      case OpLine:
      case OpNoLine:
      case OpPhi:
      case OpSelectionMerge:
      case OpLoopMerge:
      case OpReturn:
        break;
      case OpReturnValue:
        decoder_.EmitCopy(function_.result, decoder_.Operand(instruction[0]));
        break;
      case OpBranch:
        decoder_.Emit([edge = EdgeTo(instruction[0])](Interpreter& in) { in.Take(edge, in.active()); });
        break;
      case OpBranchConditional:
        DecodeConditional(instruction);
        break;
      case OpSwitch:
        DecodeSwitch(instruction);
        break;
      case OpFunctionCall:
        DecodeCall(instruction);
        break;
      case OpKill:
      case OpTerminateInvocation:
      case OpUnreachable:
        DecodeStop(instruction.op == OpUnreachable);
        break;
      default:
        return false;
    }
    return true;
  }

  void DecodeConditional(const Instruction& instruction) {
    decoder_.Emit([condition = decoder_.Scalar(instruction[0]), if_true = EdgeTo(instruction[1]),
                   if_false = EdgeTo(instruction[2])](Interpreter& in) {
      in.Doubt(Undecided(in, condition));
      LaneMask taken = 0;
      for (const uint32_t lane : in.lanes()) taken |= in.at(condition, lane).bits != 0 ? LaneBit(lane) : 0;
      // Both edges may be one back edge, which must be paid for once.
      if (if_true.target == if_false.target) taken = in.active();
      in.Take(if_true, taken);
      in.Take(if_false, in.active() & ~taken);
    });
  }

  void DecodeSwitch(const Instruction& instruction) {
    const SourceBlock& block = sources_[current_];
    Switch step = {.selector = decoder_.Scalar(instruction[0]), .merge = MergeOf(block).value_or(UINT32_MAX)};
    const uint32_t words = CaseWords(module_, instruction);
    const uint64_t mask = WidthMask(module_.TypeOf(instruction[0]).bits);
    std::map<Id, uint32_t> edges;
    for (size_t i = 0; i < block.successors.size(); ++i) {
      const auto [edge, is_new] = edges.emplace(block.successors[i], step.edges.size());
      if (is_new) step.edges.push_back(EdgeTo(block.successors[i]));
      if (i == 0) continue;
      const std::span<const uint32_t> literal = instruction.From(2 + (i - 1) * (words + 1));
      step.cases.emplace((literal[0] | (words == 2 ? uint64_t{literal[1]} << 32 : 0)) & mask, edge->second);
    }
    decoder_.Emit(std::move(step));
  }

  void DecodeCall(const Instruction& instruction) {
    const uint32_t index = callees_.at(instruction[0]);
    const Function& callee = decoder_.program().functions[index];
    decoder_.effects().callees.push_back(index);
    decoder_.EmitCopy(callee.parameters, decoder_.Concatenate(instruction.From(1)));
    decoder_.Emit([index](Interpreter& in) { in.Call(index); });
    decoder_.EmitCopy(decoder_.Result(instruction), callee.result);
    if (IsRelaxed(module_, instruction[0])) RelaxResult(decoder_, instruction);
  }

  void DecodeStop(bool unreachable) {
    decoder_.effects().unbounded = true;
    decoder_.Emit([unreachable](Interpreter& in) {
      if (unreachable) {
        in.subgroup().Fail(in.active(), Fault::Kind::kIllegal, "unreachable code");
      } else {
        in.subgroup().Demote(in.active());
      }
      in.StopLanes();
    });
  }

  Decoder& decoder_;
  const SpirvModule& module_;
  const FunctionBody& body_;
  const std::map<Id, uint32_t>& callees_;
  const WatchList& watched_;
  std::vector<SourceBlock> sources_;
  std::unordered_map<Id, uint32_t> indices_;
  // For an edge from one label to another, the value for each phi.
  std::map<std::pair<Id, Id>, std::vector<Id>> incoming_;
  Function function_;
  uint32_t current_ = 0;
};

void CollectWrites(Program& program) {
  WriteSet& writes = program.traits.writes;
  for (const Function& function : program.functions) {
    for (const Block& block : function.blocks) writes.Add(block.effects.shared);
  }
}

// All the subgroups of a workgroup are alive at a barrier.
void CheckSize(const SpirvModule& module, const Program& program) {
  const auto [x, y, z] = module.workgroup_size();
  const ExecutionMode* patch = module.FindMode(spv::ExecutionMode::OutputVertices);
  const uint64_t invocations =
      module.stage() == Stage::kMesh || patch == nullptr || patch->operands.empty() ? x * y * z : patch->operands[0];
  if (program.has_workgroup_barrier && program.register_count * invocations > kMaxRegisterValues) {
    Unsupported("more than the limit of {} scalars in the invocations of a workgroup", kMaxRegisterValues);
  }
}

}  // namespace

Program DecodeProgram(const SpirvModule& module, const InstructionTracer* tracer, const WatchList& watched) {
  Program program;
  program.maximally_reconverges = module.FindMode(spv::ExecutionMode::MaximallyReconvergesKHR) != nullptr;
  program.subgroup_uniform_control_flow = module.FindMode(spv::ExecutionMode::SubgroupUniformControlFlowKHR) != nullptr;
  program.quad_derivatives = module.FindMode(spv::ExecutionMode::QuadDerivativesKHR) != nullptr;
  Decoder decoder(module, program);
  DeclareGlobals(decoder);
  decoder.TraceWith(tracer);
  std::map<Id, uint32_t> indices;
  for (const FunctionBody& body : module.functions()) {
    Function function = FunctionDecoder(decoder, body, indices, watched).Run();
    indices[body.id] = static_cast<uint32_t>(program.functions.size());
    program.functions.push_back(std::move(function));
  }
  CollectWrites(program);
  CheckSize(module, program);
  return program;
}

}  // namespace shrike::oracle::reference

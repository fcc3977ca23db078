// Control flow and values. Moves and vectors only rename registers. A phi is a register that each edge writes for the
// lanes that take it. Any other step writes all lanes, unless its result is used after the loop around it, where lanes
// that left early must still find their own.
#include <algorithm>
#include <utility>

#include "compiler/ir/walk.h"
#include "oracle/ir/decoder.h"

namespace shrike::oracle::flat {
namespace {

using ir::Op;

constexpr size_t kMaxSteps = size_t{1} << 22;

Work WorkOf(const ir::Instr& instr) {
  const ir::OpInfo& info = instr.info();
  if (!info.is(ir::op_property::kRemovable) || info.is(ir::op_property::kConvergent)) return Work::kEffects;
  return info.is(ir::op_property::kPure) ? Work::kArithmetic : Work::kLoads;
}

}  // namespace

Decoder::Decoder(const ir::Shader& shader, bool traced, std::span<const ir::InstrId> uniform)
    : shader_(shader), traced_(traced), values_(shader.instr_limit()), pointers_(shader.instr_limit()) {
  for (const ir::InstrId instr : uniform) uniform_[instr] = true;
  program_.steps.reserve(size_t{2} * shader.instr_limit());
  program_.widths.reserve(size_t{2} * shader.instr_limit());
  origins_.reserve(size_t{2} * shader.instr_limit());
  program_.segments.reserve(shader.node_limit());
  program_.constants.push_back({.result = Allocate(32)});
  program_.workgroup_size = shader.info.workgroup_size;
  program_.constant_data = shader.info.constant_data;
}

Program Decoder::Run() && {
  PlaceVariables();
  called_.push_back(shader_.entry);
  // The list grows as calls are met.
  size_t decoded = 0;
  while (decoded < called_.size()) DecodeFunction(called_[decoded++]);
  for (Segment& segment : program_.segments) {
    if (segment.exit == Exit::kCall) segment.target = callees_[ir::FunctionId{segment.target}].first_segment;
  }
  MarkExposures(program_);
  return std::move(program_);
}

Register Decoder::Allocate(unsigned width) {
  const auto first = static_cast<Register>(program_.widths.size());
  for (unsigned done = 0; done < width; done += 32) {
    program_.widths.push_back(width);
    origins_.emplace_back();
  }
  return first;
}

Components Decoder::Allocate(ir::Shape shape) {
  Components components = {};
  for (uint32_t index = 0; index < shape.components; ++index) components[index] = Allocate(shape.bits);
  return components;
}

Register Decoder::Literal(uint64_t bits, unsigned width) {
  uint32_t& recent = recent_constants_[(bits + width) * 0x9e3779b97f4a7c15 >> 56];
  const Constant& known = program_.constants[recent];
  if (known.bits == bits && program_.widths[known.result] == width) return known.result;
  recent = program_.constants.size();
  program_.constants.push_back({.result = Allocate(width), .bits = bits});
  return program_.constants.back().result;
}

Register Decoder::Undefined(unsigned width) {
  program_.constants.push_back({.result = Allocate(width), .undefined = true});
  return program_.constants.back().result;
}

Register Decoder::Use(Register source) {
  const Origin& origin = origins_[source];
  if (!loop_is_open_[origin.loop]) program_.steps[origin.step].masked = true;
  return source;
}

Register Decoder::Emit(Step step, unsigned result_width) {
  if (program_.steps.size() >= kMaxSteps) Unsupported("more than the limit of {} scalar steps", kMaxSteps);
  for (const Register source : step.sources) Use(source);
  if (result_width != 0) {
    step.result = Allocate(result_width);
    origins_[step.result] = {static_cast<uint32_t>(program_.steps.size()), loop_};
  }
  program_.steps.push_back(step);
  if (traced_ && (step.op == Op::kStore || step.op == Op::kAtomic)) {
    program_.steps.push_back({.op = kTraceWrite, .width = step.width, .sources = step.sources, .detail = step.detail});
  }
  return step.result;
}

// With Emit inlined, the step is built in its place.
[[gnu::flatten]] Register Decoder::Compute(Op op, Components sources, unsigned result_width) {
  const uint8_t width = program_.widths[sources[op == Op::kBcsel ? 1 : 0]];
  return Emit(
      {.op = op, .width = width, .approximate = ir::Info(op).is(ir::op_property::kApproximate), .sources = sources},
      result_width != 0 ? result_width : width);
}

[[gnu::flatten]] void Decoder::Move(Register to, Register from) {
  if (to != from) Emit({.width = program_.widths[to], .masked = true, .result = to, .sources = {from}}, 0);
}

uint32_t Decoder::EndSegment(Exit exit) {
  std::vector<Segment>& segments = program_.segments;
  const auto index = static_cast<uint32_t>(segments.size());
  segments.push_back({.first_step = segments.empty() ? 0 : segments.back().end_step,
                      .end_step = static_cast<uint32_t>(program_.steps.size()),
                      .exit = exit,
                      .after = index + 1,
                      .block = std::exchange(block_, std::nullopt)});
  return index;
}

Register Decoder::Operand(ir::InstrId instr, uint32_t position, uint32_t component) const {
  if (position >= shader_[instr].num_srcs) return 0;
  const ir::Src& src = shader_.src(instr, position);
  return src.value ? values_[src.value.index][src.swizzle[component]] : 0;
}

void Decoder::DecodeFunction(ir::FunctionId function) {
  function_ = function;
  reachable_ = true;
  callees_[function].first_segment = program_.segments.size();
  for (const ir::VarId variable : locals_.Get(function)) StartVariable(variable);
  DecodeList(shader_[function].body, 0, Exit::kReturn);
}

void Decoder::DecodeList(ir::NodeId parent, uint32_t arm, Exit exit) {
  for (const ir::NodeId node : ir::Children(shader_, parent, arm)) {
    if (shader_[node].kind == ir::NodeKind::kIf) {
      DecodeIf(node);
    } else if (shader_[node].kind == ir::NodeKind::kLoop) {
      DecodeLoop(node);
    } else {
      if (reachable_) block_ = program_.block_count++;
      for (const ir::InstrId instr : ir::Instrs(shader_, node)) {
        DecodeInstr(instr);
        if (traced_) Trace(instr);
        if (uniform_.Get(instr)) Emit({.op = kCheckUniform, .sources = values_[instr.index], .detail = instr.index}, 0);
      }
    }
  }
  const ir::NodeId last = ir::LastBlock(shader_, parent, arm);
  if (const ir::InstrId jump = ir::JumpOf(shader_, last)) {
    const Op op = shader_[jump].op;
    exit = op == Op::kBreak ? Exit::kBreak : op == Op::kContinue ? Exit::kContinue : Exit::kReturn;
    breaks_ |= std::exchange(reachable_, false) && op == Op::kBreak;
  }
  if (exit != Exit::kReturn && (exit != Exit::kEndArm || Classify(parent) == Work::kEffects)) FeedPhis(last);
  EndSegment(exit);
}

void Decoder::DecodeIf(ir::NodeId node) {
  const ir::InstrId test = shader_[node].condition;
  const Register condition = Use(Operand(test, 0));
  if (uniform_.Get(test)) Emit({.op = kCheckUniform, .sources = {condition}, .detail = test.index}, 0);
  const Work work = Classify(node);
  const ir::NodeId join = shader_[node].next;
  if (work == Work::kEffects) AllocatePhis(join);
  const uint32_t opening = EndSegment(Exit::kIf);
  const bool entered = reachable_;
  DecodeList(node, ir::kThen, Exit::kEndArm);
  const bool then_ends = std::exchange(reachable_, entered);
  const auto otherwise = static_cast<uint32_t>(program_.segments.size());
  DecodeList(node, ir::kElse, Exit::kEndArm);
  reachable_ |= then_ends;
  Segment& segment = program_.segments[opening];
  segment.work = work;
  segment.condition = condition;
  segment.target = otherwise;
  segment.after = program_.segments.size();
  if (work == Work::kEffects) return;

  for (const ir::InstrId phi : ir::Instrs(shader_, join)) {
    if (shader_[phi].op != Op::kPhi) break;
    const Components if_true = values_[shader_.PhiValue(phi, ir::LastBlock(shader_, node, ir::kThen)).index];
    const Components if_false = values_[shader_.PhiValue(phi, ir::LastBlock(shader_, node, ir::kElse)).index];
    for (uint32_t index = 0; index < shader_[phi].shape.components; ++index) {
      values_[phi.index][index] = Compute(Op::kBcsel, {condition, if_true[index], if_false[index]});
    }
  }
}

void Decoder::DecodeLoop(ir::NodeId node) {
  AllocatePhis(ir::FirstBlock(shader_, node));
  AllocatePhis(shader_[node].next);
  FeedPhis(shader_[node].previous);
  const uint32_t opening = EndSegment(Exit::kLoop);
  const uint32_t outer = loop_;
  loop_ = loop_is_open_.size();
  loop_is_open_.push_back(true);
  const bool outer_breaks = std::exchange(breaks_, false);
  DecodeList(node, 0, Exit::kContinue);
  reachable_ = std::exchange(breaks_, outer_breaks);
  loop_is_open_[loop_] = false;
  loop_ = outer;
  program_.segments[opening].after = program_.segments.size();
}

Work Decoder::Classify(ir::NodeId if_node) {
  if (const std::optional<Work> known = work_.Get(if_node)) return *known;
  Work work = Work::kArithmetic;
  for (const uint32_t arm : {ir::kThen, ir::kElse}) {
    for (const ir::NodeId node : ir::Children(shader_, if_node, arm)) {
      if (work == Work::kEffects) break;
      if (shader_[node].kind != ir::NodeKind::kBlock) {
        work = std::max(work, shader_[node].kind == ir::NodeKind::kIf ? Classify(node) : Work::kEffects);
        continue;
      }
      for (const ir::InstrId instr : ir::Instrs(shader_, node)) work = std::max(work, WorkOf(shader_[instr]));
    }
  }
  work_[if_node] = work;
  return work;
}

void Decoder::AllocatePhis(ir::NodeId block) {
  for (const ir::InstrId phi : ir::Instrs(shader_, block)) {
    if (shader_[phi].op != Op::kPhi) break;
    values_[phi.index] = Allocate(shader_[phi].shape);
  }
}

// The phis of a block have consecutive registers. One that feeds another is saved before any is written.
void Decoder::FeedPhis(ir::NodeId block) {
  std::vector<std::pair<Register, Register>>& moves = phi_moves_;
  moves.clear();
  for (const ir::InstrId phi : ir::Instrs(shader_, ir::Successors(shader_, block)[0])) {
    if (shader_[phi].op != Op::kPhi) break;
    const Components from = values_[shader_.PhiValue(phi, block).index];
    for (uint32_t index = 0; index < shader_[phi].shape.components; ++index) {
      moves.emplace_back(values_[phi.index][index], from[index]);
    }
  }
  for (auto& [to, from] : moves) {
    if (from >= moves.front().first && from < to) from = Compute(Op::kMov, {from});
  }
  for (const auto& [to, from] : moves) Move(to, from);
}

void Decoder::DecodeInstr(ir::InstrId id) {
  const ir::Instr& instr = shader_[id];
  switch (instr.kind()) {
    case ir::OpKind::kAlu:
      return DecodeAlu(id);
    case ir::OpKind::kConst:
    case ir::OpKind::kUndef:
      for (uint32_t index = 0; index < instr.shape.components; ++index) {
        values_[id.index][index] =
            instr.op == Op::kConst ? Literal(instr.constant[index], instr.shape.bits) : Undefined(instr.shape.bits);
      }
      return;
    case ir::OpKind::kCall:
      return DecodeCall(id);
    case ir::OpKind::kTexture:
      return DecodeTexture(id);
    case ir::OpKind::kDeref:
    case ir::OpKind::kIntrinsic:
      if (instr.info().is(ir::op_property::kOnRays)) return DecodeRayOp(id);
      if (instr.op == Op::kDeclReg) return DeclareRegister(id);
      if (instr.op == Op::kLoadReg || instr.op == Op::kStoreReg) return AccessRegister(id);
      if (!DecodeMemory(id)) DecodeIntrinsic(id);
      return;
    case ir::OpKind::kPhi:
    case ir::OpKind::kCondition:
    case ir::OpKind::kJump:
      return;
  }
}

void Decoder::Trace(ir::InstrId id) {
  const ir::Instr& instr = shader_[id];
  if (instr.kind() == ir::OpKind::kDeref || instr.kind() == ir::OpKind::kJump) return;
  Emit({.op = kTraceResult, .sources = values_[id.index], .detail = id.index}, 0);
}

void Decoder::DecodeAlu(ir::InstrId id) {
  const ir::Instr& instr = shader_[id];
  for (uint32_t index = 0; index < instr.shape.components; ++index) {
    Register& result = values_[id.index][index];
    if (instr.op == Op::kMov || ir::IsVec(instr.op)) {
      result = instr.op == Op::kMov ? Operand(id, 0, index) : Operand(id, index);
      continue;
    }
    Components sources = {};
    for (uint32_t position = 0; position < instr.num_srcs; ++position) sources[position] = Operand(id, position, index);
    result = Compute(instr.op, sources, instr.shape.bits);
    program_.steps.back().exact = instr.attrs.exact;
    program_.steps.back().relaxed = instr.attrs.relaxed;
  }
}

const std::vector<Components>& Decoder::ParamsOf(ir::FunctionId function) {
  std::vector<Components>& params = callees_[function].params;
  for (size_t index = params.size(); index < shader_[function].params.size(); ++index) {
    const ir::Param& param = shader_[function].params[index];
    params.push_back(param.shape != ir::kPointer
                         ? Allocate(param.shape)
                         : Components{Allocate(32), Allocate(param.mode == ir::Mode::kGlobal ? 64 : 32), Allocate(1)});
  }
  return params;
}

void Decoder::DecodeCall(ir::InstrId id) {
  const ir::FunctionId callee = shader_[id].attrs.callee;
  if (!std::exchange(callees_[callee].called, true)) called_.push_back(callee);
  const std::vector<Components> params = ParamsOf(callee);
  for (uint32_t position = 0; position < params.size(); ++position) {
    const ir::Value argument = shader_.operand(id, position);
    Components from = values_[argument.index];
    uint32_t count = shader_.shape(argument).components;
    if (shader_.shape(argument) == ir::kPointer) {
      const Pointer pointer = pointers_[argument.index];
      from = {pointer.selector, OffsetOf(pointer), pointer.stray != 0 ? pointer.stray : Literal(0, 1)};
      count = 3;
    }
    for (uint32_t index = 0; index < count; ++index) Move(params[position][index], from[index]);
  }
  program_.segments[EndSegment(Exit::kCall)].target = callee.index;
}

// One step for each component of the result, whose position a ballot takes as its index.
void Decoder::DecodeIntrinsic(ir::InstrId id) {
  const ir::Instr& instr = shader_[id];
  if (instr.op == Op::kLoadParam) {
    values_[id.index] = ParamsOf(function_)[instr.attrs.index];
    return;
  }
  const bool sums_floats = instr.attrs.reduction == Op::kFadd || instr.attrs.reduction == Op::kFmul;
  for (uint32_t index = 0; index < std::max<uint32_t>(instr.shape.components, 1); ++index) {
    Step step = {.op = instr.op,
                 .width = instr.shape.bits,
                 .approximate = sums_floats,
                 .sources = {Operand(id, 0, instr.op == Op::kBallot ? 0 : index), Operand(id, 1)},
                 .detail = static_cast<uint32_t>(program_.attributes.size())};
    if (instr.op == Op::kSetMeshSize || instr.op == Op::kLaunchMeshes)
      step.sources = values_[shader_.operand(id, 0).index];
    program_.attributes.push_back(instr.attrs);
    if (instr.op == Op::kBallot) program_.attributes.back().index = index;
    values_[id.index][index] = Emit(step, instr.shape.bits);
  }
  if (instr.info().is(ir::op_property::kTerminates)) {
    EndSegment(Exit::kTerminate);
    reachable_ = false;
  }
  if (instr.op == Op::kBarrier && instr.attrs.scope == ir::Scope::kWorkgroup) {
    EndSegment(Exit::kBarrier);
    program_.has_barriers = true;
  }
}

void Decoder::DecodeTexture(ir::InstrId id) {
  const ir::Instr& instr = shader_[id];
  Texture texture = {.attributes = instr.attrs, .results = instr.shape.components, .result_used = shader_.has_uses(id)};
  auto& sources = texture.sources;
  auto& counts = texture.counts;
  for (uint32_t position = 0; position < instr.num_srcs; ++position) {
    const ir::Value value = shader_.operand(id, position);
    counts[position] = value ? shader_.shape(value).components : 0;
    for (uint32_t index = 0; index < counts[position]; ++index)
      sources[position][index] = Use(values_[value.index][index]);
  }
  const uint32_t axes = ir::SpatialComponents(instr.attrs.dim);
  if (counts[ir::kTexProjector] != 0) {
    const auto project = [&](Register& source) {
      source = Compute(Op::kFdiv, {source, sources[ir::kTexProjector][0]});
    };
    std::for_each_n(sources[ir::kTexCoord].begin(), axes, project);
    std::for_each_n(sources[ir::kTexCompare].begin(), counts[ir::kTexCompare], project);
  }
  if (instr.info().is(ir::op_property::kConvergent) && counts[ir::kTexLod] == 0 && counts[ir::kTexDdx] == 0) {
    counts[ir::kTexDdx] = counts[ir::kTexDdy] = axes;
    for (uint32_t axis = 0; axis < axes; ++axis) {
      sources[ir::kTexDdx][axis] = Compute(Op::kDdxFine, {sources[ir::kTexCoord][axis]});
      sources[ir::kTexDdy][axis] = Compute(Op::kDdyFine, {sources[ir::kTexCoord][axis]});
    }
  }
  // Texture steps write active lanes only.
  values_[id.index] = Allocate(instr.shape);
  const bool is_wide = instr.shape.bits == 64 || program_.widths[sources[ir::kTexData][0]] == 64;
  Emit({.op = instr.op,
        .width = static_cast<uint8_t>(is_wide ? 64 : 32),
        .approximate = instr.info().is(ir::op_property::kApproximate),
        .result = values_[id.index][0],
        .detail = static_cast<uint32_t>(program_.textures.size())},
       0);
  program_.textures.push_back(texture);
  if (instr.info().is(ir::op_property::kWritesMemory)) program_.writes_shared_state = true;
}

Result<Program> Decode(const ir::Shader& shader, bool traced, std::span<const ir::InstrId> uniform) {
  return Guard([&] { return Decoder(shader, traced, uniform).Run(); });
}

}  // namespace shrike::oracle::flat

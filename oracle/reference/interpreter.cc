#include "oracle/reference/interpreter.h"

#include <algorithm>

namespace shrike::oracle::reference {
namespace {

using Home = GlobalVariable::Home;
using pointer::ElementOf;
using pointer::VariableIndex;

constexpr std::string_view kUndecidedBranch = "undecided branch";
constexpr uint64_t kNoDescriptor = UINT32_MAX;

// The most lanes that a subgroup of the launch has.
uint32_t WidthOf(const Program& program, const Case& launch) {
  const auto [x, y, z] = program.traits.workgroup_size;
  return std::min(launch.subgroup_size, TraitsOf(launch.stage).has_workgroups ? x * y * z : launch.invocations);
}

// An atomic on a texel buffer is one on a storage buffer.
Address::Checked CheckOf(const Variable& variable, const Descriptor& descriptor) {
  using enum Address::Checked;
  if (variable.home == Home::kBuffer) return variable.is_storage_buffer ? kStorageBuffer : kUniformBuffer;
  return descriptor.image && descriptor.image->dim != ImageDim::kBuffer ? kImage : kStorageBuffer;
}

}  // namespace

Interpreter::Interpreter(const Program& program, const Case& launch, std::vector<bool>& ran, Observer* observer)
    : program_(program),
      ran_(ran),
      observer_(observer),
      width_(WidthOf(program, launch)),
      registers_(size_t{program.register_count} * width_) {
  for (const auto& [index, value] : program.constants) std::ranges::fill(row(index), value);
  for (const Variable& variable : program.variables) {
    DescriptorRange& range = descriptors_.emplace_back();
    if (variable.home != Home::kBuffer && variable.home != Home::kOpaque) continue;
    range.first = launch.FindDescriptor(variable.set, variable.binding, 0).value_or(0);
    while (launch.FindDescriptor(variable.set, variable.binding, range.count)) ++range.count;
  }
  FindSharedMemories(launch);
}

void Interpreter::FindSharedMemories(const Case& launch) {
  std::vector<DescriptorRange*> first_users(launch.contents.size());
  for (DescriptorRange& range : descriptors_) {
    for (const Descriptor& descriptor : std::span(launch.descriptors).subspan(range.first, range.count)) {
      if (!descriptor.memory || *descriptor.memory >= first_users.size()) continue;
      DescriptorRange*& first = first_users[*descriptor.memory];
      if (first == nullptr) first = &range;
      if (first != &range) first->shared = range.shared = true;
    }
  }
}

void Interpreter::Start(Subgroup& subgroup) {
  subgroup_ = &subgroup;
  frames_.clear();
  stopped_ = in_doubt_ = 0;
  converged_ = true;
  for (const auto& [index, value] : program_.constants) {
    if (value.arbitrary) std::ranges::generate(row(index), [&] { return Garble(value); });
  }
  Enter(program_.functions.back(), subgroup.launched());
}

void Interpreter::Resume() {
  for (paused_ = false; !paused_ && !frames_.empty();) {
    std::span<const Step>& rest = frames_.back().rest;
    if (rest.empty()) {
      Advance();
      continue;
    }
    const Step& step = rest.front();
    rest = rest.subspan(1);
    step(*this);
  }
}

void Interpreter::SetActive(LaneMask lanes) {
  if (lanes == active_) return;
  active_ = lanes;
  lanes_.clear();
  for (const uint32_t lane : EachLane(lanes)) lanes_.push_back(static_cast<uint8_t>(lane));
}

void Interpreter::StartBlock(Frame& frame) {
  const Block& block = frame.function->blocks[frame.block];
  frame.rest = block.steps;
  if (block.number) ran_[*block.number] = true;
}

void Interpreter::Enter(const Function& function, LaneMask lanes) {
  frames_.push_back({.function = &function, .active = lanes});
  StartBlock(frames_.back());
  SetActive(lanes);
  FollowConvergence(frames_.back(), false);
}

// Lanes stay together until a branch parts them. They are promised to meet again only at the merge block of a construct
// that the whole workgroup entered together, or under SubgroupUniformControlFlowKHR the whole subgroup.
void Interpreter::FollowConvergence(Frame& frame, bool by_back_edge) {
  if (subgroup_->options().device.reconverges) return;
  const bool ends_uniform_construct = std::erase(frame.uniform_merges, frame.block) != 0;
  converged_ = frame.active == subgroup_->launched() && (converged_ || ends_uniform_construct);
  const std::optional<uint32_t> merge = frame.function->blocks[frame.block].merge;
  if (!merge || by_back_edge) return;
  std::erase(frame.uniform_merges, *merge);
  const bool alone = TraitsOf(subgroup_->launch().stage).has_workgroups && subgroup_->subgroup_count() == 1;
  if (converged_ && (alone || program_.subgroup_uniform_control_flow)) frame.uniform_merges.push_back(*merge);
}

// Goes on to the next block, or back to the caller.
void Interpreter::Advance() {
  Frame& frame = frames_.back();
  if (frame.waiting.empty()) {
    CloseDoubts(frame, Extent::kReturn);
    frames_.pop_back();
    if (frames_.empty()) return;
    SetActive(frames_.back().active &= ~stopped_);
    if (active_ == 0) frames_.back().rest = {};
    return;
  }
  const bool by_back_edge = frame.waiting.back().block <= frame.block;
  frame.block = frame.waiting.back().block;
  frame.active = frame.waiting.back().lanes;
  frame.waiting.pop_back();
  StartBlock(frame);
  if (frame.block >= frame.loose_until) frame.loose_until = 0;
  CloseDoubts(frame, frame.block);
  SetActive(frame.active);
  FollowConvergence(frame, by_back_edge);
}

void Interpreter::Take(const Edge& edge, LaneMask lanes) {
  if (lanes == 0) return;
  Frame& frame = frames_.back();
  if (edge.target <= frame.block && !subgroup_->SpendFuel()) Pause();
  if (!edge.phis.empty()) {
    for (const uint32_t lane : EachLane(lanes)) Scatter(edge.phis, lane, Gather(edge.sources, lane));
  }
  const auto place = std::ranges::lower_bound(frame.waiting, edge.target, std::greater(), &Waiting::block);
  if (place != frame.waiting.end() && place->block == edge.target) {
    place->lanes |= lanes;
  } else {
    frame.waiting.insert(place, {edge.target, lanes});
  }
}

void Interpreter::Call(uint32_t function) {
  if (!subgroup_->SpendFuel()) Pause();
  Enter(program_.functions[function], active_);
}

void Interpreter::StopLanes() { stopped_ |= active_; }

void Interpreter::Doubt(LaneMask lanes) {
  // The extent of an open doubt holds all that its lanes can run.
  lanes &= ~in_doubt_ & ~subgroup_->lost();
  if (lanes == 0) return;
  Frame& frame = frames_.back();
  const auto [entry, is_new] = extents_.try_emplace(&frame.function->blocks[frame.block]);
  Extent& extent = entry->second;
  if (is_new) extent = FindExtent(program_, *frame.function, frame.block);
  if (extent.effects.unbounded) return subgroup_->Lose(lanes, kUndecidedBranch);
  subgroup_->MayWrite(lanes, extent.effects.shared, kUndecidedBranch);
  frame.doubts.push_back({&extent, lanes});
  in_doubt_ |= lanes;
}

void Interpreter::CloseDoubts(Frame& frame, uint32_t join) {
  const auto ends = [&](const OpenDoubt& doubt) { return doubt.extent->join == join || join == Extent::kReturn; };
  for (const OpenDoubt& doubt : frame.doubts) {
    if (!ends(doubt)) continue;
    in_doubt_ &= ~doubt.lanes;
    for (const uint32_t lane : EachLane(doubt.lanes)) {
      for (const auto [first, count] : doubt.extent->effects.registers) {
        for (Register index = first; index < first + count; ++index) at(index, lane) = Forget(at(index, lane));
      }
      for (const ByteRange& range : doubt.extent->effects.outputs) subgroup_->Forget(subgroup_->Outputs(lane), range);
    }
  }
  std::erase_if(frame.doubts, ends);
}

void Interpreter::LoosenUntil(uint32_t block) {
  frames_.back().loose_until = std::max(frames_.back().loose_until, block);
}

Tangle Interpreter::QuadTangle() const { return {subgroup_->size(), active_, in_doubt_ | subgroup_->lost()}; }

Tangle Interpreter::SubgroupTangle() const {
  Tangle tangle = QuadTangle();
  if (!subgroup_->for_others()) return tangle;
  const bool in_switch = std::ranges::any_of(frames_, [](const Frame& frame) { return frame.loose_until != 0; });
  const bool promised = program_.maximally_reconverges || (converged_ && active_ == subgroup_->launched());
  if (in_switch || !promised || subgroup_->helpers() != 0 || !subgroup_->packed()) tangle.doubtful = ~LaneMask{0};
  return tangle;
}

bool Interpreter::HasDerivativeGroup(uint32_t lane) {
  const LaneMask quad = LanesBelow(4) << (lane & ~3U);
  if ((active_ & quad) != quad) return false;
  return program_.quad_derivatives || active_ == subgroup_->launched() ||
         (subgroup_->DerivativeGroup(lane) & ~active_) == 0;
}

void Interpreter::Copy(Register to, Register from) {
  const Row target = row(to);
  const Row source = row(from);
  for (const uint32_t lane : lanes_) target[lane] = source[lane];
}

Values Interpreter::Gather(const Registers& registers, uint32_t lane) {
  if (gathered_.size() < registers.size()) gathered_.resize(registers.size());
  for (size_t i = 0; i < registers.size(); ++i) gathered_[i] = at(registers[i], lane);
  return Values(gathered_).first(registers.size());
}

void Interpreter::Scatter(const Registers& registers, uint32_t lane, Values values) {
  for (size_t i = 0; i < registers.size(); ++i) at(registers[i], lane) = values[i];
}

FloatContext Interpreter::Complete(const InstructionContext& instruction) const {
  FloatContext context = instruction.declared;
  context.precision = subgroup_->options().precision;
  context.keeps_infinities = !subgroup_->for_others() || subgroup_->options().keeps_infinities;
  if (!subgroup_->for_others()) return context;
  for (FloatControls& controls : context.controls) {
    controls.preserve_specials &= instruction.bound.preserve_specials;
    controls.preserve_denormals &= instruction.bound.preserve_denormals;
    controls.flush_denormals &= instruction.bound.flush_denormals;
  }
  return context;
}

uint64_t Interpreter::DescriptorIndex(uint64_t pointer) const {
  const uint64_t variable = VariableIndex(pointer);
  if (variable >= descriptors_.size() || ElementOf(pointer) >= descriptors_[variable].count) return kNoDescriptor;
  return descriptors_[variable].first + ElementOf(pointer);
}

Value Interpreter::DescriptorOf(const Value& pointer) const {
  const uint64_t index = (pointer.bits & pointer::kStray) != 0 ? kNoDescriptor : DescriptorIndex(pointer.bits);
  return pointer.exact() ? Value::Exact(index, 64) : Value::Unknown(index, 64);
}

Address Interpreter::Resolve(uint32_t lane, const Value& pointer, bool one_region, bool is_buffer) {
  using enum Address::Doubt;
  const bool stray = (pointer.bits & pointer::kStray) != 0;
  Address address = {.offset = stray ? Address::kOutOfBounds : pointer.bits & UINT32_MAX};
  if (!pointer.exact()) address.doubt = one_region ? kOffset : kRegion;
  if (VariableIndex(pointer.bits) >= program_.variables.size()) return address;

  const Variable& variable = program_.variables[VariableIndex(pointer.bits)];
  const Memory& memory = subgroup_->memory();
  const uint64_t element = ElementOf(pointer.bits);
  switch (variable.home) {
    case Home::kWorkgroup:
      address.region = memory.workgroup();
      address.region.offset = variable.workgroup_bytes.offset;
      address.region.size = variable.workgroup_bytes.size;
      break;
    case Home::kPushConstants:
      address.region = memory.push_constants();
      break;
    case Home::kBuffer:
    case Home::kOpaque:
      // The stray index may be the one that picks the descriptor.
      if (stray && (variable.arrayed || variable.set == kDeviceSet)) break;
      address.region =
          memory.OfDescriptor(DescriptorIndex(pointer.bits), is_buffer ? MemoryClass::kBuffer : MemoryClass::kImage);
      if (subgroup_->launch().robust && address.region.memory != Region::kNowhere)
        address.checked = CheckOf(variable, subgroup_->launch().descriptors[DescriptorIndex(pointer.bits)]);
      break;
    case Home::kInputs:
      address.region = subgroup_->Inputs(lane);
      break;
    case Home::kVertexInputs:
      address.region = subgroup_->VertexInputs(lane, element);
      break;
    case Home::kOutputs:
      address.region = variable.arrayed ? subgroup_->VertexOutputs(lane, element) : subgroup_->Outputs(lane);
      break;
    case Home::kPatchOutputs:
      address.region = subgroup_->PatchOutputs(lane);
      break;
    case Home::kPrimitiveOutputs:
      address.region = subgroup_->PrimitiveOutputs(element);
      break;
    case Home::kPayload:
      address.region = subgroup_->Payload(lane);
      break;
    case Home::kPrivate:
    case Home::kComputed:
      break;
  }
  return address;
}

bool Interpreter::AdmitIndex(uint32_t lane, const Value& index, bool inside, bool writes) {
  if (inside && index.exact()) return true;
  const Address address = {subgroup_->Private(lane), inside ? 0 : Address::kOutOfBounds,
                           index.exact() ? Address::Doubt::kNone : Address::Doubt::kOffset};
  return subgroup_->Admit(lane, address, 0, writes);
}

}  // namespace shrike::oracle::reference

// The stage, and the shader's inputs and outputs. Only compute shaders have a number for each invocation, and with it
// a record of results in a buffer; the others put results in output variables.
#include <array>
#include <utility>

#include "compiler/ir/query.h"
#include "compiler/spirv/slots.h"
#include "fuzz/generate/site.h"

namespace shrike::fuzz {
namespace {

using ir::Mode;
using ir::Op;
using ir::ScalarKind;
using ir::SystemValue;
using ir::TypeId;
using ir::Value;

constexpr uint32_t kInputWords = 16;
constexpr uint32_t kInputVectors = 4;
constexpr uint32_t kMaxStageLocations = 8;
constexpr uint32_t kMaxEmitted = 3;

ir::VarId FindStageVariable(const Site& site, Mode mode, uint32_t offset) {
  for (const ir::VarId var : site.shader.variables.ids()) {
    if (site.shader[var].mode == mode && site.shader[var].offset == offset) return var;
  }
  return {};
}

Value DerefStageVariable(Site& site, const ir::Variable& variable) {
  Value vertex;
  if (variable.mode == Mode::kVertexOutput || variable.mode == Mode::kPrimitiveOutput) vertex = site.ports->invocation;
  if (variable.mode == Mode::kVertexInput) {
    const uint32_t count = site.stage() == Stage::kGeometry ? site.shader.info.input_vertices : 3;
    vertex = site.random.OneIn(2) ? site.pool.Index(count) : site.b.Int(site.random.Below(count));
  }
  return site.b.DerefVar(site.shader.variables.Add(variable), vertex);
}

Mode ModeOfBuiltIn(const spirv::BuiltInSlot& slot, Stage stage, bool input) {
  using enum spirv::BuiltInSlot::Rate;
  if (input) return slot.rate == kVertex && stage != Stage::kFragment ? Mode::kVertexInput : Mode::kInput;
  if (stage == Stage::kMesh) return slot.rate == kVertex ? Mode::kVertexOutput : Mode::kPrimitiveOutput;
  if (stage != Stage::kTessControl) return Mode::kOutput;
  return slot.rate == kPatch ? Mode::kPatchOutput : Mode::kVertexOutput;
}

bool NeedsExtension(const spirv::BuiltInSlot& slot) {
  using enum spv::BuiltIn;
  return slot.offset == slot::kShadingRate || slot.built_in == BaryCoordKHR || slot.built_in == BaryCoordNoPerspKHR;
}

// One that the shader does not have yet, or a variable without a type. Passes know most about the position.
ir::Variable AnyBuiltIn(Site& site, bool input) {
  using enum spirv::BuiltInSlot::Layout;
  ir::TypeTable& types = site.shader.types;
  const bool wants_extension = site.swarm.extensions && site.random.OneIn(2);
  const bool wants_position = !wants_extension && site.random.OneIn(3);
  for (int tries = 0; tries < 64; ++tries) {
    const spirv::BuiltInSlot slot = site.random.Pick(spirv::kBuiltInSlots);
    if (!(input ? slot.read_in : slot.written_in).contains(site.stage()) ||
        (wants_position && tries < 48 && slot.offset != slot::kPosition))
      continue;
    const Mode mode = ModeOfBuiltIn(slot, site.stage(), input);
    if (FindStageVariable(site, mode, slot.offset)) continue;
    // An intersection shader asks for its tmax with an op.
    if (site.stage() == Stage::kIntersection && slot.offset == slot::kRayTmax) continue;
    if (NeedsExtension(slot) ? !site.swarm.extensions : wants_extension && tries < 48) continue;

    const uint32_t length = slot.layout == kSizedByShader ? site.random.Between(1, 3) : slot.words;
    return {.mode = mode, .type = TypeOfSlot(types, slot, slot.kind, length), .offset = slot.offset};
  }
  return {};
}

// At the next free locations, from any component on. It has no type if there is no room.
ir::Variable AtNextLocation(Site& site, Mode mode, ScalarKind kind, ir::Shape shape, uint32_t length = 0) {
  uint32_t& next = IsStageInput(mode) ? site.ports->input_locations : site.ports->output_locations;
  if (next + std::max(length, 1U) > kMaxStageLocations) return {};
  ir::TypeTable& types = site.shader.types;
  const TypeId leaf = types.Vector(types.Scalar(kind, shape.bits), shape.components, 4);
  const uint32_t component = site.random.OneIn(4) ? site.random.Below(5 - shape.components) : 0;
  return {.mode = mode,
          .type = length != 0 ? types.Array(leaf, length, 16) : leaf,
          .offset = LocationOffset(std::exchange(next, next + std::max(length, 1U)), component)};
}

ir::Variable AnyVarying(Site& site, Mode mode) {
  Random& random = site.random;
  const ScalarKind kind = random.Pick({ScalarKind::kFloat, ScalarKind::kFloat, ScalarKind::kInt, ScalarKind::kUint});
  ir::Variable variable = AtNextLocation(site, mode, kind, {site.AnySize(16 | 32), random.Pick({1U, 2U, 3U, 4U, 4U})},
                                         random.OneIn(3) ? random.Between(2, 3) : 0);
  if (site.stage() == Stage::kFragment && mode == Mode::kInput && (kind != ScalarKind::kFloat || random.OneIn(4)))
    variable.interpolation = ir::Interpolation::kFlat;
  else if (site.stage() == Stage::kFragment && mode == Mode::kInput && random.OneIn(6))
    variable.interpolation = ir::Interpolation::kNoPerspective;
  else if (site.stage() == Stage::kFragment && mode == Mode::kInput && site.swarm.extensions && random.OneIn(4))
    variable.interpolation = ir::Interpolation::kPerPrimitive;
  return variable;
}

bool HasOutputs(const Site& site) { return !(kRayStages | Stage::kCompute | Stage::kTask).contains(site.stage()); }

Mode OutputMode(const Site& site) {
  return TraitsOf(site.stage()).shares_outputs ? Mode::kVertexOutput : Mode::kOutput;
}

// Returns a word that differs between invocations.
Value OpenCompute(Site& site) {
  ir::Builder& b = site.b;
  Ports& ports = *site.ports;
  // The widest fill a subgroup of 64 lanes, or spill into a second. They take longer to run.
  const uint32_t width = site.swarm.result_bytes > 128 ? 8
                         : site.random.OneIn(8)        ? site.random.Pick({35, 48, 64, 64, 67, 128})
                                                       : site.random.Pick({2, 3, 4, 4, 5, 8, 8, 8, 16, 32});
  const uint32_t height = width <= 4 && site.random.OneIn(3) ? 2 : 1;
  site.shader.info.workgroup_size = {width, height, 1};
  if (height == 1) {
    ports.invocation = b.LoadSystemValue(SystemValue::kGlobalInvocationId);
  } else {
    const Value row = b.Imul(b.LoadSystemValue(SystemValue::kNumWorkgroups), b.Int(width));
    ports.invocation = b.Iadd(b.Imul(b.LoadSystemValue(SystemValue::kGlobalInvocationId, 1), row),
                              b.LoadSystemValue(SystemValue::kGlobalInvocationId));
  }
  const ir::VarId results = AddResource(site, {.name = "results", .mode = Mode::kStorage});
  ports.record = b.DerefArray(b.DerefMember(b.DerefVar(results, b.Int(0)), 0), ports.invocation);
  ports.results = {{0, site.shader.types.Holding(kWordShape)}};
  ports.digest_output = b.DerefMember(ports.record, 0);
  return ports.invocation;
}

Value OpenGraphics(Site& site) {
  ir::Builder& b = site.b;
  Random& random = site.random;
  ir::ShaderInfo& info = site.shader.info;
  const TypeId word = site.shader.types.Holding(kWordShape);
  if (info.stage == Stage::kTessControl) {
    info.output_vertices = random.Between(2, 4);
    site.ports->invocation =
        b.LoadDeref(DerefStageVariable(site, {.mode = Mode::kInput, .type = word, .offset = slot::kInvocationId}));
  } else if (info.stage == Stage::kGeometry) {
    info.input_vertices = random.Pick({1, 2, 3, 3});
    info.output_vertices = kMaxEmitted;
    info.invocations = random.Between(1, 3);
    site.ports->emitted = b.DerefVar(b.AddLocal(word));
    b.StoreDeref(site.ports->emitted, b.Int(1));
  } else if (kMeshStages.contains(info.stage)) {
    info.workgroup_size = {random.Pick({1U, 2U, 3U, 4U, 8U, 8U, info.stage == Stage::kTask ? 67U : 16U}), 1, 1};
    site.ports->invocation = b.LoadSystemValue(SystemValue::kLocalInvocationIndex);
  }
  if (HasOutputs(site))
    site.ports->digest_output =
        DerefStageVariable(site, AtNextLocation(site, OutputMode(site), ScalarKind::kUint, kWordShape));
  return b.LoadSystemValue(SystemValue::kSubgroupInvocation);
}

// Transform feedback takes some of the outputs that have no gaps, into one of two buffers.
void CaptureOutputs(Site& site) {
  constexpr uint32_t kStride = 256;
  ir::Shader& shader = site.shader;
  std::array<uint32_t, 2> ends = {};
  for (const ir::VarId var : shader.variables.ids()) {
    const ir::Type& type = shader[shader[var].type];
    if (shader[var].mode != Mode::kOutput || !type.is_leaf() || type.bits != 32 || site.random.OneIn(3)) continue;
    const uint32_t buffer = site.random.Below(ends.size());
    shader.info.feedback.push_back({.record_offset = shader[var].offset,
                                    .bytes = type.size,
                                    .buffer = buffer,
                                    .buffer_offset = ends[buffer],
                                    .buffer_stride = kStride});
    ends[buffer] += type.size + 4 * site.random.Below(2);
  }
}

}  // namespace

void OpenShader(Site& site) {
  Random& random = site.random;
  ir::Builder& b = site.b;
  ir::TypeTable& types = site.shader.types;
  const Value lane = site.stage() == Stage::kCompute ? OpenCompute(site) : OpenGraphics(site);
  const TypeId type = types.Struct({{0, types.Array(types.Holding(kWordShape), kInputWords)},
                                    {4 * kInputWords, types.Array(types.Holding({32, 4}), kInputVectors)}});
  const ir::VarId data =
      AddResource(site, {.name = "data", .mode = random.Pick({Mode::kUniform, Mode::kStorage}), .type = type});
  site.ports->data = b.DerefVar(data, b.Int(0));
  site.ports->words = b.DerefMember(site.ports->data, 0);
  site.ports->uniform_words = random.OneIn(4) ? AddConstants(site, Mode::kPush) : site.ports->words;
  site.regions.push_back({site.ports->words});
  site.pool.Add(UniformWord(site));
  if (random.OneIn(8)) {
    site.pool.Add(UniformWord(site));
  } else {
    site.pool.Add(lane);
    for (const Value index : {lane, b.Iadd(lane, b.Int(random.Between(1, 15)))})
      site.pool.Add(b.LoadDeref(b.DerefArray(site.ports->words, b.Iand(index, b.Int(kInputWords - 1)))));
  }
  OpenPayloads(site);
}

bool HasInvocations(const Site& site) { return site.ports != nullptr && site.stage() == Stage::kCompute; }

uint32_t WorkgroupSize(const Site& site) {
  return site.shader.info.workgroup_size[0] * site.shader.info.workgroup_size[1];
}

Value FirstOfWorkgroup(Site& site) {
  ir::Builder& b = site.b;
  Value number = b.LoadSystemValue(SystemValue::kWorkgroupId);
  if (site.shader.info.workgroup_size[1] > 1) {
    const Value row = b.LoadSystemValue(SystemValue::kWorkgroupId, 1);
    number = b.Iadd(number, b.Imul(row, b.LoadSystemValue(SystemValue::kNumWorkgroups)));
  }
  return b.Imul(number, b.Int(WorkgroupSize(site)));
}

Value UniformWord(Site& site) {
  const Value words = site.ports->uniform_words;
  const uint32_t length = site.shader[PointeeOf(site.shader, words).type].length;
  return site.b.LoadDeref(site.b.DerefChild(words, site.random.Below(length)));
}

ir::Operand UniformOperand(Site& site, Sort sort, ir::Shape shape) {
  ValuePool& pool = site.pool;
  const size_t hidden = pool.hidden();
  const size_t values = pool.values().size();
  pool.Hide(values);
  for (int count = shape == kWordShape ? 1 : 2; count > 0; --count) pool.Add(UniformWord(site));
  const ir::Operand operand = pool.Computed(sort, shape);
  pool.Shrink(values);
  pool.Hide(hidden);
  return operand;
}

Value IndexInto(Site& site, Mode mode, uint32_t limit) {
  if (mode != Mode::kPush) return site.pool.Index(limit);
  ir::Builder& b = site.b;
  if (site.ports == nullptr) return b.Int(site.random.Below(limit));
  // Mutations feed anything into an index that has its mask second, and leave this one alone.
  return b.Umin(b.Int(limit - 1), b.Iand(b.Int(7), UniformWord(site)));
}

Value LoadInputVector(Site& site, ir::Operand choice) {
  ir::Builder& b = site.b;
  const Value index = b.Iand(b.Convert(Op::kU2u, choice, 32), b.Int(kInputVectors - 1));
  return b.LoadDeref(b.DerefArray(b.DerefMember(site.ports->data, 1), index));
}

Value OwnPixel(Site& site) {
  ir::TypeTable& types = site.shader.types;
  ir::VarId var = FindStageVariable(site, Mode::kInput, slot::kPosition);
  const TypeId type = types.Vector(types.Scalar(ScalarKind::kFloat, 32), 4);
  if (!var) var = site.shader.variables.Add({.mode = Mode::kInput, .type = type, .offset = slot::kPosition});
  return site.b.Convert(Op::kF2i, ir::Channels(site.b.LoadDeref(site.b.DerefVar(var)), 0, 2), 32);
}

bool Output(Site& site, Value value) {
  if (site.ports == nullptr) return false;
  ir::Builder& b = site.b;
  ir::TypeTable& types = site.shader.types;
  const ir::Shape shape = b.shape(value);
  const Sort sort = site.pool.known(value).sort;
  const ScalarKind kind = sort == Sort::kBits || shape.bits < 16 ? ScalarKind::kUint : ScalarKind::kFloat;
  const ir::Shape stored(shape.bits == 1 ? 32 : shape.bits, shape.components);
  Value place;
  if (site.stage() == Stage::kCompute) {
    std::vector<ir::Member>& results = site.ports->results;
    const uint32_t bytes = std::max(stored.bits / 8, 4);
    const uint32_t offset = (results.back().offset + types[results.back().type].size + bytes - 1) / bytes * bytes;
    if (offset >= site.swarm.result_bytes) return false;
    place = b.DerefMember(site.ports->record, results.size());
    results.push_back({offset, types.Vector(types.Scalar(kind, stored.bits), stored.components)});
  } else if (!HasOutputs(site)) {
    return false;
  } else {
    // The few locations are kept for what cannot be folded into the digest.
    if (stored.bits == 8 || stored.bits == 64 || (sort == Sort::kBits && site.ports->output_locations > 2))
      return false;
    const ir::Variable variable = AtNextLocation(site, OutputMode(site), kind, stored);
    if (!variable.type) return false;
    place = DerefStageVariable(site, variable);
  }
  b.StoreDeref(place, shape.bits == 1 ? b.Convert(Op::kB2i, value, 32) : value);
  return true;
}

void OutputDigest(Site& site) {
  site.b.StoreDeref(site.ports->digest_output, ReadCell(site, 0));
  if (site.stage() == Stage::kGeometry) site.b.Emit(Op::kEmitVertex, ir::kNoResult, {});
  PassResultsOn(site);
}

void CloseShader(Site& site) {
  // Vertex shaders go without, since drivers are given those, and without feedback buffers.
  if ((site.stage() == Stage::kTessEval || site.stage() == Stage::kGeometry) && site.random.OneIn(2))
    CaptureOutputs(site);
  if (site.stage() != Stage::kCompute) return;
  ir::Shader& shader = site.shader;
  const TypeId record = shader.types.Struct(site.ports->results);
  shader[shader.variables.ids().front()].type =
      shader.types.Struct({{0, shader.types.Array(record, 0, (shader[record].size + 7) / 8 * 8)}});
}

bool StageInput(Site& site) {
  if (site.ports == nullptr) return false;
  Random& random = site.random;
  ir::Builder& b = site.b;
  if (site.stage() == Stage::kCompute || (kMeshStages.contains(site.stage()) && !random.OneIn(4))) {
    if (!random.OneIn(4)) return false;
    const auto value = static_cast<SystemValue>(random.Below(Info(ir::Attribute::kValue).max + 1));
    site.pool.Add(b.LoadSystemValue(value, value <= SystemValue::kGlobalInvocationId ? random.Below(3) : 0));
    return true;
  }
  const bool per_vertex = site.stage() == Stage::kTessControl || site.stage() == Stage::kGeometry ||
                          (site.stage() == Stage::kTessEval && random.OneIn(2)) ||
                          (site.stage() == Stage::kFragment && site.swarm.extensions && random.OneIn(3));
  const bool has_locations = !(kMeshStages | kRayStages).contains(site.stage());
  const ir::Variable variable = !has_locations || random.OneIn(3)
                                    ? AnyBuiltIn(site, true)
                                    : AnyVarying(site, per_vertex ? Mode::kVertexInput : Mode::kInput);
  if (!variable.type) return false;
  const Value root = DerefStageVariable(site, variable);
  site.regions.push_back({root});
  LoadFrom(site, {root});
  const ir::Type& type = site.shader[variable.type];
  const bool varies = site.stage() == Stage::kFragment && variable.offset >= kBuiltInBytes &&
                      variable.mode == Mode::kInput && variable.interpolation != ir::Interpolation::kFlat &&
                      variable.interpolation != ir::Interpolation::kPerPrimitive;
  if (varies && type.is_leaf() && random.OneIn(2))
    site.pool.Add(b.Emit(Op::kInterpolateDeref, type.shape(),
                         {root, b.Fmul(site.pool.Constant(Sort::kDyadic, {32, 2}), b.Float(0.0625))}));
  return true;
}

bool StageOutput(Site& site) {
  if (site.ports == nullptr || !HasOutputs(site)) return false;
  ir::Builder& b = site.b;
  const Mode shared = site.stage() == Stage::kMesh ? Mode::kPrimitiveOutput : Mode::kPatchOutput;
  const bool is_shared = TraitsOf(site.stage()).shares_outputs && site.random.OneIn(3);
  const ir::Variable variable =
      site.random.OneIn(2) ? AnyBuiltIn(site, false) : AnyVarying(site, is_shared ? shared : OutputMode(site));
  if (!variable.type) return false;
  Region region = {DerefStageVariable(site, variable), true, Sort::kDyadic};
  if (variable.mode == Mode::kPatchOutput) {
    const size_t values = site.pool.values().size();
    const ir::NodeId first_only = b.PushIf(b.Ieq(site.ports->invocation, b.Int(0)));
    FillAndAdd(site, region);
    b.Pop(first_only);
    site.pool.Shrink(values);
    site.regions.pop_back();
    return true;
  }
  if (site.stage() == Stage::kMesh) {
    // A mesh shader may not read what it wrote.
    FillAndAdd(site, region);
    site.regions.pop_back();
    return true;
  }
  if (variable.mode == Mode::kVertexOutput)
    region.neighbour =
        b.DerefVar(site.shader[region.root].attrs.var, site.pool.Index(site.shader.info.output_vertices));
  FillAndAdd(site, region);
  if (site.random.OneIn(2)) ExchangeOverBarrier(site);
  // Emitting a vertex makes it undefined again.
  if (site.stage() == Stage::kGeometry) site.regions.pop_back();
  return true;
}

// The count starts at one, which leaves room for the digest's vertex.
bool EmitVertex(Site& site) {
  if (site.ports == nullptr || site.stage() != Stage::kGeometry) return false;
  ir::Builder& b = site.b;
  const ir::Operand word = site.pool.Integer();
  const Value count = b.LoadDeref(site.ports->emitted);
  const ir::NodeId has_room = b.PushIf(b.Ult(count, b.Int(kMaxEmitted)));
  b.StoreDeref(site.ports->emitted, b.Iadd(count, b.Int(1)));
  b.StoreDeref(site.ports->digest_output, word);
  b.Emit(Op::kEmitVertex, ir::kNoResult, {});
  b.Pop(has_room);
  if (site.random.OneIn(2)) b.Emit(Op::kEndPrimitive, ir::kNoResult, {});
  return true;
}

bool PrintWord(Site& site) {
  if (site.ports == nullptr || site.repeats > 4) return false;
  constexpr uint32_t kFormatId = 1;
  site.shader.info.print_formats = {{kFormatId, "%u"}};
  for (const ir::Operand word : {ir::Operand(site.b.Int(kFormatId)), site.pool.Integer()})
    site.b.Emit(Op::kPrint, ir::kNoResult, {word});
  return true;
}

}  // namespace shrike::fuzz

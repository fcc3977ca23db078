// Task, mesh and ray tracing shaders, whose results are a mesh, a payload, or what they pass to the shaders they call.
#include "compiler/ir/query.h"
#include "fuzz/generate/site.h"

namespace shrike::fuzz {
namespace {

using ir::Mode;
using ir::Op;
using ir::ScalarKind;
using ir::TypeId;
using ir::Value;

// Vulkan promises no more for the attributes of a hit.
constexpr uint32_t kMaxPayloadBytes = 32;

// A word, and then a few members without gaps between them.
TypeId AnyPayloadType(Site& site) {
  ir::TypeTable& types = site.shader.types;
  Random& random = site.random;
  std::vector<ir::Member> members = {{0, types.Holding(kWordShape)}};
  for (uint32_t end = 4, count = random.Between(1, 3); count > 0 && end < kMaxPayloadBytes; --count) {
    const uint32_t words = random.Between(1, std::min(4U, (kMaxPayloadBytes - end) / 4));
    const TypeId scalar = types.Scalar(random.Pick({ScalarKind::kUint, ScalarKind::kInt, ScalarKind::kFloat}), 32);
    members.push_back({end, random.OneIn(3) ? types.Array(scalar, words) : types.Vector(scalar, words)});
    end += 4 * words;
  }
  return types.Struct(members);
}

Value Declare(Site& site, Mode mode, TypeId type, uint32_t offset = 0) {
  return site.b.DerefVar(site.shader.variables.Add({.mode = mode, .type = type, .offset = offset}));
}

// The first member takes the digest. `neighbour` is the same record of another invocation, if there is one.
void UseAsResults(Site& site, Value record, Value neighbour = {}) {
  ir::Builder& b = site.b;
  site.ports->record = record;
  site.ports->digest_output = b.DerefMember(record, 0);
  const uint32_t members = site.shader[ir::PointeeOf(site.shader, record).type].num_children();
  for (uint32_t i = 1; i < members; ++i) {
    const Region region = {.root = b.DerefMember(record, i),
                           .writable = true,
                           .floats = Sort::kDyadic,
                           .neighbour = neighbour ? b.DerefMember(neighbour, i) : Value{}};
    FillAndAdd(site, region);
  }
}

void OpenTask(Site& site) {
  ir::Builder& b = site.b;
  const TypeId record = AnyPayloadType(site);
  const Value payload = Declare(site, Mode::kPayload, site.shader.types.Array(record, WorkgroupSize(site)));
  UseAsResults(site, b.DerefArray(payload, site.ports->invocation),
               b.DerefArray(payload, site.pool.Index(WorkgroupSize(site))));
}

// Each invocation makes one vertex and one primitive.
void OpenMesh(Site& site) {
  ir::Builder& b = site.b;
  ir::ShaderInfo& info = site.shader.info;
  const uint32_t corners = site.random.Between(1, 3);
  const uint32_t size = WorkgroupSize(site);
  info.modes = {std::array{"OutputPoints", "OutputLinesEXT", "OutputTrianglesEXT"}[corners - 1]};
  info.output_vertices = size + site.random.Below(2);
  info.output_primitives = size + site.random.Below(2);
  b.Emit(Op::kSetMeshSize, ir::kNoResult, {b.Const({32, 2}, {size, size})});
  std::vector<ir::Operand> indices(corners);
  for (ir::Operand& index : indices) index = site.pool.Index(size);
  const ir::VarId var = site.shader.variables.Add({.mode = Mode::kPrimitiveOutput,
                                                   .type = site.shader.types.Holding(ir::Shape(32, corners)),
                                                   .offset = slot::kPrimitiveIndices});
  b.StoreDeref(b.DerefVar(var, site.ports->invocation), corners == 1 ? indices.front() : b.Vec(indices));
  if (site.random.OneIn(2)) site.regions.push_back({Declare(site, Mode::kPayload, AnyPayloadType(site))});
}

void OpenRayStage(Site& site) {
  const bool is_called = kStagesWithPayload.contains(site.stage());
  const Value record = Declare(site, is_called ? Mode::kPayload : Mode::kCallData, AnyPayloadType(site));
  if (is_called) LoadFrom(site, {record});
  UseAsResults(site, record);
  if ((Stage::kAnyHit | Stage::kClosestHit).contains(site.stage()) && site.random.OneIn(2))
    site.regions.push_back({Declare(site, Mode::kInput, AnyPayloadType(site), slot::kHitAttributes)});
}

// Later calls have no entry in the log. One is kept for the digest.
bool TakeCalls(Site& site) {
  if (site.ports->calls + site.repeats >= call_log::kEntries) return false;
  site.ports->calls += site.repeats;
  return true;
}

Value ReportAt(Site& site, ir::Operand distance) {
  return site.b.Emit(Op::kReportHit, kWordShape, {site.ports->record, distance, site.pool.Index(128)});
}

Value CurrentTmax(Site& site) { return site.b.Emit(Op::kRayTmax, kWordShape, {}); }

}  // namespace

void OpenPayloads(Site& site) {
  if (site.stage() == Stage::kTask) OpenTask(site);
  if (site.stage() == Stage::kMesh) OpenMesh(site);
  if (kRayStages.contains(site.stage())) OpenRayStage(site);
}

void PassResultsOn(Site& site) {
  ir::Builder& b = site.b;
  if (site.stage() == Stage::kTask)
    b.Emit(Op::kLaunchMeshes, ir::kNoResult, {b.Iand(site.pool.Integer({32, 3}), b.Int(7))});
  if (site.stage() == Stage::kRayGeneration) b.Emit(Op::kCallShader, ir::kNoResult, {site.ports->record, b.Int(0)});
  if (site.stage() == Stage::kIntersection) ReportAt(site, CurrentTmax(site));
}

bool CallShader(Site& site) {
  const bool traces = kTracingStages.contains(site.stage()) && site.random.OneIn(2);
  if (site.ports == nullptr || !(kTracingStages | Stage::kCallable).contains(site.stage()) || !TakeCalls(site))
    return false;
  ir::Builder& b = site.b;
  const Value data = Declare(site, Mode::kCallData, AnyPayloadType(site));
  const Region region = {.root = data, .writable = true, .floats = Sort::kDyadic, .transient = true};
  FillAndAdd(site, region);
  if (traces) {
    const Ray ray = AnyRay(site);
    b.Emit(Op::kTraceRay, ir::kNoResult, {data, ray.scene, ray.flags, site.pool.Integer({32, 4}), ray.start, ray.end});
  } else {
    b.Emit(Op::kCallShader, ir::kNoResult, {data, site.pool.Index(4)});
  }
  AccessRegion(site, region);
  return true;
}

bool ReportHit(Site& site) {
  if (site.ports == nullptr || site.stage() != Stage::kIntersection || !TakeCalls(site)) return false;
  site.b.StoreDeref(site.ports->digest_output, site.pool.Integer());
  site.pool.Add(CurrentTmax(site), {});
  site.pool.Add(ReportAt(site, site.pool.Get(Sort::kDyadic, kWordShape)), {});
  site.pool.Add(CurrentTmax(site), {});
  return true;
}

bool EndAnyHit(Site& site) {
  if (site.stage() != Stage::kAnyHit || site.ports == nullptr || !site.may_return) return false;
  ir::Builder& b = site.b;
  const ir::NodeId branch = b.PushIf(b.Ieq(site.pool.Index(4), b.Int(1)));
  OutputDigest(site);
  b.Emit(site.random.Pick({Op::kIgnoreHit, Op::kEndRay}), ir::kNoResult, {});
  b.Pop(branch);
  site.left = true;
  return true;
}

}  // namespace shrike::fuzz

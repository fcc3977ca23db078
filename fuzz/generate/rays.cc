// Rays, and queries of where they meet a scene.
#include "fuzz/generate/site.h"
#include "runtime/device/ray.h"

namespace shrike::fuzz {
namespace {

using ir::Op;
using ir::Value;

Value DeclareScene(Site& site) {
  if (!site.ports->scene) {
    site.ports->scene = AddResource(
        site,
        {.mode = ir::Mode::kImage, .type = site.shader.types.Holding(kWordShape), .usage = ir::ImageUsage::kScene});
  }
  return site.b.LoadDeref(site.b.DerefVar(site.ports->scene, site.b.Int(0)));
}

Value Ask(Site& site, Op op, Value query, RayValue value) {
  const RayValueTraits& traits = TraitsOf(value);
  return site.b.Emit(op, ir::Shape(32, traits.components), {query},
                     {.index = site.random.Below(traits.vectors), .query = value});
}

// Of a triangle. Which of two is met first may be unknown, so the answer decides nothing.
void AskAnything(Site& site, Op op, Value query) {
  const RayValueTraits& traits = TraitsOf(static_cast<RayValue>(site.random.Below(kRayValueNames.size())));
  if (traits.of == RayValueTraits::Of::kCandidate && op == Op::kQueryCommitted) return;
  if (traits.of == RayValueTraits::Of::kRay) op = Op::kQueryCandidate;
  Value answer = Ask(site, op, query, traits.value);
  if (traits.scalar != RayValueTraits::Scalar::kFloat) answer = site.b.Convert(Op::kU2f, answer, 32);
  Output(site, site.pool.Note(answer, {Sort::kLoose}));
}

}  // namespace

Ray AnyRay(Site& site) {
  ir::Builder& b = site.b;
  Random& random = site.random;
  const auto with = [&](Value vector, double limit) {
    return b.Vec(std::array<ir::Operand, 4>{ir::Channel(vector, 0), ir::Channel(vector, 1), ir::Channel(vector, 2),
                                            b.Float(limit)});
  };
  // From -7.5 to 7.5, and never zero.
  const auto small = [&] {
    return b.Fadd(b.Convert(Op::kU2f, b.Iand(site.pool.Integer({32, 3}), b.Int(15)), 32), b.Float(-7.5));
  };
  const uint32_t flags = random.Pick({0U, ray_flag::kOpaque, ray_flag::kNotOpaque}) |
                         random.Pick({0U, ray_flag::kEndsAtFirstHit}) |
                         random.Pick({0U, 0U, ray_flag::kCullBack, ray_flag::kCullFront});
  return {DeclareScene(site), b.Int(flags), with(small(), random.Pick({0.0, 0.125})),
          with(small(), random.Pick({4.0, 1000.0}))};
}

// One step of a traversal. A candidate is looked at, and perhaps committed.
bool QueryRay(Site& site) {
  if (site.ports == nullptr || site.repeats > 2) return false;
  ir::Builder& b = site.b;
  Random& random = site.random;
  ir::TypeTable& types = site.shader.types;
  const bool is_array = random.OneIn(4);
  const ir::TypeId word = types.Holding(kWordShape);
  Value query = b.DerefVar(
      site.shader.variables.Add({.mode = ir::Mode::kRayQuery, .type = is_array ? types.Array(word, 2) : word}));
  if (is_array) query = b.DerefArray(query, site.pool.Index(2));
  const auto is = [&](Op op, uint32_t type) { return b.Ieq(Ask(site, op, query, RayValue::kType), b.Int(type)); };
  const Ray ray = AnyRay(site);
  const Value mask = random.OneIn(2) ? b.Int(0xff) : site.pool.Index(256);
  b.Emit(Op::kQueryStart, ir::kNoResult, {query, ray.scene, ray.flags, mask, ray.start, ray.end});
  const Value before = Ask(site, Op::kQueryCommitted, query, RayValue::kType);
  const Value has_candidate = b.Ine(b.Emit(Op::kQueryProceed, kWordShape, {query}), b.Int(0));

  const ir::NodeId candidate = b.PushIf(has_candidate);
  const ir::NodeId triangle = b.PushIf(is(Op::kQueryCandidate, 0));
  AskAnything(site, Op::kQueryCandidate, query);
  if (!random.OneIn(4)) b.Emit(Op::kQueryCommit, ir::kNoResult, {query, {}});
  b.PushElse(triangle);
  b.Emit(Op::kQueryCommit, ir::kNoResult, {query, Ask(site, Op::kQueryCandidate, query, RayValue::kTmin)});
  b.Pop(triangle);
  if (random.OneIn(3)) b.Emit(Op::kQueryStop, ir::kNoResult, {query});
  b.Pop(candidate);

  const Value after = Ask(site, Op::kQueryCommitted, query, RayValue::kType);
  const ir::NodeId hit = b.PushIf(b.Ieq(after, b.Int(1)));
  AskAnything(site, Op::kQueryCommitted, query);
  b.Pop(hit);
  site.pool.Add(b.Iadd(before, after));
  return true;
}

}  // namespace shrike::fuzz

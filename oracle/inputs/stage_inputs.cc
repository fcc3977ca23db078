// Input records. Declared inputs get seeded values first; then the built-ins are set to what one draw could give.
#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "oracle/inputs/launch.h"
#include "oracle/inputs/rays.h"
#include "oracle/inputs/textures.h"

namespace shrike::oracle {
namespace {

constexpr uint32_t kDistances = 16;  // ClipDistance, then CullDistance.
constexpr uint32_t kTessLevels = 6;  // Outer, then inner.
constexpr uint32_t kFirstJoinedQuad = 5;

class InputTable {
 public:
  InputTable(CaseBuilder& builder, uint32_t records, std::span<const StageInput> inputs)
      : builder_(builder), inputs_(inputs), records_(records) {
    std::vector<DataField> fields;
    for (const StageInput& input : inputs) fields.push_back({input.offset, input.type});
    table_ = AddRecordTable(builder, records, fields);
  }

  RecordTable table() const { return table_; }
  uint32_t records() const { return records_; }

  void SetWord(uint32_t record, uint32_t slot, uint32_t word) { builder_.Store(At(record, slot), 32, word); }
  void SetFloat(uint32_t record, uint32_t slot, double number) {
    builder_.Store(At(record, slot), 32, FloatBits(number, 32));
  }
  void SetWords(uint32_t first, uint32_t count, uint32_t slot, uint32_t word) {
    for (uint32_t i = 0; i < count; ++i) SetWord(first + i, slot, word);
  }
  void SetAffine(uint32_t first, uint32_t slot, double base) {
    builder_.StoreAffine(At(first, slot), table_.stride, 32, base, 1.0 / 64);
  }

  void Fill(uint32_t record) {
    for (const StageInput& input : inputs_) builder_.Fill(At(record, input.offset), input.type);
  }
  void FillQuad(uint32_t first) {
    for (const StageInput& input : inputs_)
      builder_.FillQuad(At(first, input.offset), table_.stride, input.type, input.flat);
  }
  void Copy(uint32_t from, uint32_t to) {
    uint8_t* bytes = builder_.launch().contents[table_.memory].data();
    std::copy_n(bytes + At(from, 0).offset, table_.stride, bytes + At(to, 0).offset);
  }
  // Makes two quads parts of one primitive: what is constant within both becomes the same in both.
  void JoinQuads(uint32_t from, uint32_t to) {
    const Bytes& bytes = builder_.launch().contents[table_.memory];
    const auto word = [&](uint32_t record, uint32_t slot) { return LoadBits(bytes, At(record, slot).offset, 4); };
    const auto constant = [&](uint32_t first, uint32_t slot) {
      return std::ranges::all_of(std::array{1U, 2U, 3U},
                                 [&](uint32_t i) { return word(first + i, slot) == word(first, slot); });
    };
    for (uint32_t slot = 0; slot < table_.stride; slot += 4) {
      if (constant(from, slot) && constant(to, slot)) SetWords(to, 4, slot, static_cast<uint32_t>(word(from, slot)));
    }
  }

 private:
  Place At(uint32_t record, uint32_t slot) const { return {table_.memory, uint64_t{record} * table_.stride + slot}; }

  CaseBuilder& builder_;
  std::span<const StageInput> inputs_;
  uint32_t records_;
  RecordTable table_;
};

// A built-in index: 0 when the recipe's integers are.
uint32_t SmallIndex(CaseBuilder& builder, uint32_t count) {
  count = std::min<uint32_t>(count, builder.recipe().highest_integer + 1);
  return builder.random().Below(builder.numbers().IndexCount(count));
}

// An indexed draw may shade a vertex more than once, so indices repeat where they must stay small.
void FillVertices(CaseBuilder& builder, InputTable& table) {
  const uint32_t instances = builder.numbers().IndexCount(builder.recipe().varied ? 3 : 1);
  const uint32_t per_instance = (table.records() + instances - 1) / instances;
  const uint32_t vertices = builder.numbers().IndexCount(per_instance);
  const bool has_bases = builder.recipe().varied && builder.numbers().IndexCount(64) == 64;
  const uint32_t base_vertex = has_bases ? builder.random().Below(4) : 0;
  const uint32_t base_instance = has_bases ? builder.random().Below(4) : 0;
  for (uint32_t i = 0; i < table.records(); ++i) {
    table.Fill(i);
    table.SetWord(i, slot::kVertexIndex, base_vertex + i % vertices);
    table.SetWord(i, slot::kInstanceIndex, base_instance + i / per_instance);
  }
  table.SetWords(0, table.records(), slot::kBaseVertex, base_vertex);
  table.SetWords(0, table.records(), slot::kBaseInstance, base_instance);
  table.SetWords(0, table.records(), slot::kDrawIndex, SmallIndex(builder, 4));
}

// A bit for each helper. A quad has at least one covered pixel, and exactly one if the recipe wants one invocation.
uint32_t ChooseHelpers(CaseBuilder& builder) {
  if (builder.recipe().invocations == 1) return 0b1110;
  return builder.random().OneIn(3) ? builder.random().Below(0b1111) : 0;
}

// Each only for a shader that has it, so that the cases of others stay the same.
void SetNewerFragmentInputs(CaseBuilder& builder, InputTable& table, uint32_t first) {
  Random& random = builder.random();
  for (const StageInput& input : builder.interface().inputs) {
    // Two bits for each axis give the logarithm of the fragment's size.
    if (input.offset == slot::kShadingRate) table.SetWords(first, 4, input.offset, random.Pick({0, 1, 4, 5, 6, 9, 10}));
    if (input.offset != slot::kBaryCoord && input.offset != slot::kBaryCoordNoPerspective) continue;
    const double u = random.Between(2, 12) / 32.0;
    const double v = random.Between(2, 12) / 32.0;
    for (uint32_t lane = 0; lane < 4; ++lane) {
      const std::array weights = {u + (lane & 1) / 32.0, v + (lane >> 1) / 64.0};
      table.SetFloat(first + lane, input.offset, weights[0]);
      table.SetFloat(first + lane, input.offset + 4, weights[1]);
      table.SetFloat(first + lane, input.offset + 8, 1 - weights[0] - weights[1]);
    }
  }
}

void FillQuad(CaseBuilder& builder, InputTable& table, uint32_t first, uint32_t x, uint32_t y) {
  Random& random = builder.random();
  table.FillQuad(first);
  const auto below_one = [&] { return random.Between(2, 28) / 32.0; };
  for (const uint32_t slot : {slot::kPosition + 8, slot::kPosition + 12, slot::kPointCoord, slot::kPointCoord + 4}) {
    table.SetAffine(first, slot, below_one());
  }
  for (uint32_t i = 0; i < kDistances; ++i) table.SetAffine(first, slot::kClipDistance + 4 * i, below_one());
  table.SetWords(first, 4, slot::kFrontFacing, random.Below(2));
  for (const uint32_t slot : {slot::kPrimitiveId, slot::kLayer, slot::kViewportIndex}) {
    table.SetWords(first, 4, slot, SmallIndex(builder, 4));
  }
  const uint32_t helpers = ChooseHelpers(builder);
  SetNewerFragmentInputs(builder, table, first);
  for (uint32_t lane = 0; lane < 4; ++lane) {
    const uint32_t record = first + lane;
    const uint32_t helper = helpers >> lane & 1;
    table.SetFloat(record, slot::kPosition, x + (lane & 1) + 0.5);
    table.SetFloat(record, slot::kPosition + 4, y + (lane >> 1) + 0.5);
    table.SetFloat(record, slot::kSamplePosition, 0.5);
    table.SetFloat(record, slot::kSamplePosition + 4, 0.5);
    table.SetWord(record, slot::kSampleId, 0);
    table.SetWord(record, slot::kSampleMask, 1 - helper);
    table.SetWord(record, slot::kHelperInvocation, helper);
  }
}

// No two quads cover the same pixels. The tamest launch has the quad at the origin.
void FillFragments(CaseBuilder& builder, InputTable& table) {
  constexpr uint32_t kSide = kFramebufferSide / 2;
  std::array<uint32_t, size_t{kSide} * kSide> places = {};
  std::ranges::generate(places, [next = 0U]() mutable { return next++; });
  for (uint32_t quad = 0; quad < table.records() / 4; ++quad) {
    if (table.records() > 4) std::swap(places.at(quad), places[quad + builder.random().Below(places.size() - quad)]);
    FillQuad(builder, table, 4 * quad, places[quad] % kSide * 2, places[quad] / kSide * 2);
    // A derivative needs uniform control flow over its whole primitive, so one primitive has several quads.
    if (quad > kFirstJoinedQuad && quad < kDefaultSubgroupSize / 4) table.JoinQuads(4 * kFirstJoinedQuad, 4 * quad);
  }
}

void SetTessCoord(CaseBuilder& builder, InputTable& table, uint32_t record) {
  Random& random = builder.random();
  const bool triangle = builder.interface().triangle_domain;
  const int32_t margin = builder.recipe().varied ? 0 : 1;
  const int32_t u = random.Between(margin, 16 - 2 * margin);
  const int32_t v = random.Between(margin, 16 - margin - (triangle ? u : 0));
  table.SetFloat(record, slot::kTessCoord, u / 16.0);
  table.SetFloat(record, slot::kTessCoord + 4, v / 16.0);
  table.SetFloat(record, slot::kTessCoord + 8, triangle ? (16 - u - v) / 16.0 : 0);
}

// The invocations of a primitive share all but their InvocationId and TessCoord.
void FillPrimitives(CaseBuilder& builder, InputTable& table) {
  const Case& launch = builder.launch();
  for (uint32_t record = 0; record < table.records(); ++record) {
    const uint32_t invocation = record % launch.invocations_per_primitive;
    if (invocation == 0) {
      table.Fill(record);
      table.SetWord(record, slot::kPrimitiveId, record / launch.invocations_per_primitive);
      table.SetWord(record, slot::kPatchVertices, launch.vertices_per_primitive);
      for (uint32_t i = 0; i < kTessLevels; ++i) {
        table.SetFloat(record, slot::kTessLevelOuter + 4 * i, builder.random().Between(2, 16) / 2.0);
      }
    } else {
      table.Copy(record - 1, record);
    }
    table.SetWord(record, slot::kInvocationId, invocation);
    if (launch.stage == Stage::kTessEval) SetTessCoord(builder, table, record);
  }
}

void SetRay(CaseBuilder& builder, InputTable& table, uint32_t record) {
  Random& random = builder.random();
  const auto [to_world, to_object] = SeededTransforms(random);
  for (uint32_t i = 0; i < to_world.size(); ++i) {
    table.SetFloat(record, slot::kObjectToWorld + 4 * i, to_world[i]);
    table.SetFloat(record, slot::kWorldToObject + 4 * i, to_object[i]);
  }
  for (const auto& [world, object] : {std::pair(slot::kWorldRayOrigin, slot::kObjectRayOrigin),
                                      std::pair(slot::kWorldRayDirection, slot::kObjectRayDirection)}) {
    std::array<double, 3> vector = {};
    std::ranges::generate(vector, [&] { return builder.numbers().SmallFloat(); });
    for (uint32_t row = 0; row < 3; ++row) {
      double sum = world == slot::kWorldRayOrigin ? to_object[9 + row] : 0;
      for (uint32_t column = 0; column < 3; ++column) sum += to_object[3 * column + row] * vector[column];
      table.SetFloat(record, world + 4 * row, vector[row]);
      table.SetFloat(record, object + 4 * row, sum);
    }
  }
  table.SetFloat(record, slot::kRayTmin, random.Between(0, 2) / 32.0);
  table.SetFloat(record, slot::kRayTmax, random.Between(2, 64) / 4.0);
  table.SetWord(record, slot::kRayFlags, random.Pick({0, 0, 1, 2, 4, 16}));
  table.SetWord(record, slot::kCullMask, random.Pick({0xff, 0xff, 1, 0x0e}));
}

// The rays are launched in rows as wide as the framebuffer.
void FillRays(CaseBuilder& builder, InputTable& table) {
  constexpr uint32_t kFrontFacingTriangle = 0xfe;
  const uint32_t width = std::min(table.records(), kFramebufferSide);
  for (uint32_t record = 0; record < table.records(); ++record) {
    table.Fill(record);
    const std::array launch = {record % width, record / width, 0U, width, table.records() / width, 1U};
    for (uint32_t i = 0; i < launch.size(); ++i) table.SetWord(record, slot::kLaunchId + 4 * i, launch[i]);
    SetRay(builder, table, record);
    for (const uint32_t slot :
         {slot::kPrimitiveId, slot::kInstanceId, slot::kInstanceCustomIndex, slot::kGeometryIndex})
      table.SetWord(record, slot, SmallIndex(builder, 4));
    table.SetWord(record, slot::kHitKind, kFrontFacingTriangle + builder.random().Below(2));
  }
}

RecordTable AddVertexInputs(CaseBuilder& builder) {
  const Case& launch = builder.launch();
  const uint32_t primitives = launch.invocations / launch.invocations_per_primitive;
  InputTable table(builder, primitives * launch.vertices_per_primitive, builder.interface().vertex_inputs);
  for (uint32_t record = 0; record < table.records(); ++record) {
    for (uint32_t slot = slot::kPosition; slot < slot::kTessLevelOuter; slot += 4) {
      table.SetFloat(record, slot, builder.numbers().SmallFloat());
    }
    table.Fill(record);
    table.SetFloat(record, slot::kPointSize, builder.random().Between(2, 8) / 2.0);
  }
  return table.table();
}

}  // namespace

void AddStageInputs(CaseBuilder& builder) {
  Case& launch = builder.launch();
  if (!TraitsOf(launch.stage).has_inputs) return;
  InputTable table(builder, builder.InvocationCount(), builder.interface().inputs);
  launch.inputs = table.table();
  if (launch.stage == Stage::kVertex) {
    FillVertices(builder, table);
  } else if (launch.stage == Stage::kFragment) {
    FillFragments(builder, table);
    if (!builder.interface().vertex_inputs.empty()) {
      launch.invocations_per_primitive = 4;
      launch.vertices_per_primitive = 3;
      launch.vertex_inputs = AddVertexInputs(builder);
    }
  } else if (kMeshStages.contains(launch.stage)) {
    table.SetWords(0, table.records(), slot::kDrawIndex, SmallIndex(builder, 4));
  } else if (kRayStages.contains(launch.stage)) {
    FillRays(builder, table);
  } else {
    FillPrimitives(builder, table);
    launch.vertex_inputs = AddVertexInputs(builder);
  }
  table.SetWords(0, table.records(), slot::kViewIndex, SmallIndex(builder, 2));
  table.SetWords(0, table.records(), slot::kDeviceIndex, 0);
}

}  // namespace shrike::oracle

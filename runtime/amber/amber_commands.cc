// AmberScript's commands that act when the script runs: RUN, CLEAR, CLEAR_COLOR, COPY and EXPECT.
#include <algorithm>

#include "runtime/amber/amber_script.h"
#include "runtime/amber/syntax.h"

namespace shrike::amber {
namespace {

using raster::Topology;

constexpr Choice<Topology> kTopologies[] = {
    {"TRIANGLE_LIST", Topology::kList},
    {"TRIANGLE_STRIP", Topology::kStrip},
    {"TRIANGLE_FAN", Topology::kFan},
    {"TRIANGLE_LIST_WITH_ADJACENCY", Topology::kListWithAdjacency},
    {"TRIANGLE_STRIP_WITH_ADJACENCY", Topology::kStripWithAdjacency},
};

constexpr Choice<Comparator> kComparators[] = {
    {"EQ", Comparator::kEqual},       {"NE", Comparator::kNotEqual}, {"LT", Comparator::kLess},
    {"LE", Comparator::kLessOrEqual}, {"GT", Comparator::kGreater},  {"GE", Comparator::kGreaterOrEqual},
};

constexpr Choice<ExpectBuffers::Measure> kMeasures[] = {
    {"EQ_BUFFER", ExpectBuffers::Measure::kBytes},
    {"RMSE_BUFFER", ExpectBuffers::Measure::kRootMeanSquare},
    {"EQ_HISTOGRAM_EMD_BUFFER", ExpectBuffers::Measure::kHistogram},
};

// Commands outside the subset, and what they are for.
constexpr Choice<std::string_view> kUnsupportedCommands[] = {
    {"ACCELERATION_STRUCTURE", "ray tracing"},
    {"CLEAR_DEPTH", "depth testing"},
    {"CLEAR_STENCIL", "stencil testing"},
    {"DEBUG", "debugger tests"},
};

PipelineId ParseGraphicsPipeline(Parser& parser) {
  const PipelineId id = parser.pipelines.Parse(parser.tokens);
  if (!parser.script.pipelines[id].graphics) Reject("the command needs a graphics pipeline");
  return id;
}

Action ParseRectangle(Tokens& tokens, PipelineId pipeline, bool grid) {
  DrawRectangle draw = {.pipeline = pipeline};
  tokens.Expect("POS");
  for (float& coordinate : draw.position) coordinate = static_cast<float>(tokens.Real("the position"));
  tokens.Expect("SIZE");
  for (float& side : draw.size) side = static_cast<float>(tokens.Real("the size"));
  if (!grid) return draw;
  tokens.Expect("CELLS");
  draw.cells = {tokens.Unsigned("the number of columns"), tokens.Unsigned("the number of rows")};
  const auto [columns, rows] = *draw.cells;
  if (columns == 0 || rows == 0) Reject("a grid needs at least one cell");
  CheckLimit("the number of cells", uint64_t{columns} * rows, kMaxVertices / 6);
  return draw;
}

// How many vertices the pipeline has data for.
uint64_t AvailableVertices(const Script& script, const Pipeline& pipeline, bool indexed) {
  if (indexed) {
    const Buffer& buffer = script.buffers[*pipeline.index_data];
    return buffer.bytes.size() / buffer.type->stride * buffer.type->components.size();
  }
  std::optional<uint64_t> count;
  for (const auto& [location, data] : pipeline.vertex_data) {
    if (data.per_instance || data.stride == 0) continue;
    const uint64_t size = script.buffers[data.buffer].bytes.size();
    const uint64_t first_end = uint64_t{data.offset} + data.format->bytes;
    const uint64_t elements = size < first_end ? 0 : (size - first_end) / data.stride + 1;
    count = std::min(count.value_or(elements), elements);
  }
  if (!count) Reject("a DRAW_ARRAY without VERTEX_DATA needs a COUNT");
  return *count;
}

Action ParseDrawArray(Parser& parser, PipelineId id) {
  Tokens& tokens = parser.tokens;
  const Pipeline& pipeline = parser.script.pipelines[id];
  DrawArray draw = {.pipeline = id, .indexed = tokens.Accept("INDEXED")};
  tokens.Expect("AS");
  for (const std::string_view family : {"POINT_", "LINE_", "PATCH_"}) {
    if (tokens.Peek().starts_with(family)) Unsupported("the topology {}", Quote(tokens.Peek()));
  }
  draw.topology = tokens.Choose("a topology such as TRIANGLE_LIST", kTopologies);
  std::optional<uint64_t> count;
  while (!tokens.Peek().empty()) {
    if (tokens.Accept("INDEXED")) {
      draw.indexed = true;
    } else if (tokens.Accept("START_IDX")) {
      draw.start = tokens.Unsigned("START_IDX");
    } else if (tokens.Accept("COUNT")) {
      count = tokens.Unsigned("COUNT");
    } else if (tokens.Accept("START_INSTANCE")) {
      draw.first_instance = tokens.Unsigned("START_INSTANCE");
    } else if (tokens.Accept("INSTANCE_COUNT")) {
      draw.instance_count = tokens.Unsigned("INSTANCE_COUNT");
    } else {
      tokens.Unexpected("INDEXED, START_IDX, COUNT, START_INSTANCE or INSTANCE_COUNT");
    }
  }
  if (draw.indexed && !pipeline.index_data) Reject("an INDEXED draw needs INDEX_DATA");
  if (!count) {
    const uint64_t available = AvailableVertices(parser.script, pipeline, draw.indexed);
    if (draw.start > available) Reject("START_IDX is past the {} vertices of the data", available);
    count = available - draw.start;
  }
  CheckLimit("the number of vertices", *count * std::max(draw.instance_count, 1U), kMaxVertices);
  draw.count = *count;
  return draw;
}

Action ParseRun(Parser& parser) {
  Tokens& tokens = parser.tokens;
  tokens.Accept("TIMED_EXECUTION");
  const PipelineId id = parser.pipelines.Parse(tokens);
  if (!parser.script.pipelines[id].graphics) return Dispatch{id, ParseWorkgroups(tokens)};
  if (tokens.Accept("DRAW_ARRAY")) return ParseDrawArray(parser, id);
  constexpr Choice<bool> kShapes[] = {{"DRAW_RECT", false}, {"DRAW_GRID", true}};
  return ParseRectangle(tokens, id, tokens.Choose("DRAW_RECT, DRAW_GRID or DRAW_ARRAY", kShapes));
}

Action ParseClear(Parser& parser) { return Clear{ParseGraphicsPipeline(parser)}; }

Action ParseClearColor(Parser& parser) {
  SetClearColor command = {.pipeline = ParseGraphicsPipeline(parser)};
  for (float& channel : command.color) channel = static_cast<float>(parser.tokens.Unsigned("a channel", 255)) / 255;
  return command;
}

Action ParseCopy(Parser& parser) {
  const BufferId from = parser.buffers.Parse(parser.tokens);
  parser.tokens.Expect("TO");
  const BufferId to = parser.buffers.Parse(parser.tokens);
  if (from == to) Reject("a COPY needs two buffers");
  const Buffer& source = parser.script.buffers[from];
  Buffer& target = parser.script.buffers[to];
  if (target.type->stride != source.type->stride) Reject("a COPY needs buffers of the same type");
  if (!parser.attached.contains(to)) {
    // As in Amber, the target takes the source's size.
    const Format format = std::exchange(target.image, source.image).format;
    target.image.format = format;
    parser.script.ResizeBuffer(to, source.bytes.size());
  }
  return Copy{from, to};
}

Action ParseExpectPixels(Tokens& tokens, BufferId buffer, uint32_t x) {
  constexpr Choice<uint32_t> kChannels[] = {{"EQ_RGB", 3}, {"EQ_RGBA", 4}};
  ExpectPixels expect = {.buffer = buffer, .position = {x, tokens.Unsigned("the row")}};
  tokens.Expect("SIZE");
  expect.size = {tokens.Unsigned("the width"), tokens.Unsigned("the height")};
  if (expect.size[0] == 0 || expect.size[1] == 0) Reject("the SIZE must be at least 1 by 1");
  expect.color.resize(tokens.Choose("EQ_RGB or EQ_RGBA", kChannels));
  for (uint32_t& channel : expect.color) channel = tokens.Unsigned("a channel", 255);
  if (tokens.Accept("TOLERANCE")) expect.tolerances = ParseTolerances(tokens);
  return expect;
}

Action ParseExpect(Parser& parser) {
  Tokens& tokens = parser.tokens;
  const BufferId buffer = parser.buffers.Parse(tokens);
  if (!tokens.Accept("IDX")) {
    const auto measure = tokens.Choose("IDX, EQ_BUFFER, RMSE_BUFFER or EQ_HISTOGRAM_EMD_BUFFER", kMeasures);
    ExpectBuffers expect = {.actual = buffer, .expected = parser.buffers.Parse(tokens), .measure = measure};
    if (measure != ExpectBuffers::Measure::kBytes) {
      tokens.Expect("TOLERANCE");
      expect.tolerance = tokens.Real("the tolerance");
    }
    return expect;
  }
  const uint32_t index = tokens.Unsigned("the index");
  if (tokens.AtNumber()) return ParseExpectPixels(tokens, buffer, index);
  ExpectValues expect = {.buffer = buffer, .offset = index, .type = parser.script.buffers[buffer].type};
  if (tokens.Accept("TOLERANCE")) {
    expect.tolerances = ParseTolerances(tokens);
    tokens.Expect("EQ");
  } else {
    expect.comparator = tokens.Choose("EQ, NE, LT, LE, GT, GE or TOLERANCE", kComparators);
  }
  expect.values = ParseValues(tokens, *expect.type);
  return expect;
}

constexpr Choice<Action (*)(Parser&)> kCommands[] = {
    {"CLEAR", ParseClear}, {"CLEAR_COLOR", ParseClearColor}, {"COPY", ParseCopy}, {"EXPECT", ParseExpect},
    {"RUN", ParseRun},
};

}  // namespace

Command ParseCommand(Parser& parser) {
  const uint32_t line = parser.tokens.line();
  for (const auto& [command, feature] : kUnsupportedCommands) {
    if (parser.tokens.Accept(command)) Unsupported("{}: the command {}", feature, command);
  }
  return {line, parser.tokens.Choose("a command", kCommands)(parser)};
}

}  // namespace shrike::amber

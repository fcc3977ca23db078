// Sample S of pixel (x, y) lies at (x * width + S % width, y * height + S / width), for a tile of that width and
// height.
#include <bit>

#include "compiler/ir/clone.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/state/bindings.h"
#include "compiler/passes/state/state.h"
#include "runtime/base/error.h"

namespace shrike::passes {
namespace {

// The layer is not scaled.
ir::Value TileShifts(ir::Builder& b, const MultisampledImage& tiling, ir::Value like) {
  const auto log2 = [](uint32_t side) -> uint64_t { return std::countr_zero(side); };
  return b.Const(b.shape(like), {log2(tiling.tile_width), log2(tiling.tile_height)});
}

void FetchFromTile(ir::Shader& shader, ir::InstrId tex, const MultisampledImage& tiling) {
  ir::Builder b = ir::Builder::Replacing(shader, tex);
  ir::Value pixel = shader.operand(tex, ir::kTexCoord);
  const auto add = [&](ir::Value coordinate, ir::Operand x, ir::Operand y) {
    std::vector<ir::Operand> parts = {x, y};
    if (shader[tex].attrs.arrayed) parts.emplace_back(b.Int(0));
    return b.Iadd(coordinate, b.Vec(parts));
  };
  if (const ir::Value offset = shader.operand(tex, ir::kTexOffset))
    pixel = add(pixel, ir::Channel(offset, 0), ir::Channel(offset, 1));
  ir::Value texel = b.Ishl(pixel, TileShifts(b, tiling, pixel));
  if (const ir::Value sample = shader.operand(tex, ir::kTexSample)) {
    const ir::Value column = b.Iand(sample, b.Int(tiling.tile_width - 1));
    texel = add(texel, column, b.Ushr(sample, b.Int(std::countr_zero(tiling.tile_width))));
  }
  shader.SetSrc(tex, ir::kTexCoord, texel);
  shader.SetSrc(tex, ir::kTexOffset, {});
  shader.SetSrc(tex, ir::kTexSample, {});
}

void UseTiledImage(ir::Shader& shader, ir::InstrId tex, const MultisampledImage& tiling) {
  ir::Builder b = ir::Builder::Replacing(shader, tex);
  const ir::Op op = shader[tex].op;
  if (op == ir::Op::kImageLoad) return FetchFromTile(shader, tex, tiling);
  if (op == ir::Op::kTexSamples) return shader.Replace(tex, b.Int(uint64_t{tiling.tile_width} * tiling.tile_height));
  if (op != ir::Op::kTexSize) Unsupported("a {} of a multisampled image that is to be tiled", shader[tex].info().name);
  ir::CloneMap map;
  const ir::Value size = CopyInstr(shader, tex, b.cursor, map);
  shader.Replace(tex, b.Ushr(size, TileShifts(b, tiling, size)));
}

}  // namespace

bool LowerTxfMs(PassContext& context) {
  ir::Shader& shader = context.shader;
  const std::vector<MultisampledImage>& images = context.state->multisampled_images;
  MarkedHandles handles(shader, images);
  bool progress = false;
  for (const ir::InstrId tex : AllInstrs(shader)) {
    const ir::Instr& instr = shader[tex];
    if (instr.kind() != ir::OpKind::kTexture || instr.op == ir::Op::kTexLevels || instr.attrs.dim != ImageDim::k2D)
      continue;
    if (const MultisampledImage* tiling = handles.Find(shader.operand(tex, ir::kTexImage))) {
      UseTiledImage(shader, tex, *tiling);
      progress = true;
    }
  }
  for (const ir::VarId var : shader.variables.ids()) {
    ir::Variable& variable = shader[var];
    if (!variable.multisampled || EntryOfVariable(images, variable) == nullptr) continue;
    variable.multisampled = false;
    // An input attachment can be read at the fragment's own pixel only.
    if (variable.usage == ir::ImageUsage::kAttachment) variable.usage = ir::ImageUsage::kSampled;
    progress = true;
  }
  return progress;
}

}  // namespace shrike::passes

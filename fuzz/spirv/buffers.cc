// New buffers of random bytes, laid out with gaps, odd strides, either matrix order and members out of order.
#include <algorithm>

#include "fuzz/spirv/generate.h"

namespace shrike::fuzz::edit {
namespace {

using spv::Decoration;

struct LaidOut {
  Id type = 0;
  // A multiple of the alignment.
  uint32_t size = 0;
  uint32_t alignment = 0;
  // Of a matrix, or of an array of them.
  uint32_t matrix_stride = 0;
  bool row_major = false;
};

uint32_t Padded(Random& random, uint32_t size, uint32_t alignment) {
  return ((size + alignment - 1) / alignment + (random.OneIn(2) ? 0 : random.Below(4))) * alignment;
}

LaidOut LayOutPart(Values& values, uint32_t depth);

LaidOut LayOutStruct(Values& values, uint32_t depth) {
  std::vector<LaidOut> members(values.random.Between(1, 3));
  Ids types;
  for (LaidOut& member : members) types.push_back((member = LayOutPart(values, depth)).type);
  LaidOut whole = {values.editor.AddGlobal(OpTypeStruct, 0, types), 0, 1};
  const uint32_t first = values.random.OneIn(4) ? values.random.Below(members.size()) : 0;
  for (uint32_t i = 0; i < members.size(); ++i) {
    const uint32_t index = (first + i) % members.size();
    const LaidOut& member = members[index];
    const uint32_t offset = Padded(values.random, whole.size, member.alignment);
    values.editor.DecorateMember(whole.type, index, Decoration::Offset, {offset});
    if (member.matrix_stride != 0) {
      values.editor.DecorateMember(whole.type, index, Decoration::MatrixStride, {member.matrix_stride});
      values.editor.DecorateMember(whole.type, index, member.row_major ? Decoration::RowMajor : Decoration::ColMajor);
    }
    whole.size = offset + member.size;
    whole.alignment = std::max(whole.alignment, member.alignment);
  }
  whole.size = Padded(values.random, whole.size, whole.alignment);
  return whole;
}

LaidOut LayOutPart(Values& values, uint32_t depth) {
  Editor& editor = values.editor;
  Random& random = values.random;
  const uint32_t choice = random.Below(depth == 0 ? 2 : 5);
  if (choice == 2) return LayOutStruct(values, depth - 1);
  if (choice > 2) {
    LaidOut array = LayOutPart(values, depth - 1);
    const uint32_t length = random.Between(1, 3);
    const uint32_t stride = Padded(random, array.size, array.alignment);
    array.type = editor.AddGlobal(OpTypeArray, 0, {array.type, editor.Word(length)});
    editor.Decorate(array.type, Decoration::ArrayStride, {stride});
    array.size = stride * length;
    return array;
  }
  const Id scalar = choice == 1 || random.OneIn(3) ? editor.Float(values.FloatBits()) : editor.Int(values.IntBits());
  const uint32_t bytes = editor.Bits(scalar) / 8;
  if (bytes == 1) editor.Require(spv::Capability::UniformAndStorageBuffer8BitAccess, "SPV_KHR_8bit_storage");
  if (bytes == 2) editor.Require(spv::Capability::UniformAndStorageBuffer16BitAccess);
  const uint32_t rows = random.Between(1 + choice, 4);
  if (choice == 0) return {editor.Vector(scalar, rows), rows * bytes, bytes};
  const uint32_t columns = random.Between(2, 4);
  const bool row_major = random.OneIn(2);
  const uint32_t stride = Padded(random, (row_major ? columns : rows) * bytes, bytes);
  return {editor.Matrix(editor.Vector(scalar, rows), columns), stride * (row_major ? rows : columns), bytes, stride,
          row_major};
}

Id AddRandomBuffer(Values& values, spv::StorageClass storage, Id block, uint32_t size) {
  const Id variable = values.editor.AddVariable(storage, block);
  Bytes bytes((size + 3) / 4 * 4);
  for (auto& byte : bytes) byte = values.random.Next();
  values.editor.Bind(variable, bytes);
  return variable;
}

}  // namespace

Id GenerateBufferAccess(Values& values) {
  Editor& editor = values.editor;
  Random& random = values.random;
  const LaidOut block = LayOutStruct(values, random.Below(3));
  editor.Decorate(block.type, Decoration::Block);
  const auto storage = random.Pick({spv::StorageClass::Uniform, spv::StorageClass::StorageBuffer});
  // Every invocation copies the same bytes, which is no race.
  const bool copies = random.OneIn(3);
  Ids chain = {AddRandomBuffer(values, storage, block.type, block.size)};
  const Id type = values.AppendPath(block.type, Values::Indices::kIds, chain);
  const Id source = values.code.Emit(OpAccessChain, editor.Pointer(storage, type), chain);
  if (copies) {
    chain[0] = AddRandomBuffer(values, spv::StorageClass::StorageBuffer, block.type, block.size);
    const Id target = values.code.Emit(OpAccessChain, editor.Pointer(spv::StorageClass::StorageBuffer, type), chain);
    values.code.Do(OpCopyMemory, {target, source});
  }
  return values.Fold(source);
}

Id AddWordTable(Values& values, uint32_t count) {
  Editor& editor = values.editor;
  const Id array = editor.AddGlobal(OpTypeArray, 0, {editor.Int(), editor.Word(count)});
  editor.Decorate(array, Decoration::ArrayStride, {4});
  const Id block = editor.AddGlobal(OpTypeStruct, 0, {array});
  editor.Decorate(block, Decoration::Block);
  editor.DecorateMember(block, 0, Decoration::Offset, {0});
  return AddRandomBuffer(values, spv::StorageClass::StorageBuffer, block, 4 * count);
}

}  // namespace shrike::fuzz::edit

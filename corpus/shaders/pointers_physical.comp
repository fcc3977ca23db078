#version 460
// Physical storage buffers: a pointer in memory, selection, and a round trip through integers.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 4) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
layout(buffer_reference, buffer_reference_align = 16) buffer Leaf { uint values[4]; };
layout(buffer_reference, buffer_reference_align = 16) buffer Node { Leaf left; Leaf right; uvec4 keys; };
layout(push_constant) uniform Push { Node root; };
layout(binding = 0) writeonly buffer Result { uvec2 result[4]; };

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  Leaf leaf = (root.keys[id] & 1u) != 0u ? root.left : root.right;
  Word word = Word(uint64_t(leaf) + 4u * id);
  word.value += id;
  result[id] = uvec2(Leaf(uvec2(leaf)).values[id], root.keys[3u - id]);
}

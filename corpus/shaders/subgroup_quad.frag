#version 460
// Quad operations.
#extension GL_KHR_shader_subgroup_quad : require
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 results[2];

void main() {
  results[0] = vec4(subgroupQuadSwapHorizontal(uv), subgroupQuadSwapVertical(uv));
  results[1] = vec4(subgroupQuadSwapDiagonal(uv), subgroupQuadBroadcast(gl_FragCoord.xy, 2u));
}

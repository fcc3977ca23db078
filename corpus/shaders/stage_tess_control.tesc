#version 460
// A tessellation control shader that reads its neighbours' outputs after a barrier.
layout(vertices = 4) out;
layout(location = 0) in vec3 normals[];
layout(location = 0) out vec3 own[];
layout(location = 1) out vec3 blended[];
layout(location = 2) patch out ivec2 summary;

void main() {
  int source = gl_InvocationID % gl_PatchVerticesIn;
  gl_out[gl_InvocationID].gl_Position = gl_in[source].gl_Position;
  own[gl_InvocationID] = normals[source] * 2.0;
  barrier();
  blended[gl_InvocationID] = own[(gl_InvocationID + 1) & 3] + own[gl_InvocationID];
  gl_TessLevelOuter[gl_InvocationID] = float(gl_InvocationID + 1);
  if (gl_InvocationID == 0) {
    gl_TessLevelInner = float[](2.0, own[3].x);
    summary = ivec2(gl_PrimitiveID, gl_PatchVerticesIn);
  }
}

#version 460
// The built-ins of a vertex shader, with draw parameters and packed components.
#extension GL_EXT_multiview : require
layout(location = 0) in vec4 position;
layout(location = 1, component = 0) in vec2 low;
layout(location = 1, component = 2) in vec2 high;
layout(location = 0) out ivec4 numbers;
layout(location = 1, component = 1) out vec3 tail;
layout(location = 1, component = 0) out float head;
out gl_PerVertex { invariant vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[2]; float gl_CullDistance[1]; };

void main() {
  gl_Position = position + vec4(low, high);
  gl_PointSize = 2.0;
  for (int i = 0; i < 2; i++) gl_ClipDistance[i] = position[i] - low[i];
  gl_CullDistance[0] = high.y;
  numbers = ivec4(gl_VertexIndex - gl_BaseVertex, gl_InstanceIndex - gl_BaseInstance, gl_DrawID, gl_ViewIndex);
  tail = position.wzy;
  head = low.y;
}

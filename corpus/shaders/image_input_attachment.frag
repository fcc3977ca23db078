#version 460
// Input attachments, one of them multisampled.
layout(input_attachment_index = 0, binding = 0) uniform subpassInput albedo;
layout(input_attachment_index = 1, binding = 1) uniform usubpassInputMS ids;
layout(location = 0) out vec4 color;
layout(location = 1) out uvec4 id;

void main() {
  color = subpassLoad(albedo).bgra * 0.5;
  id = subpassLoad(ids, 0) + 1u;
}

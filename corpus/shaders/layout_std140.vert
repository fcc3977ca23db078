#version 460
// A uniform block with padding, nested structures and matrices of both orders, and push constants.
struct Light { vec3 direction; float power; mat2 twist; };
layout(set = 1, binding = 2, std140) uniform Scene {
  float weights[4];
  layout(row_major) mat3x4 rows;
  mat4x3 columns;
  Light lights[2];
  layout(offset = 304) bool enabled;
};
layout(push_constant) uniform Push { layout(offset = 8) uint choice; vec2 shifts[2]; };
layout(location = 0) in uint n;
layout(location = 0) out vec4 results[3];

void main() {
  Light light = lights[n & 1u];
  results[0] = rows[n % 3u] * weights[choice & 3u];
  results[1] = vec4(columns[n & 3u] + light.direction, light.power);
  results[2] = vec4(light.twist * shifts[n & 1u], rows[1][n & 3u], enabled);
}

#version 460
// GLSL.std.450: lengths, products and reflections.
layout(location = 0) in vec3 a;
layout(location = 1) in vec3 b;
layout(location = 0) out vec3 results[6];

void main() {
  vec3 normal = normalize(abs(b) + 0.5);
  results[0] = vec3(length(a), distance(a, b), dot(a, b));
  results[1] = cross(a, b);
  results[2] = normal;
  results[3] = faceforward(normal, a, b);
  results[4] = reflect(a, normal);
  results[5] = refract(normalize(abs(a) + 1.0), normal, 0.75);
}

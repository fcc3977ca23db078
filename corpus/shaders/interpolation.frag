#version 460
// Interpolation qualifiers and functions.
layout(location = 0) in vec2 plain;
layout(location = 1) noperspective centroid in vec2 linear;
layout(location = 2) sample in float sampled[2];
layout(location = 4) flat in ivec2 n;
layout(location = 0) out vec4 results[2];

void main() {
  results[0] = vec4(interpolateAtCentroid(plain), interpolateAtSample(sampled[n.x & 1], 0), sampled[0]);
  results[1] = vec4(interpolateAtOffset(linear, vec2(n & 3) / 8.0 - 0.25), interpolateAtOffset(plain.y, vec2(0.25)), linear.x);
}

#version 460
// Tables of constants, arrays of structs, and a copy of a buffer's array, all with dynamic indices.
struct Light { vec2 place; int gains[3]; };
layout(binding = 0) uniform Block { ivec4 rows[20]; };
layout(location = 0) in ivec4 n;
layout(location = 0) out ivec4 results[3];

const ivec4 kSteps[17] = ivec4[](
    ivec4(1, 2, 3, 4), ivec4(-5), ivec4(8, 13, 21, 34), ivec4(0, 1, 0, -1), ivec4(7), ivec4(9, 9, 2, 2), ivec4(11),
    ivec4(3, 1, 4, 1), ivec4(5, 9, 2, 6), ivec4(-2), ivec4(6, 0, 6, 0), ivec4(17), ivec4(2, 7, 1, 8), ivec4(4),
    ivec4(1, 6, 1, 8), ivec4(23), ivec4(-9, 8, -7, 6));
ivec4 masks[4] = ivec4[](ivec4(1, 3, 7, 15), ivec4(255), ivec4(8, 4, 2, 1), ivec4(-1));

void main() {
  Light lights[4];
  for (int i = 0; i < 4; i++) {
    lights[i].place = vec2(i, n.x & 7);
    for (int k = 0; k < 3; k++) lights[i].gains[k] = n[k] & masks[i][k];
  }
  ivec4 copy[20] = rows;
  results[0] = kSteps[n.x & 15] + kSteps[(n.y & 15) + 1];
  results[1] = copy[n.z & 15] ^ masks[n.w & 3];
  results[2] = ivec4(lights[n.y & 3].place, lights[n.z & 3].gains[n.w & 1], 0);
}

#version 460
// Products, transposes, determinants and inverses.
layout(location = 0) in mat3 m;
layout(location = 3) in vec4 v;
layout(location = 4) in uvec4 n;
layout(location = 0) out mat2x3 product;
layout(location = 2) out vec4 results[4];

void main() {
  product = m * outerProduct(v.xyz, v.wx) * 2.0 + mat2x3(1.0);
  mat4 regular = mat4(8.0) + outerProduct(vec4(n & 1u), vec4(n.wzyx & 1u));
  results[0] = vec4(v.xyz * m + transpose(m) * v.yzw, m[n.x % 3u][n.y % 3u]);
  results[1] = vec4(determinant(mat2(v)), determinant(m), determinant(regular), matrixCompMult(m, m)[1].z);
  results[2] = inverse(regular) * v;
  results[3] = vec4(inverse(mat3(regular))[n.z % 3u].xy, inverse(mat2(regular))[1]);
}

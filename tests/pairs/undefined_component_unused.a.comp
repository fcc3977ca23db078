#version 450
layout(local_size_x = 32) in;
struct Item {
  float x, y, z, r;
  uint tag;
};
layout(binding = 0) buffer Items { Item items[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  float x = items[i].x, y = items[i].y, z = items[i].z;
  vec4 v = vec4(0.0);
  v.xy = vec2(x, y);
  v = v + v;
  items[i].r = mix(v.x + v.y, v.w, i > 100000u);
  items[i].tag = i;
}

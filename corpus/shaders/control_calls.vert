#version 460
// Calls with in, out and inout parameters, composite results, and a return from inside two loops.
layout(location = 0) in ivec4 a;
layout(location = 0) out ivec4 result;

struct Found { bool ok; ivec2 at; };
int calls = 0;

Found find(ivec4 values, int wanted) {
  calls++;
  for (int i = 0; i < 4; i++) {
    for (int j = 0; j < i; j++) {
      if (((values[i] + values[j]) & 3) == wanted) return Found(true, ivec2(i, j));
    }
  }
  return Found(false, ivec2(-1));
}

void advance(inout ivec4 values, out int before) {
  before = values.x;
  Found found = find(values, calls & 3);
  if (!found.ok) return;
  values.xy += found.at;
}

void main() {
  ivec4 values = a;
  int first, second;
  advance(values, first);
  advance(values, second);
  result = ivec4(values.xy, first - second, calls);
}

#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer Items { uint items[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  uint enabled = 1u;
  items[i] = enabled != 0u ? items[i] + 1u : 0u;
}

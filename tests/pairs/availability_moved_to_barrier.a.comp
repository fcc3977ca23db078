#version 450
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(local_size_x = 32) in;
struct Item {
  uint x, y, z, r;
  uint tag;
};
layout(binding = 0) buffer Items { Item items[]; };
layout(binding = 1) workgroupcoherent buffer Mail { uint mail[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  uint x = items[i].x, y = items[i].y, z = items[i].z;
  mail[i] = x;
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
  items[i].r = mail[i ^ 1u];
  items[i].tag = i;
}

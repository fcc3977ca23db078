#version 460
// The Vulkan memory model: a buffer exchanged through a barrier, and atomic loads and stores.
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 40) in;
layout(binding = 0) workgroupcoherent buffer Data { uint mail[40]; uint flags[40]; uint result[40]; };

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  mail[id] += id;
  atomicStore(flags[id], id * 3u, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
  uint flag = atomicLoad(flags[39u - id], gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquire);
  result[id] = flag + mail[39u - id];
}

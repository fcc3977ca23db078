#version 460
// The built-ins of a three-dimensional dispatch.
layout(local_size_x = 3, local_size_y = 2, local_size_z = 2) in;
layout(binding = 0) writeonly buffer Result { uvec4 result[96]; };

void main() {
  if (any(greaterThan(gl_WorkGroupID, uvec3(1)))) return;
  uint group = gl_WorkGroupID.x + 2u * gl_WorkGroupID.y + 4u * gl_WorkGroupID.z;
  result[12u * group + gl_LocalInvocationIndex] =
      uvec4(gl_GlobalInvocationID + 16u * gl_LocalInvocationID + 256u * gl_NumWorkGroups, group);
}

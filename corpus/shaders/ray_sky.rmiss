#version 460
#extension GL_EXT_ray_tracing : require
struct Hit { vec3 color; uint flags; };
layout(location = 0) rayPayloadInEXT Hit hit;

void main() {
  hit.color *= max(gl_WorldRayDirectionEXT.y, 0.25);
  hit.flags |= gl_IncomingRayFlagsEXT;
}

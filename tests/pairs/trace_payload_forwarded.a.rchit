#version 460
#extension GL_EXT_ray_tracing : require
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(shaderRecordEXT) buffer Record { vec3 light; uint material; };
layout(location = 0) rayPayloadInEXT vec3 color;
layout(location = 1) rayPayloadEXT bool is_lit;
layout(location = 0) callableDataEXT vec3 surface;
hitAttributeEXT vec2 place;

void main() {
  surface = gl_ObjectToWorldEXT * vec4(place, 0.0, 1.0);
  executeCallableEXT(material & 3u, 0);
  is_lit = false;
  const vec3 point = gl_WorldRayOriginEXT + gl_HitTEXT * gl_WorldRayDirectionEXT;
  traceRayEXT(scene, gl_RayFlagsTerminateOnFirstHitEXT, 0xffu, 0u, 0u, 1u, point, 0.25, light, 8.0, 1);
  color = is_lit ? surface : 0.25 * surface;
}

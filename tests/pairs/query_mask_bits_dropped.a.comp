#version 460
#extension GL_EXT_ray_query : require
layout(local_size_x = 4) in;
layout(binding = 0) uniform accelerationStructureEXT scene;
struct Hit { uint type; int instance; float distance; };
layout(binding = 1) writeonly buffer Hits { Hit hits[]; };

void main() {
  const uint own = gl_GlobalInvocationID.x;
  rayQueryEXT query;
  rayQueryInitializeEXT(query, scene, gl_RayFlagsNoneEXT, 0xffu, vec3(-6.0, -5.0, -7.0), 0.0,
                        vec3(1.0, 1.0 + float(own & 3u), 2.0), 100.0);
  while (rayQueryProceedEXT(query)) {
    if ((rayQueryGetIntersectionInstanceIdEXT(query, false) & 1) != 0) continue;
    if (rayQueryGetIntersectionTypeEXT(query, false) == gl_RayQueryCandidateIntersectionTriangleEXT)
      rayQueryConfirmIntersectionEXT(query);
    else
      rayQueryGenerateIntersectionEXT(query, 0.0);
  }
  Hit hit = Hit(rayQueryGetIntersectionTypeEXT(query, true), -1, 0.0);
  if (hit.type != gl_RayQueryCommittedIntersectionNoneEXT) {
    hit.instance = rayQueryGetIntersectionInstanceIdEXT(query, true);
    hit.distance = rayQueryGetIntersectionTEXT(query, true);
  }
  hits[own] = hit;
}

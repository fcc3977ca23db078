#version 460
// Something for each kind of device state that a fragment shader can have.
layout(binding = 0) uniform sampler2D plane;
layout(binding = 1) uniform sampler2DArray layers;
layout(binding = 2) uniform sampler2DMS samples;
layout(binding = 3) uniform usampler2DMS ids;
layout(set = 2, binding = 0) uniform Material { vec4 tint; } materials[2];
layout(set = 2, binding = 1) buffer Counters { uint shaded[2]; };
layout(push_constant) uniform Push { vec4 scale; };
layout(location = 1) in vec4 colors[2];
layout(location = 4) in vec2 uv;
layout(location = 6) flat in uvec2 n;
layout(location = 0, index = 0) out vec4 color;
layout(location = 0, index = 1) out vec4 weight;
layout(location = 1) out vec3 fetched;
layout(location = 2) out uvec4 id;

void main() {
  color = colors[n.x & 1] * materials[n.y & 1].tint * scale / 16;
  weight = colors[0].wzyx / 4;
  fetched = textureOffset(plane, uv - 0.5, ivec2(1, -2), 0.5).rgb + textureGather(layers, vec3(uv, 1), 2).xyz;
  fetched += texelFetch(samples, ivec2(gl_FragCoord.xy), int(n.x & 7)).rgb;
  id = texelFetch(ids, ivec2(n % uvec2(textureSize(ids))), textureSamples(ids) - 2) & 3;
  atomicAdd(shaded[n.y & 1], 1);
}

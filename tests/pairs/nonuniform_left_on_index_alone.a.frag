#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform texture2D atlas[4];
layout(binding = 1) uniform sampler how;
layout(location = 0) in vec2 at;
layout(location = 1) flat in uint page;
layout(location = 0) out vec4 ink;
void main() { ink = textureLod(nonuniformEXT(sampler2D(atlas[nonuniformEXT(page & 3u)], how)), at, 0.0); }

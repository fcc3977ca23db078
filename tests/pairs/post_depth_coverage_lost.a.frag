#version 460
#extension GL_EXT_fragment_shading_rate : require
#extension GL_ARB_post_depth_coverage : require
layout(post_depth_coverage) in;
layout(location = 0) out ivec2 seen;

void main() { seen = ivec2(gl_ShadingRateEXT, gl_SampleMaskIn[0]); }

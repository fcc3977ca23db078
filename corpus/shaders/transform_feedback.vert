#version 460
// Transform-feedback decorations on variables, block members and a built-in.
layout(location = 0) in vec4 a;
layout(xfb_buffer = 0, xfb_stride = 48) out gl_PerVertex { layout(xfb_offset = 0) vec4 gl_Position; };
layout(location = 0, xfb_buffer = 0, xfb_offset = 16) out vec2 pairs[2];
layout(location = 2, xfb_buffer = 2) out Captured { layout(xfb_offset = 8) float kept; vec3 skipped; };

void main() {
  gl_Position = a;
  pairs = vec2[](a.xy, a.wz);
  kept = a.x + a.y;
  skipped = a.zzx;
}
